//! An index past the end, and what decides how long a collection is.

use super::flow::Source;
use super::guesses::Depth;
use super::inputs::{Input, gives_a_collection};
use super::operation::{operands, operator};
use super::syntax::{self, arguments, last_name, quoted, scope_of};
use super::table::HABITS;
use super::{Charge, Grounds, Scene};
use crate::python::{Literal, Node};
use crate::types::Type;

impl<'t> Scene<'t> {
    pub(super) fn bad_index(&self) -> Option<Charge> {
        let (all, index) = self.lookup()?;
        if self.class_name(all) == Some("Match") {
            let grounds = Ok("the pattern has no such group".to_owned());
            return (Literal::of(index).is_some() && self.has_its_own_pattern(all))
                .then(|| self.accuse(self.node, grounds))?;
        }
        let length = self.length(all)?;
        let of_all = self.deciding_inputs(all);
        let is_split = self.comes_from(all, |it| HABITS.splitters.contains(last_name(it)));
        let grounds = if self.is_the_callers_choice(index) {
            return None;
        } else if let Some(count) = self.fixed_length(all, length) {
            self.invitation(&self.inputs(index)).map(|_| format!("{} always has {count}", quoted(all)))
        } else if Literal::of(index).is_none() {
            self.computed_index(all, index)
        } else if is_split {
            self.with_an_invitation(&of_all, format!("it can split into {}", parts(length)))
        } else if self.is_state(all) {
            Err(format!("{} may be meant to be filled first", quoted(all)))
        } else if length == 0 || self.is_measured(all, |it| it.is("comparison_operator")) {
            let short = if length == 0 { "empty" } else { "so short" };
            self.with_an_invitation(&of_all, format!("{} can be {short}", quoted(all)))
        } else {
            Err(format!("{} may be meant to be longer", quoted(all)))
        };
        self.accuse(if Literal::of(index).is_some() { syntax::first_mention(all) } else { self.node }, grounds)
    }

    fn computed_index(&self, all: Node<'t>, index: Node<'t>) -> Grounds {
        let (deciding, of_index) = (self.deciding_inputs(all), self.inputs(index));
        let of_all = [self.inputs(all), deciding.clone()].concat();
        // Two of the caller's collections may be meant to be as long as each other.
        if let Some(other) =
            of_index.iter().find(|it| !deciding.is_empty() && !of_all.contains(it) && !it.is_the_receiver())
        {
            return Err(format!("`{}` may be meant to fit {}", other.name, quoted(all)));
        }
        // Whatever the caller may pass, to go by its length is to take it for a sequence.
        let goes_by_its_length = self.is_measured(all, |_| true) && of_all.iter().all(|it| it.function.is_some());
        match self.guess_in(all, Depth::Surface).filter(|_| !goes_by_its_length) {
            Some(guess) => Err(format!("nothing says what `{}` may be", guess.name)),
            None => self.checked(&of_index, format!("the code computes {} itself", quoted(index))),
        }
    }

    /// The collection and what is asked of it, if a real one refused that itself.
    pub(super) fn lookup(&self) -> Option<(Node<'t>, Node<'t>)> {
        let is_a_lookup = self.node.is("subscript") || matches!(last_name(self.node), "group" | "pop");
        let [all, asked] = operands(self.node)[..] else { return None };
        (is_a_lookup && self.failed_here() && !self.is_made_up(all.text())).then_some((all, asked))
    }

    fn has_its_own_pattern(&self, found: Node<'t>) -> bool {
        self.flow.trail(found).sources.into_iter().all(|source| {
            let (Source::Expression(call) | Source::Item(call)) = source else { return false };
            let compiled = syntax::receiver_of(call).filter(|it| it.text() != "re");
            compiled
                .or(arguments(call).first().copied())
                .is_some_and(|it| self.inputs(it).iter().all(Input::is_the_receiver))
        })
    }

    /// Whether a number is an input, give or take some arithmetic.
    pub(super) fn is_the_callers_choice(&self, number: Node<'t>) -> bool {
        self.sources_through(number, arithmetic).into_iter().any(|source| match source {
            Source::Item(range) if last_name(range) == "range" => {
                arguments(range).into_iter().any(|it| self.is_an_input(it))
            }
            Source::Item(all) => !self.inputs(all).is_empty(),
            Source::Expression(it) if matches!(it.kind(), "attribute" | "subscript") => !self.inputs(it).is_empty(),
            _ => self.input(source).is_some(),
        })
    }

    fn is_an_input(&self, number: Node<'t>) -> bool {
        self.sources_through(number, arithmetic).into_iter().any(|it| self.input(it).is_some())
    }

    /// "2 items", if the code or an annotation fixes that.
    pub(super) fn fixed_length(&self, all: Node<'t>, length: usize) -> Option<String> {
        let trail = self.flow.trail(all);
        let is_written_out = |source: &Source| match source.constant() {
            Some(constant) => constant.length() == Some(length),
            None => source
                .is(|it| matches!(it.kind(), "list" | "tuple" | "expression_list") && it.children().len() == length),
        };
        let is_of_any_length =
            |ty: &Type| matches!(ty, Type::TupleOf(_)) || matches!(ty.origin(), Type::Iterable | Type::Library(_));
        let is_a_record = self.class_name(all) == Some("tuple")
            && self.guess_in(all, Depth::Surface).is_none()
            && !self.comes_from(all, |it| it.is("call") && gives_a_collection(it))
            && !trail
                .sources
                .iter()
                .filter_map(|it| self.input(*it))
                .any(|it| it.ty.members().iter().any(is_of_any_length));
        let is_fixed = length > 0 && !self.is_state(all) && (is_a_record || trail.sources.iter().all(is_written_out));
        is_fixed.then(|| if length == 1 { "1 item".to_owned() } else { format!("{length} items") })
    }

    pub(super) fn comes_from(&self, node: Node<'t>, is_it: impl Fn(Node) -> bool) -> bool {
        self.flow.trail(node).sources.iter().any(|it| it.is(&is_it))
    }

    /// Whether it is kept between calls, in an attribute or a global that is no constant.
    pub(super) fn is_state(&self, all: Node<'t>) -> bool {
        let trail = self.flow.trail(all);
        let outlives_the_call = trail
            .aliases
            .iter()
            .any(|it| it.is("attribute") || it.text() == "self" || syntax::function_of(*it).is_none());
        let is_constant =
            self.class_name(all).is_some_and(|it| matches!(it, "tuple" | "str")) && self.length(all) > Some(0);
        outlives_the_call
            && !is_constant
            && !scope_of(self.node).is("module")
            && (self.length(all) == Some(0) || !self.inputs(all).is_empty())
    }

    /// Whether the function asks how long it is, inside such an expression.
    fn is_measured(&self, all: Node, within: impl Fn(Node) -> bool) -> bool {
        let calls = scope_of(all).mentions(all.text()).into_iter().filter_map(syntax::call_taking);
        calls.filter(|it| matches!(last_name(*it), "len" | "enumerate")).filter_map(Node::parent).any(within)
    }
}

/// The operands of `a + b`, `-a` and `int(a)`.
pub fn arithmetic(source: Source<'_>) -> Vec<Node<'_>> {
    match source {
        Source::Expression(node) if matches!(operator(node), "+" | "-" | "*") => node.children(),
        Source::Expression(node)
            if matches!(node.text_of("function"), "abs" | "float" | "int" | "iter" | "next" | "ord") =>
        {
            arguments(node)
        }
        _ => Vec::new(),
    }
}

pub fn parts(count: usize) -> String {
    match count {
        0 => "no parts".to_owned(),
        1 => "only 1 part".to_owned(),
        _ => format!("only {count} parts"),
    }
}
