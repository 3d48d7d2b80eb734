//! Sorts the files of a change, and says what became of each definition in them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::definitions::{Kind, SCRIPT};
use super::fault::Fault;
use super::faults;
use super::module::Module;
use super::pairing::{self, Id};
use super::planner::Planner;
use super::revision::{Place, Revision, is_python, is_test};
use super::scope::Scope;
use super::task::{Part, Task};
use super::users::{self, User};
use crate::compare::{Changes, Side};
use crate::snippet::{Snippet, Unusable};

/// Every changed file in the scope is accounted for in one of these.
#[derive(Default)]
pub struct Plan {
    /// Those that say most about the change come first.
    pub tasks: Vec<Task>,
    /// New definitions, each with the code to run for examples if it has any.
    pub added: Vec<(Place, Option<Part>)>,
    /// The added variables whose values are computed, each with its fault if that cannot be done.
    pub computed: Vec<(Part, Fault)>,
    pub removed: Vec<Removal>,
    /// What has another name, or is in another file.
    pub moved: Vec<[Place; 2]>,
    pub tests: Vec<String>,
    pub not_python: Vec<String>,
    pub faults: BTreeSet<Fault>,
    /// The changed files, or the definitions that were asked for in them, in which there is nothing to compare.
    pub unaffected: Vec<Place>,
    pub unreadable: Vec<(Side, String, Unusable)>,
}

/// A definition or a file that no longer has its name.
pub struct Removal {
    pub place: Place,
    pub users: BTreeSet<User>,
    /// The decorator or the foreign base class through which code outside the project may have called it.
    pub hook: Option<String>,
}

impl Plan {
    /// `changed` has every path that differs, in the scope or not, since code may have moved there.
    pub fn of(revisions: [&Revision; 2], changed: &[String], scope: &Scope) -> Self {
        let mut plan = Self::default();
        let mut files = plan.sort_files(revisions, changed, scope);
        plan.set_aside_the_unparsed(revisions, &mut files, scope);
        let planner = Planner::new(revisions, &files, scope);
        plan.tasks.extend(planner.tasks());
        plan.list_moves(&planner);
        plan.list_additions(&planner);
        plan.list_removals(&planner);
        plan.faults = faults::of(&planner);
        // A use of what was removed is listed with that.
        let users = Vec::from_iter(plan.removed.iter().flat_map(|it| &it.users));
        plan.computed.retain(|(_, own)| !plan.faults.iter().any(|it| it.place == own.place));
        plan.faults.retain(|it| !users.iter().any(|user| user.path == it.place.path && user.line == it.line));

        let parts = plan.tasks.iter().flat_map(|task| &task.parts).map(Part::path);
        let added = plan.added.iter().map(|(place, _)| place);
        let places = added.chain(plan.removed.iter().map(|it| &it.place)).chain(plan.moved.iter().flatten());
        let places = places.chain(plan.faults.iter().map(|it| &it.place));
        let listed: HashSet<&str> = parts.chain(places.map(|place| place.path.as_str())).collect();
        let paths = files.iter().map(|file| &file[Side::New].path);
        let asked_for = |path: &String| {
            let names = scope.names.get(path).filter(|_| !scope.files.contains(path)).cloned();
            let names = names.unwrap_or_else(|| vec![SCRIPT.to_owned()]);
            Vec::from_iter(names.into_iter().map(|name| Place { path: path.clone(), name }))
        };
        plan.unaffected =
            paths.filter(|it| scope.has_file(it) && !listed.contains(it.as_str())).flat_map(asked_for).collect();
        plan
    }

    /// Lists the files that are not to be compared, and gives both versions of each of the others.
    fn sort_files(&mut self, revisions: [&Revision; 2], changed: &[String], scope: &Scope) -> Vec<[Arc<Module>; 2]> {
        let (mut files, mut deleted, mut added) = (Vec::new(), Vec::new(), Vec::new());
        for path in changed {
            let wanted = scope.has_file(path).then(|| path.clone());
            if !revisions.iter().any(|it| it.has(path)) || !is_python(path) {
                self.not_python.extend(wanted);
            } else if is_test(path) {
                self.tests.extend(wanted);
            } else if let Some((side, cause)) = unreadable(revisions, path) {
                self.unreadable.extend(wanted.map(|path| (side, path, cause)));
            } else {
                match revisions.map(|revision| revision.shared_module(path)) {
                    [Some(old), Some(new)] => files.push([old, new]),
                    [Some(old), None] => deleted.push(old),
                    [None, new] => added.extend(new),
                }
            }
        }
        let moved = pairing::moved_files(&deleted, &added);
        let is_alone = |it: &Arc<Module>| !moved.iter().flatten().any(|moved| Arc::ptr_eq(moved, it));
        let empty = |like: &Module| Arc::new(Module::new(&like.path, Snippet::verbatim("")));
        files.extend(deleted.into_iter().filter(is_alone).map(|old| [Arc::clone(&old), empty(&old)]));
        files.extend(added.into_iter().filter(is_alone).map(|new| [empty(&new), new]));
        files.extend(moved);
        files.sort_by(|a, b| a[Side::New].path.cmp(&b[Side::New].path));
        files
    }

    /// There is no telling what such a file defines. It is compared whole, and CPython then says if it is valid.
    fn set_aside_the_unparsed(&mut self, revisions: [&Revision; 2], files: &mut Vec<[Arc<Module>; 2]>, scope: &Scope) {
        let is_unparsed = |file: &mut [Arc<Module>; 2]| {
            revisions[Side::New].has(&file[Side::New].path)
                && file[Side::Old].snippet.source != file[Side::New].snippet.source
                && !file.iter().all(|it| it.tree.is_sound())
        };
        for file in files.extract_if(.., is_unparsed).filter(|file| file.iter().any(|it| scope.has_file(&it.path))) {
            let parts = file.map(|module| Part { name: String::new(), module, focus: None });
            self.tasks.push(Task { parts, must_run: None, in_helpers: Changes::default() });
        }
    }

    /// What only moves with its file or its class is not listed again.
    fn list_moves(&mut self, planner: &Planner) {
        for ids in planner.pairing.pairs().into_iter().filter(|ids| planner.is_wanted(*ids)) {
            let [old, new] = Side::BOTH.map(|side| planner.place(side, ids[side]));
            let definitions = Side::BOTH.map(|side| planner.as_written(side, ids[side]));
            let has_moved = match definitions[Side::Old] {
                it if it.name == SCRIPT => old.path != new.path,
                it if it.owner().is_some() => it.own_name() != definitions[Side::New].own_name(),
                _ => old.name != new.name || ids[Side::Old].file != ids[Side::New].file,
            };
            self.moved.extend(has_moved.then_some([old, new]));
        }
    }

    fn list_additions(&mut self, planner: &Planner) {
        for id in planner.only_in(Side::New) {
            let definition = planner.as_written(Side::New, id);
            let runs = definition.kind != Kind::Variable;
            let part = runs.then(|| planner.part(Side::New, id, definition.extent.clone()));
            self.added.push((planner.place(Side::New, id), part));
            if let Some(line) = definition
                .statements
                .lines()
                .next()
                .filter(|line| !runs && is_computed(planner.files[id.file][Side::New], *line))
            {
                let fault =
                    Fault::new(planner.files[id.file][Side::New], line, &definition.name, "could not be computed");
                self.computed.push((planner.part(Side::New, id, definition.extent.clone()), fault));
            }
        }
        // A new file may have nothing else to be listed by.
        for [old, new] in &planner.files {
            let is_new = !planner.revisions[Side::Old].has(&old.path) && planner.scope.has(&new.path, SCRIPT);
            if is_new && new.definitions.len() == 1 {
                self.added.push((Place { path: new.path.clone(), name: SCRIPT.to_owned() }, None));
            }
        }
    }

    fn list_removals(&mut self, planner: &Planner) {
        let Planner { revisions, files, scope, .. } = planner;
        let is_gone = |path: &str| !revisions[Side::New].has(path) && revisions[Side::Old].has(path);
        let mut lost = Vec::from_iter(planner.only_in(Side::Old).map(|id| planner.place(Side::Old, id)));
        for [old, new] in files {
            // What uses a class that is gone is found by the name of that.
            let is_telling = |name: &&str| name.rsplit_once('.').map_or(*name != "*", |(it, _)| new.names.contains(it));
            let names = old.names.difference(&new.names).map(String::as_str).filter(is_telling);
            let names = names.chain(is_gone(&old.path).then_some(SCRIPT));
            let names = names.filter(|name| scope.has(&old.path, name) || scope.has(&new.path, name));
            lost.extend(names.map(|name| Place { path: old.path.clone(), name: name.to_owned() }));
        }
        let mut removed = users::of(*revisions, files, &lost);
        let deleted = files.iter().map(|file| &file[Side::New].path).filter(|it| is_gone(it) && scope.has(it, SCRIPT));
        let definitions = planner.only_in(Side::Old).map(|id| planner.place(Side::Old, id));
        let definitions = definitions.filter(|it| !(is_gone(&it.path) && scope.has(&it.path, SCRIPT)));
        for place in deleted.map(|path| Place { path: path.clone(), name: String::new() }).chain(definitions) {
            removed.entry(place).or_default();
        }
        removed.sort_keys();
        let hook = |id| Some((planner.place(Side::Old, id), hook(planner, id)?));
        let mut hooks: HashMap<Place, String> = planner.only_in(Side::Old).filter_map(hook).collect();
        self.removed.extend(removed.into_iter().map(|(place, users)| Removal {
            hook: hooks.remove(&place),
            place,
            users,
        }));
    }
}

/// Whether the statement on a line does more than to put together constants and names.
fn is_computed(module: &Module, line: u32) -> bool {
    let statements = module.tree.root().children().into_iter().filter(|it| it.span().has_line(line));
    let mut nodes = statements.flat_map(|it| it.descendants_where(|it| !it.is("type") && !it.is("lambda")));
    nodes.any(|it| matches!(it.kind(), "call" | "subscript" | "attribute" | "binary_operator" | "comparison_operator"))
}

/// How a library may have come to call an old function: `@app.route`, or `APIView` for a method that it looks for.
fn hook(planner: &Planner, id: Id) -> Option<String> {
    let (module, function) = (planner.files[id.file][Side::Old], planner.as_written(Side::Old, id));
    let base = || {
        let class = module.definitions.get(function.owner()?).filter(|_| !function.is_private())?;
        planner.revisions[Side::Old].ancestry(module, class).foreign.map(str::to_owned)
    };
    function.decorator.as_ref().map(|it| format!("@{it}")).or_else(base).filter(|_| function.kind == Kind::Function)
}

/// The version of a file that is not text, or is too large, and why.
fn unreadable(revisions: [&Revision; 2], path: &str) -> Option<(Side, Unusable)> {
    let mut failed = [Side::New, Side::Old].into_iter().filter(|&side| revisions[side].module(path).is_none());
    failed.find_map(|side| Some((side, revisions[side].read(path).err()?)))
}
