//! Where partex keeps what it makes and downloads.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

/// `PARTEX_HOME`, or else partex's folder in the platform's cache, if the user has one.
pub fn folder() -> Option<PathBuf> {
    match std::env::var_os("PARTEX_HOME").filter(|home| !home.is_empty()) {
        Some(home) => Some(PathBuf::from(home)),
        None => Some(etcetera::base_strategy::choose_native_strategy().ok()?.cache_dir().join("partex")),
    }
}

/// Who may read a file there. Several users may share the folder.
#[derive(Clone, Copy)]
pub enum Readers {
    /// As far as the umask allows.
    All,
    Owner,
}

/// Makes a file, and the folders above it. It appears whole or not at all.
pub fn write_whole(path: &Path, readers: Readers, write: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    let partial = match readers {
        Readers::All => builder.suffix(".partial").make_in(folder, |path| File::create_new(path))?,
        Readers::Owner => builder.suffix(".partial").tempfile_in(folder)?,
    };
    write(partial.as_file())?;
    partial.persist(path)?;
    Ok(())
}
