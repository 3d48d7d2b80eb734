//! The file that `--trajectory` writes.

use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use serde_json::Value;

use super::console;
use super::error::CommandError;
use super::output::Output;

pub struct Trajectory(Option<Output>);

impl Trajectory {
    /// With no path it writes nothing. It never replaces one of `in_use`.
    pub fn open(path: Option<&Path>, overwrite: bool, in_use: &[PathBuf]) -> Result<Self, CommandError> {
        path.map(|path| Output::open(path, overwrite, in_use)).transpose().map(Self)
    }

    /// Opens it to add to, keeping only the turns of the snippets that are `done`.
    pub fn reopen(path: Option<&Path>, in_use: &[PathBuf], done: impl Fn(&str) -> bool) -> Result<Self, CommandError> {
        let keep = |line: &[u8]| {
            let turn: Value = serde_json::from_slice(line).unwrap_or_default();
            turn["id"].as_str().map(&done).ok_or_else(|| "it is not a turn of a trajectory".to_owned())
        };
        path.map(|path| Output::reopen(path, in_use, keep)).transpose().map(Self)
    }

    /// Writes a line for each turn of a search.
    pub fn add(&mut self, turns: &[Value], bar: &ProgressBar) -> Result<(), CommandError> {
        let Some(output) = &mut self.0 else { return Ok(()) };
        let lines = turns.iter().map(console::json_line).collect::<Result<Vec<_>, _>>()?;
        output.write(&lines.concat(), bar).map(drop)
    }
}
