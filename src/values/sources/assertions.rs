//! The real assertion helpers, for a test that was cut from its class: `self.assertIn`.

use super::{Candidate, ValueSource};
use crate::analysis::{Step, library};
use crate::context::{Origin, Value};
use crate::values::evidence::Evidence;
use crate::values::knowledge::KNOWLEDGE;
use crate::values::weights::sample as weight;
use crate::values::{Builder, Kind, ValueSpec};

pub struct Assertions;

impl ValueSource for Assertions {
    fn origin(&self) -> Origin {
        Origin::Inferred
    }

    fn candidates(&self, spec: &ValueSpec, evidence: &Evidence) -> Vec<Candidate> {
        let fits = matches!(spec.step(), Some(Step::Attribute(_))) && is_helper(spec.name()) && spec.can_be_function();
        let kind = Kind::Assertion;
        Vec::from_iter(fits.then(|| Candidate { source: &Self, kind, score: evidence.score(kind, weight::ASSERTION) }))
    }

    fn build<'a>(&self, _: &mut Builder<'a>, _: Kind, spec: &ValueSpec<'a>, _: usize) -> Value {
        Value::code(&KNOWLEDGE.assertions.instance).attribute(spec.name())
    }
}

fn is_helper(name: &str) -> bool {
    let (table, name) = (&KNOWLEDGE.assertions, name.trim_start_matches('_'));
    name.starts_with("assert")
        && !table.expecting.iter().any(|word| name.contains(word))
        && library::member(&table.class, name).is_some()
}
