//! Tells a failure of the code from one of the context, which says nothing about a change.

use std::collections::BTreeSet;

use crate::analysis::Facts;
use crate::compare::pair::{Pair, PairedRun};
use crate::compare::{Changes, Side};
use crate::context::Context;
use crate::python::{Literal, Node, Tree};
use crate::search::{Owner, blame};
use crate::trace::{Failure, Phase, SeenClass, SeenValue};

/// `optional` are the attributes that a changed line is prepared to find missing.
pub fn is_fair(context: &Context, run: &PairedRun, facts: &[Facts; 2], optional: &BTreeSet<String>) -> bool {
    if run.aspects.is_empty() && run.traces.iter().all(|trace| trace.ended_in != Phase::Prefix) {
        return true;
    }
    Side::BOTH.into_iter().all(|side| {
        let mut accidents = run.traces[side].failures.iter().filter(|failure| !failure.deliberate);
        accidents.all(|failure| match blame(failure, context, &facts[side]) {
            Owner::Input | Owner::Sandbox => false,
            _ if !failure.is_mismatch() || failure.staged => true,
            _ if failure.subject.as_ref().is_some_and(|name| optional.contains(name)) => true,
            Owner::StandIn => false,
            // The old version says what the input may be. `None` is let through, since guarding against it is a change.
            Owner::Code => side == Side::New || may_be_about_none(failure, context),
        })
    })
}

/// The names in `hasattr(it, 'name')` and `getattr(it, 'name', default)` on the changed lines.
pub fn optional_attributes(pair: &Pair, changes: &Changes) -> BTreeSet<String> {
    let name = |call: Node| match (call.text_of("function"), &call.field("arguments")?.children()[..]) {
        ("hasattr", [_, name]) | ("getattr", [_, name, _]) => Literal::of(*name)?.text(),
        _ => None,
    };
    let of_a_side = |side: Side| {
        let tree = Tree::parse(pair.versions[side].subject.source);
        let is_changed = |it: &Node| changes.lines[side].contains(&pair.outlines[side].start_of(it.line()));
        Vec::from_iter(
            tree.root().descendants().into_iter().filter(|it| it.is("call") && is_changed(it)).filter_map(name),
        )
    };
    Side::BOTH.into_iter().flat_map(of_a_side).collect()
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
