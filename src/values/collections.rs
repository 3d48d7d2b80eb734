//! Lists, tuples, sets and dictionaries.

use super::{Builder, Kind, ValueSpec};
use crate::analysis::{Operand, Step, Use};
use crate::context::Value;
use crate::python::Literal;
use crate::types::Type;
use crate::values::knowledge::Suggestion;
use crate::values::plan::Goal;

/// More elements than this are written as a repetition.
const MAX_WRITTEN: usize = 12;
const KEYS: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

impl<'a> ValueSpec<'a> {
    fn as_sequence(&self) -> Self {
        self.closure(|shape| shape.results(&["copy"]))
    }

    /// What is asked of every element, wherever it stands.
    pub fn any_element(&self) -> Self {
        let parts = self.closure(|shape| {
            shape
                .via(|step| matches!(step, Step::Slice(..) | Step::Operator { name: "add" | "or" | "and" | "sub", .. }))
        });
        let within = parts.via(|step| matches!(step, Step::Item(key) if !matches!(key, Operand::Literal(_))));
        let sliced = ValueSpec { ids: parts.ids[self.ids.len()..].to_vec(), ..self.none() }.items();
        parts.each().and(&within).and(&sliced).and(&self.results(&["pop", "popleft"]))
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

    fn holds_stand_ins(&self) -> bool {
        !self.is_empty() && (self.kind().is_stand_in() || self.each().and(&self.items()).holds_stand_ins())
    }
}

impl<'a> Builder<'a> {
    /// The shape of each element of a sequence, which has `usual` of them unless its uses or goals say otherwise.
    pub(super) fn slots(&mut self, shape: &ValueSpec<'a>, usual: usize) -> Vec<ValueSpec<'a>> {
        let shape = &shape.as_sequence();
        let reach = shape.branches().into_iter().map(|(step, _)| match *step {
            Step::Item(Operand::Literal(Literal::Int(index))) | Step::Slice(Some(index), _) if index >= 0 => {
                index as usize + 1
            }
            Step::Item(Operand::Literal(Literal::Int(index))) => index.unsigned_abs() as usize,
            _ => 0,
        });
        let usual = shape.unpacked().unwrap_or(usual.max(reach.max().unwrap_or(0)).min(200) << shape.variant().min(4));
        let (length, any) = (self.length(shape, usual) as i64, shape.any_element());
        (0..length).map(|index| shape.at(index).and(&shape.at(index - length)).and(&any)).collect()
    }

    pub(super) fn elements(&mut self, shape: &ValueSpec<'a>, nth: usize) -> Vec<Value> {
        let any = shape.as_sequence().any_element();
        let usual = match () {
            _ if shape.is_only_added_to() => 0,
            _ if any.clone().and(&shape.items()).holds_stand_ins() || self.nesting > 3 => 1,
            // Numbers beside `[{'height': 20}]` would make a list that nobody has.
            _ if any.is_opaque() && !shape.items().items().is_empty() && shape.items().kind() == Kind::Dict => 1,
            _ => 3,
        };
        let slots = self.slots(shape, usual);
        let stride = slots.len().max(1);
        let mut elements = Vec::new();
        for (index, slot) in slots.iter().enumerate() {
            let nth = if stride > MAX_WRITTEN { index % 3 } else { nth * stride + index };
            elements.push(if slot.is_opaque() && !self.probing {
                self.filler(shape, slot, nth)
            } else {
                self.value(slot, nth)
            });
        }
        let looked_up = shape.calls(&["index", "remove"]).into_iter().map(|(part, _)| part);
        let wanted = shape.goals().filter_map(|goal| if let Goal::Has(part) = goal { Some(part) } else { None });
        for part in wanted.chain(looked_up.filter(|part| !shape.wants(&Goal::Lacks((*part).clone())))) {
            let part = self.operand(part, 0).filter(|part| !elements.iter().any(|own| own.same_as(part)));
            match (part, slots.iter().position(|slot| slot.is_opaque())) {
                (Some(part), Some(_))
                    if any.is_empty()
                        && shape.items().is_empty()
                        && shape.through(&["len"]).is_empty()
                        && part.literal().is_none_or(|it| it.number().is_none()) =>
                {
                    elements.retain(|own| own.literal().is_none_or(|it| it.number().is_none()));
                    elements.push(part);
                }
                (part, _) => elements.extend(part),
            }
        }
        for goal in shape.goals() {
            if let Goal::Lacks(part) = goal
                && let Some(part) = self.operand(part, 0)
            {
                elements.retain(|own| !own.same_as(&part));
            }
        }
        elements
    }

    /// An element of which nothing is asked: like what the container's name or examples suggest, or a number.
    fn filler(&mut self, container: &ValueSpec<'a>, slot: &ValueSpec<'a>, nth: usize) -> Value {
        let example = container.examples().find_map(|example| match example {
            Literal::List(items) | Literal::Tuple(items) if !items.is_empty() => Some(items[nth % items.len()].clone()),
            _ => None,
        });
        match (example, container.suggestion()) {
            (Some(example), _) => example.into(),
            _ if slot.suggestion().is_some() => self.value(slot, nth),
            (_, Some(Suggestion::Many(Some(hint)))) if hint.values().next().is_some() => {
                hint.values().nth(nth % hint.values().count()).unwrap_or(Literal::None).into()
            }
            (_, Some(Suggestion::One(hint))) if hint.ty.item() == Type::List => {
                Literal::List((1..=3).map(|column| Literal::Int(nth as i64 * 3 + column)).collect()).into()
            }
            _ => {
                let value = Value::from(Literal::Int(nth as i64 + 1));
                for &id in &slot.ids {
                    self.kinds.insert(id, Kind::Int);
                    self.values.entry((id, if slot.is_generic(id) { nth } else { 0 })).or_insert_with(|| value.clone());
                }
                value
            }
        }
    }

    pub(super) fn list(&mut self, shape: &ValueSpec<'a>, nth: usize) -> Value {
        let mut elements = self.elements(shape, nth);
        if elements.len() <= MAX_WRITTEN {
            return Value::list(elements);
        }
        let length = Literal::Int(elements.len() as i64).into();
        elements.truncate(1);
        Value::template("$0 * $1", &[Value::list(elements), length])
    }

    pub(super) fn set(&mut self, shape: &ValueSpec<'a>, nth: usize) -> Value {
        Value::set(self.elements(shape, nth).into_iter().filter(Value::is_hashable).collect())
    }

    pub(super) fn dictionary(&mut self, shape: &ValueSpec<'a>, nth: usize, with_default: bool) -> Value {
        let shape = &shape.as_sequence();
        let pairs = shape.results(&["items", "iteritems"]).each().and(&shape.results(&["popitem"]));
        let any_key = shape.each().and(&shape.results(&["keys"]).each()).and(&pairs.at(0));
        let mut any_value = shape.results(&["values"]).each().and(&pairs.at(1));
        let mut named: Vec<(&Operand, ValueSpec)> = Vec::new();
        let wanted = shape.goals().chain(shape.results(&["keys"]).goals().collect::<Vec<_>>());
        let wanted = wanted.filter_map(|goal| if let Goal::Has(key) = goal { Some((key, shape.none())) } else { None });
        for (key, value) in
            shape.items().keyed().into_iter().chain(shape.calls(&["get", "pop", "setdefault"])).chain(wanted)
        {
            let computed = match key {
                Operand::Place(id) => shape.leads_to(*id) || self.is_derived(*id),
                Operand::Typed(_) | Operand::Own(_) => true,
                _ => false,
            };
            match named.iter_mut().find(|(own, _)| *own == key) {
                _ if computed => any_value = any_value.and(&value),
                Some((_, known)) => *known = value.and(known),
                None => named.push((key, value)),
            }
        }
        named.retain(|(key, value)| !value.wants(&Goal::Absent) && !shape.wants(&Goal::Lacks((*key).clone())));

        let mut entries: Vec<(Value, Value)> = Vec::new();
        for (index, (key, value)) in named.into_iter().enumerate() {
            let several = matches!(key, Operand::Place(id) if shape.is_generic(*id));
            for copy in 0..if several { 3 } else { 1 } {
                let Some(key) = self.operand(key, copy).filter(Value::is_hashable) else { continue };
                if !entries.iter().any(|(own, _)| own.same_as(&key)) && (copy == 0 || key.literal().is_some()) {
                    entries.push((key, self.entry(&value.clone().and(&any_value), nth + index + copy)));
                }
            }
        }
        let walked = !any_key.is_empty() || !pairs.is_empty() || !any_value.is_empty();
        let usual = match entries.len() {
            0 if shape.used(&Use::Keywords) && !walked && !shape.wants(&Goal::Truthy) => 0,
            0 if any_value.holds_stand_ins() || any_key.holds_stand_ins() => 1,
            0 if walked || shape.wants(&Goal::Truthy) || shape.branches().is_empty() => 2,
            present => present + usize::from(any_key.has_goals_within()),
        };
        let length = self.length(shape, usual).min(MAX_WRITTEN);
        entries.truncate(length);
        for (copy, index) in (entries.len()..length).enumerate() {
            let suits =
                |key: &Value| !shape.used(&Use::Keywords) || key.literal().is_none_or(|it| it.number().is_none());
            let key = (!any_key.is_opaque()).then(|| self.value(&any_key, copy)).filter(suits);
            let key = key.unwrap_or_else(|| KEYS[index % KEYS.len()].into());
            if key.is_hashable() && !entries.iter().any(|(own, _)| own.same_as(&key)) {
                entries.push((key, self.entry(&any_value, nth + index)));
            }
        }
        if !with_default {
            return Value::dict(entries);
        }
        Value::template(
            "${collections}.defaultdict(lambda: $0, $1)",
            &[self.entry(&any_value, nth), Value::dict(entries)],
        )
    }

    fn entry(&mut self, shape: &ValueSpec<'a>, nth: usize) -> Value {
        if shape.is_opaque() && !self.probing && shape.suggestion().is_none() {
            self.filler(&shape.none(), shape, nth)
        } else {
            self.value(shape, nth)
        }
    }

    /// Whether real code computes the place, so that the prefix cannot know its value.
    fn is_derived(&self, id: crate::analysis::PlaceId) -> bool {
        let places = &self.plan.facts.places;
        places.lineage(id).any(|id| match (&places[id].step, places[id].parent) {
            (Step::Through(_) | Step::Regex { .. }, _) => true,
            (Step::Attribute(_) | Step::Operator { .. } | Step::Slice(..) | Step::Each, Some(parent)) => {
                matches!(
                    self.with_twins(parent).kind(),
                    Kind::Str | Kind::Bytes | Kind::Int | Kind::Float | Kind::Sample(_)
                )
            }
            _ => false,
        })
    }
}
