//! Getting into a value: attributes, items and iteration.

use std::rc::Rc;

use super::Walker;
use crate::analysis::ids::{ClassId, CollectionId};
use crate::analysis::library::{self, Role, StdlibItem};
use crate::analysis::{Operand, PlaceId, Root, Step, Symbol, Use};
use crate::python::{Literal, Node};
use crate::types::Type;

/// Attributes that a prefix cannot usefully set.
const INTRINSIC: [&str; 4] = ["__class__", "__dict__", "__init__", "__new__"];

impl<'a> Walker<'a> {
    /// Inside a class, `__secret` is mangled.
    pub(super) fn attribute_name(&self, node: Node) -> String {
        self.mangled(node.text_of("attribute"), self.frame.class)
    }

    pub(super) fn mangled(&self, name: &str, class: Option<ClassId>) -> String {
        match class.filter(|_| name.starts_with("__") && !name.ends_with("__")) {
            Some(class) => format!("_{}{name}", self.classes[class].name.trim_start_matches('_')),
            None => name.to_owned(),
        }
    }

    pub(super) fn attribute(&mut self, object: &Symbol, name: &str) -> Symbol {
        self.map(object, &mut |walker, object| match object {
            Symbol::Place(id) if INTRINSIC.contains(&name) && !walker.is_super(*id) => {
                if name == "__dict__" {
                    walker.note(object, Use::AttributeSet);
                }
                walker.computed(if name == "__dict__" { Type::Dict } else { Type::Unknown }, [object])
            }
            Symbol::Place(id) if let Some(method) = walker.method_of_declared(*id, name) => method,
            Symbol::Place(id) => {
                walker.recall(&part_key(*id, name), &mut |walker| match walker.facts.places[*id].step {
                    Step::Root(Root::CommandLine) => walker.parsed_attribute(name).unwrap_or_default(),
                    _ => walker.step(*id, Step::Attribute(name.to_owned())),
                })
            }
            Symbol::Function(id, _) if let Some(decorator) = walker.functions[*id].decorated_by => {
                walker.decorator_attribute(decorator, name)
            }
            Symbol::Command(..) => Symbol::Method(Rc::new(object.clone()), name.into()),
            Symbol::Path(_) if let Some(part) = walker.entry_attribute(object, name) => part,
            Symbol::Member(_, value) if name == "value" => Symbol::clone(value),
            Symbol::Library(owner) => walker.library_attribute(owner, name),
            Symbol::ThirdParty(route, sources) => walker.installed_attribute(route, name, sources),
            Symbol::Class(..) | Symbol::Instance(_) | Symbol::Super(..) => walker.own_attribute(object, name),
            Symbol::Compare(..) | Symbol::Not(_) if library::member("bool", name).is_none() => {
                let mask = walker.elementwise(object);
                walker.attribute(&mask, name)
            }
            Symbol::Unknown | Symbol::Unbound | Symbol::Literal(Literal::None) => Symbol::Unknown,
            _ => match library::attribute(&walker.ty(object), name) {
                Some(member) if member.role == Role::Function => Symbol::Method(Rc::new(object.clone()), name.into()),
                member => {
                    let value = walker.computed(member.map_or(Type::Unknown, StdlibItem::ty), [object]);
                    walker.reading_on(object, &[Step::Attribute(name.to_owned())], value)
                }
            },
        })
    }

    fn is_super(&self, id: PlaceId) -> bool {
        self.facts.places.name(id) == "super"
    }

    pub(super) fn set_attribute(&mut self, object: &Symbol, name: &str, value: &Symbol) {
        for alternative in object.alternatives() {
            match alternative {
                Symbol::Place(id) => {
                    self.facts.places.note(*id, Use::AttributeSet);
                    self.variables().insert(part_key(*id, name).into(), value.clone());
                }
                Symbol::Instance(id) => {
                    let condition = self.path_condition();
                    let fields = &mut self.instances[*id].fields;
                    let before = fields.remove(name);
                    let after = before.map_or(value.clone(), |before| Symbol::choice(condition, value.clone(), before));
                    fields.insert(name.into(), after);
                }
                _ => {}
            }
        }
    }

    pub(super) fn subscript_key(&mut self, node: Node<'a>) -> Symbol {
        let mut keys = Vec::new();
        for key in node.fields("subscript") {
            if key.is("slice") {
                for bound in key.children() {
                    let bound = self.evaluate(bound);
                    self.note(&bound, Use::Needs(Type::Int));
                }
                keys.push(Symbol::of_type(Type::SLICE));
            } else {
                keys.push(self.evaluate(key));
            }
        }
        if keys.len() == 1 { keys.remove(0) } else { self.sequence(Type::Tuple, keys) }
    }

    pub(super) fn subscript(&mut self, node: Node<'a>) -> Symbol {
        let (container, key) = (self.evaluate_field(node, "value"), self.subscript_key(node));
        self.note_axes(&container, node);
        let Some(slice) = node.field("subscript").filter(|_| self.ty(&key) == Type::SLICE) else {
            return self.item(&container, &key);
        };
        let mut bounds = slice.text().split(':').map(|bound| bound.trim().parse().ok());
        let step = Step::Slice(bounds.next().flatten(), bounds.next().flatten());
        self.map(&container, &mut |walker, container| match container {
            Symbol::Place(id) => walker.step(*id, step.clone()),
            Symbol::Collection(_) => {
                let (ty, item) = (walker.ty(container), walker.each(container));
                walker.derived(ty, item, container)
            }
            _ => {
                let part = walker.computed(walker.ty(container), [container]);
                walker.reading_on(container, std::slice::from_ref(&step), part)
            }
        })
    }

    pub(super) fn item(&mut self, container: &Symbol, key: &Symbol) -> Symbol {
        let operand = self.operand(key);
        self.map(container, &mut |walker, container| match container {
            Symbol::Place(id) => walker.recall(&part_key(*id, format_args!("[{operand:?}]")), &mut |walker| {
                walker.note(key, Use::Key);
                walker.step(*id, Step::Item(operand.clone()))
            }),
            Symbol::Collection(id) => walker.collection_item(*id, key),
            Symbol::Library(_) => container.clone(),
            // `Field[str]`
            Symbol::Class(class, _) if !walker.is_enumeration(*class) => container.clone(),
            Symbol::Settings(parser) => walker.item(&walker.sections(*parser), key),
            _ => {
                let ty = walker.ty(container);
                if matches!(ty.origin(), Type::Str | Type::Bytes | Type::List | Type::Tuple) {
                    walker.note(key, Use::Needs(Type::Int));
                }
                let item = walker.computed(if ty == Type::Str { ty } else { ty.item() }, [container, key]);
                walker.reading_on(container, &[Step::Item(operand.clone())], item)
            }
        })
    }

    pub(super) fn collection_item(&mut self, id: CollectionId, key: &Symbol) -> Symbol {
        let collection = self.facts.collections[id].clone();
        let position = match key {
            _ if collection.ty == Type::Dict => collection.keys.iter().rposition(|known| known.is(key)),
            Symbol::Literal(Literal::Int(index)) if collection.exact && !collection.items.is_empty() => {
                Some(index.rem_euclid(collection.items.len() as i64) as usize)
            }
            _ => None,
        };
        self.note(key, Use::Key);
        match collection.keys.first() {
            Some(example) if position.is_none() => self.note_similar(key, example),
            None if matches!(collection.ty, Type::List | Type::Tuple) => self.note(key, Use::Needs(Type::Int)),
            _ => {}
        }
        position.and_then(|at| collection.items.get(at).cloned()).unwrap_or_else(|| Symbol::any_of(collection.items))
    }

    pub(super) fn set_item(&mut self, container: &Symbol, key: &Symbol, value: Symbol) {
        let operand = self.operand(key);
        for alternative in container.alternatives() {
            match alternative {
                Symbol::Place(id) => {
                    self.facts.places.note(*id, Use::ItemSet(operand.clone()));
                    if !matches!(operand, Operand::Typed(_)) {
                        self.variables().insert(part_key(*id, format_args!("[{operand:?}]")).into(), value.clone());
                    }
                }
                Symbol::Collection(id) if self.facts.collections[*id].ty == Type::Dict => {
                    self.note(key, Use::Hashed);
                    self.facts.collections[*id].keys.push(key.clone());
                    self.add_item(*id, value.clone(), Symbol::TRUE);
                }
                Symbol::Collection(id) => {
                    self.note(key, Use::Needs(Type::Int));
                    self.add_item(*id, value.clone(), Symbol::FALSE);
                }
                _ => {}
            }
        }
    }

    /// Adds an example to a collection, which it fills if this point is reached and `provided` holds.
    pub(super) fn add_item(&mut self, id: CollectionId, item: Symbol, provided: Symbol) {
        let reached = self.path_condition().and(provided);
        let collection = &mut self.facts.collections[id];
        collection.items.push(item);
        collection.exact = false;
        collection.filled = std::mem::take(&mut collection.filled).or(reached);
    }

    /// One of the things that iterating gives.
    pub(super) fn each(&mut self, items: &Symbol) -> Symbol {
        self.map(items, &mut |walker, items| match items {
            Symbol::Place(id) => walker.step(*id, Step::Each),
            Symbol::Compare(..) | Symbol::Not(_) => {
                let mask = walker.elementwise(items);
                walker.each(&mask)
            }
            Symbol::Collection(id) => Symbol::any_of(walker.facts.collections[*id].members().iter().cloned()),
            _ => match walker.ty(items) {
                Type::Str | Type::File => walker.computed(Type::Str, [items]),
                ty => walker.computed(ty.item(), [items]),
            },
        })
    }
}

/// The key under which a scope remembers what was assigned into a place.
fn part_key(id: PlaceId, part: impl std::fmt::Display) -> String {
    format!("{}.{part}", id.0)
}
