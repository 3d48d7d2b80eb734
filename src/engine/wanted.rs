//! The source files that `tests` and `check` are asked for.

use std::path::{Path, PathBuf};
use std::{env, io};

use ignore::WalkBuilder;
use indexmap::IndexMap;

use super::error::InputError;
use super::{Code, Error, Exclusions, Options};
use crate::snippet::{Format, Selection, Snippet, Unusable};

/// In a folder, these are tests already, or are there to be run and not imported.
const NOT_SOURCE: [&str; 8] = ["__main__", "conftest", "docs", "noxfile", "setup", "test", "testing", "tests"];

/// What was made of a file, or its id and why it cannot be used.
pub(crate) type Attempt<T> = Result<T, InputError>;

/// A whole file, and the parts of it that are wanted if not all are.
pub(crate) struct WantedFile {
    pub id: String,
    pub snippet: Snippet,
    pub selections: Vec<Selection>,
}

/// All that is asked of one file.
struct Request {
    code: Code,
    selections: Vec<Selection>,
    is_whole: bool,
    is_named: bool,
}

impl WantedFile {
    /// Each file once, in order.
    pub fn all(codes: &[Code], options: &Options) -> Result<Vec<Attempt<Self>>, Error> {
        let (mut requests, mut files) = (IndexMap::<_, Request>::new(), Vec::new());
        let mut request = |code: Code, is_named: bool| {
            let key = (code.path.canonicalize().unwrap_or_else(|_| code.path.clone()), code.text.clone());
            let selection = code.selection.clone();
            let fresh = Request { code, selections: Vec::new(), is_whole: false, is_named: false };
            let request = requests.entry(key).or_insert(fresh);
            request.is_whole |= selection.is_none();
            request.is_named |= is_named;
            request.selections.extend(selection);
        };
        let excluded = &options.excluded;
        for code in codes {
            if code.text.is_some() || !code.path.is_dir() {
                let is_named = !excluded.is_forced || code.selection.is_some() || !code.path.is_file();
                if is_named || (is_source(from_here(&code.path)) && !excluded.has(&code.path)) {
                    request(code.clone(), is_named);
                }
                continue;
            }
            if code.selection.is_some() {
                let cause = Error::bad_arguments("this is a folder, and a selection is from one file");
                files.push(Err((code.path.display().to_string(), cause)));
                continue;
            }
            for entry in code_files(&code.path, excluded) {
                match entry {
                    Ok(file) if is_source(file.strip_prefix(&code.path).unwrap_or(&file)) => {
                        request(Code::file(file), false)
                    }
                    Ok(_) => {}
                    Err(cause) => files.push(Err((code.path.display().to_string(), Error::unusable(cause)))),
                }
            }
        }
        files.extend(requests.into_values().filter_map(|request| request.read(options)));
        if files.is_empty() && !excluded.is_forced {
            return Err(Error::empty(
                "there is no Python file with a function in it, other than tests and what is excluded",
            ));
        }
        Ok(files)
    }

    /// Each selection, with what it needs of the file.
    pub(super) fn parts(&self) -> Result<Vec<Snippet>, InputError> {
        let parts = self.selections.iter().map(|selection| self.snippet.clone().narrowed(Some(selection)));
        parts.collect::<Result<_, _>>().map_err(|cause| (self.id.clone(), Error::unusable(cause)))
    }
}

impl Request {
    fn read(self, options: &Options) -> Option<Attempt<WantedFile>> {
        let (id, selections) =
            (self.code.path.display().to_string(), if self.is_whole { Vec::new() } else { self.selections });
        match self.code.whole(options) {
            // Nobody asked for an `__init__.py` or a file of constants by name.
            Err(error) if !self.is_named && error.is_empty() => None,
            Ok(snippet) if !self.is_named && !snippet.source.contains("def ") => None,
            Ok(snippet) => Some(Ok(WantedFile { id, snippet, selections })),
            Err(error) => Some(Err((id, error))),
        }
    }
}

/// In order of name, without what is hidden, ignored or excluded. Only ignore files inside the folder count, so that a
/// copy of it gives the same files anywhere. Prose is left out, since most of it is not meant to run.
pub(crate) fn code_files(
    folder: &Path,
    excluded: &Exclusions,
) -> impl Iterator<Item = Result<PathBuf, Unusable>> + use<> {
    let is_code = |path: &PathBuf| Format::of(path).is_some_and(|format| !format.is_prose()) && path.is_file();
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).hidden(true).git_ignore(true).require_git(false).sort_by_file_name(Ord::cmp);
    let excluded = excluded.clone();
    walk.filter_entry(move |entry| !excluded.has(entry.path()));
    let paths =
        walk.build().map(|entry| Ok(entry.map_err(|it| Unusable::Unreadable(io::Error::other(it)))?.into_path()));
    paths.filter(move |path| path.as_ref().map_or(true, is_code))
}

/// The folders above the working one say nothing of a file, even if one of them is called `tests`.
fn from_here(file: &Path) -> &Path {
    env::current_dir().ok().and_then(|here| file.strip_prefix(here).ok()).unwrap_or(file)
}

fn is_source(inside: &Path) -> bool {
    let stem = inside.with_extension("");
    let is_a_test = |name: &str| NOT_SOURCE.contains(&name) || name.starts_with("test_") || name.ends_with("_test");
    inside.extension().is_some_and(|it| it == "py") && !stem.iter().any(|name| name.to_str().is_some_and(is_a_test))
}
