//! What a class needs of its members beyond those that code names.

use crate::python::{self, Node};

/// Bases that call none of a subclass's ordinary methods.
const INERT_BASES: [&str; 8] = ["object", "ABC", "Generic", "Protocol", "NamedTuple", "TypedDict", "Enum", "Exception"];

/// After one of these methods, its object holds something else.
pub const FILLERS: [&str; 8] = ["add", "append", "appendleft", "extend", "insert", "register", "setdefault", "update"];

/// The last name of each base that may call its methods: `Visitor` for `ast.Visitor[T]`.
pub fn bases(class: Node<'_>) -> Vec<&str> {
    let listed = class.field("superclasses").into_iter().flat_map(Node::children);
    let names =
        listed.filter(|base| !base.is("keyword_argument")).map(|base| last_name(base.field("value").unwrap_or(base)));
    names.filter(|name| !INERT_BASES.contains(name)).collect()
}

fn last_name(node: Node<'_>) -> &str {
    node.field("attribute").unwrap_or(node).text()
}

fn decorators(statement: Node<'_>) -> impl Iterator<Item = &str> {
    statement.children().into_iter().filter(|it| it.is("decorator")).filter_map(Node::first).map(last_name)
}

pub fn definition(statement: Node) -> Node {
    statement.field("definition").unwrap_or(statement)
}

/// A method that subclasses must supply.
pub fn is_abstract(member: Node) -> bool {
    let last = definition(member).field("body").and_then(|body| body.children().pop());
    decorators(member).any(|name| name.starts_with("abstract"))
        || last.is_some_and(|it| it.is("raise_statement") && it.text().contains("NotImplementedError"))
}

/// A method that Python or a base class calls, and without which the class would do something else.
pub fn is_implicit(member: Node) -> bool {
    let name = definition(member).text_of("name");
    // An enumeration's hooks, such as `_missing_`, have one underscore at each end.
    python::is_dunder(name)
        || (name.len() > 2 && name.starts_with('_') && name.ends_with('_'))
        // `@field_validator("age")` and `@size.default` hand it to whoever builds the class.
        || decorators(member).any(|it| ["valid", "default", "register"].iter().any(|word| it.contains(word)))
}

/// A method that is known to replace one of a base class.
pub fn overrides(member: Node) -> bool {
    let name = definition(member).text_of("name");
    !name.is_empty()
        && (decorators(member).any(|it| it == "override") || member.text().contains(&format!("super().{name}(")))
}

/// A class method or a static one that gives an instance.
pub fn is_factory(member: Node, class: &str) -> bool {
    let makes_one = |node: &Node| node.is("call") && ["cls", class].contains(&node.text_of("function"));
    decorators(member).any(|it| matches!(it, "classmethod" | "staticmethod"))
        && member.descendants().iter().any(makes_one)
}

/// The attributes of `self` that a public method sets or fills.
pub fn changed_by(member: Node<'_>) -> Vec<&str> {
    let changed = member.descendants().into_iter().filter_map(|node| match node.kind() {
        "assignment" | "augmented_assignment" => node.field("left").map(|it| it.field("value").unwrap_or(it)),
        "attribute" if FILLERS.contains(&node.text_of("attribute")) => node.field("object"),
        _ => None,
    });
    let is_public = !definition(member).text_of("name").starts_with('_');
    changed.filter(|it| is_public && it.text_of("object") == "self").map(last_name).collect()
}
