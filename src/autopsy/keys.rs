//! A key that the code's own dictionary lacks.

use super::guesses::Depth;
use super::inputs::Input;
use super::syntax::{self, arguments, last_name, quoted, scope_of};
use super::table::HABITS;
use super::{Charge, Scene};
use crate::analysis::declarations::ClassKind;
use crate::python::{Literal, Node};
use crate::types::Type;

impl<'t> Scene<'t> {
    pub(super) fn bad_key(&self) -> Option<Charge> {
        let (all, key) = self.lookup()?;
        self.length(all)?;
        let of_key = Vec::from_iter(self.inputs(key).into_iter().filter(|it| !it.is_the_receiver()));
        let sources = self.flow.trail(all).sources;
        let is_built = |it: Node| it.is("dictionary") || it.text() == "dict()" || last_name(it) == "groupdict";
        let is_its_own = sources.iter().all(|it| it.is(is_built)) && !self.is_open_to_others(all);
        let is_constant = self.flow.trail(key).sources.iter().all(|it| it.constant().is_some());
        let is_a_record = |it: &Input| self.is_of_kind(&it.ty, ClassKind::TypedDict);
        let grounds = match () {
            _ if is_its_own && is_constant => {
                self.checked(&self.inputs(all), format!("the code makes {} without that key", quoted(all)))
            }
            // `counts[word] += 1`
            _ if is_its_own && self.length(all) == Some(0) && self.is_being_updated() && !self.is_state(all) => {
                Ok(format!("{} starts empty", quoted(all)))
            }
            _ if is_its_own && !of_key.is_empty() && of_key.iter().all(|it| matches!(it.ty, Type::Literal(_))) => {
                self.with_an_invitation(&of_key, format!("{} lacks one of those", quoted(all)))
            }
            _ if is_its_own && let Some(class) = self.enumeration_of(key) => {
                self.checked(&of_key, format!("{} lacks a member of `{class}`", quoted(all)))
            }
            _ if !is_constant => return None,
            _ if self.inputs(all).iter().any(|it| it.function.is_none()) => return None,
            _ if let Some(test) = self.test_for_key(all, key) => {
                self.checked(&self.inputs(all), format!("line {} allows for that key being absent", test.line()))
            }
            _ if let Some(record) = sources.iter().filter_map(|it| self.input(*it)).find(is_a_record) => {
                self.with_an_invitation(&[record], "that need not have this key".to_owned())
            }
            _ if self.inputs(all).is_empty() => Err(format!("other code may fill {} first", quoted(all))),
            _ => return None,
        };
        self.accuse(self.node, grounds)
    }

    /// Whether anything else may put keys into it: it is handed to a call, or other functions store into it.
    fn is_open_to_others(&self, all: Node<'t>) -> bool {
        let within = if self.flow.trail(all).aliases.iter().all(|it| scope_of(*it) == scope_of(all)) {
            scope_of(all)
        } else {
            self.flow.file
        };
        within.mentions(all.text()).into_iter().any(|mention| {
            let access = mention.parent().unwrap_or(mention);
            let is_stored_into = syntax::bound_to(access).is_some() && access.is("subscript");
            let is_handed_on = syntax::call_taking(mention).is_some_and(|it| last_name(it) != "len");
            is_handed_on
                || HABITS.fillers.contains(last_name(access))
                || (is_stored_into && scope_of(mention) != scope_of(all))
        })
    }

    fn is_being_updated(&self) -> bool {
        self.node
            .parent()
            .is_some_and(|it| it.field("left") == Some(self.node) || HABITS.fillers.contains(last_name(it)))
    }

    /// `'port' in settings`, or `settings.get('port')`
    fn test_for_key(&self, all: Node<'t>, key: Node) -> Option<Node<'t>> {
        let key = Literal::of(key)?;
        let asked_by = |test: &Node<'t>| match test.kind() {
            "comparison_operator" => test.first(),
            _ => arguments(test.parent().filter(|it| last_name(*it) == "get")?).first().copied(),
        };
        let mut tests = scope_of(all).mentions(all.text()).into_iter().filter_map(Node::parent);
        tests.find(|test| asked_by(test).and_then(Literal::of).as_ref() == Some(&key))
    }

    fn enumeration_of(&self, key: Node<'t>) -> Option<&str> {
        let is_one = |class: &&str| {
            self.declarations.type_named(class, None).is_some_and(|it| self.is_of_kind(&it, ClassKind::Enum))
        };
        self.class_name(key).filter(is_one).filter(|_| self.guess_in(key, Depth::Surface).is_none())
    }

    fn is_of_kind(&self, ty: &Type, kind: ClassKind) -> bool {
        self.declarations.class(ty).is_some_and(|it| self.declarations.kind_of(&it) == kind)
    }
}
