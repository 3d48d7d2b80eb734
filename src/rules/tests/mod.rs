//! The rules on their own. No Python runs: what a run did is written by hand.

mod leads;
mod repair;
mod scenario;
mod solve;
mod steer;

use scenario::Scenario;

/// The first guess at each file in `fixtures/plans/`, with every call that a driver could make.
#[test]
fn each_first_plan_is_built_as_its_snapshot_has_it() {
    crate::snapshots::check_each("plans", |source| Scenario::new(source).calling_all().python());
}
