//! The table of open files.

use super::{Errno, FileSystem, Ino, Path, ROOT, Result};
use crate::limits::Limits;

/// The preopened `/`, which the C library resolves every path against. It cannot be closed, and it is out of the
/// way so that a program's first file is number 3, as on Linux.
pub const ROOT_FD: u32 = 1 << 16;

#[derive(Clone, Copy)]
pub struct Access {
    pub read: bool,
    pub write: bool,
    pub append: bool,
}

#[derive(Clone)]
pub struct OpenFile {
    pub ino: Ino,
    pub offset: u64,
    pub access: Access,
}

#[derive(Clone)]
pub struct Descriptors {
    table: Vec<Option<OpenFile>>,
    limit: usize,
}

impl Descriptors {
    /// With the three standard streams open, each in both directions as on a terminal.
    pub fn new(files: &mut FileSystem, limits: &Limits) -> Self {
        let open = |text: &str| {
            let ino = files.find(Path { base: ROOT, text: text.as_bytes() }, false).ok()?;
            files.retain(ino).ok()?;
            Some(OpenFile { ino, offset: 0, access: Access { read: true, write: true, append: false } })
        };
        let table = ["dev/null", "dev/stdout", "dev/stderr"].map(open).into();
        Self { table, limit: limits.open_files.min(ROOT_FD as usize) }
    }

    pub fn get(&mut self, fd: u32) -> Result<&mut OpenFile> {
        self.table.get_mut(fd as usize).and_then(Option::as_mut).ok_or(Errno::BadDescriptor)
    }

    pub fn ino(&mut self, fd: u32) -> Result<Ino> {
        if fd == ROOT_FD { Ok(ROOT) } else { Ok(self.get(fd)?.ino) }
    }

    /// Takes the lowest free number.
    pub fn open(&mut self, files: &mut FileSystem, ino: Ino, access: Access) -> Result<u32> {
        let fd = self.table.iter().position(Option::is_none).unwrap_or(self.table.len());
        if fd >= self.limit {
            return Err(Errno::TooManyOpen);
        }
        files.retain(ino)?;
        self.table.resize_with(self.table.len().max(fd + 1), || None);
        self.table[fd] = Some(OpenFile { ino, offset: 0, access });
        Ok(fd as u32)
    }

    pub fn close(&mut self, files: &mut FileSystem, fd: u32) -> Result<()> {
        let file = self.table.get_mut(fd as usize).and_then(Option::take).ok_or(Errno::BadDescriptor)?;
        files.release(file.ino)
    }

    /// Moves `from` to the number `to`, closing what was there.
    pub fn renumber(&mut self, files: &mut FileSystem, from: u32, to: u32) -> Result<()> {
        self.get(from)?;
        if from != to {
            self.close(files, to)?;
            self.table.swap(from as usize, to as usize);
        }
        Ok(())
    }
}
