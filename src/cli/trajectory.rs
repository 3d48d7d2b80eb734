//! The file that `--trajectory` writes.

use std::path::{Path, PathBuf};

use indicatif::ProgressBar;

use super::console;
use super::failure::Failure;
use super::output::Output;
use crate::schema::Report;

pub struct Trajectory(Option<Output>);

impl Trajectory {
    /// With no path it writes nothing. It never replaces one of `in_use`.
    pub fn open(path: Option<&Path>, overwrite: bool, in_use: &[PathBuf]) -> Result<Self, Failure> {
        path.map(|path| Output::open(path, overwrite, in_use)).transpose().map(Self)
    }

    /// Writes a line for each turn of a search.
    pub fn add(&mut self, result: &Report, bar: &ProgressBar) -> Result<(), Failure> {
        let Some(output) = &mut self.0 else { return Ok(()) };
        let lines = result.trajectory.iter().map(console::json_line).collect::<Result<Vec<_>, _>>()?;
        output.write(&lines.concat(), bar).map(drop)
    }
}
