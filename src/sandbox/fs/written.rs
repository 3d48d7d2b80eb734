//! What was written to the files that effects name, noted before it is lost.

use std::collections::{BTreeMap, BTreeSet};

use sha2::{Digest, Sha256};

use super::{FileSystem, Ino};

const START_BYTES: usize = 1024;

#[derive(Clone)]
pub struct Contents {
    /// The first bytes, with those that are not UTF-8 as `\xff`.
    pub start: String,
    pub size: u64,
    pub sha256: String,
}

/// Files and contents, by the numbers of the effects that wrote them.
#[derive(Clone, Default)]
pub(super) struct Written {
    watched: BTreeMap<Ino, BTreeSet<usize>>,
    noted: BTreeMap<usize, Contents>,
}

impl Written {
    /// Each watch costs one hash, so hashing is bounded by writing, which is paid for.
    pub(super) fn note(&mut self, ino: Ino, bytes: &[u8]) {
        let Some(effects) = self.watched.remove(&ino) else { return };
        let mut start = String::new();
        for chunk in bytes[..bytes.len().min(START_BYTES)].utf8_chunks() {
            start += chunk.valid();
            start.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")));
        }
        let contents = Contents { start, size: bytes.len() as u64, sha256: format!("{:x}", Sha256::digest(bytes)) };
        self.noted.extend(effects.into_iter().map(|effect| (effect, contents.clone())));
    }
}

impl FileSystem {
    /// Notes this file's contents for an effect when it is emptied or removed, or else when the run ends.
    pub fn watch(&mut self, ino: Ino, effect: usize) {
        if self.inode(ino).is_ok_and(|inode| matches!(inode.content, super::Content::File(_))) {
            self.written.watched.entry(ino).or_default().insert(effect);
        }
    }

    pub fn into_written(mut self) -> BTreeMap<usize, Contents> {
        for ino in self.written.watched.keys().copied().collect::<Vec<_>>() {
            let bytes = self.inodes.get(&ino).and_then(|inode| inode.bytes().ok());
            self.written.note(ino, bytes.unwrap_or_default());
        }
        self.written.noted
    }
}
