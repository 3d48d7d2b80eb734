//! The only files that a client can have read: those of the project that the server was given.

use std::path::{Path, PathBuf};

use crate::engine::{Attempt, Code, Error, InputError, Options, Project, WantedFile};

/// An agent edits files between its calls.
pub fn as_it_is_now(options: &Options) -> Result<Options, InputError> {
    let project = options.project.as_ref().map(|it| Project::open(it.folder())).transpose();
    Ok(Options { project: project.map_err(|error| ("project".to_owned(), error))?, ..options.clone() })
}

pub fn file_or_text(path: Option<String>, text: Option<Code>, options: &Options) -> Result<Code, InputError> {
    match (path, text) {
        (Some(path), None) => {
            let (file, name) = path.split_once("::").map_or((&path[..], None), |(file, name)| (file, Some(name)));
            Code::file(inside(file, options)?).selecting(name.map(str::to_owned), None)
        }
        (None, Some(text)) => Ok(text),
        _ => Err(("arguments".to_owned(), Error::bad_arguments("give one of `path` and `code`"))),
    }
}

/// A folder may hold links that lead out of the project, and those are refused too.
pub fn source_files(code: Code, options: &Options) -> Result<Vec<Attempt<WantedFile>>, InputError> {
    let files = WantedFile::all(&[code], options).map_err(|error| ("path".to_owned(), error))?;
    let confined = |file: WantedFile| match &file.snippet.path {
        Some(path) if !is_inside(path, options) => Err(outside(&file.id)),
        _ => Ok(file),
    };
    Ok(files.into_iter().map(|file| confined(file?)).collect())
}

/// `path` starts from the project's folder, unless it is absolute.
pub fn inside(path: &str, options: &Options) -> Result<PathBuf, InputError> {
    let Some(project) = &options.project else {
        let cause = "the server reads no file unless it is started with --project: send the text";
        return Err((path.to_owned(), Error::bad_arguments(cause)));
    };
    let found = if project.folder() == Path::new(".") { path.into() } else { project.folder().join(path) };
    if is_inside(&found, options) { Ok(found) } else { Err(outside(path)) }
}

fn is_inside(path: &Path, options: &Options) -> bool {
    let root = options.project.as_ref().and_then(|it| it.folder().canonicalize().ok());
    root.zip(path.canonicalize().ok()).is_some_and(|(root, path)| path.starts_with(root))
}

/// It does not say whether there is such a file elsewhere.
fn outside(path: &str) -> InputError {
    (path.to_owned(), Error::bad_arguments("there is no such file or folder in the server's project"))
}
