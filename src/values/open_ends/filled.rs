//! The open ends that a context has a value for.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::{OpenEnd, OpenEnds, Shape};
use crate::analysis::{EntryPoint, ParameterKind, Root};
use crate::context::{Context, Origin, Passing, RECEIVER, Section, Slot, Value};
use crate::values::Kind;

#[derive(Clone, Debug)]
pub struct Filled {
    pub end: OpenEnd,
    pub value: Value,
}

impl Filled {
    /// Whether it is plain data or its JSON, a model's own, or a stand-in where plain data was the first choice.
    pub fn is_replaceable(&self) -> bool {
        let Self { end, value } = self;
        match value.is_stand_in() {
            true => end.usual.is_builtin(),
            false => value.is_data() || value.origin() == Origin::Suggested || matches!(end.shape, Shape::Json { .. }),
        }
    }

    /// Its end, for another value of the same type.
    pub fn end_of_its_kind(&self) -> OpenEnd {
        let kind =
            Kind::of_data(&self.value).unwrap_or(if self.value.is_stand_in() { Kind::Str } else { self.end.usual });
        self.end.narrowed(|it| it.kind() == Some(kind))
    }
}

impl OpenEnds {
    /// Outer values come first. `ran` are the lines of the context's run, which tell methods of one name apart.
    pub fn filled_in(&self, context: &Context, ran: &BTreeSet<u32>) -> Vec<Filled> {
        let is_a_name = |root: &Root| !matches!(root, Root::Argument { .. });
        let slots = context
            .slots()
            .into_iter()
            .map(|slot| Some(Filled { end: self.end_of(&slot, is_a_name)?, value: slot.value }));
        let mut filled: Vec<Filled> = slots.flatten().collect();
        for (root, argument) in self.arguments_in(context, ran) {
            for slot in argument.with_members() {
                let end = self
                    .end_of(&slot, |own| *own == root)
                    .filter(|_| !filled.iter().any(|it| it.value.is(&slot.value)));
                filled.extend(end.map(|end| Filled { end, value: slot.value }));
            }
        }
        filled
    }

    /// What is known of `rows[0]` holds of `rows[1]` too, if nothing is known of that.
    fn end_of(&self, slot: &Slot, has_root: impl Fn(&Root) -> bool) -> Option<OpenEnd> {
        static INDEX: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\[[0-9]+\]").expect("the pattern is valid"));
        let at = |path: &str| {
            self.by_path.get(path)?.iter().map(|&index| &self.named[index]).find(|end| has_root(&end.root))
        };
        let named = at(&slot.path).or_else(|| at(&INDEX.replace_all(&slot.path, "[0]")));
        named.map(|end| OpenEnd { path: slot.path.clone(), ..end.clone() }).or_else(|| self.of_the_world(slot))
    }

    /// What the driver passes for each parameter of the snippet's own functions.
    fn arguments_in(&self, context: &Context, ran: &BTreeSet<u32>) -> Vec<(Root, Slot)> {
        let driver = context.items().filter(|(section, _)| *section == Section::Driver);
        let calls = driver.flat_map(|(_, item)| item.descendants()).filter_map(Value::as_call);
        let mut passed = Vec::new();
        for (callee, arguments) in calls {
            let Some(called) = self.entry_point(callee, ran) else { continue };
            for (position, argument) in arguments.iter().enumerate() {
                let parameter = match &argument.passing {
                    Passing::Positional => {
                        called.parameters.get(position).filter(|it| it.kind == ParameterKind::Positional)
                    }
                    Passing::Keyword(name) => called.parameters.iter().find(|it| it.name == *name),
                    Passing::Sequence | Passing::Mapping => None,
                };
                let bound = argument.value.as_variable().and_then(|name| context.slot(name));
                let value = bound.map_or_else(|| argument.value.clone(), |slot| slot.value);
                let root = |place| self.facts().places.root_of(place).clone();
                passed.extend(parameter.map(|it| (root(it.place), Slot { path: it.name.clone(), value })));
            }
        }
        passed
    }

    fn entry_point(&self, callee: &Value, ran: &BTreeSet<u32>) -> Option<&EntryPoint> {
        let is_named = |it: &&EntryPoint| {
            let name = it.path.rsplit('.').next().filter(|name| !matches!(*name, "" | "__call__"));
            name == callee.last_name().filter(|name| *name != RECEIVER)
        };
        let named = self.facts().entry_points.iter().filter(is_named);
        named.min_by_key(|it| ran.range(it.lines.clone()).next().is_none())
    }
}
