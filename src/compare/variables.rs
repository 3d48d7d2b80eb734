//! The variables that are a snippet's results, as against those that only serve it.

use indexmap::IndexMap;

use crate::python::{Node, Tree};

/// Each result's name in the old version and in the new. Those that only one has are taken for renamed, if they pair off.
pub fn paired(old: &str, new: &str) -> Vec<[String; 2]> {
    let trees = [old, new].map(Tree::parse);
    let [(old_results, old_names), (new_results, new_names)] = trees.each_ref().map(|tree| results(tree.root()));
    let common = old_results.iter().filter(|name| new_results.contains(name)).map(|name| (name, name));
    let gone: Vec<_> = old_results.iter().filter(|name| !new_names.contains(name)).collect();
    let come: Vec<_> = new_results.iter().filter(|name| !old_names.contains(name)).collect();
    let renamed = gone.iter().zip(&come).filter(|_| gone.len() == come.len()).map(|(old, new)| (*old, *new));
    common.chain(renamed).map(|(old, new)| [old.to_string(), new.to_string()]).collect()
}

/// Its results, and all its names. A result is declared `global`, or is written at the top level and not read after.
/// A function body has only locals there.
fn results(root: Node<'_>) -> (Vec<&str>, Vec<&str>) {
    let is_scope = |node: Node| matches!(node.kind(), "function_definition" | "class_definition" | "lambda");
    let top = root.descendants_where(|node| !is_scope(node));
    let is_body = top.iter().any(|node| matches!(node.kind(), "return_statement" | "yield"));
    let mut is_written_last: IndexMap<&str, bool> = IndexMap::new();
    let all = root.descendants();
    // By where each takes effect: an assignment writes only after its right side has been read.
    let mut mentions: Vec<(usize, &str, bool)> = Vec::new();
    mentions
        .extend(all.iter().filter(|node| node.is("identifier")).map(|node| (node.bytes().start, node.text(), false)));
    for statement in top.iter().filter(|node| node.is("expression_statement") && !is_body) {
        mentions.extend(written(*statement).into_iter().map(|name| (statement.bytes().end, name, true)));
    }
    mentions.sort_by_key(|&(at, ..)| at);
    is_written_last.extend(mentions.into_iter().map(|(_, name, is_written)| (name, is_written)));
    for declaration in all.iter().filter(|node| node.is("global_statement")) {
        is_written_last.extend(declaration.children().into_iter().map(|name| (name.text(), true)));
    }
    // What a loop counts with is left at a value that nobody means.
    let counters = top.iter().filter_map(|node| match node.kind() {
        "for_statement" => node.field("left"),
        "while_statement" => node.field("condition"),
        _ => None,
    });
    is_written_last.extend(
        counters.flat_map(Node::descendants).filter(|node| node.is("identifier")).map(|node| (node.text(), false)),
    );
    let results = is_written_last
        .iter()
        .filter(|(name, is_written)| **is_written && !name.starts_with('_'))
        .map(|(name, _)| *name);
    (results.collect(), is_written_last.keys().copied().collect())
}

/// The variables that a statement assigns to or into, or whose method it calls for the effect.
fn written(statement: Node<'_>) -> Vec<&str> {
    let target = statement.first().and_then(|only| match only.kind() {
        "assignment" | "augmented_assignment" => only.field("left"),
        "call" => only.field("function")?.field("object"),
        _ => None,
    });
    target.map(Node::roots).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_left_behind_is_a_result() {
        let old = "total = 0\nfor n in numbers:\n    square = n * n\n    total += square\n";
        assert_eq!(paired(old, "total = sum(n * n for n in numbers)\n"), [["total", "total"]]);
        assert_eq!(paired(old, &old.replace("total", "acc")), [["total", "acc"]]);
        assert!(paired("x = 1\nreturn 2\n", "x = 3\nreturn 2\n").is_empty());
    }
}
