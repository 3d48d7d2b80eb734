//! Real instances where nothing is declared: of the class that a guard asks for, or that has the attributes in use.

use super::{Candidate, ValueSource};
use crate::analysis::Use;
use crate::context::{Origin, Value};
use crate::types::Type;
use crate::values::declared::class_of;
use crate::values::evidence::Evidence;
use crate::values::plan::Goal;
use crate::values::weights::instance as weight;
use crate::values::{Builder, Kind, ValueSpec};

pub struct Instances;

impl ValueSource for Instances {
    fn origin(&self) -> Origin {
        Origin::Inferred
    }

    fn candidates(&self, spec: &ValueSpec, _: &Evidence) -> Vec<Candidate> {
        Vec::from_iter(likely_class(spec).map(|(_, score)| Candidate { source: &Self, kind: Kind::Instance, score }))
    }

    fn build<'a>(&self, builder: &mut Builder<'a>, _: Kind, spec: &ValueSpec<'a>, nth: usize) -> Value {
        match likely_class(spec) {
            Some((class, _)) => builder.instance(&class, spec, nth),
            None => builder.object(spec, nth),
        }
    }
}

/// With its score.
fn likely_class(spec: &ValueSpec) -> Option<(Type, f64)> {
    let facts = &spec.plan.facts;
    if spec.is_empty() || spec.truth() == Some(false) || spec.is_stand_in_self() {
        return None;
    }
    let asked =
        spec.goals().filter_map(|goal| if let Goal::InstanceOf(it) = goal { class_of(it, facts) } else { None });
    let met = spec.uses().filter_map(|usage| match usage {
        Use::Like(class @ Type::Named(_)) => Some(class.clone()),
        _ => None,
    });
    let has_attributes = spec.is_in_driver() && !spec.attribute_names().is_empty();
    let own = if has_attributes { facts.declarations.own_classes() } else { Vec::new() };
    let alike = own.iter().map(|class| class.ty()).filter(|class| spec.has_attributes_of(class));

    let can_be_made = |class: &Type| {
        let makers = facts.declarations.makers(class);
        makers.first().is_some_and(|maker| maker.address.module.is_some() || spec.is_in_driver())
    };
    let scored = asked.map(|it| (it, weight::ASKED_FOR)).chain(met.map(|it| (it, weight::COMPARED)));
    scored
        .chain(alike.map(|it| (it, weight::HAS_THE_ATTRIBUTES)))
        .find(|(it, _)| can_be_made(it) && !spec.rules_out(it))
}
