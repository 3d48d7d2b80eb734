//! What reading alone shows to be wrong with the new revision, where no comparison of a definition would.

use std::collections::{BTreeSet, HashSet};

use super::definitions::{Kind, SCRIPT};
use super::fault::{Fault, UNDEFINED};
use super::pairing::Id;
use super::planner::Planner;
use super::{calls, loading};
use crate::compare::Side;
use crate::python::imports;

/// Those that the old revision did not have.
pub fn of(planner: &Planner) -> BTreeSet<Fault> {
    let mut found = BTreeSet::from_iter(calls::broken(planner));
    for (file, &modules) in planner.files.iter().enumerate() {
        let path = &modules[Side::New].path;
        if planner.scope.has_file(path) && planner.revisions[Side::New].has(path) {
            let own = loading::faults(planner.revisions, modules).into_iter().chain(in_additions(planner, file));
            let is_whole = planner.scope.has(path, SCRIPT);
            found.extend(own.filter(|it| is_whole || planner.scope.has(&it.place.path, &it.place.name)));
        }
    }
    found
}

/// The undefined names in added functions. A prefix would supply them.
fn in_additions(planner: &Planner, file: usize) -> Vec<Fault> {
    let ([old, new], mut found) = (planner.files[file], Vec::new());
    for (index, function) in new.definitions.values().enumerate() {
        if function.kind != Kind::Function || planner.pairing.partner(Side::New, Id { file, index }).is_some() {
            continue;
        }
        let Some(node) = new.node_of(function) else { continue };
        let nodes = node.descendants();
        let is_bound_otherwise: HashSet<&str> = nodes.iter().flat_map(|it| loading::bound_within(*it)).collect();
        let guards =
            Vec::from_iter(nodes.iter().filter(|it| it.is("try_statement") && it.text().contains("NameError")));
        let body = node.field("body").map_or(0, |it| it.line());
        for (name, &line) in &function.uses.names {
            let is_a_sibling = || function.owner().is_some_and(|it| new.names.contains(&format!("{it}.{name}")));
            let was_lacking = || old.lacks(name) && old.definitions.values().any(|it| it.uses.names.contains_key(name));
            // `@size.setter`
            let is_in_a_header =
                line < body || new.snippet.line(line).is_some_and(|it| it.trim_start().starts_with('@'));
            let is_excused = is_bound_otherwise.contains(name.as_str())
                || function.uses.in_annotations.contains_key(name)
                || (is_in_a_header && is_a_sibling())
                || guards.iter().any(|it| it.span().has_line(line));
            if !is_excused && new.lacks(name) && !was_lacking() {
                found.push(Fault::new(new, line, name, UNDEFINED));
            }
        }
        let imports = node.field("body").into_iter().flat_map(|it| it.children()).flat_map(imports::bindings);
        found.extend(imports.filter_map(|it| loading::failed_import(planner.revisions[Side::New], new, &it)));
    }
    found
}
