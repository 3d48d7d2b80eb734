//! Reads the header of a GGUF file, so that a bad file is named as such before any work starts.
//!
//! The format is described in `docs/gguf.md` of <https://github.com/ggml-org/ggml>.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use crate::model::language::Error;

const UINT32: u32 = 4;
const BOOL: u32 = 7;
const STRING: u32 = 8;
const ARRAY: u32 = 9;

/// The format's limit on a key. The values that are read here are shorter still.
const LONGEST_NAME: u64 = 65_535;

/// The usual types of tensor: the type's number, and the weights and bytes in one block of it.
/// A file that is cut within a last tensor of another type is caught later, by llama.cpp.
const TENSOR_TYPES: &[(u32, u64, u64)] = &[
    (0, 1, 4),      // F32
    (1, 1, 2),      // F16
    (2, 32, 18),    // Q4_0
    (3, 32, 20),    // Q4_1
    (6, 32, 22),    // Q5_0
    (7, 32, 24),    // Q5_1
    (8, 32, 34),    // Q8_0
    (10, 256, 84),  // Q2_K
    (11, 256, 110), // Q3_K
    (12, 256, 144), // Q4_K
    (13, 256, 176), // Q5_K
    (14, 256, 210), // Q6_K
    (30, 1, 2),     // BF16
];

/// Kinds of GGUF file that llama.cpp aborts on when asked to continue a text, though their headers do not say so.
const NOT_GENERATIVE: &[&str] = &["clip", "t5", "t5encoder"];

#[derive(Debug, PartialEq, Eq)]
pub struct Header {
    /// The most tokens that the model was trained on.
    pub context_length: Option<u32>,
}

impl Header {
    /// Fails unless the file is a language model, and as long as its header says.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let unreadable = |source| Error::Unreadable { path: path.to_owned(), source };
        // Before opening it, which waits for ever if it is a pipe.
        let metadata = path.metadata().map_err(unreadable)?;
        if !metadata.is_file() {
            return Err(Error::NotGguf { path: path.to_owned(), reason: "it is not a file".into() });
        }
        let size = metadata.len();
        let file = BufReader::new(File::open(path).map_err(unreadable)?);
        HeaderReader { file, position: 0, size }.header().map_err(|fault| match fault {
            Fault::Io(source) => unreadable(source),
            Fault::Short => Error::Truncated { path: path.to_owned(), size },
            Fault::Invalid(reason) => Error::NotGguf { path: path.to_owned(), reason },
        })
    }
}

enum Fault {
    Io(io::Error),
    Short,
    Invalid(String),
}

struct HeaderReader {
    file: BufReader<File>,
    position: u64,
    size: u64,
}

impl HeaderReader {
    fn header(&mut self) -> Result<Header, Fault> {
        if self.size < 4 || self.bytes()? != *b"GGUF" {
            return Err(Fault::Invalid("it does not start with \"GGUF\"".into()));
        }
        let version = self.u32()?;
        if !(2..=3).contains(&version) {
            return Err(Fault::Invalid(format!("its format has version {version}, and only 2 and 3 are known")));
        }
        let (tensors, entries) = (self.u64()?, self.u64()?);

        let (mut architecture, mut context_length, mut alignment, mut causal) = (String::new(), None, 32, true);
        for _ in 0..entries {
            let (key, kind) = (self.name()?, self.u32()?);
            match (key.split_once('.').unwrap_or_default(), kind) {
                (("general", "architecture"), STRING) => architecture = self.name()?,
                (("general", "alignment"), UINT32) => alignment = self.u32()?,
                ((_, "context_length"), UINT32) => context_length = Some(self.u32()?),
                ((_, "attention.causal"), BOOL) => causal = self.bytes()? != [0],
                _ => self.skip_value(kind)?,
            }
        }
        if tensors == 0 {
            return Err(Fault::Invalid("it holds no weights".into()));
        }
        if !causal || NOT_GENERATIVE.contains(&architecture.as_str()) {
            return Err(Fault::Invalid(format!("its architecture, {architecture:?}, does not continue text")));
        }

        let data_length = (0..tensors).try_fold(0, |length, _| Ok(self.tensor_end()?.max(length)))?;
        let data_start = self.position.next_multiple_of(alignment.max(1).into());
        if data_start.saturating_add(data_length) > self.size {
            return Err(Fault::Short);
        }
        Ok(Header { context_length })
    }

    /// Reads the description of a tensor, and gives the offset in the data at which it ends.
    fn tensor_end(&mut self) -> Result<u64, Fault> {
        self.name()?;
        let weights = (0..self.u32()?).try_fold(1, |weights, _| Ok(self.u64()?.saturating_mul(weights)))?;
        let (kind, offset) = (self.u32()?, self.u64()?);
        let layout = TENSOR_TYPES.iter().find(|&&(known, ..)| known == kind);
        Ok(offset.saturating_add(layout.map_or(1, |&(_, block, bytes)| (weights / block).saturating_mul(bytes))))
    }

    fn skip_value(&mut self, kind: u32) -> Result<(), Fault> {
        let (kind, count) = if kind == ARRAY { (self.u32()?, self.u64()?) } else { (kind, 1) };
        let width = match kind {
            0 | 1 | BOOL => 1,
            2 | 3 => 2,
            4..=6 => 4,
            10..=12 => 8,
            STRING => return (0..count).try_for_each(|_| self.u64().and_then(|length| self.skip(length))),
            _ => return Err(Fault::Invalid(format!("its header has a value of the unknown type {kind}"))),
        };
        self.skip(count.saturating_mul(width))
    }

    fn name(&mut self) -> Result<String, Fault> {
        let length = self.u64()?;
        if length > LONGEST_NAME {
            return Err(Fault::Invalid(format!("its header has a name of {length} bytes")));
        }
        let mut name = vec![0; length as usize];
        self.fill(&mut name)?;
        Ok(String::from_utf8_lossy(&name).into_owned())
    }

    fn u32(&mut self) -> Result<u32, Fault> {
        self.bytes().map(u32::from_le_bytes)
    }

    fn u64(&mut self) -> Result<u64, Fault> {
        self.bytes().map(u64::from_le_bytes)
    }

    fn bytes<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        let mut bytes = [0; N];
        self.fill(&mut bytes).map(|()| bytes)
    }

    fn fill(&mut self, buffer: &mut [u8]) -> Result<(), Fault> {
        self.advance(buffer.len() as u64)?;
        self.file.read_exact(buffer).map_err(Fault::Io)
    }

    fn skip(&mut self, length: u64) -> Result<(), Fault> {
        self.advance(length)?;
        self.file.seek_relative(length as i64).map_err(Fault::Io)
    }

    fn advance(&mut self, length: u64) -> Result<(), Fault> {
        self.position = self.position.checked_add(length).filter(|&end| end <= self.size).ok_or(Fault::Short)?;
        Ok(())
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// A well-formed file with one tensor.
    pub fn sample(architecture: &str) -> Vec<u8> {
        let word = |number: u32| number.to_le_bytes().to_vec();
        let long = |number: u64| number.to_le_bytes().to_vec();
        let text = |text: &str| [long(text.len() as u64), text.into()].concat();
        let mut file = [
            [b"GGUF".to_vec(), word(3), long(1), long(3)].concat(),
            [text("general.architecture"), word(STRING), text(architecture)].concat(),
            [text(&format!("{architecture}.context_length")), word(UINT32), word(512)].concat(),
            [text("general.tags"), word(ARRAY), word(STRING), long(2), text("a"), text("bc")].concat(),
            [text("weights"), word(2), long(32), long(2), word(8), long(0)].concat(),
        ]
        .concat();
        file.resize(file.len().next_multiple_of(32) + 2 * 34, 0);
        file
    }

    fn read(bytes: &[u8]) -> Result<Header, Error> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        Header::read(file.path())
    }

    #[test]
    fn a_file_cut_anywhere_is_truncated() {
        let whole = sample("llama");
        assert_eq!(read(&whole).unwrap(), Header { context_length: Some(512) });
        for length in 4..whole.len() {
            assert!(matches!(read(&whole[..length]), Err(Error::Truncated { .. })), "cut at {length}");
        }
    }

    #[test]
    fn other_files_are_refused_with_the_reason() {
        let folder = tempfile::tempdir().unwrap();
        for (result, reason) in [
            (read(b""), "does not start with"),
            (read(b"<!doctype html>"), "does not start with"),
            (read(b"GGUF\x09\0\0\0"), "version 9"),
            (read(&sample("t5")), "does not continue text"),
            (Header::read(folder.path()), "not a file"),
            (Header::read(&folder.path().join("absent.gguf")), "cannot read the model"),
        ] {
            let message = result.unwrap_err().to_string();
            assert!(message.contains(reason), "{message}");
        }
    }

    #[test]
    fn a_damaged_byte_is_never_taken_for_a_failure_of_the_disk() {
        for index in 0..sample("llama").len() {
            let mut damaged = sample("llama");
            damaged[index] = 0xff;
            assert!(!matches!(read(&damaged), Err(Error::Unreadable { .. })), "byte {index}");
        }
    }
}
