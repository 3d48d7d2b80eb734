//! Refuses a line that does not end, such as that of `/dev/zero`, before it fills the memory.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::input::is_dash;

/// Far more than a result with all its output, pictures and files.
pub const MAX_LINE_BYTES: usize = 256 << 20;

/// A reader that fails in a line which is longer than that.
pub struct ShortLines<R> {
    inner: R,
    /// The bytes since the last line break.
    length: usize,
}

impl<R> ShortLines<R> {
    pub fn new(inner: R) -> Self {
        Self { inner, length: 0 }
    }
}

impl<R: Read> Read for ShortLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.length = buffer[..count].iter().rev().position(|&byte| byte == b'\n').unwrap_or(self.length + count);
        if self.length > MAX_LINE_BYTES { Err(endless()) } else { Ok(count) }
    }
}

/// A file of results, or standard input for `-`.
pub fn open(path: &Path) -> io::Result<ShortLines<Box<dyn Read>>> {
    Ok(ShortLines::new(if is_dash(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) }))
}

pub fn endless() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("a line is too long: over {} MiB", MAX_LINE_BYTES >> 20))
}
