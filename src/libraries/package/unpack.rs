//! The files of a package, in memory, whatever it came as.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use crate::libraries::archive::{self, Archive, Refusal};
use crate::libraries::layout::{is_package, slashed};
use crate::libraries::tarball;
use crate::libraries::wheel::{MAX_KEPT_BYTES, too_large};

#[derive(Default)]
pub struct Contents {
    /// Of two with one path, the later is the one that an installer would leave.
    pub files: BTreeMap<String, Vec<u8>>,
    /// What a folder holds that is neither a file nor a folder. It is not followed.
    pub links: Vec<String>,
}

/// An archive is known by its first bytes, and not by its name.
pub fn unpack(path: &Path) -> Result<Contents, Refusal> {
    if path.is_dir() {
        return folder(&path.canonicalize()?);
    }
    let mut start = Vec::new();
    File::open(path)?.take(2).read_to_end(&mut start)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let files = match (&start[..], name.rsplit('.').next()) {
        (_, Some("py" | "pyc" | "pth")) if path.metadata()?.len() > MAX_KEPT_BYTES => return Err(too_large()),
        (_, Some("py" | "pyc" | "pth")) => vec![(name, fs::read(path)?)],
        (b"\x1f\x8b", _) => tarball::read(path, MAX_KEPT_BYTES)?,
        (b"PK", _) | (_, Some("whl" | "zip" | "egg")) => zip(path)?,
        _ => return Err(Refusal::Unknown),
    };
    Ok(Contents { files: without_a_common_folder(files.into_iter().collect()), links: Vec::new() })
}

pub fn texts(texts: BTreeMap<String, String>) -> Result<Contents, Refusal> {
    archive::check_count(texts.len())?;
    texts.keys().try_for_each(|path| archive::check_name(path))?;
    let files = texts.into_iter().map(|(path, text)| (path, text.into_bytes())).collect();
    Ok(Contents { files: without_a_common_folder(files), links: Vec::new() })
}

fn zip(path: &Path) -> Result<Vec<(String, Vec<u8>)>, Refusal> {
    let (mut archive, members) = Archive::open(path)?;
    archive::check_size(&members, MAX_KEPT_BYTES)?;
    members.into_iter().map(|member| Ok((member.name.clone(), archive.read(&member)?))).collect()
}

/// Unlike a project's, its hidden and ignored files count: its author chose which those are.
fn folder(root: &Path) -> Result<Contents, Refusal> {
    let base = root.parent().filter(|_| is_package(root)).unwrap_or(root);
    let mut walk = ignore::WalkBuilder::new(root);
    let is_foreign = |it: &ignore::DirEntry| it.file_name() == ".git" || it.path().join("pyvenv.cfg").exists();
    walk.standard_filters(false).filter_entry(move |entry| entry.depth() != 1 || !is_foreign(entry));
    let (mut contents, mut room) = (Contents::default(), MAX_KEPT_BYTES);
    for (count, entry) in (1..).zip(walk.build()) {
        archive::check_count(count)?;
        let entry = entry.map_err(io::Error::other)?;
        let name = slashed(entry.path().strip_prefix(base).unwrap_or(entry.path()));
        let metadata = entry.metadata().map_err(io::Error::other)?;
        if metadata.is_file() {
            room = room.checked_sub(metadata.len()).ok_or_else(too_large)?;
            let bytes = fs::read(entry.path()).map_err(|error| io::Error::other(format!("{name}: {error}")))?;
            contents.files.insert(name, bytes);
        } else if !metadata.is_dir() {
            contents.links.push(name);
        }
    }
    contents.links.sort();
    Ok(contents)
}

/// An sdist has everything under `name-1.0/`.
fn without_a_common_folder(files: BTreeMap<String, Vec<u8>>) -> BTreeMap<String, Vec<u8>> {
    let first = files.keys().next().and_then(|path| path.split_once('/')).map(|(folder, _)| format!("{folder}/"));
    let is_a_wrapper = |folder: &String| {
        files.keys().all(|it| it.starts_with(folder)) && !files.contains_key(&format!("{folder}__init__.py"))
    };
    match first.filter(is_a_wrapper) {
        Some(folder) => files.into_iter().map(|(path, bytes)| (path[folder.len()..].to_owned(), bytes)).collect(),
        None => files,
    }
}
