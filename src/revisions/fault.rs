//! Something that is wrong on one line of a revision.

use super::module::Module;
use super::revision::Place;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fault {
    /// The definition that the line is in.
    pub place: Place,
    pub line: u32,
    /// The name at issue.
    pub name: String,
    /// The rest of a sentence that starts with that.
    pub problem: &'static str,
}

pub const UNDEFINED: &str = "is not defined";

impl Fault {
    pub(super) fn new(module: &Module, line: u32, name: &str, problem: &'static str) -> Self {
        let within = module.definition_at(line).map(|it| it.name.clone()).unwrap_or_default();
        Self { place: Place { path: module.path.clone(), name: within }, line, name: name.to_owned(), problem }
    }
}
