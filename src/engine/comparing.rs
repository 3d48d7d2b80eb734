//! `diff` and `replay`, from snippets and saved results.

use std::time::Instant;

use super::error::InputError;
use super::preparing::prepare_for;
use super::{Error, Named, Options, Partex, Project, SandboxRunner, rounded, saved, supervised};
use crate::agents::Policy;
use crate::compare::{self, Changes, Side, Version, alone};
use crate::revisions;
use crate::sandbox::{Program, Purpose, Sandbox};
use crate::schema::{Comparison, Replay, Report};
use crate::snippet::{Extent, Snippet};

/// Where a version is from: its revision of the project, and its module there, if it can be imported.
#[derive(Clone)]
pub(crate) struct Home {
    pub project: Project,
    pub module: Option<String>,
}

impl Partex {
    /// Without `homes`, each version has the project around its file. With `only`, changes on other lines need not run.
    pub(crate) fn diff_snippets(
        &self,
        versions: &[Named; 2],
        homes: Option<&[Home; 2]>,
        only: Option<&Changes>,
        options: &Options,
    ) -> Result<Comparison, InputError> {
        let (start, id) = (Instant::now(), &versions[Side::New].id);
        let options = &options.about(id);
        let compare = || {
            let (mut surroundings, note) = self.surroundings_of_both(versions, homes, options);
            let is_all = homes.is_some_and(|homes| is_the_whole_change(versions, homes));
            if is_all {
                surroundings[Side::New].is_the_only_selection = true;
                surroundings[Side::Old] = surroundings[Side::New].clone();
            }
            let mut comparison = self.compare(versions, &surroundings, only)?;
            if alone::is_called_for(&comparison)
                && let Some([old, new]) = alone::versions(versions.each_ref().map(|it| &it.snippet))
            {
                let named = |side: Side, snippet| Named { id: versions[side].id.clone(), snippet };
                // A stand-in for the project hides nothing that has changed.
                surroundings.iter_mut().filter(|_| is_all).for_each(|it| (it.project, it.module) = (None, None));
                let second = self.compare(&[named(Side::Old, old), named(Side::New, new)], &surroundings, only);
                // What stops the second takes nothing from the first.
                comparison = second.into_iter().fold(comparison, alone::or_else);
            }
            comparison.notes.extend(note);
            Ok(comparison)
        };
        let mut comparison = supervised_for(id, options, compare)?;
        comparison.cost.seconds = rounded(start.elapsed().as_secs_f64());
        Ok(comparison)
    }

    fn compare(
        &self,
        versions: &[Named; 2],
        each: &[Options; 2],
        only: Option<&Changes>,
    ) -> Result<Comparison, InputError> {
        let (options, failed) = (&each[Side::New], |error| (versions[Side::New].id.clone(), error));
        let core = self.core(options);
        let mut compiled =
            versions.each_ref().map(|it| prepare_for(Purpose::Truths, &core, &it.snippet, Extent::Part).ok());
        // Code that only the science runtime's Python accepts still says what it imports.
        let both = Side::BOTH.map(|side| compiled[side].as_ref().map_or(&versions[side].snippet, |it| &it.0).program());
        let sandboxes = self.sandboxes_for_both(&both.join("\n"), each).map_err(failed)?;
        let [old, new] = Side::BOTH.map(|side| {
            let compiled = compiled[side].take().filter(|_| sandboxes[side].python() == core.python());
            Prepared::new(&sandboxes[side], &versions[side], compiled, &each[side])
        });
        let prepared = [old?, new?];
        let [old, new] = prepared.each_ref().map(Prepared::version);
        let changes = Changes::between(old.subject.source, new.subject.source);
        let changes = changes.filtered(|side, line| only.is_none_or(|only| only.lines[side].contains(&line)));
        let models = options.named_models().map_err(failed)?;
        let model = |analysis| Some(Box::new(options.policy_of(models?, analysis)) as Box<dyn Policy>);
        compare::diff([&old, &new], changes, &options.settings(), &model).map_err(|error| failed(Error::search(error)))
    }

    /// The options for choosing each version's libraries, and what to tell the user of them.
    fn surroundings_of_both(
        &self,
        versions: &[Named; 2],
        homes: Option<&[Home; 2]>,
        options: &Options,
    ) -> ([Options; 2], Option<String>) {
        if let Some(homes) = homes {
            let at = |Home { project, module }| Options { project: Some(project), module, ..options.clone() };
            return (homes.clone().map(at), None);
        }
        let [old, new] = versions.each_ref().map(|it| options.surroundings(&it.snippet));
        // A copy of the old file that was put aside is in no project.
        let old = if old.options.module.is_some() && new.options.module.is_some() {
            old.options
        } else {
            new.options.clone()
        };
        ([old, new.options], new.note)
    }

    pub(crate) fn replay_result(
        &self,
        saved: &Report,
        edited: Option<&Named>,
        options: &Options,
    ) -> Result<Replay, InputError> {
        let (start, own) = (Instant::now(), |error| (saved.id.clone(), error));
        let original = Named { id: saved.id.clone(), snippet: saved::snippet_of(saved) };
        let found = || options.finds_project.then(|| options.project_again(saved, edited))?;
        let project = options.project.clone().or_else(found);
        let options = Options { files: saved::files_of(saved).map_err(own)?, project, ..options.clone() };
        let replay = || {
            let sandbox = self.sandbox_of(saved, &options).map_err(own)?;
            let before = Prepared::new(&sandbox, &original, None, &options)?;
            let after = edited.map(|edited| Prepared::new(&sandbox, edited, None, &options)).transpose()?;
            let (before, after) = (before.version(), after.as_ref().map(Prepared::version));
            options.supervision.progress.report("replaying");
            let replay = compare::replay(&before, after.as_ref(), &saved.prefixes, &options.settings());
            let replay = replay.map_err(|error| own(Error::internal(error)))?;
            // A run that the deadline ended would pass for one that now fails.
            if let Some(stop) = replay.cost.stopped_by {
                return Err(own(Error::stopped(stop)));
            }
            Ok(Replay { notes: [&sandbox.notes[..], &replay.notes].concat(), ..replay })
        };
        let mut replay = supervised_for(&saved.id, &options, replay)?;
        replay.cost.seconds = rounded(start.elapsed().as_secs_f64());
        Ok(replay)
    }
}

/// Whether the revisions differ in nothing but these selections, and tests. One of them then does for both, and loads
/// in half the time: each version runs its own copy of its selection, beside the project's.
fn is_the_whole_change([old, new]: &[Named; 2], homes: &[Home; 2]) -> bool {
    let changed = homes[Side::Old].project.0.changed_in(&homes[Side::New].project.0);
    changed.iter().filter(|path| !revisions::is_test(&String::from_utf8_lossy(path))).count() <= 1
        && homes[Side::Old].module == homes[Side::New].module
        && old.snippet.file() != new.snippet.file()
        && old.snippet.unselected().eq(new.snippet.unselected())
}

/// [`supervised`], for work that says which input is at fault. What is no input's fault goes by `id`.
fn supervised_for<T: Send>(
    id: &str,
    options: &Options,
    work: impl FnOnce() -> Result<T, InputError> + Send,
) -> Result<T, InputError> {
    let result = supervised(options, || Ok(work())).map_err(|error| (id.to_owned(), error))?;
    result.map_err(|(id, error)| (id, error.unless_late(&options.supervision.deadline)))
}

/// One version, repaired and compiled.
struct Prepared<'a> {
    id: &'a str,
    snippet: Snippet,
    module: Option<&'a str>,
    runner: SandboxRunner<'a>,
}

impl<'a> Prepared<'a> {
    fn new(
        sandbox: &'a Sandbox,
        named: &'a Named,
        compiled: Option<(Snippet, Program)>,
        options: &'a Options,
    ) -> Result<Self, InputError> {
        let compile = || prepare_for(Purpose::Truths, sandbox, &named.snippet, Extent::Part);
        let (snippet, program) = compiled.map_or_else(compile, Ok).map_err(|error| (named.id.clone(), error))?;
        Ok(Self {
            id: &named.id,
            snippet,
            module: options.module.as_deref(),
            runner: SandboxRunner::new(sandbox, program, &options.files),
        })
    }

    fn version(&self) -> Version<'_> {
        Version { id: self.id, snippet: &self.snippet, module: self.module, subject: self.runner.subject() }
    }
}
