//! A run from a checkpoint cannot be told from one that did the work itself.

use super::SANDBOX;
use crate::limits::Limits;
use crate::sandbox::{Checkpoints, Job};
use crate::schema::OutcomeKind;

const COSTLY_SET_UP: &str = include_str!("fixtures/costly_set_up.py");

#[test]
fn the_trace_is_the_same_and_no_run_sees_what_another_did() {
    let (program, checkpoints) = (SANDBOX.compile(COSTLY_SET_UP).unwrap().unwrap(), Checkpoints::default());
    for (prefix, driver, fuel) in [
        ("size = 3", "look()", 900_000_000),
        ("size = 3", "look()", 900_000_000),
        ("size = 3", "disturb(); look()", 900_000_000),
        ("size = 3", "look()", 900_000_000),
        ("size = 3", "while True: look()", 100_000_000),
        ("size = 3", "look()", 1_000_000),
        ("size = 3", "bytearray(254 << 20)", 900_000_000),
        ("size = 4", "look()", 900_000_000),
    ] {
        let (job, limits) = (Job::new(&program, prefix, driver), Limits { fuel, ..Limits::default() });
        let alone = SANDBOX.run(&job, &limits).unwrap();
        assert!(driver != "look()" || fuel == 1_000_000 || alone.outcome.kind == OutcomeKind::Finished, "{alone:?}");
        assert_eq!(SANDBOX.run_from(&checkpoints, &job, &limits).unwrap(), alone, "{driver}");
    }
    assert_eq!(checkpoints.count(), 1);
}
