//! Calls on an open descriptor.

use std::io::Read;

use rand::Rng;

use super::Call;
use crate::sandbox::fs::{Content, Device, Errno, Ino, Inode, ROOT_FD, Result};
use crate::sandbox::protocol::{CHANNEL_FD, CounterHit};
use crate::sandbox::recorder::Stream;

pub const RIGHT_TO_READ: u64 = 1 << 1;
pub const RIGHT_TO_WRITE: u64 = 1 << 6;
const RIGHT_TO_LIST: u64 = 1 << 14;
const ALL_RIGHTS: u64 = (1 << 30) - 1;

pub const APPEND: u32 = 1;

/// One read of a device gives at most this, as on Linux, so that no single call holds off the timeout.
const MAX_DEVICE_READ: usize = 32 << 20;

/// Parsing and hashing cost more than copying.
const WORK_PER_EVENT_BYTE: u64 = 8;

pub fn file_type(inode: &Inode) -> u64 {
    match inode.content {
        Content::Device(_) => 2,
        Content::Folder(_) => 3,
        Content::File(_) | Content::SharedFile(_) | Content::BorrowedFile(_) => 4,
        Content::Symlink(_) => 7,
    }
}

impl Call<'_> {
    pub fn fd_sync(&mut self, fd: u32) -> Result<()> {
        match CounterHit::from_fd(fd) {
            Some(hit) => self.host.recorder.count(&hit, self.fuel),
            None => self.fd_datasync(fd)?,
        }
        Ok(())
    }

    pub fn fd_datasync(&mut self, fd: u32) -> Result<()> {
        self.host.descriptors.get(fd).map(drop)
    }

    pub fn fd_advise(&mut self, fd: u32, _offset: u64, _length: u64, _advice: u32) -> Result<()> {
        self.fd_datasync(fd)
    }

    pub fn fd_fdstat_set_rights(&mut self, fd: u32, _base: u64, _inheriting: u64) -> Result<()> {
        self.fd_datasync(fd)
    }

    pub fn fd_close(&mut self, fd: u32) -> Result<()> {
        self.host.descriptors.close(&mut self.host.files, fd)
    }

    pub fn fd_renumber(&mut self, from: u32, to: u32) -> Result<()> {
        self.host.descriptors.renumber(&mut self.host.files, from, to)
    }

    /// The C library takes a device that can seek not to be a terminal, so none is one.
    pub fn fd_fdstat_get(&mut self, fd: u32, out: u32) -> Result<()> {
        let kind = file_type(self.host.files.inode(self.host.descriptors.ino(fd)?)?);
        if fd == ROOT_FD {
            return self.memory.write_words(out, [kind, ALL_RIGHTS, ALL_RIGHTS]);
        }
        let access = self.host.descriptors.get(fd)?.access;
        let flags = u64::from(if access.append { APPEND } else { 0 });
        let cannot_read = if access.read { 0 } else { RIGHT_TO_READ | RIGHT_TO_LIST };
        let cannot_write = if access.write { 0 } else { RIGHT_TO_WRITE };
        self.memory.write_words(out, [kind | flags << 16, ALL_RIGHTS & !(cannot_read | cannot_write), ALL_RIGHTS])
    }

    pub fn fd_fdstat_set_flags(&mut self, fd: u32, flags: u32) -> Result<()> {
        self.host.descriptors.get(fd).map(|file| file.access.append = flags & APPEND != 0)
    }

    pub fn fd_filestat_get(&mut self, fd: u32, out: u32) -> Result<()> {
        let ino = self.host.descriptors.ino(fd)?;
        self.write_status(ino, out)
    }

    pub fn write_status(&mut self, ino: Ino, out: u32) -> Result<()> {
        let inode = self.host.files.inode(ino)?;
        let Inode { links, accessed, modified, .. } = *inode;
        self.memory.write_words(out, [1, ino, file_type(inode), links, inode.size(), accessed, modified, modified])
    }

    pub fn fd_filestat_set_times(&mut self, fd: u32, accessed: u64, modified: u64, flags: u32) -> Result<()> {
        let ino = self.host.descriptors.ino(fd)?;
        self.set_times(ino, accessed, modified, flags)
    }

    /// Each time has two flags: "as given" and "now".
    pub fn set_times(&mut self, ino: Ino, accessed: u64, modified: u64, flags: u32) -> Result<()> {
        let now = self.host.files.now;
        let inode = self.host.files.writable(ino)?;
        for (time, given, flags) in
            [(&mut inode.accessed, accessed, flags), (&mut inode.modified, modified, flags >> 2)]
        {
            match flags & 0b11 {
                0 => {}
                1 => *time = given,
                _ => *time = now,
            }
        }
        Ok(())
    }

    pub fn fd_filestat_set_size(&mut self, fd: u32, size: u64) -> Result<()> {
        let file = self.host.descriptors.get(fd)?;
        if !file.access.write {
            return Err(Errno::Invalid);
        }
        self.host.files.resize(file.ino, size).map(drop)
    }

    pub fn fd_allocate(&mut self, fd: u32, offset: u64, length: u64) -> Result<()> {
        let size = self.host.files.inode(self.host.descriptors.ino(fd)?)?.size();
        self.fd_filestat_set_size(fd, size.max(offset.saturating_add(length)))
    }

    pub fn fd_seek(&mut self, fd: u32, offset: i64, whence: u32, out: u32) -> Result<()> {
        let file = self.host.descriptors.get(fd)?;
        let origins = [0, file.offset, self.host.files.inode(file.ino)?.size()];
        let target = origins.get(whence as usize).and_then(|origin| origin.checked_add_signed(offset));
        file.offset = target.filter(|&target| i64::try_from(target).is_ok()).ok_or(Errno::Invalid)?;
        self.memory.write_words(out, [file.offset])
    }

    pub fn fd_tell(&mut self, fd: u32, out: u32) -> Result<()> {
        self.memory.write_words(out, [self.host.descriptors.get(fd)?.offset])
    }

    pub fn fd_read(&mut self, fd: u32, vectors: u32, count: u32, out: u32) -> Result<()> {
        if fd == CHANNEL_FD {
            let (address, length) = self.only_vector(vectors, count)?;
            let read = self.host.request.read(self.memory.slice_mut(address, length)?).map_err(|_| Errno::Io)?;
            return self.memory.write_size(out, read);
        }
        let offset = self.host.descriptors.get(fd)?.offset;
        let read = self.read(fd, vectors, count, offset)?;
        self.host.descriptors.get(fd)?.offset = offset.saturating_add(read as u64);
        self.memory.write_size(out, read)
    }

    pub fn fd_pread(&mut self, fd: u32, vectors: u32, count: u32, offset: u64, out: u32) -> Result<()> {
        let read = self.read(fd, vectors, count, offset)?;
        self.memory.write_size(out, read)
    }

    pub fn fd_write(&mut self, fd: u32, vectors: u32, count: u32, out: u32) -> Result<()> {
        if fd == CHANNEL_FD {
            let (address, length) = self.only_vector(vectors, count)?;
            self.host.files.work += u64::from(length) * WORK_PER_EVENT_BYTE;
            self.host.recorder.event(self.memory.slice(address, length)?, self.fuel);
            return self.memory.write_size(out, length as usize);
        }
        let file = self.host.descriptors.get(fd)?;
        let offset = if file.access.append { self.host.files.inode(file.ino)?.size() } else { file.offset };
        let written = self.write(fd, vectors, count, offset)?;
        self.host.descriptors.get(fd)?.offset = offset.saturating_add(written as u64);
        self.memory.write_size(out, written)
    }

    pub fn fd_pwrite(&mut self, fd: u32, vectors: u32, count: u32, offset: u64, out: u32) -> Result<()> {
        let written = self.write(fd, vectors, count, offset)?;
        self.memory.write_size(out, written)
    }

    fn only_vector(&self, vectors: u32, count: u32) -> Result<(u32, u32)> {
        match self.memory.vectors(vectors, count)?[..] {
            [vector] => Ok(vector),
            _ => Err(Errno::Invalid),
        }
    }

    fn read(&mut self, fd: u32, vectors: u32, count: u32, offset: u64) -> Result<usize> {
        let file = self.host.descriptors.get(fd)?;
        if !file.access.read {
            return Err(Errno::BadDescriptor);
        }
        let mut total = 0;
        for (address, length) in self.memory.vectors(vectors, count)? {
            let buffer = self.memory.slice_mut(address, length)?;
            total += match self.host.files.inode(file.ino)?.content {
                Content::Device(device) => {
                    let length = buffer.len().min(MAX_DEVICE_READ - total);
                    match device {
                        Device::Zero => buffer[..length].fill(0),
                        Device::Random => self.host.random.fill_bytes(&mut buffer[..length]),
                        Device::Null | Device::Stdout | Device::Stderr => break,
                    }
                    length
                }
                _ => self.host.files.read(file.ino, offset.saturating_add(total as u64), buffer)?,
            };
        }
        self.host.files.work += total as u64;
        Ok(total)
    }

    fn write(&mut self, fd: u32, vectors: u32, count: u32, offset: u64) -> Result<usize> {
        let file = self.host.descriptors.get(fd)?;
        if !file.access.write {
            return Err(Errno::BadDescriptor);
        }
        let mut total = 0;
        for (address, length) in self.memory.vectors(vectors, count)? {
            let bytes = self.memory.slice(address, length)?;
            match self.host.files.inode(file.ino)?.content {
                Content::Device(Device::Stdout) => self.host.recorder.print(Stream::Stdout, bytes),
                Content::Device(Device::Stderr) => self.host.recorder.print(Stream::Stderr, bytes),
                Content::Device(_) => {}
                _ => {
                    self.host.files.write(file.ino, offset.saturating_add(total as u64), bytes)?;
                    self.host.files.work += bytes.len() as u64;
                }
            }
            total += bytes.len();
        }
        Ok(total)
    }
}
