//! The way back from a context to the facts: each value that it hands to the code, with what the code does with it.
//!
//! It goes by structure, so it serves a context that was built for another version of the code, or that a model wrote.

use std::collections::HashMap;

use super::plan::Plan;
use super::{ValueSpec, draw};
use crate::analysis::{EntryPoint, EntryPointParameter, Operand, ParameterKind, PlaceId, Root, Step};
use crate::context::{Argument, Context, Form, Item, MemberPath, Origin, Passing, RECEIVER, Section, Slot, Value};
use crate::python;
use crate::types::Type;

/// A value that a context hands to the code.
#[derive(Clone)]
pub struct Input<'a> {
    pub slot: Slot,
    /// Empty if the code is not seen to reach it.
    pub spec: ValueSpec<'a>,
    /// Its own spec, or else that of the nearest value around it that the code does reach.
    pub reached_as: ValueSpec<'a>,
    /// Whether it is in an element that is like one before it.
    pub is_repeat: bool,
    /// What a docstring says of it, if its value is of that type.
    documented: Type,
}

pub struct Inputs<'a> {
    /// The same ones in the same order, whatever the code. Outer values come before those inside them.
    pub all: Vec<Input<'a>>,
    /// Each call of the driver's that passes optional arguments, and the same call without them.
    pub with_defaults: Vec<(Value, Value)>,
    plan: &'a Plan,
    /// What becomes of each of the context's variables, in the statements after the one at hand.
    variables: HashMap<String, ValueSpec<'a>>,
}

impl<'a> Input<'a> {
    pub fn value(&self) -> &Value {
        &self.slot.value
    }

    /// The type that it must keep to.
    pub fn declared(&self) -> &Type {
        let annotated = [self.spec.declared(), self.value().declared()];
        annotated.into_iter().find(|it| !it.is_unknown()).unwrap_or(&self.documented)
    }

    fn outermost(slot: Slot, spec: ValueSpec<'a>) -> Self {
        let documented = spec.parameters().map(|it| &it.documented).find(|ty| draw::fits(&slot.value, ty));
        let documented = documented.cloned().unwrap_or_default();
        Self { slot, reached_as: spec.clone(), spec, is_repeat: false, documented }
    }

    fn member(&self, access: &MemberPath, value: &Value) -> Self {
        let spec = match access {
            MemberPath::Attribute(name) => self.spec.attribute(name),
            MemberPath::Result => self.spec.called(),
            MemberPath::Index(index) => self.spec.at(*index as i64).and(&self.spec.any_element()),
            MemberPath::Key(key) => self.spec.under_key(key),
            MemberPath::Same => self.spec.via(|step| matches!(step, Step::Enter | Step::Await)),
            MemberPath::Hidden(_) => match self.value().form() {
                Form::Choice(_) => self.spec.clone(),
                Form::Collection(..) => self.spec.each(),
                // `iter([1])`, or one of the `replies`
                _ if value.is_collection() && self.spec.called().is_empty() => self.spec.clone(),
                _ => self.spec.called(),
            },
        };
        let is_like_the_first = matches!(access, MemberPath::Index(1..)) && self.spec.unpacked().is_none();
        Self {
            slot: self.slot.member(access, value),
            reached_as: if spec.is_empty() { self.reached_as.clone() } else { spec.clone() },
            spec,
            is_repeat: self.is_repeat || is_like_the_first,
            documented: if let MemberPath::Index(_) = access { self.documented.item() } else { Type::Unknown },
        }
    }
}

impl<'a> ValueSpec<'a> {
    /// Those that it is passed for.
    pub(super) fn parameters(&self) -> impl Iterator<Item = &EntryPointParameter> {
        self.plan.facts.entry_points.iter().flat_map(|it| &it.parameters).filter(|it| self.ids.contains(&it.place))
    }

    /// What is asked of a dictionary's value for this key.
    fn under_key(&self, key: &Value) -> Self {
        let may_be_it = |asked: &Operand| match asked {
            Operand::Literal(asked) => key.constant().as_ref() == Some(asked),
            _ => true,
        };
        let asked = self.items().keyed().into_iter().chain(self.calls(&["get", "pop", "setdefault"]));
        let any = self.results(&["values"]).each().and(&self.results(&["items"]).each().at(1));
        asked.filter(|(asked, _)| may_be_it(asked)).fold(any, |all, (_, one)| all.and(&one))
    }
}

impl<'a> Inputs<'a> {
    /// Only the plan's facts are looked at.
    pub fn of(context: &Context, plan: &'a Plan) -> Self {
        let mut inputs = Self { all: Vec::new(), with_defaults: Vec::new(), plan, variables: HashMap::new() };
        // Backwards, so that the uses of a variable are known when its value is met.
        for (section, item) in context.items().rev() {
            match (section, item) {
                (Section::Driver, Item::Call(call)) => inputs.call(call.unwrapped()),
                (Section::Driver, Item::Bind { value, .. })
                    if item.name() == Some(RECEIVER) && !value.is_stand_in() =>
                {
                    inputs.call(value);
                }
                _ => item.bound_slots().into_iter().for_each(|slot| inputs.bound(slot)),
            }
        }
        inputs
    }

    fn spec(&self, ids: impl IntoIterator<Item = PlaceId>) -> ValueSpec<'a> {
        ValueSpec::new(self.plan, ids.into_iter().collect())
    }

    fn bound(&mut self, slot: Slot) {
        let (first, attributes) = slot.path.split_once('.').unwrap_or((&slot.path, ""));
        let roots = [Root::Name(first.to_owned()), Root::Module(first.to_owned())];
        let mut spec = self.spec(roots.into_iter().filter_map(|root| self.plan.facts.places.find_root(root)));
        if first == "self" {
            spec = spec.and(&self.receivers());
        } else if let Some(uses) = self.variables.get(first) {
            spec = spec.and(uses);
        }
        let spec = attributes.split_terminator('.').fold(spec, |owner, name| owner.attribute(name));
        let patched = self.spec(self.plan.facts.places.find_root(Root::Patch(slot.path.clone())));
        self.add(Input::outermost(slot, spec.and(&patched)));
    }

    /// The places for `self`, on a stand-in and on a real instance.
    fn receivers(&self) -> ValueSpec<'a> {
        let stand_in = |it: &EntryPoint| Some(it.parameters.first().filter(|_| it.takes_stand_in_self)?.place);
        self.spec(self.plan.facts.entry_points.iter().filter_map(|it| it.extras.or_else(|| stand_in(it))))
    }

    /// A driver's call, with those that it is made on.
    fn call(&mut self, call: &Value) {
        for link in call.chain() {
            let Some((callee, arguments)) = link.as_call() else { continue };
            let name = callee.last_name().unwrap_or_default();
            let passes_self = arguments.first().is_some_and(|it| it.value.as_variable() == Some(RECEIVER));
            let is_called =
                |it: &&EntryPoint| python::last_name(&it.path) == name && it.takes_stand_in_self == passes_self;
            let entry_points: Vec<&EntryPoint> = self.plan.facts.entry_points.iter().filter(is_called).collect();
            let mut required = Vec::new();
            for (position, argument) in arguments.iter().enumerate() {
                let parameters = || entry_points.iter().filter_map(|it| parameter_for(it, position, argument));
                let path = parameters().next().map_or_else(|| name.to_owned(), |it| it.name.clone());
                let spec = self.spec(parameters().map(|it| it.place));
                self.add(Input::outermost(Slot { path, value: argument.value.clone() }, spec));
                required.extend((!parameters().any(|it| it.optional)).then(|| argument.clone()));
            }
            if required.len() < arguments.len() {
                self.with_defaults.push((link.clone(), callee.clone().call(required)));
            }
        }
    }

    fn add(&mut self, input: Input<'a>) {
        let value = input.value().clone();
        if value.origin() == Origin::Given {
            return;
        }
        if let Some(name) = value.as_variable() {
            let known = self.variables.remove(name).unwrap_or_else(|| input.spec.none());
            self.variables.insert(name.to_owned(), known.and(&input.spec));
        }
        self.all.push(input.clone());
        for (access, member) in value.members().into_iter().filter(|(access, it)| may_vary(&value, access, it)) {
            self.add(input.member(&access, member));
        }
    }
}

fn may_vary(owner: &Value, access: &MemberPath, member: &Value) -> bool {
    match owner.form() {
        // To vary the keys of `a if key == 'b' else c` would only make it deaf.
        Form::Choice([_, condition, _]) => !member.is(condition),
        Form::Call(callee, _) if callee.last_name() == Some("Path") => true,
        // The arguments of `datetime.date(2024, 1, 15)` are the library's business, and other values would break it.
        Form::Call(callee, _) if callee.as_variable().is_none() => {
            matches!(access, MemberPath::Same) || member.is_collection()
        }
        Form::Attribute(..) | Form::Subscript(..) => false,
        _ => true,
    }
}

fn parameter_for<'e>(callee: &'e EntryPoint, position: usize, argument: &Argument) -> Option<&'e EntryPointParameter> {
    let mut parameters = callee.parameters.iter();
    match &argument.passing {
        Passing::Positional => parameters.nth(position).filter(|it| it.kind == ParameterKind::Positional),
        Passing::Keyword(name) => parameters.find(|it| it.name == *name),
        Passing::Sequence => parameters.find(|it| it.kind == ParameterKind::Sequence),
        Passing::Mapping => parameters.find(|it| it.kind == ParameterKind::Mapping),
    }
}
