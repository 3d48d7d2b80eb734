//! What `partex run` shows.

use super::page::{FAINT, GOOD, NOTABLE, PLAIN, Page, STRONG};
use super::phrases::{self, count};
use super::{effects, listing, prefixes};
use crate::engine::Coverage;
use crate::schema::{Report, Uncovered};

/// The whole view, for a terminal of `width` columns if there is one.
pub fn view(report: &Report, width: Option<usize>) -> String {
    let mut page = Page::new(width);
    page.prose(&[], STRONG, &report.id);
    listing::show(&mut page, report);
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

/// Neighbours with the same cause share a row.
fn uncovered(page: &mut Page, report: &Report) {
    let row = |group: &[Uncovered]| {
        let lines: Vec<_> = group.iter().map(|uncovered| uncovered.line).collect();
        (phrases::lines(&lines, &report.statements), phrases::cause(&group[0]))
    };
    let same_cause = |a: &Uncovered, b: &Uncovered| {
        let next = report.statements.get(report.statements.partition_point(|&line| line <= a.line));
        (a.reason, &a.detail, a.blame) == (b.reason, &b.detail, b.blame) && next == Some(&b.line)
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
