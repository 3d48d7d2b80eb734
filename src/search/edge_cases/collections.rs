//! The edge cases of a list, a tuple, a set or a dictionary, whatever its elements are.

use std::cmp::Ordering;

use super::table::EdgeKind;
use super::{EdgeCases, Ranked};
use crate::context::{Brackets, Form, Value};
use crate::python::{self, Literal};
use crate::types::Type;
use crate::values::Input;

/// How many fields of an element are each tied in turn, and how many keys are each left out.
const MAX_FIELDS: usize = 4;
const MAX_OMISSIONS: usize = 8;
/// How many elements of an assorted collection are edge cases.
const ASSORTED: usize = 4;
const MAX_LENGTH: f64 = 40.0;

type Entries = Vec<(Value, Value)>;

impl EdgeCases<'_> {
    pub(super) fn of_sequence(&self, input: &Input, brackets: Brackets, items: &[Value]) -> Ranked {
        let (Some(first), false) = (items.first(), input.has_a_fixed_length()) else { return Vec::new() };
        let members = first.members().into_iter().map(|(_, member)| member);
        let fields: Vec<&Value> = members.filter(|it| !self.constants_in(it).is_empty()).collect();
        let ties = fields.iter().copied().take(if fields.len() > 1 { MAX_FIELDS } else { 0 });
        let sized = |length| items.iter().cycle().take(length).cloned().collect();
        let shapes: [(_, Vec<Vec<Value>>); 8] = [
            (EdgeKind::Empty, vec![Vec::new()]),
            (EdgeKind::Unsorted, vec![self.unsorted(first, None)]),
            (EdgeKind::Single, vec![vec![first.clone()]]),
            (EdgeKind::Assorted, vec![[self.assorted(first), items.to_vec()].concat()]),
            (EdgeKind::Tied, ties.map(|tied| self.unsorted(first, Some(tied))).chain(alike(first)).collect()),
            (EdgeKind::Duplicated, vec![[items, &items[..1], &items[..1]].concat()]),
            (EdgeKind::Reversed, vec![items.iter().rev().cloned().collect()]),
            (EdgeKind::AsLongAsAConstant, self.lengths(input, MAX_LENGTH).map(sized).collect()),
        ];
        let written = |items| input.value().in_form(Form::Collection(brackets, items));
        let ranked = |(kind, shapes): (_, Vec<_>)| self.cues.ranking(kind, shapes.into_iter().map(written));
        let mut all: Ranked = shapes.into_iter().flat_map(ranked).collect();
        if brackets == Brackets::List {
            let is_hashable = || items.iter().all(|it| it.literal().is_some());
            let others = [
                (EdgeKind::Tuple, input.takes_a_tuple(self.code).then(|| Value::tuple(items.to_vec()))),
                (EdgeKind::Set, (input.takes_a_set() && is_hashable()).then(|| Value::set(items.to_vec()))),
                (
                    EdgeKind::Iterator,
                    input.takes_an_iterator(self.code).then(|| written(items.to_vec()).within("iter($0)")),
                ),
            ];
            all.extend(others.into_iter().flat_map(|(kind, other)| self.cues.ranking(kind, other)));
        }
        all
    }

    pub(super) fn of_dictionary(&self, input: &Input, pairs: &[(Value, Value)]) -> Ranked {
        let required = input.required_keys();
        let is_optional = |key: &Value| !required.iter().flatten().any(|it| key.text().as_ref() == Some(it));
        let without = |key: &Value| pairs.iter().filter(|(own, _)| !own.is(key)).cloned().collect();
        let keys = pairs.iter().map(|(key, _)| key).filter(|key| is_optional(key)).take(MAX_OMISSIONS);
        let (tolerated, counted_on): (Vec<_>, Vec<_>) = keys.partition(|key| input.may_lack(key));
        let mut shapes: Vec<(_, Vec<Entries>)> = vec![
            (EdgeKind::Empty, Vec::from_iter((tolerated.len() == pairs.len()).then(Vec::new))),
            (EdgeKind::AbsentKey, tolerated.into_iter().map(without).collect()),
            (EdgeKind::AbsentRequiredKey, counted_on.into_iter().map(without).collect()),
        ];
        if let (Some((key, value)), None) = (pairs.last(), &required)
            && let Some(keys) = self.further_keys(input, key, pairs)
        {
            let with = |values: [Value; 2]| pairs.iter().cloned().chain(keys.clone().into_iter().zip(values)).collect();
            let differing = with([Ordering::Greater, Ordering::Less].map(|way| self.shifted(value, way, None)));
            if input.is_walked() {
                let tied = [key].into_iter().chain(&keys).map(|key| (key.clone(), value.clone())).collect();
                shapes.extend([(EdgeKind::Unsorted, vec![differing]), (EdgeKind::Tied, vec![tied])]);
            } else {
                shapes.push((EdgeKind::FurtherKey, vec![differing]));
            }
        }
        if let (Some((_, value)), None) = (pairs.last(), &required) {
            let with = |key: &Literal| [pairs, &[(key.clone().into(), value.clone())]].concat();
            shapes.push((EdgeKind::ClashingKey, self.clashing_keys(input, pairs).map(with).collect()));
        }
        if pairs.is_empty() && input.holds_anything() {
            // Two such have the same key, and tell by its value which of them it came from.
            let entry = ("key".into(), input.slot.path.as_str().into());
            shapes.push((EdgeKind::Single, vec![vec![entry]]));
        }
        let written = |pairs| input.value().in_form(Form::Dict(pairs));
        shapes.into_iter().flat_map(|(kind, shapes)| self.cues.ranking(kind, shapes.into_iter().map(written))).collect()
    }

    /// One that sorts after this key and one that sorts before it, if the dictionary has neither and may have both.
    fn further_keys(&self, input: &Input, key: &Value, pairs: &[(Value, Value)]) -> Option<[Value; 2]> {
        let further = |way| {
            let other = beyond(key.literal()?, way).filter(|it| input.declared().item().may_hold(it))?;
            pairs.iter().all(|(own, _)| own.literal() != Some(&other)).then(|| Value::from(other))
        };
        Some([further(Ordering::Greater)?, further(Ordering::Less)?]).filter(|_| !input.is_spread())
    }

    /// The `'timeout'` of `{'timeout': 5, **options}`.
    fn clashing_keys(&self, input: &Input, pairs: &[(Value, Value)]) -> impl Iterator<Item = &Literal> {
        let is_merged = input.is_spread() || input.is_walked();
        let is_a_name = |it: &&Literal| matches!(it, Literal::Str(text) if python::is_identifier(text));
        let is_further = move |it: &Literal| {
            pairs.iter().all(|(key, _)| key.literal().is_some_and(|key| key != it && key.type_name() == it.type_name()))
        };
        let names = self.cues.constants.iter().filter(is_a_name);
        names.filter(move |it| is_merged && is_further(it) && !input.is_asked_for(it)).take(MAX_FIELDS)
    }

    /// The constants in an element, which may be one itself.
    fn constants_in(&self, element: &Value) -> Vec<&Input<'_>> {
        let as_input = |value: &Value| self.inputs.all.iter().find(|input| input.value().is(value));
        element.descendants().filter(|it| it.literal().is_some()).filter_map(as_input).collect()
    }

    /// An element, a greater one and a lesser one, so that neither way of sorting leaves them as they are.
    fn unsorted(&self, element: &Value, tied: Option<&Value>) -> Vec<Value> {
        let others = [Ordering::Greater, Ordering::Less].map(|way| self.shifted(element, way, tied));
        [element.clone()].into_iter().chain(others).collect()
    }

    /// An element with each field moved one way, but for the tied one and those that the code looks for by name.
    fn shifted(&self, element: &Value, way: Ordering, tied: Option<&Value>) -> Value {
        let is_sought = |it: &Literal| it.text().is_some() && self.constants.contains(it);
        self.with_fields(element, |field, present| {
            let is_kept = tied.is_some_and(|it| it.descendants().any(|it| it.is(field.value()))) || is_sought(present);
            beyond(present, way).filter(|it| !is_kept && field.declared().may_hold(it))
        })
    }

    /// Copies of an element, in each of which the fields have their next edge case.
    fn assorted(&self, element: &Value) -> Vec<Value> {
        let copy = |nth| {
            self.with_fields(element, |field, present| Some(self.of_constant(field, present).into_iter().nth(nth)?.1))
        };
        (0..ASSORTED).map(copy).collect()
    }

    fn with_fields(&self, element: &Value, change: impl Fn(&Input, &Literal) -> Option<Literal>) -> Value {
        let fields = self.constants_in(element);
        element.substituted(&|value| {
            let field = fields.iter().find(|field| field.value().is(value))?;
            Some(value.in_form(Form::Literal(change(field, value.literal()?)?, None)))
        })
    }
}

/// Constants that tie under the usual keys, which are `abs`, `len` and `str.lower`.
fn alike(element: &Value) -> Option<Vec<Value>> {
    let all = match element.literal().filter(|_| !matches!(element.declared(), Type::Literal(_)))? {
        Literal::Int(_) => [2, -2, 3, -3].map(Literal::Int),
        Literal::Str(text) if text.chars().all(char::is_alphabetic) => ["fig", "yam", "Fig", "Yam"].map(Literal::from),
        _ => return None,
    };
    Some(all.into_iter().map(|it| element.in_form(Form::Literal(it, None))).collect())
}

/// A constant of the same form that sorts after this one, or before it.
fn beyond(constant: &Literal, way: Ordering) -> Option<Literal> {
    let pick = |after: i8, before: i8| if way.is_gt() { after } else { before };
    Some(match constant {
        Literal::Int(number) => Literal::Int(number.checked_add(pick(3, -1).into())?),
        Literal::Float(number) => Literal::Float(number + f64::from(pick(5, -1)) / 4.0),
        Literal::Str(text) if text.chars().all(char::is_alphabetic) => if way.is_gt() { "zoe" } else { "Abe" }.into(),
        // A date stays one, and a host stays the harmless one that it is.
        Literal::Str(text) => {
            let is_inner = |it: char| matches!(it, '1'..='8' | 'b'..='y');
            let own = text.split("example.invalid").next().filter(|it| !it.contains("://"))?;
            let at = own.rfind(|it: char| it.is_ascii_digit() && is_inner(it)).or_else(|| own.find(is_inner))?;
            let moved = char::from(text.as_bytes()[at].checked_add_signed(pick(1, -1))?);
            Literal::Str(format!("{}{moved}{}", &text[..at], &text[at + 1..]))
        }
        _ => return None,
    })
}
