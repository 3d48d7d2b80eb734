//! What a result keeps so that it can be replayed, and how that is read back.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

use super::{Error, Options};
use crate::sandbox::GivenFiles;
use crate::schema::{GivenFile, Report, ResultLine};
use crate::snippet::Snippet;

/// A record that partex wrote; `None` for that of a snippet that could not be used.
pub(crate) fn saved_result(record: &Value) -> Result<Option<Report>, Error> {
    match ResultLine::parse(record.to_string().as_bytes()).map_err(Error::bad_result)? {
        ResultLine::Report(report) if report.prefixes.is_empty() => Err(Error::bad_result("it has no prefixes")),
        ResultLine::Report(report) => Ok(Some(*report)),
        ResultLine::Rejection(_) => Ok(None),
    }
}

pub fn embedded(files: &GivenFiles) -> Vec<GivenFile> {
    files
        .iter()
        .map(|(path, bytes)| GivenFile { path: path.to_owned(), base64: BASE64_STANDARD.encode(bytes) })
        .collect()
}

pub fn files_of(saved: &Report) -> Result<GivenFiles, Error> {
    let mut files = GivenFiles::default();
    for GivenFile { path, base64 } in &saved.files {
        let bytes = BASE64_STANDARD.decode(base64).map_err(|error| error.to_string());
        let added = bytes.and_then(|bytes| files.add(path, bytes));
        added.map_err(|cause| Error::bad_result(format!("its file {path} cannot be used: {cause}")))?;
    }
    Ok(files)
}

pub fn snippet_of(saved: &Report) -> Snippet {
    let mut snippet = Snippet::verbatim(saved.source.clone());
    snippet.opening.clone_from(&saved.opening);
    snippet.focus = Some(saved.statements.iter().map(|&line| line..=line).collect());
    snippet
}

impl Options {
    /// With the limits that a result was made under, where it names sound ones.
    pub(crate) fn with_limits_of(&self, saved: &Report) -> Self {
        let number = |name: &str| saved.made_with.options.get(name);
        let seconds = number("timeout").and_then(Value::as_f64).and_then(|it| Duration::try_from_secs_f64(it).ok());
        Self {
            fuel: number("fuel").and_then(Value::as_u64).unwrap_or(self.fuel),
            memory_mib: number("memory").and_then(Value::as_u64).map_or(self.memory_mib, |it| it.min(4096) as u32),
            timeout: seconds.unwrap_or(self.timeout),
            ..self.clone()
        }
    }
}
