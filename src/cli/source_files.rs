//! The source files that the arguments of `tests` and `check` name.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::error::CommandError;
use super::input;
use crate::engine::{Error, Options};
use crate::snippet::{self, Snippet, Unusable};

/// In a folder, these are tests already, or are there to be run and not imported.
const NOT_SOURCE: [&str; 8] = ["__main__", "conftest", "docs", "noxfile", "setup", "test", "testing", "tests"];

/// What is wanted of one file.
#[derive(Default)]
struct Request {
    /// As the user wrote it.
    path: PathBuf,
    names: Vec<String>,
    is_whole: bool,
    is_named: bool,
}

/// What was made of a file, or its id and why it cannot be used.
pub type Attempt<T> = Result<T, (String, Error)>;

/// Each file once, in order. `take` is given its path, its code, and the definitions that are wanted if not all are.
pub fn read<T>(
    arguments: &[PathBuf],
    options: &Options,
    take: impl Fn(&Path, Snippet, &[String]) -> Result<T, Error>,
) -> Result<Vec<Attempt<T>>, CommandError> {
    let (mut requests, mut modules) = (IndexMap::<PathBuf, Request>::new(), Vec::new());
    let mut request = |path: &Path, name: Option<&str>, is_named: bool| {
        let fresh = || Request { path: path.to_owned(), ..Request::default() };
        let request = requests.entry(path.canonicalize().unwrap_or_else(|_| path.to_owned())).or_insert_with(fresh);
        request.names.extend(name.map(str::to_owned));
        request.is_whole |= name.is_none();
        request.is_named |= is_named;
    };
    for argument in arguments {
        if input::is_dash(argument) {
            return Err(CommandError::Other("this takes files, which it imports, and not standard input".to_owned()));
        }
        if !argument.is_dir() {
            let (file, name) = snippet::split(argument);
            request(file, name, true);
            continue;
        }
        for entry in input::code_files(argument) {
            match entry {
                Ok(file) if is_source(file.strip_prefix(argument).unwrap_or(&file)) => request(&file, None, false),
                Ok(_) => {}
                Err(cause) => modules.push(Err((input::id_of(argument), Error::unusable(cause)))),
            }
        }
    }
    for Request { path, names, is_whole, is_named } in requests.into_values() {
        match options.reader().open(&path) {
            // Nobody asked for an `__init__.py` or a file of constants by name.
            Err(Unusable::Empty) if !is_named => {}
            Ok(snippet) if !is_named && !snippet.source.contains("def ") => {}
            read => {
                let names = if is_whole { &[] } else { &names[..] };
                let module = read.map_err(Error::unusable).and_then(|it| take(&path, it, names));
                modules.push(module.map_err(|error| (input::id_of(&path), error)));
            }
        }
    }
    if modules.is_empty() {
        return Err(CommandError::Other("there is no Python file with a function in it, other than tests".to_owned()));
    }
    Ok(modules)
}

fn is_source(inside: &Path) -> bool {
    let stem = inside.with_extension("");
    let is_a_test = |name: &str| NOT_SOURCE.contains(&name) || name.starts_with("test_") || name.ends_with("_test");
    inside.extension().is_some_and(|it| it == "py") && !stem.iter().any(|name| name.to_str().is_some_and(is_a_test))
}
