//! What `diff --git` is asked: two revisions, the names of what is in them, and how their time is shared.

use std::sync::Arc;
use std::time::Duration;

use super::{Error, Named, Options};
use crate::compare::Side;
use crate::libraries::Sources;
use crate::revisions::{Part, Place, Plan, Revision, Scope};
use crate::supervision::on_deep_stack;

/// The time that a whole change has unless it is given another. With the start and the report, it ends within a minute.
pub(crate) const CHANGE_TIME: Duration = Duration::from_secs(50);
/// In that time, so many comparisons can have all the runs of a search. More share those.
const FULL_SEARCHES: f64 = 8.0;
/// The same for its fuel, which few searches use up.
const FULL_TANKS: f64 = 4.0;
/// However many there are, none gets less than this part.
const LEAST_SHARE: f64 = 0.1;
/// Nor less than this part of the time that is left. A project that is not loaded in one turn starts afresh in the next.
const LEAST_TURN: f64 = 0.4;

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
    /// How many comparisons run at once.
    pub jobs: usize,
}

/// Which folder of each revision is the project that its code imports from.
pub(crate) enum ProjectRoot {
    /// The one around each file.
    Found,
    Named(String),
    /// None is. The options may still have a project.
    Outside,
}

impl Change {
    pub(crate) fn plan(&self) -> Result<Plan, Error> {
        on_deep_stack(|| Plan::of(self.revisions.each_ref(), &self.paths, &self.scope)).map_err(Error::thread)
    }

    /// A path from the working folder.
    pub(super) fn shown(&self, path: &str) -> String {
        let (here, path) = (Vec::from_iter(self.here.split_terminator('/')), Vec::from_iter(path.split('/')));
        let shared = here.iter().zip(&path[..path.len() - 1]).take_while(|(a, b)| a == b).count();
        "../".repeat(here.len() - shared) + &path[shared..].join("/")
    }

    pub(super) fn id(&self, path: &str, name: &str) -> String {
        if name.is_empty() { self.shown(path) } else { format!("{}::{name}", self.shown(path)) }
    }

    pub(super) fn id_of(&self, place: &Place) -> String {
        self.id(&place.path, &place.name)
    }

    pub(super) fn labelled(&self, side: Side, id: String) -> String {
        if side == Side::Old { format!("{}:{id}", self.old_label) } else { id }
    }

    pub(super) fn named(&self, side: Side, part: &Part) -> Named {
        Named { id: self.labelled(side, self.id(part.path(), &part.name)), snippet: part.snippet() }
    }

    pub(super) fn root_for(&self, side: Side, path: &str) -> Option<String> {
        match &self.root {
            ProjectRoot::Found => Some(self.revisions[side].root_for(path)),
            ProjectRoot::Named(folder) => Some(folder.clone()),
            ProjectRoot::Outside => None,
        }
    }

    /// One revision of the project in a folder.
    pub(super) fn project_at(&self, side: Side, root: &str) -> Arc<Sources> {
        let revision = &self.revisions[side];
        Sources::among(revision.files(), root, revision.outside_packages(root)).into()
    }

    /// The options for each of `count` searches. A budget is counted, so that results repeat; time is the last resort.
    pub(super) fn share(&self, options: &Options, count: usize) -> Options {
        let part =
            |full: f64| (full * self.time.div_duration_f64(CHANGE_TIME) / count.max(1) as f64).clamp(LEAST_SHARE, 1.0);
        let max_runs = (f64::from(options.max_runs) * part(FULL_SEARCHES)).ceil() as u32;
        let max_fuel = options.max_fuel.unwrap_or((options.settings().max_fuel as f64 * part(FULL_TANKS)) as u64);
        Options { max_runs, max_fuel: Some(max_fuel), ..options.clone() }
    }

    /// The options for the first of `waiting` searches. It may take about twice its share of the time that is left.
    pub(super) fn turn(&self, options: &Options, waiting: usize) -> Options {
        let mut options = options.clone();
        let share = (2 * self.jobs) as f64 / (self.jobs + waiting) as f64;
        options.supervision.deadline = options.supervision.deadline.part(share.max(LEAST_TURN));
        options
    }
}
