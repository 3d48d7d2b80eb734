//! The flags that bring in real libraries.

use std::path::PathBuf;

use super::error::CommandError;
use crate::engine::{Error, Options, Project, Runtime, Wheelhouse};
use crate::libraries::science::Installation;

#[derive(clap::Args)]
#[command(next_help_heading = "Real libraries")]
pub struct LibraryFlags {
    /// The interpreter; `partex runtime add science` installs the one with numpy and pandas
    #[arg(long, value_name = "NAME", value_enum, default_value_t)]
    runtime: Runtime,

    #[command(flatten)]
    folders: FolderFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Real libraries")]
pub struct FolderFlags {
    /// A folder of wheels to import from, as `pip download` makes it
    #[arg(long, value_name = "DIR")]
    wheels: Option<PathBuf>,

    /// A project whose Python files can be imported, from a read-only copy
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
}

impl LibraryFlags {
    pub fn add_to(&self, options: Options) -> Result<Options, CommandError> {
        // Otherwise a batch would say so once for each snippet.
        if self.runtime == Runtime::Science {
            Installation::locate()?.check()?;
        }
        self.folders.add_to(Options { runtime: self.runtime, ..options })
    }
}

impl FolderFlags {
    pub fn add_to(&self, options: Options) -> Result<Options, CommandError> {
        let failure = |error: Error| CommandError::Other(error.to_string());
        Ok(Options {
            wheels: self.wheels.as_ref().map(Wheelhouse::open).transpose().map_err(failure)?,
            project: self.project.as_ref().map(Project::open).transpose().map_err(failure)?,
            ..options
        })
    }
}
