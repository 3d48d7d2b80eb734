//! Which definition of the new revision is which of the old: by name where that is kept, and then by likeness.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::definitions::{Definition, Kind};
use super::module::Module;
use crate::compare::Side;
use crate::python;

/// How alike, in percent, two things with different names must be to be taken for one.
const ALIKE: usize = 60;
/// The same for two with one name, in different places.
const ALIKE_WITH_ONE_NAME: usize = 30;
/// Beyond so many pairs, only those with one name are weighed.
const MAX_WEIGHED: usize = 250_000;

/// A definition, by the number of its file among those that changed and its own number in that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id {
    pub file: usize,
    pub index: usize,
}

/// The two versions of each changed file. One that is absent is empty.
pub type Files<'a> = [[&'a Module; 2]];

pub struct Pairing {
    partners: [HashMap<Id, Id>; 2],
}

/// Runs of two tokens, or lines.
type Features = HashSet<String>;

impl Pairing {
    pub fn of(files: &Files) -> Self {
        let mut pairing = Self { partners: Default::default() };
        pairing.by_name(files);
        // A class brings its methods with it, and so goes first.
        pairing.by_likeness(files, Kind::Class);
        pairing.by_name(files);
        pairing.by_likeness(files, Kind::Function);
        pairing.by_likeness(files, Kind::Variable);
        pairing
    }

    pub fn partner(&self, side: Side, id: Id) -> Option<Id> {
        self.partners[side].get(&id).copied()
    }

    /// In the order of the new revision.
    pub fn pairs(&self) -> Vec<[Id; 2]> {
        let mut pairs = Vec::from_iter(self.partners[Side::Old].iter().map(|(old, new)| [*old, *new]));
        pairs.sort_by_key(|pair| pair[Side::New]);
        pairs
    }

    pub fn unpaired(&self, files: &Files, side: Side) -> Vec<Id> {
        let ids = |(file, both): (usize, &[&Module; 2])| {
            (0..both[side].definitions.len()).map(move |index| Id { file, index })
        };
        files.iter().enumerate().flat_map(ids).filter(|id| self.partner(side, *id).is_none()).collect()
    }

    pub fn join(&mut self, [old, new]: [Id; 2]) {
        self.partners[Side::Old].insert(old, new);
        self.partners[Side::New].insert(new, old);
    }

    /// The file and the name that an old definition would have if it had stayed in its file, or in its class.
    fn new_name(&self, files: &Files, id: Id) -> Option<(usize, String)> {
        let old = definition(files, Side::Old, id);
        let Some(owner) = owner(files, Side::Old, id) else { return Some((id.file, old.name.clone())) };
        let owner = self.partner(Side::Old, owner)?;
        Some((owner.file, format!("{}.{}", definition(files, Side::New, owner).name, old.own_name())))
    }

    fn by_name(&mut self, files: &Files) {
        for old in self.unpaired(files, Side::Old) {
            let Some((file, name)) = self.new_name(files, old) else { continue };
            let new = files[file][Side::New].definitions.get_index_of(&name).map(|index| Id { file, index });
            if let Some(new) = new.filter(|new| self.partner(Side::New, *new).is_none()) {
                self.join([old, new]);
            }
        }
    }

    fn by_likeness(&mut self, files: &Files, kind: Kind) {
        let [old, new] = Side::BOTH.map(|side| {
            let ids = self.unpaired(files, side).into_iter().filter(|id| definition(files, side, *id).kind == kind);
            Vec::from_iter(ids.map(|id| (id, features(files[id.file][side], definition(files, side, id)))))
        });
        let weighs_all = old.len() * new.len() <= MAX_WEIGHED;
        let score = |(old, before): &(Id, Features), (new, after): &(Id, Features)| {
            let [was, is] = [definition(files, Side::Old, *old), definition(files, Side::New, *new)];
            let has_one_name = was.own_name() == is.own_name();
            let needed = match kind {
                _ if has_one_name && was.owner().is_none() && kind == Kind::Variable => 0,
                _ if has_one_name => ALIKE_WITH_ONE_NAME,
                // Many variables are alike by chance, and any two functions that only `pass`.
                Kind::Variable if !share_a_word(was.own_name(), is.own_name()) => return None,
                _ if !weighs_all || python::is_dunder(was.own_name()) || python::is_dunder(is.own_name()) => {
                    return None;
                }
                _ => ALIKE,
            };
            let stays_in_its_class = owner(files, Side::Old, *old).map(|it| self.partner(Side::Old, it))
                == owner(files, Side::New, *new).map(Some);
            let likeness = stays_in_its_class.then(|| likeness(before, after)).filter(|it| *it >= needed)?;
            Some(likeness + 100 * usize::from(has_one_name) + 10 * usize::from(old.file == new.file))
        };
        for (old, new) in best_matches(&old, &new, score) {
            self.join([old.0, new.0]);
        }
    }
}

pub fn definition<'a>(files: &Files<'a>, side: Side, id: Id) -> &'a Definition {
    &files[id.file][side].definitions[id.index]
}

/// The class that a definition is a member of.
pub fn owner(files: &Files, side: Side, id: Id) -> Option<Id> {
    let index = files[id.file][side].definitions.get_index_of(definition(files, side, id).owner()?)?;
    Some(Id { index, ..id })
}

/// Of files that were deleted and files that were added, those that are one file which has moved.
pub fn moved_files(deleted: &[Arc<Module>], added: &[Arc<Module>]) -> Vec<[Arc<Module>; 2]> {
    let with_lines = |module: &Arc<Module>| {
        let lines = module.snippet.source.lines().map(str::trim).filter(|line| !line.is_empty());
        (Arc::clone(module), Features::from_iter(lines.map(str::to_owned)))
    };
    let [deleted, added] = [deleted, added].map(|modules| Vec::from_iter(modules.iter().map(with_lines)));
    let weighs_all = deleted.len() * added.len() <= MAX_WEIGHED;
    let score = |(old, before): &(Arc<Module>, Features), (new, after): &(Arc<Module>, Features)| {
        let alike = old.path.rsplit('/').zip(new.path.rsplit('/')).take_while(|(old, new)| old == new).count();
        let needed = if alike > 0 { ALIKE_WITH_ONE_NAME } else { ALIKE };
        let likeness = (weighs_all || alike > 0).then(|| likeness(before, after))?;
        (likeness >= needed).then_some(likeness + alike)
    };
    best_matches(&deleted, &added, score).into_iter().map(|(old, new)| [&old.0, &new.0].map(Arc::clone)).collect()
}

/// The pairs with the highest scores, in which nothing appears twice.
fn best_matches<'a, T>(old: &'a [T], new: &'a [T], score: impl Fn(&T, &T) -> Option<usize>) -> Vec<(&'a T, &'a T)> {
    let all = (0..old.len()).flat_map(|left| (0..new.len()).map(move |right| (left, right)));
    let mut scored = Vec::from_iter(all.filter_map(|(a, b)| Some((Reverse(score(&old[a], &new[b])?), a, b))));
    scored.sort_unstable();
    let (mut old, mut new) = (Vec::from_iter(old.iter().map(Some)), Vec::from_iter(new.iter().map(Some)));
    let take = |(_, a, b): (_, usize, usize)| old[a].and(new[b]).and_then(|_| old[a].take().zip(new[b].take()));
    scored.into_iter().filter_map(take).collect()
}

/// Of a class, with its members. Its own name is left out, so that a rename changes nothing.
fn features(module: &Module, definition: &Definition) -> Features {
    let is_part = |it: &&Definition| it.owner() == Some(&definition.name);
    let members = module.definitions.values().filter(|_| definition.kind == Kind::Class).filter(is_part);
    let tokens = members.chain([definition]).flat_map(|it| it.statements.tokens());
    let pairs = tokens.flat_map(|tokens| {
        let word = |token: &'_ String| if token == definition.own_name() { String::new() } else { token.clone() };
        let end = tokens.iter().skip(1).map(word).chain([String::new()]);
        tokens.iter().map(word).zip(end).map(|(first, second)| format!("{first} {second}"))
    });
    pairs.collect()
}

/// Dice's coefficient, in percent.
fn likeness(old: &Features, new: &Features) -> usize {
    (200 * old.intersection(new).count()).checked_div(old.len() + new.len()).unwrap_or(100)
}

fn share_a_word(old: &str, new: &str) -> bool {
    python::words(old).iter().any(|word| python::words(new).contains(word))
}
