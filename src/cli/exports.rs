//! The files that `run` writes beside its view.

use std::fs;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::error::CommandError;
use super::flags::PageFlags;
use super::output::{check_apart, unwritable};
use super::tracefile::Tracefile;
use crate::report::{export, html};
use crate::schema::Report;

/// How many of the effects that stop an export are named.
const MAX_NAMED: usize = 8;

#[derive(clap::Args)]
#[command(next_help_heading = "Files to write")]
pub struct Exports {
    #[command(flatten)]
    pages: PageFlags,

    /// A standalone script for each prefix, which runs outside the sandbox
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// A test file that asserts what was seen, and runs outside the sandbox
    #[arg(long, value_name = "FILE")]
    pytest: Option<PathBuf>,

    /// Write those two even if the snippet uses the network or processes, deletes files, or writes outside its folder
    #[arg(long)]
    allow_effects: bool,
}

impl Exports {
    /// Fails before a search is spent if a file would replace one of `inputs`.
    pub fn check(&self, inputs: &[PathBuf]) -> Result<(), CommandError> {
        [&self.pages.html, &self.pages.lcov, &self.pytest]
            .into_iter()
            .flatten()
            .try_for_each(|path| check_apart(path, inputs))
    }

    pub fn write(&self, result: &Report) -> Result<(), CommandError> {
        self.pages.html.iter().try_for_each(|path| write(path, &html::page(result)))?;
        if let Some(path) = &self.pages.lcov {
            let mut tracefile = Tracefile::default();
            tracefile.add(result);
            write(path, &tracefile.finish())?;
        }
        if (self.out.is_some() || self.pytest.is_some()) && !self.allow_effects {
            check_harmless(result)?;
        }
        self.pytest.iter().try_for_each(|path| write(path, &export::tests(result)))?;
        self.out.iter().try_for_each(|folder| write_scripts(folder, result))
    }
}

pub fn write(path: &Path, text: &str) -> Result<(), CommandError> {
    let folder = path.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(folder).and_then(|()| fs::write(path, text)).map_err(|error| unwritable(path, &error))
}

fn check_harmless(result: &Report) -> Result<(), CommandError> {
    let dangers: IndexSet<String> = export::dangers(result).into_iter().map(export::describe).collect();
    if dangers.is_empty() {
        return Ok(());
    }
    let mut named: Vec<_> = dangers.iter().take(MAX_NAMED).cloned().collect();
    named.extend((dangers.len() > MAX_NAMED).then(|| format!("… and {} more", dangers.len() - MAX_NAMED)));
    Err(CommandError::Other(format!(
        "no script or test was written, because outside the sandbox these effects could be real:\n  {}\n\
         Pass --allow-effects to write them all the same.",
        named.join("\n  ")
    )))
}

/// Replaces the scripts of an earlier export, and no other file.
fn write_scripts(folder: &Path, result: &Report) -> Result<(), CommandError> {
    let paths = (1..).map(|number| folder.join(format!("prefix_{number}.py")));
    let is_ours = |path: &PathBuf| fs::read(path).is_ok_and(|text| text.starts_with(export::WARNING.as_bytes()));
    let count = result.prefixes.len();
    if let Some(other) = paths.clone().take(count).find(|path| path.exists() && !is_ours(path)) {
        return Err(CommandError::Other(format!("{} exists, and partex did not write it", other.display())));
    }
    paths.clone().zip(&result.prefixes).try_for_each(|(path, prefix)| write(&path, &export::script(result, prefix)))?;
    let mut stale = paths.skip(count).take_while(is_ours);
    stale.try_for_each(|path| fs::remove_file(&path).map_err(|error| unwritable(&path, &error)))
}
