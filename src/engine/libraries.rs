//! The options that say where real libraries come from.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::Error;
use crate::libraries::{Index, Sources};

/// Which interpreter runs a snippet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Runtime {
    /// The science runtime if it is installed and the snippet uses one of its packages, and otherwise the core
    #[default]
    Auto,
    /// The built-in CPython 3.13, with its standard library
    Core,
    /// CPython 3.15 with numpy, pandas, scipy, scikit-learn, matplotlib and more
    Science,
}

impl Runtime {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Core => "core",
            Self::Science => "science",
        }
    }
}

/// A folder of wheels, or of installed packages, that snippets may import from. Clones share what has been read.
#[derive(Clone)]
pub struct Wheelhouse(pub(super) Arc<Index>);

impl Wheelhouse {
    /// Lists the folder, as `pip download` makes it. A wheel is unpacked when a snippet first needs it.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        let unusable = |cause| Error::library(format!("cannot use the wheels in {}: {cause}", folder.display()));
        Ok(Self(Index::open(folder).map_err(unusable)?.into()))
    }

    /// Lists the packages that are installed in a virtual environment, or in a folder such as its `site-packages`.
    pub fn open_site(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        let unusable = |cause| Error::library(format!("cannot use the packages in {}: {cause}", folder.display()));
        Ok(Self(Index::open_site(folder).map_err(unusable)?.into()))
    }

    pub(crate) fn and(self, other: Self) -> Self {
        Self(self.0.and(&other.0).into())
    }
}

/// A copy of a project's Python files and package data, which snippets may import and cannot change. Clones share it.
#[derive(Clone)]
pub struct Project(pub(super) Arc<Sources>);

impl Project {
    /// Reads the files now, so later changes to them are not seen. The folder is a package, or holds packages and
    /// modules, directly or under `src` or `lib`.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        let unusable = |cause| Error::library(format!("cannot use the project {}: {cause}", folder.display()));
        Ok(Self(Sources::read(folder).map_err(unusable)?.into()))
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.0.folder
    }
}

impl PartialEq for Wheelhouse {
    fn eq(&self, other: &Self) -> bool {
        self.0.folders == other.0.folders
    }
}

impl PartialEq for Project {
    fn eq(&self, other: &Self) -> bool {
        self.0.sha256 == other.0.sha256
    }
}

impl fmt::Debug for Wheelhouse {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Wheelhouse").field(&self.0.folders).finish()
    }
}

impl fmt::Debug for Project {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Project").field(&self.0.folder).finish()
    }
}
