//! Chooses the comparisons that check a change.
//!
//! Each changed definition is compared in its own right, and not again for each one that calls it. One that has not
//! changed is compared only if a name in it now means something else, and then only if it is among the first to use that.

mod meanings;
mod substitutes;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::definitions::{Definition, Kind, Lines, Piece};
use super::module::Module;
use super::pairing::{self, Id, Pairing};
use super::respell::respelled;
use super::revision::{Place, Revision};
use super::scope::Scope;
use super::task::{Part, Task};
use crate::compare::{Changes, Side};
use meanings::Cause;

/// How many of the definitions that use one changed name are compared.
const MAX_USERS: usize = 3;

pub struct Planner<'a> {
    pub revisions: [&'a Revision; 2],
    /// The two versions of each changed file.
    pub files: Vec<[&'a Module; 2]>,
    /// The same as they are run: in the old version, what was renamed has its new name.
    run: Vec<[Arc<Module>; 2]>,
    pub pairing: Pairing,
    pub scope: &'a Scope,
    /// Where each old definition is now, by either of its names.
    destinations: HashMap<Place, Place>,
}

impl<'a> Planner<'a> {
    pub fn new(revisions: [&'a Revision; 2], modules: &'a [[Arc<Module>; 2]], scope: &'a Scope) -> Self {
        let files = Vec::from_iter(modules.iter().map(|[old, new]| [&**old, &**new]));
        let pairing = Pairing::of(&files);
        let mut planner =
            Self { revisions, files, run: modules.to_vec(), pairing, scope, destinations: HashMap::new() };
        let mut pairs = planner.pairing.pairs();
        pairs.sort();
        for of_one_file in pairs.chunk_by(|a, b| a[Side::Old].file == b[Side::Old].file) {
            let both = |ids: &[Id; 2]| Side::BOTH.map(|side| planner.as_written(side, ids[side]));
            let (file, definitions) = (of_one_file[0][Side::Old].file, Vec::from_iter(of_one_file.iter().map(both)));
            let old = planner.files[file][Side::Old];
            let renamed = respelled(planner.files[file], &definitions).map(|it| Module::new(&old.path, it));
            // Two that were given one name would be one definition.
            if let Some(renamed) = renamed.filter(|it| it.definitions.len() == old.definitions.len()) {
                planner.run[file][Side::Old] = Arc::new(renamed);
            }
        }
        for [old, new] in pairs {
            let (was, is) = (planner.place(Side::Old, old), planner.place(Side::New, new));
            let renamed = Place { name: planner.definition(Side::Old, old).name.clone(), ..was.clone() };
            planner.destinations.extend([(renamed, is.clone()), (was, is)]);
        }
        planner
    }

    pub fn as_written(&self, side: Side, id: Id) -> &'a Definition {
        pairing::definition(&self.files, side, id)
    }

    pub fn place(&self, side: Side, id: Id) -> Place {
        Place { path: self.files[id.file][side].path.clone(), name: self.as_written(side, id).name.clone() }
    }

    pub fn part(&self, side: Side, id: Id, focus: Vec<Lines>) -> Part {
        Part { name: self.place(side, id).name, module: Arc::clone(&self.run[id.file][side]), focus: Some(focus) }
    }

    pub fn is_wanted(&self, ids: [Id; 2]) -> bool {
        Side::BOTH.into_iter().any(|side| self.is_in_scope(side, ids[side]))
    }

    /// What was added, or removed, with nothing in its place. A class stands for its members.
    pub fn only_in(&self, side: Side) -> impl Iterator<Item = Id> {
        let is_outermost = move |id: Id| {
            pairing::owner(&self.files, side, id).is_none_or(|owner| self.pairing.partner(side, owner).is_some())
        };
        self.unpaired(side).filter(move |&id| is_outermost(id) && self.substitute(side, id).is_none())
    }

    pub fn tasks(&self) -> Vec<Task> {
        let (mut changed, mut unchanged) = (Vec::new(), Vec::new());
        for ids in self.pairing.pairs().into_iter().filter(|ids| self.is_wanted(*ids)) {
            let is_compared = self.has_changed(ids) && !self.is_left_to_its_users(ids);
            if is_compared { &mut changed } else { &mut unchanged }.push((ids, self.causes(ids)));
        }
        let mut users: HashMap<(usize, String), usize> = HashMap::new();
        let mut is_among_the_first = |(ids, causes): &([Id; 2], Vec<Cause>)| {
            let counts = causes.iter().map(|cause| {
                *users.entry((ids[Side::New].file, cause.name.clone())).and_modify(|it| *it += 1).or_insert(1)
            });
            counts.min().is_some_and(|count| count <= MAX_USERS)
        };
        changed.iter().for_each(|it| _ = is_among_the_first(it));
        unchanged.retain(is_among_the_first);

        let of_a_pair = |(ids, causes): &([Id; 2], Vec<Cause>)| self.task(*ids, causes);
        let replaced = Side::BOTH
            .into_iter()
            .flat_map(|side| self.unpaired(side).filter_map(move |id| self.replacement(side, id)));
        let imports = (0..self.files.len()).flat_map(|file| self.import_tasks(file));
        changed.iter().map(of_a_pair).chain(replaced).chain(imports).chain(unchanged.iter().map(of_a_pair)).collect()
    }

    fn definition(&self, side: Side, id: Id) -> &Definition {
        &self.run[id.file][side].definitions[id.index]
    }

    fn id_of(&self, side: Side, file: usize, name: &str) -> Option<Id> {
        Some(Id { file, index: self.run[file][side].definitions.get_index_of(name)? })
    }

    fn is_in_scope(&self, side: Side, id: Id) -> bool {
        self.files[id.file].iter().any(|module| self.scope.has(&module.path, &self.as_written(side, id).name))
    }

    fn unpaired(&self, side: Side) -> impl Iterator<Item = Id> {
        self.pairing.unpaired(&self.files, side).into_iter().filter(move |id| self.is_in_scope(side, *id))
    }

    fn pair_of(&self, side: Side, id: Id) -> Option<[Id; 2]> {
        let partner = self.pairing.partner(side, id)?;
        Some(side.with_other(id, partner))
    }

    fn changes(&self, ids: [Id; 2]) -> Changes {
        Changes::among(Side::BOTH.map(|side| &self.definition(side, ids[side]).statements))
    }

    /// To add or delete a file is no change to its top-level code.
    fn has_changed(&self, ids: [Id; 2]) -> bool {
        let exists = |side: Side| self.revisions[side].has(&self.files[ids[side].file][side].path);
        Side::BOTH.into_iter().all(exists) && !self.changes(ids).is_empty()
    }

    /// Whether it is a private function that now takes other arguments, so that no one call suits both versions.
    fn is_left_to_its_users(&self, ids: [Id; 2]) -> bool {
        let [old, new] = Side::BOTH.map(|side| self.definition(side, ids[side]));
        let is_used = |side: Side| {
            let (Id { file, .. }, own) = (ids[side], self.definition(side, ids[side]));
            let mut users =
                self.run[file][side].definitions.values().enumerate().filter(|(_, it)| it.use_of(own).is_some());
            users.any(|(index, user)| {
                !user.is_private() && self.pair_of(side, Id { file, index }).is_some_and(|it| self.is_wanted(it))
            })
        };
        old.is_private() && old.arity != new.arity && Side::BOTH.into_iter().all(is_used)
    }

    /// Whether it is a function whose lines no task of its own will run.
    fn is_a_helper(&self, side: Side, id: Id) -> bool {
        let is_passed_over = |ids| (!self.is_wanted(ids) || self.is_left_to_its_users(ids)) && self.has_changed(ids);
        self.definition(side, id).kind == Kind::Function && self.pair_of(side, id).is_none_or(is_passed_over)
    }

    /// The changed lines of the helpers that a definition calls, directly or through each other.
    fn helper_lines(&self, side: Side, user: Id) -> BTreeSet<u32> {
        let (mut reached, mut lines, mut next) = (vec![user], BTreeSet::new(), 0);
        while let Some(caller) = reached.get(next).map(|id| self.definition(side, *id)) {
            for (index, callee) in self.run[user.file][side].definitions.values().enumerate() {
                let id = Id { file: user.file, index };
                let may_be_meant = callee.owner().is_none() || callee.is_private() || callee.owner() == caller.owner();
                if may_be_meant
                    && caller.use_of(callee).is_some()
                    && !reached.contains(&id)
                    && self.is_a_helper(side, id)
                {
                    reached.push(id);
                    match self.pair_of(side, id) {
                        Some(ids) => lines.extend(&self.changes(ids).lines[side]),
                        None => lines.extend(callee.statements.lines()),
                    }
                }
            }
            next += 1;
        }
        lines
    }

    fn task(&self, ids: [Id; 2], causes: &[Cause]) -> Task {
        let mut must_run = self.changes(ids);
        causes.iter().for_each(|cause| must_run.extend(&cause.lines));
        let focus = self.focus(ids, &must_run);
        let in_helpers = Changes { lines: Side::BOTH.map(|side| self.helper_lines(side, ids[side])) };
        must_run.extend(&in_helpers);
        let parts = Side::BOTH.map(|side| self.part(side, ids[side], focus[side].clone()));
        Task { parts, must_run: Some(must_run), in_helpers }
    }

    /// A function is taken whole. Of a class, its header and the attributes at issue are; of top-level code, all but a
    /// block for `__main__` that is not at issue.
    fn focus(&self, ids: [Id; 2], at_issue: &Changes) -> [Vec<Lines>; 2] {
        let pieces = |side: Side| self.definition(side, ids[side]).pieces.iter();
        let is_main = |side: Side, piece: &Piece| {
            self.run[ids[side].file][side]
                .snippet
                .line(*piece.lines.start())
                .is_some_and(|it| it.contains("__name__ =="))
        };
        let is_at_issue = |side: Side, piece: &Piece| at_issue.lines[side].range(piece.lines.clone()).next().is_some();
        let touched = || Side::BOTH.into_iter().flat_map(|side| pieces(side).map(move |it| (side, it)));
        let touched = Vec::from_iter(touched().filter(|(side, piece)| is_at_issue(*side, piece)));
        let names: BTreeSet<&String> = touched.iter().flat_map(|(_, piece)| &piece.binds).collect();
        let runs_main = touched.iter().any(|(side, piece)| is_main(*side, piece));
        Side::BOTH.map(|side| {
            let (module, kind) = (&self.run[ids[side].file][side], self.definition(side, ids[side]).kind);
            let is_kept = |(index, piece): &(usize, &Piece)| match kind {
                Kind::Function | Kind::Variable => true,
                Kind::Class => {
                    *index == 0 || is_at_issue(side, piece) || piece.binds.iter().any(|it| names.contains(it))
                }
                Kind::Script => runs_main || !is_main(side, piece),
            };
            let own = pieces(side).enumerate().filter(is_kept).map(|(_, piece)| piece.lines.clone());
            // `X = []` is a variable until a statement is added that fills it.
            let variables = names.iter().filter(|_| kind == Kind::Script).filter_map(|it| module.definitions.get(*it));
            // A base that only the other version names would else seem to be missing from this one.
            let bases = Side::BOTH.into_iter().flat_map(|side| &self.definition(side, ids[side]).bases);
            let headers = bases.filter_map(|it| Some(module.definitions.get(it)?.pieces.first()?.lines.clone()));
            own.chain(variables.filter(|it| it.kind == Kind::Variable).flat_map(Definition::lines))
                .chain(headers)
                .collect()
        })
    }
}
