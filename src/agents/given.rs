//! What the user fixes, and the search must keep.

use std::collections::BTreeSet;

use crate::context::{Context, Origin};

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
        let given = Context::parse(&self.code, "", Origin::Given);
        given.items().flat_map(|(_, item)| item.binds()).map(str::to_owned).collect()
    }

    /// The prefix that runs for a context with this one.
    pub(super) fn after(&self, prefix: &str) -> String {
        match self.code.trim_end() {
            "" => prefix.to_owned(),
            code => format!("{prefix}{}{code}\n", if prefix.is_empty() || prefix.ends_with('\n') { "" } else { "\n" }),
        }
    }
}
