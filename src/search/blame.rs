//! Whose fault a failure is. That goes by frames and origins, and never by the wording of a message.

use crate::analysis::Facts;
use crate::context::Context;
use crate::trace::{Failure, Frame, Phase, SeenClass, SeenValue};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// With these values, the code would fail so anywhere.
    Code,
    /// The context itself failed, or did not supply a name or a module.
    Input,
    /// A made-up thing raised it, or could not do what was asked of it.
    StandIn,
    /// The code asked for something that the sandbox lacks or refuses.
    Sandbox,
}

/// `facts` are those of the snippet that ran in the context.
pub fn blame(failure: &Failure, context: &Context, facts: &Facts) -> Owner {
    let raised_in = failure.frames.iter().rfind(|frame| !matches!(frame, Frame::Library { .. }));
    if failure.unsupported {
        Owner::Sandbox
    } else if failure.deliberate {
        Owner::Code
    } else if failure.phase == Phase::Prefix || is_unsupplied(failure, facts) {
        Owner::Input
    } else if matches!(raised_in, Some(Frame::Prefix { .. })) || involves_a_stand_in(failure, context) {
        Owner::StandIn
    } else {
        Owner::Code
    }
}

/// A name that the snippet binds, but too late, is the code's own mistake.
fn is_unsupplied(failure: &Failure, facts: &Facts) -> bool {
    let is_never_bound = |name: &str| facts.unresolved_names().any(|unresolved| unresolved == name);
    let is_the_contexts = || failure.position().is_none() || failure.subject.as_deref().is_some_and(is_never_bound);
    failure.is("ImportError") || (failure.kind == "NameError" && is_the_contexts())
}

fn involves_a_stand_in(failure: &Failure, context: &Context) -> bool {
    if failure.operands.is_empty() {
        return false;
    }
    let made_up = context.stand_in_classes();
    let is_made_up = |class: &SeenClass| match class {
        SeenClass::Instance(name) | SeenClass::Class(name) => made_up.contains(name.as_str()),
        SeenClass::Function { is_contexts } => *is_contexts,
        SeenClass::StandIn => true,
        SeenClass::Module(_) => false,
    };
    // A made-up function may give a real value, as `size = lambda: 3` does.
    let is_stand_in = |operand: &SeenValue| match context.result_of(&operand.name) {
        Some(result) => result.holds_stand_in(),
        None => operand.classes().any(is_made_up),
    };
    failure.operands.iter().any(is_stand_in)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn owner(failure: Failure) -> Owner {
        let prefix = "class Stub: pass\norder = Order.__new__(Order)\ncart = Stub(size=lambda: 3, top=lambda: Stub())";
        blame(&failure, &Context::of(prefix, ""), &Facts::read("print(cart, late)\nlate = 1\ndef f(): return rate"))
    }

    fn on(name: &str, class: SeenClass) -> Failure {
        Failure { operands: vec![SeenValue::of(name, class)], ..Failure::of("TypeError", 1) }
    }

    fn instance(class: &str) -> SeenClass {
        SeenClass::Instance(class.to_owned())
    }

    #[test]
    fn a_mismatch_belongs_to_a_stand_in_only_if_one_is_an_operand() {
        let function = || SeenClass::Function { is_contexts: true };
        assert_eq!(owner(on("cart", instance("Stub"))), Owner::StandIn);
        assert_eq!(owner(on("order", instance("Order"))), Owner::StandIn);
        assert_eq!(owner(on("cart.size", function())), Owner::StandIn);
        assert_eq!(owner(on("cart.top()", function())), Owner::StandIn);
        assert_eq!(owner(on("cart.size()", function())), Owner::Code);
        assert_eq!(owner(Failure { message: "'Stub' object".into(), ..on("name", instance("str")) }), Owner::Code);
    }

    #[test]
    fn frames_tell_who_raised() {
        let through = |frame: Frame| {
            let mut failure = Failure::of("KeyError", 1);
            failure.frames.extend([frame, Frame::Library { function: "os.getenv".into(), line: 1 }]);
            owner(failure)
        };
        assert_eq!(through(Frame::Prefix { line: 1 }), Owner::StandIn);
        assert_eq!(through(Frame::Library { function: "json.loads".into(), line: 1 }), Owner::Code);
        assert_eq!(owner(Failure { phase: Phase::Prefix, ..Failure::of("KeyError", 1) }), Owner::Input);
        assert_eq!(owner(Failure { unsupported: true, ..Failure::of("OSError", 1) }), Owner::Sandbox);
    }

    #[test]
    fn a_missing_name_is_the_inputs_unless_the_snippet_binds_it() {
        let missing = |name: &str| owner(Failure { subject: Some(name.into()), ..Failure::of("NameError", 1) });
        assert_eq!((missing("rate"), missing("f")), (Owner::Input, Owner::Code));
    }
}
