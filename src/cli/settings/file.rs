//! Finds the `pyproject.toml`, and reads its `[tool.partex]` with the line of each key.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use serde::Deserialize;
use toml::{Spanned, Value};

use crate::cli::checkout::Checkout;
use crate::cli::error::CommandError;
use crate::snippet;

const NAME: &str = "pyproject.toml";
const MAX_MIB: u64 = 4;
/// So many characters of a line that is not TOML are shown.
const MAX_EXCERPT: usize = 60;

pub struct SettingsFile {
    /// From the working folder.
    pub folder: PathBuf,
    /// In the order of the file.
    pub entries: Vec<Entry>,
}

pub struct Entry {
    pub key: String,
    pub value: Value,
    line: usize,
}

#[derive(Deserialize)]
struct Document {
    #[serde(default)]
    tool: Tools,
}

#[derive(Default, Deserialize)]
#[serde(expecting = "a table of tools")]
struct Tools {
    #[serde(default)]
    partex: BTreeMap<Spanned<String>, Value>,
}

impl SettingsFile {
    pub fn nearest() -> Result<Option<Self>, CommandError> {
        // A working folder that has been removed has no settings.
        let folder =
            Checkout::around_here().ok().and_then(|it| it.folders_upwards().find(|it| it.join(NAME).is_file()));
        let Some(folder) = folder else { return Ok(None) };
        let file = Self { folder, entries: Vec::new() };
        Ok(Some(Self { entries: file.entries(&file.bytes()?)?, ..file }))
    }

    pub fn fault(&self, entry: &Entry, cause: impl Display) -> CommandError {
        self.error(Some(entry.line), format!("{:?} in [tool.partex]: {cause}", entry.key))
    }

    fn bytes(&self) -> Result<Vec<u8>, CommandError> {
        let (mut bytes, most) = (Vec::new(), MAX_MIB << 20);
        match File::open(self.folder.join(NAME)).and_then(|it| it.take(most + 1).read_to_end(&mut bytes)) {
            Ok(size) if size as u64 <= most => Ok(bytes),
            Ok(_) => Err(self.unusable(None, format!("it is over {MAX_MIB} MiB"))),
            Err(cause) => Err(self.unusable(None, cause)),
        }
    }

    fn entries(&self, bytes: &[u8]) -> Result<Vec<Entry>, CommandError> {
        let text = snippet::decoded(bytes);
        // What is wrong with a file that has nothing for partex is for other tools to say.
        if !text.as_deref().unwrap_or(&String::from_utf8_lossy(bytes)).contains("partex") {
            return Ok(Vec::new());
        }
        let text = text.map_err(|cause| self.unusable(cause.line().map(|it| it as usize), cause))?;
        let line_at = |offset: usize| 1 + text.bytes().take(offset).filter(|&it| it == b'\n').count();
        let document: Document = toml::from_str(&text).map_err(|cause| {
            let line = cause.span().map(|it| line_at(it.start));
            // It has the key, which the parser does not give.
            let excerpt = line.and_then(|it| text.lines().nth(it - 1)).unwrap_or_default().trim();
            self.unusable(line, format!("cannot read `{excerpt:.MAX_EXCERPT$}`: {}", cause.message().trim_end()))
        })?;
        let entry = |(key, value): (Spanned<String>, _)| Entry {
            line: line_at(key.span().start),
            key: key.into_inner(),
            value,
        };
        let mut entries = Vec::from_iter(document.tool.partex.into_iter().map(entry));
        entries.sort_by_key(|it| it.line);
        Ok(entries)
    }

    fn unusable(&self, line: Option<usize>, cause: impl Display) -> CommandError {
        self.error(line, format!("{cause}; --no-settings ignores this file"))
    }

    fn error(&self, line: Option<usize>, message: String) -> CommandError {
        let line = line.map(|it| format!(":{it}")).unwrap_or_default();
        CommandError::Other(format!("{}{line}: {message}", self.folder.join(NAME).display()))
    }
}
