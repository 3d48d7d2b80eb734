//! Where lines of JSON go: a batch's results, or a trajectory.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;

use crate::cli::failure::Failure;
use crate::cli::input::is_dash;

pub enum Output {
    Stdout,
    File(File, PathBuf),
}

/// Whether anyone is still at the other end of a pipe.
#[derive(PartialEq, Eq)]
pub enum Reader {
    Present,
    Gone,
}

impl Output {
    /// Earlier results may have taken hours, so only `overwrite` replaces them. Nothing replaces one of `inputs`.
    pub fn open(path: &Path, overwrite: bool, inputs: &[PathBuf]) -> Result<Self, Failure> {
        if is_dash(path) {
            return Ok(Self::Stdout);
        }
        let name = path.display();
        if fs::metadata(path).is_ok_and(|metadata| metadata.is_file()) {
            let real = path.canonicalize().ok();
            if real.is_some() && inputs.iter().any(|input| input.canonicalize().ok() == real) {
                return Err(Failure::Other(format!("{name} is both an input and the output")));
            }
            if !overwrite && fs::metadata(path).is_ok_and(|metadata| metadata.len() > 0) {
                return Err(Failure::Other(format!("{name} is not empty; pass --overwrite to replace it")));
            }
        }
        let file = File::create(path).map_err(|error| Failure::io(&format!("write to {name}"), &error))?;
        Ok(Self::File(file, path.to_owned()))
    }

    /// Writes one line whole and unbuffered, so that an interrupted batch keeps all that it finished.
    pub fn write(&mut self, line: &[u8], bar: &ProgressBar) -> Result<Reader, Failure> {
        let (written, place) = match self {
            // It may be the terminal that the bar is on.
            Self::Stdout => (bar.suspend(|| io::stdout().write_all(line)), Path::new("standard output")),
            Self::File(file, path) => (file.write_all(line), path.as_path()),
        };
        match written {
            Ok(()) => Ok(Reader::Present),
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(Reader::Gone),
            Err(error) => Err(Failure::io(&format!("write to {}", place.display()), &error)),
        }
    }
}
