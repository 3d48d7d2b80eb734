//! The variables and class attributes that are a snippet's results, as against those that only serve it.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};

use super::{Changes, Side, Version};
use crate::python::{self, Node, Tree};

/// What a dataclass or a named tuple makes of its fields and options.
const OF_A_RECORD: [&str; 2] = ["__match_args__", "__dataclass_params__"];
/// The bases to which an annotation is a rule that values are held to.
const MODELS: [&str; 4] = ["BaseModel", "BaseSettings", "SQLModel", "Struct"];

/// Each one's dotted name in the old version and in the new.
pub fn paired(versions: [&Version; 2], changes: &Changes) -> Vec<[String; 2]> {
    let trees = versions.map(|version| Tree::parse(version.subject.source));
    let roots = trees.each_ref().map(Tree::root);
    let mut all = IndexSet::<_>::from_iter(left_behind(roots));
    let declared = roots.map(declarations);
    for side in Side::BOTH {
        let (written, file) = (written_by_functions(roots[side]), versions[side].snippet.file());
        for (name, declaration) in &declared[side] {
            let own = python::last_name(name);
            let (is_changed, is_in_a_class) = (changes.lines[side].contains(&declaration.line()), own != name);
            let is_public = !own.starts_with('_') || python::is_dunder(own);
            let is_watched = match declared[side.other()].get(name) {
                Some(other) if declaration.is("class_definition") => {
                    let [own, other] = [(side, *declaration), (side.other(), *other)].map(|(side, class)| {
                        bases(class, |base| {
                            declared[side].contains_key(base) && !declared[side.other()].contains_key(base)
                        })
                    });
                    let is_a_model = own.iter().any(|base| MODELS.contains(base));
                    let traits = [(own != other, "__mro__"), (is_a_model, "__annotations__")];
                    let traits =
                        traits.into_iter().filter_map(|(applies, it)| applies.then_some(it)).chain(OF_A_RECORD);
                    let has_changed = changes.lines[side].iter().any(|&line| is_the_classes_own(*declaration, line));
                    all.extend(traits.filter(|_| has_changed).map(|it| [(); 2].map(|()| format!("{name}.{it}"))));
                    false
                }
                // The variables of a script may only be steps on its way.
                Some(_) if is_changed && is_public => {
                    is_in_a_class || !own.contains(char::is_lowercase) || (python::is_dunder(own) && own != "__all__")
                }
                Some(_) => is_public && written.contains(own),
                // An attribute that nothing here reads is for a base class to read. One that is read shows by that.
                None => {
                    is_changed && is_public && is_in_a_class && !declaration.is("class_definition") && {
                        let class = name.rsplit_once('.').map_or("", |(class, _)| class);
                        declared[side.other()].contains_key(class) && !file.contains(&format!(".{own}"))
                    }
                }
            };
            all.extend(is_watched.then(|| [name.clone(), name.clone()]));
        }
    }
    Vec::from_iter(all)
}

/// The results of top-level code. Those that only one version has are taken for renamed, if they pair off.
fn left_behind(roots: [Node; 2]) -> Vec<[String; 2]> {
    let [(old_results, old_names), (new_results, new_names)] = roots.map(results);
    let common = old_results.iter().filter(|name| new_results.contains(name)).map(|name| (name, name));
    let gone: Vec<_> = old_results.iter().filter(|name| !new_names.contains(name)).collect();
    let come: Vec<_> = new_results.iter().filter(|name| !old_names.contains(name)).collect();
    let renamed = gone.iter().zip(&come).filter(|_| gone.len() == come.len()).map(|(old, new)| (*old, *new));
    common.chain(renamed).map(|(old, new)| [old.to_string(), new.to_string()]).collect()
}

/// The classes and the assignments outside functions, by the dotted names that they bind.
fn declarations(root: Node<'_>) -> IndexMap<String, Node<'_>> {
    let (mut found, mut pending) = (IndexMap::new(), vec![(root, String::new())]);
    while let Some((scope, path)) = pending.pop() {
        for node in scope.descendants_where(|node| !is_scope(node)) {
            if let Some(body) = node.field("body").filter(|_| node.is("class_definition")) {
                found.insert(format!("{path}{}", node.text_of("name")), node);
                pending.push((body, format!("{path}{}.", node.text_of("name"))));
            } else if let Some(target) = node.field("left").filter(|it| node.is("assignment") && it.is("identifier")) {
                found.extend(node.field("right").map(|_| (format!("{path}{}", target.text()), node)));
            }
        }
    }
    found
}

/// Whether a line is in a class, and in none of its methods.
fn is_the_classes_own(class: Node, line: u32) -> bool {
    let members = class.field("body").into_iter().flat_map(Node::children);
    let mut methods = members.filter(|it| it.field("definition").unwrap_or(*it).is("function_definition"));
    class.span().has_line(line) && !methods.any(|it| it.span().has_line(line))
}

/// By their last names, less those that add nothing and those that have only been drawn out of the class.
fn bases(class: Node<'_>, is_drawn_out: impl Fn(&str) -> bool) -> Vec<&str> {
    let listed = class.field("superclasses").into_iter().flat_map(Node::children);
    let names = listed.filter(|it| !it.is("keyword_argument")).map(|it| it.field("value").unwrap_or(it));
    let names = names.map(|it| it.field("attribute").unwrap_or(it).text());
    names.filter(|name| !["object", "Generic"].contains(name) && !is_drawn_out(name)).collect()
}

/// Every name in what functions assign into, or call a method of for the effect: `CACHE[key] = 1`, `cls.seen.add(1)`.
fn written_by_functions(root: Node<'_>) -> BTreeSet<&str> {
    let functions = root.descendants().into_iter().filter(|it| it.is("function_definition"));
    let targets = functions
        .flat_map(Node::descendants)
        .filter(|it| it.is("expression_statement"))
        .filter_map(|it| target(it).filter(|target| !target.is("identifier") || it.child("call").is_some()));
    targets.flat_map(|it| python::identifiers(it.text().split(['[', '(']).next().unwrap_or_default())).collect()
}

fn is_scope(node: Node) -> bool {
    matches!(node.kind(), "function_definition" | "class_definition" | "lambda")
}

/// Its results, and all its names. A result is declared `global`, or is written at the top level and not read after.
/// A function body has only locals there.
fn results(root: Node<'_>) -> (Vec<&str>, Vec<&str>) {
    let top = root.descendants_where(|node| !is_scope(node));
    let is_body = top.iter().any(|node| matches!(node.kind(), "return_statement" | "yield"));
    let mut is_written_last: IndexMap<&str, bool> = IndexMap::new();
    let all = root.descendants();
    // By where each takes effect: an assignment writes only after its right side has been read.
    let mut mentions: Vec<(usize, &str, bool)> = Vec::new();
    mentions
        .extend(all.iter().filter(|node| node.is("identifier")).map(|node| (node.bytes().start, node.text(), false)));
    for statement in top.iter().filter(|node| node.is("expression_statement") && !is_body) {
        mentions.extend(
            target(*statement).into_iter().flat_map(Node::roots).map(|name| (statement.bytes().end, name, true)),
        );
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

/// What a statement assigns to or into, or whose method it calls for the effect.
fn target(statement: Node<'_>) -> Option<Node<'_>> {
    let only = statement.first()?;
    match only.kind() {
        "assignment" | "augmented_assignment" => only.field("left"),
        "call" => only.field("function")?.field("object"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paired(old: &str, new: &str) -> Vec<[String; 2]> {
        left_behind([old, new].map(Tree::parse).each_ref().map(Tree::root))
    }

    #[test]
    fn only_what_is_left_behind_is_a_result() {
        let old = "total = 0\nfor n in numbers:\n    square = n * n\n    total += square\n";
        assert_eq!(paired(old, "total = sum(n * n for n in numbers)\n"), [["total", "total"]]);
        assert_eq!(paired(old, &old.replace("total", "acc")), [["total", "acc"]]);
        assert!(paired("x = 1\nreturn 2\n", "x = 3\nreturn 2\n").is_empty());
    }
}
