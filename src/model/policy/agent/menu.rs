//! The actions that can apply now, on the names that are unresolved and the error at hand.
//!
//! Offered everything, a small model copies an example, and sets `user` while `json` is undefined.

use super::actions::{self, Offer, Repertoire};
use crate::context::{Edit, Value};
use crate::model::policy::diagnosis::Missing;
use crate::model::policy::{Scene, progress};
use crate::python::Literal;
use crate::schema::Stage;
use crate::search::{Trial, TrialId};
use crate::values::OpenEnd;

/// How many values are offered for change, and how many uncovered lines they are for.
const MOST_TARGETS: usize = 4;
const MOST_AIMS: usize = 3;

/// It is empty if the agent of this stage can do nothing about the error.
pub fn repertoire(scene: &Scene, current: TrialId) -> Repertoire {
    let trial = &scene.state[current];
    let mut offers = match scene.missing(trial) {
        _ if scene.stage == Stage::Evolution => vec![Offer::free("write_generator"), Offer::free("done")],
        Some(Missing::Import(statement)) => vec![Offer::on("add_import", &statement)],
        Some(Missing::Value(ends)) => ends.iter().map(|end| setting(end, trial)).collect(),
        None => changes(scene, current),
    };
    offers.push(Offer::free("write_prefix"));
    let known = trial.context.items().flat_map(|(_, item)| item.binds()).map(str::to_owned);
    Repertoire::new(scene.stage, offers, known.collect())
}

/// For a wrong value or a guard, where nothing is missing.
fn changes(scene: &Scene, current: TrialId) -> Vec<Offer> {
    let (state, trial) = (scene.state, &scene.state[current]);
    let aims = || state.uncovered().into_iter().take(MOST_AIMS);
    let statements = match trial.accident() {
        Some(failure) => scene.failing_statements(failure),
        None => aims().filter_map(|line| state.outline.before(line)).collect(),
    };
    let suspects = scene.suspects(trial, &statements).into_iter().take(MOST_TARGETS);
    let others = [
        ("edit_prefix", !trial.context.prefix().is_empty()),
        ("add_call", aims().any(|line| scene.uncalled(line).is_some())),
        ("inspect", true),
        ("probe", trial.accident().is_none()),
        ("run", current != progress::latest_best(state)),
        ("done", true),
    ];
    let others = others.into_iter().filter(|(_, applies)| *applies).map(|(name, _)| Offer::free(name));
    suspects.map(|(it, _)| setting(&it.end, trial)).chain(others).collect()
}

/// The action that supplies an end, with its target filled in.
fn setting(end: &OpenEnd, trial: &Trial) -> Offer {
    let edit = end.supplied(&trial.context, &Value::from(Literal::None));
    let name = actions::name_of(&edit);
    match &edit {
        Edit::CreateFile { path: target, .. }
        | Edit::SetEnv { name: target, .. }
        | Edit::StandInModule { module: target, .. }
        | Edit::StandInCall { function: target, .. }
        | Edit::SetValue { target, .. } => Offer::on(&name, target),
        _ => Offer::free(&name),
    }
}
