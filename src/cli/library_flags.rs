//! The flags that bring in real libraries.

use std::path::PathBuf;

use super::error::CommandError;
use crate::engine::{Options, Project, Runtime, Wheelhouse};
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

    /// A virtual environment, or a site-packages folder, whose pure-Python packages to import from
    #[arg(long, value_name = "DIR")]
    site: Option<PathBuf>,

    /// A project whose Python files can be imported, from a read-only copy
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Real libraries")]
pub struct FindingFlags {
    /// For part of a file, do not import from the project around that file
    #[arg(long, conflicts_with = "project")]
    no_project: bool,
}

impl FindingFlags {
    pub fn add_to(&self, options: Options) -> Options {
        Options { finds_project: !self.no_project, ..options }
    }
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
        let wheels = self.wheels.as_ref().map(Wheelhouse::open).transpose()?;
        let site = self.site.as_ref().map(Wheelhouse::open_site).transpose()?;
        Ok(Options {
            wheels: wheels.into_iter().chain(site).reduce(Wheelhouse::and),
            project: self.project.as_ref().map(Project::open).transpose()?,
            ..options
        })
    }
}
