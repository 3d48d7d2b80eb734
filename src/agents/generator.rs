//! Generator programs: writes one that varies a context, and runs any in the sandbox to try what it yields.

use indexmap::IndexSet;

use super::lab::Lab;
use super::{Error, Feedback, Generated};
use crate::context::{Context, Origin, Value};
use crate::python::Literal;
use crate::schema::OutcomeKind;

const VARY: &str = include_str!("vary.py");
const RUNNER: &str = include_str!("run_generator.py");
/// How many contexts are taken from one generator.
const MOST: usize = 64;

/// A value in a context, and the others to put in its place.
pub struct Variation {
    present: Value,
    /// The present one first.
    values: IndexSet<String>,
}

impl Variation {
    pub fn new(present: Value, others: Vec<Value>) -> Self {
        Self { values: [&present].into_iter().chain(&others).map(Value::to_string).collect(), present }
    }
}

/// A generator that yields the context with combinations of these values, none of which may be inside another.
pub fn varying(context: &Context, variations: Vec<Variation>, seed: u64) -> String {
    let holes = variations.iter().zip(0..).map(|(it, number)| (&it.present, Value::variable(&format!("\0{number}\0"))));
    let holed = context.replacing(&holes.collect::<Vec<_>>());
    // The text as a list of pieces, with each variation's number in place of its value.
    let template = |text: &str| {
        let piece =
            |(at, piece): (usize, &str)| piece.parse().ok().filter(|_| at % 2 == 1).map_or(piece.into(), Literal::Int);
        Literal::List(text.split('\0').enumerate().map(piece).collect())
    };
    let (prefix, driver) = (template(holed.prefix()), template(holed.driver()));
    let texts = |variation: &Variation| Literal::List(variation.values.iter().map(|it| it.as_str().into()).collect());
    let values = Literal::List(variations.iter().map(texts).collect());
    format!("{VARY}\n\ndef generate():\n    return vary({prefix}, {driver}, {values}, {seed})\n")
}

pub(super) fn run(lab: &mut Lab, program: &str) -> Result<Feedback, Error> {
    let trace = lab.script(&format!("{program}\n{RUNNER}\n_report(generate, {MOST})\n"))?;
    let error = match (trace.failures.first(), trace.outcome.kind) {
        (Some(failure), _) => Some(format!("{}: {}", failure.kind, failure.message)),
        (None, OutcomeKind::Finished) => None,
        (None, _) => Some("it did not finish".to_owned()),
    };
    let mut generated = Generated { error, ..Generated::default() };
    let pairs = trace.stdout.lines().filter_map(|line| serde_json::from_str::<(String, String)>(line).ok());
    for (prefix, driver) in pairs.take(MOST) {
        if lab.can_run() && !lab.state.uncovered().is_empty() {
            match lab.submit(Context::parse(&prefix, &driver, Origin::Inferred))? {
                Feedback::Refused(reason) => generated.refused.push(reason),
                _ => generated.tried += 1,
            }
        }
    }
    Ok(Feedback::Generated(generated))
}
