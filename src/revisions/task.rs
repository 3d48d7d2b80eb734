//! One comparison to make.

use std::sync::Arc;

use super::definitions::Lines;
use super::module::Module;
use crate::compare::Changes;
use crate::snippet::Snippet;

pub struct Task {
    /// The old version, then the new.
    pub parts: [Part; 2],
    /// The lines that must run. Without them, all that differ must.
    pub must_run: Option<Changes>,
    /// Those of them that are in helpers, which it is enough for any one task to run.
    pub in_helpers: Changes,
}

/// Some of a file.
pub struct Part {
    /// That of its definition in its own revision. It is empty for top-level code.
    pub name: String,
    pub(super) module: Arc<Module>,
    /// `None` for the whole file.
    pub(super) focus: Option<Vec<Lines>>,
}

impl Part {
    /// What a file's imports hand on under a name, as a variable that can be compared.
    pub(super) fn exporting(module: &Module, name: &str) -> Self {
        let imports = module.snippet.focused(&module.tree, module.lines_binding(name).collect()).source;
        let snippet = Snippet::verbatim(format!("{}\nexported = {name}\n", imports.trim_end()));
        Self { name: name.to_owned(), module: Module::new(&module.path, snippet).into(), focus: None }
    }

    pub fn path(&self) -> &str {
        &self.module.path
    }

    /// With the rest of the file that it needs. To work that out takes a while, so it is left until it is wanted.
    pub fn snippet(&self) -> Snippet {
        let Module { snippet, tree, .. } = &*self.module;
        self.focus.clone().map_or_else(|| snippet.clone(), |focus| snippet.focused(tree, focus))
    }
}
