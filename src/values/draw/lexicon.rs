//! What the project has to say about one parameter.

use std::rc::Rc;

use super::Drawer;
use super::drawn::Wanted;
use crate::analysis::declarations::{Function, Term, Word};
use crate::context::{Origin, Value};
use crate::python::Literal;
use crate::types::Type;
use crate::values::Builder;
use crate::values::plan::Plan;

/// A table that a function reads is at this distance.
const MAX_CLOSE: u32 = 1;

#[derive(Default)]
pub struct Lexicon {
    /// What it is given at call sites, and by default.
    pub examples: Vec<Value>,
    /// What the rules would make of its uses.
    pub inferred: Vec<Value>,
    /// The terms of its function that stand beside its name, and all of them. The nearest come first.
    pub near: Vec<Term>,
    pub all: Vec<Term>,
    /// Those of the near ones that it has only through what it calls, and may have nothing to do with.
    pub remote: Vec<Term>,
    /// The texts among all that are only punctuation: `', '`, `'='`.
    pub separators: Vec<String>,
}

impl Lexicon {
    /// The classes that its function asks any value to be of.
    pub fn classes(&self) -> impl Iterator<Item = Type> {
        self.all.iter().filter_map(|term| if let Term::Class(ty) = term { Some(ty.clone()) } else { None })
    }
}

impl Drawer {
    /// That of the function whose parameter the value is, or now and then that of the function in focus.
    pub(super) fn lexicon_for(&mut self, wanted: &Wanted) -> Rc<Lexicon> {
        let focus = self.focus.clone().filter(|_| wanted.function.is_none() || self.dice.chance(0.4));
        self.lexicon(focus.as_ref().or(wanted.function.as_ref()), &wanted.about)
    }

    pub(super) fn lexicon(&mut self, function: Option<&Rc<Function>>, name: &Rc<str>) -> Rc<Lexicon> {
        let key = (function.map(|it| it.address.clone()), Rc::clone(name));
        if let Some(known) = self.lexicons.get(&key) {
            return Rc::clone(known);
        }
        let lexicon = Rc::new(function.map(|it| self.read_lexicon(it, name)).unwrap_or_default());
        self.lexicons.insert(key, Rc::clone(&lexicon));
        lexicon
    }

    fn read_lexicon(&self, function: &Function, name: &str) -> Lexicon {
        let declarations = &self.facts.declarations;
        let (examples, vocabulary) = (declarations.examples(function), declarations.vocabulary(function));
        let given = examples.iter().flat_map(|it| &it.0).filter(|(own, _)| own == name);
        // What a constructor stores, the methods compare: `self.units == 'bytes'`.
        let class = function.owner().filter(|_| function.is_constructor()).and_then(|it| declarations.class_at(&it));
        let of_methods: Vec<_> =
            class.iter().flat_map(|it| &it.methods).map(|it| declarations.vocabulary(it)).collect();
        let their_own = of_methods.iter().flat_map(|it| &it.words).filter(|word| word.distance == 0);
        let near = vocabulary.words.iter().chain(their_own).filter(|word| word.beside.iter().any(|it| it == name));
        let close = distinct_terms(near.clone().filter(|word| word.distance <= MAX_CLOSE));
        let all = distinct_terms(vocabulary.words.iter());
        let texts = all.iter().filter_map(|term| if let Term::Constant(it) = term { Literal::text(it) } else { None });
        let is_punctuation = |text: &String| (1..=3).contains(&text.len()) && !text.contains(char::is_alphanumeric);
        Lexicon {
            examples: given.map(|(_, data)| Value::parse(data, Origin::Found)).collect(),
            // The rules themselves ask for usual values.
            inferred: if self.dice.is_random() { self.inferred(function, name) } else { Vec::new() },
            remote: distinct_terms(near.clone().filter(|word| !close.contains(&word.term))),
            near: distinct_terms(near),
            separators: texts.filter(is_punctuation).collect(),
            all,
        }
    }

    fn inferred(&self, function: &Function, name: &str) -> Vec<Value> {
        let entry_points = self.facts.entry_points.iter().filter(|it| it.lines == function.lines);
        let parameter = entry_points.flat_map(|it| &it.parameters).find(|it| it.name == name);
        let Some(parameter) = parameter.filter(|_| function.address.module.is_none()) else { return Vec::new() };
        let plan = Plan::new(Rc::clone(&self.facts));
        let value = |nth| {
            let mut builder = Builder::new(&plan);
            let spec = builder.spec(parameter.place);
            (!spec.is_opaque()).then(|| builder.value(&spec, nth))
        };
        (0..3).filter_map(value).filter(|it| !it.holds_stand_in()).collect()
    }
}

fn distinct_terms<'w>(words: impl Iterator<Item = &'w Word>) -> Vec<Term> {
    let mut terms = Vec::new();
    for word in words {
        if !terms.contains(&word.term) {
            terms.push(word.term.clone());
        }
    }
    terms
}
