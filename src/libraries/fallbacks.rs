//! Where a module is prepared for an import to fail.

use std::ops::RangeInclusive;

use crate::python::{Node, Tree};

/// The classes that catch a missing module, or missing metadata.
const CATCHERS: [&str; 4] = ["ImportError", "ModuleNotFoundError", "PackageNotFoundError", "Exception"];
const EXITS: [&str; 3] = ["sys.exit", "exit", "quit"];

/// The lines of each block after which the module carries on if an import in it fails.
pub fn read(source: &str) -> Vec<RangeInclusive<u32>> {
    if !CATCHERS.iter().chain(&["except:"]).any(|word| source.contains(word)) {
        return Vec::new();
    }
    let tree = Tree::parse(source);
    let has_fallback = |node: &Node| match node.kind() {
        "try_statement" => node.children().into_iter().find(catches).is_some_and(|handler| !gives_up(handler)),
        "with_statement" => {
            node.child("with_clause").is_some_and(|it| it.text().contains("suppress(") && names_one(it))
        }
        _ => false,
    };
    let bodies = tree.root().descendants().into_iter().filter(has_fallback).filter_map(|node| node.field("body"));
    bodies.map(|body| body.line()..=body.span().end.0).collect()
}

fn catches(clause: &Node) -> bool {
    clause.is("except_clause") && clause.first().is_some_and(|caught| caught.is("block") || names_one(caught))
}

fn names_one(node: Node) -> bool {
    node.descendants().iter().any(|it| CATCHERS.contains(&it.text()))
}

/// `except ImportError: raise RuntimeError("please install yaml")` is no fallback.
fn gives_up(handler: Node) -> bool {
    let exits = |it: Node| it.child("call").is_some_and(|call| EXITS.contains(&call.text_of("function")));
    handler.child("block").into_iter().flat_map(Node::children).any(|it| it.is("raise_statement") || exits(it))
}

#[test]
fn only_a_handler_that_carries_on_is_a_fallback() {
    let with = |handler: &str| read(&format!("try:\n    import a\n    import b\n{handler}\n"));
    assert_eq!(with("except (OSError, ImportError) as error:\n    import c"), [2..=3]);
    assert_eq!(with("except:\n    a = None"), [2..=3]);
    assert_eq!(with("except KeyError:\n    raise ImportError"), []);
    assert_eq!(with("except ImportError:\n    print('install it')\n    sys.exit(1)"), []);
    assert_eq!(read("with suppress(ImportError):\n    import a\nwith lock:\n    import b\n"), [2..=2]);
}
