//! Python values as trees, each of which knows where it came from.

use std::rc::Rc;

use super::Item;
use super::idioms::IDIOMS;
use crate::python::{self, Literal};
use crate::types::Type;

/// Where a value came from. The earlier in this list, the likelier it is one that the code would really get.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// `--given 'limit = 0'`
    Given,
    /// An argument at a call site, a doctest, a default or a constant in the project.
    Found,
    /// Built from an annotation: `Order(id=1, status=Status.PAID)`.
    Declared,
    /// A model's answer.
    Suggested,
    /// From uses and names: `prices = [3, 5]`.
    Inferred,
    /// A made-up object, function or class, or an instance that was made without its constructor.
    StandIn,
}

/// Cloning shares the value: the [`Writer`](super::Writer) names one that is used twice, so it is one object in Python.
#[derive(Clone, Debug)]
pub struct Value(Rc<Node>);

#[derive(Clone, Debug)]
struct Node {
    form: Form,
    origin: Origin,
    /// What to call it, if it needs a variable.
    name: Option<String>,
    /// The type that it must keep to when it is varied or shrunk.
    declared: Type,
}

#[derive(Clone, Debug)]
pub enum Form {
    /// `3`, with its author's spelling where that is not ours: `0x03`.
    Literal(Literal, Option<String>),
    /// `order`
    Name(String),
    /// `order.id`
    Attribute(Value, String),
    /// `orders[0]`
    Subscript(Value, Value),
    /// `[a, b]`
    Collection(Brackets, Vec<Value>),
    /// `{'id': 1}`
    Dict(Vec<(Value, Value)>),
    /// `Stub(id=1)`
    Call(Value, Vec<Argument>),
    /// `lambda *_: 1`, as its parameters and its body.
    Lambda(Vec<Piece>, Value),
    /// `a if key == 'b' else c`
    Choice([Value; 3]),
    /// `f'{name}!'`
    Format(Vec<Piece>),
    /// `[0] * 20`: any other Python, as its text and the values in that.
    Code(Vec<Piece>),
    /// Text that could not be parsed, and that CPython may yet accept.
    Unparsed(String),
    /// Something that needs a statement of its own. The writer adds that, and leaves a name here.
    Pending(Definition),
}

#[derive(Clone, Debug)]
pub enum Definition {
    /// A module or a `module:member` to import, or one of the helpers.
    Need(String),
    Class {
        bases: Vec<Value>,
        members: Vec<(String, Value)>,
    },
    /// A function that raises this, which a lambda cannot.
    Failing(Value),
    /// An instance, and the attributes that it is given once it is made.
    WithAttributes(Value, Vec<(String, Value)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Brackets {
    List,
    Tuple,
    Set,
}

#[derive(Clone, Debug)]
pub enum Piece {
    Text(String),
    Value(Value),
    /// A statement in a block.
    Item(Item),
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub passing: Passing,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passing {
    /// `f(value)`
    Positional,
    /// `f(name=value)`
    Keyword(String),
    /// `f(*value)`
    Sequence,
    /// `f(**value)`
    Mapping,
}

impl Argument {
    /// A name that is no identifier is passed as `**{'a-b': value}`.
    pub fn keyword(name: &str, value: Value) -> Self {
        match python::is_identifier(name) {
            true => Self { passing: Passing::Keyword(name.to_owned()), value },
            false => Self { passing: Passing::Mapping, value: Value::dict(vec![(name.into(), value)]) },
        }
    }

    pub fn name(&self) -> Option<&str> {
        if let Passing::Keyword(name) = &self.passing { Some(name) } else { None }
    }
}

impl From<Value> for Argument {
    fn from(value: Value) -> Self {
        Self { passing: Passing::Positional, value }
    }
}

impl<T: Into<Literal>> From<T> for Value {
    fn from(literal: T) -> Self {
        Self::new(Form::Literal(literal.into(), None))
    }
}

impl Form {
    /// The one definition of a stand-in, for what the rules build and what is parsed alike.
    fn is_stand_in(&self) -> bool {
        match self {
            Self::Lambda(..) | Self::Pending(Definition::Class { .. } | Definition::Failing(_)) => true,
            Self::Pending(Definition::Need(helper)) => IDIOMS.makes_stand_ins(helper),
            Self::Call(callee, _) => {
                let is_a_pretender = |name: &str| name == "__new__" || IDIOMS.pretenders.iter().any(|it| it == name);
                callee.is_stand_in() || callee.last_name().is_some_and(is_a_pretender)
            }
            _ => false,
        }
    }
}

/// Making values.
impl Value {
    pub(super) fn new(form: Form) -> Self {
        Self::from_origin(form, Origin::Inferred)
    }

    pub(super) fn from_origin(form: Form, origin: Origin) -> Self {
        let origin = if form.is_stand_in() { Origin::StandIn } else { origin };
        Self(Rc::new(Node { form, origin, name: None, declared: Type::Unknown }))
    }

    /// A new value, which is not shared with this one. A stand-in stays one, whoever came up with it.
    pub fn with_origin(mut self, origin: Origin) -> Self {
        if self.origin() != origin && !self.is_stand_in() {
            Rc::make_mut(&mut self.0).origin = origin;
        }
        self
    }

    /// `name` is what to call it if it needs a variable.
    pub fn named(mut self, name: &str) -> Self {
        Rc::make_mut(&mut self.0).name = Some(name.to_owned());
        self
    }

    pub fn declared_as(mut self, ty: &Type) -> Self {
        if !ty.is_unknown() && self.declared() != ty {
            Rc::make_mut(&mut self.0).declared = ty.clone();
        }
        self
    }

    pub fn variable(name: &str) -> Self {
        Self::new(Form::Name(name.to_owned()))
    }

    /// A variable, or an attribute of one: `str.maketrans`.
    pub fn dotted(name: &str) -> Self {
        let variable = python::top_level(name);
        Self::variable(variable).attribute(&name[variable.len()..])
    }

    /// A module or a helper, which the context will import or define.
    pub fn need(name: &str) -> Self {
        Self::new(Form::Pending(Definition::Need(name.to_owned())))
    }

    /// A member of a module, which the context will import under its own name.
    pub fn imported(module: &str, member: &str) -> Self {
        Self::need(&format!("{module}:{member}"))
    }

    /// The attribute at the end of a dotted path, which may be empty.
    pub fn attribute(self, path: &str) -> Self {
        let names = path.split('.').filter(|name| !name.is_empty());
        names.fold(self, |owner, name| Self::new(Form::Attribute(owner, name.to_owned())))
    }

    pub fn call(self, arguments: impl IntoIterator<Item = impl Into<Argument>>) -> Self {
        Self::new(Form::Call(self, arguments.into_iter().map(Into::into).collect()))
    }

    pub fn list(items: Vec<Value>) -> Self {
        Self::new(Form::Collection(Brackets::List, items))
    }

    pub fn tuple(items: Vec<Value>) -> Self {
        Self::new(Form::Collection(Brackets::Tuple, items))
    }

    pub fn set(items: Vec<Value>) -> Self {
        Self::new(Form::Collection(Brackets::Set, items))
    }

    pub fn dict(pairs: Vec<(Value, Value)>) -> Self {
        Self::new(Form::Dict(pairs))
    }

    /// `class(field=value, ...)`
    pub fn object(name: &str, class: Value, fields: Vec<(String, Value)>) -> Self {
        class.call(fields.into_iter().map(|(name, value)| Argument::keyword(&name, value))).named(name)
    }

    pub fn class(name: &str, bases: Vec<Value>, members: Vec<(String, Value)>) -> Self {
        Self::new(Form::Pending(Definition::Class { bases, members })).named(name)
    }

    pub fn with_attributes(name: &str, instance: Value, attributes: Vec<(String, Value)>) -> Self {
        Self::new(Form::Pending(Definition::WithAttributes(instance, attributes))).named(name)
    }

    pub fn failing(name: &str, error: Value) -> Self {
        Self::new(Form::Pending(Definition::Failing(error))).named(name)
    }

    /// A constant in which each element of a list or a tuple is a value of its own.
    pub fn spelled_out(literal: &Literal, origin: Origin) -> Self {
        let each = |items: &[Literal]| items.iter().map(|item| Self::spelled_out(item, origin)).collect();
        let form = match literal {
            Literal::List(items) => Form::Collection(Brackets::List, each(items)),
            Literal::Tuple(items) => Form::Collection(Brackets::Tuple, each(items)),
            scalar => Form::Literal(scalar.clone(), None),
        };
        Self::from_origin(form, origin)
    }

    /// A value with the origin and the name of this one, in another form.
    pub fn in_form(&self, form: Form) -> Self {
        let origin = if form.is_stand_in() { Origin::StandIn } else { self.origin() };
        Self(Rc::new(Node { form, origin, name: self.0.name.clone(), declared: self.0.declared.clone() }))
    }
}

/// Asking about values.
impl Value {
    pub fn form(&self) -> &Form {
        &self.0.form
    }

    pub fn origin(&self) -> Origin {
        self.0.origin
    }

    pub fn declared(&self) -> &Type {
        &self.0.declared
    }

    pub(super) fn preferred_name(&self) -> Option<&str> {
        self.0.name.as_deref()
    }

    pub fn is_stand_in(&self) -> bool {
        self.origin() == Origin::StandIn
    }

    pub fn holds_stand_in(&self) -> bool {
        self.is_stand_in() || self.children().into_iter().any(Self::holds_stand_in)
    }

    /// The literal that it was made from.
    pub fn literal(&self) -> Option<&Literal> {
        if let Form::Literal(literal, _) = self.form() { Some(literal) } else { None }
    }

    /// The characters of a string or of bytes.
    pub fn text(&self) -> Option<String> {
        self.literal()?.text()
    }

    /// The constant that it comes to, looking into lists and tuples.
    pub fn constant(&self) -> Option<Literal> {
        let each = |items: &[Self]| items.iter().map(Self::constant).collect::<Option<_>>();
        match self.form() {
            Form::Collection(Brackets::List, items) => each(items).map(Literal::List),
            Form::Collection(Brackets::Tuple, items) => each(items).map(Literal::Tuple),
            _ => self.literal().cloned(),
        }
    }

    pub fn as_variable(&self) -> Option<&str> {
        if let Form::Name(name) = self.form() { Some(name) } else { None }
    }

    /// The callee and the arguments.
    pub fn as_call(&self) -> Option<(&Self, &[Argument])> {
        if let Form::Call(callee, arguments) = self.form() { Some((callee, arguments)) } else { None }
    }

    /// The `join` of `os.path.join`, and of `','.join`.
    pub fn last_name(&self) -> Option<&str> {
        match self.form() {
            Form::Name(name) | Form::Attribute(_, name) => Some(name),
            _ => None,
        }
    }

    /// Whether it is the code of a statement such as `raise error`.
    pub fn starts_with_keyword(&self, keyword: &str) -> bool {
        let Form::Code(pieces) = self.form() else { return false };
        let Some(Piece::Text(text)) = pieces.first() else { return false };
        text.strip_prefix(keyword).is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '(']))
    }

    pub fn is_class(&self) -> bool {
        matches!(self.form(), Form::Pending(Definition::Class { .. }))
    }

    pub fn is_lambda(&self) -> bool {
        matches!(self.form(), Form::Lambda(..))
    }

    /// Whether it is a lambda that begins `*_`, and so takes a `self` as readily as it does without.
    pub fn ignores_arguments(&self) -> bool {
        let Form::Lambda(parameters, _) = self.form() else { return false };
        matches!(parameters.first(), Some(Piece::Text(text)) if text.starts_with('*'))
    }

    /// False for a list, dictionary or set, and a tuple that holds one.
    pub fn is_hashable(&self) -> bool {
        match self.form() {
            Form::Literal(literal, _) => literal.is_hashable(),
            Form::Collection(Brackets::Tuple, items) => items.iter().all(Self::is_hashable),
            Form::Collection(..) | Form::Dict(_) => false,
            // `[0] * 20`
            Form::Code(pieces) if let Some(Piece::Value(first)) = pieces.first() => first.is_hashable(),
            _ => true,
        }
    }

    /// Whether the two are one value, and not merely alike.
    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// Stands for it in a table, for as long as it lives.
    pub(super) fn identity(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    /// Whether the two would be written alike, as far as that is cheap to tell.
    pub fn same_as(&self, other: &Self) -> bool {
        self.is(other) || self.literal().is_some_and(|own| other.literal() == Some(own))
    }
}
