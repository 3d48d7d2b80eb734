//! `diff --git`: carries out the plan for two revisions of a project.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::{Error, Home, ModelOptions, Named, Options, Partex, Project, SandboxRunner, preparing, supervised};
use crate::compare::{self, Side};
use crate::libraries::Sources;
use crate::revisions::{self, Part, Place, Plan, Revision, Scope, Task, User};
use crate::schema::{self, Added, ChangeSet, Comparison, Example, Moved, Removed, Verdict};
use crate::snippet::Extent;
use crate::supervision::on_deep_stack;

/// The time that a whole change has unless it is given another. With the start and the report, it ends within a minute.
pub(crate) const CHANGE_TIME: Duration = Duration::from_secs(50);
/// In that time, so many comparisons can have all the runs of a search. More share those.
const FULL_SEARCHES: f64 = 8.0;
/// The same for its fuel, which few searches use up.
const FULL_TANKS: f64 = 4.0;
/// However many there are, none gets less than this part.
const LEAST_SHARE: f64 = 0.1;
/// So many of the added definitions are run, each with the least share.
const MAX_TRIED: usize = 12;

type InputError = (String, Error);

/// Two revisions, and what is asked about them.
pub(crate) struct Change {
    pub revisions: [Revision; 2],
    /// What the user calls them: `main...HEAD`.
    pub title: String,
    /// What goes before the path in the id of something old: `main`.
    pub old_label: String,
    /// Every path that differs.
    pub paths: Vec<String>,
    pub scope: Scope,
    /// The folder that ids are relative to, as a path from the root.
    pub here: String,
    pub root: ProjectRoot,
    pub time: Duration,
}

/// Which folder of each revision is the project that its code imports from.
pub(crate) enum ProjectRoot {
    /// The one around each file.
    Found,
    Named(String),
    /// None is. The options may still have a project.
    Outside,
}

/// Each revision of each project that some task is in, by its folder.
type Projects = [BTreeMap<String, Arc<Sources>>; 2];

impl Change {
    pub(crate) fn plan(&self) -> Result<Plan, Error> {
        on_deep_stack(|| Plan::of(self.revisions.each_ref(), &self.paths, &self.scope)).map_err(Error::thread)
    }

    /// A path from the working folder.
    fn shown(&self, path: &str) -> String {
        let (here, path) = (Vec::from_iter(self.here.split_terminator('/')), Vec::from_iter(path.split('/')));
        let shared = here.iter().zip(&path[..path.len() - 1]).take_while(|(a, b)| a == b).count();
        "../".repeat(here.len() - shared) + &path[shared..].join("/")
    }

    fn id(&self, path: &str, name: &str) -> String {
        if name.is_empty() { self.shown(path) } else { format!("{}::{name}", self.shown(path)) }
    }

    fn id_of(&self, place: &Place) -> String {
        self.id(&place.path, &place.name)
    }

    fn labelled(&self, side: Side, id: String) -> String {
        if side == Side::Old { format!("{}:{id}", self.old_label) } else { id }
    }

    fn named(&self, side: Side, part: &Part) -> Named {
        Named { id: self.labelled(side, self.id(part.path(), &part.name)), snippet: part.snippet() }
    }

    fn root_for(&self, side: Side, part: &Part) -> Option<String> {
        match &self.root {
            ProjectRoot::Found => Some(self.revisions[side].root_for(part.path())),
            ProjectRoot::Named(folder) => Some(folder.clone()),
            ProjectRoot::Outside => None,
        }
    }

    fn projects(&self, plan: &Plan) -> Projects {
        Side::BOTH.map(|side| {
            let added = plan.added.iter().filter(|_| side == Side::New).filter_map(|(_, part)| part.as_ref());
            let parts = plan.tasks.iter().map(|task| &task.parts[side]).chain(added.take(MAX_TRIED));
            let roots = BTreeSet::from_iter(parts.filter_map(|part| self.root_for(side, part)));
            let revision = &self.revisions[side];
            let project = |root: &str| Sources::among(revision.files(), root, revision.outside_packages(root)).into();
            roots.into_iter().map(|root| (root.clone(), project(&root))).collect()
        })
    }

    fn home(&self, projects: &Projects, side: Side, part: &Part) -> Option<Home> {
        let project = projects[side].get(&self.root_for(side, part)?)?;
        Some(Home { module: project.module_among(Path::new(part.path())), project: Project(Arc::clone(project)) })
    }

    /// The options for each of `count` searches. A budget is counted, so that results repeat; time is the last resort.
    fn share(&self, options: &Options, count: usize) -> Options {
        let part =
            |full: f64| (full * self.time.div_duration_f64(CHANGE_TIME) / count.max(1) as f64).clamp(LEAST_SHARE, 1.0);
        let max_runs = (f64::from(options.max_runs) * part(FULL_SEARCHES)).ceil() as u32;
        let max_fuel = options.max_fuel.unwrap_or((options.settings().max_fuel as f64 * part(FULL_TANKS)) as u64);
        Options { max_runs, max_fuel: Some(max_fuel), ..options.clone() }
    }

    fn removed(&self, (place, users): &(Place, BTreeSet<User>)) -> Removed {
        let listed = |is_certain: bool| {
            let users = users.iter().filter(|it| it.is_certain == is_certain);
            users.map(|it| schema::User { id: self.id(&it.path, &it.name), line: it.line }).collect()
        };
        Removed { id: self.id_of(place), users: listed(true), possible_users: listed(false) }
    }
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
        &self,
        change: &Change,
        plan: Plan,
        options: &Options,
        on_done: &(dyn Fn() + Sync),
    ) -> (ChangeSet, Vec<InputError>) {
        let (projects, workers) = (change.projects(&plan), &options.supervision.workers);
        let each = change.share(options, plan.tasks.len());
        let results = workers.map(&plan.tasks, |task| {
            let result = self.carry_out(task, change, &projects, &each);
            on_done();
            result
        });
        let (mut done, mut errors) = (Vec::new(), Vec::new());
        for (task, result) in plan.tasks.iter().zip(results) {
            match result {
                Ok(comparison) => done.push((task, comparison)),
                Err(error) => errors.push(error),
            }
        }
        excuse_what_others_ran(&mut done);

        let (runnable, least) =
            (plan.added.iter().filter_map(|(_, it)| it.as_ref()), change.share(options, usize::MAX));
        let tried = Vec::from_iter(runnable.take(MAX_TRIED));
        let tried = workers.map(&tried, |part| self.examples(part, change, &projects, &least));
        let (mut tried, mut added) = (tried.into_iter(), Vec::new());
        for (place, part) in &plan.added {
            let (id, mut examples) = (change.id_of(place), Vec::new());
            match part.as_ref().and_then(|_| tried.next()) {
                Some(Ok(found)) => examples = found,
                // A file that does not compile breaks all that is in it. Anything else only costs the examples.
                Some(Err(error)) if error.kind() == "syntax" => errors.push((id.clone(), error)),
                _ => {}
            }
            added.push(Added { id, examples });
        }
        let unreadable = plan.unreadable.into_iter();
        errors.extend(
            unreadable.map(|(side, path, why)| (change.labelled(side, change.shown(&path)), Error::unusable(why))),
        );

        let shown = |paths: &[String]| paths.iter().map(|path| change.shown(path)).collect();
        let mut all = ChangeSet {
            schema: schema::VERSION,
            verdict: Verdict::NoDifferenceFound,
            revision: change.title.clone(),
            comparisons: done.into_iter().map(|(_, comparison)| comparison).collect(),
            errors: errors.iter().map(|(id, error)| error.record(id)).collect(),
            added,
            removed: plan.removed.iter().map(|it| change.removed(it)).collect(),
            moved: plan
                .moved
                .iter()
                .map(|[old, new]| Moved { old: change.id_of(old), new: change.id_of(new) })
                .collect(),
            unaffected: shown(&plan.unaffected),
            tests: shown(&plan.tests),
            not_compared: shown(&plan.not_python),
        };
        all.verdict = all.verdicts().max().unwrap_or(all.verdict);
        (all, errors)
    }

    fn carry_out(
        &self,
        task: &Task,
        change: &Change,
        projects: &Projects,
        options: &Options,
    ) -> Result<Comparison, InputError> {
        let id = change.id(task.parts[Side::New].path(), &task.parts[Side::New].name);
        let select = || Ok(Side::BOTH.map(|side| change.named(side, &task.parts[side])));
        let versions = supervised(&options.about(&id), select).map_err(|error| (id, error))?;
        let [old, new] = Side::BOTH.map(|side| change.home(projects, side, &task.parts[side]));
        let homes = old.zip(new).map(<[Home; 2]>::from);
        let mut comparison = self.diff_snippets(&versions, homes.as_ref(), task.must_run.as_ref(), options)?;
        if task.must_run.is_some() && comparison.compared == 0 && comparison.verdict == Verdict::NoDifferenceFound {
            comparison.verdict = Verdict::Inconclusive;
            comparison
                .notes
                .push("what it depends on has changed, but none of its own lines could be compared".to_owned());
        }
        Ok(comparison)
    }

    /// A few calls of an added definition, with what came of each.
    fn examples(
        &self,
        part: &Part,
        change: &Change,
        projects: &Projects,
        options: &Options,
    ) -> Result<Vec<Example>, Error> {
        let (project, module) = match change.home(projects, Side::New, part) {
            Some(Home { project, module }) => (Some(project), module),
            None => (options.project.clone(), None),
        };
        let subject = change.id(part.path(), &part.name);
        let options = &Options { project, module, model: ModelOptions::default(), ..options.about(&subject) };
        supervised(options, || {
            let selection = part.snippet();
            let sandbox = self.sandbox_for(&selection.program(), options)?;
            let (snippet, program) = preparing::prepare(&sandbox, &selection, Extent::Part)?;
            let wanted = preparing::wanted(&snippet, &program);
            let runner = SandboxRunner::new(&sandbox, program, &options.files);
            let found = super::search(runner.subject(), &wanted, snippet.file(), options)?;
            compare::examples(runner.subject(), &found.prefixes, &options.settings()).map_err(Error::internal)
        })
    }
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
