//! The source files that the arguments of `tests` name.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use crate::cli::input;
use crate::engine::{Error, Options, Partex, SourceModule};
use crate::snippet::{self, Unusable};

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

/// Each file once, in order, or its id and why it cannot be used.
pub fn modules(
    partex: &Partex,
    arguments: &[PathBuf],
    options: &Options,
) -> Vec<Result<SourceModule, (String, Error)>> {
    let (mut requests, mut modules) = (IndexMap::<PathBuf, Request>::new(), Vec::new());
    let mut request = |path: &Path, name: Option<&str>, is_named: bool| {
        let fresh = || Request { path: path.to_owned(), ..Request::default() };
        let request = requests.entry(path.canonicalize().unwrap_or_else(|_| path.to_owned())).or_insert_with(fresh);
        request.names.extend(name.map(str::to_owned));
        request.is_whole |= name.is_none();
        request.is_named |= is_named;
    };
    for argument in arguments {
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
                let module =
                    read.map_err(Error::unusable).and_then(|it| partex.source_module(&path, it, names, options));
                modules.push(module.map_err(|error| (input::id_of(&path), error)));
            }
        }
    }
    modules
}

fn is_source(inside: &Path) -> bool {
    let stem = inside.with_extension("");
    let is_a_test = |name: &str| NOT_SOURCE.contains(&name) || name.starts_with("test_") || name.ends_with("_test");
    inside.extension().is_some_and(|it| it == "py") && !stem.iter().any(|name| name.to_str().is_some_and(is_a_test))
}
