//! The snippet in the terminal view, with a mark and the values on each line.

use std::collections::{BTreeMap, BTreeSet};

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::excerpt::{Excerpt, Line};
use super::page::{BAD, FAINT, GOOD, PLAIN, Page, VALUE};
use super::phrases::{self, count};
use super::text::escape;
use crate::schema::Report;

const ARROW: &str = "→ ";
/// Between the values of two calls on one row.
const GAP: &str = "   ";
/// Values line up after the lines that are shorter than this, and follow the longer ones directly.
const ALIGN_WITHIN: usize = 48;
/// Values go beside their line if they can have this many columns there, and otherwise under it.
const ENOUGH_ROOM: usize = 28;

/// Of a selection's surroundings, it shows only the lines that the rest of the view names.
pub fn show(page: &mut Page, report: &Report) {
    let lines: Vec<&str> = report.source.trim_end().lines().collect();
    let (listing, Excerpt { main, mut surroundings }) = (Listing::new(report, &lines), Excerpt::of(report, &lines));
    main.into_iter().for_each(|line| listing.row(page, line));
    surroundings.retain(|(_, text)| !text.is_empty());
    if surroundings.is_empty() {
        return;
    }
    let size = count(surroundings.len(), "other line", "other lines");
    page.prose(&[(PLAIN, "  ")], FAINT, &format!("with {size} of its file, which --html shows"));
    let endings = report.prefixes.iter().filter_map(|prefix| prefix.outcome.line);
    let named: BTreeSet<u32> = endings.chain(report.effects.iter().map(|effect| effect.line)).collect();
    surroundings.into_iter().filter(|(number, _)| named.contains(number)).for_each(|line| listing.row(page, line));
}

struct Listing {
    marks: BTreeMap<u32, (Style, String)>,
    values: BTreeMap<u32, Vec<String>>,
    mark_width: usize,
    number_width: usize,
    /// Where values line up.
    column: usize,
}

impl Listing {
    /// A line that the best prefix misses names the first that covers it, and has the values from that run.
    fn new(report: &Report, lines: &[&str]) -> Self {
        let mut marks: BTreeMap<_, _> = report.statements.iter().map(|&line| (line, (BAD, "✗".to_owned()))).collect();
        let mut values = BTreeMap::new();
        for (index, prefix) in report.prefixes.iter().enumerate().rev() {
            let mark = if index == 0 { "✓".to_owned() } else { format!("✓{}", index + 1) };
            let mut own = phrases::values_by_line(prefix, lines);
            for &line in &prefix.covered {
                marks.insert(line, (GOOD, mark.clone()));
                values.insert(line, own.remove(&line).unwrap_or_default());
            }
        }
        values.retain(|_, phrases| !phrases.is_empty());
        let annotated = (1..).zip(lines).filter(|(number, _)| values.contains_key(number));
        Self {
            column: annotated.map(|(_, it)| escape(it).width()).filter(|&it| it <= ALIGN_WITHIN).max().unwrap_or(0),
            mark_width: marks.values().map(|(_, mark)| mark.chars().count()).max().unwrap_or(0),
            number_width: lines.len().to_string().len(),
            marks,
            values,
        }
    }

    fn row(&self, page: &mut Page, (number, text): Line) {
        let Self { mark_width, number_width, column, .. } = *self;
        let (style, mark) = self.marks.get(&number).map_or((PLAIN, ""), |(style, mark)| (*style, mark));
        let (label, mark) = (format!("  {number:>number_width$} "), format!("{mark:mark_width$}"));
        let margin = [(FAINT, label.as_str()), (style, &mark), (FAINT, " │ ")];
        let (text, room) = (escape(text), page.room(&margin));
        let Some(phrases) = self.values.get(&number) else { return page.clipped(&margin, PLAIN, &text) };

        let widest = ARROW.width() + phrases.iter().map(|phrase| phrase.width()).max().unwrap_or(0);
        let fits = |&start: &usize| start + widest.min(ENOUGH_ROOM) <= room;
        let beside = [column.max(text.width()) + 2, text.width() + 2].into_iter().find(fits);
        let start = beside.unwrap_or((text.len() - text.trim_start().len() + 2).min(room / 4));
        let mut rows = rows(phrases, room - start);
        match beside.and_then(|_| rows.next()) {
            Some(first) => {
                let padded = format!("{text}{}", " ".repeat(start - text.width()));
                page.cut_to(room - start, &[&margin[..], &[(PLAIN, &padded)]].concat(), VALUE, &first);
            }
            None => page.clipped(&margin, PLAIN, &text),
        }
        let under = format!("{} │ {}", " ".repeat(label.len() + mark_width), " ".repeat(start));
        rows.for_each(|row| page.clipped(&[(FAINT, &under)], VALUE, &row));
    }
}

/// One row if all the calls fit on it, and otherwise a row for each.
fn rows(phrases: &[String], room: usize) -> impl Iterator<Item = String> {
    let together = phrases.join(GAP);
    let rows = if ARROW.width() + together.width() <= room { vec![together] } else { phrases.to_vec() };
    rows.into_iter().map(|row| format!("{ARROW}{row}"))
}
