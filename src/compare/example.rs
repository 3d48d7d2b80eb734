//! What a few calls of new code come to.

use super::behaviour::in_full;
use crate::analysis::Outline;
use crate::context::{Context, Item, Origin, Section};
use crate::schema::{AspectKind, Example, OutcomeKind, Prefix};
use crate::search::{Budget, Fuel, RunError, RunMode, Settings, Subject};
use crate::trace::{Observation, Trace};

const MAX_EXAMPLES: usize = 3;

/// The calls in the drivers of these prefixes, each with its result.
pub fn examples(subject: Subject, prefixes: &[Prefix], settings: &Settings) -> Result<Vec<Example>, RunError> {
    let outline = Outline::read(subject.source);
    let words = outline.statements.values().flat_map(|it| &it.words).map(String::as_str).collect();
    let (mut budget, mut examples) = (Budget::new(settings, subject.runner.fuel_scale()), Vec::new());
    let contexts = prefixes.iter().map(|it| Context::parse(&it.prefix, &it.driver, Origin::Inferred));
    for context in contexts.flat_map(|context| with_each_call_alone(&context)).take(MAX_EXAMPLES) {
        let watched = context.watched(&[]);
        let trace = budget.run(subject.runner, [watched.prefix(), watched.driver()], RunMode::Watch, Fuel::Search)?;
        let example = result(&trace).map(|result| Example { call: context.in_one_line(&words), result });
        examples.extend(example.filter(|it| !examples.contains(it)));
    }
    Ok(examples)
}

fn with_each_call_alone(context: &Context) -> Vec<Context> {
    let is_call = |section: Section, item: &Item| section == Section::Driver && matches!(item, Item::Call(_));
    let calls = context.items().filter(|(section, item)| is_call(*section, item));
    let alone = |(_, call): (_, &Item)| {
        let mut is_past = false;
        context.filter_map(|section, item| {
            let is_it = std::ptr::eq(item, call);
            let is_kept = is_it || !(is_past || is_call(section, item));
            is_past |= is_it;
            is_kept.then(|| item.clone())
        })
    };
    calls.map(alone).collect()
}

/// `None` if the call did not end.
fn result(trace: &Trace) -> Option<String> {
    let returned = trace.observations.iter().rev().find_map(|it| match it {
        Observation::Did { kind: AspectKind::Result, value, .. } => Some(value.clone()),
        _ => None,
    });
    match (trace.failures.first(), returned) {
        (Some(failure), _) => Some(format!("raises {}", in_full(failure))),
        _ if trace.outcome.kind == OutcomeKind::Exited => Some("exits".to_owned()),
        (None, Some(none)) if none == "None" && !trace.stdout.is_empty() => {
            Some(format!("prints {:?}", trace.stdout.trim_end()))
        }
        (None, returned) => returned,
    }
}
