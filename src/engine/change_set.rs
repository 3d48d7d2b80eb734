//! `diff --git`: carries out the plan for two revisions of a project.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::error::InputError;
use super::{Change, Error, Home, ModelOptions, Named, Options, Partex, Project, SandboxRunner, preparing, supervised};
use crate::compare::{self, Side};
use crate::libraries::Sources;
use crate::revisions::{self, Fault, Part, Plan, Removal, Task};
use crate::schema::{self, Added, ChangeSet, Comparison, Example, Moved, Prefix, Removed, Stop, Verdict};
use crate::search::Subject;
use crate::snippet::Extent;
use crate::supervision::{Supervision, on_deep_stack};

/// So many of the added definitions are run, each with the least share.
const MAX_TRIED: usize = 12;

/// All that the searches of one change share.
struct Check {
    partex: Partex,
    change: Change,
    plan: Plan,
    options: Options,
    /// Each revision of each project that something is run in, by its folder.
    projects: [BTreeMap<String, Arc<Sources>>; 2],
}

impl Partex {
    /// Compares two snippets, in which a function may have been renamed.
    pub(crate) fn diff_versions(&self, mut versions: [Named; 2], options: &Options) -> Result<Comparison, InputError> {
        let renamed = on_deep_stack(|| revisions::following_renames(versions.each_ref().map(|it| &it.snippet)));
        if let Some(renamed) = renamed.map_err(|error| (versions[Side::New].id.clone(), Error::thread(error)))? {
            versions[Side::Old].snippet = renamed;
        }
        self.diff_snippets(&versions, None, None, options)
    }

    /// What cannot be compared is among the result's `errors`, and is also given whole. `on_done` is told of each task.
    pub(crate) fn diff_revisions(
        self,
        change: Change,
        mut plan: Plan,
        options: Options,
        on_done: impl Fn(),
    ) -> Result<(ChangeSet, Vec<InputError>), Error> {
        let unreadable = std::mem::take(&mut plan.unreadable);
        let check = Arc::new(Check { projects: projects(&change, &plan), partex: self, change, plan, options });
        let Check { change, plan, options: Options { supervision: Supervision { workers, deadline, .. }, .. }, .. } =
            &*check;
        let (comparing, trying) = (Arc::clone(&check), Arc::clone(&check));
        let compared = workers.map_until(deadline, plan.tasks.len(), move |it| comparing.compare(it), on_done);
        let computing = Arc::clone(&check);
        let values = workers.map_until(deadline, computed(plan).len(), move |it| computing.computes(it), || ());
        let failed = computed(plan).iter().zip(values.map_err(Error::thread)?).filter(|(_, it)| *it != Some(true));
        let late = deadline.stop().map(|_| "was not computed in time; --max-seconds allows more");
        let failed = failed.map(|((_, it), _)| Fault { problem: late.unwrap_or(it.problem), ..it.clone() });
        let faults = plan.faults.iter().cloned().chain(failed).map(|it| check.fault(&it)).collect();
        let tried = workers.map_until(deadline, tried(plan).count(), move |it| trying.examples(it), || ());

        let (mut done, mut errors) = (Vec::new(), Vec::new());
        for (task, result) in plan.tasks.iter().zip(compared.map_err(Error::thread)?) {
            let abandoned = || Err((check.id_of(task), Error::stopped(deadline.stop().unwrap_or(Stop::Time))));
            match result.unwrap_or_else(abandoned) {
                Ok(comparison) => done.push((task, comparison)),
                Err(error) => errors.push(error),
            }
        }
        excuse_what_others_ran(&mut done);

        let (mut tried, mut added) = (tried.map_err(Error::thread)?.into_iter(), Vec::new());
        for (place, part) in &plan.added {
            let (id, mut examples) = (change.id_of(place), Vec::new());
            match part.as_ref().and_then(|_| tried.next()?) {
                Some(Ok(found)) => examples = found,
                // A file that does not compile breaks all that is in it. Anything else only costs the examples.
                Some(Err(error)) if error.kind() == "syntax" => errors.push((id.clone(), error)),
                _ => {}
            }
            added.push(Added { id, examples });
        }
        for (side, path, why) in unreadable {
            errors.push((change.labelled(side, change.shown(&path)), Error::unusable(why)));
        }
        Ok((check.record(done.into_iter().map(|(_, comparison)| comparison).collect(), added, faults, &errors), errors))
    }
}

impl Check {
    fn id_of(&self, task: &Task) -> String {
        self.change.id(task.parts[Side::New].path(), &task.parts[Side::New].name)
    }

    fn home(&self, side: Side, part: &Part) -> Option<Home> {
        let project = self.projects[side].get(&self.change.root_for(side, part.path())?)?;
        Some(Home { module: project.module_among(Path::new(part.path())), project: Project(Arc::clone(project)) })
    }

    /// Carries out one of the plan's tasks.
    fn compare(&self, index: usize) -> Result<Comparison, InputError> {
        let Self { partex, change, plan: Plan { tasks, .. }, .. } = self;
        let options = &change.turn(&change.share(&self.options, tasks.len()), tasks.len() - index);
        let (task, id) = (&tasks[index], self.id_of(&tasks[index]));
        let select = || Ok(Side::BOTH.map(|side| change.named(side, &task.parts[side])));
        let versions = supervised(&options.about(&id), select).map_err(|error| (id, error))?;
        let [old, new] = Side::BOTH.map(|side| self.home(side, &task.parts[side]));
        let homes = old.zip(new).map(<[Home; 2]>::from);
        let mut comparison = partex.diff_snippets(&versions, homes.as_ref(), task.must_run.as_ref(), options)?;
        if task.must_run.is_some() && comparison.compared == 0 && comparison.verdict == Verdict::NoDifferenceFound {
            let note = "what it depends on has changed, but none of its own lines could be compared";
            comparison.verdict = Verdict::Inconclusive;
            comparison.notes.push(note.to_owned());
        }
        Ok(comparison)
    }

    /// A few calls of one of the added definitions that are [`tried`], with what came of each.
    fn examples(&self, index: usize) -> Result<Vec<Example>, Error> {
        let Some(part) = tried(&self.plan).nth(index) else { return Ok(Vec::new()) };
        self.search(part, |subject, prefixes, options| {
            compare::examples(subject, prefixes, &options.settings()).map_err(Error::internal)
        })
    }

    /// Whether one of the [`computed`] variables gets its value in any context.
    fn computes(&self, index: usize) -> bool {
        computed(&self.plan).get(index).is_some_and(|(part, Fault { line, .. })| {
            self.search(part, |_, prefixes, _| Ok(prefixes.iter().any(|it| it.covered.contains(line)))).unwrap_or(false)
        })
    }

    /// Searches for prefixes for added code, with the least share, and hands them to `then`.
    fn search<T: Send>(
        &self,
        part: &Part,
        then: impl FnOnce(Subject, &[Prefix], &Options) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        let options = self.change.share(&self.options, usize::MAX).about(&self.change.id(part.path(), &part.name));
        let (project, module) = match self.home(Side::New, part) {
            Some(Home { project, module }) => (Some(project), module),
            None => (options.project.clone(), None),
        };
        let options = &Options { project, module, model: ModelOptions::default(), ..options };
        supervised(options, || {
            let selection = part.snippet();
            let sandbox = self.partex.sandbox_for(&selection.program(), options)?;
            let (snippet, program) = preparing::prepare(&sandbox, &selection, Extent::Part)?;
            let wanted = preparing::wanted(&snippet, &program);
            let runner = SandboxRunner::new(&sandbox, program, &options.files);
            let found = super::search(runner.subject(), &wanted, snippet.file(), options)?;
            then(runner.subject(), &found.prefixes, options)
        })
    }

    fn record(
        &self,
        comparisons: Vec<Comparison>,
        added: Vec<Added>,
        faults: Vec<schema::Fault>,
        errors: &[InputError],
    ) -> ChangeSet {
        let Self { change, plan, .. } = self;
        let shown = |paths: &[String]| paths.iter().map(|path| change.shown(path)).collect();
        let moved = plan.moved.iter().map(|[old, new]| Moved { old: change.id_of(old), new: change.id_of(new) });
        let all = ChangeSet {
            schema: schema::VERSION,
            verdict: Verdict::NoDifferenceFound,
            revision: change.title.clone(),
            comparisons,
            errors: errors.iter().map(|(id, error)| error.record(id)).collect(),
            faults,
            added,
            removed: plan.removed.iter().map(|it| self.removed(it)).collect(),
            moved: moved.collect(),
            unaffected: plan.unaffected.iter().map(|it| change.id_of(it)).collect(),
            tests: shown(&plan.tests),
            not_compared: shown(&plan.not_python),
        };
        ChangeSet { verdict: all.verdicts().max().unwrap_or(all.verdict), ..all }
    }

    fn fault(&self, Fault { place, line, name, problem }: &Fault) -> schema::Fault {
        schema::Fault { id: self.change.id_of(place), line: *line, name: name.clone(), problem: (*problem).to_owned() }
    }

    fn removed(&self, Removal { place, users, hook }: &Removal) -> Removed {
        let listed = |is_certain: bool| {
            let users = users.iter().filter(|it| it.is_certain == is_certain);
            users.map(|it| schema::User { id: self.change.id(&it.path, &it.name), line: it.line }).collect()
        };
        Removed { id: self.change.id_of(place), users: listed(true), possible_users: listed(false), hook: hook.clone() }
    }
}

fn tried(plan: &Plan) -> impl Iterator<Item = &Part> {
    plan.added.iter().filter_map(|(_, part)| part.as_ref()).take(MAX_TRIED)
}

fn computed(plan: &Plan) -> &[(Part, Fault)] {
    &plan.computed[..plan.computed.len().min(MAX_TRIED)]
}

fn projects(change: &Change, plan: &Plan) -> [BTreeMap<String, Arc<Sources>>; 2] {
    Side::BOTH.map(|side| {
        let added = tried(plan).chain(computed(plan).iter().map(|(part, _)| part));
        let parts = plan.tasks.iter().map(|task| &task.parts[side]).chain(added.filter(|_| side == Side::New));
        let roots = BTreeSet::from_iter(parts.filter_map(|part| change.root_for(side, part.path())));
        roots.into_iter().map(|root| (root.clone(), change.project_at(side, &root))).collect()
    })
}

/// A helper that serves several functions may have a branch for each. So its lines need only run in one comparison.
fn excuse_what_others_ran(done: &mut [(&Task, Comparison)]) {
    fn sides(comparison: &mut Comparison) -> impl Iterator<Item = (Side, &mut schema::Side)> {
        Side::BOTH.into_iter().zip([&mut comparison.old, &mut comparison.new])
    }
    let mut ran = HashSet::new();
    for (task, comparison) in done.iter_mut() {
        for (side, it) in sides(comparison) {
            let lines = it.changed.iter().filter(|line| !it.not_run.contains(line));
            ran.extend(lines.map(|line| (side, task.parts[side].path(), *line)));
        }
    }
    for (task, comparison) in done {
        let mut is_excused = false;
        for (side, it) in sides(comparison) {
            let has_run = |line: &u32| {
                task.in_helpers.lines[side].contains(line) && ran.contains(&(side, task.parts[side].path(), *line))
            };
            if it.not_run.iter().any(has_run) {
                it.not_run.retain(|line| !has_run(line));
                // The condition before such a line has gone the other way there.
                it.one_way.retain(|line| !task.in_helpers.lines[side].contains(line));
                is_excused = true;
            }
        }
        let Comparison { verdict, old, new, unsettled, undefined, notes, compared, .. } = comparison;
        let has_all_run = [old, new].iter().all(|it| it.not_run.is_empty() && it.one_way.is_empty());
        let is_in_doubt = !unsettled.is_empty() || !undefined.is_empty() || !notes.is_empty() || *compared == 0;
        if is_excused && has_all_run && !is_in_doubt && *verdict == Verdict::Inconclusive {
            *verdict = Verdict::NoDifferenceFound;
        }
    }
}
