//! How a declared type flows from a place to those that are reached from it: `Line` for `order.lines[0]`.

use super::declarations::ClassKind;
use super::library::STDLIB;
use super::{Facts, Operand, PlaceId, Step};
use crate::python::{self, Literal};
use crate::types::Type;

impl Facts {
    /// The place one step on, with the type that its parent's declares for it.
    pub fn child(&mut self, parent: PlaceId, step: Step, line: u32) -> Option<PlaceId> {
        let known = self.places[parent].children.len();
        let child = self.places.child(parent, step, line)?;
        if self.places[parent].children.len() > known {
            self.inherit(parent, child);
        }
        Some(child)
    }

    /// The first type that is declared for a place stands.
    pub(super) fn declare(&mut self, id: PlaceId, ty: &Type) {
        if self.places[id].declared.is_unknown() && !ty.is_unknown() {
            self.places.declare(id, ty);
            self.places[id].children.clone().into_iter().for_each(|child| self.inherit(id, child));
        }
    }

    fn inherit(&mut self, parent: PlaceId, child: PlaceId) {
        self.declare(child, &self.type_after(&self.places[parent].declared, &self.places[child].step));
    }

    /// Of a union, the members that do not have the step are taken to have been ruled out by a guard.
    pub fn type_after(&self, ty: &Type, step: &Step) -> Type {
        let argument = |at: usize| ty.arguments().get(at).cloned().unwrap_or_default();
        match (ty, step) {
            (Type::Unknown | Type::None, _) => Type::Unknown,
            (Type::Union(members), _) => {
                Type::union(members.iter().map(|it| self.type_after(it, step)).filter(|it| !it.is_unknown()))
            }
            // What an `async def` declares is what comes of waiting for its result.
            (_, Step::Await) if is_one_of(ty, &STDLIB.awaitables) => ty.arguments().last().cloned().unwrap_or_default(),
            (_, Step::Await) => ty.clone(),
            (Type::Function(signature), Step::Call { .. }) => signature.result.clone(),
            (_, Step::Call { .. }) if *ty.origin() == Type::TYPE => argument(0),
            (_, Step::Attribute(name)) if self.declarations.class(ty).is_some() => self.member_of(ty, name),
            (_, Step::Item(Operand::Literal(Literal::Str(key)))) if self.is_typed_dict(ty) => {
                self.declarations.member_type(ty, key)
            }
            _ if matches!(ty.origin(), Type::Named(_)) => Type::Unknown,
            (_, Step::Enter) if is_one_of(ty, &STDLIB.managers) => argument(0),
            (_, Step::Item(_)) if is_one_of(ty, &STDLIB.mappings) => argument(1),
            (_, Step::Attribute(name)) if is_one_of(ty, &STDLIB.mappings) => {
                mapping_method(name, argument(0), argument(1))
            }
            (Type::Generic(tuple), Step::Item(Operand::Literal(Literal::Int(at)))) if tuple.origin == Type::Tuple => {
                let at = if *at < 0 { at + tuple.arguments.len() as i64 } else { *at };
                usize::try_from(at).map_or(Type::Unknown, argument)
            }
            (_, Step::Slice(..)) if *ty.origin() == Type::Tuple => Type::TupleOf(ty.item().into()),
            (_, Step::Slice(..)) => ty.clone(),
            (_, Step::Each | Step::Item(_)) if !is_one_of(ty, &STDLIB.not_containers) => ty.item(),
            (Type::Generic(_), Step::Attribute(name)) if matches!(name.as_str(), "pop" | "popleft") => {
                Type::function(None, ty.item())
            }
            _ => Type::Unknown,
        }
    }

    fn member_of(&self, ty: &Type, name: &str) -> Type {
        if self.is_typed_dict(ty) { Type::Unknown } else { self.declarations.member_type(ty, name) }
    }

    pub fn is_typed_dict(&self, ty: &Type) -> bool {
        self.declarations.class(ty).is_some_and(|class| self.declarations.kind_of(&class) == ClassKind::TypedDict)
    }
}

fn is_one_of(ty: &Type, last_names: &[String]) -> bool {
    let last = ty.class_name().map(python::last_name);
    last.is_some_and(|last| last_names.iter().any(|name| name == last))
}

fn mapping_method(name: &str, key: Type, value: Type) -> Type {
    let many = |item| Type::generic(Type::Iterable, vec![item]);
    let result = match name {
        "keys" => many(key),
        "values" => many(value),
        "items" => many(Type::generic(Type::Tuple, vec![key, value])),
        "get" | "pop" | "setdefault" if !value.is_unknown() => Type::union([value, Type::None]),
        _ => return Type::Unknown,
    };
    Type::function(None, result)
}
