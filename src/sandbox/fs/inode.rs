//! The things that a name can lead to.

use std::collections::BTreeMap;

use super::{Blob, Errno, Result, Tree};

pub type Ino = u64;

#[derive(Clone)]
pub struct Inode {
    pub content: Content,
    pub links: u64,
    pub(super) descriptors: usize,
    /// In nanoseconds since 1970.
    pub accessed: u64,
    pub modified: u64,
}

#[derive(Clone)]
pub enum Content {
    File(Vec<u8>),
    /// A read-only file whose bytes all runs share.
    SharedFile(Blob),
    /// A file whose bytes are shared until the run opens it to change them.
    BorrowedFile(Blob),
    Folder(Folder),
    Symlink(Vec<u8>),
    Device(Device),
}

#[derive(Clone, Copy)]
pub enum Device {
    Null,
    Zero,
    Random,
    Stdout,
    Stderr,
}

#[derive(Clone)]
pub struct Folder {
    pub(super) parent: Ino,
    pub(super) entries: BTreeMap<Vec<u8>, DirEntry>,
    pub(super) is_shared: bool,
    /// A shared tree that has yet to be copied into `entries`. Most runs never look inside one.
    pub(super) unread: Option<Tree>,
}

#[derive(Clone, Copy)]
pub struct DirEntry {
    pub ino: Ino,
    /// Orders a listing, so that one in progress keeps its place while entries come and go.
    pub serial: u64,
}

impl Folder {
    pub(super) fn empty() -> Self {
        Self { parent: super::ROOT, entries: BTreeMap::new(), is_shared: false, unread: None }
    }

    pub(super) fn of(tree: &Tree, is_shared: bool) -> Self {
        Self { is_shared, unread: Some(tree.clone()), ..Self::empty() }
    }
}

impl Inode {
    pub(super) fn new(content: Content, now: u64) -> Self {
        Self { content, links: 0, descriptors: 0, accessed: now, modified: now }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.content, Content::Folder(_))
    }

    pub(super) fn is_shared(&self) -> bool {
        matches!(self.content, Content::SharedFile(_) | Content::Folder(Folder { is_shared: true, .. }))
    }

    pub(super) fn bytes(&self) -> Result<&[u8]> {
        match &self.content {
            Content::File(bytes) => Ok(bytes),
            Content::SharedFile(blob) | Content::BorrowedFile(blob) => blob.bytes().map_err(|_| Errno::Io),
            Content::Folder(_) => Err(Errno::IsFolder),
            Content::Symlink(_) | Content::Device(_) => Err(Errno::Invalid),
        }
    }

    pub fn size(&self) -> u64 {
        match &self.content {
            Content::Folder(_) => 4096,
            Content::Symlink(target) => target.len() as u64,
            _ => self.bytes().map_or(0, |bytes| bytes.len() as u64),
        }
    }
}
