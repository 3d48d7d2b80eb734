//! What `partex run` shows.

use std::collections::BTreeMap;

use super::page::{BAD, FAINT, GOOD, NOTABLE, PLAIN, Page, STRONG};
use super::phrases::{self, count};
use super::{effects, prefixes};
use crate::engine::Coverage;
use crate::schema::{Report, Uncovered};

/// The whole view, for a terminal of `width` columns if there is one.
pub fn view(report: &Report, width: Option<usize>) -> String {
    let mut page = Page::new(width);
    page.prose(&[], STRONG, &report.id);
    listing(&mut page, report);
    effects::show(&mut page, report);
    prefixes::show(&mut page, report);
    uncovered(&mut page, report);
    page.blank();
    for note in &report.notes {
        page.prose(&[(NOTABLE, "note: ")], PLAIN, note);
    }
    closing(&mut page, report);
    page.finish()
}

/// The snippet, with a mark on each statement. A line that the best prefix misses names the first that covers it.
fn listing(page: &mut Page, report: &Report) {
    let mut marks: BTreeMap<_, _> = report.statements.iter().map(|&line| (line, (BAD, "✗".to_owned()))).collect();
    for (index, prefix) in report.prefixes.iter().enumerate().rev() {
        let mark = if index == 0 { "✓".to_owned() } else { format!("✓{}", index + 1) };
        marks.extend(prefix.covered.iter().map(|&line| (line, (GOOD, mark.clone()))));
    }
    let mark_width = marks.values().map(|(_, mark)| mark.chars().count()).max().unwrap_or(0);
    let source = report.source.trim_end();
    let number_width = source.lines().count().to_string().len();
    for (number, text) in (1..).zip(source.lines()) {
        let (style, mark) = marks.get(&number).map_or((PLAIN, ""), |(style, mark)| (*style, mark));
        let (number, mark) = (format!("  {number:>number_width$} "), format!("{mark:mark_width$}"));
        page.clipped(&[(FAINT, &number), (style, &mark), (FAINT, " │ ")], PLAIN, text);
    }
}

/// Neighbours with the same cause share a row.
fn uncovered(page: &mut Page, report: &Report) {
    let row = |group: &[Uncovered]| {
        let lines: Vec<_> = group.iter().map(|uncovered| uncovered.line).collect();
        let cause = match (phrases::reason(group[0].reason), group[0].detail.as_str()) {
            (reason, "") => reason.to_owned(),
            (reason, detail) => format!("{reason}: {detail}"),
        };
        (phrases::lines(&lines, &report.statements), cause)
    };
    let same_cause = |a: &Uncovered, b: &Uncovered| {
        let next = report.statements.get(report.statements.partition_point(|&line| line <= a.line));
        (a.reason, &a.detail) == (b.reason, &b.detail) && next == Some(&b.line)
    };
    table(page, "Not covered", &report.uncovered.chunk_by(same_cause).map(row).collect::<Vec<_>>());
}

fn table(page: &mut Page, title: &str, rows: &[(String, String)]) {
    let Some(width) = rows.iter().map(|(label, _)| label.len()).max() else { return };
    page.blank();
    page.prose(&[], STRONG, title);
    for (label, text) in rows {
        page.prose(&[(FAINT, &format!("  {label:width$}  "))], PLAIN, text);
    }
}

fn closing(page: &mut Page, report: &Report) {
    let coverage = Coverage::of(&report.statements, &report.prefixes);
    // Rounded down, so that 100% means all.
    let percent = coverage.percent().floor();
    let mut text = format!(
        "{} of {} ({percent}%) with {}",
        coverage.union,
        count(coverage.statements, "line", "lines"),
        count(report.prefixes.len(), "prefix", "prefixes"),
    );
    text += &format!(", in {}", count(report.cost.runs as usize, "run", "runs"));
    if report.made_with.model.is_some() {
        text += &format!(", {}", count(report.cost.model_calls as usize, "model call", "model calls"));
    }
    text += &format!(" and {:.2} s", report.cost.seconds);
    let style = if coverage.is_full() { GOOD } else { NOTABLE };
    page.prose(&[(style.bold(), "Covered ")], PLAIN, &text);
}
