//! `check`: a source file in, the crashes of its functions out.

mod earlier;
mod findings;
mod revisions;
mod searches;
mod targets;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use indexmap::IndexSet;

use super::environment::absence_note;
use super::error::InputError;
use super::{Attempt, Error, Options, Partex, Project, WantedFile, rounded, supervised};
use crate::schema::{self, Check, Cost, Finding, Stop};
use crate::snippet::Snippet;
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

/// What came of them all.
pub(crate) struct Checked {
    pub record: Check,
    pub files: Vec<CheckedFile>,
    /// The files that could not be checked.
    pub errors: Vec<InputError>,
}

impl FileToCheck {
    pub fn new(file: WantedFile, options: &Options) -> Attempt<Self> {
        let parts = file.parts()?;
        let focus = (!parts.is_empty()).then(|| parts.into_iter().filter_map(|it| it.focus).flatten().collect());
        let (project, module) = match file.home(options) {
            Ok((project, module)) => (Some(project), module),
            // Each function can still run alone.
            Err(error) => (None, Err(error.to_string())),
        };
        Ok(Self { id: file.id, snippet: file.snippet, project, module, focus, earlier: None })
    }
}

impl Checked {
    /// The first error, if no file could be checked.
    pub fn unless_none(mut self) -> Result<Self, InputError> {
        if self.files.is_empty() && !self.errors.is_empty() { Err(self.errors.remove(0)) } else { Ok(self) }
    }
}

impl Partex {
    /// `on_done` is told of each file.
    pub(crate) fn check_files(
        &self,
        files: Vec<Attempt<FileToCheck>>,
        options: &Options,
        on_done: impl Fn() + Sync,
    ) -> Checked {
        let (start, mut errors) = (Instant::now(), Vec::new());
        let usable = without_errors(files, &mut errors);
        // A hook names an empty `__init__.py` like any other file.
        errors.retain(|(_, error)| !error.is_empty());
        let results = options.supervision.workers.map(&usable, |file| {
            let result = self.check_file(file, options).map_err(|error| (file.id.clone(), error));
            on_done();
            result
        });
        let files = without_errors(results, &mut errors);
        Checked { record: record(&files, &errors, start.elapsed()), files, errors }
    }

    fn check_file(&self, file: &FileToCheck, options: &Options) -> Result<CheckedFile, Error> {
        let options = &options.about(&file.id);
        supervised(options, || {
            let searches = Searches::prepare(self, file, options)?;
            let targets = searches.targets();
            let (mut found, reached, cost) = searches.search(&targets)?;
            // What cannot be run as it was had no crash to speak of.
            let earlier = file.earlier.as_ref().filter(|_| !found.is_empty());
            if let Some(earlier) = earlier.and_then(|it| Searches::prepare(self, it, options).ok()) {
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

fn without_errors<T>(attempts: Vec<Attempt<T>>, errors: &mut Vec<InputError>) -> Vec<T> {
    attempts.into_iter().filter_map(|it| it.map_err(|error| errors.push(error)).ok()).collect()
}

fn record(files: &[CheckedFile], errors: &[InputError], time: Duration) -> Check {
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
