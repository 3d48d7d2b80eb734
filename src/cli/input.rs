//! The snippet that an argument names: `FILE`, `FILE::NAME` or `-`.

use std::io;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::error::CommandError;
use super::{console, progress};
use crate::engine::{Attempt, Code, Error, Named, Options, Partex, WantedFile};
use crate::snippet::{self, Format, Selection, SnippetReader};

/// What stands for standard input in ids and messages.
pub const STDIN_ID: &str = "<stdin>";

/// Whether `path` means standard input or standard output.
pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn id_of(path: &Path) -> String {
    if is_dash(path) { STDIN_ID.to_owned() } else { path.display().to_string() }
}

pub fn read(argument: &Path, lines: Option<RangeInclusive<u32>>, reader: SnippetReader) -> Result<Named, CommandError> {
    let (id, (path, name)) = (id_of(argument), snippet::split(argument));
    let selection = match (name, lines) {
        (Some(_), Some(_)) => return Err(CommandError::Other("select by ::NAME or by --lines, not both".to_owned())),
        (name, lines) => name.map(|name| Selection::Name(name.to_owned())).or(lines.map(Selection::Lines)),
    };
    let whole = if is_dash(path) { reader.read(io::stdin(), Format::Python) } else { reader.open(path) };
    match whole.and_then(|whole| whole.narrowed(selection.as_ref())) {
        Ok(snippet) => Ok(Named { id, snippet }),
        Err(cause) => Err(CommandError::Snippet(id, Error::unusable(cause))),
    }
}

/// The source files that the arguments of `tests` and `check` name.
pub fn source_files(arguments: &[PathBuf], options: &Options) -> Result<Vec<Attempt<WantedFile>>, CommandError> {
    if arguments.iter().any(|it| is_dash(it)) {
        return Err(CommandError::Other("this takes files, which it imports, and not standard input".to_owned()));
    }
    let codes = Vec::from_iter(arguments.iter().map(Code::file));
    Ok(WantedFile::all(&codes, options)?)
}

/// Gives the snippet to `work`. The sandbox opens second, so that a mistyped name does not wait for a first start.
pub fn with_snippet<T>(
    read: Result<Named, CommandError>,
    json: bool,
    work: impl FnOnce(&Partex, &Named) -> Result<T, Error>,
) -> Result<T, CommandError> {
    let result = read.and_then(|named| {
        let result = progress::open_sandbox().and_then(|partex| work(&partex, &named));
        result.map_err(|error| CommandError::Snippet(named.id, error))
    });
    with_error_record(result, json)
}

/// Under `json` a failure also prints an error record, so that a script always has one record to read.
pub fn with_error_record<T>(result: Result<T, CommandError>, json: bool) -> Result<T, CommandError> {
    if let (Err(CommandError::Snippet(id, error)), true) = (&result, json) {
        console::show_json(&error.record(id))?;
    }
    result
}
