//! Turns the bytes that a user has into the text that runs. Lines keep their numbers.

mod unusable;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use unusable::Unusable;

/// The size of the largest snippet.
pub const MAX_BYTES: usize = 1 << 20;

const UTF16_BOMS: [&[u8]; 2] = [b"\xff\xfe", b"\xfe\xff"];

/// Text that may be Python: only CPython can say whether it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snippet {
    /// Every line break in it is `\n`.
    pub source: String,
    /// How `source` differs from the input.
    pub notes: Vec<String>,
}

impl Snippet {
    pub fn open(path: &Path) -> Result<Self, Unusable> {
        if path.is_dir() {
            return Err(Unusable::Folder);
        }
        Self::read(File::open(path)?)
    }

    /// Reads no more than it takes to tell that the input is too large, since a stream may never end.
    pub fn read(input: impl Read) -> Result<Self, Unusable> {
        let mut bytes = Vec::new();
        input.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Self::decode(&bytes)
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, Unusable> {
        let mut text = as_text(bytes)?;
        let mut notes = Vec::new();
        if let Some(rest) = text.strip_prefix('\u{feff}') {
            text = rest;
            notes.push("removed a byte order mark".to_owned());
        }
        if text.contains('\r') {
            notes.push("changed line endings to LF".to_owned());
        }
        let source = with_lf(text);
        if source.lines().map(str::trim_start).all(|line| line.is_empty() || line.starts_with('#')) {
            return Err(Unusable::Empty);
        }
        Ok(Self { source, notes })
    }

    /// The text of a line, counting from 1.
    pub fn line(&self, number: u32) -> Option<&str> {
        self.source.lines().nth(number.checked_sub(1)? as usize)
    }
}

/// The order of the checks puts the most useful complaint first: UTF-16 is full of NULs, and a large file was cut
/// short, perhaps inside a character.
fn as_text(bytes: &[u8]) -> Result<&str, Unusable> {
    if UTF16_BOMS.iter().any(|bom| bytes.starts_with(bom)) {
        return Err(Unusable::Utf16);
    }
    if bytes.contains(&0) {
        return Err(Unusable::Binary);
    }
    if bytes.len() > MAX_BYTES {
        return Err(Unusable::TooLarge);
    }
    str::from_utf8(bytes).map_err(|error| {
        let (valid, rest) = bytes.split_at(error.valid_up_to());
        let breaks = with_lf(&String::from_utf8_lossy(valid)).matches('\n').count();
        Unusable::NotUtf8 { byte: rest[0], line: breaks as u32 + 1 }
    })
}

/// CPython does the same, inside string literals too, so this changes no meaning.
fn with_lf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind(bytes: &[u8]) -> &'static str {
        Snippet::decode(bytes).unwrap_err().kind()
    }

    #[test]
    fn clean_text_is_left_alone() {
        let snippet = Snippet::decode("s = 'é\t'".as_bytes()).unwrap();
        assert_eq!(snippet, Snippet { source: "s = 'é\t'".to_owned(), notes: vec![] });
    }

    #[test]
    fn a_bom_and_line_endings_are_normalised_with_notes() {
        let snippet = Snippet::decode(b"\xef\xbb\xbfa\r\nb\rc\n").unwrap();
        assert_eq!(snippet.source, "a\nb\nc\n");
        assert_eq!(snippet.notes.len(), 2);
        assert_eq!([0, 2, 4].map(|number| snippet.line(number)), [None, Some("b"), None]);
    }

    #[test]
    fn each_refusal_has_its_kind() {
        assert_eq!(kind(b""), "empty");
        assert_eq!(kind(b"\xef\xbb\xbf \r\n  # a comment\n"), "empty");
        assert_eq!(kind(b"\x89PNG\r\n\x1a\n\0\0"), "binary");
        assert_eq!(kind(b"\xff\xfex\0"), "encoding");
    }

    #[test]
    fn a_bad_byte_is_located() {
        assert!(matches!(Snippet::decode(b"a\r\nb\r'\xe9'"), Err(Unusable::NotUtf8 { byte: 0xe9, line: 3 })));
    }

    #[test]
    fn the_limit_is_exact_and_ends_an_endless_stream() {
        assert!(Snippet::read(std::io::repeat(b'x').take(MAX_BYTES as u64)).is_ok());
        assert!(matches!(Snippet::read(std::io::repeat(b'x')), Err(Unusable::TooLarge)));
    }
}
