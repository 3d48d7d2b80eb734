//! The first guess, made before any run with names supplied.

use super::solve::{self, Observed};
use crate::analysis::{Facts, Guard, GuardKind, Operand, PlaceId, Root, Use};
use crate::values::plan::{Goal, Goals, Plan};

/// The plan that a refinement starts from: every name supplied, assertions holding and `while` loops ending.
pub fn initial_plan(plan: &Plan) -> Plan {
    let mut plan = Plan { with_names: true, ..plan.with(&leading_to_given_files(&plan.facts)) };
    let facts = plan.facts.clone();
    let first_way =
        |guard: &Guard, truth: &Goal| solve::ways(&facts, &Observed::new(), &guard.condition, truth).into_iter().next();
    for (index, guard) in facts.guards.iter().enumerate() {
        let is_pass = |other: &&Guard| {
            other.kind == GuardKind::While && (other.line, other.entry_point) == (guard.line, guard.entry_point)
        };
        let ways = match guard.kind {
            GuardKind::Assertion => vec![first_way(guard, &Goal::Truthy)],
            GuardKind::While if let Some(again) = facts.guards[index + 1..].iter().find(is_pass) => {
                vec![first_way(guard, &Goal::Truthy), first_way(again, &Goal::Falsy)]
            }
            _ => continue,
        };
        for goals in ways.into_iter().flatten() {
            if plan.allows(&goals) {
                plan = plan.with(&goals);
            }
        }
    }
    plan
}

/// The user's files that the snippet does not name are for the paths that it reads and leaves open, in order.
fn leading_to_given_files(facts: &Facts) -> Goals {
    let read = || facts.places.roots().filter(|(id, _)| !facts.places[*id].uses.contains(&Use::Written));
    let paths = || read().filter_map(|(_, root)| if let Root::File { path, .. } = root { Some(path) } else { None });
    let mut open: Vec<PlaceId> =
        paths().filter_map(|path| if let Operand::Place(id) = path { Some(*id) } else { None }).collect();
    open.dedup();
    let unnamed =
        facts.options.files.iter().filter(|file| !paths().any(|path| *path == Operand::Literal(file.as_str().into())));
    open.into_iter().zip(unnamed).map(|(place, file)| (place, Goal::is(file.as_str()))).collect()
}
