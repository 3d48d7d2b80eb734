//! Code in the new revision that uses what only the old one has.
//!
//! To name a user is to fail the check, so a use counts only where imports or the receiver show what it refers to.

use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::IndexMap;
use regex::bytes::Regex;

use super::definitions::{Definition, Kind};
use super::module::Module;
use super::pairing::Files;
use super::revision::{Place, Revision};
use crate::analysis::library;
use crate::compare::Side;
use crate::python::imports::{self, Binding};
use crate::python::{self, Node};

const MAX_ALTERNATIVES: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct User {
    pub path: String,
    pub line: u32,
    /// The definition that the line is in, which is empty at the top level.
    pub name: String,
    /// False for `thing.total()`, where nothing shows what `thing` is.
    pub is_certain: bool,
}

/// The users of each of the `lost` places that has any.
pub fn of(revisions: [&Revision; 2], changed: &Files, lost: &[Place]) -> IndexMap<Place, BTreeSet<User>> {
    let mut search = Search { revisions, changed, lost: lost.iter().collect(), found: IndexMap::new() };
    let (new, mut modules) = (revisions[Side::New], IndexMap::new());
    let patterns = Vec::from_iter(BTreeSet::from_iter(lost.iter().filter_map(signs_of_a_use)));
    // One pattern for thousands of places would be too large to compile.
    for pattern in patterns.chunks(MAX_ALTERNATIVES).filter_map(|it| Regex::new(&it.join("|")).ok()) {
        modules.extend(new.mentioning(&pattern).map(|module| (&module.path, module)));
    }
    let own = changed.iter().filter(|[old, _]| lost.iter().any(|place| place.path == old.path));
    modules.extend(own.map(|[_, new]| (&new.path, *new)));
    let suppliers = Suppliers::among(modules.values().copied());
    modules.values().for_each(|module| search.look_in(module, &suppliers));
    search.found
}

struct Search<'a> {
    revisions: [&'a Revision; 2],
    changed: &'a Files<'a>,
    lost: HashSet<&'a Place>,
    found: IndexMap<Place, BTreeSet<User>>,
}

/// What else may give an object a member.
#[derive(Default)]
struct Suppliers<'a> {
    assigned: HashSet<&'a str>,
    /// Those that have a member of each name.
    classes: HashMap<&'a str, Vec<(&'a Module, &'a Definition)>>,
}

impl<'a> Suppliers<'a> {
    fn among(modules: impl Iterator<Item = &'a Module>) -> Self {
        let mut all = Self::default();
        for module in modules {
            all.assigned.extend(assigned_in(module));
            for (class, member) in module.names.iter().filter_map(|name| name.rsplit_once('.')) {
                all.classes.entry(member).or_default().extend(module.definitions.get(class).map(|it| (module, it)));
            }
        }
        all
    }
}

impl Search<'_> {
    fn old_path(&self, path: &str) -> String {
        let file = self.changed.iter().find(|file| file[Side::New].path == path);
        file.map_or(path, |file| &file[Side::Old].path).to_owned()
    }

    fn look_in(&mut self, module: &Module, suppliers: &Suppliers) {
        let nodes = module.tree.root().descendants_where(|node| !is_guarded(node));
        let bindings = Vec::from_iter(nodes.iter().flat_map(|node| imports::bindings(*node)));
        for Binding { loaded, line, .. } in &bindings {
            self.note(self.broken_import(module, loaded), module, *line, true);
        }
        let old_path = self.old_path(&module.path);
        for definition in module.definitions.values() {
            for (name, line) in &definition.uses.names {
                let place = Place { path: old_path.clone(), name: name.clone() };
                let is_a_sibling = || module.names.contains(&format!("{}.{name}", class_of(definition)));
                let is_lost = self.lost.contains(&place) && module.lacks(name) && !is_a_sibling();
                self.note(is_lost.then_some(place), module, *line, true);
                self.note(self.lost_through_a_star(module, name), module, *line, true);
            }
        }
        let targets: HashMap<&str, &str> = bindings.iter().map(|it| (it.name.as_str(), it.target.as_str())).collect();
        let words: HashSet<&str> = self.lost.iter().map(|place| word_for(place)).collect();
        for node in nodes.iter().filter(|node| node.is("attribute") && words.contains(node.text_of("attribute"))) {
            let first = python::top_level(node.text());
            let is_global = |it: &Definition| it.uses.names.contains_key(first) || module.lacks(first);
            let target = targets.get(first).filter(|_| module.definition_at(node.line()).is_none_or(is_global));
            let dotted = target.map(|target| format!("{target}{}", &node.text()[first.len()..]));
            if let Some(place) = dotted.and_then(|dotted| self.broken_import(module, &dotted)) {
                self.note(Some(place), module, node.line(), true);
            } else {
                self.look_at_member(module, *node, suppliers, target.is_some());
            }
        }
    }

    /// The lost place that a dotted name led to, if it now leads nowhere.
    fn broken_import(&self, module: &Module, dotted: &str) -> Option<Place> {
        let [old, new] = self.revisions;
        let outermost = |it: Place| Place { name: python::top_level(&it.name).to_owned(), ..it };
        let was = outermost(old.locate(&self.old_path(&module.path), dotted)?);
        let is_there = new.lacks(&module.path, dotted) == Some(false);
        let whole = Place { name: String::new(), ..was.clone() };
        [was, whole].into_iter().find(|it| !is_there && self.lost.contains(it))
    }

    /// The lost place that `from a import *` gave a name from, if nothing else gives it now.
    fn lost_through_a_star(&self, module: &Module, name: &str) -> Option<Place> {
        let candidates = || module.imports_of("*").map(|it| format!("{}.{name}", it.target));
        let is_missing = |dotted: String| self.revisions[Side::New].lacks(&module.path, &dotted) == Some(true);
        let place = candidates().find_map(|dotted| self.broken_import(module, &dotted))?;
        (!module.names.contains(name) && place.name == name && candidates().all(is_missing)).then_some(place)
    }

    /// `attribute` has the name of a lost member of a class.
    fn look_at_member(&mut self, module: &Module, attribute: Node, suppliers: &Suppliers, is_imported: bool) {
        let (new, name) = (self.revisions[Side::New], attribute.text_of("attribute"));
        let class =
            class_named_for(module, attribute).and_then(|name| new.class(Place { path: module.path.clone(), name }));
        let Some((home, class)) = class else {
            // Words such as `get` and `close` are the members of much else.
            let is_telling = name.contains('_') || !library::is_common_member(name);
            let is_meant = |place: &&&Place| {
                let Some((class, member)) = place.name.rsplit_once('.') else { return false };
                member == name
                    && (name.contains('_') || python::identifiers(&module.snippet.source).any(|it| it == class))
            };
            let place = self.lost.iter().filter(is_meant).min().map(|it| (*it).clone());
            let is_possible = is_telling
                && !python::is_dunder(name)
                && !suppliers.assigned.contains(name)
                && !suppliers.classes.contains_key(name)
                && !is_imported;
            return self.note(place.filter(|_| is_possible), module, attribute.line(), false);
        };
        let mut ancestry = new.ancestry(home, class);
        ancestry.known.insert(0, (home, class));
        if ancestry.having(name).or(ancestry.having("__getattr__")).is_some() {
            return;
        }
        let places = ancestry
            .known
            .iter()
            .map(|(module, class)| Place { path: self.old_path(&module.path), name: format!("{}.{name}", class.name) });
        let place = places.into_iter().find(|place| self.lost.contains(place));
        let is_an_heir = |(module, other): &(&Module, &Definition)| {
            new.ancestry(module, other).known.iter().any(|(_, base)| std::ptr::eq(*base, class))
        };
        let is_supplied = suppliers.assigned.contains(name)
            || suppliers.classes.get(name).is_some_and(|it| it.iter().any(is_an_heir));
        self.note(place.filter(|_| !is_supplied), module, attribute.line(), ancestry.foreign.is_none());
    }

    fn note(&mut self, place: Option<Place>, module: &Module, line: u32, is_certain: bool) {
        let Some(place) = place else { return };
        let name = module.definition_at(line).map(|it| it.name.clone()).unwrap_or_default();
        self.found.entry(place).or_default().insert(User { path: module.path.clone(), line, name, is_certain });
    }
}

/// What any use of a place must spell out.
fn word_for(place: &Place) -> &str {
    Some(python::last_name(&place.name)).filter(|name| !name.is_empty()).unwrap_or_else(|| module_name(place))
}

fn module_name(place: &Place) -> &str {
    place.path.trim_end_matches(".py").trim_end_matches("/__init__").rsplit('/').next().unwrap_or_default()
}

/// A pattern for the other files that may use a place. Only those are parsed, and a lost `import os` must not match all.
fn signs_of_a_use(place: &Place) -> Option<String> {
    let [word, module] = [word_for(place), module_name(place)].map(regex::escape);
    let (edge, dot) = (r"(?-u:\b)", if place.path.ends_with("__init__.py") { r"|\." } else { "" });
    let imported = format!(r"\s+import\s*(?:\*|(?:\([^)]*|(?:\\\r?\n|.)*){edge}{word}{edge})");
    match place.name.split_once('.') {
        _ if place.name.is_empty() => Some(format!("{edge}{word}{edge}")),
        Some(_) => (!python::is_dunder(word_for(place))).then(|| format!("{edge}{word}{edge}")),
        None => Some(format!(r"(?:{edge}{module}{dot})(?:{imported}|\.{word}{edge}|\s+as\s)")),
    }
}

/// Whether it never runs, or is prepared for something to be missing.
fn is_guarded(node: Node) -> bool {
    let is_prepared = |clause: &Node| {
        let caught = clause.first().filter(|_| clause.is("except_clause")).map(Node::text).unwrap_or_default();
        ["ImportError", "ModuleNotFoundError", "AttributeError"].iter().any(|it| caught.contains(it))
    };
    imports::is_for_checkers(node) || (node.is("try_statement") && node.children().iter().any(is_prepared))
}

/// The attributes that it assigns, and the keywords and strings that may become some.
fn assigned_in(module: &Module) -> Vec<&str> {
    let nodes = module.tree.root().descendants().into_iter();
    let assigned = nodes.flat_map(|node| match node.kind() {
        "assignment" => node.field("left").map(Node::descendants).unwrap_or_default(),
        "keyword_argument" => node.fields("name"),
        "call" if node.text_of("function").contains("setattr") => node.descendants(),
        _ => Vec::new(),
    });
    let assigned = assigned.filter_map(|node| match node.kind() {
        "attribute" => node.field("attribute"),
        "string_content" => Some(node),
        _ => node.parent().filter(|it| it.is("keyword_argument")).map(|_| node),
    });
    assigned.map(Node::text).collect()
}

fn class_of(definition: &Definition) -> &str {
    if definition.kind == Kind::Class { &definition.name } else { definition.owner().unwrap_or_default() }
}

/// The class that an attribute is looked up in, as the code around it names that: by `self`, by a call, or by an
/// annotation or an assignment of the receiver.
pub fn class_named_for(module: &Module, attribute: Node) -> Option<String> {
    let receiver = attribute.field("object")?;
    if matches!(receiver.text(), "self" | "cls" | "super()") {
        return Some(class_of(module.definition_at(attribute.line())?).to_owned());
    }
    let scope = attribute.ancestors().filter(|it| it.is("function_definition")).last().unwrap_or(module.tree.root());
    let mut declared = scope.descendants().into_iter().filter_map(|node| match node.kind() {
        "typed_parameter" if node.first()?.text() == receiver.text() => node.field("type"),
        "assignment" if node.text_of("left") == receiver.text() => node.field("type").or(node.field("right")),
        _ => None,
    });
    let class = declared.next().filter(|_| declared.next().is_none()).unwrap_or(receiver);
    Some(class.field("function").unwrap_or(class).text().trim_matches(['"', '\'']).to_owned())
}
