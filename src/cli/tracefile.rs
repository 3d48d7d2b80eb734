//! Gathers `--lcov` from results, for the files that a reader of it will be able to open.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::console;
use crate::report::{self, FileCoverage};
use crate::schema::Report;
use crate::snippet;

#[derive(Default)]
pub struct Tracefile {
    /// By their real paths, since most readers keep only the last record of a file.
    files: IndexMap<PathBuf, FileCoverage>,
    /// The id of the first result that is of no file, and how many followed it.
    left_out: Option<(String, usize)>,
}

impl Tracefile {
    pub fn add(&mut self, result: &Report) {
        let (file, _) = snippet::split(Path::new(&result.id));
        let coverage = FileCoverage::named(&file.to_string_lossy());
        match (file.canonicalize().ok().filter(|it| it.is_file()).zip(coverage), &mut self.left_out) {
            (Some((real, fresh)), _) => self.files.entry(real).or_insert(fresh).add(result),
            (None, Some((_, more))) => *more += 1,
            (None, None) => self.left_out = Some((result.id.clone(), 0)),
        }
    }

    /// Its text. The user is told what that lacks.
    pub fn finish(self) -> String {
        if let Some((first, more)) = self.left_out {
            let more = if more > 0 { format!(" and {more} more") } else { String::new() };
            console::tell(&report::warning(&format!(
                "LCOV can only name files that exist, so it leaves out {first}{more}"
            )));
        }
        self.files.values().map(FileCoverage::record).collect()
    }
}
