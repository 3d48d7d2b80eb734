//! The one snippet that `run` and `exec` take.

use std::io;
use std::path::Path;

use super::failure::Failure;
use super::{console, progress};
use crate::engine::{Error, Partex};
use crate::snippet::Snippet;

/// What stands for standard input in ids and messages.
pub const STDIN_ID: &str = "<stdin>";

/// Whether `path` means standard input or standard output.
pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Reads the snippet at `path` and gives it, with its id, to `work`.
///
/// Under `json` a failure also prints an error record, so that a script always has one record to read.
pub fn with_snippet<T>(
    path: &Path,
    json: bool,
    work: impl FnOnce(&Partex, &str, &Snippet) -> Result<T, Error>,
) -> Result<T, Failure> {
    let (id, snippet) = if is_dash(path) {
        (STDIN_ID.to_owned(), Snippet::read(io::stdin()))
    } else {
        (path.display().to_string(), Snippet::open(path))
    };
    // The sandbox opens second, so that a mistyped name does not wait for a first start.
    let result = snippet.map_err(Error::unusable).and_then(|snippet| work(&progress::open_sandbox()?, &id, &snippet));
    result.or_else(|error| {
        if json {
            console::show_json(&error.record(&id))?;
        }
        Err(Failure::Snippet(id, error))
    })
}
