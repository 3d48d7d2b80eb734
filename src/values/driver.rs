//! The driver: calls to what the snippet only defines.

use super::Builder;
use crate::analysis::{CallStyle, EntryPoint, EntryPointParameter, Facts, ParameterKind};
use crate::context::{Argument, Item, Origin, Passing, RECEIVER, Value, Wrapper};
use crate::python::{self, Literal};

/// How many items are taken from a generator, which may be endless.
const MAX_ITEMS: i64 = 20;

/// A statement that runs an entry point, with `value` for each argument that has no default, passed by name.
pub fn driver_call(facts: &Facts, entry_point: &EntryPoint, value: &Value) -> Item {
    let is_required = |it: &&EntryPointParameter| {
        !it.optional && matches!(it.kind, ParameterKind::Positional | ParameterKind::Keyword)
    };
    let chain: Vec<_> =
        std::iter::successors(Some(entry_point), |entry_point| facts.entry_points.get(entry_point.on?)).collect();
    let arguments = |entry_point: &EntryPoint| -> Vec<_> {
        entry_point.parameters.iter().filter(is_required).map(|it| Argument::keyword(&it.name, value.clone())).collect()
    };
    let makers = chain[1..].iter().filter(|it| !it.is_preparation);
    let receiver = makers.rfold(None, |receiver, on| Some(expression(receiver, on, arguments(on))));
    statement(receiver, entry_point, arguments(entry_point), None)
}

fn expression(receiver: Option<Value>, entry_point: &EntryPoint, arguments: Vec<Argument>) -> Value {
    let callee = match receiver {
        Some(receiver) => receiver.attribute(&entry_point.path),
        None => Value::dotted(&entry_point.path),
    };
    match entry_point.style {
        CallStyle::Allocate => callee.within("$0.__new__($0)"),
        CallStyle::Get | CallStyle::Set | CallStyle::Delete => callee,
        _ => callee.call(arguments),
    }
}

/// What it takes to make the body run. An `error` is thrown in at its first `yield`.
fn statement(
    receiver: Option<Value>,
    entry_point: &EntryPoint,
    arguments: Vec<Argument>,
    error: Option<Value>,
) -> Item {
    let assigned = arguments.first().map(|argument| argument.value.clone());
    running(entry_point.style, expression(receiver, entry_point, arguments), assigned, error)
}

/// The same for any call, or for an attribute with the value that is `assigned` to it.
pub(super) fn running(style: CallStyle, call: Value, assigned: Option<Value>, error: Option<Value>) -> Item {
    let awaited = |call| Wrapper::Run.around(call, None);
    Item::Call(match (style, error) {
        (CallStyle::Call | CallStyle::Get | CallStyle::Allocate, _) => call,
        (CallStyle::Iterate, None) => {
            Wrapper::List.around(Wrapper::Slice.around(call, Some(Literal::Int(MAX_ITEMS).into())), None)
        }
        (CallStyle::Iterate, error) => Wrapper::Interrupt.around(call, error),
        (CallStyle::Await, _) => awaited(call),
        (CallStyle::IterateAsync, None) => awaited(Wrapper::Drain.around(call, None)),
        (CallStyle::IterateAsync, error) => awaited(Wrapper::InterruptAsync.around(call, error)),
        (CallStyle::Enter, None) => return Item::template("with $0: pass", &[call]),
        (CallStyle::Enter, Some(error)) => return Item::template("with $0: raise $1", &[call, error]),
        (CallStyle::Set, _) => return Item::Bind { target: call, value: assigned.unwrap_or(Literal::None.into()) },
        (CallStyle::Delete, _) => return Item::template("del $0", &[call]),
    })
}

impl Builder<'_> {
    pub(super) fn driver(&mut self) {
        for id in &self.plan.calls {
            let Some(entry_point) = self.plan.facts.entry_points.get(*id) else { continue };
            let error = self.plan.interrupted.get(id).map(|class| self.error(class));
            let statement = match entry_point.extras {
                Some(_) => Item::Call(self.result_of(entry_point)),
                None => statement(self.receiver_of(entry_point), entry_point, self.arguments_of(entry_point), error),
            };
            self.writer.drive(statement);
        }
    }

    fn receiver_of(&mut self, entry_point: &EntryPoint) -> Option<Value> {
        entry_point.on.map(|on| self.result_of(&self.plan.facts.entry_points[on]))
    }

    /// An instance gets the attributes that its methods read and nothing sets, and then any call that prepares it.
    fn result_of(&mut self, entry_point: &EntryPoint) -> Value {
        if let (true, Some(instance)) = (entry_point.is_preparation, entry_point.on) {
            let instance = self.result_of(&self.plan.facts.entry_points[instance]);
            if instance.as_variable() != Some(RECEIVER) {
                self.writer.drive(Item::bind(RECEIVER, instance));
            }
            let call = expression(Some(Value::variable(RECEIVER)), entry_point, self.arguments_of(entry_point));
            self.writer.drive(Item::Call(call));
            return Value::variable(RECEIVER);
        }
        let call = expression(self.receiver_of(entry_point), entry_point, self.arguments_of(entry_point));
        let extras = entry_point.extras.map(|extras| self.fields(&self.spec(extras), 0)).unwrap_or_default();
        if extras.is_empty() && !(entry_point.extras.is_some() && self.plan.facts.options.fills_self) {
            return call;
        }
        self.writer.drive(Item::bind(RECEIVER, call));
        for (name, value) in extras.into_iter().filter(|(name, _)| python::is_identifier(name)) {
            self.writer.drive(Item::Bind { target: Value::variable(RECEIVER).attribute(&name), value });
        }
        Value::variable(RECEIVER)
    }

    /// A parameter with a default keeps it, until something is wanted of it, unless the project's own call passes it.
    fn arguments_of(&mut self, entry_point: &EntryPoint) -> Vec<Argument> {
        let (mut arguments, mut by_name) = (Vec::new(), false);
        let (mut parameters, example) =
            (entry_point.parameters.iter(), self.plan.facts.found(entry_point).examples.first());
        if entry_point.takes_stand_in_self
            && let Some(receiver) = parameters.next()
        {
            let stand_in = self.value(&self.spec(receiver.place), 0).with_origin(Origin::StandIn);
            self.writer.drive(Item::bind(RECEIVER, stand_in));
            arguments.push(Value::variable(RECEIVER).into());
        }
        for parameter in parameters {
            let spec = self.spec(parameter.place);
            let collects = parameter.kind.collects();
            let is_in_the_example = example.iter().flat_map(|it| &it.0).any(|(name, _)| *name == parameter.name);
            let idle = (parameter.optional && !is_in_the_example) || (collects && spec.is_leaf());
            let is_given = self.plan.facts.options.names.contains(&parameter.name);
            if idle && !is_given && !spec.has_goals_within() && !self.equals.contains_key(&parameter.place) {
                by_name = true;
                continue;
            }
            let passing = match parameter.kind {
                ParameterKind::Positional if !by_name => Passing::Positional,
                ParameterKind::Positional | ParameterKind::Keyword => Passing::Keyword(parameter.name.clone()),
                ParameterKind::Sequence => Passing::Sequence,
                ParameterKind::Mapping => Passing::Mapping,
            };
            let given = is_given.then(|| Value::variable(&parameter.name).with_origin(Origin::Given));
            arguments.push(Argument { passing, value: given.unwrap_or_else(|| self.value(&spec, 0)) });
        }
        arguments
    }
}
