//! Runs git, which only ever reads: nothing is checked out, and no program that a repository names is run.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::thread;

use crate::cli::error::CommandError;

const SETTINGS: [&str; 4] =
    ["core.fsmonitor=false", "core.hooksPath=/dev/null", "diff.relative=false", "diff.autoRefreshIndex=true"];
const DIFF: [&str; 7] =
    ["diff", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-ext-diff", "--ignore-submodules=dirty"];

/// No file is read beyond this.
pub const MAX_FILE_BYTES: u64 = 32 << 20;

pub struct Repository {
    /// The root of its working tree.
    pub top: PathBuf,
    /// The working folder, as a path from there.
    pub here: String,
    settings: Vec<String>,
}

/// What a commit is compared with.
pub enum Target {
    Commit(String),
    Index,
    WorkingTree,
}

/// A path from the root, with the id of its blob. What is absent, a link or a submodule has none.
pub type Entry = (String, Option<String>);

impl Repository {
    pub fn around_here() -> Result<Self, CommandError> {
        let mut repository =
            Self { top: PathBuf::new(), here: String::new(), settings: SETTINGS.map(Into::into).into() };
        repository.top = repository.line(["rev-parse", "--show-toplevel"])?.into();
        repository.here = repository.line(["rev-parse", "--show-prefix"])?;
        Ok(repository)
    }

    /// git would pass each file of the working tree through its filter to see if it has changed.
    pub fn disable_filters(&mut self) -> Result<(), CommandError> {
        let keys = self.run(["config", "--list", "--name-only", "-z"])?;
        for filter in fields(&keys).filter_map(|key| Some(key.strip_prefix("filter.")?.rsplit_once('.')?.0.to_owned()))
        {
            if filter.contains('=') {
                return Err(CommandError::Other(format!(
                    "cannot turn off git's filter {filter}; commit or stage the change"
                )));
            }
            self.settings.extend(["clean=", "process=", "required=false"].map(|it| format!("filter.{filter}.{it}")));
        }
        Ok(())
    }

    pub fn commit(&self, revision: &str) -> Result<String, CommandError> {
        self.line(["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")]).map_err(|_| {
            let advice = if self.is_shallow() { "; this clone is shallow, so it may need to be fetched" } else { "" };
            CommandError::Other(format!("git knows no revision {revision}{advice}"))
        })
    }

    pub fn merge_base(&self, left: &str, right: &str) -> Result<String, CommandError> {
        self.line(["merge-base", &self.commit(left)?, &self.commit(right)?]).map_err(|_| {
            let advice = if self.is_shallow() {
                " in this shallow clone; `git fetch --unshallow` gets their history"
            } else {
                ""
            };
            CommandError::Other(format!("{left} and {right} have no merge base{advice}"))
        })
    }

    pub fn empty_tree(&self) -> Result<String, CommandError> {
        self.line(["hash-object", "-t", "tree", "--stdin"])
    }

    pub fn unmerged(&self) -> Result<Option<String>, CommandError> {
        let listing = self.run(["ls-files", "--unmerged", "-z", "--", ":/"])?;
        Ok(fields(&listing).find_map(|entry| Some(entry.split_once('\t')?.1.to_owned())))
    }

    pub fn files_of(&self, tree: &str) -> Result<Vec<Entry>, CommandError> {
        let entry = |line: String| {
            let (about, path) = line.split_once('\t')?;
            let [mode, _, id] = Vec::from_iter(about.split(' '))[..] else { return None };
            Some((path.to_owned(), blob(mode, id)))
        };
        Ok(fields(&self.run(["ls-tree", "-r", "-z", "--full-tree", tree])?).filter_map(entry).collect())
    }

    /// The paths that differ, as `new` has them. An id means nothing for the working tree. Without `pathspecs`, all do.
    pub fn changes(&self, old: &str, new: &Target, pathspecs: &[&OsStr]) -> Result<Vec<Entry>, CommandError> {
        let sides = match new {
            Target::Commit(new) => vec![old, new],
            Target::Index => vec!["--cached", old],
            Target::WorkingTree => vec![old],
        };
        let words = DIFF.into_iter().chain(sides).chain(["--"]).map(OsStr::new);
        let listing = Vec::from_iter(fields(&self.run(words.chain(pathspecs.iter().copied()))?));
        let entry = |[about, path]: &[String; 2]| {
            let [_, mode, _, id, _] = Vec::from_iter(about.split(' '))[..] else { return None };
            Some((path.clone(), blob(mode, id)))
        };
        Ok(listing.as_chunks().0.iter().filter_map(entry).collect())
    }

    /// Those that are not ignored.
    pub fn untracked(&self, pathspecs: &[&OsStr]) -> Result<Vec<String>, CommandError> {
        let words = ["ls-files", "--others", "--exclude-standard", "--full-name", "-z", "--"].map(OsStr::new);
        let everything = pathspecs.is_empty().then_some(OsStr::new(":/"));
        Ok(fields(&self.run(words.into_iter().chain(pathspecs.iter().copied()).chain(everything))?).collect())
    }

    /// The contents of each blob by its id, all from one process. A partial clone may lack some.
    pub fn blobs<'a>(&self, ids: &[&'a str]) -> Result<HashMap<&'a str, Arc<[u8]>>, CommandError> {
        let read = || {
            let mut git = self.command(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
            let (mut input, output) = git.stdin.take().zip(git.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
            let blobs: io::Result<_> = thread::scope(|scope| {
                // Either pipe may fill while the other waits.
                thread::Builder::new()
                    .spawn_scoped(scope, move || input.write_all((ids.join("\n") + "\n").as_bytes()))?;
                let mut output = BufReader::with_capacity(1 << 16, output);
                ids.iter().filter_map(move |id| Some(next_blob(&mut output).transpose()?.map(|it| (*id, it)))).collect()
            });
            git.wait()?;
            blobs
        };
        if ids.is_empty() {
            Ok(HashMap::new())
        } else {
            read().map_err(|it| CommandError::io("read git's objects", &it))
        }
    }

    fn is_shallow(&self) -> bool {
        self.line(["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true")
    }

    fn command(&self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Command {
        let mut command = Command::new("git");
        command.args(self.settings.iter().flat_map(|it| ["-c", it])).args(arguments.into_iter().map(Into::into));
        command
    }

    fn run(&self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Vec<u8>, CommandError> {
        let output = self.command(arguments).output().map_err(|error| CommandError::io("run git", &error))?;
        let complaint =
            || format!("git: {}", String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("fatal: "));
        if output.status.success() { Ok(output.stdout) } else { Err(CommandError::Other(complaint())) }
    }

    fn line<const N: usize>(&self, arguments: [&str; N]) -> Result<String, CommandError> {
        Ok(String::from_utf8_lossy(&self.run(arguments)?).trim_end_matches('\n').to_owned())
    }
}

fn fields(listing: &[u8]) -> impl Iterator<Item = String> {
    listing.split(|&byte| byte == 0).filter(|it| !it.is_empty()).map(|it| String::from_utf8_lossy(it).into_owned())
}

fn blob(mode: &str, id: &str) -> Option<String> {
    mode.starts_with("100").then(|| id.to_owned())
}

fn next_blob(output: &mut impl BufRead) -> io::Result<Option<Arc<[u8]>>> {
    let mut header = String::new();
    output.read_line(&mut header)?;
    if header.ends_with(" missing\n") {
        return Ok(None);
    }
    let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse::<u64>().ok());
    let size = size.ok_or_else(|| io::Error::other(format!("it answered {:?}", header.trim_end())))?;
    let mut bytes = Vec::new();
    output.take(size.min(MAX_FILE_BYTES)).read_to_end(&mut bytes)?;
    io::copy(&mut output.take(size - bytes.len() as u64 + 1), &mut io::sink())?;
    Ok(Some(bytes.into()))
}
