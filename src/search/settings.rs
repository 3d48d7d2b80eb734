//! What the user asks of a search.

use std::collections::BTreeSet;

use crate::context::{Context, Origin};
use crate::limits::Limits;
use crate::schema::Stage;

#[derive(Clone, Debug)]
pub struct Settings {
    pub seed: u64,
    /// How many runs a policy may spend on one snippet. A slow run counts as several.
    pub max_runs: u32,
    /// Whether a driver may call what the snippet only defines.
    pub driver: bool,
    /// The agents after this one do not run.
    pub last_stage: Stage,
    pub given: Given,
    pub limits: Limits,
    /// Whether to keep a record of every turn.
    pub trajectory: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            seed: 0,
            max_runs: 600,
            driver: true,
            last_stage: Stage::Evolution,
            given: Given::default(),
            limits: Limits::default(),
            trajectory: false,
        }
    }
}

/// What the user fixes, and the search must keep.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Given {
    /// Python that ends every prefix, just as it was typed. It is no part of a context, so nothing can shrink, vary or
    /// override it.
    pub code: String,
    /// The variables that the code binds. One that it only fills, as in `self.limit = 0`, is still to be supplied.
    pub names: BTreeSet<String>,
    /// The paths of the files that the runner supplies.
    pub files: Vec<String>,
}

impl Given {
    pub fn new(code: &str, files: Vec<String>) -> Self {
        let parsed = Context::parse(code, "", Origin::Given);
        let names = parsed.items().flat_map(|(_, item)| item.binds()).map(str::to_owned).collect();
        Self { code: code.to_owned(), names, files }
    }

    /// The whole prefix that runs for a context.
    pub fn after(&self, context: &Context) -> String {
        match self.code.trim_end() {
            "" => context.prefix().to_owned(),
            code => format!("{}{code}\n", context.prefix()),
        }
    }
}
