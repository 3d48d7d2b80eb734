//! A digest, laid out for a terminal.

use super::details;
use super::digest::{Digest, Entry, Label, headline};
use crate::report::page::{BAD, FAINT, GOOD, NOTABLE, PLAIN, Page, STRONG};
use crate::schema::Comparison;

pub fn view(digest: &Digest, width: Option<usize>) -> String {
    let mut page = Page::new(width);
    let column = digest.entries.iter().map(|entry| entry.label.words().len() + 2).max().unwrap_or(0);
    for Entry { label, subject, remarks } in &digest.entries {
        let styles = match label {
            Label::Different => (BAD.bold(), STRONG),
            Label::Inconclusive => (NOTABLE.bold(), STRONG),
            Label::NoDifference => (GOOD, PLAIN),
            _ => (FAINT, PLAIN),
        };
        page.prose(&[(styles.0, &format!("{:column$}", label.words()))], styles.1, &subject.plain());
        remarks.iter().for_each(|remark| page.prose(&[(PLAIN, "    ")], PLAIN, &remark.plain()));
    }
    if !digest.entries.is_empty() {
        page.blank();
    }
    let headline = format!("{}: ", headline(digest.verdict));
    page.prose(&[(details::style_of(digest.verdict).bold(), &headline)], PLAIN, &digest.summary.plain());
    page.finish()
}

pub fn in_full(comparisons: &[Comparison], width: Option<usize>) -> String {
    let each = comparisons.iter().map(|comparison| {
        let mut page = Page::new(width);
        details::compared(&mut page, comparison);
        page.finish()
    });
    Vec::from_iter(each).join("\n")
}
