//! Which lines of a file some of its lines need: the blocks around them, then whatever defines the names in use.

use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;

use crate::python::{self, Node};

/// Beyond so many lines, what is still needed is left for the prefix to stand in for. The nearest needs go first.
const MAX_BORROWED_LINES: usize = 400;

pub struct Kept {
    pub lines: BTreeSet<u32>,
    /// The first lines of the blocks of which nothing is kept.
    pub emptied: BTreeSet<u32>,
}

/// A statement, or the header of a class, that is kept if it is needed.
struct Candidate<'a> {
    nodes: Vec<Node<'a>>,
    lines: Vec<u32>,
    provides: Vec<&'a str>,
    scope: Scope,
    /// The candidate for the class that it is a member of.
    owner: Option<usize>,
    /// For a class: the first line of its body.
    body: Option<u32>,
    is_kept: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Module,
    Class,
    Function,
}

#[derive(Default)]
struct Needs<'a> {
    focus: &'a [RangeInclusive<u32>],
    candidates: Vec<Candidate<'a>>,
    lines: BTreeSet<u32>,
    names: HashSet<&'a str>,
    attributes: HashSet<&'a str>,
    /// The functions and classes inside a function that hold some of the focus.
    inner_functions: Vec<&'a str>,
}

pub fn kept<'a>(root: Node<'a>, focus: &'a [RangeInclusive<u32>]) -> Kept {
    let mut needs = Needs { focus, ..Needs::default() };
    let mut pending = vec![(root, Scope::Module)];
    while let Some((block, scope)) = pending.pop() {
        for statement in block.children() {
            pending.extend(needs.sort(statement, scope));
        }
    }
    needs.borrow();
    let is_empty = |index: usize| !needs.candidates.iter().any(|it| it.is_kept && it.owner == Some(index));
    let classes =
        needs.candidates.iter().enumerate().filter(|&(index, it)| it.is_kept && it.body.is_some() && is_empty(index));
    let emptied: BTreeSet<u32> = classes.filter_map(|(_, class)| class.body).collect();
    Kept { lines: &needs.lines | &emptied, emptied }
}

impl<'a> Needs<'a> {
    fn touches(&self, node: Node) -> bool {
        let lines = lines_of(node);
        self.focus.iter().any(|focus| focus.start() <= lines.end() && lines.start() <= focus.end())
    }

    /// Keeps a statement, or its frame, or sets it aside. Gives the blocks of it that are still to sort.
    fn sort(&mut self, statement: Node<'a>, scope: Scope) -> Vec<(Node<'a>, Scope)> {
        if !self.touches(statement) {
            // What follows the selection in its function runs too late to matter, unless it calls a function in it.
            let is_late = self.focus.iter().all(|focus| *focus.end() < statement.line());
            if scope == Scope::Function && is_late {
                self.keep_if_it_uses_the_focus(statement);
            } else {
                self.set_aside(statement, scope, None);
            }
            return Vec::new();
        }
        let definition = statement.field("definition").unwrap_or(statement);
        if scope == Scope::Function && definition.kind().ends_with("_definition") {
            self.inner_functions.push(definition.text_of("name"));
        }
        let inner = match definition.kind() {
            "function_definition" => Scope::Function,
            "class_definition" => Scope::Class,
            _ => scope,
        };
        let is_touched = |block: &Node| block.children().into_iter().any(|it| self.touches(it));
        let thinned: Vec<Node> = blocks(statement).into_iter().filter(is_touched).collect();
        let (nodes, lines) = frame(statement, &thinned);
        self.keep(&nodes, &lines);
        thinned.into_iter().map(|block| (block, inner)).collect()
    }

    fn keep_if_it_uses_the_focus(&mut self, statement: Node<'a>) {
        let nodes = statement.descendants();
        if nodes.iter().any(|node| node.is("identifier") && self.inner_functions.contains(&node.text())) {
            self.keep(&nodes, &lines_of(statement).collect::<Vec<_>>());
        }
    }

    fn set_aside(&mut self, statement: Node<'a>, scope: Scope, owner: Option<usize>) {
        if statement.is("if_statement") && statement.text_of("condition").contains("__name__") {
            return;
        }
        let definition = statement.field("definition").unwrap_or(statement);
        let is_divisible =
            |body: &Node| definition.is("class_definition") && owner.is_none() && starts_a_line(*body, definition);
        let body = definition.field("body").filter(is_divisible);
        let (nodes, lines) = frame(statement, body.as_slice());
        let (provides, index) = (provided(statement, scope), self.candidates.len());
        self.candidates.push(Candidate {
            nodes,
            lines,
            provides,
            scope,
            owner,
            body: body.map(Node::line),
            is_kept: false,
        });
        for member in body.into_iter().flat_map(Node::children) {
            self.set_aside(member, Scope::Class, Some(index));
        }
    }

    fn keep(&mut self, nodes: &[Node<'a>], lines: &[u32]) {
        self.lines.extend(lines);
        let attributes: HashSet<_> = nodes.iter().filter_map(|node| node.field("attribute")).map(Node::span).collect();
        for node in nodes.iter().filter(|node| node.is("identifier")) {
            if attributes.contains(&node.span()) { &mut self.attributes } else { &mut self.names }.insert(node.text());
        }
    }

    fn is_needed(&self, candidate: &Candidate) -> bool {
        let is_wanted = |name: &&str| {
            let is_member = || self.attributes.contains(name) || python::is_dunder(name);
            *name == "*" || self.names.contains(name) || (candidate.scope == Scope::Class && is_member())
        };
        // The fields of a dataclass or an enumeration are used without being named.
        let is_field = candidate.scope == Scope::Class
            && !candidate.provides.is_empty()
            && candidate.nodes.first().is_some_and(|it| it.is("expression_statement"));
        !candidate.is_kept
            && candidate.owner.is_none_or(|owner| self.candidates[owner].is_kept)
            && (is_field || candidate.provides.iter().any(is_wanted))
    }

    /// Keeps what is needed, then what that needs, and so on.
    fn borrow(&mut self) {
        let mut room = MAX_BORROWED_LINES;
        loop {
            let mut needed: Vec<usize> =
                (0..self.candidates.len()).filter(|&it| self.is_needed(&self.candidates[it])).collect();
            needed.sort_by_key(|&index| self.candidates[index].lines.len());
            let before = self.lines.len();
            for index in needed {
                let Candidate { nodes, lines, .. } = &self.candidates[index];
                let (nodes, lines) = (nodes.clone(), lines.clone());
                // An import costs a line whatever its length, and is never worse than a stand-in.
                let cost = if nodes[0].kind().contains("import") { 0 } else { code_lines(&nodes) };
                if let Some(left) = room.checked_sub(cost) {
                    (room, self.candidates[index].is_kept) = (left, true);
                    self.keep(&nodes, &lines);
                }
            }
            if self.lines.len() == before {
                return;
            }
        }
    }
}

pub fn lines_of(node: Node) -> RangeInclusive<u32> {
    let span = node.span();
    span.start.0..=if span.end.1 == 0 { span.end.0.saturating_sub(1).max(span.start.0) } else { span.end.0 }
}

/// The blocks of a statement and of its clauses. A module is its own block.
pub fn blocks(statement: Node) -> Vec<Node> {
    if statement.is("module") {
        return vec![statement];
    }
    statement.descendants_where(|node| !node.is("block")).into_iter().filter(|node| node.is("block")).collect()
}

/// The nodes and lines of a statement that are outside some of its blocks.
fn frame<'a>(statement: Node<'a>, without: &[Node<'a>]) -> (Vec<Node<'a>>, Vec<u32>) {
    let nodes = statement
        .descendants_where(|node| !without.iter().any(|block| block.bytes() == node.bytes() && node.is("block")));
    let headers: HashSet<u32> = nodes.iter().filter(|node| !node.is("block")).map(|node| node.line()).collect();
    let is_inside = |line: &u32| !headers.contains(line) && without.iter().any(|block| lines_of(*block).contains(line));
    let lines = lines_of(statement).filter(|line| !is_inside(line)).collect();
    (nodes, lines)
}

fn starts_a_line(body: Node, definition: Node) -> bool {
    let header = definition.text().get(..body.bytes().start - definition.bytes().start).unwrap_or_default();
    header.trim_end_matches([' ', '\t']).ends_with('\n')
}

/// Comments and the insides of docstrings cost nothing to run.
fn code_lines(nodes: &[Node]) -> usize {
    nodes.iter().filter(|node| node.is("identifier")).map(|node| node.line()).collect::<HashSet<_>>().len()
}

/// The names that a statement binds or fills. `*` stands for any.
fn provided(statement: Node<'_>, scope: Scope) -> Vec<&str> {
    // `items.append(1)` fills a local. At the top of a module such a call is as likely to start the program.
    let statements =
        statement.descendants().into_iter().filter(|node| scope == Scope::Function && node.is("expression_statement"));
    let receivers = statements
        .filter_map(|it| it.child("call")?.field("function")?.field("object"))
        .filter(|it| it.text() != "self");
    statement.binds().into_iter().chain(receivers.flat_map(Node::roots)).collect()
}
