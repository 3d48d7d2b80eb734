//! The calls that are written in a version, and what is done with their results.

use std::collections::HashMap;

use crate::analysis::Outline;
use crate::python::Node;
use crate::trace::StandInCall;

pub struct Site {
    /// The line on which its statement starts.
    pub line: u32,
    pub usage: Usage,
    tokens: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    /// `db.commit()` as a statement, a decorator, or the manager of a `with`.
    ForItsEffect,
    /// `if user.can('edit') or ...`
    Tested,
    Kept,
}

/// By where each ends, which is all that CPython and tree-sitter agree on.
pub struct Sites(HashMap<(u32, u32), Site>);

impl Sites {
    pub fn read(root: Node, outline: &Outline) -> Self {
        let is_a_call = |node: &Node| matches!(node.kind(), "call" | "subscript" | "decorator" | "comparison_operator");
        let site = |node: Node| {
            let expression = node.first().filter(|_| node.is("decorator")).unwrap_or(node);
            let site = Site { line: outline.start_of(node.line()), usage: usage(node), tokens: node.tokens(|_| false) };
            (expression.span().end, site)
        };
        // Of those that end together, the innermost comes last, and stays.
        Self(root.descendants().into_iter().filter(is_a_call).map(site).collect())
    }

    pub fn of(&self, call: &StandInCall) -> Option<&Site> {
        self.0.get(&call.end?)
    }

    pub fn has_one_like(&self, site: &Site) -> bool {
        self.0.values().any(|own| own.is_like(site))
    }
}

impl Site {
    pub fn is_like(&self, other: &Self) -> bool {
        self.tokens == other.tokens
    }
}

fn usage(call: Node) -> Usage {
    let passes_it_on = |node: &Node| matches!(node.kind(), "await" | "yield" | "parenthesized_expression");
    let mut outwards = call.ancestors().skip_while(passes_it_on);
    match outwards.next().map_or("", Node::kind) {
        _ if call.is("decorator") => Usage::ForItsEffect,
        "expression_statement" | "decorator" | "with_item" if call.is("call") => Usage::ForItsEffect,
        "boolean_operator"
        | "not_operator"
        | "comparison_operator"
        | "if_statement"
        | "elif_clause"
        | "while_statement"
        | "if_clause" => Usage::Tested,
        _ => Usage::Kept,
    }
}
