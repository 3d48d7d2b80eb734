//! The JSON that partex writes and reads back. Scripts rely on every name here.
//!
//! This module imports nothing else of partex. Line numbers start at 1 and are those of the user's own file.

mod change_set;
mod check;
mod comparison;
mod inspection;
mod report;
mod result_line;
mod run;
mod test_file;
mod threads;
mod values;

pub use change_set::{Added, ChangeSet, Example, Fault, Moved, Removed, User};
pub use check::{Check, Finding};
pub use comparison::{
    Aspect, AspectKind, Comparison, Difference, Replay, Replayed, Side, Standing, Undefined, Unsettled, Verdict,
};
pub(crate) use inspection::{Concern, IN_THE_PACKAGE};
pub use inspection::{InspectedFile, Inspection, PackageEffect, Unseen, UnseenKind, When};
pub use report::{
    Blame, Cost, Figure, GivenFile, MadeWith, Payload, PolicyKind, Prefix, Problem, Reason, Rejection, Report, Stage,
    Stop, Uncovered, Wheel,
};
pub(crate) use result_line::{INTERNAL, ResultLine, STOPPED};
pub(crate) use run::HOME;
pub use run::{Effect, EffectKind, Execution, FileLine, Outcome, OutcomeKind, PayloadLine};
pub(crate) use test_file::TEST_FILE_MARK;
pub use test_file::{Crash, LeftOut, Omission, Suggested, TestFile};
pub use threads::{ThreadHazard, ThreadHazardKind};
pub use values::{CallValues, LineValues, Step, StepKind, Suggestion};

/// The `schema` field of every record. Adding a field or a variant does not change it.
pub const VERSION: u32 = 1;

/// The JSON Schema of what `run`, `batch`, `tests`, `check`, `exec`, `diff`, `replay` and `inspect` write.
pub(crate) fn json_schema() -> String {
    /// A result, an error record, the run of a complete program, a comparison, a replay, a file of tests, an inspection or a check.
    #[derive(schemars::JsonSchema)]
    #[schemars(untagged, title = "A record of partex")]
    #[expect(dead_code, reason = "only its schema is wanted")]
    enum Record {
        Report(Box<Report>),
        Rejection(Rejection),
        Execution(Execution),
        Comparison(Box<Comparison>),
        ChangeSet(Box<ChangeSet>),
        Replay(Replay),
        TestFile(TestFile),
        Inspection(Inspection),
        Check(Check),
    }
    format!("{:#}\n", schemars::schema_for!(Record).as_value())
}

#[test]
fn the_published_schema_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/result.schema.json");
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        std::fs::write(path, json_schema()).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == json_schema(),
        "run this with INSTA_UPDATE=always to update {path}"
    );
}
