//! The snippet that an argument names: `FILE`, `FILE::NAME` or `-`.

use std::io;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::error::CommandError;
use super::{console, progress};
use crate::engine::{Error, Named, Partex};
use crate::snippet::{self, Format, Selection, SnippetReader, Unusable};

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

/// In order of name, without what is hidden or ignored. Only ignore files inside the folder count, so that a copy of
/// it gives the same files anywhere. Markdown is left out, since most of it is not meant to run.
pub fn code_files(folder: &Path) -> impl Iterator<Item = Result<PathBuf, Unusable>> + use<> {
    let is_code = |path: &PathBuf| Format::of(path).is_some_and(|format| format != Format::Markdown) && path.is_file();
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).hidden(true).git_ignore(true).require_git(false).sort_by_file_name(Ord::cmp);
    let paths =
        walk.build().map(|entry| Ok(entry.map_err(|it| Unusable::Unreadable(io::Error::other(it)))?.into_path()));
    paths.filter(move |path| path.as_ref().map_or(true, is_code))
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
