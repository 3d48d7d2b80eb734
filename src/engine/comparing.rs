//! `diff` and `replay`, from snippets and saved results.

use std::time::Instant;

use super::preparing::prepare_for;
use super::{Error, Named, Options, Partex, Project, SandboxRunner, rounded, saved, supervised};
use crate::agents::Policy;
use crate::compare::{self, Changes, Side, Version};
use crate::sandbox::{Program, Purpose, Sandbox};
use crate::schema::{Comparison, Replay, Report};
use crate::snippet::{Extent, Snippet};

/// The id of the input at fault, and the fault.
type InputError = (String, Error);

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
        let (start, [old, new]) = (Instant::now(), versions);
        let options = &options.about(&new.id);
        let compare = || {
            let core = self.core(options);
            let compiled =
                versions.each_ref().map(|it| prepare_for(Purpose::Truths, &core, &it.snippet, Extent::Part).ok());
            // Code that only the science runtime's Python accepts still says what it imports.
            let both =
                Side::BOTH.map(|side| compiled[side].as_ref().map_or(&versions[side].snippet, |it| &it.0).program());
            let (surroundings, note) = self.surroundings_of_both(versions, homes, options);
            let sandboxes =
                self.sandboxes_for_both(&both.join("\n"), &surroundings).map_err(|it| (new.id.clone(), it))?;
            let [for_old, for_new] = compiled.map(|it| it.filter(|_| sandboxes[Side::New].python() == core.python()));
            let prepared = [
                Prepared::new(&sandboxes[Side::Old], old, for_old, options)?,
                Prepared::new(&sandboxes[Side::New], new, for_new, options)?,
            ];
            let [old, new] = prepared.each_ref().map(Prepared::version);
            let mut changes = Changes::between(old.subject.source, new.subject.source);
            for (lines, only) in changes.lines.iter_mut().zip(only.iter().flat_map(|only| &only.lines)) {
                lines.retain(|line| only.contains(line));
            }
            // A verdict must not change because somebody has pulled a model.
            let models =
                options.models().map_err(|error| (new.id.to_owned(), error))?.filter(|_| !options.model.is_default);
            let model = |analysis| Some(Box::new(options.policy_of(models?, analysis)) as Box<dyn Policy>);
            let mut comparison = compare::diff([&old, &new], changes, &options.settings(), &model)
                .map_err(|error| (new.id.to_owned(), Error::search(error)))?;
            comparison.notes.extend(note);
            Ok(comparison)
        };
        let mut comparison = supervised_for(&new.id, options, compare)?;
        comparison.cost.seconds = rounded(start.elapsed().as_secs_f64());
        Ok(comparison)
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
        let [old, new] = versions.each_ref().map(|it| self.surroundings(&it.snippet, options));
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
        let found = || options.finds_project.then(|| self.project_again(saved, edited))?;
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
        Ok(Self { id: &named.id, snippet, runner: SandboxRunner::new(sandbox, program, &options.files) })
    }

    fn version(&self) -> Version<'_> {
        Version { id: self.id, snippet: &self.snippet, subject: self.runner.subject() }
    }
}
