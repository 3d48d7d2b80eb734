//! What the project itself passes for a parameter, and the words of the patterns and tables that the parameter meets.

use super::{Candidate, ValueSource};
use crate::analysis::declarations::Term;
use crate::analysis::{Step, Use};
use crate::context::{Origin, Value};
use crate::python::Literal;
use crate::types::Type;
use crate::values::draw;
use crate::values::evidence::Evidence;
use crate::values::plan::Goal;
use crate::values::weights::FOUND;
use crate::values::{Builder, Kind, ValueSpec};

/// How many of the found values are tried in turn, before other variants of the place are inferred.
const MAX_TRIED: usize = 3;

pub struct Found;

impl ValueSource for Found {
    fn origin(&self) -> Origin {
        Origin::Found
    }

    fn candidates(&self, spec: &ValueSpec, _: &Evidence) -> Vec<Candidate> {
        Vec::from_iter(found(spec).map(|(kind, _)| Candidate { source: &Self, kind, score: FOUND }))
    }

    fn build<'a>(&self, _: &mut Builder<'a>, _: Kind, spec: &ValueSpec<'a>, _: usize) -> Value {
        found(spec).map_or(Literal::None.into(), |(_, value)| value).declared_as(spec.declared())
    }
}

/// The first that is sure to meet the goals, or a later one for a variant.
fn found(spec: &ValueSpec) -> Option<(Kind, Value)> {
    let (facts, &[id]) = (&spec.plan.facts, &spec.ids[..]) else { return None };
    // The prefix makes the file at a path that it invents. One that the project names may be anywhere.
    let is_a_path = spec.used(&Use::Needs(Type::FilePath));
    if !matches!(spec.step(), Some(Step::Root(_))) || is_a_path || spec.variant() >= MAX_TRIED {
        return None;
    }
    if spec.branches().iter().any(|(step, under)| under.has_goals_within() && !is_a_sure_match(step, under)) {
        return None;
    }
    let arguments = facts.found_arguments(id).map(|data| Value::parse(data, Origin::Found));
    let words = std::iter::once_with(|| facts.found_terms(id)).flatten().filter_map(|term| match term {
        Term::Pattern(pattern) => draw::usual_match(&pattern),
        Term::Constant(Literal::Str(word)) if word.contains(char::is_alphanumeric) && !word.contains(' ') => Some(word),
        _ => None,
    });
    let is_text =
        || spec.declared().members().contains(&Type::Str) || spec.steps().any(|it| matches!(it, Step::Regex { .. }));
    let values = arguments.chain(words.take_while(|_| is_text()).map(|word| word.as_str().into()));
    let suits = |(kind, value): &(Kind, Value)| {
        let meets = |goal: &Goal| match (goal, value.constant()) {
            (Goal::Variant(_) | Goal::Present, _) => true,
            (_, constant) => constant.is_some_and(|constant| goal.admits(&constant) == Some(true)),
        };
        draw::fits(value, spec.declared()) && spec.can_be(*kind) && spec.goals().all(meets) && is_harmless(value)
    };
    values.filter_map(|value| Some((Kind::of_data(&value)?, value))).filter(suits).nth(spec.variant())
}

/// What a project passes to a function that takes it apart with a pattern is, as a rule, a match.
fn is_a_sure_match(step: &Step, found: &ValueSpec) -> bool {
    let is_a_match = |goal: &Goal| matches!(goal, Goal::Truthy | Goal::IsNot(_));
    matches!(step, Step::Regex { .. })
        && found.goals().all(is_a_match)
        && found.branches().iter().all(|(_, it)| !it.has_goals_within())
}

/// A prefix is harmless outside the sandbox, so it takes over no absolute path and no real host.
pub fn is_harmless(value: &Value) -> bool {
    let has_a_real_host = |text: &str| text.split("://").skip(1).any(|rest| !rest.starts_with("example.invalid"));
    let is_absolute = |text: &str| text.starts_with(['/', '~']) && !text.starts_with("//example.invalid/");
    let reaches_out = |text: String| is_absolute(&text) || text.contains("../") || has_a_real_host(&text);
    !value.descendants().filter_map(Value::text).any(reaches_out)
}
