use std::io;

use super::MAX_BYTES;

/// Why some input is not a snippet. Each message reads well after the input's name and a colon.
#[derive(Debug, thiserror::Error)]
pub enum Unusable {
    #[error("no such file")]
    Missing,
    #[error("this is a folder; `partex batch` runs the Python files in one")]
    Folder,
    #[error("cannot read it: {0}")]
    Unreadable(io::Error),
    #[error("nothing to run: it is empty, or has only comments and bare strings")]
    Empty,
    #[error("this is binary data, not Python source: it has a NUL byte")]
    Binary,
    #[error("this is UTF-16; save it as UTF-8")]
    Utf16,
    #[error("byte {byte:#04x} is not valid UTF-8; save it as UTF-8")]
    NotUtf8 { byte: u8, line: u32 },
    #[error("too large: the limit is {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("not a record of the form {{\"id\": ..., \"code\": ...}}: {0}")]
    BadRecord(String),
}

impl Unusable {
    /// The `kind` of its error record.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Missing => "missing",
            Self::Folder | Self::Unreadable(_) => "unreadable",
            Self::Empty => "empty",
            Self::Binary => "binary",
            Self::Utf16 | Self::NotUtf8 { .. } => "encoding",
            Self::TooLarge => "too_large",
            Self::BadRecord(_) => "bad_record",
        }
    }

    pub fn line(&self) -> Option<u32> {
        match self {
            Self::NotUtf8 { line, .. } => Some(*line),
            _ => None,
        }
    }
}

impl From<io::Error> for Unusable {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::Missing,
            _ => Self::Unreadable(error),
        }
    }
}
