//! What an expression stands for, in terms of the places that a prefix controls.

use std::rc::Rc;

use super::command_line::ExclusiveGroup;
use super::ids::{ClassId, CollectionId, CommandId, FunctionId, IdVec, InstanceId, PlaceId};
use super::places::Operand;
use super::{library, third_party};
use crate::python::{Literal, Span};
use crate::types::Type;

/// How many alternatives a symbol keeps apart. Beyond it the older ones are forgotten, to keep reading linear.
const MAX_WEIGHT: u32 = 40;

#[derive(Clone, Debug, Default)]
pub enum Symbol {
    #[default]
    Unknown,
    /// A variable that this branch did not assign.
    Unbound,
    Literal(Literal),
    Place(PlaceId),
    /// A module, class, function or constant of the standard library, or of an installed one.
    Library(Rc<str>),
    /// A real value, of which only the type and the places that it was computed from are known.
    Computed(Type, Rc<[PlaceId]>),
    /// A real value that comes from the machine or its clock, and the place at which a guard can ask for another.
    Reading(Type, PlaceId),
    /// A constant date, time or duration.
    Seconds(Type, i64),
    /// What is reached through a call into an installed library, by its route, and the places that went into that.
    ThirdParty(Rc<str>, Rc<[PlaceId]>),
    /// A compiled regular expression.
    Pattern(Rc<str>),
    /// A `pathlib.Path` to this.
    Path(Rc<Symbol>),
    /// A `ConfigParser`, by the line that made it.
    Settings(u32),
    /// An `argparse` parser or one of its groups, or a `click` command.
    Command(CommandId, Option<ExclusiveGroup>),
    /// A method of a real value, not yet called.
    Method(Rc<Symbol>, Rc<str>),
    Collection(CollectionId),
    /// A function of the snippet, and the `self` that it is bound to.
    Function(FunctionId, Option<Rc<Symbol>>),
    Class(ClassId, Rc<str>),
    Instance(InstanceId),
    /// A member of one of the snippet's enumerations, as `Size.LARGE`, and its value.
    Member(Rc<str>, Rc<Symbol>),
    /// `super()` in a class of the snippet, with its `self`.
    Super(ClassId, Rc<Symbol>),
    Not(Rc<Symbol>),
    And(Rc<[Symbol; 2]>),
    Or(Rc<[Symbol; 2]>),
    /// A condition, the value where it holds, and the value where it does not.
    If(Rc<[Symbol; 3]>),
    Compare(Relation, Rc<[Symbol; 2]>, Span),
    /// Whether the attribute at this place exists.
    Exists(PlaceId),
}

/// The other comparisons are these, negated or with their sides exchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Equal,
    Less,
    In,
    InstanceOf,
    SubclassOf,
}

/// A list, tuple, set, dictionary or iterator that the snippet builds.
#[derive(Clone, Debug, Default)]
pub struct Collection {
    pub ty: Type,
    /// For a dictionary, its values.
    pub items: Vec<Symbol>,
    pub keys: Vec<Symbol>,
    /// Whether `items` are the elements one by one, rather than examples of them.
    pub exact: bool,
    /// Truthy when the collection has something in it.
    pub filled: Symbol,
    /// What it is as long as.
    pub source: Option<Symbol>,
}

pub type Collections = IdVec<CollectionId, Collection>;

impl Collection {
    /// What iterating gives and `in` looks among.
    pub fn members(&self) -> &[Symbol] {
        if self.ty == Type::Dict { &self.keys } else { &self.items }
    }
}

impl Symbol {
    pub const TRUE: Self = Self::Literal(Literal::Bool(true));
    pub const FALSE: Self = Self::Literal(Literal::Bool(false));
    pub const NONE: Self = Self::Literal(Literal::None);

    pub fn of_type(ty: Type) -> Self {
        Self::Computed(ty, Rc::new([]))
    }

    pub fn place(&self) -> Option<PlaceId> {
        match self {
            Self::Place(id) => Some(*id),
            _ => None,
        }
    }

    /// The characters of a constant `str` or `bytes`.
    pub fn text(&self) -> Option<String> {
        match self {
            Self::Literal(literal) => literal.text(),
            _ => None,
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Literal(literal) => Self::Literal(Literal::Bool(!literal.is_truthy())),
            other => Self::Not(Rc::new(other)),
        }
    }

    pub fn and(self, other: Self) -> Self {
        match self {
            Self::Literal(Literal::Bool(true)) => other,
            _ if self.weight() + other.weight() > MAX_WEIGHT * 2 => other,
            _ => Self::And(Rc::new([self, other])),
        }
    }

    pub fn or(self, other: Self) -> Self {
        match self {
            Self::Literal(Literal::Bool(false)) => other,
            _ if self.weight() + other.weight() > MAX_WEIGHT * 2 => self,
            _ => Self::Or(Rc::new([self, other])),
        }
    }

    pub fn choice(condition: Self, then: Self, otherwise: Self) -> Self {
        let values = then.weight() + otherwise.weight();
        if then.is(&otherwise) {
            then
        } else if values > MAX_WEIGHT {
            if then.weight() <= otherwise.weight() { then } else { otherwise }
        } else if values + condition.weight() > MAX_WEIGHT {
            Self::If(Rc::new([Self::Unknown, then, otherwise]))
        } else {
            Self::If(Rc::new([condition, then, otherwise]))
        }
    }

    /// Forgets a symbol that has grown from statement to statement, as by `x = not x`, since its readers recurse.
    pub fn bounded(self) -> Self {
        if self.weight() > MAX_WEIGHT * 5 { Self::Unknown } else { self }
    }

    /// One of these, with no telling which.
    pub fn any_of(symbols: impl IntoIterator<Item = Self>) -> Self {
        symbols.into_iter().take(8).reduce(|first, next| Self::choice(Self::Unknown, first, next)).unwrap_or_default()
    }

    fn parts(&self) -> &[Self] {
        match self {
            Self::Not(inner) | Self::Path(inner) | Self::Method(inner, _) => std::slice::from_ref(inner),
            Self::And(parts) | Self::Or(parts) | Self::Compare(_, parts, _) => &parts[..],
            Self::If(parts) => &parts[..],
            _ => &[],
        }
    }

    fn weight(&self) -> u32 {
        1 + self.parts().iter().map(Self::weight).sum::<u32>()
    }

    /// Whether the two are certainly the same; cheap rather than complete.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unknown, Self::Unknown) | (Self::Unbound, Self::Unbound) => true,
            (Self::Literal(a), Self::Literal(b)) => a == b,
            (Self::Place(a), Self::Place(b)) | (Self::Exists(a), Self::Exists(b)) => a == b,
            (Self::Library(a), Self::Library(b)) | (Self::Pattern(a), Self::Pattern(b)) => a == b,
            (Self::Computed(a, from_a), Self::Computed(b, from_b)) => a == b && from_a == from_b,
            (Self::ThirdParty(a, from_a), Self::ThirdParty(b, from_b)) => a == b && from_a == from_b,
            (Self::Reading(_, a), Self::Reading(_, b)) => a == b,
            (Self::Seconds(_, a), Self::Seconds(_, b)) => a == b,
            (Self::Collection(a), Self::Collection(b)) => a == b,
            (Self::Command(a, _), Self::Command(b, _)) => a == b,
            (Self::Member(a, _), Self::Member(b, _)) => a == b,
            (Self::Class(a, _), Self::Class(b, _)) => a == b,
            (Self::Instance(a), Self::Instance(b)) => a == b,
            (Self::Function(a, _), Self::Function(b, _)) => a == b,
            _ => !self.parts().is_empty() && std::ptr::eq(self.parts(), other.parts()),
        }
    }

    /// The values that it may have, with the conditions left out.
    pub fn alternatives(&self) -> Vec<&Self> {
        match self {
            Self::If(parts) => parts[1..].iter().flat_map(Self::alternatives).collect(),
            Self::And(parts) => parts[1].alternatives(),
            Self::Or(parts) => parts.iter().flat_map(Self::alternatives).collect(),
            _ => vec![self],
        }
    }

    /// Every place that it depends on.
    pub fn places(&self, collections: &Collections) -> Vec<PlaceId> {
        let mut found = Vec::new();
        self.gather(collections, 3, &mut found);
        found
    }

    fn gather(&self, collections: &Collections, depth: u8, found: &mut Vec<PlaceId>) {
        let own = match self {
            Self::Place(id) | Self::Exists(id) => std::slice::from_ref(id),
            Self::Computed(_, sources) | Self::ThirdParty(_, sources) => sources,
            _ => &[],
        };
        for id in own {
            if found.len() < 12 && !found.contains(id) {
                found.push(*id);
            }
        }
        if let (Self::Collection(id), 1..) = (self, depth) {
            let Collection { items, keys, source, .. } = &collections[*id];
            let inside = items.iter().take(8).chain(keys.iter().take(8)).chain(source);
            inside.for_each(|item| item.gather(collections, depth - 1, found));
        }
        // A value depends more on its alternatives than on the condition that picks one.
        let parts = self.parts();
        let skipped = usize::from(matches!(self, Self::If(_)));
        parts[skipped..].iter().chain(&parts[..skipped]).for_each(|part| part.gather(collections, depth, found));
    }

    pub fn ty(&self, collections: &Collections) -> Type {
        match self {
            Self::Literal(literal) => Type::of(literal),
            Self::Computed(ty, _) | Self::Reading(ty, _) | Self::Seconds(ty, _) => ty.clone(),
            Self::Collection(id) => collections[*id].ty.clone(),
            Self::ThirdParty(route, _) => {
                route.strip_suffix("()").and_then(third_party::table_class).map_or(Type::Unknown, Type::Library)
            }
            Self::Pattern(_) => Type::PATTERN,
            Self::Path(_) => Type::PATH,
            Self::Settings(_) => Type::Library("configparser.ConfigParser"),
            Self::Command(..) => Type::Library("argparse.ArgumentParser"),
            Self::Member(path, _) => {
                path.rsplit_once('.').map_or(Type::Unknown, |(class, _)| Type::Named(class.into()))
            }
            Self::Function(..) => Type::Callable,
            Self::Not(_) | Self::Compare(..) | Self::Exists(_) => Type::Bool,
            Self::Library(name) => library::type_of_value(name),
            Self::If(_) | Self::And(_) | Self::Or(_) => {
                let mut types = self.alternatives().into_iter().map(|symbol| symbol.ty(collections));
                types.find(Type::is_informative).unwrap_or_default()
            }
            _ => Type::Unknown,
        }
    }

    /// The constant that it is, looking into tuples and lists.
    pub fn constant(&self, collections: &Collections) -> Option<Literal> {
        self.constant_within(collections, 4)
    }

    fn constant_within(&self, collections: &Collections, depth: u8) -> Option<Literal> {
        match self {
            Self::Literal(literal) => Some(literal.clone()),
            Self::Collection(id) if depth > 0 && collections[*id].exact && collections[*id].items.len() <= 32 => {
                let Collection { ty, items, .. } = &collections[*id];
                let items = items.iter().map(|item| item.constant_within(collections, depth - 1));
                match ty {
                    Type::Tuple => items.collect::<Option<_>>().map(Literal::Tuple),
                    Type::List => items.collect::<Option<_>>().map(Literal::List),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    pub fn operand(&self, collections: &Collections) -> Operand {
        match self {
            Self::Place(id) => Operand::Place(*id),
            Self::Library(name) => Operand::Library(name.to_string()),
            Self::Class(_, name) | Self::Member(name, _) => Operand::Own(name.to_string()),
            _ => self.constant(collections).map_or_else(|| Operand::Typed(self.ty(collections)), Operand::Literal),
        }
    }
}
