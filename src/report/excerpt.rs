//! Which lines of a result's source to show, and in what order.

use std::collections::BTreeSet;

use crate::schema::Report;

const HEADERS: [&str; 3] = ["class ", "def ", "async def "];

/// A line with its number.
pub type Line<'a> = (u32, &'a str);

/// Each part has one blank line for each gap. A selection or a document leaves wide ones.
pub struct Excerpt<'a> {
    /// The selection, under the first lines of the definitions that it is in. Without a selection, everything.
    pub main: Vec<Line<'a>>,
    /// The rest, which only serves that.
    pub surroundings: Vec<Line<'a>>,
}

impl<'a> Excerpt<'a> {
    pub fn of(report: &Report, lines: &[&'a str]) -> Self {
        let headers: BTreeSet<u32> = report.selection.iter().flat_map(|&[first, _]| headers(lines, first)).collect();
        let is_main = |number: u32| {
            report.selection.is_empty()
                || headers.contains(&number)
                || report.selection.iter().any(|&[first, last]| (first..=last).contains(&number))
        };
        Self { main: keeping(lines, is_main), surroundings: keeping(lines, |number| !is_main(number)) }
    }
}

fn keeping<'a>(lines: &[&'a str], keeps: impl Fn(u32) -> bool) -> Vec<Line<'a>> {
    let mut kept: Vec<Line> = Vec::new();
    for (number, &text) in (1..).zip(lines).filter(|&(number, text)| keeps(number) && !text.trim().is_empty()) {
        let gap = kept.last().map(|(last, _)| last + 1).filter(|&next| next < number);
        kept.extend(gap.map(|next| (next, "")).into_iter().chain([(number, text)]));
    }
    kept
}

/// The definitions that a line is in, going by its indentation.
fn headers(lines: &[&str], first: u32) -> Vec<u32> {
    let indentation = |text: &str| text.len() - text.trim_start().len();
    let (above, rest) = lines.split_at((first as usize).saturating_sub(1).min(lines.len()));
    let mut inner = rest.iter().find(|text| !text.trim().is_empty()).map_or(0, |text| indentation(text));
    let mut found = Vec::new();
    for (index, text) in above.iter().enumerate().rev() {
        if indentation(text) < inner && HEADERS.iter().any(|start| text.trim_start().starts_with(start)) {
            inner = indentation(text);
            found.push(index as u32 + 1);
        }
    }
    found
}
