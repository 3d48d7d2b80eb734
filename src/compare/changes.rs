//! Which statements a change touches. Layout, comments and docstrings are no change.

use std::collections::BTreeSet;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::Side;
use crate::analysis::Outline;
use crate::python::{Literal, Node, Tree};

/// The lines on which a changed statement starts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// In the old version, then in the new.
    pub lines: [BTreeSet<u32>; 2],
}

impl Changes {
    pub fn between(old: &str, new: &str) -> Self {
        let trees = [old, new].map(Tree::parse);
        // Where there is no telling what has changed, everything may have.
        if old != new && !trees.iter().all(Tree::is_sound) {
            return Self { lines: [old, new].map(|text| (1..=text.lines().count() as u32).collect()) };
        }
        let statements = trees.each_ref().map(|tree| Statements::read(tree.root().children(), &|_| false, &|_| false));
        Self::among(statements.each_ref())
    }

    pub fn among(statements: [&Statements; 2]) -> Self {
        let statements = statements.map(|it| &it.0);
        let [old_keys, new_keys] = statements.map(|all| all.iter().map(|(key, _)| key).collect::<Vec<_>>());
        let mut changes = Self::default();
        for operation in capture_diff_slices(Algorithm::Patience, &old_keys, &new_keys) {
            if let (DiffTag::Delete | DiffTag::Insert | DiffTag::Replace, old, new) = operation.as_tag_tuple() {
                for (side, indices) in Side::BOTH.into_iter().zip([old, new]) {
                    changes.lines[side].extend(statements[side][indices].iter().map(|(_, line)| line));
                }
            }
        }
        changes
    }

    pub fn is_empty(&self) -> bool {
        self.lines.iter().all(BTreeSet::is_empty)
    }

    pub fn extend(&mut self, more: &Self) {
        Side::BOTH.into_iter().for_each(|side| self.lines[side].extend(&more.lines[side]));
    }

    pub fn filtered(&self, keeps: impl Fn(Side, u32) -> bool) -> Self {
        Self { lines: Side::BOTH.map(|side| self.lines[side].iter().copied().filter(|&it| keeps(side, it)).collect()) }
    }
}

/// Each statement as its depth and tokens, with its line. An `else` goes by the line of what is under it.
#[derive(Default)]
pub struct Statements(Vec<((usize, Vec<String>), u32)>);

impl Statements {
    /// A statement and all under it, less the statements that are `left out` and the tokens of what is `moot`.
    pub fn of(statement: Node, is_left_out: impl Fn(Node) -> bool, is_moot: impl Fn(Node) -> bool) -> Self {
        Self::read(vec![statement], &is_left_out, &is_moot)
    }

    pub fn extend(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    pub fn tokens(&self) -> impl Iterator<Item = &[String]> {
        self.0.iter().map(|((_, tokens), _)| &tokens[..])
    }

    pub fn lines(&self) -> impl Iterator<Item = u32> {
        self.0.iter().map(|(_, line)| *line)
    }

    /// The line of the statement that a line is in.
    pub fn start_of(&self, line: u32) -> Option<u32> {
        self.lines().filter(|&start| start <= line).max().or(self.lines().next())
    }

    fn read(top: Vec<Node>, is_left_out: &dyn Fn(Node) -> bool, is_moot: &dyn Fn(Node) -> bool) -> Self {
        let is_apart = |node: Node| {
            node.is("block")
                || ["elif", "else", "except", "finally"]
                    .iter()
                    .any(|it| node.kind().strip_suffix("_clause") == Some(it))
        };
        let mut found = Vec::new();
        let mut pending: Vec<(Node, usize)> = top.into_iter().rev().map(|node| (node, 0)).collect();
        while let Some((node, depth)) = pending.pop() {
            if node.is("block") {
                pending.extend(node.children().into_iter().rev().map(|inner| (inner, depth + 1)));
                continue;
            }
            if is_left_out(node) {
                continue;
            }
            if node.is("expression_statement")
                && node.first().and_then(Literal::of).is_some_and(|it| matches!(it, Literal::Str(_)))
            {
                continue;
            }
            let parts: Vec<Node> = node.descendants_where(|part| !is_apart(part))[1..]
                .iter()
                .copied()
                .filter(|&part| is_apart(part))
                .collect();
            let is_silent = matches!(node.kind(), "else_clause" | "finally_clause");
            let starts = parts.first().and_then(|block| block.first()).filter(|_| is_silent).unwrap_or(node);
            found.push((
                (depth, node.tokens(|part| is_apart(part) || is_moot(part))),
                starts.field("definition").unwrap_or(starts).line(),
            ));
            pending.extend(parts.into_iter().rev().map(|part| (part, depth)));
        }
        Self(found)
    }
}

/// The lines worth covering: those outside functions, and those of each function that is changed or uses a change.
pub fn within_reach(outline: &Outline, text: &str, changed: &BTreeSet<u32>) -> BTreeSet<u32> {
    let tree = Tree::parse(text);
    let is_function = |node: Node| node.is("function_definition");
    let mut apart: Vec<Node> =
        tree.root().descendants_where(|node| !is_function(node)).into_iter().filter(|&it| is_function(it)).collect();
    let lines_of = |function: Node| outline.statements.range(function.line()..=function.span().end.0);
    let outside = changed.iter().filter(|&&line| !apart.iter().any(|function| function.span().has_line(line)));
    let mut names: BTreeSet<&str> =
        outside.filter_map(|line| outline.statements.get(line)).flat_map(|it| &it.words).map(String::as_str).collect();
    loop {
        let is_affected = |function: &mut Node| {
            lines_of(*function)
                .any(|(line, it)| changed.contains(line) || it.words.iter().any(|word| names.contains(word.as_str())))
        };
        let affected: Vec<Node> = apart.extract_if(.., is_affected).collect();
        if affected.is_empty() {
            break;
        }
        names.extend(affected.iter().map(|function| function.text_of("name")));
    }
    let unaffected: BTreeSet<u32> =
        apart.into_iter().flat_map(|function| lines_of(function).skip(1)).map(|(line, _)| *line).collect();
    outline.statements.keys().copied().filter(|line| !unaffected.contains(line)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changed(old: &str, new: &str) -> [Vec<u32>; 2] {
        Changes::between(old, new).lines.map(Vec::from_iter)
    }

    #[test]
    fn layout_comments_and_docstrings_are_no_change() {
        assert!(
            Changes::between(
                "def f(a):\n    return g(a, 'x')\n",
                "def f(a):\n  'Doc.'\n  # c\n  return g(\n a, \"x\")\n"
            )
            .is_empty()
        );
    }

    #[test]
    fn a_statement_that_moves_out_of_its_block_is_changed() {
        assert_eq!(changed("if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"), [[3], [3]]);
        assert_eq!(changed("if a:\n    b()\n    c()\n", "if a:\n    b()\nelse:\n    c()\n"), [vec![], vec![4]]);
    }

    #[test]
    fn code_that_cannot_be_read_is_all_changed() {
        let deep = |last| format!("a = 1\nb = {}{last}\n", "c or ".repeat(1000));
        assert_eq!(changed(&deep(1), &deep(2)), [[1, 2], [1, 2]]);
    }

    #[test]
    fn a_decorator_belongs_to_its_definition() {
        assert_eq!(changed("@a\ndef f(): pass\n", "@b\ndef f(): pass\n"), [[2], [2]]);
    }
}
