//! The builtins and collection methods through which values flow.

use std::rc::Rc;

use super::Walker;
use super::calls::Call;
use crate::analysis::ids::CollectionId;
use crate::analysis::{Collection, PlaceId, Relation, Site, Step, Symbol, Use};
use crate::python::{Literal, Node};
use crate::types::Type;

impl<'a> Walker<'a> {
    pub(super) fn call_builtin(&mut self, name: &str, call: &Call<'a>) -> Option<Symbol> {
        let (first, second, node) = (call.argument(0), call.argument(1), call.node);
        Some(match (name, call.positional.len()) {
            ("isinstance", 2) => self.is_instance(Relation::InstanceOf, &first, &second, node),
            ("issubclass", 2) => self.is_instance(Relation::SubclassOf, &first, &second, node),
            ("callable", 1) => {
                self.is_instance(Relation::InstanceOf, &first, &Symbol::Library("callable".into()), node)
            }
            ("bool", 1) => first.negated().negated(),
            ("getattr" | "hasattr" | "setattr", 2..) => self.reflect(name, call),
            ("__import__" | "importlib.import_module", 1..) => self.import_by_name(name, call)?,
            ("vars", 1) => self.attribute(&first, "__dict__"),
            ("super", _) => Symbol::Super(self.frame.class?, Rc::new(self.frame.receiver.clone()?)),
            ("copy.copy" | "copy.deepcopy", 1) => first,
            ("typing.cast", 2) => second,
            ("len", 1) if matches!(first, Symbol::Collection(_) | Symbol::Literal(_)) => self.length(&first, call),
            ("next", 1..) => {
                self.note(&first, Use::Advanced);
                let item = self.each(&first);
                if call.positional.len() > 1 { Symbol::choice(first, item, second) } else { item }
            }
            ("random.choice" | "heapq.heappop", 1) => self.each(&first),
            ("any", 1) => {
                let item = self.each(&first);
                first.and(item)
            }
            ("all", 1) => self.each(&first).or(first.negated()),
            ("sum", 1..) => {
                let item = self.each(&first);
                self.note(&item, Use::Like(Type::Int));
                self.computed(Type::Int, [&item, &first])
            }
            ("min" | "max", 1) => {
                self.apply_key(&first, call);
                self.each(&first)
            }
            ("min" | "max", 2..) => {
                let less = self.compare(if name == "min" { "<" } else { ">" }, &first, &second, node);
                Symbol::choice(less, first, second)
            }
            ("range", 1..) => {
                call.values().for_each(|bound| self.note(bound, Use::Needs(Type::Int)));
                let (from, to) = if call.positional.len() == 1 {
                    (Symbol::Literal(Literal::Int(0)), first)
                } else {
                    (first, second)
                };
                let filled = Symbol::Compare(Relation::Less, Rc::new([from, to]), node.span());
                let filled = if call.positional.len() == 3 { Symbol::Unknown } else { filled };
                self.collect(Collection {
                    ty: Type::RANGE,
                    items: vec![Symbol::of_type(Type::Int)],
                    filled,
                    ..Collection::default()
                })
            }
            ("enumerate", 1..) => {
                let pair = vec![Symbol::of_type(Type::Int), self.each(&first)];
                let pair = self.sequence(Type::Tuple, pair);
                self.derived(Type::Iterator, pair, &first)
            }
            ("zip" | "itertools.product" | "itertools.zip_longest", 1..) => {
                let row = call.positional.iter().map(|items| self.each(items)).collect();
                let row = self.sequence(Type::Tuple, row);
                self.derived(Type::Iterator, row, &first)
            }
            ("itertools.combinations" | "itertools.permutations" | "itertools.pairwise", 1..) => {
                self.note(&second, Use::Needs(Type::Int));
                let item = self.each(&first);
                let group = self.derived(Type::Tuple, item, &first);
                self.derived(Type::Iterator, group, &first)
            }
            ("print", 1..) => {
                self.label_printed(node);
                return None;
            }
            ("itertools.chain", 1..) => {
                let items: Vec<Symbol> = call.positional.iter().map(|items| self.each(items)).collect();
                self.derived(Type::Iterator, Symbol::any_of(items), &first)
            }
            ("map" | "filter" | "functools.reduce", 2..) => {
                let item = self.each(&second);
                let arguments = vec![item.clone(); if name == "functools.reduce" { 2 } else { 1 }];
                let result = self.call(&first, &Call::new(node, arguments));
                match name {
                    "map" => self.derived(Type::Iterator, result, &second),
                    "filter" => self.derived(Type::Iterator, item, &second.and(result)),
                    _ => result,
                }
            }
            ("dict" | "collections.OrderedDict", 1) if matches!(first, Symbol::Place(_)) => {
                self.note(&first, Use::Needs(Type::Dict));
                first
            }
            ("dict" | "collections.OrderedDict" | "collections.defaultdict", _) | ("list" | "set", 0) => {
                let ty = match name {
                    "list" => Type::List,
                    "set" => Type::Set,
                    _ => Type::Dict,
                };
                let (keys, items) = call
                    .keywords
                    .iter()
                    .map(|(key, value)| (Symbol::Literal(key.as_str().into()), value.clone()))
                    .unzip();
                let filled = if call.values().next().is_none() { Symbol::FALSE } else { Symbol::Unknown };
                self.collect(Collection { ty, keys, items, filled, ..Collection::default() })
            }
            _ => return None,
        })
    }

    /// In `print("The sorted list:", res)` the text says more of `res` than its name does.
    fn label_printed(&mut self, call: Node) {
        let Some(label) = call.descendants().into_iter().find(|node| node.is("string_content")) else { return };
        let is_shown = |site: &&Site| call.span().contains(site.span) && label.span() < site.span;
        let shown: Vec<&Site> =
            self.facts.sites.iter().rev().take_while(|it| call.span().contains(it.span)).filter(is_shown).collect();
        let mut places = shown.into_iter().filter_map(|site| site.symbol.place());
        let is_conversion = |id: &PlaceId| self.facts.places[*id].step == Step::Through("str");
        if let Some(only) = places.rfind(|id| !is_conversion(id)).filter(|_| places.all(|id| is_conversion(&id))) {
            self.facts.places.note(only, Use::Labelled(label.text().to_owned()));
        }
    }

    fn length(&mut self, of: &Symbol, call: &Call<'a>) -> Symbol {
        let known = |length: usize| Symbol::Literal(Literal::Int(length as i64));
        match of {
            Symbol::Literal(literal) => literal.length().map_or(Symbol::Unknown, known),
            Symbol::Collection(id) => match self.facts.collections[*id].clone() {
                Collection { exact: true, items, .. } => known(items.len()),
                Collection { source: Some(source @ Symbol::Place(_)), filled, .. } => {
                    Symbol::choice(filled, self.call_library("len", &Call::new(call.node, vec![source])), known(0))
                }
                Collection { filled, .. } => Symbol::choice(filled, self.computed(Type::Int, [of]), known(0)),
            },
            _ => Symbol::Unknown,
        }
    }

    fn reflect(&mut self, function: &str, call: &Call<'a>) -> Symbol {
        let (object, key) = (call.argument(0), call.argument(1));
        self.note(&key, Use::Needs(Type::Str));
        let found = match (&key, function) {
            (Symbol::Literal(Literal::Str(name)), "setattr") => {
                self.set_attribute(&object, name, &call.argument(2));
                return Symbol::NONE;
            }
            (_, "setattr") => {
                self.note(&object, Use::AttributeSet);
                return Symbol::NONE;
            }
            (Symbol::Literal(Literal::Str(name)), _) => self.attribute(&object, name),
            _ => {
                let step = Step::NamedBy(self.operand(&key));
                self.map(&object, &mut |walker, object| match object {
                    Symbol::Place(id) => walker.step(*id, step.clone()),
                    _ => Symbol::Unknown,
                })
            }
        };
        let exists = self.map(&found, &mut |_, found| match found {
            Symbol::Place(id) => Symbol::Exists(*id),
            _ => Symbol::Unknown,
        });
        match (function, call.positional.get(2)) {
            ("hasattr", _) => exists,
            (_, Some(default)) => {
                self.note_similar(&found, default);
                Symbol::choice(exists, found, default.clone())
            }
            _ => found,
        }
    }

    pub(super) fn call_collection_method(&mut self, id: CollectionId, name: &str, call: &Call<'a>) -> Option<Symbol> {
        let (whole, first) = (Symbol::Collection(id), call.argument(0));
        let Collection { ty, keys, items, .. } = self.facts.collections[id].clone();
        Some(match (ty, name) {
            (_, "append" | "add" | "appendleft" | "insert") => {
                self.add_item(id, call.positional.last()?.clone(), Symbol::TRUE);
                Symbol::NONE
            }
            (Type::Dict, "update") => {
                self.note(&first, Use::Needs(Type::Dict));
                let key = self.each(&first);
                self.facts.collections[id].keys.push(key);
                self.add_item(id, Symbol::Unknown, first);
                Symbol::NONE
            }
            (_, "extend" | "update") => {
                let item = self.each(&first);
                self.add_item(id, item, first);
                Symbol::NONE
            }
            (Type::Dict, "setdefault") => {
                self.set_item(&whole, &first, call.argument(1));
                call.argument(1)
            }
            (Type::Dict, "get" | "pop") => {
                let (found, present) =
                    (self.collection_item(id, &first), self.compare("in", &first, &whole, call.node));
                Symbol::choice(present, found, call.positional.get(1).cloned().unwrap_or(Symbol::NONE))
            }
            (_, "pop" | "popleft") => self.each(&whole),
            (_, "copy") => whole,
            (Type::Dict, "keys") => self.derived(Type::Iterator, Symbol::any_of(keys), &whole),
            (Type::Dict, "values") => self.derived(Type::Iterator, Symbol::any_of(items), &whole),
            (Type::Dict, "items") => {
                let pair = self.sequence(Type::Tuple, vec![Symbol::any_of(keys), Symbol::any_of(items)]);
                self.derived(Type::Iterator, pair, &whole)
            }
            (_, "sort") => {
                self.apply_key(&whole, call);
                Symbol::NONE
            }
            _ => return None,
        })
    }
}
