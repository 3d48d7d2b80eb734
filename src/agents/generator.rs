//! Generators: Python programs whose `generate()` yields contexts.

use crate::context::{Context, Origin, Value};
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
    // No rendered value holds a NUL, so one can mark a field until the code's own braces have been doubled.
    let fields = (0..mutation.variations.len()).map(|number| Value::variable(&format!("\0{number}\0")));
    let marked = mutation.with(fields.collect());
    let template = |code: &str| {
        let doubled = code.replace('{', "{{").replace('}', "}}");
        let piece = |(at, piece): (usize, &str)| if at % 2 == 1 { format!("{{{piece}}}") } else { piece.to_owned() };
        Literal::Str(doubled.split('\0').enumerate().map(piece).collect())
    };
    let row = |values: Vec<Value>| Literal::List(values.iter().map(|value| Literal::Str(value.to_string())).collect());
    let rows = Literal::List(mutation.rows().take(MOST).map(row).collect());
    let (prefix, driver) = (template(marked.prefix()), template(marked.driver()));
    format!("def generate():\n    for row in {rows}:\n        yield {prefix}.format(*row), {driver}.format(*row)\n")
}
