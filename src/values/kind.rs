//! The kinds of value that a place can be given, and the types that they serve as.

use super::knowledge::KNOWLEDGE;
use crate::analysis::{library, third_party};
use crate::context::{Brackets, Form, Value};
use crate::python::{self, Literal};
use crate::types::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    None,
    Bool,
    Int,
    Float,
    Str,
    Bytes,
    List,
    Tuple,
    Set,
    Dict,
    /// A dictionary for keys that are computed as the snippet runs.
    DefaultDict,
    Iterator,
    /// A real object, by its index among the samples.
    Sample(usize),
    /// A real instance of another class: `Order(id=1)`, `Status.PAID`.
    Instance,
    /// numpy's, and pandas's two.
    Array,
    Series,
    Frame,
    /// One of `unittest`'s own assertion helpers.
    Assertion,
    /// `lambda *_: 1`
    Function,
    /// `contextlib.nullcontext(1)`
    Manager,
    /// `ready(1)`
    Awaitable,
    /// `class Order(Stub): pass`
    Class,
    /// `Stub(id=1)`
    Object,
}

/// What an array or a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    Whole,
    Real,
    Truth,
    Text,
    Date,
    /// A date that has yet to be parsed.
    DateText,
    /// One of two classes.
    Label,
}

impl Kind {
    pub const TABLES: [Self; 3] = [Self::Array, Self::Frame, Self::Series];

    /// The kind that serves as a value of this type, if any does.
    pub fn of(ty: &Type) -> Option<Self> {
        Some(match ty.origin() {
            Type::None => Self::None,
            Type::Bool => Self::Bool,
            Type::Int => Self::Int,
            Type::Float => Self::Float,
            Type::Str | Type::FilePath => Self::Str,
            Type::Bytes => Self::Bytes,
            Type::List | Type::Iterable => Self::List,
            Type::Tuple => Self::Tuple,
            Type::Set => Self::Set,
            Type::Dict => Self::Dict,
            Type::Iterator => Self::Iterator,
            Type::Callable => Self::Function,
            Type::File => return Self::of(&Type::STRING_IO),
            Type::Library(class) => return Self::of_class(class),
            _ => return None,
        })
    }

    /// That of a constant or a display. `None` says too little to have one.
    pub fn of_data(data: &Value) -> Option<Self> {
        match data.form() {
            Form::Literal(Literal::None, _) => None,
            Form::Literal(literal, _) => Self::of(&Type::of(literal)),
            Form::Collection(Brackets::List, _) => Some(Self::List),
            Form::Collection(Brackets::Tuple, _) => Some(Self::Tuple),
            Form::Collection(Brackets::Set, _) => Some(Self::Set),
            Form::Dict(_) => Some(Self::Dict),
            _ => None,
        }
    }

    /// That of a real class, by any of its dotted names: `int`, `io.StringIO`, `collections.abc.Mapping`.
    pub fn of_class(name: &str) -> Option<Self> {
        let last = python::last_name(name);
        if let Some(ty) = KNOWLEDGE.abstract_types.get(last).or(Type::builtin(name).as_ref()) {
            return Self::of(ty);
        }
        if name == "object" {
            return Some(Self::Object);
        }
        let samples = || (0..KNOWLEDGE.samples.len()).map(Self::Sample);
        let exact = Self::TABLES.into_iter().chain(samples()).find(|kind| kind.class_name() == name);
        exact.or_else(|| samples().find(|sample| library::is_subclass(sample.class_name(), name)))
    }

    /// Unknown where the kind does not tell.
    pub fn ty(self) -> &'static Type {
        match self {
            Self::None => &Type::None,
            Self::Bool => &Type::Bool,
            Self::Int => &Type::Int,
            Self::Float => &Type::Float,
            Self::Str => &Type::Str,
            Self::Bytes => &Type::Bytes,
            Self::List => &Type::List,
            Self::Tuple => &Type::Tuple,
            Self::Set => &Type::Set,
            Self::Dict | Self::DefaultDict => &Type::Dict,
            Self::Iterator => &Type::Iterator,
            Self::Sample(index) => &KNOWLEDGE.samples[index].ty,
            Self::Array => &Type::Library(third_party::ARRAY),
            Self::Series => &Type::Library(third_party::SERIES),
            Self::Frame => &Type::Library(third_party::FRAME),
            Self::Instance | Self::Assertion => &Type::Unknown,
            Self::Function | Self::Manager | Self::Awaitable | Self::Class | Self::Object => &Type::Unknown,
        }
    }

    /// The dotted name of its type, which is empty if that is no class.
    pub fn class_name(self) -> &'static str {
        self.ty().class_name().unwrap_or_default()
    }

    /// Whether JSON and pickle can hold it.
    pub fn is_data(self) -> bool {
        use Kind::*;
        matches!(self, None | Bool | Int | Float | Str | List | Tuple | Dict)
    }

    /// Whether Python has a literal or a display for it.
    pub fn is_builtin(self) -> bool {
        self.is_data() || matches!(self, Self::Bytes | Self::Set)
    }

    pub fn is_stand_in(self) -> bool {
        matches!(self, Self::Function | Self::Manager | Self::Awaitable | Self::Class | Self::Object)
    }

    pub fn is_table(self) -> bool {
        Self::TABLES.contains(&self)
    }

    pub fn most_axes(self) -> usize {
        match self {
            Self::Series => 1,
            Self::Frame => 2,
            _ => 5,
        }
    }
}
