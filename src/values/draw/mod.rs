//! Values drawn from their declared types: `Order(id=3, status=Status.PAID)` for `order: Order`.
//!
//! A [`Drawer`] needs no places or goals, so it can fill the parameters of any constructor, in any module. It gives
//! either the usual value of a type or a random one. What it draws remembers the type of each of its parts, so that it
//! can be [varied](Drawer::vary) and still obey every annotation.

mod calls;
mod dice;
mod drawn;
mod edges;
mod instances;
mod invocation;
mod lexicon;
mod numbers;
mod patterns;
mod plainness;
mod table;
#[cfg(test)]
mod tests;
mod texts;
mod vary;

use std::collections::HashMap;
use std::rc::Rc;

pub use drawn::fits;
pub use invocation::{Callee, Invocation};

use super::knowledge::{self, KNOWLEDGE, NameHint};
use super::weights::oddity;
use crate::analysis::declarations::{Address, Function, Term};
use crate::analysis::{Facts, library};
use crate::context::{Brackets, Origin, Value};
use crate::python::{self, Literal};
use crate::types::{Signature, Type};
use dice::Dice;
use drawn::{Drawn, Shape, Wanted};
use lexicon::Lexicon;
pub(super) use table::DRAWS;

/// Below this depth a value is as small as its type allows, and below the next there is none.
const SMALL_DEPTH: usize = 3;
const MAX_DEPTH: usize = 7;

pub struct Drawer {
    facts: Rc<Facts>,
    dice: Dice,
    /// The function that the values are meant to get somewhere in. Its constants serve those of constructors too.
    focus: Option<Rc<Function>>,
    lexicons: HashMap<(Option<Address>, Rc<str>), Rc<Lexicon>>,
    /// Instances that could be made, by their class, and texts that the code took or gave.
    instances: HashMap<Address, Vec<Drawn>>,
    texts: Vec<String>,
    depth: usize,
    draws_extremes: bool,
}

/// The `nth` of several plain values of a type, for a variable of this name. `None` if no real one can be made.
/// A class of the snippet's goes by its name, so a value with one in it is for a driver.
pub fn usual(facts: &Rc<Facts>, ty: &Type, name: &str, nth: usize) -> Option<Value> {
    let drawn = Drawer::with(Rc::clone(facts), Dice::Usual(nth)).draw(Wanted::new(ty, name, None))?;
    Some(drawn.value().with_origin(Origin::Declared))
}

/// The plainest text that a regular expression matches.
pub fn usual_match(pattern: &str) -> Option<String> {
    patterns::matching(pattern, &mut Dice::Usual(0))
}

/// Texts that a regular expression matches, the plainest first.
pub fn matches(pattern: &str, seed: u64) -> impl Iterator<Item = String> {
    let mut dice = Dice::seeded(seed);
    usual_match(pattern).into_iter().chain(std::iter::from_fn(move || patterns::matching(pattern, &mut dice)))
}

/// How a context refers to a class, a function or a constant, importing it if need be.
pub fn reference(facts: &Facts, address: &Address) -> Value {
    let outermost = python::top_level(&address.path);
    match &address.module {
        None => Value::dotted(&address.path),
        Some(module) if facts.declarations.can_import(address) => {
            Value::imported(module, outermost).attribute(&address.path[outermost.len()..])
        }
        Some(module) => Value::need(module).attribute(&address.path),
    }
}

impl Drawer {
    pub fn new(facts: Rc<Facts>, seed: u64) -> Self {
        Self::with(facts, Dice::seeded(seed))
    }

    fn with(facts: Rc<Facts>, dice: Dice) -> Self {
        let (focus, lexicons, instances, texts, depth) = Default::default();
        Self { facts, dice, focus, lexicons, instances, texts, depth, draws_extremes: true }
    }

    /// One that draws no `float('nan')` and no `10**40`, which an annotation allows and hardly any code is meant for.
    pub fn without_extremes(self) -> Self {
        Self { draws_extremes: false, ..self }
    }

    fn draw(&mut self, wanted: Wanted) -> Option<Drawn> {
        if self.depth > MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let drawn = self.found(&wanted).or_else(|| self.of_type(&wanted, &wanted.ty));
        self.depth -= 1;
        drawn
    }

    fn is_deep(&self) -> bool {
        self.depth > SMALL_DEPTH
    }

    /// What the project gives for this parameter somewhere, or else what the parameter's uses suggest.
    fn found(&mut self, wanted: &Wanted) -> Option<Drawn> {
        let lexicon = self.lexicon(wanted.function.as_ref().filter(|_| wanted.is_whole), &wanted.name);
        let trust = if wanted.ty.is_unknown() { 0.5 } else { 0.2 };
        [(&lexicon.examples, oddity::FOUND), (&lexicon.inferred, oddity::USUAL)].into_iter().find_map(
            |(values, oddity)| {
                let fitting: Vec<&Value> = values.iter().filter(|it| fits(it, &wanted.ty)).collect();
                let value = self.dice.pick(&fitting).filter(|_| self.dice.usually(trust))?;
                Some(Drawn::of_data(wanted, value, oddity))
            },
        )
    }

    /// `ty` is the type that is wanted, or the member of it that has been chosen.
    fn of_type(&mut self, wanted: &Wanted, ty: &Type) -> Option<Drawn> {
        let constant = |literal: Literal| Some(wanted.drawn(Shape::Constant(literal), oddity::USUAL));
        match ty {
            Type::Unknown | &Type::OBJECT => self.anything(wanted),
            Type::None => constant(Literal::None),
            Type::Bool => constant(Literal::Bool(*self.dice.pick(&[true, false])?)),
            Type::Int => Some(self.integer(wanted)),
            Type::Float => Some(self.float(wanted)),
            Type::Str => Some(self.text(wanted)),
            Type::Bytes => Some(self.text(wanted).encoded()),
            Type::FilePath => self.path(wanted),
            Type::File => self.of_type(wanted, &Type::STRING_IO),
            Type::Literal(constants) => constant(self.dice.pick(constants)?.clone()),
            Type::Union(members) => self.member_of(wanted, members),
            Type::Callable => self.function(wanted, &Signature { parameters: None, result: Type::Unknown }),
            Type::Function(signature) => self.function(wanted, signature),
            Type::TupleOf(item) => self.collection(wanted, Brackets::Tuple, item),
            Type::Generic(generic) => self.applied(wanted, &generic.origin, &generic.arguments),
            _ => self.applied(wanted, ty, &[]),
        }
    }

    /// `None` is the last resort, unless the value is deep inside others.
    fn member_of(&mut self, wanted: &Wanted, members: &[Type]) -> Option<Drawn> {
        let mut members = members.to_vec();
        members.sort_by_key(|it| (*it == Type::None) != self.is_deep());
        let first = if self.is_deep() { 0 } else { self.dice.early(members.len(), 1.0) };
        members.rotate_left(first);
        members.iter().find_map(|member| self.of_type(wanted, member))
    }

    fn applied(&mut self, wanted: &Wanted, origin: &Type, arguments: &[Type]) -> Option<Drawn> {
        let argument = |at: usize| arguments.get(at).unwrap_or(&Type::Unknown);
        let last_name = match origin {
            Type::Iterable => "Iterable",
            Type::Iterator => "Iterator",
            _ => python::last_name(origin.class_name()?),
        };
        match origin {
            Type::List => self.collection(wanted, Brackets::List, argument(0)),
            Type::Set => self.collection(wanted, Brackets::Set, argument(0)),
            Type::Tuple if arguments.is_empty() => self.collection(wanted, Brackets::Tuple, &Type::Unknown),
            Type::Tuple => {
                let items = arguments.iter().enumerate().map(|(nth, ty)| self.nth(nth, wanted.part(ty)));
                Some(wanted.drawn(Shape::Collection(Brackets::Tuple, None, items.collect::<Option<_>>()?), 0))
            }
            Type::Dict => self.dictionary(wanted, argument(0), argument(1)),
            &Type::TYPE => self.class_object(wanted, argument(0)),
            _ if self.facts.declarations.class(origin).is_some() => self.instance(wanted, origin),
            _ if let Some(container) = DRAWS.containers.get(last_name) => {
                let filled = self.of_type(wanted, &Type::generic(container.of.clone(), arguments.to_vec()))?;
                let inner = Drawn {
                    wanted: wanted.part(&Type::generic(container.of.clone(), arguments.to_vec())),
                    ..filled.clone()
                };
                Some(
                    container
                        .code
                        .as_ref()
                        .map_or(filled, |code| wanted.drawn(Shape::Template(code.as_str().into(), vec![inner]), 0)),
                )
            }
            _ if last_name == "IO" && *argument(0) == Type::Bytes => self.of_type(wanted, &Type::BYTES_IO),
            _ if let Some(other) = DRAWS.served_by.get(last_name) => self.of_type(wanted, other),
            Type::Library(class) => self.library_object(wanted, class),
            _ => self.instance(wanted, origin),
        }
    }

    /// One of several that should differ.
    fn nth(&mut self, nth: usize, wanted: Wanted) -> Option<Drawn> {
        self.dice.shift(nth as isize);
        let drawn = self.draw(wanted);
        self.dice.shift(-(nth as isize));
        drawn
    }

    fn length(&mut self) -> usize {
        let lengths: &[usize] = if self.is_deep() { &[1, 0] } else { &[2, 1, 3, 0, 1, 2, 5] };
        lengths[self.dice.early(lengths.len(), 1.0)]
    }

    /// It is empty if no item can be made.
    fn collection(&mut self, wanted: &Wanted, brackets: Brackets, item: &Type) -> Option<Drawn> {
        let item = self.settled(wanted, item);
        let mut items: Vec<Drawn> = (0..self.length()).filter_map(|nth| self.nth(nth, wanted.part(&item))).collect();
        items.retain(|it| brackets != Brackets::Set || it.value().is_hashable());
        Some(wanted.drawn(Shape::Collection(brackets, Some(item), items), 0))
    }

    fn dictionary(&mut self, wanted: &Wanted, key: &Type, value: &Type) -> Option<Drawn> {
        let key = if key.is_unknown() { Type::Str } else { key.clone() };
        let types = [key, value.clone()];
        let entries = (0..self.length()).filter_map(|nth| self.entry(nth, wanted, &types)).collect();
        Some(wanted.drawn(Shape::Dict(Some(types), entries), 0))
    }

    /// A value is named after its key, where that is a text.
    fn entry(&mut self, nth: usize, wanted: &Wanted, [key, value]: &[Type; 2]) -> Option<[Drawn; 2]> {
        let key = self.nth(nth, Wanted { name: "key".into(), ..wanted.part(key) })?;
        let name = key.value().text().map_or_else(|| Rc::clone(&wanted.name), Into::into);
        let value = self.nth(nth, Wanted { name, ..wanted.part(value) })?;
        key.value().is_hashable().then_some([key, value])
    }

    /// The items of a collection are mostly of one type, even where any would be allowed.
    fn settled(&mut self, wanted: &Wanted, item: &Type) -> Type {
        match knowledge::name_hint(&wanted.name) {
            _ if !item.is_unknown() || self.dice.chance(0.2) => item.clone(),
            Some(NameHint::Many(Some(hint))) if hint.values().next().is_some() => hint.ty.clone(),
            _ => [Type::Int, Type::Str][self.dice.early(2, 1.0)].clone(),
        }
    }

    /// For `Any`, or no annotation: what the code asks the value to be or compares it with, or what its name suggests.
    fn anything(&mut self, wanted: &Wanted) -> Option<Drawn> {
        let lexicon = self.lexicon_for(wanted);
        let asked = lexicon.near.iter().map(|term| match term {
            Term::Class(ty) => ty.clone(),
            Term::Constant(constant) => Type::of(constant),
            Term::Pattern(_) | Term::Quotation(_) => Type::Str,
        });
        let its_like = wanted.function.as_ref().filter(|_| &*wanted.name == "other").and_then(|it| it.owner());
        let named = match knowledge::name_hint(&wanted.name) {
            Some(NameHint::One(hint)) => Some(hint.ty.clone()),
            hint => hint.map(|_| Type::List),
        };
        let likely = its_like.map(|class| Type::Named(class.to_string().into())).into_iter().chain(asked).chain(named);
        let likely: indexmap::IndexSet<Type> =
            likely.filter(|it| !matches!(*it, Type::Unknown | Type::OBJECT)).collect();
        let returned =
            wanted.function.iter().map(|it| it.result.clone()).filter(|it| it.is_informative() && *it != Type::OBJECT);
        let others: Vec<Type> = DRAWS.anything.iter().cloned().chain(returned).chain(lexicon.classes()).collect();
        let (ty, oddity) = match likely.len() {
            count @ 1.. if self.dice.usually(0.6) => (&likely[self.dice.early(count, 0.7)], 0),
            _ if self.is_deep() => (&others[self.dice.early(2, 1.0)], oddity::GUESSED_TYPE),
            _ => (&others[self.dice.early(others.len(), 0.92)], oddity::GUESSED_TYPE),
        };
        self.depth += 1;
        let drawn = (self.depth <= MAX_DEPTH).then(|| self.of_type(wanted, ty)).flatten();
        self.depth -= 1;
        let drawn = drawn.unwrap_or_else(|| self.text(wanted));
        Some(Drawn { oddity: drawn.oddity + oddity, ..drawn })
    }

    /// A lambda that takes what the type says. Where its result is left open, it gives its first argument back.
    fn function(&mut self, wanted: &Wanted, signature: &Signature) -> Option<Drawn> {
        let names = match signature.parameters.as_deref() {
            None => "*args, **kwargs".to_owned(),
            Some([_]) => "x".to_owned(),
            Some(parameters) => ('a'..='z').take(parameters.len()).map(String::from).collect::<Vec<_>>().join(", "),
        };
        let first = signature.parameters.as_deref().and_then(<[Type]>::first);
        let passes_on = first.is_some_and(|first| signature.result.is_unknown() || *first == signature.result);
        let shape = match passes_on && self.dice.usually(0.7) {
            true => Shape::Template(format!("lambda {names}: {}", &names[..1]).into(), Vec::new()),
            false => {
                Shape::Template(format!("lambda {names}: $0").into(), vec![self.draw(wanted.part(&signature.result))?])
            }
        };
        Some(wanted.drawn(shape, oddity::STAND_IN))
    }

    fn library_object(&mut self, wanted: &Wanted, class: &str) -> Option<Drawn> {
        if let Some(recipe) = DRAWS.recipes.get(class).and_then(|recipes| self.dice.pick(recipes)) {
            let part = |(name, ty): &(String, Type)| Wanted { name: name.as_str().into(), ..wanted.part(ty) };
            let arguments = recipe.takes.iter().map(|it| self.draw(part(it))).collect::<Option<_>>()?;
            let oddity = if recipe.varies { oddity::VARIES } else { oddity::USUAL };
            return Some(wanted.drawn(Shape::Template(recipe.code.as_str().into(), arguments), oddity));
        }
        let is_one =
            |sample: &&knowledge::Sample| sample.ty.class_name().is_some_and(|own| library::is_subclass(own, class));
        let value = match KNOWLEDGE.samples.iter().filter(|it| !it.code.contains("$0")).find(is_one) {
            Some(sample) => Value::code(&sample.code),
            None if library::is_subclass(class, "BaseException") => {
                let call = KNOWLEDGE.errors.get(python::last_name(class)).map_or("$0('failed')", String::as_str);
                library_class(class)?.within(call)
            }
            None => return None,
        };
        Some(wanted.drawn(Shape::Fixed(value), oddity::USUAL))
    }
}

/// `None` for a class that is only known by the private module that defines it.
fn library_class(name: &str) -> Option<Value> {
    match library::split_module(name) {
        ("", builtin) => Some(Value::dotted(builtin)),
        (module, _) if module.starts_with('_') || module == "typing" => None,
        (module, member) => Some(Value::need(module).attribute(member)),
    }
}
