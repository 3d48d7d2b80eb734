//! `check`: a source file in, the crashes of its functions out.

mod earlier;
mod findings;
mod revisions;
mod searches;
mod targets;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Duration;

use indexmap::IndexSet;

use super::environment::absence_note;
use super::error::InputError;
use super::modules::importable_name;
use super::{Error, Options, Partex, Project, rounded, supervised};
use crate::schema::{self, Check, Cost, Finding, Stop};
use crate::snippet::{Selection, Snippet};
pub(crate) use revisions::changed_files;
use searches::Searches;

/// A file, and what is to be checked in it.
pub(crate) struct FileToCheck {
    pub id: String,
    snippet: Snippet,
    project: Option<Project>,
    /// The name by which it can be imported, or else why it cannot.
    module: Result<String, String>,
    /// The lines of the definitions to check, if not all are.
    focus: Option<Vec<RangeInclusive<u32>>>,
    /// The same file as it was. A crash that this has too is not reported.
    earlier: Option<Box<Self>>,
}

/// What came of one file.
pub(crate) struct CheckedFile {
    pub source: String,
    /// The name by which a test can import it.
    pub module: Option<String>,
    pub findings: Vec<Finding>,
    pub functions: usize,
    pub statements: usize,
    pub reached: usize,
    pub not_entered: Vec<String>,
    pub ignored: usize,
    pub notes: Vec<String>,
    /// The modules that it imports, and that are not there.
    pub absent: BTreeSet<String>,
    pub cost: Cost,
}

impl Partex {
    /// With `names`, only those definitions are checked.
    pub(crate) fn file_to_check(
        &self,
        path: &Path,
        snippet: Snippet,
        names: &[String],
        options: &Options,
    ) -> Result<FileToCheck, Error> {
        let select = |name: &String| snippet.clone().narrowed(Some(&Selection::Name(name.clone())));
        let selections: Vec<Snippet> = names.iter().map(select).collect::<Result<_, _>>().map_err(Error::unusable)?;
        let focus = (!names.is_empty()).then(|| selections.into_iter().filter_map(|it| it.focus).flatten().collect());
        // Each function can still run alone.
        let project = self.project_for(path, options).map_err(|error| error.to_string());
        let module = project.clone().and_then(|it| importable_name(it.0.module_at(path), path, &it));
        let id = path.display().to_string();
        Ok(FileToCheck { id, snippet, project: project.ok(), module, focus, earlier: None })
    }

    pub(crate) fn check(
        &self,
        file: &FileToCheck,
        options: &Options,
        with_doubtful: bool,
    ) -> Result<CheckedFile, Error> {
        let options = &options.about(&file.id);
        supervised(options, || {
            let searches = Searches::prepare(self, file, options, with_doubtful)?;
            let targets = searches.targets();
            let (mut found, reached, cost) = searches.search(&targets)?;
            // What cannot be run as it was had no crash to speak of.
            let earlier = file.earlier.as_ref().filter(|_| !found.is_empty());
            if let Some(earlier) = earlier.and_then(|it| Searches::prepare(self, it, options, with_doubtful).ok()) {
                found.retain(|it| !earlier.repeats(it, &searches).unwrap_or(false));
            }
            let (ignored, findings) = findings::of(found, &file.id, &searches.snippet);
            let statements = || targets.iter().flat_map(|it| &it.statements);
            let not_entered = targets.iter().filter(|it| it.statements.is_disjoint(&reached));
            Ok(CheckedFile {
                findings,
                ignored,
                module: file.module.clone().ok(),
                functions: targets.len(),
                statements: statements().count(),
                reached: statements().filter(|it| reached.contains(it)).count(),
                not_entered: not_entered.map(|it| format!("{}::{}", file.id, it.name)).collect(),
                notes: searches.notes(),
                absent: searches.absent().clone(),
                source: searches.snippet.source.clone(),
                cost,
            })
        })
    }
}

/// The record of a whole command. `errors` are the files that could not be checked, by their ids.
pub(crate) fn check_record(files: &[CheckedFile], errors: &[InputError], time: Duration) -> Check {
    let mut cost = Cost { seconds: rounded(time.as_secs_f64()), ..Cost::default() };
    files.iter().for_each(|it| cost.add(it.cost));
    let unreached = errors.iter().filter(|(_, error)| error.is_stop()).count();
    let unreached = (unreached > 0).then(|| format!("it was stopped before it got to {unreached} of the files"));
    let absent = absence_note(&files.iter().flat_map(|it| it.absent.iter().cloned()).collect());
    let total = |count: fn(&CheckedFile) -> usize| files.iter().map(count).sum();
    let notes =
        files.iter().flat_map(|file| file.notes.iter().cloned()).chain(absent).chain(cost.stopped_by.map(Stop::note));
    Check {
        schema: schema::VERSION,
        findings: files.iter().flat_map(|it| it.findings.iter().cloned()).collect(),
        functions: total(|it| it.functions),
        statements: total(|it| it.statements),
        reached: total(|it| it.reached),
        not_entered: files.iter().flat_map(|it| it.not_entered.iter().cloned()).collect(),
        ignored: total(|it| it.ignored),
        errors: errors.iter().map(|(id, error)| error.record(id)).collect(),
        notes: IndexSet::<_>::from_iter(notes.chain(unreached)).into_iter().collect(),
        cost,
    }
}
