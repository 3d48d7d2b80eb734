//! What the user fixes, and the search must keep.

use std::collections::BTreeSet;

use crate::python::{Node, Tree};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Given {
    /// Python that ends every prefix. It is no part of a context, so nothing can shrink, vary or override it.
    pub code: String,
    /// The paths of the files that the runner supplies.
    pub files: Vec<String>,
}

impl Given {
    /// The variables that the code binds. One that it only fills, as in `self.limit = 0`, is still to be supplied.
    pub fn names(&self) -> BTreeSet<String> {
        let is_part = |target: Node| matches!(target.kind(), "attribute" | "subscript");
        let fills = |statement: &Node| statement.first().and_then(|it| it.field("left")).is_some_and(is_part);
        let tree = Tree::parse(&self.code);
        tree.root().children().into_iter().filter(|it| !fills(it)).flat_map(Node::binds).map(str::to_owned).collect()
    }

    /// The prefix that runs for a context with this one.
    pub(super) fn after(&self, prefix: &str) -> String {
        match self.code.trim_end() {
            "" => prefix.to_owned(),
            code => format!("{prefix}{}{code}\n", if prefix.is_empty() || prefix.ends_with('\n') { "" } else { "\n" }),
        }
    }
}
