//! Sets of files that are kept in partex's folder by their hash, so that a result can be replayed when they are gone.

use std::cmp::Reverse;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::home::{self, Readers};

/// The hash may come from a saved result, so it is checked before it becomes a path.
pub fn path(section: &str, sha256: &str) -> Option<PathBuf> {
    let is_hash = sha256.len() == 64 && sha256.bytes().all(|digit| digit.is_ascii_hexdigit());
    Some(home::folder().filter(|_| is_hash)?.join(section).join(format!("{sha256}.zip")))
}

pub fn write<'a>(path: &Path, readers: Readers, files: impl Iterator<Item = (&'a str, &'a [u8])>) -> io::Result<()> {
    home::write_whole(path, readers, |file| {
        let mut zip = ZipWriter::new(BufWriter::new(file));
        for (name, bytes) in files {
            zip.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))?;
            zip.write_all(bytes)?;
        }
        zip.finish()?.flush()
    })
}

/// Removes the oldest files of a folder, until the rest fit in `room` bytes.
pub fn prune(folder: &Path, room: u64) -> io::Result<()> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        entries.push((entry.metadata()?, entry.path()));
    }
    entries.sort_by_key(|(metadata, _)| Reverse(metadata.modified().ok()));
    let mut size = 0;
    for (metadata, path) in entries {
        size += metadata.len();
        if size > room {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}
