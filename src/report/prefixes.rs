//! The prefixes of the terminal view: the best in full, and the others by how they differ from it.

use std::collections::BTreeSet;

use anstyle::Style;
use similar::{ChangeTag, TextDiff};

use super::page::{BAD, FAINT, GOOD, NOTABLE, PLAIN, Page, STRONG};
use super::phrases::{self, count};
use super::text::escape;
use crate::schema::{OutcomeKind, Prefix, Report};

/// Rows of each output stream for the best prefix, and for each of the others.
const BEST_OUTPUT_ROWS: usize = 8;
const OTHER_OUTPUT_ROWS: usize = 3;
const TRACE_ROWS: usize = 200;

pub fn show(page: &mut Page, report: &Report) {
    let Some((best, others)) = report.prefixes.split_first() else { return };
    let gain = format!("covers {} of {}", best.covered.len(), count(report.statements.len(), "line", "lines"));
    heading(page, 1, &gain, best);
    in_full(page, &program(best));
    facts(page, best, None, &report.statements);
    trace(page, best, &report.source);

    let mut covered: BTreeSet<_> = best.covered.iter().copied().collect();
    for (number, prefix) in (2..).zip(others) {
        let added: Vec<_> = prefix.covered.iter().copied().filter(|&line| covered.insert(line)).collect();
        let gain = match added.as_slice() {
            [] => "adds no line".to_owned(),
            lines => format!("adds {}", phrases::lines(lines, &report.statements)),
        };
        heading(page, number, &gain, prefix);
        compactly(page, &program(prefix), &program(best));
        facts(page, prefix, Some(best), &report.statements);
        trace(page, prefix, &report.source);
    }
}

fn heading(page: &mut Page, number: usize, gain: &str, prefix: &Prefix) {
    page.blank();
    let text = format!("{gain} ({})", phrases::author(prefix.stage, prefix.policy));
    page.prose(&[(STRONG, &format!("Prefix {number} "))], PLAIN, &text);
}

/// The prefix and the driver as one text, which stays valid Python for those who copy it.
pub fn program(prefix: &Prefix) -> String {
    let before = match prefix.prefix.trim_end() {
        "" => "# nothing before the snippet",
        text => text,
    };
    match prefix.driver.trim_end() {
        "" => format!("{before}\n"),
        driver => format!("{before}\n# after the snippet:\n{driver}\n"),
    }
}

fn in_full(page: &mut Page, program: &str) {
    for line in program.lines() {
        page.whole(&[(PLAIN, "    ")], if line.starts_with('#') { FAINT } else { PLAIN }, line);
    }
}

/// Shows the changes from `best`, unless the program itself is as short.
fn compactly(page: &mut Page, program: &str, best: &str) {
    let diff = TextDiff::from_lines(best, program);
    let changes: Vec<_> = diff
        .iter_all_changes()
        .filter(|change| change.tag() != ChangeTag::Equal && !change.value().trim().is_empty())
        .collect();
    if changes.len() + 1 >= program.lines().count() {
        return in_full(page, program);
    }
    page.prose(&[(PLAIN, "    ")], FAINT, "# as prefix 1, but:");
    for change in changes {
        let line = change.value().trim_end();
        match change.tag() {
            ChangeTag::Delete => page.clipped(&[(BAD, "  - ")], FAINT, line),
            _ => page.whole(&[(GOOD, "  + ")], PLAIN, line),
        }
    }
}

/// What happened in the run. Whatever is the same as for `best` goes unsaid.
fn facts(page: &mut Page, prefix: &Prefix, best: Option<&Prefix>, statements: &[u32]) {
    if !prefix.stand_ins.is_empty() && best.is_none_or(|best| best.stand_ins != prefix.stand_ins) {
        fact(page, "stand-ins", NOTABLE, &prefix.stand_ins.join(", "));
    }
    if !prefix.suggested.is_empty() && best.is_none_or(|best| best.suggested != prefix.suggested) {
        fact(page, "by model", PLAIN, &phrases::suggested(&prefix.suggested));
    }
    if !prefix.unchecked.is_empty() && best.is_none_or(|best| best.unchecked != prefix.unchecked) {
        let lines = phrases::lines(&prefix.unchecked, statements);
        fact(page, "unchecked", NOTABLE, &format!("{lines}: the assertion is a stand-in, so its check was not made"));
    }
    // Said of each prefix, since even output that is the same may be right for one and wrong for another.
    for hazard in &prefix.thread_hazards {
        fact(page, "warning", BAD, &phrases::thread_hazard(hazard));
    }
    let rows = if best.is_none() { BEST_OUTPUT_ROWS } else { OTHER_OUTPUT_ROWS };
    if best.is_none_or(|best| best.stdout != prefix.stdout) {
        output(page, "stdout", &prefix.stdout, rows);
    }
    if best.is_none_or(|best| best.stderr != prefix.stderr) {
        output(page, "stderr", &prefix.stderr, rows);
    }
    if !prefix.figures.is_empty() && best.is_none_or(|best| best.figures != prefix.figures) {
        let names: Vec<&str> = prefix.figures.iter().map(|figure| figure.name.as_str()).collect();
        fact(page, "figures", PLAIN, &format!("{} (--html shows them)", names.join(", ")));
    }
    let finished = |prefix: &Prefix| prefix.outcome.kind == OutcomeKind::Finished && prefix.returned.is_none();
    if !(finished(prefix) && best.is_some_and(finished)) {
        fact(page, "outcome", PLAIN, &phrases::ending(prefix));
    }
}

fn trace(page: &mut Page, prefix: &Prefix, source: &str) {
    let lines: Vec<&str> = source.lines().collect();
    let steps: Vec<String> = prefix.trace.iter().flatten().map(|step| phrases::step(step, &lines)).collect();
    output(page, "trace", &steps.iter().map(|step| escape(step) + "\n").collect::<String>(), TRACE_ROWS);
}

fn fact(page: &mut Page, name: &str, style: Style, text: &str) {
    page.prose(&[(FAINT, &label(name))], style, text);
}

fn output(page: &mut Page, name: &str, text: &str, rows: usize) {
    let total = text.lines().count();
    // The count of what is left out takes one of the rows.
    let shown = if total > rows { rows - 1 } else { total };
    for (index, line) in text.lines().take(shown).enumerate() {
        page.clipped(&[(FAINT, &label(if index == 0 { name } else { "" }))], PLAIN, line);
    }
    if shown < total {
        fact(page, "", FAINT, &format!("… and {} more lines", total - shown));
    }
}

fn label(name: &str) -> String {
    format!("  {name:<9}  ")
}
