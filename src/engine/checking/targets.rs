//! The functions to check, and what drawn calls have left of each.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::analysis::library;
use crate::python::{Literal, Node, Tree};
use crate::snippet::Snippet;

/// So many statements to reach are worth a whole budget. Fewer get their part of one, but at least these.
const AIMS_FOR_ALL: f64 = 60.0;
const LEAST_SHARE: f64 = 0.2;
const LEAST_FOR_A_REMAINDER: f64 = 0.06;

/// A function or method that no other function holds.
pub struct Target {
    pub name: String,
    pub lines: Vec<RangeInclusive<u32>>,
    /// Those of its body that are to be checked, and those of them that could fail.
    pub statements: BTreeSet<u32>,
    fallible: BTreeSet<u32>,
}

/// What is left for the rules to do in a function.
pub struct Gap<'a> {
    pub target: &'a Target,
    pub aims: BTreeSet<u32>,
    /// Whether drawn calls have run most of it, with values that it declares.
    pub is_a_remainder: bool,
}

impl Target {
    /// A function in which nothing could fail, as in one that only declares itself, is none.
    pub fn all_in(file: &Snippet, statements: &BTreeSet<u32>, focus: Option<&[RangeInclusive<u32>]>) -> Vec<Self> {
        let tree = Tree::parse(&file.source);
        let outer = tree.root().descendants_where(|it| !it.is("function_definition"));
        let bodies = outer.into_iter().filter(|it| it.is("function_definition")).filter_map(|it| it.field("body"));
        let blocks = bodies.flat_map(Node::descendants).filter(|it| it.is("block"));
        let inside = Vec::from_iter(blocks.flat_map(Node::children).filter(|it| statements.contains(&it.line())));
        let is_in = |ranges: &[RangeInclusive<u32>], line: u32| ranges.iter().any(|it| it.contains(&line));
        let target = |(name, lines): (String, Vec<_>)| {
            let own = || {
                inside.iter().filter(|it| is_in(&lines, it.line()) && focus.is_none_or(|focus| is_in(focus, it.line())))
            };
            let statements = own().map(|it| it.line()).collect();
            let fallible = own().filter(|it| !is_infallible(**it)).map(|it| it.line()).collect();
            Self { name, lines, statements, fallible }
        };
        file.function_lines().into_iter().map(target).filter(|it| !it.fallible.is_empty()).collect()
    }

    /// Drawn calls say little about a function that does not declare what it takes, even on the lines that they ran.
    pub fn gap(&self, reached: &BTreeSet<u32>, is_declared: bool) -> Option<Gap<'_>> {
        let missed = &self.statements - reached;
        let is_a_remainder = is_declared && 2 * missed.len() <= self.statements.len();
        let is_worth_it = !is_declared || !missed.is_disjoint(&self.fallible);
        is_worth_it.then(|| Gap {
            target: self,
            aims: if is_declared { missed } else { self.statements.clone() },
            is_a_remainder,
        })
    }
}

impl Gap<'_> {
    /// The part of a function's budget that the rules get, each time that they start afresh.
    pub fn share(&self) -> f64 {
        let least = if self.is_a_remainder { LEAST_FOR_A_REMAINDER } else { LEAST_SHARE };
        (self.aims.len() as f64 / AIMS_FOR_ALL).clamp(least, 1.0)
    }
}

/// `pass`, `return None`, `raise ValueError('no name')`
fn is_infallible(statement: Node) -> bool {
    let is_fixed = |it: Node| Literal::of(it).is_some() || it.is("ellipsis") || it.text().starts_with("NotImplemented");
    match statement.kind() {
        "pass_statement" | "break_statement" | "continue_statement" | "global_statement" | "nonlocal_statement" => true,
        "expression_statement" | "return_statement" => statement.children().into_iter().all(is_fixed),
        "raise_statement" => statement.children().into_iter().all(|error| {
            let is_builtin = library::builtin(error.text_of("function")).is_some();
            is_fixed(error)
                || (is_builtin && error.field("arguments").is_some_and(|it| it.children().into_iter().all(is_fixed)))
        }),
        _ => false,
    }
}
