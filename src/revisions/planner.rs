//! Chooses the comparisons that check a change.
//!
//! Each changed definition is compared in its own right, and not again for each one that calls it. One that has not
//! changed is compared only if a name in it now means something else, and then only if it is among the first to use that.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use indexmap::IndexMap;

use super::definitions::{Definition, Kind, Lines, Piece, SCRIPT};
use super::module::Module;
use super::pairing::{self, Id, Pairing};
use super::respell::respelled;
use super::revision::{Place, Revision};
use super::scope::Scope;
use super::task::{Part, Task};
use crate::compare::{Changes, Side};
use crate::python;

/// How many of the definitions that use one changed name are compared.
const MAX_USERS: usize = 3;

/// The special methods that a class has without defining them, or that change what its others do.
const IMPLIED_METHODS: &str =
    "init new post_init eq ne hash repr str format bool getattr getattribute setattr delattr init_subclass";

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

/// What a global name stands for.
#[derive(PartialEq)]
enum Meaning {
    Own(Place),
    /// `os.path`
    Outside(String),
}

/// A reason to compare a definition that has not changed: the name that it uses, and the lines that are at issue.
struct Cause {
    name: String,
    lines: Changes,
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

    /// The names in a definition that now stand for something else.
    fn causes(&self, ids: [Id; 2]) -> Vec<Cause> {
        let modules = Side::BOTH.map(|side| &*self.run[ids[side].file][side]);
        let [old, new] = Side::BOTH.map(|side| self.definition(side, ids[side]));
        let cause = |name: &str, mut lines: Changes| {
            for (side, user) in Side::BOTH.into_iter().zip([old, new]) {
                let uses = [&user.uses.names, &user.uses.attributes, &user.uses.in_annotations];
                lines.lines[side].extend(uses.iter().find_map(|it| user.statements.start_of(*it.get(name)?)));
            }
            Cause { name: name.to_owned(), lines }
        };
        let bindings =
            |name: &str| Changes { lines: modules.map(|it| it.lines_binding(name).map(|it| *it.start()).collect()) };

        let is_rebound = |name: &&String| old.uses.names.contains_key(*name) && !self.mean_the_same(modules, name);
        let is_newly_undefined = |name: &&String| {
            let fails = |module: &Module, user: &Definition| {
                user.uses.in_annotations.contains_key(*name) && module.lacks(name) && module.evaluates_annotations()
            };
            fails(modules[Side::New], new) && !fails(modules[Side::Old], old)
        };
        let names =
            new.uses.names.keys().filter(is_rebound).chain(new.uses.in_annotations.keys().filter(is_newly_undefined));
        let mut causes = Vec::from_iter(names.map(|name| cause(name, bindings(name))));

        let file = ids[Side::New].file;
        let globals = new.uses.names.keys().map(|name| (name, self.holder_of(file, None, name)));
        let members = new
            .uses
            .attributes
            .keys()
            .map(|name| (name, new.owner().and_then(|it| self.holder_of(file, Some(it), name))));
        for (name, holder) in globals.chain(members) {
            let other = holder.filter(|it| *it != ids[Side::New]).and_then(|it| self.pair_of(Side::New, it));
            let lines =
                other.filter(|it| it[Side::Old].file == ids[Side::Old].file).map(|it| self.changes_to(it, name));
            causes.extend(lines.filter(|it| !it.is_empty()).map(|lines| cause(name, lines)));
        }
        causes
    }

    /// The definition of the new revision that gives a global name, or a member of a class, its value.
    fn holder_of(&self, file: usize, class: Option<&str>, name: &str) -> Option<Id> {
        let own = class.map_or_else(|| name.to_owned(), |class| format!("{class}.{name}"));
        self.id_of(Side::New, file, &own).or_else(|| self.id_of(Side::New, file, class.unwrap_or(SCRIPT)))
    }

    /// Those changes of a definition that the users of `name` have to be compared for.
    fn changes_to(&self, ids: [Id; 2], name: &str) -> Changes {
        let holder = self.definition(Side::New, ids[Side::New]);
        match holder.kind {
            Kind::Function if !self.is_a_helper(Side::New, ids[Side::New]) => Changes::default(),
            _ if holder.own_name() == name => self.changes(ids),
            _ => self.changes(ids).filtered(|side, line| {
                let pieces = &self.definition(side, ids[side]).pieces;
                pieces.iter().any(|piece| piece.lines.contains(&line) && piece.binds.iter().any(|it| it == name))
            }),
        }
    }

    fn mean_the_same(&self, modules: [&Module; 2], name: &str) -> bool {
        let [old, new] = Side::BOTH.map(|side| self.meanings(side, modules[side], name));
        let moved = |meaning| match meaning {
            Meaning::Own(place) => Meaning::Own(self.destination(place)),
            outside => outside,
        };
        old.into_iter().map(moved).eq(new)
    }

    fn destination(&self, old: Place) -> Place {
        let with_its_file = || {
            let file = self.destinations.get(&Place { name: SCRIPT.to_owned(), ..old.clone() });
            Place { path: file.map_or(&old.path, |it| &it.path).clone(), name: old.name.clone() }
        };
        self.destinations.get(&old).cloned().unwrap_or_else(with_its_file)
    }

    /// A name that a file does not bind may come from any module that it imports everything from.
    fn meanings(&self, side: Side, module: &Module, name: &str) -> Vec<Meaning> {
        let revision = self.revisions[side];
        let imported = |target: &str| {
            let place = revision.locate(&module.path, target).map(|it| revision.origin(it.clone()).unwrap_or(it));
            place.map_or_else(|| Meaning::Outside(target.to_owned()), Meaning::Own)
        };
        let is_bound = module.names.contains(name);
        let is_starred = !is_bound && crate::analysis::library::builtin(name).is_none();
        let imports = module.imports_of(if is_starred { "*" } else { name });
        let mut meanings = Vec::from_iter(imports.map(|it| imported(&it.target)));
        meanings.dedup();
        if is_bound && (meanings.is_empty() || module.definitions.contains_key(name)) {
            meanings.push(Meaning::Own(Place { path: module.path.clone(), name: name.to_owned() }));
        }
        meanings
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

    /// Compares a definition that only one side has with what the other has in its place.
    fn replacement(&self, side: Side, id: Id) -> Option<Task> {
        let own = self.definition(side, id);
        let (other, focus) = self.substitute(side, id).filter(|(_, focus)| !focus.is_empty())?;
        let substitute = Part { name: own.name.clone(), ..self.part(side.other(), other, focus) };
        let parts = side.with_other(self.part(side, id, own.extent.clone()), substitute);
        let must_run = Changes { lines: side.with_other(own.statements.lines().collect(), BTreeSet::new()) };
        Some(Task { parts, must_run: Some(must_run), in_helpers: Changes::default() })
    }

    /// What the other side has for the name of such a definition: an import, an alias, or an inherited method. It has no
    /// lines if a task for top-level code has them.
    fn substitute(&self, side: Side, id: Id) -> Option<(Id, Vec<Lines>)> {
        let (own, other) = (self.definition(side, id), side.other());
        let Some(owner) = pairing::owner(&self.files, side, id) else {
            let (module, script) = (&self.run[id.file][other], self.id_of(other, id.file, SCRIPT)?);
            let is_in_the_script = own.kind == Kind::Variable && module.imports_of(&own.name).next().is_none();
            let lines = module.lines_binding(&own.name).filter(|_| !is_in_the_script);
            return module.names.contains(&own.name).then(|| (script, lines.collect()));
        };
        let class_id = self.pairing.partner(side, owner).filter(|_| own.kind == Kind::Function)?;
        let (module, class) = (self.files[class_id.file][other], self.as_written(other, class_id));
        let name = own.own_name();
        let inherited = self.revisions[other].ancestry(module, class).having(name);
        let is_special = python::is_dunder(name)
            && (side == Side::Old || IMPLIED_METHODS.split(' ').any(|it| it == name.trim_matches('_')));
        let calls_its_base = own.uses.names.contains_key("super") && own.uses.attributes.contains_key(name);
        let attributes = Vec::from_iter(class.pieces.iter().filter(|it| it.binds.iter().any(|it| it == name)));
        let nearby = inherited.filter(|(home, _)| home.path == module.path);
        let nearby = nearby.and_then(|(_, base)| module.definitions.get(&format!("{}.{name}", base.name)));
        let pieces = class
            .pieces
            .first()
            .into_iter()
            .chain(attributes.iter().copied())
            .chain(nearby.into_iter().flat_map(|it| &it.pieces));
        let has_one = inherited.is_some() || is_special || calls_its_base || !attributes.is_empty();
        has_one.then(|| (class_id, pieces.map(|it| it.lines.clone()).collect()))
    }

    /// For imports that matter though the file may not use them: one that now fails, and one that hands on another
    /// function under the same name.
    fn import_tasks(&self, file: usize) -> Vec<Task> {
        let (modules, mut tasks) = (self.files[file], Vec::new());
        let new = modules[Side::New];
        let last_of_each = IndexMap::<_, _>::from_iter(new.imports.iter().map(|it| (&it.name, it))).into_values();
        for import in last_of_each.filter(|it| self.scope.has(&new.path, SCRIPT) && it.name != "*") {
            let is_used = new.definitions.values().any(|it| it.uses.names.contains_key(&import.name));
            if is_used || self.mean_the_same(modules, &import.name) {
                continue;
            }
            let part = |side: Side| {
                let Meaning::Own(Place { path, name }) = self.meanings(side, modules[side], &import.name).pop()? else {
                    return None;
                };
                let module = self.revisions[side].shared_module(&path).filter(|_| path != modules[side].path)?;
                let focus = Some(module.definitions.get(&name).filter(|_| name != SCRIPT)?.extent.clone());
                Some(Part { name, module, focus })
            };
            let was_imported = modules[Side::Old].imports_of(&import.name).any(|it| it.target == import.target);
            let parts = match Side::BOTH.map(part) {
                [Some(old), Some(new)] if old.snippet().source != new.snippet().source => [old, new],
                _ if !was_imported && self.revisions[Side::New].lacks(&new.path, &import.loaded) == Some(true) => {
                    let lines = [Vec::new(), vec![import.line..=import.line]];
                    Side::BOTH.map(|side| self.part(side, Id { file, index: 0 }, lines[side].clone()))
                }
                [None, _] | [_, None] if modules[Side::Old].imports_of(&import.name).next().is_some() => {
                    modules.map(|module| Part::exporting(module, &import.name))
                }
                _ => continue,
            };
            tasks.push(Task { parts, must_run: None, in_helpers: Changes::default() });
        }
        tasks
    }
}
