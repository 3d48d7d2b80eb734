//! Python values as data, before they have names or imports.

use std::rc::Rc;

use crate::python::Literal;

/// Cloning shares the value: one that is used twice is written once, and is the same object in Python.
#[derive(Clone, Debug)]
pub struct Value(pub(super) Rc<Form>);

#[derive(Debug)]
pub(super) enum Form {
    Literal(Literal),
    Code(Vec<Piece>),
    /// `class(field=value, ...)`
    Object {
        name: String,
        class: Value,
        fields: Vec<(String, Value)>,
    },
    Class {
        name: String,
        bases: Vec<Value>,
        members: Vec<(String, Value)>,
    },
    /// A function that raises, which a lambda cannot.
    Failing {
        name: String,
        error: Value,
    },
}

#[derive(Debug)]
pub(super) enum Piece {
    Text(String),
    /// A module to import or a helper to define.
    Need(String),
    Value(Value),
}

impl<T: Into<Literal>> From<T> for Value {
    fn from(literal: T) -> Self {
        Self(Rc::new(Form::Literal(literal.into())))
    }
}

impl Value {
    /// Code in which `$0` to `$9` are the given values, and `${name}` is a module or one of the helpers. The
    /// template must be partex's own text or an identifier: anything from outside goes in as a value.
    pub fn template(mut template: &str, values: &[Value]) -> Self {
        let mut pieces = Vec::new();
        while let Some((text, rest)) = template.split_once('$') {
            pieces.push(Piece::Text(text.to_owned()));
            template = match rest.strip_prefix('{').and_then(|open| open.split_once('}')) {
                Some((name, rest)) => {
                    pieces.push(Piece::Need(name.to_owned()));
                    rest
                }
                None => {
                    let mut letters = rest.chars();
                    let index = letters.next().and_then(|digit| digit.to_digit(10));
                    pieces.extend(index.and_then(|index| values.get(index as usize)).cloned().map(Piece::Value));
                    letters.as_str()
                }
            };
        }
        pieces.push(Piece::Text(template.to_owned()));
        Self(Rc::new(Form::Code(pieces)))
    }

    pub fn code(template: &str) -> Self {
        Self::template(template, &[])
    }

    /// The template with this value for `$0`.
    pub fn within(self, template: &str) -> Self {
        Self::template(template, &[self])
    }

    /// The items between two brackets, with commas.
    pub fn joined(open: &str, items: impl IntoIterator<Item = Value>, close: &str) -> Self {
        let mut pieces = vec![Piece::Text(open.to_owned())];
        for item in items {
            if pieces.len() > 1 {
                pieces.push(Piece::Text(", ".to_owned()));
            }
            pieces.push(Piece::Value(item));
        }
        pieces.push(Piece::Text(close.to_owned()));
        Self(Rc::new(Form::Code(pieces)))
    }

    pub fn list(items: Vec<Value>) -> Self {
        Self::joined("[", items, "]")
    }

    pub fn tuple(items: Vec<Value>) -> Self {
        let close = if items.len() == 1 { ",)" } else { ")" };
        Self::joined("(", items, close)
    }

    pub fn dict(entries: Vec<(Value, Value)>) -> Self {
        Self::joined("{", entries.into_iter().map(|(key, value)| Self::template("$0: $1", &[key, value])), "}")
    }

    /// `name` is what to call it if it needs a variable.
    pub fn object(name: &str, class: Value, fields: Vec<(String, Value)>) -> Self {
        Self(Rc::new(Form::Object { name: name.to_owned(), class, fields }))
    }

    pub fn class(name: &str, bases: Vec<Value>, members: Vec<(String, Value)>) -> Self {
        Self(Rc::new(Form::Class { name: name.to_owned(), bases, members }))
    }

    pub fn failing(name: &str, error: Value) -> Self {
        Self(Rc::new(Form::Failing { name: name.to_owned(), error }))
    }

    pub fn literal(&self) -> Option<&Literal> {
        match &*self.0 {
            Form::Literal(literal) => Some(literal),
            _ => None,
        }
    }

    pub fn is_class(&self) -> bool {
        matches!(*self.0, Form::Class { .. })
    }

    /// Whether it is code that starts with this text.
    pub fn starts_with(&self, start: &str) -> bool {
        matches!(&*self.0, Form::Code(pieces) if matches!(pieces.first(), Some(Piece::Text(text)) if text.starts_with(start)))
    }

    /// False for a list, dictionary or set, and a tuple that holds one.
    pub fn is_hashable(&self) -> bool {
        match self.literal() {
            Some(literal) => literal.is_hashable(),
            None if self.starts_with("(") => self.parts().all(Value::is_hashable),
            None => !["[", "{", "set("].iter().any(|start| self.starts_with(start)),
        }
    }

    /// Whether it is or holds a made-up object, function or class.
    pub fn is_made_up(&self) -> bool {
        match &*self.0 {
            Form::Literal(_) => false,
            Form::Code(_) => self.starts_with("lambda") || self.parts().any(Value::is_made_up),
            _ => true,
        }
    }

    /// Whether the two would be written alike, as far as that is cheap to tell.
    pub fn same_as(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0) || self.literal().is_some_and(|own| other.literal() == Some(own))
    }

    pub(super) fn parts(&self) -> Box<dyn Iterator<Item = &Value> + '_> {
        match &*self.0 {
            Form::Literal(_) => Box::new(std::iter::empty()),
            Form::Code(pieces) => Box::new(pieces.iter().filter_map(|piece| match piece {
                Piece::Value(value) => Some(value),
                _ => None,
            })),
            Form::Object { class, fields, .. } => Box::new(fields.iter().map(|(_, value)| value).chain([class])),
            Form::Class { bases, members, .. } => Box::new(members.iter().map(|(_, value)| value).chain(bases)),
            Form::Failing { error, .. } => Box::new(std::iter::once(error)),
        }
    }
}
