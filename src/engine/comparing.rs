//! `diff` and `replay`, from snippets and saved results.

use std::collections::{BTreeSet, HashMap};
use std::time::Instant;

use super::preparing::prepare;
use super::{Error, Named, Options, Partex, SandboxRunner, rounded, saved};
use crate::compare::{self, Changes, Side, Version};
use crate::sandbox::{Sandbox, on_deep_stack};
use crate::schema::{Comparison, Replay, Report};
use crate::snippet::{Extent, Snippet};

/// The id of the input at fault, and the fault.
type InputError = (String, Error);

impl Partex {
    /// With `only`, changes on other lines need not run.
    pub(crate) fn diff_snippets(
        &self,
        versions: &[Named; 2],
        only: Option<&Changes>,
        options: &Options,
    ) -> Result<Comparison, InputError> {
        let (start, [old, new]) = (Instant::now(), versions);
        let compare = || {
            // Both must have the same interpreter and libraries, or those would be what differs.
            let repaired = |named: &Named| {
                prepare(&self.sandbox, &named.snippet, Extent::Part)
                    .map_or(named.snippet.program(), |(it, _)| it.program())
            };
            let both = format!("{}\n{}", repaired(old), repaired(new));
            let surroundings = self.surroundings(&new.snippet, options);
            let sandbox = self.sandbox_for(&both, &surroundings.options).map_err(|error| (new.id.clone(), error))?;
            let prepared = [Prepared::new(&sandbox, old, options)?, Prepared::new(&sandbox, new, options)?];
            let [old, new] = prepared.each_ref().map(Prepared::version);
            let mut changes = Changes::between(old.subject.source, new.subject.source);
            for (lines, only) in changes.lines.iter_mut().zip(only.iter().flat_map(|only| &only.lines)) {
                lines.retain(|line| only.contains(line));
            }
            let mut comparison = compare::diff(&old, &new, changes, &options.settings())
                .map_err(|error| (new.id.to_owned(), Error::search(error)))?;
            comparison.notes.extend(surroundings.note);
            Ok(comparison)
        };
        let mut comparison = on_deep_stack(compare).map_err(|error| (new.id.clone(), Error::thread(error)))??;
        comparison.cost.seconds = rounded(start.elapsed().as_secs_f64());
        Ok(comparison)
    }

    /// Compares each function that a change touches, and then the files as wholes for the changed lines that are left.
    pub(crate) fn diff_files(&self, files: &[Named; 2], options: &Options) -> Result<Vec<Comparison>, InputError> {
        let [old, new] = files.each_ref().map(|file| file.snippet.functions());
        let mut old: HashMap<String, Snippet> = old.into_iter().collect();
        let pairs: Vec<(String, [Snippet; 2])> =
            new.into_iter().filter_map(|(name, new)| Some((name.clone(), [old.remove(&name)?, new]))).collect();
        let mut left = Changes::between(&files[Side::Old].snippet.source, &files[Side::New].snippet.source);
        let all = left.clone();
        let mut comparisons = Vec::new();
        for (name, versions) in &pairs {
            // A changed function is compared in its own right, and not again for each one that calls it.
            let is_anothers =
                |side: Side, line: u32| pairs.iter().any(|(other, them)| other != name && them[side].counts(line));
            let is_own = |side: Side, line: u32| {
                versions[side].line(line).is_some_and(|text| !text.is_empty()) && !is_anothers(side, line)
            };
            let own = Changes {
                lines: Side::BOTH
                    .map(|side| all.lines[side].iter().copied().filter(|&line| is_own(side, line)).collect()),
            };
            if own.is_empty() {
                continue;
            }
            let named = Side::BOTH
                .map(|side| Named { id: format!("{}::{name}", files[side].id), snippet: versions[side].clone() });
            let comparison = self.diff_snippets(&named, Some(&own), options)?;
            for (left, side) in left.lines.iter_mut().zip([&comparison.old, &comparison.new]) {
                *left = &*left - &BTreeSet::from_iter(side.changed.iter().copied());
            }
            comparisons.extend(
                (!comparison.old.changed.is_empty() || !comparison.new.changed.is_empty()).then_some(comparison),
            );
        }
        if !left.is_empty() {
            comparisons.push(self.diff_snippets(files, Some(&left), options)?);
        }
        Ok(comparisons)
    }

    pub(crate) fn replay_result(
        &self,
        saved: &Report,
        edited: Option<&Named>,
        options: &Options,
    ) -> Result<Replay, InputError> {
        let (start, own) = (Instant::now(), |error| (saved.id.clone(), error));
        let original = Named { id: saved.id.clone(), snippet: saved::snippet_of(saved) };
        let found = || options.finds_project.then(|| self.project_again(saved, edited))?;
        let project = options.project.clone().or_else(found);
        let options = Options { files: saved::files_of(saved).map_err(own)?, project, ..options.clone() };
        let replay = || {
            let sandbox = self.sandbox_of(saved, &options).map_err(own)?;
            let before = Prepared::new(&sandbox, &original, &options)?;
            let after = edited.map(|edited| Prepared::new(&sandbox, edited, &options)).transpose()?;
            let (before, after) = (before.version(), after.as_ref().map(Prepared::version));
            let replay = compare::replay(&before, after.as_ref(), &saved.prefixes, &options.settings());
            Ok(Replay { notes: sandbox.notes.clone(), ..replay.map_err(|error| own(Error::internal(error)))? })
        };
        let mut replay = on_deep_stack(replay).map_err(|error| own(Error::thread(error)))??;
        replay.cost.seconds = rounded(start.elapsed().as_secs_f64());
        Ok(replay)
    }
}

/// One version, repaired and compiled.
struct Prepared<'a> {
    id: &'a str,
    snippet: Snippet,
    runner: SandboxRunner<'a>,
}

impl<'a> Prepared<'a> {
    fn new(sandbox: &'a Sandbox, named: &'a Named, options: &'a Options) -> Result<Self, InputError> {
        let (snippet, program) =
            prepare(sandbox, &named.snippet, Extent::Part).map_err(|error| (named.id.clone(), error))?;
        Ok(Self { id: &named.id, snippet, runner: SandboxRunner { sandbox, program, files: &options.files } })
    }

    fn version(&self) -> Version<'_> {
        Version { id: self.id, snippet: &self.snippet, subject: self.runner.subject() }
    }
}
