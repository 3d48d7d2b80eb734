//! A fragment runs after an opening. This takes that off every line number in its result.

use crate::schema::{Effect, Prefix, Report};
use crate::snippet::Snippet;

/// The uncovered lines, which are worded with their numbers, have the right ones already.
pub fn to_users_lines(report: &mut Report, snippet: &Snippet) {
    if snippet.opening.is_empty() {
        return;
    }
    for prefix in &mut report.prefixes {
        leave_out_the_opening(prefix, snippet.offset());
        prefix.line_fuel = prefix.line_fuel.iter().map(|(&line, &fuel)| (snippet.users_line(line), fuel)).collect();
    }
    let lines = (report.statements.iter_mut())
        .chain(report.payloads.iter_mut().map(|it| &mut it.line))
        .chain(lines_of_effects(&mut report.effects))
        .chain(report.prefixes.iter_mut().flat_map(lines_of_prefix));
    lines.for_each(|line| *line = snippet.users_line(*line));
}

fn leave_out_the_opening(prefix: &mut Prefix, offset: u32) {
    prefix.line_fuel.retain(|&line, _| line > offset);
    prefix.values.retain(|values| values.line > offset);
    prefix.calls.retain(|call| call.line > offset);
    prefix.trace.iter_mut().for_each(|steps| steps.retain(|step| step.line > offset));
}

fn lines_of_prefix(prefix: &mut Prefix) -> impl Iterator<Item = &mut u32> {
    (prefix.covered.iter_mut().chain(&mut prefix.unchecked).chain(&mut prefix.outcome.line))
        .chain(lines_of_effects(&mut prefix.effects))
        .chain(prefix.thread_hazards.iter_mut().flat_map(|it| &mut it.line))
        .chain(prefix.values.iter_mut().map(|it| &mut it.line))
        .chain(prefix.calls.iter_mut().flat_map(|it| it.values.iter_mut().map(|it| &mut it.line).chain([&mut it.line])))
        .chain(prefix.trace.iter_mut().flatten().map(|it| &mut it.line))
}

fn lines_of_effects(effects: &mut [Effect]) -> impl Iterator<Item = &mut u32> {
    effects.iter_mut().map(|it| &mut it.line)
}
