//! Numbers, text and collections, shaped by their names, uses and goals: `prices = [20, 35, 8]`.

use super::{Candidate, ValueSource};
use crate::context::{Origin, Value};
use crate::python::Literal;
use crate::values::evidence::Evidence;
use crate::values::weights::{BUILTINS, THRESHOLD};
use crate::values::{Builder, Kind, ValueSpec};

pub struct Builtins;

impl ValueSource for Builtins {
    fn origin(&self) -> Origin {
        Origin::Inferred
    }

    fn candidates(&self, spec: &ValueSpec, evidence: &Evidence) -> Vec<Candidate> {
        let scored = BUILTINS.into_iter().map(|(kind, prior)| Candidate {
            source: &Self,
            kind,
            score: evidence.score(kind, prior),
        });
        scored.filter(|it| it.score > THRESHOLD && spec.can_be(it.kind)).collect()
    }

    fn build<'a>(&self, builder: &mut Builder<'a>, kind: Kind, spec: &ValueSpec<'a>, nth: usize) -> Value {
        match kind {
            Kind::Bool => Literal::Bool(spec.admits(&Literal::Bool(true))).into(),
            Kind::Int => builder.integer(spec, nth).into(),
            Kind::Float => builder.float(spec, nth).into(),
            Kind::Str => builder.string(spec, nth),
            Kind::Bytes => builder.bytes(spec, nth),
            Kind::List => builder.list(spec, nth),
            Kind::Tuple => Value::tuple(builder.elements(spec, nth)),
            Kind::Set => builder.set(spec, nth),
            Kind::Iterator => builder.list(spec, nth).within("iter($0)"),
            Kind::Dict => builder.dictionary(spec, nth),
            Kind::DefaultDict => builder.default_dictionary(spec, nth),
            _ => Literal::None.into(),
        }
    }
}
