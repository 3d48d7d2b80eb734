//! What an agent is told, as the variables of its templates.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::actions::Repertoire;
use crate::agents::Feedback;
use crate::model::policy::Scene;
use crate::model::policy::diagnosis::Missing;
use crate::model::policy::fixes::describe;
use crate::model::policy::progress::{self, TurnOutcome};
use crate::model::policy::window::{clip, code_at, window};
use crate::python;
use crate::schema::Stage;
use crate::search::{SearchState, Trial, TrialId};
use crate::trace::{Failure, Observation};

/// How many names, lines or comparisons are listed.
const MOST_LISTED: usize = 8;
const MOST_FIXES: usize = 1;
/// How many prefixes the evolution agent starts from.
const MOST_PARENTS: usize = 3;

pub fn task(Scene { state, stage, .. }: &Scene, room: usize) -> Value {
    let focus: Vec<u32> = state.uncovered().into_iter().take(MOST_LISTED).collect();
    json!({"agent": stage.name(), "snippet": window(state.source, &state.outline, &focus, room)})
}

/// A value that decides an uncovered line and that a statement can assign, for a generator's example to vary.
pub fn target(scene: &Scene, current: TrialId) -> String {
    let state = scene.state;
    let guards: Vec<u32> = state.uncovered().iter().filter_map(|&line| state.outline.before(line)).collect();
    let mut paths = scene.suspects(&state[current], &guards).into_iter().map(|(it, _)| it.end.path);
    paths.find(|path| path.split('.').all(python::is_identifier)).unwrap_or_else(|| "size".to_owned())
}

pub fn observation(scene: &Scene, repertoire: &Repertoire, current: TrialId, room: usize) -> Value {
    let (state, trial) = (scene.state, &scene.state[current]);
    let shown = if scene.stage == Stage::Evolution { parents(state, current) } else { vec![current] };
    let context = |id: &TrialId| {
        let (context, room) = (&state[*id].context, room / 2 / shown.len());
        json!({"prefix": clip(context.prefix(), room), "driver": clip(context.driver(), room / 2)})
    };
    let fixes = trial.accident().into_iter().flat_map(|failure| scene.fixes.like(failure));
    let fixes = fixes.filter_map(|fix| Some(json!({"error": fix.error, "action": repertoire.spell(&fix.edit)?})));
    json!({
        "agent": scene.stage.name(),
        "contexts": shown.iter().map(context).collect::<Vec<_>>(),
        "unresolved": unresolved(scene, trial),
        "needed": needed(scene, trial),
        "error": trial.accident().map(|failure| error(state, failure)),
        "hit_a_limit": trial.hit_a_limit(),
        "uncovered": uncovered(state),
        "fixes": fixes.take(MOST_FIXES).collect::<Vec<_>>(),
    })
}

pub fn result(state: &SearchState, outcome: &TurnOutcome) -> Value {
    let mut result = match &outcome.turn.feedback {
        &Feedback::Ran(id) => json!({
            "kind": "ran",
            "error": state[id].accident().map(|failure| error(state, failure)),
            "stdout": clip(&state[id].trace.stdout, 120),
        }),
        Feedback::Probed(seen) => json!({"kind": "looked", "values": seen_values(seen)}),
        Feedback::Generated(generated) => json!({
            "kind": "generated",
            "tried": generated.summary.tried,
            "reason": generated.summary.refused.first(),
            "error": generated.error.as_deref().map(|error| clip(error, 160)),
        }),
        Feedback::Refused(reason) => json!({"kind": "refused", "reason": clip(reason, 200)}),
        Feedback::Explained(_) | Feedback::Screened(_) | Feedback::Nothing => json!({"kind": "done"}),
    };
    result["gained"] = json!(outcome.turn.gained);
    result
}

/// The best trial, and those that come closest to lines that are still uncovered.
fn parents(state: &SearchState, best: TrialId) -> Vec<TrialId> {
    let closest = state.uncovered().into_iter().filter_map(|line| progress::closest(state, line));
    let all: indexmap::IndexSet<TrialId> = std::iter::once(best).chain(closest).collect();
    all.into_iter().take(MOST_PARENTS).collect()
}

/// The paths that the snippet takes into what is missing, where there is more to that than a name.
fn needed(scene: &Scene, trial: &Trial) -> Vec<String> {
    let Some(Missing::Value(ends)) = scene.missing(trial) else { return Vec::new() };
    let paths = ends.into_iter().filter(|end| !end.is_of_the_world() && !python::is_identifier(&end.path));
    paths.map(|end| end.path).take(MOST_LISTED).collect()
}

fn unresolved<'s>(scene: &Scene<'s, '_>, trial: &Trial) -> Vec<&'s str> {
    let defined: BTreeSet<&str> = trial.context.items().flat_map(|(_, item)| item.binds()).collect();
    let names = scene.ends.facts().unresolved_names().filter(|name| !defined.contains(name));
    names.collect::<indexmap::IndexSet<_>>().into_iter().take(MOST_LISTED).collect()
}

fn error(state: &SearchState, failure: &Failure) -> Value {
    let values: Vec<String> = failure.variables.iter().map(|it| format!("{} = {}", it.name, it.text)).collect();
    json!({"text": describe(failure), "line": progress::line_of(state, failure), "values": values})
}

/// The first uncovered line of each stretch, with the guard that it is under if that has run.
fn uncovered(state: &SearchState) -> Vec<Value> {
    let stretch = |line: u32| {
        let statement = state.outline.statements.get(&line)?;
        let guard = statement.parent.filter(|&parent| Some(parent) == statement.after);
        let is_first =
            statement.after.is_none_or(|after| !state.statements.contains(&after) || state.covered.contains(&after));
        is_first.then(|| json!({"line": line, "guard": guard.map(|guard| code_at(state, guard))}))
    };
    state.uncovered().into_iter().filter_map(stretch).take(MOST_LISTED).collect()
}

fn seen_values(seen: &[Observation]) -> Vec<String> {
    let mut values = Vec::new();
    let mut sides: BTreeMap<(u32, u32), [&str; 2]> = BTreeMap::new();
    for observation in seen {
        match observation {
            Observation::Inspected { value } => values.push(value.clone()),
            Observation::Compared { at, side, value } => {
                sides.entry((at.line, at.column)).or_insert(["?"; 2])[usize::from(*side > 0)] = value;
            }
            _ => {}
        }
    }
    let compared = sides
        .into_iter()
        .map(|((line, _), [left, right])| format!("line {line} compares {} with {}", clip(left, 60), clip(right, 60)));
    values.into_iter().chain(compared).take(MOST_LISTED).collect()
}
