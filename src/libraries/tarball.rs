//! Tar files from anywhere, compressed with gzip, under the rules that zip files have.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use tar::EntryType;

use super::archive::{self, Refusal};

/// The paths and contents of its files, in order. They may have `most` bytes between them.
pub fn read(path: &Path, most: u64) -> Result<Vec<(String, Vec<u8>)>, Refusal> {
    let file = File::open(path)?;
    let allowed = archive::allowance(&file)?.min(most);
    // It has no table of contents, so its size shows only as it is unpacked.
    let mut tar = tar::Archive::new(MultiGzDecoder::new(BufReader::new(file)).take(allowed + 1));
    let files = members(&mut tar);
    let mut rest = tar.into_inner();
    // The checksum is at the end.
    let checked = files.and_then(|files| Ok(io::copy(&mut rest, &mut io::sink()).map(|_| files)?));
    if rest.limit() == 0 { Err(Refusal::Bomb(format!("over {} MiB", allowed >> 20))) } else { checked }
}

fn members(tar: &mut tar::Archive<impl Read>) -> Result<Vec<(String, Vec<u8>)>, Refusal> {
    let mut files = Vec::new();
    for (count, entry) in (1..).zip(tar.entries()?) {
        archive::check_count(count)?;
        let mut entry = entry?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).trim_start_matches("./").to_owned();
        match entry.header().entry_type() {
            EntryType::XGlobalHeader => {}
            EntryType::Directory if matches!(&*name, "" | ".") => {}
            EntryType::Directory => archive::check_name(&name)?,
            EntryType::Symlink | EntryType::Link => return Err(Refusal::Link(name)),
            EntryType::Regular | EntryType::Continuous => {
                archive::check_name(&name)?;
                let mut bytes = Vec::new();
                if entry.read_to_end(&mut bytes)? as u64 != entry.size() {
                    return Err(io::Error::other(format!("{name:?} is cut short")).into());
                }
                files.push((name, bytes));
            }
            _ => return Err(Refusal::Special(name)),
        }
    }
    Ok(files)
}
