//! Variables: where a name is bound, and what stands in when it is bound nowhere.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Walker;
use crate::analysis::ids::ScopeId;
use crate::analysis::library;
use crate::analysis::{Root, Symbol, Use, guess};
use crate::python::{self, Literal};

/// By name. Attributes and items assigned on a place are here too, under keys that are not identifiers.
pub type Variables = BTreeMap<Rc<str>, Symbol>;

#[derive(Default)]
pub struct Scope {
    pub variables: Variables,
    pub parent: Option<ScopeId>,
    /// Names declared `global` or `nonlocal`.
    pub outer: Vec<String>,
}

impl ScopeId {
    pub const MODULE: Self = Self(0);
}

impl Default for ScopeId {
    fn default() -> Self {
        Self::MODULE
    }
}

impl Walker<'_> {
    pub(super) fn variables(&mut self) -> &mut Variables {
        &mut self.scopes[self.frame.scope].variables
    }

    pub(super) fn open_scope(&mut self, parent: ScopeId) -> ScopeId {
        self.scopes.push(Scope { parent: Some(parent), ..Scope::default() })
    }

    /// A distrusted name is supplied even if the snippet seems to bind it first.
    pub(super) fn bind_distrusted(&mut self) {
        for name in self.facts.distrusted.clone() {
            if python::is_identifier(&name) {
                let place = self.root(Root::Name(name.clone()));
                self.variables().insert(name.into(), Symbol::Place(place));
            }
        }
    }

    pub(super) fn bind(&mut self, name: &str, value: Symbol) {
        self.note(&value, Use::Named(name.to_owned()));
        let scope = &self.scopes[self.frame.scope];
        // What a function does to an outer variable may or may not have happened when that is next read.
        if scope.outer.iter().any(|outer| outer == name) {
            let mut chain = std::iter::successors(scope.parent, |&scope| self.scopes[scope].parent);
            let home = chain.find(|&scope| self.scopes[scope].variables.contains_key(name)).unwrap_or(ScopeId::MODULE);
            let before = self.scopes[home].variables.remove(name).unwrap_or(Symbol::Unbound);
            self.scopes[home].variables.insert(name.into(), Symbol::choice(Symbol::Unknown, before, value.clone()));
        }
        if self.frame.scope == ScopeId::MODULE {
            self.note_replacement(name, &value);
        }
        self.variables().insert(name.into(), value);
    }

    /// `nums = [4, 5]` after an unresolved `nums` says what the first one was.
    fn note_replacement(&mut self, name: &str, value: &Symbol) {
        let Some(supplied) = self.facts.places.find_root(Root::Name(name.to_owned())) else { return };
        let ty = self.ty(value);
        if ty.is_informative() && value.places(&self.facts.collections).is_empty() {
            self.facts.places.note(supplied, Use::Like(ty));
            if let Some(example) = value.constant(&self.facts.collections) {
                self.facts.places.note(supplied, Use::Example(example));
            }
        }
    }

    /// What the nearest scope that has a key holds under it.
    pub(super) fn lookup(&self, key: &str) -> Option<&Symbol> {
        let mut chain = std::iter::successors(Some(self.frame.scope), |&scope| self.scopes[scope].parent);
        chain.find_map(|scope| self.scopes[scope].variables.get(key))
    }

    /// What the scopes hold under a key, with `otherwise` for the branches that did not assign it.
    pub(super) fn recall(&mut self, key: &str, otherwise: &mut dyn FnMut(&mut Self) -> Symbol) -> Symbol {
        match self.lookup(key).cloned() {
            Some(value) => self.complete(value, otherwise),
            None => otherwise(self),
        }
    }

    fn complete(&mut self, value: Symbol, otherwise: &mut dyn FnMut(&mut Self) -> Symbol) -> Symbol {
        match &value {
            Symbol::Unbound => otherwise(self),
            Symbol::If(parts) if value.alternatives().iter().any(|option| matches!(option, Symbol::Unbound)) => {
                let then = self.complete(parts[1].clone(), otherwise);
                Symbol::choice(parts[0].clone(), then, self.complete(parts[2].clone(), otherwise))
            }
            _ => value,
        }
    }

    /// A variable's value, and whether that rests on a guess about an unbound name.
    pub(super) fn variable(&mut self, name: &str) -> (Symbol, bool) {
        let mut guessed = false;
        let value = self.recall(name, &mut |walker| {
            let value = walker.unbound(name);
            let untouchable = walker.mentions.get(name).is_some_and(|used| {
                (library::builtin(name).is_some() && used.called) || guess::is_surely_module(name, used)
            });
            // If a lost import of a library was something else, the search without libraries will find that.
            let untouchable = untouchable || matches!(&value, Symbol::Library(real) if walker.is_installed(real));
            guessed =
                matches!(value, Symbol::Library(_)) && !untouchable && !library::is_subclass(name, "BaseException");
            value
        });
        (value, guessed)
    }

    fn unbound(&mut self, name: &str) -> Symbol {
        match name {
            "__file__" => return Symbol::Literal(Literal::from("snippet.py")),
            "__doc__" | "__package__" | "__spec__" | "__builtins__" | "__debug__" => return Symbol::Unknown,
            "super" if self.frame.class.is_none() => {}
            _ if library::builtin(name).is_some() => return self.library(name),
            _ => {}
        }
        let mut starred = self.star_imports.iter().map(|module| format!("{module}.{name}"));
        if let Some(path) = starred.find(|path| library::lookup(path).is_some()) {
            return self.library(&path);
        }
        let installed = self.facts.installed.clone();
        if let Some(module) = self.star_imports.iter().rfind(|module| installed.has_member(module, name)).cloned() {
            return self.library_attribute(&module, name);
        }
        if let Some(real) = installed.meanings.get(name) {
            self.facts.routes.insert(real.clone());
            return self.link(Root::Name(name.to_owned()), real);
        }
        let unused = guess::Mentions::default();
        match guess::import_for(name, self.mentions.get(name).unwrap_or(&unused)) {
            Some(real) => self.link(Root::Name(name.to_owned()), real),
            None => Symbol::Place(self.root(Root::Name(name.to_owned()))),
        }
    }

    /// Replaces the variables with their join: `then` where the condition holds, the present ones where it does not.
    pub(super) fn join(&mut self, condition: &Symbol, mut then: Variables) {
        let variables = self.variables();
        for (name, otherwise) in variables.iter_mut() {
            let then = then.remove(name).unwrap_or(Symbol::Unbound);
            if !then.is(otherwise) {
                *otherwise = Symbol::choice(condition.clone(), then, std::mem::take(otherwise));
            }
        }
        let only_then = then.into_iter();
        variables
            .extend(only_then.map(|(name, then)| (name, Symbol::choice(condition.clone(), then, Symbol::Unbound))));
    }
}
