//! Tells a failure of the code from one of the context, which says nothing about a change.

use crate::analysis::Facts;
use crate::compare::pair::PairedRun;
use crate::compare::undefined_names;
use crate::trace::{Failure, Phase};

pub fn is_fair(meeting: &PairedRun, facts: &[Facts; 2]) -> bool {
    if meeting.aspects.is_empty() && meeting.traces.iter().all(|trace| trace.ended_in != Phase::Prefix) {
        return true;
    }
    let classes = meeting.context.stand_in_classes().into_iter().map(|class| format!("'{class}'"));
    let stand_ins: Vec<String> = classes.chain(["'function'", "<lambda>", " Stub"].map(str::to_owned)).collect();
    let blames_the_context = |side: usize| {
        let mut accidents = meeting.traces[side].failures.iter().filter(|failure| !failure.deliberate);
        accidents.any(|failure| wants_for_something(failure, &facts[side]) || is_misfit(failure, side, &stand_ins))
    };
    !blames_the_context(0) && !blames_the_context(1)
}

fn wants_for_something(failure: &Failure, facts: &Facts) -> bool {
    let is_unresolved = |name: &str| undefined_names::unresolved(facts).contains(name);
    let lacks_a_name = || failure.frames.is_empty() || failure.subject.as_deref().is_some_and(is_unresolved);
    failure.phase == Phase::Prefix
        || failure.unsupported
        || failure.bases.iter().any(|base| base == "ImportError")
        || (failure.kind == "NameError" && lacks_a_name())
}

/// Whether a value was of a type that the code was not meant for. `stand_ins` are what messages call those.
fn is_misfit(failure: &Failure, side: usize, stand_ins: &[String]) -> bool {
    // The old version says what the input may be. `None` is let through, since guarding against it is a change.
    let is_outside_the_domain = side == 0 && !failure.message.contains("NoneType");
    matches!(failure.kind.as_str(), "TypeError" | "AttributeError")
        && (is_outside_the_domain || stand_ins.iter().any(|name| failure.message.contains(name)))
}
