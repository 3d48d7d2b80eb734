//! The values in a context, each named by the expression with which the snippet would reach it.

use std::ops::Range;

use super::{Context, Section};
use crate::python::{Literal, Node, Tree};

/// An expression that can be exchanged for another. Unlike a [`super::Leaf`], it need not be a constant.
#[derive(Clone, Debug)]
pub struct Slot {
    pub section: Section,
    pub bytes: Range<usize>,
    /// `self.load().rows[0]`, `sys.stdin` for the text on it, `open('a.csv').read()` for that of a file.
    pub path: String,
    /// Whether it is plain data, with no object or function in it.
    pub is_data: bool,
    /// Whether it is a made-up object that takes another attribute as a keyword argument.
    pub is_object: bool,
}

impl Slot {
    /// The path of a file's content.
    pub fn file(name: &str) -> String {
        format!("open({}).read()", Literal::from(name))
    }
}

impl Context {
    /// Outer values come before those inside them.
    pub fn slots(&self) -> Vec<Slot> {
        let mut slots = Vec::new();
        for (section, text) in self.sections() {
            let tree = Tree::parse(text);
            let mut pending: Vec<_> = tree.root().children().into_iter().flat_map(|it| roots(it, section)).collect();
            pending.reverse();
            while let Some((path, node)) = pending.pop() {
                let inside = members(&path, node);
                // A wrapper such as `nullcontext(x)` passes its name on to `x`.
                if inside.iter().all(|(inner, _)| *inner != path) {
                    let is_data = !node.descendants().iter().any(|it| it.is("call") || it.is("lambda"))
                        && !matches!(node.kind(), "identifier" | "attribute");
                    let is_object = node.is("call") && is_object_class(node.text_of("function"));
                    slots.push(Slot { section, bytes: node.bytes(), path, is_data, is_object });
                }
                pending.extend(inside.into_iter().rev());
            }
        }
        slots
    }

    pub fn text_of(&self, slot: &Slot) -> &str {
        let text = if slot.section == Section::Prefix { &self.prefix } else { &self.driver };
        &text[slot.bytes.clone()]
    }
}

fn is_object_class(name: &str) -> bool {
    name.starts_with("Stub") || name.ends_with("SimpleNamespace")
}

/// The values that a top-level statement hands to the snippet.
fn roots(statement: Node<'_>, section: Section) -> Vec<(String, Node<'_>)> {
    if statement.is("class_definition") {
        let body = statement.field("body").map(Node::children).unwrap_or_default();
        let members = body.into_iter().filter_map(assignment);
        return members.map(|(name, value)| (format!("{}.{name}", statement.text_of("name")), value)).collect();
    }
    if let Some(found) = assignment(statement) {
        return vec![found];
    }
    let nodes = statement.descendants_where(|node| !node.is("keyword_argument") && !node.is("function_definition"));
    let keyword = |node: Node<'_>| node.is("keyword_argument").then(|| node.text_of("name").to_owned());
    match section {
        _ if statement.is("function_definition") => Vec::new(),
        Section::Prefix => nodes.into_iter().filter_map(file_content).collect(),
        Section::Driver => nodes.into_iter().filter_map(|node| Some((keyword(node)?, node.field("value")?))).collect(),
    }
}

fn assignment(statement: Node<'_>) -> Option<(String, Node<'_>)> {
    let assignment = statement.first().filter(|it| statement.is("expression_statement") && it.is("assignment"))?;
    let (target, value) = (assignment.field("left")?, assignment.field("right")?);
    let is_module = |node: Node| node.text_of("value").ends_with(".modules");
    match () {
        // Only another name for a value that has its slot already.
        _ if value.is("attribute") && value.descendants().into_iter().any(is_module) => None,
        _ if is_module(target) => Some((Literal::of(target.field("subscript")?)?.text()?, value)),
        _ => Some((target.text().to_owned(), value)),
    }
}

/// `Path(name).write_text(content)`
fn file_content(call: Node<'_>) -> Option<(String, Node<'_>)> {
    let method = call.field("function").filter(|it| it.text_of("attribute") == "write_text")?;
    let name = Literal::of(method.field("object")?.field("arguments")?.first()?)?.text()?;
    Some((Slot::file(&name), call.field("arguments")?.first()?))
}

fn members<'a>(path: &str, node: Node<'a>) -> Vec<(String, Node<'a>)> {
    let pairs = |dictionary: Node<'a>| {
        let pair = |pair: Node<'a>| Some((Literal::of(pair.field("key")?)?, pair.field("value")?));
        dictionary.children().into_iter().filter_map(pair)
    };
    let arguments = node.field("arguments").map(Node::children).unwrap_or_default();
    match (node.kind(), node.text_of("function"), &arguments[..]) {
        ("lambda", ..) => node.fields("body").into_iter().map(|body| (format!("{path}()"), body)).collect(),
        ("list" | "tuple", ..) => {
            node.children().into_iter().enumerate().map(|(index, item)| (format!("{path}[{index}]"), item)).collect()
        }
        ("dictionary", ..) => pairs(node).map(|(key, value)| (format!("{path}[{key}]"), value)).collect(),
        ("call", "type", &[_, _, body]) => {
            pairs(body).filter_map(|(name, value)| Some((format!("{path}.{}", name.text()?), value))).collect()
        }
        ("call", function, &[only]) if WRAPPERS.iter().any(|it| function.ends_with(it)) => {
            vec![(path.to_owned(), only)]
        }
        ("call", ..) => (arguments.iter())
            .filter_map(|it| Some((format!("{path}.{}", it.field("name")?.text()), it.field("value")?)))
            .collect(),
        _ => Vec::new(),
    }
}

const WRAPPERS: [&str; 4] = ["nullcontext", "ready", "staticmethod", "StringIO"];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slots_are_named_as_the_snippet_would_reach_them() {
        let prefix = "sys.modules['db'] = Stub(load=lambda *_: [{'id': 7}])\nsys.stdin = io.StringIO('a')\n\
                      if new:\n    Path('a.csv').write_text('x')\n";
        let context = Context { prefix: prefix.into(), driver: "list(area(side=2))\n".into() };
        let slots = context.slots();
        let data: Vec<_> = slots.iter().filter(|it| it.is_data).map(|it| (&*it.path, context.text_of(it))).collect();
        let expected = [
            ("db.load()", "[{'id': 7}]"),
            ("db.load()[0]", "{'id': 7}"),
            ("db.load()[0]['id']", "7"),
            ("sys.stdin", "'a'"),
            ("open('a.csv').read()", "'x'"),
            ("side", "2"),
        ];
        assert_eq!(data, expected);
    }
}
