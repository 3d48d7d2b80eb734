//! What `partex check` shows: each finding with its line, its call and its reason.

mod diagnostics;
mod pytest;

pub use diagnostics::diagnostics;
pub use pytest::tests;

use super::diagnostic::mark;
use super::page::{BAD, FAINT, GOOD, NOTABLE, PLAIN, Page, STRONG, VALUE};
use super::phrases::{count, some_of};

use crate::engine::CheckedFile;
use crate::schema::{Check, Finding};

/// So many lines of one expression are shown, and so many of the functions that were not entered are named.
const MAX_LINES: usize = 4;
const MAX_NAMED: usize = 3;

pub fn view(check: &Check, files: &[CheckedFile], width: Option<usize>) -> String {
    let mut page = Page::new(width);
    for file in files {
        file.findings.iter().for_each(|it| finding(&mut page, it, &file.source));
    }
    for note in notes(check) {
        page.prose(&[(NOTABLE, "note: ")], PLAIN, &note);
    }
    closing(&mut page, check);
    page.finish()
}

fn finding(page: &mut Page, finding: &Finding, source: &str) {
    let Finding { file, line, column, type_name, message, doubtful, .. } = finding;
    let style = if *doubtful { NOTABLE } else { BAD }.bold();
    let kind = format!(
        "{}{type_name}{}",
        if *doubtful { "doubtful " } else { "" },
        if message.is_empty() { "" } else { ": " }
    );
    // It is never wrapped, so that an editor can follow it.
    page.cut_to(300, &[(STRONG, &format!("{file}:{line}:{column}: ")), (style, &kind)], PLAIN, message);
    let digits = finding.end_line.to_string().len();
    let lines = (1..).zip(source.lines()).skip(*line as usize - 1).take(MAX_LINES);
    for (number, text) in lines.take_while(|(number, _)| *number <= finding.end_line) {
        let at = |column: u32| text.char_indices().nth(column as usize - 1).map_or(text.len(), |(at, _)| at);
        let start = if number == *line { at(*column) } else { text.len() - text.trim_start().len() };
        let end = if number == finding.end_line { at(finding.end_column).max(start) } else { text.len() };
        mark(page, &format!("{number:>digits$}"), text, start..end, style);
    }
    page.whole(&[(FAINT, "  call       ")], VALUE, &finding.call);
    page.prose(&[(FAINT, if *doubtful { "  doubt      " } else { "  why        " })], PLAIN, &finding.reason);
    if !finding.stand_ins.is_empty() {
        page.prose(&[(FAINT, "  stand-ins  ")], NOTABLE, &finding.stand_ins.join(", "));
    }
    page.blank();
}

fn notes(check: &Check) -> impl Iterator<Item = String> {
    check.notes.iter().cloned().chain(not_entered(&check.not_entered))
}

fn not_entered(functions: &[String]) -> Option<String> {
    (!functions.is_empty()).then(|| format!("no call got into {}", some_of(functions, MAX_NAMED)))
}

fn closing(page: &mut Page, check: &Check) {
    let doubtful = check.findings.iter().filter(|it| it.doubtful).count();
    let (style, crashes) = match check.findings.len() {
        0 => (GOOD, "no crash".to_owned()),
        all => (BAD, count(all, "crash", "crashes")),
    };
    let remarks = [(doubtful, "doubtful"), (check.ignored, "ignored")]
        .map(|(number, what)| (number > 0).then(|| format!("{number} {what}")));
    let remarks = Vec::from_iter(remarks.into_iter().flatten()).join(", ");
    let remarks = if remarks.is_empty() { remarks } else { format!("({remarks}) ") };
    let functions = count(check.functions, "function", "functions");
    let statements = count(check.statements, "statement", "statements");
    let text =
        format!("{remarks}in {functions}; {} of {statements} ran, in {:.1} s", check.reached, check.cost.seconds);
    page.prose(&[(style.bold(), &format!("Found {crashes} "))], PLAIN, &text);
}
