//! A value that remembers what each of its parts was drawn for.

use std::rc::Rc;

use super::table::DRAWS;
use crate::analysis::declarations::{Class, Function, Parameter};
use crate::context::{Brackets, Form, Origin, Value};
use crate::python::{self, Literal};
use crate::types::Type;
use crate::values::weights::oddity;

/// What a value is for.
#[derive(Clone)]
pub struct Wanted {
    pub ty: Type,
    /// What it goes by.
    pub name: Rc<str>,
    /// The parameter that it is, or is a part of, and the function which has that.
    pub about: Rc<str>,
    pub function: Option<Rc<Function>>,
    pub is_whole: bool,
}

#[derive(Clone)]
pub struct Drawn {
    pub wanted: Wanted,
    pub shape: Shape,
    /// How far it is from what a person would write, without counting its parts.
    pub oddity: u32,
    /// That of a constant.
    pub origin: Origin,
}

#[derive(Clone)]
pub enum Shape {
    /// `3`, `'km'`
    Constant(Literal),
    /// `Status.PAID`, or anything else with no parts to vary.
    Fixed(Value),
    /// `frozenset($0)`
    Template(Rc<str>, Vec<Drawn>),
    /// With the type of a further item, if it may have one.
    Collection(Brackets, Option<Type>, Vec<Drawn>),
    /// Likewise, with the types of a key and a value.
    Dict(Option<[Type; 2]>, Vec<[Drawn; 2]>),
    /// `Order(id=1)`
    Call(Call),
}

#[derive(Clone)]
pub struct Call {
    /// What is called. A method's is settled once its receiver has a name.
    pub callee: Value,
    pub function: Option<Rc<Function>>,
    /// The class of the instance that it makes, if it makes one.
    pub makes: Option<Rc<Class>>,
    pub parameters: Rc<[Parameter]>,
    /// One for each parameter, unless that is left to its default. `*args` has a tuple, and `**kwargs` a dictionary.
    pub arguments: Vec<Option<Drawn>>,
    /// Whether to pass by name all that can be, as for the fields of a record.
    pub names_all: bool,
}

impl Wanted {
    pub fn new(ty: &Type, name: &str, function: Option<&Rc<Function>>) -> Self {
        let name: Rc<str> = name.trim_start_matches('_').into();
        Self { ty: ty.clone(), about: Rc::clone(&name), name, function: function.cloned(), is_whole: true }
    }

    pub fn part(&self, ty: &Type) -> Self {
        Self { ty: ty.clone(), is_whole: false, ..self.clone() }
    }

    pub fn drawn(&self, shape: Shape, oddity: u32) -> Drawn {
        Drawn { wanted: self.clone(), shape, oddity, origin: Origin::Inferred }
    }
}

impl Drawn {
    /// Takes a value apart that [`fits`] what is wanted. Its parts keep the types that they have.
    pub fn of_data(wanted: &Wanted, value: &Value, oddity: u32) -> Self {
        let part = |value: &Value| Self::of_data(&wanted.part(&type_of(value)), value, 0);
        let shape = match value.form() {
            Form::Literal(literal @ (Literal::List(_) | Literal::Tuple(_)), _) => {
                return Self::of_data(wanted, &Value::spelled_out(literal, value.origin()), oddity);
            }
            Form::Literal(literal, _) => Shape::Constant(literal.clone()),
            Form::Collection(brackets, items) => {
                let item = items.first().filter(|_| *brackets != Brackets::Tuple).map(type_of);
                Shape::Collection(*brackets, item, items.iter().map(part).collect())
            }
            Form::Dict(pairs) => {
                let types = pairs.first().map(|(key, value)| [type_of(key), type_of(value)]);
                Shape::Dict(types, pairs.iter().map(|(key, value)| [part(key), part(value)]).collect())
            }
            _ => Shape::Fixed(value.clone()),
        };
        Self { origin: value.origin(), ..wanted.drawn(shape, oddity) }
    }

    pub fn value(&self) -> Value {
        let values = |parts: &[Self]| parts.iter().map(Self::value).collect::<Vec<_>>();
        match &self.shape {
            Shape::Constant(literal) => {
                Value::from(literal.clone()).with_origin(self.origin).declared_as(&self.wanted.ty)
            }
            Shape::Fixed(value) => value.clone(),
            Shape::Template(code, parts) => Value::template(code, &values(parts)),
            Shape::Collection(Brackets::List, _, items) => Value::list(values(items)),
            Shape::Collection(Brackets::Tuple, _, items) => Value::tuple(values(items)),
            Shape::Collection(Brackets::Set, _, items) => Value::set(distinct(values(items), |item| item)),
            Shape::Dict(_, entries) => {
                let pairs = entries.iter().map(|[key, it]| (key.value(), it.value())).collect();
                Value::dict(distinct(pairs, |it| &it.0)).declared_as(&self.wanted.ty)
            }
            Shape::Call(call) => call.value(),
        }
    }

    pub fn parts(&self) -> Vec<&Self> {
        match &self.shape {
            Shape::Constant(_) | Shape::Fixed(_) => Vec::new(),
            Shape::Template(_, parts) | Shape::Collection(_, _, parts) => parts.iter().collect(),
            Shape::Dict(_, entries) => entries.iter().flatten().collect(),
            Shape::Call(call) => call.arguments.iter().flatten().collect(),
        }
    }

    /// Whether an annotation or the project vouches for the type of all of it.
    pub fn is_vouched_for(&self) -> bool {
        let is_open = |ty: &Type| matches!(*ty, Type::Unknown | Type::OBJECT);
        let takes_anything = match &self.wanted.ty {
            Type::Union(members) => members.iter().any(is_open),
            ty => is_open(ty),
        };
        (!takes_anything || self.oddity == oddity::FOUND) && self.parts().into_iter().all(Self::is_vouched_for)
    }

    /// Whether anything in it is a text that was put together, a private class or the like.
    pub fn is_far_fetched(&self) -> bool {
        self.oddity > oddity::EDGE || self.parts().into_iter().any(Self::is_far_fetched)
    }

    /// Whether a call could change it.
    pub fn is_mutable(&self) -> bool {
        match &self.shape {
            Shape::Constant(_) | Shape::Fixed(_) | Shape::Collection(Brackets::Tuple, ..) => false,
            Shape::Template(code, _) => ["${io}", "${collections}", "bytearray"].iter().any(|it| code.starts_with(it)),
            Shape::Collection(..) | Shape::Dict(..) | Shape::Call(_) => true,
        }
    }

    /// The same text as `bytes`.
    pub fn encoded(self) -> Self {
        let Shape::Constant(Literal::Str(text)) = &self.shape else { return self };
        Self { shape: Shape::Constant(Literal::Bytes(text.clone().into_bytes())), ..self }
    }
}

fn distinct<T>(items: Vec<T>, key: impl Fn(&T) -> &Value) -> Vec<T> {
    let mut kept: Vec<T> = Vec::new();
    for item in items {
        if !kept.iter().any(|known| key(known).same_as(key(&item))) {
            kept.push(item);
        }
    }
    kept
}

fn type_of(data: &Value) -> Type {
    let of_first = |items: &[Value]| Vec::from_iter(items.first().map(type_of));
    match data.form() {
        Form::Literal(literal, _) => Type::of(literal),
        Form::Collection(Brackets::List, items) => Type::generic(Type::List, of_first(items)),
        Form::Collection(Brackets::Set, items) => Type::generic(Type::Set, of_first(items)),
        Form::Collection(Brackets::Tuple, items) => Type::generic(Type::Tuple, items.iter().map(type_of).collect()),
        Form::Dict(pairs) => {
            Type::generic(Type::Dict, pairs.iter().take(1).flat_map(|it| [type_of(&it.0), type_of(&it.1)]).collect())
        }
        _ => Type::Unknown,
    }
}

/// Whether a value is surely of a type. Only constants and collections of them can be told to be.
pub fn fits(value: &Value, ty: &Type) -> bool {
    let arguments = ty.arguments();
    let argument = |at: usize| arguments.get(at).unwrap_or(&Type::Unknown);
    let all_fit = |items: &[Value], ty: &Type| items.iter().all(|item| fits(item, ty));
    let abstracted = ty.class_name().and_then(|name| DRAWS.containers.get(python::last_name(name)));
    match (value.form(), abstracted.filter(|it| it.code.is_none()).map_or(ty.origin(), |it| &it.of)) {
        (_, Type::Unknown | &Type::OBJECT) => true,
        (_, Type::Union(members)) => members.iter().any(|member| fits(value, member)),
        (Form::Literal(literal @ (Literal::List(_) | Literal::Tuple(_)), _), _) => {
            fits(&Value::spelled_out(literal, value.origin()), ty)
        }
        (Form::Literal(literal, _), Type::Literal(constants)) => constants.contains(literal),
        (Form::Literal(Literal::Int(_), _), Type::Float) | (Form::Literal(Literal::Str(_), _), Type::FilePath) => true,
        (Form::Literal(literal, _), origin) => Type::of(literal) == *origin,
        (Form::Collection(Brackets::Tuple, items), Type::Tuple) => match ty {
            Type::TupleOf(item) => all_fit(items, item),
            Type::Generic(_) => {
                items.len() == arguments.len() && items.iter().zip(arguments).all(|(it, ty)| fits(it, ty))
            }
            _ => true,
        },
        (Form::Collection(Brackets::List, items), Type::List)
        | (Form::Collection(Brackets::Set, items), Type::Set)
        | (Form::Collection(_, items), Type::Iterable) => all_fit(items, argument(0)),
        (Form::Dict(pairs), Type::Dict) => {
            pairs.iter().all(|(key, it)| fits(key, argument(0)) && fits(it, argument(1)))
        }
        _ => false,
    }
}
