//! Paths, and the operations that change which names exist. Errors are those that Linux gives.

use super::inode::{DirEntry, Folder};
use super::shared::Node;
use super::{Content, Errno, FileSystem, Ino, Inode, ROOT, Result, START_NANOS, WORK_PER_NAME};

const MAX_NAME_BYTES: usize = 255;
const MAX_PATH_BYTES: usize = 4095;
const MAX_SYMLINKS: usize = 40;

/// A path, and the folder that it is relative to.
#[derive(Clone, Copy)]
pub struct Path<'a> {
    pub base: Ino,
    pub text: &'a [u8],
}

/// Whether opening a file may, or must, create it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Creation {
    Never,
    IfAbsent,
    Always,
}

/// Where a path leads: a name in a folder, which may be free.
struct Place {
    parent: Ino,
    name: Vec<u8>,
    found: Option<Ino>,
}

impl Place {
    fn existing(&self) -> Result<Ino> {
        self.found.ok_or(Errno::NoEntry)
    }

    /// What it leads to, if the name is an entry that could be taken away.
    fn removable(&self) -> Result<Ino> {
        if matches!(&self.name[..], b"." | b"..") { Err(Errno::Invalid) } else { self.existing() }
    }
}

/// The parts of a path, last first.
fn parts(path: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    path.rsplit(|&byte| byte == b'/').filter(|part| !part.is_empty()).map(Vec::from)
}

impl FileSystem {
    /// `follow` says whether a symbolic link at the end is followed. Those before it always are.
    pub fn find(&mut self, path: Path, follow: bool) -> Result<Ino> {
        self.resolve(path, follow)?.existing()
    }

    pub fn find_or_create(&mut self, path: Path, follow: bool, creation: Creation) -> Result<Ino> {
        let place = self.resolve(path, follow && creation != Creation::Always)?;
        match (place.found, creation) {
            (_, Creation::Never) | (Some(_), Creation::IfAbsent) => place.existing(),
            _ if path.text.ends_with(b"/") => Err(Errno::IsFolder),
            _ => self.create(&place, Content::File(Vec::new())),
        }
    }

    pub fn make_folder(&mut self, path: Path) -> Result<()> {
        let place = self.resolve(path, false)?;
        self.create(&place, Content::Folder(Folder::empty())).map(drop)
    }

    pub fn make_symlink(&mut self, target: &[u8], path: Path) -> Result<()> {
        check_length(target)?;
        let place = self.resolve(path, false)?;
        self.create(&place, Content::Symlink(target.to_vec())).map(drop)
    }

    pub fn make_link(&mut self, ino: Ino, path: Path) -> Result<()> {
        let place = self.resolve(path, false)?;
        match self.inode(ino)? {
            inode if inode.is_folder() => return Err(Errno::NotPermitted),
            inode if inode.is_shared() => return Err(Errno::CrossDevice),
            _ => self.reserve(&place)?,
        }
        self.attach(place.parent, &place.name, ino);
        Ok(())
    }

    pub fn remove_file(&mut self, path: Path) -> Result<()> {
        let place = self.resolve(path, false)?;
        self.remove(&place, false)
    }

    pub fn remove_folder(&mut self, path: Path) -> Result<()> {
        let place = self.resolve(path, false)?;
        self.remove(&place, true)
    }

    /// Gives what was renamed.
    pub fn rename(&mut self, from: Path, to: Path) -> Result<Ino> {
        let (from, to) = (self.resolve(from, false)?, self.resolve(to, false)?);
        let ino = from.removable()?;
        if to.found == Some(ino) {
            return Ok(ino);
        }
        // A shared file is always inside a shared folder, so this covers both ends.
        let is_folder = self.writable(ino)?.is_folder();
        self.check_changeable(to.parent)?;
        if self.is_within(to.parent, ino)? {
            return Err(Errno::Invalid);
        }
        if to.found.is_some() {
            self.remove(&to, is_folder)?;
        }
        self.attach(to.parent, &to.name, ino);
        self.detach(&from).map(|()| ino)
    }

    /// The entries of a folder whose serial numbers are above `after`, in that order.
    pub fn list(&mut self, folder: Ino, after: u64) -> Result<Vec<(Vec<u8>, DirEntry)>> {
        self.work += self.folder(folder)?.entries.len() as u64 * WORK_PER_NAME;
        let entries = self.folder(folder)?.entries.iter().filter(|(_, entry)| entry.serial > after);
        let mut entries: Vec<_> = entries.map(|(name, &entry)| (name.clone(), entry)).collect();
        entries.sort_by_key(|(_, entry)| entry.serial);
        Ok(entries)
    }

    fn resolve(&mut self, path: Path, follow: bool) -> Result<Place> {
        check_length(path.text)?;
        let mut pending: Vec<_> = parts(path.text).collect();
        let mut parent = path.base;
        let mut symlinks = 0;
        loop {
            if pending.len() > self.max_depth {
                return Err(Errno::NameTooLong);
            }
            let name = pending.pop().unwrap_or_else(|| b".".to_vec());
            let found = self.child(parent, &name)?;
            match found.map(|ino| self.inode(ino)).transpose()?.map(|inode| &inode.content) {
                Some(Content::Symlink(target)) if follow || !pending.is_empty() => {
                    symlinks += 1;
                    if symlinks > MAX_SYMLINKS {
                        return Err(Errno::Loop);
                    }
                    if target.starts_with(b"/") {
                        parent = ROOT;
                    }
                    pending.extend(parts(target));
                    self.work += MAX_PATH_BYTES as u64;
                }
                Some(Content::File(_) | Content::SharedFile(_) | Content::BorrowedFile(_))
                    if path.text.ends_with(b"/") =>
                {
                    return Err(Errno::NotFolder);
                }
                _ if pending.is_empty() => return Ok(Place { parent, name, found }),
                _ => parent = found.ok_or(Errno::NoEntry)?,
            }
        }
    }

    pub(super) fn child(&mut self, ino: Ino, name: &[u8]) -> Result<Option<Ino>> {
        self.work += WORK_PER_NAME;
        let folder = self.folder(ino)?;
        match name {
            b"." => Ok(Some(ino)),
            b".." => Ok(Some(folder.parent)),
            _ if name.len() > MAX_NAME_BYTES => Err(Errno::NameTooLong),
            _ => Ok(folder.entries.get(name).map(|entry| entry.ino)),
        }
    }

    fn folder(&mut self, ino: Ino) -> Result<&mut Folder> {
        if let Content::Folder(folder) = &mut self.inode_mut(ino)?.content
            && let Some(tree) = folder.unread.take()
        {
            let is_shared = folder.is_shared;
            for (name, node) in tree.listing().map_err(|error| self.fail(error))? {
                let content = match node {
                    Node::File(blob) if is_shared => Content::SharedFile(blob.clone()),
                    Node::File(blob) => Content::BorrowedFile(blob.clone()),
                    Node::Folder(tree) => Content::Folder(Folder::of(tree, is_shared)),
                };
                self.add(ino, name, Inode::new(content, START_NANOS));
            }
        }
        match &mut self.inode_mut(ino)?.content {
            Content::Folder(folder) => Ok(folder),
            _ => Err(Errno::NotFolder),
        }
    }

    fn is_within(&mut self, mut folder: Ino, ancestor: Ino) -> Result<bool> {
        while folder != ancestor && folder != ROOT {
            self.work += WORK_PER_NAME;
            folder = self.folder(folder)?.parent;
        }
        Ok(folder == ancestor)
    }

    /// A folder that was removed while open takes no new entries, since nothing could free them.
    fn check_changeable(&mut self, folder: Ino) -> Result<()> {
        if self.writable(folder)?.links == 0 { Err(Errno::NoEntry) } else { Ok(()) }
    }

    fn reserve(&mut self, place: &Place) -> Result<()> {
        if place.found.is_some() {
            return Err(Errno::Exists);
        }
        self.check_changeable(place.parent)?;
        self.free_entries = self.free_entries.checked_sub(1).ok_or(Errno::NoSpace)?;
        Ok(())
    }

    fn create(&mut self, place: &Place, content: Content) -> Result<Ino> {
        self.reserve(place)?;
        Ok(self.add(place.parent, &place.name, Inode::new(content, self.now)))
    }

    fn remove(&mut self, place: &Place, as_folder: bool) -> Result<()> {
        let ino = place.existing()?;
        self.check_changeable(place.parent)?;
        match self.inode(ino)? {
            inode if inode.is_folder() != as_folder => {
                return Err(if as_folder { Errno::NotFolder } else { Errno::IsFolder });
            }
            inode if inode.is_shared() => return Err(Errno::Busy),
            _ => _ = place.removable()?,
        }
        if as_folder && !self.folder(ino)?.entries.is_empty() {
            return Err(Errno::NotEmpty);
        }
        self.free_entries = self.free_entries.saturating_add(1);
        self.detach(place)
    }

    /// Gives a new inode its number and its first name, with no checks.
    pub(super) fn add(&mut self, parent: Ino, name: &[u8], inode: Inode) -> Ino {
        self.serial += 1;
        let ino = self.serial;
        self.inodes.insert(ino, inode);
        self.attach(parent, name, ino);
        ino
    }

    fn attach(&mut self, parent: Ino, name: &[u8], ino: Ino) {
        if let Some(inode) = self.inodes.get_mut(&ino) {
            inode.links += 1;
            if let Content::Folder(folder) = &mut inode.content {
                folder.parent = parent;
            }
        }
        self.serial += 1;
        if let Some(Inode { content: Content::Folder(folder), modified, .. }) = self.inodes.get_mut(&parent) {
            folder.entries.insert(name.to_vec(), DirEntry { ino, serial: self.serial });
            // Python lists a folder of modules again whenever its time changes.
            if !folder.is_shared {
                *modified = self.now;
            }
        }
    }

    fn detach(&mut self, place: &Place) -> Result<()> {
        let ino = place.existing()?;
        self.folder(place.parent)?.entries.remove(&place.name);
        self.inode_mut(place.parent)?.modified = self.now;
        self.inode_mut(ino)?.links -= 1;
        self.collect(ino);
        Ok(())
    }
}

fn check_length(path: &[u8]) -> Result<()> {
    match path.len() {
        0 => Err(Errno::NoEntry),
        1..=MAX_PATH_BYTES => Ok(()),
        _ => Err(Errno::NameTooLong),
    }
}
