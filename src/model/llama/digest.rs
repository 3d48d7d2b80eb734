//! The SHA-256 of a model. Hashing gigabytes takes seconds, so the result is kept for as long as the file is unchanged.

use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use xxhash_rust::xxh3::xxh3_128;

use crate::home::{self, Readers};

pub fn default_folder() -> Option<PathBuf> {
    Some(home::folder()?.join("digests"))
}

pub fn is_sha256(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// Reads the file to its end.
pub fn compute(file: &File) -> io::Result<String> {
    let mut hasher = Sha256::new();
    io::copy(&mut BufReader::with_capacity(1 << 20, file), &mut hasher)?;
    Ok(format!("{:x}", hasher.finalize()))
}

/// Reads the file only if `folder` has no note of one with the same path, size and time of modification.
pub fn remembered(path: &Path, folder: Option<&Path>) -> io::Result<String> {
    let Some(folder) = folder else { return compute(&File::open(path)?) };
    let metadata = fs::metadata(path)?;
    let identity = format!("{:?}", (fs::canonicalize(path)?, metadata.len(), metadata.modified()?));
    let note = folder.join(format!("{:032x}", xxh3_128(identity.as_bytes())));
    if let Some(digest) = fs::read_to_string(&note).ok().filter(|text| is_sha256(text)) {
        return Ok(digest);
    }
    let digest = compute(&File::open(path)?)?;
    // A cache that cannot be written costs only time.
    _ = home::write_whole(&note, Readers::All, |mut file| file.write_all(digest.as_bytes()));
    Ok(digest)
}

#[test]
fn a_digest_is_remembered_until_the_file_changes() {
    const ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    let folder = tempfile::tempdir().unwrap();
    let (path, notes) = (folder.path().join("model"), folder.path().join("notes"));
    let digest_of = |contents: &str, day: u64| {
        fs::write(&path, contents).unwrap();
        let time = std::time::UNIX_EPOCH + std::time::Duration::from_secs(day * 86_400);
        File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
        remembered(&path, Some(&notes)).unwrap()
    };
    assert_eq!(digest_of("abc", 1), ABC);
    assert_eq!(digest_of("xyz", 1), ABC, "the file was read again");
    assert_ne!(digest_of("xyz", 2), ABC);
    assert_ne!(digest_of("abcd", 1), ABC);
}
