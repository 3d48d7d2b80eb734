//! Made-up objects, functions and classes, for what no real value can do: `order = Stub(total=3)`.

use super::{Candidate, ValueSource};
use crate::analysis::{Step, Use};
use crate::context::{Origin, Value};
use crate::values::evidence::Evidence;
use crate::values::stand_ins;
use crate::values::weights::stand_in as weight;
use crate::values::{Builder, Kind, ValueSpec};

pub struct StandIns;

impl ValueSource for StandIns {
    fn origin(&self) -> Origin {
        Origin::StandIn
    }

    fn candidates(&self, spec: &ValueSpec, evidence: &Evidence) -> Vec<Candidate> {
        let only = |step: Step| !spec.is_leaf() && spec.needs_only(|own| *own == step);
        let as_function = if spec.is_leaf() { weight::UNCALLED_FUNCTION } else { weight::CALLED_FUNCTION };
        let priors = [
            (Kind::Object, Some(weight::OBJECT)),
            (Kind::Class, prior_as_class(spec)),
            (Kind::Function, spec.can_be_function().then_some(as_function)),
            (Kind::Manager, (only(Step::Enter) && !spec.used(&Use::AttributeSet)).then_some(weight::MANAGER)),
            (Kind::Awaitable, only(Step::Await).then_some(weight::ONLY_CHOICE)),
        ];
        priors
            .into_iter()
            .filter_map(|(kind, prior)| Some(Candidate { source: &Self, kind, score: evidence.score(kind, prior?) }))
            .collect()
    }

    fn build<'a>(&self, builder: &mut Builder<'a>, kind: Kind, spec: &ValueSpec<'a>, nth: usize) -> Value {
        match kind {
            Kind::Function => builder.function(spec, nth),
            Kind::Manager => builder.manager(spec, nth),
            Kind::Awaitable => stand_ins::awaitable(builder.value(&spec.via(|step| *step == Step::Await), nth)),
            Kind::Class => builder.class(spec, nth),
            _ => builder.object(spec, nth),
        }
    }
}

fn prior_as_class(spec: &ValueSpec) -> Option<f64> {
    if spec.uses().any(|usage| matches!(usage, Use::Class | Use::Caught | Use::Annotation)) {
        return Some(weight::ONLY_CHOICE);
    }
    let name = spec.name().trim_start_matches('_');
    let is_capitalised = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
    if !is_capitalised || !matches!(spec.step(), Some(Step::Root(_) | Step::Attribute(_))) {
        return None;
    }
    let results = spec.called();
    let itself_or_result = |usage: Use| spec.used(&usage) || results.used(&usage);
    if itself_or_result(Use::Raised) {
        return Some(weight::ONLY_CHOICE);
    }
    // `List1` is a variable.
    let is_passed_on = spec.is_leaf() && !name.ends_with(|last: char| last.is_ascii_digit());
    if itself_or_result(Use::Decorator) || (results.is_empty() && !is_passed_on) {
        return None;
    }
    let makes_objects = results.goals().next().is_none() && (results.is_opaque() || results.kind() == Kind::Object);
    Some(if makes_objects { weight::CAPITALISED_CLASS } else { weight::DOUBTFUL_CLASS })
}
