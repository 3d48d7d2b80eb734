//! Runs each reported prefix once more, to see what its lines produce.

use std::collections::{BTreeMap, HashSet};

use indexmap::IndexMap;

use super::Options;
use crate::agents::SearchResult;
use crate::limits::Limits;
use crate::sandbox::{Checkpoints, Error, Job, Purpose, Sandbox};
use crate::schema::{CallValues, LineValues, OutcomeKind, Step, StepKind};
use crate::trace::{CallId, RecordedStep, Trace};

/// How many values are listed for one name on one line.
const MOST_VALUES: usize = 3;
/// How many calls of a function are listed for being its first, and how many in all.
const FIRST_CALLS: usize = 3;
const MOST_CALLS: usize = 6;
/// The fuel for describing values, beyond twice the run's own.
const FUEL_FOR_VALUES: u64 = 500_000_000;
const FUEL_FOR_A_TRACE: u64 = 5_000_000_000;
const FUEL_FOR_FIGURES: u64 = 2_000_000_000;

/// Fills in the values and figures of each prefix. Nothing else in it changes, so the recording cannot alter what is reported.
pub fn record_values(
    sandbox: &Sandbox,
    source: &str,
    options: &Options,
    found: &mut SearchResult,
) -> Result<(), Error> {
    options.supervision.progress.report("recording values");
    let (purpose, extra_fuel) =
        if options.trace { (Purpose::Trace, FUEL_FOR_A_TRACE) } else { (Purpose::Values, FUEL_FOR_VALUES) };
    let program = match sandbox.compile_for(purpose, source) {
        Ok(Ok(program)) => program.with_figures(),
        Ok(Err(_)) => return Ok(()),
        Err(Error::Deadline) => {
            found.add_stop(options.supervision.deadline.stop());
            return Ok(());
        }
        Err(error) => return Err(error),
    };
    let (checkpoints, mut cut_short) = (Checkpoints::default(), None);
    for prefix in &mut found.prefixes {
        // The first values of a loop come at its start, so one that cannot be seen to its end is not begun in earnest.
        let is_endless = matches!(prefix.outcome.kind, OutcomeKind::OutOfFuel | OutcomeKind::TimedOut);
        let own_fuel = prefix.fuel.saturating_mul(2);
        let can_finish = !is_endless && own_fuel <= found.fuel_left.max(FUEL_FOR_VALUES * sandbox.fuel_scale);
        let to_the_end = if can_finish { own_fuel.saturating_add(FUEL_FOR_FIGURES * sandbox.fuel_scale) } else { 0 };
        let limits = Limits { fuel: to_the_end.saturating_add(extra_fuel), gives_way: true, ..options.limits() };
        let job = Job::new(&program, &prefix.prefix, &prefix.driver).with(&options.files);
        let Trace { steps, mut variables, figures, fuel, outcome, .. } =
            sandbox.run_from(&checkpoints, &job, &limits)?;
        found.fuel_left = found.fuel_left.saturating_sub(fuel);
        cut_short = cut_short.or(limits.deadline.stop().filter(|_| outcome.kind == OutcomeKind::TimedOut));
        prefix.figures = figures;
        prefix.values = by_line(steps.iter().map(|it| &it.step));
        prefix.calls = by_call(&steps, &prefix.covered);
        prefix.returned = variables.remove("return");
        prefix.variables = variables;
        prefix.trace = options.trace.then(|| up_to_the_cut(steps.into_iter().map(|it| it.step).collect()));
    }
    found.add_stop(cut_short);
    Ok(())
}

fn by_line<'a>(steps: impl IntoIterator<Item = &'a Step>) -> Vec<LineValues> {
    let mut found = IndexMap::new();
    for step in steps {
        let Step { event: StepKind::Value, line, name: Some(name), value: Some(value), .. } = step else { continue };
        let empty = || LineValues { line: *line, name: name.clone(), values: Vec::new(), more: false };
        let listed = found.entry((line, name)).or_insert_with(empty);
        if listed.values.len() < MOST_VALUES {
            listed.values.push(value.clone());
        } else {
            listed.more = true;
        }
    }
    let mut values: Vec<_> = found.into_values().collect();
    values.sort_by_key(|values| values.line);
    values
}

/// For the functions that have one of the `covered` lines, and whose calls were not all alike.
fn by_call(steps: &[RecordedStep], covered: &[u32]) -> Vec<CallValues> {
    let mut calls: BTreeMap<CallId, Vec<&Step>> = BTreeMap::new();
    for (call, step) in steps.iter().filter_map(|it| Some((it.call?, &it.step))) {
        calls.entry(call).or_default().push(step);
    }
    let listed = |(CallId { line, number }, steps)| CallValues { line, number, values: by_line(steps) };
    let calls: Vec<CallValues> = calls.into_iter().map(listed).collect();
    let counts = |calls: &&[CallValues]| calls.iter().flat_map(|it| &it.values).any(|it| covered.contains(&it.line));
    let functions = calls.chunk_by(|a, b| a.line == b.line).filter(counts);
    functions.map(telling).filter(|calls| calls.len() > 1).flatten().cloned().collect()
}

/// The first few calls that differ, and the later ones that get to a line which those did not.
fn telling(calls: &[CallValues]) -> Vec<&CallValues> {
    let (mut kept, mut lines) = (Vec::<&CallValues>::new(), HashSet::new());
    for call in calls {
        let is_early = kept.len() < FIRST_CALLS && kept.iter().all(|other| other.values != call.values);
        let goes_further = call.values.iter().any(|it| !lines.contains(&it.line));
        if is_early || (goes_further && kept.len() < MOST_CALLS) {
            lines.extend(call.values.iter().map(|it| it.line));
            kept.push(call);
        }
    }
    kept
}

/// The first values of later lines still come after a trace is full.
fn up_to_the_cut(mut steps: Vec<Step>) -> Vec<Step> {
    steps.truncate(steps.iter().position(|step| step.event == StepKind::Cut).map_or(usize::MAX, |cut| cut + 1));
    steps
}
