//! What a run on the decoy machine tells, beyond its effects.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Exploration {
    /// What another run might do otherwise, in the order in which they turned up.
    pub leads: Vec<Lead>,
    /// The steps that there is no need to take, since the code went that way by itself.
    pub ways: BTreeSet<String>,
    /// The lines that began to run, by the files of the package.
    pub lines: BTreeMap<String, BTreeSet<u32>>,
    /// Whether anything was forced.
    pub forced: bool,
}

/// A change that may show more of what the code does.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
pub struct Lead {
    pub kind: LeadKind,
    /// What to tell the guest. Only it knows what this means.
    pub step: String,
    /// Stands for the line that gave the lead.
    pub site: String,
    /// Whether it can be taken once the snippet has run. Runs that differ only in their drivers are far cheaper.
    pub is_late: bool,
}

/// The most promising first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LeadKind {
    /// Another answer to something that the code asked of the machine: `socket.gethostname() == "build01"`.
    Setting,
    /// Force a branch in code that acts, decodes or fingerprints: `if sha256(host).hexdigest() == "7f3a":`.
    Suspicious,
    /// Force any other branch to a line that has not run.
    NewCode,
    /// Call a function that nothing has called.
    Function,
    /// Pass over a line that fails; or force an error for a handler, or a branch to a line that has run already.
    Detour,
}

impl Exploration {
    /// Takes in a later report of the same run.
    pub fn extend(&mut self, later: Self) {
        self.leads.extend(later.leads);
        self.ways.extend(later.ways);
        later.lines.into_iter().for_each(|(file, lines)| self.lines.entry(file).or_default().extend(lines));
        self.forced |= later.forced;
    }
}
