//! The snippet's statements and how they follow one another, with no regard for values.

use std::collections::{BTreeMap, BTreeSet};

use super::library::STDLIB;
use super::loops::{self, Loop};
use super::reads;
use crate::python::{Literal, Node, Tree};

#[derive(Clone, Debug, Default)]
pub struct Statement {
    /// The last line of the statement itself, not counting the blocks under it.
    pub last_line: u32,
    /// The last line of everything under it.
    pub end_line: u32,
    /// The last line of its first block.
    pub body_end: u32,
    /// The statement that must run before it: the previous in its block, or the one that opens the block.
    pub after: Option<u32>,
    /// The line of the statement or clause that it is directly under.
    pub parent: Option<u32>,
    /// Whether it is only a docstring, an `else:` or a `finally:`.
    is_idle: bool,
    pub is_try: bool,
    pub is_loop: bool,
    /// The function or class that it defines, if no decorator gets hold of that.
    defines: Option<String>,
    /// The line that rules it out, whatever the values.
    pub cut_off_by: Option<u32>,
    /// The identifiers and strings in it, which bound what it can ask of a prefix.
    pub words: BTreeSet<String>,
    /// The names and attributes among those that it is sure to look up.
    pub reads: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub statements: BTreeMap<u32, Statement>,
    /// Every name used as a variable, other than for the module of that name.
    pub variables: BTreeSet<String>,
    /// The names that are called, or that `isinstance` asks for.
    pub called: BTreeSet<String>,
    /// The names and attributes that the snippet itself gives a value, anywhere.
    pub assigned: BTreeSet<String>,
    pub constants: Vec<Literal>,
    /// The loops that may not end, by line.
    pub loops: BTreeMap<u32, Loop>,
}

#[derive(Clone, Copy, Default)]
struct Surroundings {
    after: Option<u32>,
    parent: Option<u32>,
    cut_off_by: Option<u32>,
}

impl Outline {
    pub fn read(source: &str) -> Self {
        let tree = Tree::parse(source);
        let mut outline = Self::default();
        outline.block(tree.root(), Surroundings::default());
        let mentions = super::guess::mentions(tree.root());
        outline.called = mentions.iter().filter(|(_, used)| used.called).map(|(name, _)| name.to_string()).collect();
        let (nodes, mut not_variables) = (tree.root().descendants(), BTreeSet::new());
        outline.loops = loops::among(&nodes);
        for node in nodes {
            outline.assigned.extend(reads::assigned(node).into_iter().map(str::to_owned));
            match node.kind() {
                "attribute" => not_variables.extend(node.field("attribute").map(Node::span)),
                "keyword_argument" => not_variables.extend(node.field("name").map(Node::span)),
                "identifier" if !not_variables.contains(&node.span()) => {
                    let name = node.text();
                    let import = mentions.get(name).and_then(|used| super::guess::import_for(name, used));
                    if import != Some(name) {
                        outline.variables.insert(name.to_owned());
                    }
                }
                "call" if matches!(node.text_of("function"), "isinstance" | "issubclass") => {
                    let classes = node.field("arguments").and_then(|it| it.children().pop()).map(Node::descendants);
                    let names = classes.into_iter().flatten().filter(|it| it.is("identifier"));
                    outline.called.extend(names.map(|it| it.text().to_owned()));
                }
                "import_statement" => {
                    let plain = node.fields("name").into_iter().filter(|name| name.is("dotted_name"));
                    not_variables.extend(plain.flat_map(Node::children).map(Node::span));
                }
                "import_from_statement" => {
                    not_variables
                        .extend(node.field("module_name").into_iter().flat_map(Node::children).map(Node::span));
                    // After `from sphinx.util import logging`, that is no longer the module of its name.
                    let bound = node.fields("name").into_iter().map(|it| it.field("alias").unwrap_or(it).text());
                    outline.variables.extend(bound.filter(|it| super::library::is_module(it)).map(str::to_owned));
                }
                "integer" | "float" | "string" if outline.constants.len() < 64 => {
                    let short = Literal::of(node).filter(|literal| literal.length().is_none_or(|length| length <= 40));
                    outline.constants.extend(short.filter(|literal| !outline.constants.contains(literal)));
                }
                _ => {}
            }
        }
        outline
    }

    /// The lines on which something that runs starts.
    pub fn code_lines(&self) -> impl Iterator<Item = u32> {
        self.statements.iter().filter(|(_, statement)| !statement.is_idle).map(|(&line, _)| line)
    }

    /// The line on which the statement around `line` starts.
    pub fn start_of(&self, line: u32) -> u32 {
        let decorated = || self.statements.range(line..).next();
        let around = self.statements.range(..=line).next_back().filter(|(_, found)| line <= found.last_line);
        around.or_else(decorated).map_or(line, |(&start, _)| start)
    }

    /// The last line of the statement that starts on this one, with everything under it.
    pub fn end_of(&self, line: u32) -> u32 {
        self.statements.get(&line).map_or(line, |statement| statement.end_line.max(line))
    }

    /// The statement that must run before the one on this line, if there is one.
    pub fn before(&self, line: u32) -> Option<u32> {
        self.statements.get(&line)?.after
    }

    /// The statements and clauses that a line is under, innermost first.
    pub fn enclosing(&self, line: u32) -> impl Iterator<Item = u32> {
        let parent = |line: &u32| self.statements.get(line)?.parent.filter(|parent| parent < line);
        std::iter::successors(parent(&line), parent)
    }

    /// Whether these lines are all in the first block of an `if` that no loop comes back to.
    pub fn is_only_way_to(&self, line: u32, lines: &BTreeSet<u32>) -> bool {
        let is_loop = |line: u32| self.statements.get(&line).is_some_and(|it| it.is_loop);
        let body = line..=self.statements.get(&line).map_or(line, |it| it.body_end);
        lines.iter().all(|it| body.contains(it)) && !self.enclosing(line).chain([line]).any(is_loop)
    }

    /// For a line in a definition: the line that defines the same name anew, and whether any line between uses it.
    pub fn redefinition(&self, line: u32) -> Option<(u32, bool)> {
        std::iter::once(line).chain(self.enclosing(line)).find_map(|line| {
            let own = self.statements.get(&line)?;
            let name = own.defines.as_ref()?;
            let mentions = self.statements.range(own.end_line + 1..).filter(|(_, it)| it.words.contains(name));
            let (earlier, (&again, _)) =
                mentions.enumerate().find(|(_, (_, it))| it.defines == own.defines && it.parent == own.parent)?;
            Some((again, earlier > 0))
        })
    }

    fn block(&mut self, block: Node, mut at: Surroundings) {
        for node in block.children() {
            let line = self.statement(node, at);
            if !is_text(node) {
                at.after = Some(line);
            }
            if at.cut_off_by.is_none() && never_completes(node) {
                at.cut_off_by = Some(line);
            }
        }
    }

    fn statement(&mut self, node: Node, at: Surroundings) -> u32 {
        let opens = |part: Node| part.is("block") || CLAUSES.contains(&part.kind());
        let line = node.field("definition").unwrap_or(node).line();
        let own = node.descendants_where(|part| !opens(part));
        let Surroundings { after, parent, cut_off_by } = at;
        let statement =
            self.statements.entry(line).or_insert(Statement { after, parent, cut_off_by, ..Default::default() });
        if matches!(node.kind(), "function_definition" | "class_definition") {
            statement.defines = Some(node.text_of("name").to_owned());
        }
        statement.is_idle = is_text(node) || matches!(node.kind(), "else_clause" | "finally_clause");
        statement.is_try |= node.is("try_statement");
        statement.is_loop |= matches!(node.kind(), "for_statement" | "while_statement");
        statement.reads.extend(reads::certain(&own).into_iter().map(str::to_owned));
        statement.end_line = statement.end_line.max(node.span().end.0);
        for part in own.iter().filter(|part| matches!(part.kind(), "identifier" | "string_content")) {
            statement.words.insert(part.text().to_owned());
        }
        let parts: Vec<Node> = own[1..].iter().copied().filter(|part| opens(*part)).collect();
        statement.body_end = parts.first().unwrap_or(&node).span().end.0;
        statement.last_line = parts.first().map_or(node.span().end.0, |first| line.max(first.line() - 1));

        let constant = node.field("condition").and_then(fixed_truth);
        // `else` and `finally` are not statements, so what is under them follows what they belong to.
        let silent = matches!(node.kind(), "else_clause" | "finally_clause");
        let inside = if silent { at } else { Surroundings { after: Some(line), parent: Some(line), cut_off_by } };
        for part in parts {
            let ruled_out = constant == Some(!part.is("block"));
            let inside = Surroundings { cut_off_by: cut_off_by.or(ruled_out.then_some(line)), ..inside };
            match part.kind() {
                "block" if node.is("match_statement") => part.children().into_iter().for_each(|case| {
                    self.statement(case, inside);
                }),
                "block" => self.block(part, inside),
                _ => drop(self.statement(part, inside)),
            }
        }
        line
    }
}

const CLAUSES: [&str; 4] = ["elif_clause", "else_clause", "except_clause", "finally_clause"];

fn is_text(statement: Node) -> bool {
    statement.is("expression_statement") && statement.first().is_some_and(|only| only.is("string"))
}

/// Whether control never goes on to the next statement.
pub fn never_completes(statement: Node) -> bool {
    let leaves = |block: Option<Node>| block.is_some_and(|block| block.children().into_iter().any(never_completes));
    match statement.kind() {
        "return_statement" | "raise_statement" | "break_statement" | "continue_statement" => true,
        "expression_statement" => statement
            .first()
            .is_some_and(|call| call.is("call") && STDLIB.exits.iter().any(|exit| exit == call.text_of("function"))),
        "if_statement" => {
            let others = statement.fields("alternative");
            others.last().is_some_and(|last| last.is("else_clause"))
                && leaves(statement.field("consequence"))
                && others.iter().all(|other| leaves(other.child("block")))
        }
        _ => false,
    }
}

/// `TYPE_CHECKING` is true only to a type checker.
fn fixed_truth(condition: Node) -> Option<bool> {
    let is_for_checkers = condition.field("attribute").unwrap_or(condition).text() == "TYPE_CHECKING";
    if is_for_checkers { Some(false) } else { Literal::of(condition).map(|literal| literal.is_truthy()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_after_a_certain_exit_are_cut_off() {
        let outline = Outline::read("if a:\n    exit(1)\nelse:\n    raise E\nb = 1\nif False:\n    c = 1\n");
        let cut = |line| outline.statements[&line].cut_off_by;
        assert_eq!([cut(2), cut(4), cut(5), cut(7)], [None, None, Some(1), Some(1)]);
        assert_eq!(Outline::read("while 0:\n    a\nelse:\n    b\n").statements[&2].cut_off_by, Some(1));
        assert_eq!(Outline::read("if t.TYPE_CHECKING:\n    import a\n").statements[&2].cut_off_by, Some(1));
    }

    #[test]
    fn a_class_that_is_asked_for_counts_as_called() {
        let called = Outline::read("isinstance(id, (type, dict))").called;
        assert_eq!(Vec::from_iter(called), ["dict", "isinstance", "type"]);
    }

    #[test]
    fn a_position_belongs_to_the_statement_that_spans_it() {
        let outline = Outline::read("x = f(\n    1)\n@g\ndef h():\n    pass\n");
        assert_eq!([outline.start_of(2), outline.start_of(3), outline.start_of(5)], [1, 4, 5]);
    }
}
