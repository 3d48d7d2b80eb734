//! Real instances, made so that their attributes are what the snippet's guards want.

use std::rc::Rc;

use super::draw::{self, DRAWS};
use super::knowledge::KNOWLEDGE;
use super::plan::Goal;
use super::{Builder, ValueSpec};
use crate::analysis::declarations::{Class, ClassKind, Field, Maker, Parameter};
use crate::analysis::{Operand, ParameterKind, Step, library};
use crate::context::{Argument, Origin, Value};
use crate::python::{self, Literal};
use crate::types::Type;

impl ValueSpec<'_> {
    /// Whether a real value of this type has each attribute that the snippet reads.
    pub(super) fn has_attributes_of(&self, ty: &Type) -> bool {
        let declarations = &self.plan.facts.declarations;
        let names = self.attribute_names();
        let Some(class) = declarations.class(ty) else {
            return names.iter().all(|name| library::attribute(ty.origin(), name).is_some());
        };
        let (fields, methods) = (declarations.fields_of(&class), declarations.methods_of(&class));
        names.iter().all(|&name| {
            fields.iter().any(|it| it.name == name)
                || methods.iter().any(|it| it.name() == name)
                || declarations.foreign_bases(&class).iter().any(|base| library::attribute(base, name).is_some())
        })
    }
}

impl<'a> Builder<'a> {
    /// A stand-in, if its constructor raised, or nothing in sight says how to make what that needs.
    pub(super) fn instance(&mut self, ty: &Type, spec: &ValueSpec<'a>, nth: usize) -> Value {
        let facts = &self.plan.facts;
        let real = match facts.declarations.class(ty) {
            _ if spec.wants(&Goal::Imitated) => None,
            Some(class) if facts.declarations.kind_of(&class) == ClassKind::Enum => self.member(ty, spec, nth),
            Some(_) => self.made(ty, spec, nth),
            None => self.library_object(ty, spec, nth),
        };
        real.unwrap_or_else(|| self.object(spec, nth))
    }

    /// The value of a place, or where the snippet reaches none, a usual one of the type.
    pub(super) fn value_of_type(&mut self, spec: &ValueSpec<'a>, ty: &Type, name: &str, nth: usize) -> Option<Value> {
        if !spec.is_empty() {
            return Some(self.value(spec, nth));
        }
        draw::usual(&self.plan.facts, ty, name, nth)
    }

    fn library_object(&mut self, ty: &Type, spec: &ValueSpec<'a>, nth: usize) -> Option<Value> {
        let name = ty.class_name().unwrap_or_default();
        let container = DRAWS.containers.get(python::last_name(name)).and_then(|it| Some((&it.of, it.code.as_ref()?)));
        match (KNOWLEDGE.exact_numbers.get(name), container) {
            (Some(code), _) if spec.has_goals_within() => {
                Some(Value::from(self.integer(spec, nth).to_string().as_str()).within(code))
            }
            (_, Some((Type::Dict, code))) => Some(self.dictionary(spec, nth).within(code)),
            (_, Some((Type::Set, code))) => Some(self.set(spec, nth).within(code)),
            (_, Some((_, code))) => Some(self.list(spec, nth).within(code)),
            _ => draw::usual(&self.plan.facts, ty, spec.name(), nth + spec.variant()),
        }
    }

    /// Of an enumeration.
    fn member(&self, ty: &Type, spec: &ValueSpec<'a>, nth: usize) -> Option<Value> {
        let members = self.plan.facts.declarations.makers(ty);
        let is_allowed = |member: &&Maker| {
            let name = member.address.last_name();
            let is_it = |path: &String| python::last_name(path) == name;
            let rules_out =
                |goal: &Goal| matches!(goal, Goal::IsNot(Operand::Own(it) | Operand::Library(it)) if is_it(it));
            !spec.goals().any(rules_out) && spec.attribute("name").admits(&name.into())
        };
        let mut turned = members.iter().cycle().skip(nth + spec.variant()).take(members.len());
        Some(draw::reference(&self.plan.facts, &turned.find(is_allowed).or(members.first())?.address))
    }

    /// By its constructor. Each variant takes the next way to make one, and the next of the project's calls.
    fn made(&mut self, ty: &Type, spec: &ValueSpec<'a>, nth: usize) -> Option<Value> {
        let makers = self.plan.facts.declarations.makers(ty);
        let allowed: Vec<&Maker> = makers.iter().filter(|it| !spec.rules_out(&it.class.ty())).collect();
        let turn = spec.variant().checked_rem(allowed.len())?;
        let (earlier, later) = allowed.split_at(turn);
        later.iter().chain(earlier).find_map(|maker| self.made_by(maker, spec, nth + spec.variant() / allowed.len()))
    }

    fn made_by(&mut self, maker: &Maker, spec: &ValueSpec<'a>, nth: usize) -> Option<Value> {
        let declarations = &self.plan.facts.declarations;
        let callee = draw::reference(&self.plan.facts, &maker.address);
        let Some(parameters) = &maker.parameters else { return Some(callee) };
        let (fields, examples) = (declarations.fields_of(&maker.class), declarations.examples_of_maker(maker));
        let example = nth.checked_rem(examples.len()).map_or(&[][..], |at| &examples[at].0);
        let is_a_record = maker.is_constructor() && declarations.kind_of(&maker.class) == ClassKind::Record;

        let (mut arguments, mut by_name, mut set) = (Vec::new(), is_a_record && parameters.len() > 1, spec.none());
        for (index, parameter) in parameters.iter().enumerate().filter(|(_, it)| !it.collects()) {
            let mut attribute = attribute_set_by(parameter, &fields, spec);
            if is_a_record {
                attribute = attribute.and(&spec.at(index as i64));
            }
            let data = example.iter().find(|(name, _)| *name == parameter.name).map(|(_, data)| data);
            let found = data.map(|it| Value::parse(it, Origin::Found)).filter(|it| draw::fits(it, &parameter.ty));
            let has_a_telling_default = parameter.default.as_ref().is_some_and(|it| *it != Literal::None);
            let value = match found {
                _ if attribute.has_goals_within() || self.is_equated(&attribute) => self.value(&attribute, nth),
                Some(found) => found.declared_as(&parameter.ty),
                None if parameter.is_optional && (attribute.is_empty() || has_a_telling_default) => {
                    by_name = true;
                    continue;
                }
                None => self.value_of_type(&attribute, &parameter.ty, &parameter.name, nth)?,
            };
            by_name |= parameter.is_optional || parameter.kind == ParameterKind::Keyword;
            arguments.push(if by_name && !parameter.is_nameless {
                Argument::keyword(&parameter.name, value)
            } else {
                value.into()
            });
            set = set.and(&attribute);
        }
        let instance = callee.call(arguments).named(spec.name());
        Some(if is_a_record { instance } else { self.with_attributes(instance, &maker.class, spec, &set, nth) })
    }

    /// Sets the public attributes that something is wanted of, and that the constructor has not been given.
    fn with_attributes(
        &mut self,
        instance: Value,
        class: &Rc<Class>,
        spec: &ValueSpec<'a>,
        set: &ValueSpec,
        nth: usize,
    ) -> Value {
        let fields = self.plan.facts.declarations.fields_of(class);
        let mut attributes = Vec::new();
        for (step, under) in spec.branches() {
            if let Step::Attribute(name) = step
                && !name.starts_with('_')
                && fields.iter().any(|it| it.name == *name)
                && under.has_goals_within()
                && !under.ids.iter().any(|id| set.ids.contains(id))
            {
                attributes.push((name.clone(), self.value(&under, nth)));
            }
        }
        if attributes.is_empty() { instance } else { Value::with_attributes(spec.name(), instance, attributes) }
    }

    fn is_equated(&self, spec: &ValueSpec) -> bool {
        spec.ids.iter().any(|id| self.equals.contains_key(id))
    }

    /// It has each required key, and the others that the snippet reads unless a goal wants them missing.
    pub(super) fn typed_dictionary(&mut self, ty: &Type, spec: &ValueSpec<'a>, nth: usize) -> Value {
        let declarations = &self.plan.facts.declarations;
        let mut entries = Vec::new();
        for field in declarations.class(ty).map(|class| declarations.fields_of(&class)).unwrap_or_default() {
            let key = Operand::Literal(field.name.as_str().into());
            let read =
                spec.items().keyed().into_iter().chain(spec.calls(&["get", "pop"])).filter(|(own, _)| **own == key);
            let value = read.fold(spec.none(), |all, (_, one)| all.and(&one));
            let is_none = value.wants(&Goal::NONE) && !field.ty.may_hold(&Literal::None);
            let is_unwanted = is_none || value.wants(&Goal::Absent) || spec.wants(&Goal::Lacks(key.clone()));
            let is_wanted = !is_unwanted && (!value.is_empty() || spec.wants(&Goal::Has(key)));
            if is_wanted || field.parameter.as_ref().is_some_and(|it| !it.is_optional) {
                // The result of `get` has no declared type, since that goes by the key.
                let place =
                    if value.declared().is_unknown() && !field.ty.is_unknown() { spec.none() } else { value.clone() };
                let exact =
                    value.exact().filter(|it| place.is_empty() && field.ty.may_hold(it)).cloned().map(Value::from);
                let value = exact.or_else(|| self.value_of_type(&place, &field.ty, &field.name, nth));
                entries.extend(value.map(|value| (field.name.as_str().into(), value)));
            }
        }
        Value::dict(entries)
    }
}

/// The attribute that holds a parameter's argument: the field that the constructor assigns it to, or else one of its
/// name and type.
fn attribute_set_by<'a>(parameter: &Parameter, fields: &[Field], spec: &ValueSpec<'a>) -> ValueSpec<'a> {
    let assigned = fields.iter().filter(|it| it.parameter.as_ref().is_some_and(|it| it.name == parameter.name));
    let names: Vec<String> = assigned.map(|it| it.name.clone()).chain([parameter.name.clone()]).collect();
    let attribute = spec.attributes(&names);
    let is_allowed = |member: &Type| parameter.ty.is_unknown() || parameter.ty.members().contains(member);
    if attribute.declared().members().iter().all(is_allowed) { attribute } else { spec.none() }
}
