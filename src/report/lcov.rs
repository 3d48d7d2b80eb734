//! Coverage in the format of LCOV's tracefiles.

use std::collections::BTreeMap;

use super::text::is_unsafe;
use crate::schema::Report;

/// The results for a file, or for its parts, taken together.
pub struct FileCoverage {
    name: String,
    /// How many prefixes cover each line.
    counts: BTreeMap<u32, usize>,
}

impl FileCoverage {
    /// The format has no way to write a name with a line break in it.
    pub fn named(name: &str) -> Option<Self> {
        (!name.contains(is_unsafe)).then(|| Self { name: name.to_owned(), counts: BTreeMap::new() })
    }

    pub fn add(&mut self, report: &Report) {
        for line in &report.statements {
            let covering = report.prefixes.iter().filter(|prefix| prefix.covered.binary_search(line).is_ok());
            *self.counts.entry(*line).or_default() += covering.count();
        }
    }

    pub fn record(&self) -> String {
        let Self { name, counts } = self;
        let lines: String = counts.iter().map(|(line, count)| format!("DA:{line},{count}\n")).collect();
        let hit = counts.values().filter(|&&count| count > 0).count();
        format!("TN:\nSF:{name}\n{lines}LF:{}\nLH:{hit}\nend_of_record\n", counts.len())
    }
}
