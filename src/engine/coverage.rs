use std::collections::BTreeSet;

use crate::schema::Prefix;

/// Counts of lines. A report's shares are rounded, so whatever compares or averages them starts from here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coverage {
    pub statements: usize,
    /// Covered by the best prefix.
    pub best: usize,
    /// Covered by any prefix.
    pub union: usize,
}

impl Coverage {
    pub fn of(statements: &[u32], prefixes: &[Prefix]) -> Self {
        let best = prefixes.iter().map(|prefix| prefix.covered.len()).max().unwrap_or(0);
        let union: BTreeSet<_> = prefixes.iter().flat_map(|prefix| &prefix.covered).collect();
        Self { statements: statements.len(), best, union: union.len() }
    }

    pub fn single_best(self) -> f64 {
        self.share(self.best)
    }

    pub fn cumulative(self) -> f64 {
        self.share(self.union)
    }

    /// Multiplies before it divides, so that 29 lines of 100 are 29 and not 28.999999999999996.
    pub fn percent(self) -> f64 {
        self.share(self.union * 100)
    }

    pub fn is_full(self) -> bool {
        self.union == self.statements
    }

    fn share(self, lines: usize) -> f64 {
        lines as f64 / self.statements.max(1) as f64
    }
}
