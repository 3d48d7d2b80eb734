//! Generator programs: writes one that varies a context, and runs any in the sandbox to try what it yields.

use std::ops::Range;

use super::lab::Lab;
use super::{Error, Feedback, Generated};
use crate::context::{Context, Section};
use crate::python::Literal;
use crate::schema::OutcomeKind;

const VARY: &str = include_str!("vary.py");
const RUNNER: &str = include_str!("run_generator.py");
/// How many contexts are taken from one generator.
const MOST: usize = 64;

/// A piece of a context's text, and the expressions to put there: its present one first.
pub struct Variation {
    pub section: Section,
    pub bytes: Range<usize>,
    pub values: Vec<String>,
}

/// A generator that yields the context with combinations of these values. The pieces must not overlap.
pub fn varying(context: &Context, mut variations: Vec<Variation>, seed: u64) -> String {
    variations.sort_by_key(|variation| variation.bytes.start);
    // The text as a list of pieces, with each variation's number in place of its value.
    let template = |section: Section, text: &str| {
        let (mut pieces, mut done) = (Vec::new(), 0);
        for (number, variation) in variations.iter().enumerate().filter(|(_, it)| it.section == section) {
            pieces.extend([text[done..variation.bytes.start].into(), Literal::Int(number as i64)]);
            done = variation.bytes.end;
        }
        pieces.push(text[done..].into());
        Literal::List(pieces)
    };
    let (prefix, driver) = (template(Section::Prefix, &context.prefix), template(Section::Driver, &context.driver));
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
            match lab.submit(Context { prefix, driver })? {
                Feedback::Refused(reason) => generated.refused.push(reason),
                _ => generated.tried += 1,
            }
        }
    }
    Ok(Feedback::Generated(generated))
}
