//! The ways through a tree of values: to look at each, and to make a copy with some changed.

use super::value::Definition;
use super::{Argument, Form, Piece, Value};

impl Value {
    /// The values directly in it, in the order in which they are written.
    pub fn children(&self) -> Vec<&Self> {
        match self.form() {
            Form::Literal(..) | Form::Name(_) | Form::Unparsed(_) | Form::Pending(Definition::Need(_)) => Vec::new(),
            Form::Attribute(only, _) | Form::Pending(Definition::Failing(only)) => vec![only],
            Form::Subscript(owner, key) => vec![owner, key],
            Form::Choice(parts) => parts.iter().collect(),
            Form::Collection(_, items) => items.iter().collect(),
            Form::Dict(pairs) => pairs.iter().flat_map(|(key, value)| [key, value]).collect(),
            Form::Call(callee, arguments) => [callee].into_iter().chain(arguments.iter().map(|it| &it.value)).collect(),
            Form::Lambda(parameters, body) => parameters.iter().flat_map(Piece::values).chain([body]).collect(),
            Form::Format(pieces) | Form::Code(pieces) => pieces.iter().flat_map(Piece::values).collect(),
            Form::Pending(Definition::Class { bases, members }) => {
                bases.iter().chain(members.iter().map(|(_, value)| value)).collect()
            }
            Form::Pending(Definition::WithAttributes(instance, attributes)) => {
                [instance].into_iter().chain(attributes.iter().map(|(_, value)| value)).collect()
            }
        }
    }

    /// Itself and all that is in it, outer values first.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children().into_iter().rev());
            Some(next)
        })
    }

    /// Itself and what it is a call or an attribute of: `a(1).b()`, `a(1).b`, `a(1)`, `a`.
    pub fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |link| match link.form() {
            Form::Call(inner, _) | Form::Attribute(inner, _) => Some(inner),
            _ => None,
        })
    }

    /// A copy with each of its [children](Self::children) changed, in that order.
    pub(super) fn map(&self, change: &mut dyn FnMut(&Self) -> Self) -> Self {
        let mut each_piece = |pieces: &[Piece]| pieces.iter().map(|piece| piece.map(change)).collect();
        let form = match self.form() {
            Form::Lambda(parameters, body) => Form::Lambda(each_piece(parameters), change(body)),
            Form::Format(pieces) => Form::Format(each_piece(pieces)),
            Form::Code(pieces) => Form::Code(each_piece(pieces)),
            Form::Attribute(owner, name) => Form::Attribute(change(owner), name.clone()),
            Form::Subscript(owner, key) => Form::Subscript(change(owner), change(key)),
            Form::Choice(parts) => Form::Choice(parts.each_ref().map(change)),
            Form::Collection(brackets, items) => Form::Collection(*brackets, items.iter().map(change).collect()),
            Form::Dict(pairs) => Form::Dict(pairs.iter().map(|(key, value)| (change(key), change(value))).collect()),
            Form::Call(callee, arguments) => {
                Form::Call(change(callee), arguments.iter().map(|argument| argument.map(change)).collect())
            }
            Form::Pending(Definition::Failing(error)) => Form::Pending(Definition::Failing(change(error))),
            Form::Pending(Definition::Class { bases, members }) => Form::Pending(Definition::Class {
                bases: bases.iter().map(&mut *change).collect(),
                members: members.iter().map(|(name, value)| (name.clone(), change(value))).collect(),
            }),
            Form::Pending(Definition::WithAttributes(instance, attributes)) => {
                let instance = change(instance);
                let attributes = attributes.iter().map(|(name, value)| (name.clone(), change(value)));
                Form::Pending(Definition::WithAttributes(instance, attributes.collect()))
            }
            form @ (Form::Literal(..) | Form::Name(_) | Form::Unparsed(_) | Form::Pending(Definition::Need(_))) => {
                form.clone()
            }
        };
        self.in_form(form)
    }

    /// A copy in which each value that has a replacement is exchanged for that.
    pub fn substituted(&self, replacement: &dyn Fn(&Self) -> Option<Self>) -> Self {
        replacement(self).unwrap_or_else(|| self.map(&mut |child| child.substituted(replacement)))
    }
}

impl Piece {
    fn values(&self) -> Vec<&Value> {
        match self {
            Self::Text(_) => Vec::new(),
            Self::Value(value) => vec![value],
            Self::Item(item) => item.values(),
        }
    }

    fn map(&self, change: &mut dyn FnMut(&Value) -> Value) -> Self {
        match self {
            Self::Text(text) => Self::Text(text.clone()),
            Self::Value(value) => Self::Value(change(value)),
            Self::Item(item) => Self::Item(item.map(change)),
        }
    }
}

impl Argument {
    pub(super) fn map(&self, change: &mut dyn FnMut(&Value) -> Value) -> Self {
        Self { passing: self.passing.clone(), value: change(&self.value) }
    }
}
