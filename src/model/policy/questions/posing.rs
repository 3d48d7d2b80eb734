//! The question that an error or a guard calls for.

use serde_json::json;

use super::question::{Hints, Question, Topic};
use super::tries::Purpose;
use super::{Questioner, grammar, turning};
use crate::context::{Edit, Value};
use crate::model::policy::caller::Draw;
use crate::model::policy::diagnosis::Missing;
use crate::model::policy::fixes::describe;
use crate::model::policy::window::code_at;
use crate::model::policy::{Duty, Scene, progress};
use crate::python::Literal;
use crate::schema::Stage;
use crate::search::TrialId;
use crate::trace::Failure;
use crate::values::{Filled, Kind, OpenEnd, Shape};

/// How many other values are asked for to mend one line, and to get past one guard.
const MOST_REPAIRS: usize = 3;
const MOST_TURNS: usize = 3;
/// A value is asked for less often, the further it is from the line.
const MOST_TRIES_AND_DISTANCE: usize = 3;

/// A question, and where its answer goes: into this trial, in the place of a value or beside the others.
pub struct Posed {
    pub question: Question,
    pub base: TrialId,
    pub present: Option<Value>,
}

impl Questioner {
    /// In `if a.kind == 1 and a.size`, the right `kind` gains no line until there is a `size`.
    pub(super) fn lacks_something_new(&self, scene: &Scene, trial: TrialId) -> bool {
        let trial = &scene.state[trial];
        let line = trial.accident().and_then(|failure| progress::line_of(scene.state, failure));
        let (Some(line), Some(Missing::Value(ends))) = (line, scene.missing(trial)) else { return false };
        ends.iter().all(|end| is_the_models(scene, end) && self.tries.of(Purpose::Supply, line, &end.path) == 0)
    }

    pub(super) fn about_failure(&mut self, scene: &Scene, base: TrialId) -> Option<Posed> {
        let trial = &scene.state[base];
        let failure = trial.accident().filter(|_| scene.stage != Stage::Environment || scene.lacks_world(trial))?;
        let line = progress::line_of(scene.state, failure)?;
        let supply = scene.missing(trial).and_then(|missing| self.supply(scene, missing, line));
        supply
            .map(|question| Posed { question, base, present: None })
            .or_else(|| self.repair(scene, base, failure, line))
    }

    fn supply(&mut self, scene: &Scene, missing: Missing, line: u32) -> Option<Question> {
        let Missing::Value(ends) = missing else { return None };
        let ends = ends.into_iter().filter(|end| is_the_models(scene, end));
        let end = ends.min_by_key(|end| self.tries.of(Purpose::Supply, line, &end.path))?;
        let draw = Draw::after(self.tries.count(Purpose::Supply, line, &end.path)?);
        // Nothing is a poor first guess for a variable, and a fair one for what a call returns.
        let end = end.narrowed(|it| end.is_result() || *it != Shape::Constant(Literal::None));
        Some(Question { draw, ..Question::new(Topic::Value(end, Vec::new()), Some(line)) })
    }

    /// Another value for something that the failing line depends on.
    fn repair(&mut self, scene: &Scene, base: TrialId, failure: &Failure, line: u32) -> Option<Posed> {
        if failure.unsupported || failure.kind == "NameError" || self.tries.total(Purpose::Repair, line) >= MOST_REPAIRS
        {
            return None;
        }
        let (filled, _) = self.suspect(scene, base, (Purpose::Repair, line), &scene.failing_statements(failure))?;
        let times = self.answers.times_asked(&filled.end);
        // A container of the wrong things is the commoner mistake, so its type is doubted only the second time.
        let doubts_type = failure.is_mismatch() && (filled.value.children().is_empty() || times > 1);
        let end = if doubts_type { filled.end_of_another_kind() } else { filled.end.clone() };
        let end = end.narrowed(|it| *it != Shape::Constant(Literal::None));
        // A small model copies a wrong value that it is shown, so it sees one only when samples have not done.
        let hints = if times > 1 { showing_the_error(scene, failure, &filled.value) } else { Hints::default() };
        let topic = Topic::Value(end, Vec::new());
        let question = Question { topic, line: Some(line), hints, draw: Draw::after(times), unlike: unlike(&filled) };
        Some(Posed { question, base, present: Some(filled.value) })
    }

    pub(super) fn about_guard(&mut self, scene: &Scene, line: u32, base: TrialId) -> Option<Posed> {
        let guard = scene.state.outline.before(line)?;
        let fails_there = scene.state[base].accident().is_some_and(|it| scene.failing_statements(it).contains(&line));
        if fails_there || self.tries.total(Purpose::Steer, line) >= MOST_TURNS {
            return None;
        }
        if let Some(entry_point) = scene.uncalled(line).filter(|_| scene.settings.duty == Duty::Agent) {
            let draw = Draw::after(self.tries.count(Purpose::Steer, line, "")?);
            let topic = Topic::Call(grammar::call(scene.ends.facts(), entry_point));
            return Some(Posed {
                question: Question { draw, ..Question::new(topic, Some(line)) },
                base,
                present: None,
            });
        }
        let (filled, tries) = self.suspect(scene, base, (Purpose::Steer, line), &[guard])?;
        let code = code_at(scene.state, guard);
        let names = turning::named_constants(&code, &scene.state[base].context);
        let question = Question {
            hints: Hints { present: Some(filled.value.clone()), guard: Some(guard), ..Hints::default() },
            draw: Draw::after(tries + self.answers.times_asked(&filled.end)),
            unlike: unlike(&filled),
            ..Question::new(Topic::Value(filled.end_for_guard(&code), names), Some(line))
        };
        Some(Posed { question, base, present: Some(filled.value) })
    }

    /// The value likeliest to bear on these statements that has been asked about least, and how often that was.
    fn suspect(
        &mut self,
        scene: &Scene,
        base: TrialId,
        (purpose, line): (Purpose, u32),
        statements: &[u32],
    ) -> Option<(Filled, usize)> {
        let rank = |(it, distance): &(Filled, usize)| self.tries.of(purpose, line, &it.end.path) + distance;
        let (filled, _) =
            open_to_change(scene, base, statements).filter(|it| rank(it) < MOST_TRIES_AND_DISTANCE).min_by_key(rank)?;
        let tries = self.tries.count(purpose, line, &filled.end.path)?;
        Some((filled, tries))
    }
}

fn showing_the_error(scene: &Scene, failure: &Failure, present: &Value) -> Hints {
    let fix = scene.fixes.like(failure).find_map(|fix| match &fix.edit {
        Edit::SetValue { target, value } => Some(json!({"error": fix.error, "target": target, "value": value})),
        _ => None,
    });
    Hints { present: Some(present.clone()), error: Some(describe(failure)), fix, guard: None }
}

/// After the rules, a model is of use only for what needs meaning. They do better with numbers.
fn is_the_models(scene: &Scene, end: &OpenEnd) -> bool {
    let is_a_number = matches!(end.usual, Kind::Int | Kind::Float | Kind::Bool);
    scene.settings.duty == Duty::Agent || (end.shape.has_wording() && (end.is_of_the_world() || !is_a_number))
}

/// The right text in some format may well start as the wrong one does.
fn unlike(filled: &Filled) -> Vec<Value> {
    Vec::from_iter((!filled.end.is_parsed).then(|| filled.value.clone()))
}

pub(super) fn open_to_change(
    scene: &Scene,
    base: TrialId,
    statements: &[u32],
) -> impl Iterator<Item = (Filled, usize)> {
    let suspects = scene.suspects(&scene.state[base], statements).into_iter();
    suspects.filter(|(it, _)| is_the_models(scene, &it.end) && !matches!(it.end.shape, Shape::Constant(_)))
}
