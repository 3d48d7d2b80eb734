//! Calls on paths and folders.
#![expect(clippy::too_many_arguments, reason = "WASI fixes the signatures")]

use super::files::{APPEND, RIGHT_TO_READ, RIGHT_TO_WRITE, file_type};
use super::memory::GuestMemory;
use super::{Call, Host};
use crate::sandbox::fs::{Access, Content, Creation, Errno, Ino, Path, ROOT_FD, Result};

const FOLLOW: u32 = 1;

const CREATE: u32 = 1 << 0;
const FOLDER: u32 = 1 << 1;
const EXCLUSIVE: u32 = 1 << 2;
const TRUNCATE: u32 = 1 << 3;

fn path_at<'a>(memory: &'a GuestMemory, host: &mut Host, fd: u32, address: u32, length: u32) -> Result<Path<'a>> {
    Ok(Path { base: host.descriptors.ino(fd)?, text: memory.slice(address, length)? })
}

impl Call<'_> {
    /// The C library counts up from 3 until it is refused, and passes over any kind that it does not know.
    pub fn fd_prestat_get(&mut self, fd: u32, out: u32) -> Result<()> {
        const UNKNOWN_KIND: u64 = 0xff;
        const FOLDER_WITH_ONE_BYTE_NAME: u64 = 1 << 32;
        match fd {
            ..ROOT_FD => self.memory.write_words(out, [UNKNOWN_KIND]),
            ROOT_FD => self.memory.write_words(out, [FOLDER_WITH_ONE_BYTE_NAME]),
            _ => Err(Errno::BadDescriptor),
        }
    }

    pub fn fd_prestat_dir_name(&mut self, fd: u32, buffer: u32, length: u32) -> Result<()> {
        if fd == ROOT_FD && length > 0 { self.memory.write(buffer, b"/") } else { Err(Errno::BadDescriptor) }
    }

    /// A full buffer tells the guest that there is more, so the last entry may be cut short.
    pub fn fd_readdir(&mut self, fd: u32, buffer: u32, length: u32, cookie: u64, out: u32) -> Result<()> {
        let mut listing = Vec::new();
        for (name, entry) in self.host.files.list(self.host.descriptors.ino(fd)?, cookie)? {
            if listing.len() >= length as usize {
                break;
            }
            let kind = file_type(self.host.files.inode(entry.ino)?);
            listing
                .extend([entry.serial, entry.ino, name.len() as u64 | kind << 32].map(u64::to_le_bytes).as_flattened());
            listing.extend(name);
        }
        listing.truncate(length as usize);
        self.memory.write(buffer, &listing)?;
        self.memory.write_size(out, listing.len())
    }

    pub fn path_open(
        &mut self,
        fd: u32,
        lookup: u32,
        path: u32,
        length: u32,
        open_flags: u32,
        rights: u64,
        _inheriting: u64,
        fd_flags: u32,
        out: u32,
    ) -> Result<()> {
        let has = |flags| open_flags & flags == flags;
        let creation = match (has(CREATE), has(EXCLUSIVE)) {
            (false, _) => Creation::Never,
            (true, false) => Creation::IfAbsent,
            (true, true) => Creation::Always,
        };
        let access = Access {
            read: rights & RIGHT_TO_READ != 0,
            write: rights & RIGHT_TO_WRITE != 0,
            append: fd_flags & APPEND != 0,
        };
        let path = path_at(&self.memory, self.host, fd, path, length)?;
        let Host { files, descriptors, recorder, .. } = self.host;
        let announced = recorder.announced.take();
        let ino = files.find_or_create(path, lookup & FOLLOW != 0, creation)?;
        let changes = access.write || has(TRUNCATE);
        if changes {
            files.own(ino)?;
        }
        match files.inode(ino)?.content {
            Content::Folder(_) if changes || has(CREATE) => return Err(Errno::IsFolder),
            Content::Folder(_) => {}
            _ if has(FOLDER) => return Err(Errno::NotFolder),
            Content::Symlink(_) => return Err(Errno::Loop),
            Content::SharedFile(_) if changes => return Err(Errno::ReadOnly),
            Content::File(_) if has(TRUNCATE) => _ = files.resize(ino, 0)?,
            _ => {}
        }
        if let Some(effect) = announced.filter(|_| changes) {
            files.watch(ino, effect);
        }
        self.memory.write(out, &descriptors.open(files, ino, access)?.to_le_bytes())
    }

    pub fn path_filestat_get(&mut self, fd: u32, lookup: u32, path: u32, length: u32, out: u32) -> Result<()> {
        let ino = self.find(fd, lookup, path, length)?;
        self.write_status(ino, out)
    }

    pub fn path_filestat_set_times(
        &mut self,
        fd: u32,
        lookup: u32,
        path: u32,
        length: u32,
        accessed: u64,
        modified: u64,
        flags: u32,
    ) -> Result<()> {
        let ino = self.find(fd, lookup, path, length)?;
        self.set_times(ino, accessed, modified, flags)
    }

    pub fn path_readlink(
        &mut self,
        fd: u32,
        path: u32,
        length: u32,
        buffer: u32,
        capacity: u32,
        out: u32,
    ) -> Result<()> {
        let ino = self.find(fd, 0, path, length)?;
        let Content::Symlink(target) = &self.host.files.inode(ino)?.content else { return Err(Errno::Invalid) };
        let target = &target[..target.len().min(capacity as usize)];
        self.memory.write(buffer, target)?;
        self.memory.write_size(out, target.len())
    }

    pub fn path_create_directory(&mut self, fd: u32, path: u32, length: u32) -> Result<()> {
        let path = path_at(&self.memory, self.host, fd, path, length)?;
        self.host.files.make_folder(path)
    }

    pub fn path_remove_directory(&mut self, fd: u32, path: u32, length: u32) -> Result<()> {
        let path = path_at(&self.memory, self.host, fd, path, length)?;
        self.host.files.remove_folder(path)
    }

    pub fn path_unlink_file(&mut self, fd: u32, path: u32, length: u32) -> Result<()> {
        let path = path_at(&self.memory, self.host, fd, path, length)?;
        self.host.files.remove_file(path)
    }

    pub fn path_symlink(&mut self, target: u32, target_length: u32, fd: u32, path: u32, length: u32) -> Result<()> {
        let path = path_at(&self.memory, self.host, fd, path, length)?;
        self.host.files.make_symlink(self.memory.slice(target, target_length)?, path)
    }

    pub fn path_link(
        &mut self,
        fd: u32,
        lookup: u32,
        path: u32,
        length: u32,
        new_fd: u32,
        new_path: u32,
        new_length: u32,
    ) -> Result<()> {
        let ino = self.find(fd, lookup, path, length)?;
        let new_path = path_at(&self.memory, self.host, new_fd, new_path, new_length)?;
        self.host.files.make_link(ino, new_path)
    }

    pub fn path_rename(
        &mut self,
        fd: u32,
        path: u32,
        length: u32,
        new_fd: u32,
        new_path: u32,
        new_length: u32,
    ) -> Result<()> {
        let path = path_at(&self.memory, self.host, fd, path, length)?;
        let new_path = path_at(&self.memory, self.host, new_fd, new_path, new_length)?;
        let ino = self.host.files.rename(path, new_path)?;
        self.host.recorder.announced.take().into_iter().for_each(|effect| self.host.files.watch(ino, effect));
        Ok(())
    }

    fn find(&mut self, fd: u32, lookup: u32, path: u32, length: u32) -> Result<Ino> {
        let path = path_at(&self.memory, self.host, fd, path, length)?;
        self.host.files.find(path, lookup & FOLLOW != 0)
    }
}
