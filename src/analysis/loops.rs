//! Whether a loop that has gone on for long will end, as far as its text says.

use std::collections::{BTreeMap, BTreeSet};

use super::library::STDLIB;
use crate::python::{Literal, Node};

const ENDLESS_ITERATORS: [&str; 4] = ["count", "cycle", "itertools.count", "itertools.cycle"];

/// The gloomiest is the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Prospect {
    /// It compares something that it steps: `while n < 4_000_000: n += 1`.
    Counts,
    /// It depends on data: `while node: node = parents[node]`.
    DependsOnData,
    /// Only an exception or a call could end it: `while running: poll()`.
    Doubtful,
    /// `while True: x = a + b`
    Endless,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub prospect: Prospect,
    /// The lines that leave it.
    pub exits: BTreeSet<u32>,
}

/// The `while` loops among these nodes, and the `for` loops that nothing seems to end, by line.
pub(super) fn among(nodes: &[Node]) -> BTreeMap<u32, Loop> {
    let functions = nodes.iter().filter(|node| node.is("function_definition"));
    let own = functions.filter(|function| yields_for_ever(**function)).map(|function| function.text_of("name"));
    let endless: BTreeSet<&str> = own.chain(ENDLESS_ITERATORS).collect();
    let read = |node: &Node| match node.kind() {
        "while_statement" => Loop::read(*node),
        "for_statement" if endless.contains(node.field("right")?.text_of("function")) => exits(node.field("body")?)
            .is_empty()
            .then_some(Loop { prospect: Prospect::Doubtful, exits: BTreeSet::new() }),
        _ => None,
    };
    nodes.iter().filter_map(|node| Some((node.line(), read(node)?))).collect()
}

impl Loop {
    fn read(statement: Node) -> Option<Self> {
        let (test, body) = (statement.field("condition")?, statement.field("body")?);
        let inside = body.descendants_where(|node| !node.kind().ends_with("_definition"));
        let exits: BTreeSet<u32> = exits(body).iter().map(|it| it.line()).collect();

        let guards = inside.iter().filter_map(|node| {
            node.field("condition").filter(|_| exits.iter().any(|&line| node.span().has_line(line)))
        });
        let is_about_progress = |side: Node| side.text().starts_with("len(") || is_stepped(side, &inside);
        let comparisons = guards.chain([test]).flat_map(Node::descendants).filter(|it| it.is("comparison_operator"));
        let counts = comparisons.flat_map(Node::children).any(is_about_progress);

        let tested = test.descendants();
        let is_touched = |name: &Node| name.is("identifier") && inside.iter().any(|it| it.text() == name.text());
        let may_change = tested.iter().any(|node| node.is("call") || is_touched(node));
        let prospect = match (exits.is_empty() && !may_change, counts) {
            (true, _) if Literal::of(test).is_some() && !may_be_broken_into(statement, &inside) => Prospect::Endless,
            (true, _) => Prospect::Doubtful,
            (false, true) => Prospect::Counts,
            (false, false) => Prospect::DependsOnData,
        };
        Some(Self { prospect, exits })
    }
}

/// What leaves the loop that has this body.
fn exits(body: Node<'_>) -> Vec<Node<'_>> {
    let inside = body.descendants_where(|node| !node.kind().ends_with("_definition"));
    let own = body.descendants_where(|node| !matches!(node.kind(), "while_statement" | "for_statement"));
    let breaks = own.into_iter().filter(|node| node.is("break_statement"));
    inside.into_iter().filter(|node| leaves(*node)).chain(breaks).collect()
}

/// Whether it ends in a `while True` with no other way out than `yield`.
fn yields_for_ever(function: Node) -> bool {
    let last = function.field("body").and_then(|body| body.children().pop());
    let always = last.filter(|it| it.is("while_statement") && it.field("condition").and_then(Literal::of).is_some());
    let exits = always.and_then(|it| it.field("body")).map(exits).unwrap_or_default();
    !exits.is_empty() && exits.iter().all(|it| it.is("yield"))
}

fn leaves(node: Node) -> bool {
    matches!(node.kind(), "return_statement" | "raise_statement" | "assert_statement" | "yield")
        || (node.is("call") && STDLIB.exits.iter().any(|exit| exit == node.text_of("function")))
}

/// Whether it is worked out from a variable that the loop adds to or the like, and is not looked up by one.
fn is_stepped(side: Node, inside: &[Node]) -> bool {
    let steps = |statement: &Node, name: &str| {
        let is_from_itself = |value: Node| value.is("binary_operator") && value.text_of("left") == name;
        statement.text_of("left") == name
            && (statement.is("augmented_assignment")
                || (statement.is("assignment") && statement.field("right").is_some_and(is_from_itself)))
    };
    let is_arithmetic = |node: Node| matches!(node.kind(), "binary_operator" | "parenthesized_expression");
    let terms = if is_arithmetic(side) { side.descendants_where(is_arithmetic) } else { vec![side] };
    terms.iter().any(|term| inside.iter().any(|statement| steps(statement, term.text())))
}

/// Whether an exception may be the way out: a call's, or one that a `try` around the loop is there for.
fn may_be_broken_into(statement: Node, inside: &[Node]) -> bool {
    let is_plain_call = |call: &Node| matches!(call.text_of("function"), "print" | "sleep" | "time.sleep");
    inside.iter().any(|node| node.is("call") && !is_plain_call(node))
        || statement.ancestors().any(|node| node.is("try_statement"))
}

#[test]
fn a_loop_is_judged_by_its_ways_out() {
    for (code, expected) in [
        ("while True:\n    x = a + b\n    print(x)", Prospect::Endless),
        ("while 1:\n    for a in b:\n        break", Prospect::Endless),
        ("while True:\n    step()", Prospect::Doubtful),
        ("try:\n    while True:\n        n = items[n]\nexcept IndexError:\n    pass", Prospect::Doubtful),
        ("while running:\n    n += 1", Prospect::Doubtful),
        ("while counts[key] != wanted:\n    key += 1", Prospect::DependsOnData),
        ("while True:\n    if ready():\n        break", Prospect::DependsOnData),
        ("while i < n:\n    print(i)", Prospect::DependsOnData),
        ("while i * i < n:\n    i = i + 1", Prospect::Counts),
        ("while True:\n    n -= 1\n    if n == 0:\n        return", Prospect::Counts),
        ("while len(primes) < 10_001:\n    primes.append(after(primes))", Prospect::Counts),
        ("for n in itertools.count(1):\n    print(n)", Prospect::Doubtful),
        ("def ids():\n    while True:\n        yield new_id()\nfor it in ids():\n    print(it)", Prospect::Doubtful),
    ] {
        assert_eq!(last_prospect(code), Some(expected), "{code}");
    }
    for code in ["for n in range(10**9):\n    pass", "for n in count():\n    if n > 10**6:\n        break"] {
        assert_eq!(last_prospect(code), None, "{code}");
    }
}

#[cfg(test)]
fn last_prospect(code: &str) -> Option<Prospect> {
    among(&crate::python::Tree::parse(code).root().descendants()).pop_last().map(|(_, it)| it.prospect)
}
