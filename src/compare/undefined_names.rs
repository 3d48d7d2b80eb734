//! Names and attributes that only the new version uses, and that nothing in sight defines.
//!
//! A context supplies these like any others, which would hide a typo or a missing import.

use std::collections::BTreeSet;

use super::{Side, Version};
use crate::analysis::{Facts, Root, Step, library};
use crate::context::Context;
use crate::python::{self, Node, Tree};
use crate::schema::Undefined;

/// An attribute that a real value has needs no supplying, so `contexts` tell which were made up.
pub fn undefined([old, new]: [&Version; 2], facts: &[Facts; 2], contexts: &[&Context]) -> Vec<Undefined> {
    let (old_file, new_file, tree) =
        (Tree::parse(old.snippet.file()), Tree::parse(new.snippet.file()), Tree::parse(new.subject.source));
    let words = old_file.root().descendants().into_iter().filter(|it| it.is("identifier") || it.is("string_content"));
    let known: BTreeSet<&str> = words.map(Node::text).collect();
    let defined = definitions(new_file.root());
    // A selection borrows only so much of its file, and leaves the rest to the context.
    let is_left_out = |name: &str| {
        new.snippet.focus.is_some() && new_file.root().children().into_iter().any(|it| it.binds().contains(&name))
    };
    let [before, after] = facts.each_ref().map(|facts| facts.unresolved_names().collect::<BTreeSet<_>>());
    let names =
        after.difference(&before).copied().filter(|name| !is_left_out(name) && !["input", "__name__"].contains(name));

    let places = &facts[Side::New].places;
    let attributes = places.ids().filter_map(|id| match &places[id].step {
        Step::Attribute(name) => Some(name.as_str()),
        Step::Root(Root::Patch(path)) if library::lookup(path).is_none() => Some(python::last_name(path)),
        _ => None,
    });
    let attributes: BTreeSet<&str> = attributes
        .filter(|name| !known.contains(name) && !defined.contains(name) && !library::is_common_member(name))
        .collect();
    let attributes = attributes.into_iter().filter(|name| contexts.iter().any(|context| context.supplies(name)));
    let attributes = attributes.filter(|name| !is_named_elsewhere(new, name));

    let nodes = tree.root().descendants();
    let locate = |name: &str, attribute: bool| {
        let line = nodes.iter().find(|node| node.is("identifier") && node.text() == name)?.line();
        Some(Undefined { name: name.to_owned(), attribute, line: new.snippet.users_line(line) })
    };
    let mut found: Vec<_> =
        names.filter_map(|it| locate(it, false)).chain(attributes.filter_map(|it| locate(it, true))).collect();
    found.sort_by_key(|it| it.line);
    found
}

/// Whether another module of its project has the word.
fn is_named_elsewhere(version: &Version, name: &str) -> bool {
    version.subject.installed.sources.as_ref().is_some_and(|sources| {
        let others = sources.project_modules().into_iter().filter(|it| Some(*it) != version.module);
        let mut texts = others.filter_map(|module| sources.module(module));
        texts.any(|file| file.text.contains(name) && python::identifiers(&file.text).any(|it| it == name))
    })
}

/// Everything that is defined, assigned or imported anywhere, by its last name.
fn definitions(root: Node<'_>) -> BTreeSet<&str> {
    let nodes = root.descendants();
    let targets = nodes.iter().flat_map(|node| match node.kind() {
        "function_definition" | "class_definition" | "import_from_statement" => node.fields("name"),
        "assignment" => node.fields("left"),
        _ => Vec::new(),
    });
    targets.map(|target| target.field("attribute").unwrap_or(target).text()).collect()
}
