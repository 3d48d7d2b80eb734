//! Gives the old version's definitions their new names, so that one driver calls both versions.

use std::collections::HashSet;

use super::definitions::{Definition, Kind, unwrapped};
use super::module::Module;
use super::pairing::{Id, Pairing, definition};
use crate::compare::Side;
use crate::python::Node;
use crate::snippet::Snippet;

/// The old one of two snippets, with the names that its functions and classes have in the new.
pub fn following_renames([old, new]: [&Snippet; 2]) -> Option<Snippet> {
    let modules = [old, new].map(|snippet| Module::new("", snippet.clone()));
    let files = &[modules.each_ref()];
    let mut pairing = Pairing::of(files);
    // Two that the user selected, or that are all there is, are meant to be compared however little they are alike.
    let subjects = Side::BOTH.map(|side| {
        let module = &modules[side];
        let is_selected = |it: &Definition| {
            let counts = it.extent.iter().any(|lines| module.snippet.counts(*lines.start()));
            it.kind == Kind::Function && counts
        };
        let mut selected = module.definitions.values().enumerate().filter(|(_, it)| is_selected(it));
        let only = selected.next().filter(|_| selected.next().is_none()).map(|(index, _)| Id { file: 0, index });
        only.filter(|id| pairing.partner(side, *id).is_none())
    });
    if let [Some(old), Some(new)] = subjects {
        pairing.join([old, new]);
    }
    let pairs = pairing.pairs().into_iter().map(|ids| Side::BOTH.map(|side| definition(files, side, ids[side])));
    // A script's variables are paired as it runs.
    let renames = Vec::from_iter(pairs.filter(|[old, _]| old.kind != Kind::Variable));
    respelled(files[0], &renames)
}

/// The old version of a file with the new name of each of these pairs, if any has one that is free there.
pub fn respelled([old, new]: [&Module; 2], pairs: &[[&Definition; 2]]) -> Option<Snippet> {
    let mut renames = pairs.iter().filter(|[was, is]| was.own_name() != is.own_name()).peekable();
    renames.peek().filter(|_| old.tree.is_sound())?;
    let [before, after] = [old, new].map(|module| Names::of(module.tree.root()));
    let (mut edits, mut notes) = (Vec::new(), Vec::new());
    for [was, is] in renames {
        let (from, to) = (was.own_name(), is.own_name());
        let places: Vec<Node> = match was.owner() {
            None if before.variables.iter().any(|it| it.text() == to) => continue,
            None => before.variables.iter().copied().filter(|it| it.text() == from).collect(),
            Some(class) if old.names.contains(&format!("{class}.{to}")) => continue,
            Some(class) => {
                let is_in = |name: &str, node: &Node| {
                    old.definitions.get(name).is_some_and(|it| it.extent.iter().any(|it| it.contains(&node.line())))
                };
                // If the new version still has the old name, that of another object is meant there.
                let is_gone = !after.attributes.iter().any(|(_, it)| it.text() == from);
                let is_meant = |(object, name): &&(&str, Node)| {
                    is_gone || *object == class || (matches!(*object, "self" | "cls") && is_in(class, name))
                };
                let attributes = before.attributes.iter().filter(is_meant).map(|(_, name)| *name);
                let own = before.members.iter().copied().filter(|it| is_in(class, it));
                attributes.chain(own).filter(|it| it.text() == from).collect()
            }
        };
        edits.extend(places.into_iter().map(|place| (place.bytes(), to)));
        notes.push(format!("`{}` has its new name, `{to}`", was.name));
    }
    edits.sort_by_key(|(bytes, _)| bytes.start);
    edits.dedup_by_key(|(bytes, _)| bytes.start);
    let mut snippet = old.snippet.clone();
    edits.iter().rev().for_each(|(bytes, name)| snippet.source.replace_range(bytes.clone(), name));
    snippet.notes.extend(notes);
    (!edits.is_empty()).then_some(snippet)
}

/// A file's identifiers, by what they name.
#[derive(Default)]
struct Names<'a> {
    variables: Vec<Node<'a>>,
    /// With the text of the object that each is of.
    attributes: Vec<(&'a str, Node<'a>)>,
    /// The name of a method where it is defined, and in `@name.setter`.
    members: Vec<Node<'a>>,
}

impl<'a> Names<'a> {
    fn of(root: Node<'a>) -> Self {
        let (mut names, mut others) = (Self::default(), HashSet::new());
        for node in root.descendants_where(|node| !node.kind().contains("import")) {
            match node.kind() {
                "attribute" => {
                    names.attributes.extend(node.field("attribute").map(|name| (node.text_of("object"), name)));
                    others.extend(node.field("attribute").map(Node::span));
                }
                "keyword_argument" => others.extend(node.field("name").map(Node::span)),
                "class_definition" => {
                    let members = node.field("body").into_iter().flat_map(Node::children).flat_map(member_names);
                    let members = Vec::from_iter(members);
                    others.extend(members.iter().map(|it| it.span()));
                    names.members.extend(members);
                }
                "identifier" if !others.contains(&node.span()) => names.variables.push(node),
                _ => {}
            }
        }
        names
    }
}

fn member_names(member: Node<'_>) -> Vec<Node<'_>> {
    let Some(name) = unwrapped(member).field("name") else { return Vec::new() };
    let decorators = member.children().into_iter().filter(|it| it.is("decorator"));
    let accessors = decorators.filter_map(|it| it.first()?.field("object")).filter(|it| it.text() == name.text());
    accessors.chain([name]).collect()
}
