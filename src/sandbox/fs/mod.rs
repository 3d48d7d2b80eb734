//! A bounded file system in the host's memory, new for each run. Nothing here touches the host's disk.
//!
//! It is a flat table of inodes, so no operation recurses, however the guest arranges its folders.

mod descriptors;
mod errno;
mod inode;
mod names;
mod shared;
mod written;

use std::collections::BTreeMap;
use std::io;

pub use descriptors::{Access, Descriptors, ROOT_FD};
pub use errno::{Errno, Result};
pub use inode::{Content, Device, Ino, Inode};
pub use names::{Creation, Path};
pub use shared::{Blob, File, Mount, Tree};
pub use written::Contents;

use super::GivenFiles;
use crate::limits::Limits;
use inode::Folder;
use written::Written;

pub const ROOT: Ino = 1;

/// Every run starts on Tuesday 16 June 2026, at 10:30:00.25 UTC, and the files that it finds date from then.
pub const START_NANOS: u64 = 1_781_605_800_250_000_000;

/// What looking up or listing one name is charged, in bytes copied.
const WORK_PER_NAME: u64 = 500;

const DEVICES: [(&str, Device); 6] = [
    ("/dev/null", Device::Null),
    ("/dev/zero", Device::Zero),
    ("/dev/random", Device::Random),
    ("/dev/urandom", Device::Random),
    ("/dev/stdout", Device::Stdout),
    ("/dev/stderr", Device::Stderr),
];

#[derive(Clone)]
pub struct FileSystem {
    inodes: BTreeMap<Ino, Inode>,
    /// Numbers both inodes and folder entries.
    serial: u64,
    free_bytes: usize,
    free_entries: usize,
    max_depth: usize,
    /// The time that changes are stamped with, in nanoseconds since 1970.
    pub now: u64,
    /// What has been done and not yet charged as fuel, at one unit a byte.
    pub work: u64,
    written: Written,
    /// Why a shared file could not be fetched. That is a failure of partex, and the run counts for nothing.
    pub fault: Option<String>,
}

impl FileSystem {
    /// The world as a run finds it. None of this counts against the limits.
    pub fn new<'a>(mounts: impl Iterator<Item = &'a Mount>, snippet: Option<&str>, limits: &Limits) -> Self {
        let root = Inode::new(Content::Folder(Folder::empty()), START_NANOS);
        let mut files = Self {
            inodes: BTreeMap::from([(ROOT, Inode { links: 1, ..root })]),
            serial: ROOT,
            free_bytes: limits.file_bytes,
            free_entries: limits.file_entries,
            max_depth: limits.path_depth,
            now: START_NANOS,
            work: 0,
            written: Written::default(),
            fault: None,
        };
        for path in ["/sandbox", "/tmp", "/dev/shm"] {
            files.provide(path, Content::Folder(Folder::empty()));
        }
        for (path, device) in DEVICES {
            files.provide(path, Content::Device(device));
        }
        for mount in mounts {
            files.provide(mount.path, Content::Folder(Folder::of(&mount.tree, !mount.is_writable)));
        }
        if let Some(snippet) = snippet {
            files.provide("/sandbox/snippet.py", Content::File(snippet.into()));
        }
        Self { work: 0, ..files }
    }

    /// The same, with a copy of the user's files.
    pub fn with(mut self, given: &GivenFiles) -> Self {
        given.absolute().for_each(|(path, bytes)| self.provide(path, Content::File(bytes.into())));
        Self { work: 0, ..self }
    }

    /// Puts something at an absolute path, making the folders above it.
    fn provide(&mut self, path: &str, content: Content) {
        let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
        let mut parent = ROOT;
        for name in folders.split('/').skip(1).map(str::as_bytes) {
            parent = match self.child(parent, name) {
                Ok(Some(folder)) => folder,
                _ => self.add(parent, name, Inode::new(Content::Folder(Folder::empty()), START_NANOS)),
            };
        }
        self.add(parent, name.as_bytes(), Inode::new(content, START_NANOS));
    }

    /// In the files that are its own.
    pub fn bytes(&self) -> usize {
        self.inodes.values().map(|inode| if let Content::File(bytes) = &inode.content { bytes.len() } else { 0 }).sum()
    }

    pub fn inode(&self, ino: Ino) -> Result<&Inode> {
        self.inodes.get(&ino).ok_or(Errno::NoEntry)
    }

    fn inode_mut(&mut self, ino: Ino) -> Result<&mut Inode> {
        self.inodes.get_mut(&ino).ok_or(Errno::NoEntry)
    }

    /// The inode, if it may be changed.
    pub fn writable(&mut self, ino: Ino) -> Result<&mut Inode> {
        Some(self.inode_mut(ino)?).filter(|inode| !inode.is_shared()).ok_or(Errno::ReadOnly)
    }

    /// Makes a borrowed file the run's own. Its bytes then count against the limit.
    pub fn own(&mut self, ino: Ino) -> Result<()> {
        if let Content::BorrowedFile(blob) = &self.inode(ino)?.content {
            let bytes = blob.clone().bytes().map_err(|error| self.fail(error))?.to_vec();
            self.work += bytes.len() as u64;
            self.free_bytes = self.free_bytes.checked_sub(bytes.len()).ok_or(Errno::NoSpace)?;
            self.inode_mut(ino)?.content = Content::File(bytes);
        }
        Ok(())
    }

    /// Copies from a file into `buffer`, and says how much there was.
    pub fn read(&mut self, ino: Ino, offset: u64, buffer: &mut [u8]) -> Result<usize> {
        if let Content::SharedFile(blob) | Content::BorrowedFile(blob) = &self.inode(ino)?.content {
            blob.clone().bytes().map_err(|error| self.fail(error))?;
        }
        let rest = self.inode(ino)?.bytes()?.get(usize::try_from(offset).unwrap_or(usize::MAX)..).unwrap_or_default();
        let count = rest.len().min(buffer.len());
        buffer[..count].copy_from_slice(&rest[..count]);
        Ok(count)
    }

    fn fail(&mut self, error: &io::Error) -> Errno {
        self.fault.get_or_insert_with(|| error.to_string());
        Errno::Io
    }

    pub fn write(&mut self, ino: Ino, offset: u64, bytes: &[u8]) -> Result<()> {
        if !bytes.is_empty() {
            let end = offset.saturating_add(bytes.len() as u64);
            let file = self.resize(ino, end.max(self.inode(ino)?.size()))?;
            file[offset as usize..end as usize].copy_from_slice(bytes);
        }
        Ok(())
    }

    /// Cuts a file or pads it with zeros, and gives its bytes.
    pub fn resize(&mut self, ino: Ino, size: u64) -> Result<&mut [u8]> {
        let inode = self.inodes.get_mut(&ino).ok_or(Errno::NoEntry)?;
        let Content::File(bytes) = &mut inode.content else { return Err(Errno::Invalid) };
        let size = usize::try_from(size).map_err(|_| Errno::NoSpace)?;
        self.free_bytes = self.free_bytes.saturating_add(bytes.len()).checked_sub(size).ok_or(Errno::NoSpace)?;
        if size == 0 {
            self.written.note(ino, bytes);
        }
        self.work += size.abs_diff(bytes.len()) as u64;
        bytes.resize(size, 0);
        // Otherwise a guest could hold on to the host's memory by filling and emptying one file after another.
        bytes.shrink_to(size.saturating_mul(2));
        inode.modified = self.now;
        Ok(bytes)
    }

    /// Notes one more descriptor, which keeps the inode alive after its last name is gone.
    fn retain(&mut self, ino: Ino) -> Result<()> {
        self.inode_mut(ino).map(|inode| inode.descriptors += 1)
    }

    fn release(&mut self, ino: Ino) -> Result<()> {
        self.inode_mut(ino)?.descriptors -= 1;
        self.collect(ino);
        Ok(())
    }

    fn collect(&mut self, ino: Ino) {
        if self.inode(ino).is_ok_and(|inode| inode.links == 0 && inode.descriptors == 0) {
            _ = self.resize(ino, 0);
            self.inodes.remove(&ino);
        }
    }
}
