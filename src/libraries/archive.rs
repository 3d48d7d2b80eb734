//! Zip files from anywhere. No name in one ever becomes a path on the host.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use zip::ZipArchive;
use zip::result::ZipError;

const MAX_ENTRIES: usize = 200_000;
const MAX_NAME_BYTES: usize = 1024;
/// Code shrinks to about a quarter. An archive may always hold `SMALL_BYTES`, however well that packs.
const MAX_RATIO: u64 = 100;
const SMALL_BYTES: u64 = 16 << 20;

/// Why an archive is not used.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("it is damaged or unreadable ({0})")]
    Damaged(#[from] io::Error),
    #[error("the path {0:?} leads outside it")]
    Traversal(String),
    #[error("{0:?} is a link")]
    Link(String),
    #[error("it is a zip bomb, or too large: it would unpack to {0}")]
    Bomb(String),
    #[error("it is not a wheel: {0}")]
    Malformed(&'static str),
    #[error("{0:?} is not an ordinary file")]
    Special(String),
    #[error("a path in it is too long")]
    LongPath,
    #[error("it is not a wheel, an sdist (.tar.gz), a zip file or a folder")]
    Unknown,
    #[error("it holds no Python")]
    Empty,
}

impl From<ZipError> for Refusal {
    fn from(error: ZipError) -> Self {
        Self::Damaged(error.into())
    }
}

/// A file in an archive.
#[derive(Clone)]
pub struct ArchiveMember {
    pub name: String,
    pub size: u64,
    index: usize,
}

pub struct Archive(ZipArchive<BufReader<File>>);

impl Archive {
    /// The archive and its files, if nothing in its table of contents is amiss.
    pub fn open(path: &Path) -> Result<(Self, Vec<ArchiveMember>), Refusal> {
        let file = File::open(path)?;
        let allowed = allowance(&file)?;
        let zip = ZipArchive::new(BufReader::new(file))?;
        check_count(zip.len())?;
        let mut entries = Vec::new();
        for index in 0..zip.len() {
            let entry = zip.by_index_data(index)?;
            let name = entry.name()?.into_owned();
            check_name(&name)?;
            if entry.is_symlink() {
                return Err(Refusal::Link(name));
            } else if !entry.is_dir() {
                entries.push(ArchiveMember { name, size: entry.size(), index });
            }
        }
        check_size(&entries, allowed)?;
        Ok((Self(zip), entries))
    }

    /// Reads no more than the entry said that it holds, and checks that against its CRC.
    pub fn read(&mut self, entry: &ArchiveMember) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let read = self.0.by_index(entry.index)?.take(entry.size + 1).read_to_end(&mut bytes);
        let fault = match read {
            Ok(size) if size as u64 == entry.size => return Ok(bytes),
            Ok(_) => "it is not of the size that it claims".to_owned(),
            Err(error) => error.to_string(),
        };
        Err(io::Error::other(format!("{:?}: {fault}", entry.name)))
    }
}

/// The bytes that an archive may unpack to.
pub fn allowance(file: &File) -> io::Result<u64> {
    Ok(file.metadata()?.len().saturating_mul(MAX_RATIO).max(SMALL_BYTES))
}

pub fn check_count(entries: usize) -> Result<(), Refusal> {
    if entries > MAX_ENTRIES { Err(Refusal::Bomb(format!("over {MAX_ENTRIES} files"))) } else { Ok(()) }
}

pub fn check_name(name: &str) -> Result<(), Refusal> {
    let is_plain = |part: &str| !matches!(part, "" | "." | "..") && !part.contains(['\\', '\0']);
    let stays_inside = name.strip_suffix('/').unwrap_or(name).split('/').all(is_plain) && name.get(1..3) != Some(":/");
    match name.len() {
        ..=MAX_NAME_BYTES if stays_inside => Ok(()),
        ..=MAX_NAME_BYTES => Err(Refusal::Traversal(name.to_owned())),
        _ => Err(Refusal::LongPath),
    }
}

pub fn check_size(entries: &[ArchiveMember], allowed: u64) -> Result<(), Refusal> {
    let size = entries.iter().map(|entry| entry.size).fold(0, u64::saturating_add);
    if size > allowed { Err(Refusal::Bomb(format!("{} MiB", size >> 20))) } else { Ok(()) }
}
