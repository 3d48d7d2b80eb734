//! A GGUF model, run in this process by llama.cpp.

pub mod digest;
mod gguf;
#[cfg_attr(not(feature = "llama"), path = "absent.rs")]
mod inference;
pub mod processor;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub use gguf::Header;
pub use inference::Session;

use super::language::Error;
use crate::supervision::Deadline;

#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "llama"), allow(dead_code, reason = "only llama.cpp uses all of it"))]
pub struct SessionSettings {
    /// In tokens. A model that was trained on fewer gets that many.
    pub context_size: u32,
    /// llama.cpp's threads wait for each other by spinning, so all sessions together should have no more than there
    /// are cores. Their number changes no reply.
    pub threads: usize,
    /// A call fails as soon as searches must stop.
    pub deadline: Deadline,
}

/// A model on disk. Its weights are loaded when a session first needs them, and then shared by all sessions.
pub struct ModelFile {
    path: PathBuf,
    header: Header,
    sha256: OnceLock<String>,
    weights: inference::LazyWeights,
}

impl ModelFile {
    /// Makes sure that `path` holds a whole model that this build can run, reading only its header.
    pub fn check(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if !cfg!(feature = "llama") {
            return Err(Error::NotBuiltIn);
        }
        processor::check()?;
        let header = Header::read(path)?;
        Ok(Self { path: path.to_owned(), header, sha256: OnceLock::new(), weights: Default::default() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// In lower-case hexadecimal.
    pub fn sha256(&self) -> Result<&str, Error> {
        if let Some(known) = self.sha256.get() {
            return Ok(known);
        }
        let found = digest::remembered(&self.path, digest::default_folder().as_deref())
            .map_err(|source| Error::Unreadable { path: self.path.clone(), source })?;
        Ok(self.sha256.get_or_init(|| found))
    }

    /// Costs nothing until it is used. Its replies do not depend on what other sessions were asked.
    pub fn session(&self, settings: SessionSettings) -> Session<'_> {
        // A position beyond those that a model has learnt can abort the process.
        let context_size = settings.context_size.min(self.header.context_length.unwrap_or(u32::MAX));
        Session::new(self, SessionSettings { context_size, threads: settings.threads.max(1), ..settings })
    }
}

impl fmt::Debug for ModelFile {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("ModelFile").field(&self.path).finish()
    }
}

/// The real model that tests run.
#[cfg(all(test, feature = "llama"))]
pub fn test_model() -> PathBuf {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let path = variable("PARTEX_TEST_MODEL").unwrap_or_else(|| {
        let cache = variable("XDG_CACHE_HOME").unwrap_or_else(|| etcetera::home_dir().unwrap().join(".cache"));
        cache.join("partex-test/smollm2-135m-instruct-q8_0.gguf")
    });
    assert!(path.is_file(), "there is no model at {}: run `make test-model`, or set PARTEX_TEST_MODEL", path.display());
    path
}
