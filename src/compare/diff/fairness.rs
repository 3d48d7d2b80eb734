//! Tells a failure of the code from one of the context, which says nothing about a change.

use crate::analysis::Facts;
use crate::compare::Side;
use crate::compare::pair::PairedRun;
use crate::context::Context;
use crate::python::Literal;
use crate::search::{Owner, blame};
use crate::trace::{Failure, Phase, SeenClass, SeenValue};

pub fn is_fair(context: &Context, run: &PairedRun, facts: &[Facts; 2]) -> bool {
    if run.aspects.is_empty() && run.traces.iter().all(|trace| trace.ended_in != Phase::Prefix) {
        return true;
    }
    Side::BOTH.into_iter().all(|side| {
        let mut accidents = run.traces[side].failures.iter().filter(|failure| !failure.deliberate);
        accidents.all(|failure| match blame(failure, context, &facts[side]) {
            Owner::Input | Owner::Sandbox => false,
            _ if !failure.is_mismatch() => true,
            Owner::StandIn => false,
            // The old version says what the input may be. `None` is let through, since guarding against it is a change.
            Owner::Code => side == Side::New || may_be_about_none(failure, context),
        })
    })
}

fn may_be_about_none(failure: &Failure, context: &Context) -> bool {
    // What `settings.get(key)` or a function of the snippet's gave is gone by the time that it makes something fail.
    let may_give_none = |class: &SeenClass| class.is_instance_of("dict") || matches!(class, SeenClass::Function { .. });
    let may_be_none = |operand: &SeenValue| match context.result_of(&operand.name) {
        Some(result) => result.literal() == Some(&Literal::None),
        None if operand.classes().any(|class| class.is_instance_of("NoneType")) => true,
        None => operand.name.ends_with("()") && may_give_none(&operand.class),
    };
    failure.operands.iter().any(may_be_none)
}
