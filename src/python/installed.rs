//! What an interpreter has beyond the standard library, as far as one snippet cares.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// All names are dotted. A *route* is a name that may go through calls: `flask.Flask().route`.
#[derive(Clone, Default)]
pub struct Installed {
    /// The modules that are known to import.
    pub modules: BTreeSet<String>,
    /// The package that the snippet's relative imports start from, if that is a real one.
    pub package: Option<String>,
    /// What the snippet's unresolved names stand for, where that is one of these modules or a member of one.
    pub meanings: BTreeMap<String, String>,
    /// The members of modules that are imported with `*`, of base classes, and of the classes of arrays and tables.
    pub members: BTreeMap<String, BTreeSet<String>>,
    /// The routes that end in a name that their module lacks.
    pub missing: BTreeSet<String>,
    /// The names of the positional parameters of what a route leads to.
    pub parameters: BTreeMap<String, Vec<String>>,
    pub sources: Option<Arc<dyn SourceFiles>>,
}

/// The text of the project and of wheels.
pub trait SourceFiles: Send + Sync {
    fn module(&self, name: &str) -> Option<SourceFile>;

    /// The user's own modules, tests included.
    fn project_modules(&self) -> Vec<&str>;
}

pub struct SourceFile {
    pub text: String,
    /// Whether it is an `__init__.py`.
    pub is_package: bool,
}

impl Installed {
    /// Splits a name after the longest of these modules that it starts with.
    pub fn split<'a>(&self, name: &'a str) -> Option<(&'a str, &'a str)> {
        let module = lineage(name).find(|module| self.modules.contains(*module))?;
        Some((module, name[module.len()..].trim_start_matches('.')))
    }

    pub fn has_member(&self, owner: &str, name: &str) -> bool {
        self.members.get(owner).is_some_and(|members| members.contains(name))
    }
}

/// `a.b.c`, then `a.b`, then `a`.
pub fn lineage(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |name| Some(name.rsplit_once('.')?.0))
}

/// The `a` of `a.b.c`.
pub fn top_level(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

/// The `c` of `a.b.c`.
pub fn last_name(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}
