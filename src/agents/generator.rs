//! Generators: Python programs whose `generate()` yields contexts.

use crate::context::{Context, Origin};
use crate::python::Literal;
use crate::schema::OutcomeKind;
use crate::search::Mutation;
use crate::trace::Trace;

/// How many contexts are taken from one generator or mutation.
pub const MOST: usize = 64;

/// The program that prints what a generator yields.
pub fn script(generator: &str) -> String {
    format!("{generator}\n{}\n_report(generate, {MOST})\n", include_str!("run_generator.py"))
}

/// What a run of that yielded, and what stopped it if it did not finish.
pub fn contexts(trace: &Trace) -> (Vec<Context>, Option<String>) {
    let error = match (trace.failures.first(), trace.outcome.kind) {
        (Some(failure), _) => Some(format!("{}: {}", failure.kind, failure.message)),
        (None, OutcomeKind::Finished) => None,
        (None, _) => Some("it did not finish".to_owned()),
    };
    let pairs = trace.stdout.lines().filter_map(|line| serde_json::from_str::<(String, String)>(line).ok());
    (pairs.take(MOST).map(|(prefix, driver)| Context::parse(&prefix, &driver, Origin::Suggested)).collect(), error)
}

/// A generator that yields the contexts of a mutation, which is how a trajectory records one.
pub fn equivalent_to(mutation: &Mutation) -> String {
    let pair = |it: Context| format!("        {},\n", Literal::Tuple(vec![it.prefix().into(), it.driver().into()]));
    let pairs: String = mutation.contexts().take(MOST).map(pair).collect();
    format!("def generate():\n    yield from [\n{pairs}    ]\n")
}
