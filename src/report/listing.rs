//! The snippet in the terminal view, with a mark and the values on each line.

use std::collections::BTreeMap;

use unicode_width::UnicodeWidthStr;

use super::page::{BAD, FAINT, GOOD, PLAIN, Page, VALUE};
use super::phrases;
use super::text::escape;
use crate::schema::Report;

const ARROW: &str = "→ ";
/// Values line up after the lines that are shorter than this, and follow the longer ones directly.
const ALIGN_WITHIN: usize = 48;
/// Values go beside their line if they can have this many columns there, and otherwise under it.
const ENOUGH_ROOM: usize = 28;

/// A line that the best prefix misses names the first that covers it, and has the values from that run.
pub fn show(page: &mut Page, report: &Report) {
    let mut marks: BTreeMap<_, _> = report.statements.iter().map(|&line| (line, (BAD, "✗".to_owned()))).collect();
    let mut values = BTreeMap::new();
    let lines: Vec<&str> = report.source.trim_end().lines().collect();
    for (index, prefix) in report.prefixes.iter().enumerate().rev() {
        let mark = if index == 0 { "✓".to_owned() } else { format!("✓{}", index + 1) };
        let mut own = phrases::values_by_line(&prefix.values, &lines);
        for &line in &prefix.covered {
            marks.insert(line, (GOOD, mark.clone()));
            values.insert(line, own.remove(&line));
        }
    }
    let mark_width = marks.values().map(|(_, mark)| mark.chars().count()).max().unwrap_or(0);
    let number_width = lines.len().to_string().len();
    let values_of = |number| values.get(&number).and_then(Option::as_deref);
    let annotated = (1..).zip(&lines).filter(|&(number, _)| values_of(number).is_some());
    let column = annotated.map(|(_, text)| escape(text).width()).filter(|&it| it <= ALIGN_WITHIN).max().unwrap_or(0);

    for (number, text) in worth_showing(&lines) {
        let (style, mark) = marks.get(&number).map_or((PLAIN, ""), |(style, mark)| (*style, mark));
        let (label, mark) = (format!("  {number:>number_width$} "), format!("{mark:mark_width$}"));
        let margin = [(FAINT, label.as_str()), (style, &mark), (FAINT, " │ ")];
        let (text, room) = (escape(text), page.room(&margin));
        let Some(values) = values_of(number).map(|values| format!("{ARROW}{values}")) else {
            page.clipped(&margin, PLAIN, &text);
            continue;
        };
        let fits = |&start: &usize| start + values.width().min(ENOUGH_ROOM) <= room;
        if let Some(start) = [column.max(text.width()) + 2, text.width() + 2].into_iter().find(fits) {
            let padded = format!("{text}{}", " ".repeat(start - text.width()));
            page.cut_to(room - start, &[&margin[..], &[(PLAIN, &padded)]].concat(), VALUE, &values);
        } else {
            page.clipped(&margin, PLAIN, &text);
            let indent = (text.len() - text.trim_start().len() + 2).min(room / 4);
            let under = format!("{} │ {}", " ".repeat(label.len() + mark_width), " ".repeat(indent));
            page.clipped(&[(FAINT, &under)], VALUE, &values);
        }
    }
}

/// The lines by number, with one blank line for each gap. A selection or a document leaves wide ones.
pub fn worth_showing<'a>(lines: &'a [&'a str]) -> impl Iterator<Item = (u32, &'a str)> {
    let is_blank = |index: usize| lines[index].trim().is_empty();
    let shown = (0..lines.len()).filter(move |&index| !is_blank(index) || (index > 0 && !is_blank(index - 1)));
    shown.map(|index| (index as u32 + 1, lines[index]))
}
