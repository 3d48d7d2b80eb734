//! Where lines of JSON go: a batch's results, or a trajectory.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;

use crate::cli::error::CommandError;
use crate::cli::input::is_dash;
use crate::report::suite;

pub enum Output {
    Stdout,
    File {
        file: File,
        path: PathBuf,
        /// Where its last whole line ends.
        length: u64,
    },
}

/// Whether anyone is still at the other end of a pipe.
#[derive(PartialEq, Eq)]
pub enum PipeState {
    Open,
    Closed,
}

impl Output {
    /// Earlier results may have taken hours, so only `overwrite` replaces them. Nothing replaces one of `inputs`.
    pub fn open(path: &Path, overwrite: bool, inputs: &[PathBuf]) -> Result<Self, CommandError> {
        if is_dash(path) {
            return Ok(Self::Stdout);
        }
        let file = claim(path, inputs)?;
        if !overwrite && has_contents(path) {
            let advice = "pass --resume to complete it, or --overwrite to replace it";
            return Err(CommandError::Other(format!("{} is not empty; {advice}", path.display())));
        }
        Self::ending_at(0, file, path)
    }

    /// Opens a file to add to it. Its lines are kept for as long as `keep` accepts them, and a last line that was
    /// cut short is dropped. If `keep` fails, the file is left as it was.
    pub fn reopen(
        path: &Path,
        inputs: &[PathBuf],
        mut keep: impl FnMut(&[u8]) -> Result<bool, String>,
    ) -> Result<Self, CommandError> {
        if is_dash(path) || (path.exists() && !path.is_file()) {
            return Err(CommandError::Other(format!(
                "--resume needs a file to complete, and {} is none",
                path.display()
            )));
        }
        let file = claim(path, inputs)?;
        let unreadable = |error| CommandError::io(&format!("read {}", path.display()), &error);
        let mut lines = BufReader::new(File::open(path).map_err(unreadable)?);
        let (mut line, mut length) = (Vec::new(), 0);
        for number in 1.. {
            line.clear();
            lines.read_until(b'\n', &mut line).map_err(unreadable)?;
            let is_torn = !line.ends_with(b"\n") && is_start_of_ours(&line);
            let refusal = |cause| CommandError::Other(format!("cannot resume: {}:{number}: {cause}", path.display()));
            if is_torn || !keep(&line).map_err(refusal)? || !line.ends_with(b"\n") {
                break;
            }
            length += line.len() as u64;
        }
        Self::ending_at(length, file, path)
    }

    /// Hands each line after the first `kept` to `rescue`, and only then takes them all out of the file.
    pub fn keep_only(
        &mut self,
        kept: usize,
        mut rescue: impl FnMut(usize, String) -> Result<(), CommandError>,
    ) -> Result<(), CommandError> {
        let Self::File { file, path, length } = self else { return Ok(()) };
        let unreadable = |error| CommandError::io(&format!("read {}", path.display()), &error);
        let mut end = 0;
        for (index, line) in BufReader::new(File::open(&path).map_err(unreadable)?).split(b'\n').enumerate() {
            let line = String::from_utf8_lossy(&line.map_err(unreadable)?).into_owned() + "\n";
            if index < kept { end += line.len() as u64 } else { rescue(index, line)? }
        }
        *length = end;
        cut(file, end).map_err(|error| unwritable(path, &error))
    }

    fn ending_at(length: u64, mut file: File, path: &Path) -> Result<Self, CommandError> {
        if path.is_file() {
            cut(&mut file, length).map_err(|error| unwritable(path, &error))?;
        }
        Ok(Self::File { file, path: path.to_owned(), length })
    }

    /// Writes whole lines, unbuffered, so that an interrupted batch keeps all that it finished. If the disk fills,
    /// the part that fitted is taken back.
    pub fn write(&mut self, lines: &[u8], bar: &ProgressBar) -> Result<PipeState, CommandError> {
        let (written, place) = match self {
            // It may be the terminal that the bar is on.
            Self::Stdout => (bar.suspend(|| io::stdout().write_all(lines)), Path::new("standard output")),
            Self::File { file, path, length } => {
                let written = file.write_all(lines);
                match written {
                    Ok(()) => *length += lines.len() as u64,
                    Err(_) => _ = cut(file, *length),
                }
                (written, path.as_path())
            }
        };
        match written {
            Ok(()) => Ok(PipeState::Open),
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(PipeState::Closed),
            Err(error) => Err(unwritable(place, &error)),
        }
    }

    /// Its path, if it is a file that a later batch could complete.
    pub fn resumable(&self) -> Option<&Path> {
        match self {
            Self::File { path, .. } if path.is_file() => Some(path),
            _ => None,
        }
    }
}

pub fn has_contents(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0)
}

/// Whether nothing is there, or tests that partex wrote and nobody has edited.
pub fn is_replaceable(path: &Path) -> bool {
    path.symlink_metadata().is_err() || fs::read_to_string(path).is_ok_and(|text| suite::is_as_written(&text))
}

pub fn unwritable(path: &Path, error: &io::Error) -> CommandError {
    CommandError::io(&format!("write to {}", path.display()), error)
}

/// Fails if writing to `path` would destroy one of `inputs`.
pub fn check_apart(path: &Path, inputs: &[PathBuf]) -> Result<(), CommandError> {
    let real = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    let is_device = path.exists() && !path.is_file();
    if !is_device && inputs.iter().any(|input| real(input) == real(path)) {
        return Err(CommandError::Other(format!("{} is both an input and the output", path.display())));
    }
    Ok(())
}

/// Opens a file without changing it, and keeps any other partex from writing to it.
fn claim(path: &Path, inputs: &[PathBuf]) -> Result<File, CommandError> {
    check_apart(path, inputs)?;
    let file = File::options().write(true).create(true).truncate(false).open(path);
    let file = file.map_err(|error| unwritable(path, &error))?;
    // A lock on Windows would keep readers out too, and some file systems have none.
    if cfg!(unix) && path.is_file() && matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
        return Err(CommandError::Other(format!("another partex is writing to {}", path.display())));
    }
    Ok(file)
}

fn cut(file: &mut File, length: u64) -> io::Result<()> {
    file.set_len(length)?;
    file.seek(SeekFrom::Start(length)).map(drop)
}

/// Every line that partex writes starts with its format's version. A crash of the system can leave zeros instead.
fn is_start_of_ours(line: &[u8]) -> bool {
    line.iter().zip(br#"{"schema":"#).all(|(own, ours)| own == ours || *own == 0)
}
