//! Values of the type that an annotation declares: `Order(id=1, status=Status.PAID)`. Where one binds, no other is built.

use super::{Candidate, ValueSource};
use crate::analysis::Step;
use crate::context::{Origin, Value};
use crate::python::{self, Literal};
use crate::types::Type;
use crate::values::declared::Reading;
use crate::values::evidence::Evidence;
use crate::values::weights::declared as weight;
use crate::values::{Builder, Kind, ValueSpec};

pub struct Declared;

impl ValueSource for Declared {
    fn origin(&self) -> Origin {
        Origin::Declared
    }

    fn candidates(&self, spec: &ValueSpec, evidence: &Evidence) -> Vec<Candidate> {
        let candidate = |reading: Reading| {
            let prior = if bears_uses(spec, &reading) { weight::BEARS_USES } else { 0.0 };
            let score = if reading.is_usual { evidence.score(reading.kind, prior + weight::USUAL) } else { prior };
            Candidate { source: &Self, kind: reading.kind, score }
        };
        spec.wanted_readings().into_iter().map(candidate).collect()
    }

    fn build<'a>(&self, builder: &mut Builder<'a>, kind: Kind, spec: &ValueSpec<'a>, nth: usize) -> Value {
        let mut readings = spec.wanted_readings();
        readings.sort_by_key(|it| (it.kind != kind, !bears_uses(spec, it)));
        let ty = readings.first().map_or(&Type::Unknown, |it| &it.ty);
        let value = match (ty, kind) {
            (Type::Literal(constants), _) => {
                let turned = constants.iter().cycle().skip(nth + spec.variant()).take(constants.len());
                turned.clone().find(|it| spec.admits(it)).or(constants.first()).cloned().unwrap_or(Literal::None).into()
            }
            (_, Kind::Instance) => builder.instance(ty, spec, nth),
            (_, Kind::Dict) if spec.plan.facts.is_typed_dict(ty) => builder.typed_dictionary(ty, spec, nth),
            _ => Candidate::required(kind).source.build(builder, kind, spec, nth),
        };
        value.declared_as(ty)
    }
}

fn bears_uses(spec: &ValueSpec, reading: &Reading) -> bool {
    let is_wanted_false = spec.truth() == Some(false);
    match reading.kind {
        Kind::None => is_wanted_false,
        Kind::Instance => !is_wanted_false && spec.has_attributes_of(&reading.ty),
        Kind::Object => !is_wanted_false,
        // A lambda has a `__name__`, as any function does.
        Kind::Function => {
            let is_a_functions = |step: &Step| match step {
                Step::Attribute(name) => python::is_dunder(name),
                step => matches!(step, Step::Call { .. }),
            };
            !is_wanted_false && spec.needs_only(is_a_functions)
        }
        kind => spec.can_be(kind),
    }
}
