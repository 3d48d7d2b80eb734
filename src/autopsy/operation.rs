//! The operation that failed, and the expressions that it was applied to.

use super::syntax::{Bound, arguments, bare, bound_to};
use crate::python::{Literal, Node};
use crate::trace::Position;

/// What takes the value of an expression apart, or enters it. CPython points at the expression when that fails.
const CONSUMERS: [&str; 5] = ["for_statement", "for_in_clause", "with_item", "as_pattern", "list_splat"];

/// The expression that a frame was evaluating.
pub fn at(file: Node<'_>, position: Position) -> Option<Node<'_>> {
    let node = file.part_at(position.span())?;
    Some(match node.parent() {
        // In a chain of calls over several lines, only the name is pointed at.
        Some(attribute) if attribute.field("attribute") == Some(node) => attribute,
        _ if node.is("for_statement") => node.field("right")?,
        _ => node,
    })
}

pub fn is_consumed(node: Node) -> bool {
    node.parent().is_some_and(|it| CONSUMERS.contains(&it.kind())) && bound_to(node).is_none()
}

/// Of a call, the object that it is made on, or else the function, and then the arguments.
pub fn operands(node: Node<'_>) -> Vec<Node<'_>> {
    let parts = match node.kind() {
        "attribute" => Vec::from_iter(node.field("object")),
        "call" => {
            let callee = node.field("function").map(|it| it.field("object").unwrap_or(it));
            callee.into_iter().chain(arguments(node)).collect()
        }
        "interpolation" => Vec::from_iter(node.field("expression")),
        "pattern_list" | "tuple_pattern" | "list_pattern" => match bound_to(node) {
            Some(Bound::Value(whole)) => vec![whole],
            _ => Vec::new(),
        },
        "list_comprehension" | "set_comprehension" | "dictionary_comprehension" | "generator_expression" => {
            node.children().into_iter().filter_map(|it| it.field("right").filter(|_| it.is("for_in_clause"))).collect()
        }
        _ => node.children(),
    };
    let opened = |it: Node<'_>| matches!(it.kind(), "slice" | "pair");
    parts.into_iter().flat_map(|it| if opened(it) { it.children() } else { vec![it] }).map(bare).collect()
}

/// The expressions whose values tell why an operation failed.
pub fn questions(node: Node<'_>) -> Vec<Node<'_>> {
    let itself = is_consumed(node).then_some(node);
    let asked = itself.into_iter().chain(node.field("function")).chain(operands(node));
    asked.filter(|it| Literal::of(*it).is_none() && !it.is("lambda")).collect()
}

/// `%` for `text % size` and for `text %= size`.
pub fn operator(node: Node<'_>) -> &str {
    node.text_of("operator").trim_end_matches('=')
}
