//! Asks git which Python files have changed, and what they were.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::cli::error::CommandError;
use crate::engine::{Error, Named};
use crate::snippet::{Format, Snippet, SnippetReader, Unusable};

/// A file's path at the revision and in the working tree, where it has one. Both are from the working folder.
pub struct ChangedFile {
    old: Option<String>,
    new: Option<String>,
}

pub fn changed_files(revision: &str, under: &[PathBuf]) -> Result<Vec<ChangedFile>, CommandError> {
    git(["rev-parse", "--is-inside-work-tree"])?;
    git(["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])
        .map_err(|_| CommandError::Other(format!("git knows no revision {revision}")))?;
    let flags = ["diff", "--no-ext-diff", "--no-textconv", "--name-status", "--find-renames", "--relative", "-z"];
    let arguments = flags.into_iter().chain(["--end-of-options", revision, "--"]).map(OsStr::new);
    let listing = git(arguments.chain(under.iter().map(|path| path.as_os_str())))?;
    let mut fields = listing.split(|&byte| byte == 0).map(|field| String::from_utf8_lossy(field).into_owned());
    let mut files = Vec::new();
    while let (Some(status), Some(path)) = (fields.next(), fields.next()) {
        let (old, new) = match status.chars().next() {
            Some('A') => (None, Some(path)),
            Some('D') => (Some(path), None),
            Some('R' | 'C') => (Some(path), fields.next()),
            _ => (Some(path.clone()), Some(path)),
        };
        if old.iter().chain(&new).any(|path| Format::of(Path::new(path)) == Some(Format::Python)) {
            files.push(ChangedFile { old, new });
        }
    }
    Ok(files)
}

impl ChangedFile {
    /// A file that is absent or has no code is an empty version.
    pub fn versions(&self, revision: &str, reader: SnippetReader) -> Result<[Named; 2], CommandError> {
        let old = match &self.old {
            Some(path) => reader.read(&git(["cat-file", "blob", &format!("{revision}:./{path}")])?[..], Format::Python),
            None => Err(Unusable::Empty),
        };
        let new = self.new.as_ref().map_or(Err(Unusable::Empty), |path| reader.open(Path::new(path)));
        let named = |id: String, snippet| match snippet {
            Ok(snippet) => Ok(Named { id, snippet }),
            Err(Unusable::Empty) => Ok(Named { id, snippet: Snippet::verbatim("") }),
            Err(cause) => Err(CommandError::Snippet(id, Error::unusable(cause))),
        };
        let [old_path, new_path] = [self.old.as_ref().or(self.new.as_ref()), self.new.as_ref().or(self.old.as_ref())];
        let path = |path: Option<&String>| path.cloned().unwrap_or_default();
        Ok([named(format!("{revision}:{}", path(old_path)), old)?, named(path(new_path), new)?])
    }
}

fn git(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Vec<u8>, CommandError> {
    // A repository's own configuration could name a program to run for this.
    let output = Command::new("git").args(["-c", "core.fsmonitor=false"]).args(arguments).output();
    let output = output.map_err(|error| CommandError::io("run git", &error))?;
    let complaint = || format!("git: {}", String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("fatal: "));
    if output.status.success() { Ok(output.stdout) } else { Err(CommandError::Other(complaint())) }
}
