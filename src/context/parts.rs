//! The pieces of a context that can be left out or exchanged, found in its syntax.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{Context, Section};
use crate::python::{Literal, Node, Tree};

/// Something whose removal leaves valid Python.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub section: Section,
    pub bytes: Range<usize>,
    pub kind: PartKind,
    /// The name that it defines, if that is all it does.
    pub name: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartKind {
    Statement,
    /// A class member or a keyword argument.
    Member,
    /// A dictionary's key, with its value.
    Entry,
    /// A list element that holds made-up objects.
    Element,
}

/// A constant in the text.
#[derive(Clone, Debug)]
pub struct Leaf {
    pub section: Section,
    pub bytes: Range<usize>,
    /// The names that lead to it, such as `self.mode.strict`, which are the same from one context to the next.
    pub path: String,
    pub value: Literal,
}

impl Part {
    pub fn contains(&self, other: &Part) -> bool {
        self.section == other.section && self.bytes.start <= other.bytes.start && other.bytes.end <= self.bytes.end
    }
}

impl Context {
    pub fn parts(&self) -> Vec<Part> {
        let mut parts = Vec::new();
        for (section, text) in self.sections() {
            let tree = Tree::parse(text);
            // A table is more believable whole, though the snippet may only print it.
            let is_table = |node: Node| node.is("call") && node.text_of("function").contains(".DataFrame");
            for holder in tree.root().descendants_where(|node| !is_table(node)) {
                let members = match holder.kind() {
                    "class_definition" => holder.field("body").map(Node::children).unwrap_or_default(),
                    "module" | "argument_list" | "dictionary" | "list" => holder.children(),
                    _ => continue,
                };
                for (index, node) in members.into_iter().enumerate() {
                    let kind = match (holder.kind(), node.kind()) {
                        ("module", _) => PartKind::Statement,
                        ("list", "call") if index > 0 => PartKind::Element,
                        // Without it a prefix would fail when run twice, which one run cannot show.
                        (_, "keyword_argument") if node.text_of("name") == "exist_ok" => continue,
                        ("class_definition", "pass_statement") => continue,
                        ("class_definition", _) if node.text_of("name") == "__init__" => continue,
                        ("class_definition", _) | (_, "keyword_argument") => PartKind::Member,
                        (_, "pair") => PartKind::Entry,
                        _ => continue,
                    };
                    parts.push(Part { section, bytes: node.bytes(), kind, name: defined_name(node) });
                }
            }
        }
        parts
    }

    /// The context without these parts, which must be its own.
    pub fn without(&self, dropped: &[&Part]) -> Self {
        self.map(|section, text| {
            let ranges: Vec<_> =
                dropped.iter().filter(|part| part.section == section).map(|part| &part.bytes).collect();
            if ranges.is_empty() { text.to_owned() } else { reprint(Tree::parse(text).root(), &ranges) }
        })
    }

    /// Drops the definitions that neither the snippet, by these words, nor the rest of the context refers to.
    pub fn without_unused(&self, words: &BTreeSet<&str>) -> Self {
        let trees = self.sections().map(|(section, text)| (section, Tree::parse(text)));
        let statements =
            trees.iter().flat_map(|(section, tree)| tree.root().children().into_iter().map(|node| (*section, node)));
        let (mut unused, mut needed): (Vec<_>, Vec<_>) =
            statements.partition(|(_, node)| defined_name(*node).is_some());
        let mut words = words.clone();
        words.insert("__package__");
        loop {
            words.extend(needed.iter().flat_map(|(_, node)| names_read(*node)));
            (needed, unused) = unused
                .into_iter()
                .partition(|(_, node)| defined_name(*node).is_some_and(|name| words.contains(&*name)));
            if needed.is_empty() {
                break;
            }
        }
        let part = |(section, node): (Section, Node)| Part {
            section,
            bytes: node.bytes(),
            kind: PartKind::Statement,
            name: None,
        };
        let unused: Vec<Part> = unused.into_iter().map(part).collect();
        self.without(&unused.iter().collect::<Vec<_>>())
    }

    /// With another driver after its own, less the imports and definitions that its own has made already.
    pub fn followed_by(&self, driver: &str) -> Self {
        let is_made = |statement: &Node| {
            !statement.is("expression_statement")
                && defined_name(*statement).is_some()
                && format!("\n{}", self.driver).contains(&format!("\n{}\n", statement.text()))
        };
        let tree = Tree::parse(driver);
        let rest: String =
            tree.root().children().iter().filter(|it| !is_made(it)).map(|it| format!("{}\n", it.text())).collect();
        Self { prefix: self.prefix.clone(), driver: self.driver.clone() + &rest }
    }

    /// The context with another value for one of its own leaves.
    pub fn with_leaf(&self, leaf: &Leaf, value: &Literal) -> Self {
        self.map(|section, text| match section == leaf.section {
            true => format!("{}{value}{}", &text[..leaf.bytes.start], &text[leaf.bytes.end..]),
            false => text.to_owned(),
        })
    }

    /// The constants that are the values of variables, attributes, results and arguments.
    pub fn leaves(&self) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        for (section, text) in self.sections() {
            let tree = Tree::parse(text);
            // Compound statements create files and define helpers, which are not values to vary.
            let statements = tree.root().children().into_iter();
            let mut pending: Vec<_> = statements
                .filter(|it| it.is("expression_statement") || it.is("class_definition"))
                .rev()
                .map(|it| (it, String::new()))
                .collect();
            while let Some((node, path)) = pending.pop() {
                let (step, inside) = match node.kind() {
                    _ if let Some(value) = Literal::of(node) => {
                        leaves.push(Leaf { section, bytes: node.bytes(), path, value });
                        continue;
                    }
                    "assignment" => (node.text_of("left"), node.fields("right")),
                    "keyword_argument" => (node.text_of("name"), node.fields("value")),
                    "pair" => (node.text_of("key"), node.fields("value")),
                    "class_definition" => (node.text_of("name"), node.fields("body")),
                    "call" if path.is_empty() && section == Section::Prefix => continue,
                    "call" if path.is_empty() => (node.text_of("function"), node.fields("arguments")),
                    "call" if node.text_of("function").contains('.') => continue,
                    "function_definition" | "conditional_expression" => continue,
                    "lambda" => ("", node.fields("body")),
                    "call" => ("", node.fields("arguments")),
                    _ => ("", node.children()),
                };
                let path = if path.is_empty() || step.is_empty() { path + step } else { format!("{path}.{step}") };
                let numbered = inside.len() > 1;
                for (index, part) in inside.into_iter().enumerate().rev() {
                    let positional = numbered && defined_name(part).is_none();
                    pending.push((part, if positional { format!("{path}[{index}]") } else { path.clone() }));
                }
            }
        }
        leaves
    }
}

pub(super) fn defined_name(node: Node) -> Option<String> {
    let name = match node.kind() {
        "expression_statement" => node.first()?.field("left").filter(|target| target.is("identifier"))?,
        "class_definition" | "function_definition" | "keyword_argument" => node.field("name")?,
        "import_statement" | "import_from_statement" => match node.fields("name")[..] {
            [only] => only.field("alias").or(only.first())?,
            _ => return None,
        },
        "pair" => return Literal::of(node.field("key")?)?.text(),
        _ => return None,
    };
    Some(name.text().to_owned())
}

/// The variables that a statement reads.
pub(super) fn names_read(statement: Node<'_>) -> Vec<&str> {
    if statement.kind().starts_with("import") {
        return Vec::new();
    }
    let nodes = statement.descendants();
    let labels = nodes.iter().filter_map(|node| match node.kind() {
        "attribute" => node.field("attribute"),
        "assignment" => node.field("left"),
        _ => node.field("name"),
    });
    let labels: BTreeSet<_> = labels.map(Node::span).collect();
    nodes
        .iter()
        .filter(|node| node.is("identifier") && !labels.contains(&node.span()))
        .map(|node| node.text())
        .collect()
}

fn reprint(node: Node, dropped: &[&Range<usize>]) -> String {
    let (bytes, text) = (node.bytes(), node.text());
    if !dropped.iter().any(|range| bytes.start <= range.start && range.end <= bytes.end) {
        return text.to_owned();
    }
    let kept = || {
        let kept = node.children().into_iter().filter(|child| !dropped.contains(&&child.bytes()));
        kept.map(|child| reprint(child, dropped)).collect::<Vec<_>>()
    };
    match node.kind() {
        "module" => kept().into_iter().map(|statement| statement + "\n").collect(),
        "block" if kept().is_empty() => "pass".to_owned(),
        "block" => kept().join(&format!("\n{}", " ".repeat(node.span().start.1 as usize))),
        "argument_list" => format!("({})", kept().join(", ")),
        "list" => format!("[{}]", kept().join(", ")),
        "dictionary" => format!("{{{}}}", kept().join(", ")),
        _ => {
            let whole = super::layout::splice(node, |child| reprint(child, dropped));
            whole
                .strip_suffix("\n    pass")
                .filter(|head| !head.contains('\n'))
                .map_or(whole.clone(), |head| format!("{head} pass"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn context(prefix: &str) -> Context {
        Context { prefix: prefix.to_owned(), driver: String::new() }
    }

    #[test]
    fn parts_come_out_cleanly() {
        let whole = context("class A(B):\n    x = 1\nself = Stub(a=1, b={'k': 2, 'l': 3}, c=4)\n");
        let parts = whole.parts();
        let named: Vec<_> = parts.iter().filter(|part| matches!(part.name.as_deref(), Some("x" | "a" | "l"))).collect();
        assert_eq!(whole.without(&named).prefix, "class A(B): pass\nself = Stub(b={'k': 2}, c=4)\n");
    }

    #[test]
    fn what_nothing_refers_to_is_unused() {
        let whole = context("import io\nimport os\nclass A: pass\nx = A()\ny = io.StringIO()\nos.mkdir('d')\n");
        assert_eq!(whole.without_unused(&["x"].into()).prefix, "import os\nclass A: pass\nx = A()\nos.mkdir('d')\n");
    }

    #[test]
    fn leaves_are_named_by_their_path() {
        let leaves = context("self = Stub(mode=Stub(strict=True), size=lambda *_: 3)\n").leaves();
        let paths: Vec<_> = leaves.iter().map(|leaf| (leaf.path.as_str(), leaf.value.to_string())).collect();
        assert_eq!(paths, [("self.mode.strict", "True".to_owned()), ("self.size", "3".to_owned())]);
    }
}
