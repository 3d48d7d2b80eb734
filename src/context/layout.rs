//! Breaks long lines, as a formatter would.

use super::Context;
use crate::python::{Node, Tree};

const WIDTH: usize = 100;
/// Deeper than this, more lines make nothing clearer.
const MAX_INDENT: usize = 24;

impl Context {
    pub fn wrapped(&self) -> Self {
        self.map(|_, text| {
            let tree = Tree::parse(text);
            tree.root().children().into_iter().map(|statement| wrap(statement, 0, 0) + "\n").collect()
        })
    }
}

/// The node's text with each child replaced.
pub(super) fn splice(node: Node, mut replace: impl FnMut(Node) -> String) -> String {
    let (start, text) = (node.bytes().start, node.text());
    let (mut spliced, mut done) = (String::new(), 0);
    for child in node.children() {
        spliced += &text[done..child.bytes().start - start];
        spliced += &replace(child);
        done = child.bytes().end - start;
    }
    spliced + &text[done..]
}

/// `column` is where the node starts on a line that is indented by `indent`.
fn wrap(node: Node, indent: usize, column: usize) -> String {
    let text = node.text();
    let children = node.children();
    let fits = !text.contains('\n') && column + text.len() <= WIDTH;
    match node.kind() {
        _ if fits || indent >= MAX_INDENT || node.is("string") => text.to_owned(),
        "block" if text.contains('\n') || node.span().start.1 as usize <= indent + 4 => {
            let indent = node.span().start.1 as usize;
            splice(node, |statement| wrap(statement, indent, indent))
        }
        "argument_list" | "list" | "dictionary" if children.len() > 1 && text.len() > WIDTH / 4 => {
            let inner = indent + 4;
            let lines: String =
                children.iter().map(|child| format!("\n{:inner$}{},", "", wrap(*child, inner, inner))).collect();
            format!("{}{lines}\n{:indent$}{}", &text[..1], "", &text[text.len().saturating_sub(1)..])
        }
        _ => splice(node, |child| wrap(child, indent, column + child.bytes().start - node.bytes().start)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_long_lines_break() {
        let long = "x".repeat(90);
        let prefix = format!("a = Stub(b=1, c=2)\nclass A:\n    d = Stub(e='{long}', f=Stub(g=1, h=2))\n");
        let expected = format!(
            "a = Stub(b=1, c=2)\nclass A:\n    d = Stub(\n        e='{long}',\n        f=Stub(g=1, h=2),\n    )\n"
        );
        assert_eq!(Context { prefix, driver: String::new() }.wrapped().prefix, expected);
    }
}
