//! Where a change has put one way of getting something in the place of another.
//!
//! If either is a stand-in, its answer is made up without regard for the other's. That they differ then shows nothing.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::{Outline, library};
use crate::compare::{Changes, Side, Version};
use crate::python::imports;
use crate::python::{self, Node};

pub struct Replacements {
    /// Each side's changed statements, by line.
    changed: [BTreeMap<u32, Changed>; 2],
    rebound: Vec<Rebound>,
}

struct Changed {
    text: String,
    words: BTreeSet<String>,
    /// The functions, attributes and operators that it uses.
    means: BTreeSet<String>,
}

/// A name that the versions import from different modules, of which one is not there.
pub struct Rebound {
    /// What it stands for in each.
    pub meanings: [String; 2],
    /// The statements of each that use it.
    users: [BTreeSet<u32>; 2],
}

impl Replacements {
    pub fn read(versions: [&Version; 2], roots: [Node; 2], outlines: &[Outline; 2]) -> Self {
        let changes = Changes::between(versions[Side::Old].subject.source, versions[Side::New].subject.source);
        let changed =
            Side::BOTH.map(|side| changed(versions[side], roots[side], &outlines[side], &changes.lines[side]));
        let [old, new] = roots.map(imported);
        let is_absent = |side: Side, meaning: &str| {
            let installed = versions[side].subject.installed;
            let is_its_own = meaning.starts_with('.') && installed.package.is_some();
            !is_its_own && !library::is_module(python::top_level(meaning)) && installed.split(meaning).is_none()
        };
        let rebound = old.iter().filter_map(|(name, (meaning, line))| {
            let (other, other_line) = new.get(name).filter(|(other, _)| other != meaning)?;
            let users = [(Side::Old, line), (Side::New, other_line)].map(|(side, import)| {
                let statements = outlines[side].statements.iter();
                statements.filter(|(line, it)| *line != import && it.words.contains(name)).map(|it| *it.0).collect()
            });
            (is_absent(Side::Old, meaning) || is_absent(Side::New, other))
                .then(|| Rebound { meanings: [meaning.clone(), other.clone()], users })
        });
        Self { changed, rebound: rebound.collect() }
    }

    /// The line and the text of the other side's statement that does without the function that this one calls.
    pub fn of(&self, side: Side, line: u32, function: &str) -> Option<(u32, &str)> {
        let (own, others) = (self.changed[side].get(&line)?, &self.changed[side.other()]);
        let uses = |side: Side, means: &str| self.changed[side].values().any(|it| it.means.contains(means));
        let shared = |other: &Changed| own.words.intersection(&other.words).count();
        let (&line, twin) = others.iter().rev().max_by_key(|(_, it)| shared(it))?;
        let is_its_twin = shared(twin) > 0 || others.len() == 1;
        let has_other_means = twin.means.iter().any(|it| !uses(side, it));
        (is_its_twin && has_other_means && !uses(side.other(), function)).then_some((line, &twin.text))
    }

    /// The first that either side's run used.
    pub fn rebound(&self, reached: &[BTreeSet<u32>; 2]) -> Option<&Rebound> {
        self.rebound.iter().find(|it| Side::BOTH.into_iter().any(|side| !it.users[side].is_disjoint(&reached[side])))
    }
}

fn changed(version: &Version, root: Node, outline: &Outline, lines: &BTreeSet<u32>) -> BTreeMap<u32, Changed> {
    let source = Vec::from_iter(version.subject.source.lines().map(str::trim));
    let mut all = BTreeMap::from_iter(lines.iter().filter_map(|&line| {
        let statement = outline.statements.get(&line)?;
        let text = source.get(line as usize - 1..statement.last_line as usize)?.join(" ");
        Some((line, Changed { text, words: statement.words.clone(), means: BTreeSet::new() }))
    }));
    for node in root.descendants() {
        let means = match node.kind() {
            "attribute" => node.text_of("attribute"),
            "call" if node.field("function").is_some_and(|it| it.is("identifier")) => node.text_of("function"),
            "subscript" => "__getitem__",
            "comparison_operator" if matches!(node.text_of("operators"), "in" | "not in") => "__contains__",
            kind @ ("binary_operator" | "interpolation" | "for_in_clause") => kind,
            _ => continue,
        };
        all.get_mut(&outline.start_of(node.line())).map(|it| it.means.insert(means.to_owned()));
    }
    all
}

/// Each name that an import binds, with what it stands for and the line.
fn imported(root: Node) -> BTreeMap<String, (String, u32)> {
    root.descendants().into_iter().flat_map(imports::bindings).map(|it| (it.name, (it.target, it.line))).collect()
}
