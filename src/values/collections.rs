//! Lists, tuples, sets and dictionaries.

use super::{Builder, Kind, ValueSpec};
use crate::analysis::{Operand, Step, Use};
use crate::context::Value;
use crate::python::Literal;
use crate::types::Type;
use crate::values::knowledge::NameHint;
use crate::values::plan::Goal;

/// More elements than this are written as a repetition.
const MAX_WRITTEN: usize = 12;
const KEYS: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

impl<'a> ValueSpec<'a> {
    fn as_sequence(&self) -> Self {
        self.closure(|spec| spec.results(&["copy"]))
    }

    /// What is asked of every element, wherever it stands.
    pub fn any_element(&self) -> Self {
        let parts = self.closure(|spec| {
            spec.via(|step| matches!(step, Step::Slice(..) | Step::Operator { name: "add" | "or" | "and" | "sub", .. }))
        });
        let within = parts.via(|step| matches!(step, Step::Item(key) if !matches!(key, Operand::Literal(_))));
        let sliced = ValueSpec { ids: parts.ids[self.ids.len()..].to_vec(), ..self.none() }.items();
        // Each element of a stack comes to be its last.
        let popped = self.results(&["pop", "popleft"]);
        let tops = if popped.is_empty() { self.none() } else { self.at(-1) };
        parts.each().and(&within).and(&sliced).and(&popped).and(&tops)
    }

    fn is_only_added_to(&self) -> bool {
        let adds =
            |step: &Step| matches!(step, Step::Attribute(name) if matches!(name.as_str(), "append" | "extend" | "add"));
        let branches = self.branches();
        !branches.is_empty()
            && branches.iter().all(|(step, _)| adds(step))
            && self.uses().next().is_none()
            && !self.has_goals_within()
    }

    fn holds_objects(&self) -> bool {
        let is_an_object = |kind: Kind| kind.is_stand_in() || kind == Kind::Instance;
        !self.is_empty() && (is_an_object(self.kind()) || self.each().and(&self.items()).holds_objects())
    }

    /// The type that is declared for what a step leads to, though the snippet may never take it.
    pub(super) fn declared_after(&self, step: &Step) -> Type {
        if self.declared().is_unknown() {
            return Type::Unknown;
        }
        let (readings, kind) = (self.wanted_readings(), self.kind());
        let chosen = readings.iter().find(|it| it.kind == kind);
        chosen.map_or(Type::Unknown, |it| self.plan.facts.type_after(&it.ty, step))
    }

    /// That of `tuple[int, str]`.
    fn declared_length(&self) -> Option<usize> {
        let readings = self.wanted_readings();
        let tuple = readings.iter().find(|it| it.kind == Kind::Tuple && matches!(it.ty, Type::Generic(_)));
        tuple
            .filter(|it| *it.ty.origin() == Type::Tuple && self.kind() == Kind::Tuple)
            .map(|it| it.ty.arguments().len())
    }
}

impl<'a> Builder<'a> {
    /// The spec of each element of a sequence, which has `usual` of them unless its uses or goals say otherwise.
    pub(super) fn element_specs(&mut self, spec: &ValueSpec<'a>, usual: usize) -> Vec<ValueSpec<'a>> {
        let spec = &spec.as_sequence();
        let reach = spec.branches().into_iter().map(|(step, _)| match *step {
            Step::Item(Operand::Literal(Literal::Int(index))) | Step::Slice(Some(index), _) if index >= 0 => {
                index as usize + 1
            }
            Step::Item(Operand::Literal(Literal::Int(index))) => index.unsigned_abs() as usize,
            _ => 0,
        });
        let usual = spec.unpacked().unwrap_or(usual.max(reach.max().unwrap_or(0)).min(200) << spec.variant().min(4));
        let length = spec.declared_length().unwrap_or_else(|| self.length(spec, usual));
        let (length, any) = (length as i64, spec.any_element());
        (0..length).map(|index| spec.at(index).and(&spec.at(index - length)).and(&any)).collect()
    }

    pub(super) fn elements(&mut self, spec: &ValueSpec<'a>, nth: usize) -> Vec<Value> {
        let any = spec.as_sequence().any_element();
        let usual = match () {
            _ if spec.is_only_added_to() => 0,
            _ if self.nesting > 3 => 1,
            _ if any.clone().and(&spec.items()).holds_objects() => 2,
            _ if matches!(spec.declared_after(&Step::Each), Type::Named(_) | Type::Generic(_)) => 2,
            // Numbers beside `[{'height': 20}]` would make a list that nobody has.
            _ if any.is_opaque() && !spec.items().items().is_empty() && spec.items().kind() == Kind::Dict => 1,
            _ => 3,
        };
        let specs = self.element_specs(spec, usual);
        let stride = specs.len().max(1);
        let mut elements = Vec::new();
        for (index, element) in specs.iter().enumerate() {
            let nth = if stride > MAX_WRITTEN { index % 3 } else { nth * stride + index };
            let declared = spec.declared_after(&Step::Item(Operand::Literal(Literal::Int(index as i64))));
            // Each element of a `tuple[int, str]` has a type of its own, which a loop over them does not know.
            let own = spec.declared_length().map(|_| spec.at(index as i64).and(&spec.at(index as i64 - stride as i64)));
            elements.push(match own.as_ref().unwrap_or(element) {
                element if !declared.is_unknown() => match self.value_of_type(element, &declared, spec.name(), nth) {
                    Some(value) => value,
                    None => self.object(element, nth),
                },
                element if element.is_opaque() && !self.probing => self.filler(spec, element, nth),
                element => self.value(element, nth),
            });
        }
        if spec.declared_length().is_some() {
            return elements;
        }
        let item = spec.declared_after(&Step::Each);
        let looked_up = spec.calls(&["index", "remove"]).into_iter().map(|(part, _)| part);
        let wanted = spec.goals().filter_map(|goal| if let Goal::Has(part) = goal { Some(part) } else { None });
        for part in wanted.chain(looked_up.filter(|part| !spec.wants(&Goal::Lacks((*part).clone())))) {
            let part = self
                .operand(part, 0)
                .filter(|part| may_be(part, &item) && !elements.iter().any(|own| own.same_as(part)));
            match (part, specs.iter().position(|element| element.is_opaque())) {
                (Some(part), Some(_))
                    if any.is_empty()
                        && item.is_unknown()
                        && spec.items().is_empty()
                        && spec.through(&["len"]).is_empty()
                        && part.literal().is_none_or(|it| it.number().is_none()) =>
                {
                    elements.retain(|own| own.literal().is_none_or(|it| it.number().is_none()));
                    elements.push(part);
                }
                (part, _) => elements.extend(part),
            }
        }
        for goal in spec.goals() {
            if let Goal::Lacks(part) = goal
                && let Some(part) = self.operand(part, 0)
            {
                elements.retain(|own| !own.same_as(&part));
            }
        }
        elements
    }

    /// An element of which nothing is asked: like what the container's name or examples suggest, or a number.
    fn filler(&mut self, container: &ValueSpec<'a>, element: &ValueSpec<'a>, nth: usize) -> Value {
        let example = container.examples().find_map(|example| match example {
            Literal::List(items) | Literal::Tuple(items) if !items.is_empty() => Some(items[nth % items.len()].clone()),
            _ => None,
        });
        match (example, container.name_hint()) {
            (Some(example), _) => example.into(),
            _ if element.name_hint().is_some() => self.value(element, nth),
            (_, Some(NameHint::Many(Some(hint)))) if hint.values().next().is_some() => {
                hint.values().nth(nth % hint.values().count()).unwrap_or(Literal::None).into()
            }
            (_, Some(NameHint::One(hint))) if hint.ty.item() == Type::List => {
                Literal::List((1..=3).map(|column| Literal::Int(nth as i64 * 3 + column)).collect()).into()
            }
            _ => {
                let value = Value::from(Literal::Int(nth as i64 + 1));
                for &id in &element.ids {
                    self.kinds.insert(id, Kind::Int);
                    self.values
                        .entry((id, if element.is_repeated(id) { nth } else { 0 }))
                        .or_insert_with(|| value.clone());
                }
                value
            }
        }
    }

    pub(super) fn list(&mut self, spec: &ValueSpec<'a>, nth: usize) -> Value {
        let mut elements = self.elements(spec, nth);
        if elements.len() <= MAX_WRITTEN {
            return Value::list(elements);
        }
        let length = Literal::Int(elements.len() as i64).into();
        elements.truncate(1);
        Value::template("$0 * $1", &[Value::list(elements), length])
    }

    pub(super) fn set(&mut self, spec: &ValueSpec<'a>, nth: usize) -> Value {
        Value::set(self.elements(spec, nth).into_iter().filter(Value::is_hashable).collect())
    }

    pub(super) fn dictionary(&mut self, spec: &ValueSpec<'a>, nth: usize) -> Value {
        self.dictionary_and_any_value(spec, nth).0
    }

    pub(super) fn default_dictionary(&mut self, spec: &ValueSpec<'a>, nth: usize) -> Value {
        let (dictionary, any_value) = self.dictionary_and_any_value(spec, nth);
        Value::template(
            "${collections}.defaultdict(lambda: $0, $1)",
            &[self.dictionary_value(spec, &any_value, nth), dictionary],
        )
    }

    /// A dictionary, and what is asked of every value in it, whatever the key.
    fn dictionary_and_any_value(&mut self, spec: &ValueSpec<'a>, nth: usize) -> (Value, ValueSpec<'a>) {
        let spec = &spec.as_sequence();
        let pairs = spec.results(&["items", "iteritems"]).each().and(&spec.results(&["popitem"]));
        let any_key = spec.each().and(&spec.results(&["keys"]).each()).and(&pairs.at(0));
        let mut any_value = spec.results(&["values"]).each().and(&pairs.at(1));
        let mut named: Vec<(&Operand, ValueSpec)> = Vec::new();
        let wanted = spec.goals().chain(spec.results(&["keys"]).goals().collect::<Vec<_>>());
        let wanted = wanted.filter_map(|goal| if let Goal::Has(key) = goal { Some((key, spec.none())) } else { None });
        for (key, value) in
            spec.items().keyed().into_iter().chain(spec.calls(&["get", "pop", "setdefault"])).chain(wanted)
        {
            let computed = match key {
                Operand::Place(id) => spec.leads_to(*id) || self.is_derived(*id),
                Operand::Typed(_) | Operand::Own(_) => true,
                _ => false,
            };
            match named.iter_mut().find(|(own, _)| *own == key) {
                _ if computed => any_value = any_value.and(&value),
                Some((_, known)) => *known = value.and(known),
                None => named.push((key, value)),
            }
        }
        let (key_type, value_type) =
            (spec.declared_after(&Step::Each), spec.declared_after(&Step::Item(Operand::UNKNOWN)));
        // For `get` to give `None`, a `dict[str, int]` must lack the key.
        named.retain(|(_, value)| !value.wants(&Goal::NONE) || value_type.may_hold(&Literal::None));
        named.retain(|(key, value)| !value.wants(&Goal::Absent) && !spec.wants(&Goal::Lacks((*key).clone())));

        let mut entries: Vec<(Value, Value)> = Vec::new();
        for (index, (key, value)) in named.into_iter().enumerate() {
            let several = matches!(key, Operand::Place(id) if spec.is_repeated(*id));
            for copy in 0..if several { 3 } else { 1 } {
                let Some(key) = self.operand(key, copy).filter(|it| it.is_hashable() && may_be(it, &key_type)) else {
                    continue;
                };
                if !entries.iter().any(|(own, _)| own.same_as(&key)) && (copy == 0 || key.literal().is_some()) {
                    entries
                        .push((key, self.dictionary_value(spec, &value.clone().and(&any_value), nth + index + copy)));
                }
            }
        }
        let walked = !any_key.is_empty() || !pairs.is_empty() || !any_value.is_empty();
        let usual = match entries.len() {
            0 if spec.used(&Use::Keywords) && !walked && !spec.wants(&Goal::Truthy) => 0,
            0 if any_value.holds_objects() || any_key.holds_objects() => 1,
            0 if walked || spec.wants(&Goal::Truthy) || spec.is_leaf() => 2,
            present => present + usize::from(any_key.has_goals_within()),
        };
        let length = self.length(spec, usual).min(MAX_WRITTEN);
        entries.truncate(length);
        for (copy, index) in (entries.len()..length).enumerate() {
            let suits =
                |key: &Value| !spec.used(&Use::Keywords) || key.literal().is_none_or(|it| it.number().is_none());
            let key = match key_type {
                _ if !any_key.is_opaque() => Some(self.value(&any_key, copy)).filter(suits),
                Type::Unknown | Type::Str => None,
                _ => self.value_of_type(&any_key, &key_type, "key", copy),
            };
            let key = key.unwrap_or_else(|| KEYS[index % KEYS.len()].into());
            if key.is_hashable() && !entries.iter().any(|(own, _)| own.same_as(&key)) {
                entries.push((key, self.dictionary_value(spec, &any_value, nth + index)));
            }
        }
        (Value::dict(entries), any_value)
    }

    fn dictionary_value(&mut self, dictionary: &ValueSpec<'a>, spec: &ValueSpec<'a>, nth: usize) -> Value {
        let declared = dictionary.declared_after(&Step::Item(Operand::UNKNOWN));
        if !declared.is_unknown() {
            self.value_of_type(spec, &declared, dictionary.name(), nth).unwrap_or_else(|| self.object(spec, nth))
        } else if spec.is_opaque() && !self.probing && spec.name_hint().is_none() {
            self.filler(&spec.none(), spec, nth)
        } else {
            self.value(spec, nth)
        }
    }

    /// Whether real code computes the place, so that the prefix cannot know its value.
    fn is_derived(&self, id: crate::analysis::PlaceId) -> bool {
        let places = &self.plan.facts.places;
        places.lineage(id).any(|id| match (&places[id].step, places[id].parent) {
            (Step::Through(_) | Step::Regex { .. }, _) => true,
            (Step::Attribute(_) | Step::Operator { .. } | Step::Slice(..) | Step::Each, Some(parent)) => {
                matches!(
                    self.with_other_calls(parent).kind(),
                    Kind::Str | Kind::Bytes | Kind::Int | Kind::Float | Kind::Sample(_)
                )
            }
            _ => false,
        })
    }
}

fn may_be(value: &Value, ty: &Type) -> bool {
    value.constant().is_none_or(|constant| ty.may_hold(&constant))
}
