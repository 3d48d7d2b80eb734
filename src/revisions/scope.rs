//! The part of a change that the user asks about.

use std::collections::{BTreeMap, BTreeSet};

use crate::python;

#[derive(Default)]
pub struct Scope {
    /// Changed files that are wanted whole.
    pub files: BTreeSet<String>,
    /// For other files, the definitions that are wanted.
    pub names: BTreeMap<String, Vec<String>>,
}

impl Scope {
    pub fn has_file(&self, path: &str) -> bool {
        self.files.contains(path) || self.names.contains_key(path)
    }

    /// A class has its members.
    pub fn has(&self, path: &str, name: &str) -> bool {
        let is_named = |wanted: &String| python::lineage(name).any(|it| it == wanted);
        self.files.contains(path) || self.names.get(path).is_some_and(|wanted| wanted.iter().any(is_named))
    }
}
