//! The statements of a context.

use super::{Argument, Form, Piece, Value};
use crate::python;

#[derive(Clone, Debug)]
pub enum Item {
    /// `import json`
    Import(Import),
    /// `limit = 3`, `sys.modules['db'] = Stub()`
    Bind { target: Value, value: Value },
    /// `class Order(Stub): pass`
    Class(Class),
    /// `def load(*_): raise KeyError`, with its name and all of its code.
    Function { name: String, code: Value },
    /// `area(3)`, or any other expression.
    Call(Value),
    /// `if not path.exists(): ...`, or any other statement, with the global names that it binds.
    Raw { code: Value, binds: Vec<String> },
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Import {
    /// The module after `from`.
    pub from: Option<String>,
    /// Each dotted name, with its alias.
    pub names: Vec<(String, Option<String>)>,
}

#[derive(Clone, Debug)]
pub struct Class {
    pub name: String,
    pub bases: Vec<Argument>,
    pub members: Vec<Item>,
    /// The white space before each member, which the later lines of a method have to agree with.
    pub(super) indent: String,
}

impl Import {
    /// `import module as alias`, without an alias that says nothing.
    pub fn module(module: &str, alias: &str) -> Self {
        Self { from: None, names: vec![(module.to_owned(), (alias != module).then(|| alias.to_owned()))] }
    }

    /// `from module import member as alias`, likewise.
    pub fn member(module: &str, member: &str, alias: &str) -> Self {
        Self { from: Some(module.to_owned()), ..Self::module(member, alias) }
    }

    /// Each name that it binds, with the full name of what that is.
    pub fn bindings(&self) -> impl Iterator<Item = (&str, String)> {
        self.names.iter().map(|(name, alias)| match (&self.from, alias) {
            (Some(module), alias) => (alias.as_deref().unwrap_or(name), format!("{module}.{name}")),
            (None, Some(alias)) => (alias.as_str(), name.clone()),
            (None, None) => (python::top_level(name), python::top_level(name).to_owned()),
        })
    }
}

impl Item {
    pub fn bind(name: &str, value: Value) -> Self {
        Self::Bind { target: Value::variable(name), value }
    }

    /// `with manager: statement`
    pub fn under(manager: Value, statement: Self) -> Self {
        let binds = statement.binds().into_iter().map(str::to_owned).collect();
        let [opening, colon] = ["with ", ":\n    "].map(|text| Piece::Text(text.to_owned()));
        let pieces = vec![opening, Piece::Value(manager), colon, Piece::Item(statement)];
        Self::Raw { code: Value::new(Form::Code(pieces)), binds }
    }

    /// The name that it defines, if that is all it does.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Import(import) if import.names.len() == 1 => import.bindings().next().map(|(name, _)| name),
            Self::Bind { target, .. } => target.as_variable(),
            Self::Class(Class { name, .. }) | Self::Function { name, .. } => Some(name),
            _ => None,
        }
    }

    /// The variables that it binds in its own scope.
    pub fn binds(&self) -> Vec<&str> {
        match self {
            Self::Import(import) => import.bindings().map(|(name, _)| name).collect(),
            Self::Bind { target, .. } => variables_in(target),
            Self::Raw { binds, .. } => binds.iter().map(String::as_str).collect(),
            _ => self.name().into_iter().collect(),
        }
    }

    /// Whether to run it a second time would add nothing.
    pub(super) fn is_definition(&self) -> bool {
        matches!(self, Self::Import(_) | Self::Class(_) | Self::Function { .. })
    }

    /// The values directly in it, or in its members. A variable that it assigns to is not one.
    pub fn values(&self) -> Vec<&Value> {
        match self {
            Self::Import(_) => Vec::new(),
            Self::Bind { target, value } if target.as_variable().is_some() => vec![value],
            Self::Bind { target, value } => vec![target, value],
            Self::Class(Class { bases, members, .. }) => {
                bases.iter().map(|base| &base.value).chain(members.iter().flat_map(Self::values)).collect()
            }
            Self::Function { code, .. } | Self::Call(code) | Self::Raw { code, .. } => vec![code],
        }
    }

    /// Every value in it, however deep, outer ones first.
    pub fn descendants(&self) -> impl Iterator<Item = &Value> {
        self.values().into_iter().flat_map(Value::descendants)
    }

    /// The variables that it reads.
    pub fn reads(&self) -> impl Iterator<Item = &str> {
        self.descendants().filter_map(Value::as_variable)
    }

    /// The statements directly under it.
    pub fn body(&self) -> Vec<&Self> {
        match self {
            Self::Class(class) => class.members.iter().collect(),
            Self::Function { code, .. } | Self::Raw { code, .. } if let Form::Code(pieces) = code.form() => pieces
                .iter()
                .filter_map(|piece| if let Piece::Item(item) = piece { Some(item) } else { None })
                .collect(),
            _ => Vec::new(),
        }
    }

    /// Itself and every statement under it.
    pub fn statements(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.body().into_iter().flat_map(Self::statements)).collect()
    }

    /// A copy with each of its [values](Self::values) changed, in that order.
    pub(super) fn map(&self, change: &mut dyn FnMut(&Value) -> Value) -> Self {
        match self {
            Self::Import(_) => self.clone(),
            Self::Bind { target, value } => {
                let target = if target.as_variable().is_some() { target.clone() } else { change(target) };
                Self::Bind { target, value: change(value) }
            }
            Self::Class(Class { name, bases, members, indent }) => Self::Class(Class {
                name: name.clone(),
                bases: bases.iter().map(|base| base.map(change)).collect(),
                members: members.iter().map(|member| member.map(change)).collect(),
                indent: indent.clone(),
            }),
            Self::Function { name, code } => Self::Function { name: name.clone(), code: change(code) },
            Self::Call(call) => Self::Call(change(call)),
            Self::Raw { code, binds } => Self::Raw { code: change(code), binds: binds.clone() },
        }
    }
}

/// The `a` and `b` of the target `a, (b, c.d)`.
fn variables_in(target: &Value) -> Vec<&str> {
    match target.form() {
        Form::Name(name) => vec![name],
        Form::Attribute(..) | Form::Subscript(..) => Vec::new(),
        _ => target.children().into_iter().flat_map(variables_in).collect(),
    }
}
