//! The evolution agent's questions: several values for each of a few places, which the mutator combines.

use super::answers;
use super::posing::open_to_change;
use super::question::{Hints, Question, Topic};
use super::tries::{Purpose, Tries};
use crate::agents::Action;
use crate::context::{Origin, Value};
use crate::model::policy::caller::Caller;
use crate::model::policy::{Error, Scene};
use crate::search::{Mutation, TrialId, Variation};
use crate::values::{Filled, Shape};

/// How many values one mutation varies, and how many mutations are made.
const MOST_VARIED: usize = 3;
const MOST_MUTATIONS: usize = 2;

/// One for the first of these lines that has had none, with the trial that it starts from.
pub fn mutation(
    aims: &[(u32, TrialId)],
    tries: &mut Tries,
    (scene, caller): (&Scene, &mut Caller),
) -> Result<Option<(TrialId, Action)>, Error> {
    let made = scene.state.statements.iter().filter(|&&line| tries.total(Purpose::Vary, line) > 0).count();
    let guard_of = |line: u32| scene.state.outline.before(line);
    let untried = aims.iter().filter(|(line, _)| made < MOST_MUTATIONS && tries.total(Purpose::Vary, *line) == 0);
    let mut with_values = untried.map(|&(line, base)| (line, base, varied(scene, base, guard_of(line), line)));
    let Some((line, base, places)) = with_values.find(|(.., places)| !places.is_empty()) else { return Ok(None) };
    tries.count(Purpose::Vary, line, "");

    let mut variations = Vec::new();
    for filled in places {
        let end = filled.end_of_its_kind();
        let hints = Hints { present: Some(filled.value.clone()), guard: guard_of(line), ..Hints::default() };
        let question = Question { hints, ..Question::new(Topic::Alternatives(end.clone()), Some(line)) };
        let Some(lists) = question.put(scene, caller)? else { break };
        let lists: Vec<_> = lists.iter().map(|it| Value::parse(it.trim_end_matches(':'), Origin::Suggested)).collect();
        let usable = lists.iter().flat_map(Value::children).filter(|it| answers::is_usable(it, &end));
        variations.push(Variation::new(filled.value, usable.map(|it| answers::as_placed(it, &end).named(&end.path))));
    }
    let mutation = Mutation { base: scene.state[base].context.clone(), variations, seed: scene.settings.seed };
    Ok((!mutation.variations.is_empty()).then_some((base, Action::Mutate(mutation))))
}

/// The nearest few that flow into a line or its guard. None is inside another.
fn varied(scene: &Scene, base: TrialId, guard: Option<u32>, line: u32) -> Vec<Filled> {
    let holds = |outer: &Filled, inner: &Filled| outer.value.descendants().any(|it| it.is(&inner.value));
    let statements = Vec::from_iter(guard.into_iter().chain([line]));
    let mut chosen: Vec<Filled> = Vec::new();
    for (filled, distance) in open_to_change(scene, base, &statements) {
        let overlaps = chosen.iter().any(|it| holds(it, &filled) || holds(&filled, it));
        if distance <= 1 && chosen.len() < MOST_VARIED && !overlaps && !matches!(filled.end.shape, Shape::Lines { .. })
        {
            chosen.push(filled);
        }
    }
    chosen
}
