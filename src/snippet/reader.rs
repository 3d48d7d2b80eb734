//! From a file, a stream or a string to a snippet.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::{Snippet, Unusable, diff, documents, encoding, transcript};

/// A notebook is mostly outputs, so its file may be this many times the size allowed for its code.
const NOTEBOOK_SLACK: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Python,
    Markdown,
    Rst,
    Notebook,
}

impl Format {
    /// What a file's name says that it is.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "py" | "pyw" => Some(Self::Python),
            "md" | "markdown" => Some(Self::Markdown),
            "rst" => Some(Self::Rst),
            "ipynb" => Some(Self::Notebook),
            _ => None,
        }
    }

    /// Whether it is mostly text for people, whose code may never have been meant to run.
    pub fn is_prose(self) -> bool {
        matches!(self, Self::Markdown | Self::Rst)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SnippetReader {
    /// The size of the largest snippet.
    pub max_mib: u32,
}

impl Default for SnippetReader {
    fn default() -> Self {
        Self { max_mib: 1 }
    }
}

impl SnippetReader {
    pub fn max_bytes(self) -> usize {
        (self.max_mib as usize).saturating_mul(1 << 20)
    }

    pub fn open(self, path: &Path) -> Result<Snippet, Unusable> {
        if path.is_dir() {
            return Err(Unusable::Folder);
        }
        let snippet = self.read(File::open(path)?, Format::of(path).unwrap_or(Format::Python))?;
        Ok(Snippet { path: Some(path.to_owned()), ..snippet })
    }

    /// Reads no more than it takes to tell that the input is too large, since a stream may never end.
    pub fn read(self, input: impl Read, format: Format) -> Result<Snippet, Unusable> {
        let limit = self.max_bytes().saturating_mul(if format == Format::Notebook { NOTEBOOK_SLACK } else { 1 });
        let mut bytes = Vec::new();
        input.take((limit as u64).saturating_add(1)).read_to_end(&mut bytes)?;
        if bytes.len() > limit {
            return Err(if encoding::is_binary(&bytes) { Unusable::Binary } else { self.too_large() });
        }
        self.extract(encoding::decode(&bytes)?, format)
    }

    /// For a file that Python would read: whatever else it looks like, nothing is taken out of it.
    pub fn module(self, bytes: &[u8]) -> Result<Snippet, Unusable> {
        if bytes.len() > self.max_bytes() {
            Err(self.too_large())
        } else {
            encoding::normalised(encoding::decode(bytes)?)
        }
    }

    /// For text that is already decoded, in which a coding line therefore means nothing.
    pub fn text(self, text: &str) -> Result<Snippet, Unusable> {
        self.extract(Snippet::verbatim(text), Format::Python)
    }

    pub fn too_large(self) -> Unusable {
        Unusable::TooLarge { max_mib: self.max_mib }
    }

    fn extract(self, text: Snippet, format: Format) -> Result<Snippet, Unusable> {
        let text = encoding::normalised(text)?;
        let snippet = match format {
            Format::Notebook => documents::notebook(&text)?,
            Format::Python if documents::is_notebook(&text.source) => documents::notebook(&text)?,
            _ if text.source.len() > self.max_bytes() => return Err(self.too_large()),
            Format::Markdown => documents::markdown(&text).ok_or(Unusable::NoBlocks)?,
            Format::Rst => documents::rst(&text).ok_or(Unusable::NoBlocks)?,
            Format::Python => diff::patch(&text)
                .or_else(|| documents::pasted(&text))
                .or_else(|| transcript::code(&text))
                .unwrap_or(text),
        };
        if snippet.source.len() > self.max_bytes() {
            return Err(self.too_large());
        }
        let is_blank = snippet.source.lines().map(str::trim_start).all(|line| line.is_empty() || line.starts_with('#'));
        if is_blank { Err(Unusable::Empty) } else { Ok(snippet.noting_lookalikes()) }
    }
}
