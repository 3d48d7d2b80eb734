//! Trees, such as the standard library, that every run sees and none can change for another.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::sync::{Arc, LazyLock};

#[derive(Clone)]
pub struct Mount {
    /// Absolute, in the guest.
    pub path: &'static str,
    pub tree: Tree,
    /// Whether a run may change it. That changes only the run's own copy.
    pub is_writable: bool,
}

impl Mount {
    pub fn read_only(path: &'static str, tree: Tree) -> Self {
        Self { path, tree, is_writable: false }
    }
}

type Listing = BTreeMap<Vec<u8>, Node>;
type Lazy<T> = Arc<LazyLock<io::Result<T>, Box<dyn FnOnce() -> io::Result<T> + Send>>>;

/// A relative path, and what is there.
pub type File = (Vec<u8>, Blob);

/// A file's bytes, fetched when a run first wants them.
#[derive(Clone)]
pub struct Blob(Lazy<Vec<u8>>);

impl Blob {
    pub fn lazy(bytes: impl FnOnce() -> io::Result<Vec<u8>> + Send + 'static) -> Self {
        Self(Arc::new(LazyLock::new(Box::new(bytes))))
    }

    pub fn bytes(&self) -> Result<&[u8], &io::Error> {
        LazyLock::force(&self.0).as_deref()
    }
}

impl From<Vec<u8>> for Blob {
    fn from(bytes: Vec<u8>) -> Self {
        Self::lazy(|| Ok(bytes))
    }
}

/// A folder that is unpacked when a run first looks inside it.
#[derive(Clone)]
pub struct Tree(Lazy<Listing>);

pub(super) enum Node {
    File(Blob),
    Folder(Tree),
}

impl Tree {
    /// From a tar file compressed with zstd.
    pub fn from_archive(archive: &'static [u8]) -> Self {
        Self::lazy(move || unpack(archive))
    }

    /// From relative paths and their contents.
    pub fn from_texts(texts: &'static [(&str, &str)]) -> Self {
        Self::lazy(|| Ok(texts.iter().map(|&(path, text)| (path.into(), Vec::from(text).into())).collect()))
    }

    pub fn lazy(files: impl FnOnce() -> io::Result<Vec<File>> + Send + 'static) -> Self {
        Self(Arc::new(LazyLock::new(Box::new(|| files().map(group)))))
    }

    pub(super) fn listing(&self) -> Result<&Listing, &io::Error> {
        LazyLock::force(&self.0).as_ref()
    }
}

fn unpack(archive: &[u8]) -> io::Result<Vec<File>> {
    let mut files = Vec::new();
    for entry in tar::Archive::new(zstd::Decoder::with_buffer(archive)?).entries()? {
        let mut entry = entry?;
        if entry.header().entry_type().is_file() {
            let mut bytes = Vec::with_capacity(entry.size() as usize);
            entry.read_to_end(&mut bytes)?;
            files.push((entry.path_bytes().into_owned(), bytes.into()));
        }
    }
    Ok(files)
}

/// Sorts files by the first part of their paths.
fn group(files: Vec<File>) -> Listing {
    let mut listing = Listing::new();
    let mut folders = BTreeMap::<_, Vec<File>>::new();
    for (path, bytes) in files {
        match path.iter().position(|&byte| byte == b'/') {
            Some(slash) => folders.entry(path[..slash].to_vec()).or_default().push((path[slash + 1..].to_vec(), bytes)),
            None => _ = listing.insert(path, Node::File(bytes)),
        }
    }
    listing.extend(folders.into_iter().map(|(name, files)| (name, Node::Folder(Tree::lazy(|| Ok(files))))));
    listing
}
