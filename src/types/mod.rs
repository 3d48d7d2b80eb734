//! Python's types, as annotations declare them and as the library tables record them.
//!
//! A type is cheap to clone and to compare: the common ones hold no data, and the others share theirs.

mod annotation;
mod display;
mod notation;

use std::sync::Arc;

use crate::python::Literal;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Type {
    /// `Any`, or nothing is known.
    #[default]
    Unknown,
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
    /// Whatever `for` takes.
    Iterable,
    /// Whatever `next` takes.
    Iterator,
    /// Whatever can be called.
    Callable,
    /// Whatever `open` gives.
    File,
    /// Whatever `open` takes: `'data.txt'`, or a `pathlib.Path`.
    FilePath,
    /// A class that the tables know, by the name under which it is defined: `datetime.date`, `_io.StringIO`.
    Library(&'static str),
    /// Any other class, by name: the snippet's own `Order`, one that it leaves undefined, or `requests.Session`.
    Named(Arc<str>),
    /// `list[Order]`, `dict[str, int]`, `tuple[int, str]`
    Generic(Arc<Generic>),
    /// `tuple[int, ...]`
    TupleOf(Arc<Type>),
    /// `int | None`. It has two members or more, and none of them is a union.
    Union(Arc<[Type]>),
    /// `Literal['r', 'w']`
    Literal(Arc<[Literal]>),
    /// `Callable[[int], str]`
    Function(Arc<Signature>),
}

/// The parts are named as by `typing.get_origin` and `typing.get_args`.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Generic {
    pub origin: Type,
    pub arguments: Vec<Type>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    /// `None` for `Callable[..., str]`.
    pub parameters: Option<Vec<Type>>,
    pub result: Type,
}

/// The builtin classes that have a variant of their own.
const BUILTINS: [(&str, Type); 9] = [
    ("str", Type::Str),
    ("int", Type::Int),
    ("bool", Type::Bool),
    ("float", Type::Float),
    ("bytes", Type::Bytes),
    ("list", Type::List),
    ("tuple", Type::Tuple),
    ("set", Type::Set),
    ("dict", Type::Dict),
];

impl Type {
    pub const OBJECT: Self = Self::Library("object");
    pub const TYPE: Self = Self::Library("type");
    pub const COMPLEX: Self = Self::Library("complex");
    pub const RANGE: Self = Self::Library("range");
    pub const SLICE: Self = Self::Library("slice");
    pub const EXCEPTION: Self = Self::Library("Exception");
    pub const DATE: Self = Self::Library("datetime.date");
    pub const DATETIME: Self = Self::Library("datetime.datetime");
    pub const TIMEDELTA: Self = Self::Library("datetime.timedelta");
    pub const DEQUE: Self = Self::Library("collections.deque");
    pub const PATH: Self = Self::Library("pathlib.Path");
    pub const PATTERN: Self = Self::Library("re.Pattern");
    pub const MATCH: Self = Self::Library("re.Match");
    pub const STRING_IO: Self = Self::Library("_io.StringIO");
    pub const BYTES_IO: Self = Self::Library("_io.BytesIO");

    /// The type of a constant: `int` for `3`.
    pub fn of(constant: &Literal) -> Self {
        match constant {
            Literal::None => Self::None,
            Literal::Bool(_) => Self::Bool,
            Literal::Int(_) => Self::Int,
            Literal::Float(_) => Self::Float,
            Literal::Str(_) => Self::Str,
            Literal::Bytes(_) => Self::Bytes,
            Literal::Tuple(_) => Self::Tuple,
            Literal::List(_) => Self::List,
        }
    }

    /// The builtin class of this name, if it has a variant of its own.
    pub fn builtin(name: &str) -> Option<Self> {
        BUILTINS.iter().find(|(own, _)| *own == name).map(|(_, ty)| ty.clone())
    }

    pub fn generic(origin: Self, arguments: Vec<Self>) -> Self {
        Self::Generic(Arc::new(Generic { origin, arguments }))
    }

    pub fn function(parameters: Option<Vec<Self>>, result: Self) -> Self {
        Self::Function(Arc::new(Signature { parameters, result }))
    }

    /// Flattens unions and drops repeats. A single member is itself.
    pub fn union(members: impl IntoIterator<Item = Self>) -> Self {
        let mut all = indexmap::IndexSet::new();
        for member in members {
            match member {
                Self::Union(inner) => all.extend(inner.iter().cloned()),
                member => _ = all.insert(member),
            }
        }
        if all.len() > 1 { Self::Union(all.into_iter().collect()) } else { all.pop().unwrap_or_default() }
    }

    /// The type without its arguments: `list` for `list[str]`.
    pub fn origin(&self) -> &Self {
        match self {
            Self::Generic(generic) => &generic.origin,
            Self::TupleOf(_) => &Self::Tuple,
            Self::Function(_) => &Self::Callable,
            _ => self,
        }
    }

    /// `[str, int]` for `dict[str, int]`.
    pub fn arguments(&self) -> &[Self] {
        if let Self::Generic(generic) = self { &generic.arguments } else { &[] }
    }

    /// Those of a union. Any other type is its own only member.
    pub fn members(&self) -> &[Self] {
        if let Self::Union(members) = self { members } else { std::slice::from_ref(self) }
    }

    /// False only if the constant is surely no value of the type.
    pub fn may_hold(&self, constant: &Literal) -> bool {
        match (self, constant) {
            (Self::Unknown | &Self::OBJECT, _) | (Self::Float, Literal::Int(_)) | (Self::FilePath, Literal::Str(_)) => {
                true
            }
            (Self::Union(members), _) => members.iter().any(|member| member.may_hold(constant)),
            (Self::Literal(constants), _) => constants.contains(constant),
            (Self::Generic(tuple), Literal::Tuple(items)) if tuple.origin == Self::Tuple => {
                items.len() == tuple.arguments.len()
                    && tuple.arguments.iter().zip(items).all(|(ty, it)| ty.may_hold(it))
            }
            _ => {
                let is_abstract = matches!(self.origin(), Self::Library(_) | Self::Iterable | Self::Named(_));
                let items = if let Literal::List(items) | Literal::Tuple(items) = constant { &items[..] } else { &[] };
                (*self.origin() == Self::of(constant) || (is_abstract && *constant != Literal::None))
                    && items.iter().all(|item| self.item().may_hold(item))
            }
        }
    }

    /// What its arguments say that iterating gives: `str` for `list[str]`.
    pub fn item(&self) -> Self {
        match self {
            Self::Generic(generic) if generic.origin == Self::Tuple => Self::union(generic.arguments.iter().cloned()),
            Self::Generic(generic) => generic.arguments.first().cloned().unwrap_or_default(),
            Self::TupleOf(item) => Self::clone(item),
            _ => Self::Unknown,
        }
    }

    /// The dotted name of its class, where its values are of one.
    pub fn class_name(&self) -> Option<&str> {
        match self.origin() {
            Self::Library(name) => Some(name),
            Self::Named(name) => Some(name),
            origin => BUILTINS.iter().find(|(_, own)| own == origin).map(|(name, _)| *name),
        }
    }

    pub fn is_unknown(&self) -> bool {
        *self == Self::Unknown
    }

    /// Whether it tells what a variable is for. `None` does not, since any variable may hold that.
    pub fn is_informative(&self) -> bool {
        !matches!(self, Self::Unknown | Self::None)
    }

    /// Whether it is a class in a module, as `datetime.date` is and `range` is not.
    pub fn needs_import(&self) -> bool {
        matches!(self.origin(), Self::Library(name) if name.contains('.'))
    }

    /// Whether it is one of the classes behind `open`, or `StringIO` or `BytesIO`.
    pub fn is_stream(&self) -> bool {
        matches!(self, Self::Library(name) if name.starts_with("_io."))
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Self::Str | Self::Bytes)
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int | Self::Float | Self::Bool)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_union_is_flat_and_has_no_repeats() {
        let optional = Type::union([Type::Int, Type::None]);
        assert_eq!(Type::union([optional, Type::Str, Type::Int]).to_string(), "int | None | str");
        assert_eq!(Type::union([Type::Int, Type::Int]), Type::Int);
    }

    #[test]
    fn a_generic_has_an_origin_and_items() {
        let pair = Type::generic(Type::Tuple, vec![Type::Int, Type::Str]);
        assert_eq!((pair.origin(), pair.class_name()), (&Type::Tuple, Some("tuple")));
        assert_eq!(pair.item().to_string(), "int | str");
        assert_eq!(Type::generic(Type::Dict, vec![Type::Str, Type::Int]).item(), Type::Str);
        assert_eq!(Type::List.item(), Type::Unknown);
    }
}
