//! The names that have come to stand for something else, which is a change to all that use them.

use indexmap::IndexMap;

use super::Planner;
use crate::compare::{Changes, Side};
use crate::revisions::definitions::{Definition, Kind, SCRIPT};
use crate::revisions::module::Module;
use crate::revisions::pairing::Id;
use crate::revisions::revision::Place;
use crate::revisions::task::{Part, Task};

/// What a global name stands for.
#[derive(PartialEq)]
enum Meaning {
    Own(Place),
    /// `os.path`
    Outside(String),
}

/// A reason to compare a definition that has not changed: the name that it uses, and the lines that are at issue.
pub struct Cause {
    pub name: String,
    pub lines: Changes,
}

impl Planner<'_> {
    /// The names in a definition that now stand for something else.
    pub(super) fn causes(&self, ids: [Id; 2]) -> Vec<Cause> {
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

    /// For imports that matter though the file may not use them: one that now fails, and one that hands on another
    /// function under the same name.
    pub(super) fn import_tasks(&self, file: usize) -> Vec<Task> {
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
