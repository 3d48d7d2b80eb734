use std::io;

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
    #[error("nothing to run: it has no block of Python")]
    NoBlocks,
    #[error("this is binary data, not Python source: it has a NUL byte; for a wheel or an sdist, use `partex inspect`")]
    Binary,
    #[error("this line has bytes that are not valid {encoding}; save the file as UTF-8")]
    BadBytes { encoding: &'static str, line: u32 },
    #[error("its coding line names {0}, which partex cannot decode; save it as UTF-8")]
    UnknownEncoding(String),
    #[error("too large: the limit is {max_mib} MiB, and --max-size raises it")]
    TooLarge { max_mib: u32 },
    #[error("not a Python notebook: {cause}")]
    BadNotebook { cause: String, line: Option<u32> },
    #[error("not a record of the form {{\"id\": ..., \"code\": ...}}: {0}")]
    BadRecord(String),
    #[error("it defines no `{name}`{}", if others.is_empty() { String::new() } else { format!("; it has {}", others.join(", ")) })]
    NoSuchName { name: String, others: Vec<String> },
    #[error("it has no statement on lines {first} to {last}")]
    NoSuchLines { first: u32, last: u32 },
}

impl Unusable {
    /// The `kind` of its error record.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Missing => "missing",
            Self::Folder | Self::Unreadable(_) => "unreadable",
            Self::Empty | Self::NoBlocks => "empty",
            Self::Binary => "binary",
            Self::BadBytes { .. } | Self::UnknownEncoding(_) => "encoding",
            Self::TooLarge { .. } => "too_large",
            Self::BadNotebook { .. } => "bad_notebook",
            Self::BadRecord(_) => "bad_record",
            Self::NoSuchName { .. } | Self::NoSuchLines { .. } => "selection",
        }
    }

    pub fn line(&self) -> Option<u32> {
        match self {
            Self::BadBytes { line, .. } => Some(*line),
            Self::BadNotebook { line, .. } => *line,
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
