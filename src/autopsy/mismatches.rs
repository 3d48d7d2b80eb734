//! Operands and arguments that cannot fit.

use super::flow::{Handover, Source};
use super::guesses::Depth;
use super::operation::{is_consumed, operands, operator};
use super::syntax::{self, last_name, quoted};
use super::{Charge, Extent, Grounds, Scene};
use crate::analysis::{library, written_parameters};
use crate::python::{self, Literal, Node};
use crate::trace::{Frame, SeenClass};
use crate::types::Type;

impl<'t> Scene<'t> {
    pub(super) fn mismatch(&self) -> Option<Charge> {
        let node = self.node;
        // The expression has a value after all, so what failed is the loop or the `with` that took it.
        let is_misused = is_consumed(node) && self.value(node).is_some();
        if let Some(callee) = node.field("function").filter(|_| !is_misused) {
            if self.is_made_up(callee.text()) || self.may_lack_its_constructor(callee) {
                return None;
            }
            if self.is_a_wrong_call(callee) {
                return self.accuse(node, Ok(format!("{} takes other arguments", quoted(callee))));
            }
        }
        let operands = if is_misused { vec![node] } else { operands(node) };
        let looks_inside = matches!(node.kind(), "call" | "comparison_operator") || operator(node) == "%";
        let depth = if looks_inside && !is_misused { Depth::Throughout } else { Depth::Surface };
        let is_none = |it: &&Node| self.class_name(**it) == Some("NoneType") || (it.is("none") && !node.is("call"));
        if let Some(&none) = operands.iter().find(is_none) {
            return self.is_to_blame(none, &operands).then(|| self.none_in(none))?;
        }
        let are_sure = operands.iter().all(|&it| self.is_sure(it, depth) && !self.is_unseen(it));
        let first = *operands.first().filter(|_| are_sure && !self.goes_by_a_callers_value())?;
        let grounds = match node.is("attribute") && self.failed_here() && !is_misused {
            true => self.missing_attribute(first)?,
            false => self.fair_types(&operands),
        };
        let culprit = operands.iter().copied().find(|it| self.refused_handover(*it).is_some()).unwrap_or(first);
        self.accuse_of_a_mismatch(culprit, node, grounds)
    }

    /// In a call, another argument than the `None` may be the one that does not fit, or the object that it is made on.
    fn is_to_blame(&self, none: Node<'t>, operands: &[Node<'t>]) -> bool {
        let mut others = operands.iter().skip(self.failed_here().into()).filter(|it| **it != none);
        match &self.failure.operands[..] {
            [lacking] if lacking.name.is_empty() => lacking.class.is_instance_of("NoneType"),
            _ if !self.node.is("call") || operands.first() == Some(&none) => true,
            _ => others.all(|it| self.is_sure(*it, Depth::Throughout)),
        }
    }

    /// Whether an operand is real, and would be of its class whatever partex had guessed.
    pub(super) fn is_sure(&self, operand: Node<'t>, depth: Depth) -> bool {
        let is_a_module = self.value(operand).is_some_and(|it| matches!(it.class, SeenClass::Module(_)));
        !self.is_made_up(operand.text()) && (is_a_module || self.guess_in(operand, depth).is_none())
    }

    /// Whether an input decides, by its value and not by its class, what fits: `template % size`, `getattr(it, name)`,
    /// `factory()`, `f(**options)`, `round_to(rounding=mode)`.
    fn goes_by_a_callers_value(&self) -> bool {
        let (node, arguments) = (self.node, self.node.field("arguments").map(Node::children).unwrap_or_default());
        let is_a_text = |it: &Node| self.builtin_type(syntax::bare(*it)).is_some_and(|it| it.is_text());
        let is_a_format = operator(node) == "%" || last_name(node) == "format";
        let template = node.field("left").or(syntax::receiver_of(node)).filter(|it| is_a_format && is_a_text(it));
        let callee = node.field("function").filter(|it| it.is("identifier"));
        let name = arguments.get(1).filter(|_| last_name(node).ends_with("attr"));
        let options =
            arguments.iter().filter(|it| it.kind().ends_with("splat") || (it.is("keyword_argument") && is_a_text(it)));
        template.iter().chain(&callee).chain(name).chain(options).any(|it| !self.inputs(*it).is_empty())
    }

    /// Whether it is a class of the file's, of which a function that runs apart has only some.
    fn may_lack_its_constructor(&self, callee: Node) -> bool {
        let is_in_the_file = self.flow.file.text().contains(&format!("class {}", last_name(callee)));
        self.extent == Extent::PartOfAFile && (is_in_the_file || last_name(callee) == "__init__")
    }

    /// Whether its value could not be had, in a run in which it may be a missing module's.
    fn is_unseen(&self, operand: Node) -> bool {
        self.has_absent_modules() && self.value(operand).is_none() && Literal::of(operand).is_none()
    }

    /// Whether a real function in Python was called, and never began.
    fn is_a_wrong_call(&self, callee: Node<'t>) -> bool {
        let is_real = self.value(callee).is_some_and(|it| it.class == SeenClass::Function { is_contexts: false });
        let is_as_written = !syntax::spreads(self.node) && !self.goes_by_a_callers_value();
        is_real && is_as_written && self.failed_here() && self.is_sure(callee, Depth::Surface)
    }

    pub(super) fn fair_types(&self, operands: &[Node<'t>]) -> Grounds {
        if let Some(Frame::Library { function, .. }) = self.inner_frames().find(|it| !is_of_the_standard_library(it)) {
            return Err(format!("the fault may be in `{function}`"));
        }
        let inputs = Vec::from_iter(operands.iter().flat_map(|it| self.inputs(*it)).filter(|it| !it.is_the_receiver()));
        if !inputs.is_empty()
            && operands.len() > 1
            && operands.iter().all(|it| matches!(self.class_name(*it), Some("datetime" | "time")))
        {
            return Err("it may be meant for times that all have a zone, or none".to_owned());
        }
        if let Some(test) = operands.iter().find_map(|it| self.class_test(&self.flow.trail(*it))) {
            return Ok(format!("line {} allows for that class with {}", test.line(), quoted(test)));
        }
        // Of the members of a union, a helper may only ever get one.
        inputs.iter().filter(|it| it.ty.members().len() > 1).try_for_each(|it| self.check_callers(it))?;
        let own_sources = operands.iter().flat_map(|it| self.flow.trail(*it).sources).map(|it| match it {
            Source::Item(all) => self.flow.trail(all).sources.first().copied().unwrap_or(it),
            _ => it,
        });
        let direct =
            own_sources.filter_map(|it| self.input(it)).find(|it| it.warrant.is_some() && !it.is_the_receiver());
        Ok(direct.map_or_else(|| "the code itself gives these values their types".to_owned(), |it| it.to_string()))
    }

    /// It points at the call that broke an annotation with the culprit, if one did.
    pub(super) fn accuse_of_a_mismatch(&self, culprit: Node<'t>, cause: Node, grounds: Grounds) -> Option<Charge> {
        let statement = syntax::statement_of(self.node);
        let lines = self.flow.file.text().lines().skip(statement.line().saturating_sub(self.flow.file.line()) as usize);
        let is_waived =
            lines.take((self.node.span().end.0 + 1 - statement.line()) as usize).any(|it| it.contains("type: ignore"));
        let is_cast = self.flow.trail(culprit).aliases.iter().any(|it| it.is("call") && last_name(*it) == "cast");
        let grounds = grounds.and_then(|why| match is_waived || is_cast {
            true => Err("the code tells a type checker that it knows better".to_owned()),
            false => Ok(why),
        });
        let charge = self.accuse(cause, grounds)?;
        Some(match self.refused_handover(culprit) {
            Some(call) => Charge { span: call.span(), cause: call.span(), ..charge },
            None => charge,
        })
    }

    /// The outermost call on the stack that passed a value for a parameter which is declared not to take it.
    fn refused_handover(&self, culprit: Node<'t>) -> Option<Node<'t>> {
        let own = self.builtin_type(culprit)?;
        let is_refused = |Handover { function, parameter, .. }: &Handover| {
            written_parameters(*function).into_iter().any(|it| {
                let is_its_default = own == Type::None && it.default.is_some_and(|it| it.is("none"));
                it.name == *parameter
                    && !is_its_default
                    && !self.may_take(&self.declarations.declared_by(it.annotation), &own)
            })
        };
        self.flow.trail(culprit).handovers.into_iter().rfind(is_refused).map(|it| it.call)
    }
}

fn is_of_the_standard_library(frame: &Frame) -> bool {
    matches!(frame, Frame::Library { function, .. } if library::is_module(python::top_level(function)))
}
