//! The names that some code uses, and those that it provides.

use std::collections::HashSet;

use super::classes::FILLERS;
use crate::python::{self, Node};

/// Calls that take a type, which may be quoted.
const TYPE_TAKERS: [&str; 4] = ["cast", "TypeVar", "NewType", "ForwardRef"];

#[derive(Default)]
pub struct Mentions<'a> {
    pub names: HashSet<&'a str>,
    pub attributes: HashSet<&'a str>,
    /// The `visit_` of `getattr(self, "visit_" + kind)`.
    attribute_stems: HashSet<&'a str>,
}

impl<'a> Mentions<'a> {
    pub fn add(&mut self, nodes: &[Node<'a>]) {
        let attributes: HashSet<_> = nodes.iter().filter_map(|node| node.field("attribute")).map(Node::span).collect();
        for node in nodes {
            let callee = || python::last_name(node.text_of("function"));
            match node.kind() {
                "identifier" if attributes.contains(&node.span()) => _ = self.attributes.insert(node.text()),
                "identifier" => _ = self.names.insert(node.text()),
                "type" => self.names.extend(quoted_words(*node)),
                "call" if TYPE_TAKERS.contains(&callee()) => self.names.extend(quoted_words(*node)),
                "call" if matches!(callee(), "getattr" | "hasattr") => {
                    let (stems, whole): (Vec<_>, Vec<_>) = quoted_words(*node).partition(|word| word.ends_with('_'));
                    self.attributes.extend(whole);
                    self.attribute_stems.extend(stems.into_iter().filter(|stem| stem.len() > 2));
                }
                _ => {}
            }
        }
    }

    pub fn has_attribute(&self, name: &str) -> bool {
        self.attributes.contains(name) || self.attribute_stems.iter().any(|stem| name.starts_with(stem))
    }
}

fn quoted_words(node: Node<'_>) -> impl Iterator<Item = &str> {
    let strings = node.descendants().into_iter().filter(|it| it.is("string_content"));
    let words = strings.flat_map(|it| it.text().split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
    words.filter(|word| python::is_identifier(word))
}

/// The names that a statement binds or fills. `*` stands for any.
pub fn provided(statement: Node<'_>, is_local: bool) -> Vec<&str> {
    let calls = if is_local { statement.descendants() } else { vec![statement] };
    let calls = calls.into_iter().filter(|it| it.is("expression_statement")).filter_map(|it| it.child("call"));
    // `@show.register` adds to `show`.
    let decorators = statement.children().into_iter().filter(|it| it.is("decorator")).filter_map(Node::first);
    let methods = calls.chain(decorators).map(|it| it.field("function").unwrap_or(it));
    // `items.append(1)` fills a name. At the top of a module, any other call is as likely to start the program.
    let filling = methods.filter(|method| is_local || FILLERS.contains(&method.text_of("attribute")));
    let receivers = filling.filter_map(|method| method.field("object")).filter(|it| it.text() != "self");
    statement.binds().into_iter().chain(receivers.flat_map(Node::roots)).collect()
}
