//! One definition, or some lines, of a larger file, with the rest of that file's code that they need.
//!
//! Every other line is blanked. What stays runs for real, but only the selection's own lines count.

mod alone;
mod classes;
mod mentions;
mod needs;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::Path;

use indexmap::IndexMap;

use super::{Snippet, Unusable};
use crate::python::{self, Node, Tree};

/// How many names to suggest in place of one that is not there.
const SUGGESTIONS: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selection {
    /// A function or class, such as `Parser.feed`.
    Name(String),
    Lines(RangeInclusive<u32>),
}

impl Selection {
    pub fn name(&self) -> Option<&str> {
        if let Self::Name(name) = self { Some(name) } else { None }
    }
}

/// The file that an argument names, and the definition in it. A file that really has `::` in its name is just that.
pub fn split(argument: &Path) -> (&Path, Option<&str>) {
    let parts = argument.to_str().and_then(|text| text.rsplit_once("::")).filter(|_| !argument.exists());
    parts.map_or((argument, None), |(file, name)| (Path::new(file), Some(name)))
}

/// A function or class.
struct Definition {
    /// A property has a range for each accessor, and a function defined under `if` and `else` one for each.
    lines: Vec<RangeInclusive<u32>>,
    /// Whether it is a function that no other function holds.
    is_outer_function: bool,
}

impl Snippet {
    pub fn narrowed(self, selection: Option<&Selection>) -> Result<Self, Unusable> {
        selection.map(|selection| self.select(selection)).unwrap_or(Ok(self))
    }

    fn select(&self, selection: &Selection) -> Result<Self, Unusable> {
        let tree = Tree::parse(&self.source);
        match selection {
            Selection::Name(name) => {
                let mut all = definitions(tree.root());
                match all.swap_remove(name) {
                    Some(found) => Ok(self.focused(&tree, found.lines)),
                    None => Err(Unusable::NoSuchName { name: name.clone(), others: nearest(name, all.into_keys()) }),
                }
            }
            Selection::Lines(lines) => {
                let is_code = |(number, line): (u32, &str)| {
                    lines.contains(&number) && !line.trim().is_empty() && !line.trim_start().starts_with('#')
                };
                if !(1..).zip(self.source.lines()).any(is_code) {
                    return Err(Unusable::NoSuchLines { first: *lines.start(), last: *lines.end() });
                }
                // In a file that does not parse there is no telling what the lines are inside, so they are a fragment.
                Ok(match tree.is_sound() {
                    true => self.focused(&tree, vec![lines.clone()]),
                    false => self.keeping(|line| lines.contains(&line)),
                })
            }
        }
    }

    /// Each function and method by its name, in order. One that is inside another goes with that one.
    pub fn functions(&self) -> impl Iterator<Item = (String, Self)> + use<> {
        let tree = Tree::owning(self.source.clone());
        let whole = Self { file: Some(self.source.as_str().into()), ..self.clone() };
        outer_functions(tree.root()).into_iter().map(move |(name, lines)| (name, whole.focused(&tree, lines)))
    }

    /// The lines of each of those. To select one means working out what it needs, and this takes far less.
    pub fn function_lines(&self) -> IndexMap<String, Vec<RangeInclusive<u32>>> {
        outer_functions(Tree::parse(&self.source).root())
    }

    /// The name of the one that has this line.
    pub fn function_at(&self, line: u32) -> Option<String> {
        self.function_lines().into_iter().find(|(_, lines)| lines.iter().any(|it| it.contains(&line))).map(|it| it.0)
    }

    /// Some lines with what they need. `tree` is that of the source.
    pub fn focused(&self, tree: &Tree, focus: Vec<RangeInclusive<u32>>) -> Self {
        let needs::Kept { lines, emptied } = needs::kept(tree.root(), &focus);
        let mut snippet = self.keeping(|line| lines.contains(&line));
        let filled = (1..).zip(snippet.source.lines()).zip(self.source.lines()).map(|((number, kept), original)| {
            let margin = &original[..original.len() - original.trim_start().len()];
            if emptied.contains(&number) { format!("{margin}{}\n", super::NO_BODY) } else { format!("{kept}\n") }
        });
        snippet.source = filled.collect();
        Self { focus: Some(focus), ..snippet }
    }

    fn keeping(&self, keeps: impl Fn(u32) -> bool) -> Self {
        let kept = (1..).zip(self.source.lines()).map(|(number, line)| if keeps(number) { line } else { "" });
        let source = kept.collect::<Vec<_>>().join("\n").trim_end_matches('\n').to_owned() + "\n";
        let file = self.file.clone().or_else(|| Some(self.source.as_str().into()));
        Self { source, file, ..self.clone() }.noting("left out the lines that the selection does not need")
    }
}

fn outer_functions(root: Node) -> IndexMap<String, Vec<RangeInclusive<u32>>> {
    definitions(root).into_iter().filter(|(_, it)| it.is_outer_function).map(|(name, it)| (name, it.lines)).collect()
}

/// By dotted name. The stubs under `@overload` never run, and are not among them.
fn definitions(root: Node) -> IndexMap<String, Definition> {
    let mut found: IndexMap<String, Definition> = IndexMap::new();
    let mut pending = vec![(root, String::new(), false)];
    while let Some((node, mut path, mut in_function)) = pending.pop() {
        let inner = node.field("definition").unwrap_or(node);
        if matches!(inner.kind(), "function_definition" | "class_definition") {
            if node.children().iter().any(|it| it.is("decorator") && it.text().ends_with("overload")) {
                continue;
            }
            let is_function = inner.is("function_definition");
            path += inner.text_of("name");
            let fresh = Definition { lines: Vec::new(), is_outer_function: is_function && !in_function };
            found.entry(path.clone()).or_insert(fresh).lines.push(needs::lines_of(node));
            (path, in_function) = (path + ".", in_function || is_function);
        }
        let statements = needs::blocks(node).into_iter().flat_map(Node::children);
        pending.extend(statements.rev().map(|statement| (statement, path.clone(), in_function)));
    }
    found
}

/// The names with the same last part come first: `feed` may mean `Parser.feed`.
fn nearest(name: &str, names: impl Iterator<Item = String>) -> Vec<String> {
    let last = |name: &str| python::last_name(name).to_lowercase();
    let letters = |name: &str| name.to_lowercase().into_bytes().windows(2).map(<[u8]>::to_vec).collect::<BTreeSet<_>>();
    let mut names: Vec<String> = names.collect();
    names.sort_by_cached_key(|other| {
        (last(other) != last(name), letters(other).symmetric_difference(&letters(name)).count())
    });
    names.truncate(SUGGESTIONS);
    names
}
