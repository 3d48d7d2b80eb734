//! Fetches one file, such that no interruption loses what has arrived or leaves a bad file under the final name.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::hub::{Hub, Remote};
use super::retry::{Backoff, Failure};
use super::{Error, Source, cannot};
use crate::model::llama::digest;

pub enum Progress {
    /// With `present` bytes left by an earlier pull.
    Started {
        present: u64,
        size: u64,
    },
    Reached(u64),
    /// Before a retry. `reason` may quote the server.
    Waiting {
        reason: String,
        wait: Duration,
    },
    Checking,
}

pub fn download(
    hub: &Hub,
    source: &Source,
    path: &Path,
    sleep: &dyn Fn(Duration),
    progress: &mut dyn FnMut(Progress),
) -> Result<(), Error> {
    let remote = &hub.describe(source, &mut Backoff::new(sleep), progress)?;
    let mut part = Part::open(path, remote)?;
    progress(Progress::Started { present: part.length, size: remote.size });

    let (mut furthest, mut backoff) = (part.length, Backoff::new(sleep));
    while let Some(failure) = part.extend(hub, remote, progress)? {
        // A server that has just sent new bytes is up, so there is nothing to wait for.
        if part.length > furthest {
            furthest = part.length;
            backoff.reset();
        } else if let Err(reason) = backoff.wait(failure, progress) {
            let (url, size) = (remote.url.clone(), remote.size);
            return Err(Error::Interrupted { url, present: part.length, size, reason });
        }
    }

    progress(Progress::Checking);
    let found = part.sha256().map_err(cannot("read", &part.path))?;
    if found != remote.sha256 {
        fs::remove_file(&part.path).map_err(cannot("delete the damaged", &part.path))?;
        return Err(Error::Checksum { expected: remote.sha256.clone(), found });
    }
    part.file.sync_all().and_then(|()| fs::rename(&part.path, path)).map_err(cannot("write", path))
}

/// The start of a file, locked against other processes.
struct Part {
    path: PathBuf,
    file: File,
    length: u64,
}

impl Part {
    fn open(whole: &Path, remote: &Remote) -> Result<Self, Error> {
        // Named by the checksum, so that the start of one version is never joined to the end of another.
        let path = whole.with_added_extension(format!("{}.part", remote.sha256));
        let open = || {
            whole.parent().map(fs::create_dir_all).transpose()?;
            File::options().read(true).write(true).create(true).truncate(false).open(&path)
        };
        let file = open().map_err(cannot("write", &path))?;
        // Some network file systems have no locks. The checksum still guards those.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::Busy(whole.to_owned()));
        }
        let length = file.metadata().map_err(cannot("read", &path))?.len();
        let mut part = Self { path, file, length };
        part.cut(length.min(remote.size))?;
        Ok(part)
    }

    /// Makes one attempt at the rest, and gives the reason if the network fell short. `Err` is for the disk.
    fn extend(
        &mut self,
        hub: &Hub,
        remote: &Remote,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Option<Failure>, Error> {
        if self.length == remote.size {
            return Ok(None);
        }
        let (start, mut body) = match hub.read_from(remote, self.length) {
            Ok(answer) => answer,
            Err(failure) => return Ok(Some(failure)),
        };
        self.cut(start)?;
        let mut buffer = vec![0; 1 << 16];
        while self.length < remote.size {
            let count = match body.read(&mut buffer) {
                Ok(0) => return Ok(Some(Failure::broken("the server sent no more"))),
                Ok(count) => count,
                Err(error) => return Ok(Some(Failure::broken(error.to_string()))),
            };
            self.file.write_all(&buffer[..count]).map_err(cannot("write", &self.path))?;
            self.length += count as u64;
            progress(Progress::Reached(self.length));
        }
        Ok(None)
    }

    fn cut(&mut self, length: u64) -> Result<(), Error> {
        let sought = self.file.set_len(length).and_then(|()| self.file.seek(SeekFrom::Start(length)));
        self.length = sought.map_err(cannot("write", &self.path))?;
        Ok(())
    }

    fn sha256(&mut self) -> io::Result<String> {
        self.file.rewind()?;
        digest::compute(&self.file)
    }
}
