//! From what `--git`, `--staged` and the paths say to two revisions in memory.

mod repository;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::cli::console;
use crate::cli::error::CommandError;
use crate::engine::{CHANGE_TIME, Change, Options, ProjectRoot};
use crate::libraries;
use crate::revisions::{Revision, Scope, is_python};
use crate::snippet;
use repository::{Entry, MAX_FILE_BYTES, Repository, Target};

/// Where each file of a revision is.
type Listing = BTreeMap<String, Stored>;
type Contents = Vec<(String, Arc<[u8]>)>;

#[derive(Clone)]
enum Stored {
    Blob(String),
    OnDisk,
}

struct Range {
    repository: Repository,
    old: String,
    old_label: String,
    new: Target,
}

/// `range` is `A`, `A..B` or `A...B`.
pub fn read(
    range: Option<&str>,
    is_staged: bool,
    paths: &[PathBuf],
    options: &Options,
) -> Result<Change, CommandError> {
    let title = match (range, is_staged) {
        (Some(range), false) => range.to_owned(),
        (range, _) => format!("{} --staged", range.unwrap_or("HEAD")),
    };
    let range = Range::resolve(range, is_staged)?;
    let changes = range.changes(&[])?;
    let mut scope = range.scope(paths, &changes)?;
    let excluded = scope.files.extract_if(.., |path| options.excluded.has(&range.repository.top.join(path)));
    // The change may itself have excluded them.
    if let count @ 1.. = excluded.filter(|path| is_python(path)).count() {
        console::tell(&format!("note: the change has Python files that are excluded: {count}\n"));
    }
    // A change to the README alone costs no more than this.
    let has_code = changes.iter().map(|(path, _)| path).any(|path| is_python(path)) || !scope.names.is_empty();
    let contents = if has_code { range.contents(&changes)? } else { Default::default() };
    let revisions = contents.map(|files| Revision::new(files, options.reader()));
    let mut names = scope.names.iter().flat_map(|(path, names)| names.iter().map(move |name| (path, name)));
    if let Some((path, name)) = names.find(|(path, name)| !revisions.iter().any(|it| it.defines(path, name))) {
        return Err(CommandError::Other(format!("{path} defines no `{name}` in either revision")));
    }
    let (root, paths) = (range.root(&revisions, options), changes.into_iter().map(|(path, _)| path).collect());
    let Range { repository, old_label, .. } = range;
    Ok(Change { revisions, title, old_label, paths, scope, here: repository.here, root, time: CHANGE_TIME, jobs: 1 })
}

impl Range {
    fn resolve(range: Option<&str>, is_staged: bool) -> Result<Self, CommandError> {
        let mut repository = Repository::around_here()?;
        let text = range.unwrap_or("HEAD");
        let ends = text.split_once("...").or_else(|| text.split_once(".."));
        let ends = ends.map(|ends| <[&str; 2]>::from(ends).map(|end| if end.is_empty() { "HEAD" } else { end }));
        let new = match (ends, is_staged) {
            (Some(_), true) => return Err(CommandError::Other("--staged takes one revision, not a range".to_owned())),
            (Some([_, right]), false) => Target::Commit(repository.commit(right)?),
            (None, true) => Target::Index,
            (None, false) => Target::WorkingTree,
        };
        let (old, old_label) = match ends {
            Some([left, right]) if text.contains("...") => {
                let base = repository.merge_base(left, right)?;
                (base.clone(), base.chars().take(10).collect())
            }
            Some([left, _]) => (repository.commit(left)?, left.to_owned()),
            // Before the first commit, all that is staged is new.
            None if range.is_none() => (repository.commit(text).or_else(|_| repository.empty_tree())?, text.to_owned()),
            None => (repository.commit(text)?, text.to_owned()),
        };
        if ends.is_none()
            && let Some(path) = repository.unmerged()?
        {
            return Err(CommandError::Other(format!(
                "{path} is unmerged; resolve the conflicts and add the files first"
            )));
        }
        if matches!(new, Target::WorkingTree) {
            repository.disable_filters()?;
        }
        Ok(Self { repository, old, old_label, new })
    }

    fn changes(&self, pathspecs: &[&OsStr]) -> Result<Vec<Entry>, CommandError> {
        let mut changes = BTreeMap::from_iter(self.repository.changes(&self.old, &self.new, pathspecs)?);
        if matches!(self.new, Target::WorkingTree) {
            let is_code = |path: &String| {
                let file = self.repository.top.join(path);
                let is_installed = || file.ancestors().any(|folder| folder.join("pyvenv.cfg").exists());
                is_python(path) && !file.is_symlink() && !is_installed()
            };
            let untracked = self.repository.untracked(pathspecs)?.into_iter().filter(is_code);
            changes.extend(untracked.map(|path| (path, Some(String::new()))));
        }
        Ok(changes.into_iter().collect())
    }

    fn scope(&self, arguments: &[PathBuf], all: &[Entry]) -> Result<Scope, CommandError> {
        let paths = |entries: &[Entry]| BTreeSet::from_iter(entries.iter().map(|(path, _)| path.clone()));
        if arguments.is_empty() {
            return Ok(Scope { files: paths(all), ..Scope::default() });
        }
        let (nothing, old) = (self.repository.empty_tree()?, Target::Commit(self.old.clone()));
        let (mut scope, mut whole) = (Scope::default(), Vec::new());
        for (path, name) in arguments.iter().map(|argument| snippet::split(argument)) {
            let pathspec = &[path.as_os_str()];
            let matched =
                paths(&[self.repository.changes(&nothing, &old, pathspec)?, self.changes(pathspec)?].concat());
            if matched.is_empty() {
                return Err(CommandError::Other(format!("{} matches no file in either revision", path.display())));
            }
            match name {
                Some(name) => {
                    matched.into_iter().for_each(|it| scope.names.entry(it).or_default().push(name.to_owned()))
                }
                None => whole.extend(pathspec),
            }
        }
        if !whole.is_empty() {
            scope.files = paths(&self.changes(&whole)?);
        }
        Ok(scope)
    }

    /// Each revision's Python files, and the data that those name.
    fn contents(&self, changes: &[Entry]) -> Result<[Contents; 2], CommandError> {
        let files = self.repository.files_of(&self.old)?.into_iter();
        let old: Listing = files.filter_map(|(path, id)| Some((path, Stored::Blob(id?)))).collect();
        let mut new = old.clone();
        for (path, id) in changes {
            match (id, &self.new) {
                (None, _) => new.remove(path),
                (Some(_), Target::WorkingTree) => new.insert(path.clone(), Stored::OnDisk),
                (Some(id), _) => new.insert(path.clone(), Stored::Blob(id.clone())),
            };
        }
        let listings = [old, new];
        let [old_code, new_code] =
            self.load(listings.each_ref().map(|it| it.iter().filter(|it| is_python(it.0)).collect()))?;
        let data = [(&listings[0], &old_code), (&listings[1], &new_code)].map(|(listing, code)| {
            let others = listing.keys().filter(|path| !is_python(path)).map(|path| (path.clone(), 0)).collect();
            libraries::data_named_by(code, others).iter().filter_map(|(path, _)| listing.get_key_value(path)).collect()
        });
        let [old_data, new_data] = self.load(data)?;
        Ok([[old_code, old_data].concat(), [new_code, new_data].concat()])
    }

    /// What both revisions have is read once. Data that cannot be read is left out, as it may never be opened.
    fn load(&self, wanted: [Vec<(&String, &Stored)>; 2]) -> Result<[Contents; 2], CommandError> {
        let ids = wanted.iter().flatten().filter_map(|(_, stored)| match stored {
            Stored::Blob(id) => Some(id.as_str()),
            Stored::OnDisk => None,
        });
        let blobs = self.repository.blobs(&Vec::from_iter(BTreeSet::from_iter(ids)))?;
        let read = |path: &str, stored: &Stored| match stored {
            Stored::Blob(id) => blobs.get(id.as_str()).cloned().ok_or_else(|| io::Error::other("this clone lacks it")),
            Stored::OnDisk => {
                let mut bytes = Vec::new();
                File::open(self.repository.top.join(path))?.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
                Ok(bytes.into())
            }
        };
        let load = |&(path, stored): &(&String, &Stored)| match read(path, stored) {
            Ok(bytes) => Some(Ok((path.clone(), bytes))),
            Err(error) => is_python(path).then(|| Err(CommandError::io(&format!("read {path}"), &error))),
        };
        let [old, new] = wanted.each_ref().map(|files| files.iter().filter_map(load).collect::<Result<_, _>>());
        Ok([old?, new?])
    }

    /// A project that is named has its two revisions too, if git knows it.
    fn root(&self, revisions: &[Revision; 2], options: &Options) -> ProjectRoot {
        let Some(project) = &options.project else {
            return if options.finds_project { ProjectRoot::Found } else { ProjectRoot::Outside };
        };
        let inside = || Some(project.folder().canonicalize().ok()?.strip_prefix(&self.repository.top).ok()?.to_owned());
        let is_tracked = |folder: &PathBuf| {
            revisions.iter().flat_map(Revision::files).any(|(it, _)| Path::new(it).starts_with(folder))
        };
        inside()
            .filter(is_tracked)
            .map_or(ProjectRoot::Outside, |folder| ProjectRoot::Named(libraries::slashed(&folder)))
    }
}
