//! The models that were pulled, and which of them is the default.
//!
//! ```text
//! models/default                              one line: OWNER/REPOSITORY/FILE.gguf
//! models/OWNER/REPOSITORY/FILE.gguf           whole, and checked
//! models/OWNER/REPOSITORY/FILE.gguf.SHA.part  the start of the file that has this SHA-256
//! ```

mod catalogue;
mod download;
mod environment;
mod hub;
mod retry;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, iter, thread};

pub use catalogue::{Source, entries};
pub use download::Progress;

use self::hub::Hub;
use super::language;
use super::llama::Header;
use crate::home::{self, Readers};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no folder to keep models in: set PARTEX_HOME")]
    NoHome,
    #[error("no model is called {0:?}: give a name from `partex model list`, or OWNER/REPOSITORY/FILE.gguf")]
    UnknownName(String),
    #[error("{0} is one part of a model: download all its parts to one folder, and give the first to --model")]
    Split(Source),
    #[error("cannot {action} {}: {source}", path.display())]
    Io { action: &'static str, path: PathBuf, source: io::Error },
    #[error("{place} does not hold a token: it should be one word of ASCII")]
    BadToken { place: String },
    #[error("{0} names a SOCKS proxy, which partex cannot use: set HTTPS_PROXY to an HTTP proxy, or unset {0}")]
    SocksProxy(&'static str),
    #[error("{0} is not the address of a proxy, such as http://proxy.example:3128")]
    BadProxy(&'static str),
    #[error("cannot download {url}: {reason}")]
    Refused { url: String, reason: String },
    #[error("the download of {url} stopped after {present} of {size} bytes: {reason}; pull again to resume")]
    Interrupted { url: String, present: u64, size: u64, reason: String },
    #[error("the download was damaged, and is deleted: its SHA-256 is {found}, not {expected}; pull again")]
    Checksum { expected: String, found: String },
    #[error("another partex is downloading {}", .0.display())]
    Busy(PathBuf),
    #[error("{} names no pulled model: run `partex model pull{hint}`, or delete it to have no default", path.display())]
    LostDefault { path: PathBuf, hint: String },
    #[error(transparent)]
    Unusable(#[from] language::Error),
}

/// For `map_err`. `action` follows "cannot".
fn cannot(action: &'static str, path: &Path) -> impl Fn(io::Error) -> Error {
    move |source| Error::Io { action, path: path.to_owned(), source }
}

/// The model to use when none is asked for: the one pulled last. A build that can run no model has none.
pub fn default_model() -> Result<Option<PathBuf>, Error> {
    match Store::open() {
        Ok(store) if cfg!(feature = "llama") => Ok(store.default()?.map(|source| store.path(&source))),
        _ => Ok(None),
    }
}

/// What the user means by a model: the file at that path, or else the pulled model of that name.
pub fn locate(given: &Path) -> PathBuf {
    let pulled = || Some(Store::open().ok()?.path(&Source::named(given.to_str()?).ok()?));
    pulled().filter(|path| !given.exists() && path.is_file()).unwrap_or_else(|| given.to_owned())
}

pub struct Store {
    folder: PathBuf,
}

impl Store {
    /// Creates nothing.
    pub fn open() -> Result<Self, Error> {
        Ok(Self { folder: home::folder().ok_or(Error::NoHome)?.join("models") })
    }

    pub fn path(&self, source: &Source) -> PathBuf {
        self.folder.join(&source.repository).join(&source.file)
    }

    /// The catalogue's models, pulled or not, and then any others that were pulled.
    pub fn sources(&self) -> Vec<Source> {
        let walk = ignore::WalkBuilder::new(&self.folder).standard_filters(false).follow_links(true).build();
        let source_at = |path: &Path| {
            let parts: Option<Vec<_>> =
                path.strip_prefix(&self.folder).ok()?.iter().map(|part| part.to_str()).collect();
            Source::try_from(parts?.join("/")).ok().filter(|source| source.entry().is_none() && path.is_file())
        };
        let mut others: Vec<_> = walk.flatten().filter_map(|found| source_at(found.path())).collect();
        others.sort();
        iter::chain(entries().iter().map(|entry| entry.source.clone()), others).collect()
    }

    /// A default that has gone is an error, since results would otherwise change without a word.
    pub fn default(&self) -> Result<Option<Source>, Error> {
        let path = self.default_file();
        if !path.exists() {
            return Ok(None);
        }
        let bytes = fs::read(&path).map_err(cannot("read", &path))?;
        let text = String::from_utf8_lossy(&bytes);
        match Source::named(text.trim_start_matches('\u{feff}').trim()) {
            Ok(source) if self.path(&source).is_file() => Ok(Some(source)),
            Ok(source) => Err(Error::LostDefault { path, hint: format!(" {}", source.name()) }),
            Err(_) => Err(Error::LostDefault { path, hint: String::new() }),
        }
    }

    /// Makes a model the default, after downloading it unless it is here and whole.
    pub fn pull(&self, source: &Source, progress: &mut dyn FnMut(Progress)) -> Result<(), Error> {
        if source.is_part() {
            return Err(Error::Split(source.clone()));
        }
        let path = self.path(source);
        if Header::read(&path).is_err() {
            download::download(&Hub::from_environment()?, source, &path, &thread::sleep, progress)?;
            Header::read(&path).inspect_err(|_| _ = fs::remove_file(&path))?;
        }
        let note = self.default_file();
        home::write_whole(&note, Readers::All, |mut file| writeln!(file, "{source}")).map_err(cannot("write", &note))
    }

    fn default_file(&self) -> PathBuf {
        self.folder.join("default")
    }
}
