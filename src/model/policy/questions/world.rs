//! The errors and the values that are about the world outside the snippet, rather than its variables.

use super::question::Topic;
use crate::context::Slot;
use crate::model::policy::progress;
use crate::model::policy::window::code_at;
use crate::python::Literal;
use crate::search::{SearchState, Trial};
use crate::trace::Failure;

/// Whether the environment agent has anything to do.
pub fn lacks_world(state: &SearchState, trial: &Trial) -> bool {
    trial
        .accident()
        .is_some_and(|failure| failure.unsupported || failure.is("ImportError") || topic(state, failure).is_some())
}

/// What to ask for, if the error is that a file, some input, an argument or a variable is missing.
pub(super) fn topic(state: &SearchState, failure: &Failure) -> Option<Topic> {
    let code = code_at(state, progress::line_of(state, failure)?);
    match failure.kind.as_str() {
        "FileNotFoundError" => failure.subject.clone().map(Topic::File),
        "EOFError" => Some(Topic::Stdin),
        "IndexError" | "ValueError" if code.contains("argv") => Some(Topic::Argv),
        "KeyError" if code.contains("environ[") => {
            Literal::parse(failure.subject.as_ref()?)?.text().map(Topic::Variable)
        }
        _ => None,
    }
}

/// Whether the value is a part of the world that the snippet looks at.
pub(super) fn is_read(state: &SearchState, trial: &Trial, slot: &Slot) -> bool {
    let mentions = |words: [&str; 2]| words.iter().any(|word| state.source.contains(word));
    match topic_of(slot) {
        Some(Topic::Stdin) => mentions(["input", "stdin"]),
        Some(Topic::Argv) => mentions(["argv", "parse_args"]),
        Some(Topic::File(path)) => trial.trace.effects.iter().any(|effect| effect.target == path),
        _ => false,
    }
}

/// The question that such a value answers.
pub(super) fn topic_of(slot: &Slot) -> Option<Topic> {
    match slot.path.as_str() {
        "sys.stdin" => Some(Topic::Stdin),
        "sys.argv[1:]" => Some(Topic::Argv),
        path => Literal::parse(path.strip_prefix("open(")?.strip_suffix(").read()")?)?.text().map(Topic::File),
    }
}
