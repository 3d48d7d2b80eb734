//! Getting into a value: attributes, items and iteration.

use std::rc::Rc;

use super::Walker;
use crate::analysis::library::{self, Role};
use crate::analysis::{Operand, PlaceId, Step, Symbol, Use};
use crate::python::{Literal, Node};

/// Attributes that a prefix cannot usefully set.
const INTRINSIC: [&str; 4] = ["__class__", "__dict__", "__init__", "__new__"];

impl<'a> Walker<'a> {
    /// Inside a class, `__secret` is mangled.
    pub(super) fn attribute_name(&self, node: Node) -> String {
        self.mangled(node.text_of("attribute"), self.frame.class)
    }

    pub(super) fn mangled(&self, name: &str, class: Option<usize>) -> String {
        match class.filter(|_| name.starts_with("__") && !name.ends_with("__")) {
            Some(class) => format!("_{}{name}", self.classes[class].name.trim_start_matches('_')),
            None => name.to_owned(),
        }
    }

    pub(super) fn attribute(&mut self, object: &Symbol, name: &str) -> Symbol {
        self.map(object, &mut |reader, object| match object {
            Symbol::Place(id) if INTRINSIC.contains(&name) && !reader.is_super(*id) => {
                if name == "__dict__" {
                    reader.note(object, Use::AttributeSet);
                }
                reader.computed(if name == "__dict__" { "dict" } else { "" }, [object])
            }
            Symbol::Place(id) => {
                reader.recall(&slot(*id, name), &mut |reader| reader.step(*id, Step::Attribute(name.to_owned())))
            }
            Symbol::Function(id, _) if let Some(decorator) = reader.functions[*id].adorned_by => {
                reader.adornment(decorator, name)
            }
            Symbol::Library(owner) => reader.library_attribute(owner, name),
            Symbol::ThirdParty(route, sources) => reader.installed_attribute(route, name, sources),
            Symbol::Class(..) | Symbol::Instance(_) | Symbol::Super(..) => reader.own_attribute(object, name),
            Symbol::Compare(..) | Symbol::Not(_) if library::member("bool", name).is_none() => {
                let mask = reader.elementwise(object);
                reader.attribute(&mask, name)
            }
            Symbol::Unknown | Symbol::Unbound | Symbol::Literal(Literal::None) => Symbol::Unknown,
            _ => match library::member(reader.ty(object), name) {
                Some(member) if member.role == Role::Function => Symbol::Method(Rc::new(object.clone()), name.into()),
                member => reader.computed(member.map_or("", |member| member.ty), [object]),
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
                    self.variables().insert(slot(*id, name).into(), value.clone());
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
                    self.note(&bound, Use::Needs("int"));
                }
                keys.push(Symbol::of_type("slice"));
            } else {
                keys.push(self.evaluate(key));
            }
        }
        if keys.len() == 1 { keys.remove(0) } else { self.sequence("tuple", keys) }
    }

    pub(super) fn subscript(&mut self, node: Node<'a>) -> Symbol {
        let (container, key) = (self.evaluate_field(node, "value"), self.subscript_key(node));
        self.note_axes(&container, node);
        let Some(slice) = node.field("subscript").filter(|_| self.ty(&key) == "slice") else {
            return self.item(&container, &key);
        };
        let mut bounds = slice.text().split(':').map(|bound| bound.trim().parse().ok());
        let step = Step::Slice(bounds.next().flatten(), bounds.next().flatten());
        self.map(&container, &mut |reader, container| match container {
            Symbol::Place(id) => reader.step(*id, step.clone()),
            Symbol::Collection(_) => {
                let (ty, item) = (reader.ty(container), reader.each(container));
                reader.derived(ty, item, container)
            }
            _ => reader.computed(reader.ty(container), [container]),
        })
    }

    pub(super) fn item(&mut self, container: &Symbol, key: &Symbol) -> Symbol {
        let operand = self.operand(key);
        self.map(container, &mut |reader, container| match container {
            Symbol::Place(id) => reader.recall(&slot(*id, format_args!("[{operand:?}]")), &mut |reader| {
                reader.note(key, Use::Key);
                reader.step(*id, Step::Item(operand.clone()))
            }),
            Symbol::Collection(id) => reader.collection_item(*id, key),
            Symbol::Library(_) => container.clone(),
            Symbol::Settings(parser) => reader.item(&reader.sections(*parser), key),
            _ => {
                let (ty, item) = library::split_type(reader.ty(container));
                if matches!(ty, "str" | "bytes" | "list" | "tuple") {
                    reader.note(key, Use::Needs("int"));
                }
                reader.computed(if ty == "str" { ty } else { item }, [container, key])
            }
        })
    }

    pub(super) fn collection_item(&mut self, id: usize, key: &Symbol) -> Symbol {
        let collection = self.facts.collections[id].clone();
        let position = match key {
            _ if collection.ty == "dict" => collection.keys.iter().rposition(|known| known.is(key)),
            Symbol::Literal(Literal::Int(index)) if collection.exact && !collection.items.is_empty() => {
                Some(index.rem_euclid(collection.items.len() as i64) as usize)
            }
            _ => None,
        };
        self.note(key, Use::Key);
        match collection.keys.first() {
            Some(example) if position.is_none() => self.liken(key, example),
            None if matches!(collection.ty, "list" | "tuple") => self.note(key, Use::Needs("int")),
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
                    if !matches!(operand, Operand::Some(_)) {
                        self.variables().insert(slot(*id, format_args!("[{operand:?}]")).into(), value.clone());
                    }
                }
                Symbol::Collection(id) if self.facts.collections[*id].ty == "dict" => {
                    self.note(key, Use::Hashed);
                    self.facts.collections[*id].keys.push(key.clone());
                    self.add_item(*id, value.clone(), Symbol::TRUE);
                }
                Symbol::Collection(id) => {
                    self.note(key, Use::Needs("int"));
                    self.add_item(*id, value.clone(), Symbol::FALSE);
                }
                _ => {}
            }
        }
    }

    /// Adds an example to a collection, which it fills if this point is reached and `provided` holds.
    pub(super) fn add_item(&mut self, id: usize, item: Symbol, provided: Symbol) {
        let reached = self.path_condition().and(provided);
        let collection = &mut self.facts.collections[id];
        collection.items.push(item);
        collection.exact = false;
        collection.filled = std::mem::take(&mut collection.filled).or(reached);
    }

    /// One of the things that iterating gives.
    pub(super) fn each(&mut self, items: &Symbol) -> Symbol {
        self.map(items, &mut |reader, items| match items {
            Symbol::Place(id) => reader.step(*id, Step::Each),
            Symbol::Compare(..) | Symbol::Not(_) => {
                let mask = reader.elementwise(items);
                reader.each(&mask)
            }
            Symbol::Collection(id) => {
                let collection = &reader.facts.collections[*id];
                Symbol::any_of(
                    if collection.ty == "dict" { &collection.keys } else { &collection.items }.iter().cloned(),
                )
            }
            _ => match library::split_type(reader.ty(items)) {
                ("str" | "file", _) => reader.computed("str", [items]),
                (_, item) => reader.computed(item, [items]),
            },
        })
    }
}

/// The key under which a scope remembers what was assigned into a place.
fn slot(id: PlaceId, part: impl std::fmt::Display) -> String {
    format!("{}.{part}", id.0)
}
