//! Annotations. What one declares is kept on a place, and binds its value. Its hint serves where it cannot bind.

use super::Walker;
use crate::analysis::declarations::real_class;
use crate::analysis::library::{self, Role, STDLIB};
use crate::analysis::{Step, Symbol, Use, guess, third_party};
use crate::python::{self, Node};
use crate::types::Type;

#[derive(Clone, Default)]
pub struct Annotation {
    pub declared: Type,
    /// The first library class that it evaluates: `list` for `Optional[List[Order]]`.
    pub hint: Type,
}

impl<'a> Walker<'a> {
    /// Evaluates an annotation, as Python does where it meets one.
    pub(super) fn annotation(&mut self, node: Node<'a>) -> Annotation {
        let first_site = self.facts.sites.len();
        // One that is postponed is read only for its hint, so no prefix has to supply its names.
        if !self.postpones_annotations || self.binds_every_name_in(node) {
            self.evaluate(node);
        }
        let symbols: Vec<Symbol> = self.facts.sites[first_site..].iter().map(|site| site.symbol.clone()).collect();
        symbols.iter().for_each(|symbol| self.note(symbol, Use::Annotation));
        Annotation { declared: self.declared_by(node), hint: symbols.iter().find_map(hint_from).unwrap_or_default() }
    }

    fn binds_every_name_in(&self, annotation: Node) -> bool {
        let is_bound = |name: &str| match self.lookup(name) {
            Some(symbol) => !symbol.alternatives().into_iter().any(|it| matches!(it, Symbol::Unbound)),
            None => library::builtin(name).is_some(),
        };
        let nodes = annotation.descendants_where(|it| !it.is("attribute")).into_iter();
        nodes.filter(|it| it.is("identifier") || it.is("attribute")).all(|it| is_bound(python::top_level(it.text())))
    }

    /// Reads an annotation and asks nothing of the prefix for it.
    pub(super) fn declared_by(&self, annotation: Node) -> Type {
        Type::from_annotation(annotation, &|name| self.class_named(name))
    }

    /// Records the declared type of every place that the symbol may be. An annotation that a value meets only in a
    /// branch says nothing of what it may be in the others, unless the value is made there.
    pub(super) fn declare(&mut self, symbol: &Symbol, ty: &Type) {
        let is_certain = !self.frame.is_conditional && self.frame.conditions.is_empty();
        for id in symbol.alternatives().into_iter().filter_map(Symbol::place) {
            let place = &self.facts.places[id];
            if is_certain || (matches!(place.step, Step::Call { .. }) && place.line == self.line) {
                self.facts.declare(id, ty);
            }
        }
    }

    fn class_named(&self, dotted: &str) -> Type {
        let class = self.frame.class.map(|class| self.classes[class].name);
        if let Some(ty) = self.facts.declarations.type_named(dotted, class) {
            return ty;
        }
        let (first, rest) = dotted.split_at(dotted.find('.').unwrap_or(dotted.len()));
        let real = match self.lookup(first) {
            Some(Symbol::Library(real)) => Some(real.to_string()),
            Some(Symbol::Class(_, name)) => return Type::Named(format!("{name}{rest}").into()),
            Some(Symbol::Place(_) | Symbol::Unbound) => None,
            Some(_) => return Type::Unknown,
            None => self.lost_import(first),
        };
        real.map_or_else(|| Type::Named(dotted.into()), |real| real_class(&(real + rest)))
    }

    /// The real thing that a name stands for, though nothing binds it.
    fn lost_import(&self, name: &str) -> Option<String> {
        let starred = || self.star_imports.iter().find_map(|module| library::lookup(&format!("{module}.{name}")));
        let unused = guess::Mentions::default();
        let guessed = || guess::import_for(name, self.mentions.get(name).unwrap_or(&unused));
        let standard = library::builtin(name).or_else(starred).map(|item| item.name);
        standard
            .or_else(|| self.facts.installed.meanings.get(name).map(String::as_str))
            .or_else(guessed)
            .map(Into::into)
    }
}

fn hint_from(symbol: &Symbol) -> Option<Type> {
    let Symbol::Library(name) = symbol else { return None };
    if let Some(class) = third_party::table_class(name) {
        return Some(Type::Library(class));
    }
    match STDLIB.annotation_hints.get(python::last_name(name)) {
        Some(hint) => Some(hint.clone()).filter(|hint| !hint.is_unknown()),
        None => library::lookup(name).filter(|item| item.role == Role::Class).map(|class| class.ty()),
    }
}
