//! Error messages, in the style of rustc's.

use std::ops::Range;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::page::{BAD, FAINT, GOOD, NOTABLE, PLAIN, Page};
use super::text::{escape, escape_lines};
use crate::engine::{Error, Excerpt};

/// A message on its own. It is never wrapped, so that it can be searched for.
pub fn error(message: &str) -> String {
    let style = BAD.bold();
    format!("{style}error:{style:#} {}\n", escape_lines(message.trim_end()))
}

pub fn warning(message: &str) -> String {
    let style = NOTABLE.bold();
    format!("{style}warning:{style:#} {}\n", escape(message))
}

/// How one of the doctor's checks went.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Health {
    Good,
    Warning,
    Failed,
}

pub fn check(health: Health, name: &str, text: &str, width: Option<usize>) -> String {
    let (style, verdict) = match health {
        Health::Good => (GOOD, "ok       "),
        Health::Warning => (NOTABLE, "warning  "),
        Health::Failed => (BAD.bold(), "FAILED   "),
    };
    let mut page = Page::new(width);
    page.prose(&[(style, verdict), (PLAIN.bold(), &format!("{name:11}"))], PLAIN, text);
    page.finish()
}

/// Why `id` gave no result. A syntax error also shows its line.
pub fn rejection(id: &str, cause: &Error, width: Option<usize>) -> String {
    let column = cause.excerpt.as_ref().and_then(|excerpt| excerpt.column);
    let position: String = [cause.line(), column].into_iter().flatten().map(|number| format!(":{number}")).collect();
    let mut page = Page::new(width);
    if let (Some(line), Some(excerpt)) = (cause.line(), &cause.excerpt) {
        point(&mut page, line, excerpt);
    }
    let lead = if cause.kind() == "syntax" { "not valid Python: " } else { "" };
    error(&format!("{}{position}: {lead}{cause}", escape(id))) + &page.finish()
}

fn point(page: &mut Page, line: u32, Excerpt { text, column }: &Excerpt) {
    let Some(column) = column else { return page.clipped(&[(FAINT, &format!("  {line} │ "))], PLAIN, text) };
    let at = text.char_indices().nth(column.saturating_sub(1) as usize).map_or(text.len(), |(at, _)| at);
    mark(page, &line.to_string(), text, at..at, BAD.bold());
}

/// A line of code, with carets under some of its bytes. There is always at least one.
pub(super) fn mark(page: &mut Page, number: &str, text: &str, bytes: Range<usize>, style: Style) {
    let numbered = format!("  {number} │ ");
    let margin = [(FAINT, numbered.as_str())];
    let before = end_of(&escape(&text[..bytes.start]), page.room(&margin) * 3 / 4);
    page.clipped(&margin, PLAIN, &format!("{before}{}", &text[bytes.start..]));
    let carets = escape(&text[bytes]).width().min(page.room(&margin) - before.width()).max(1);
    let unnumbered = format!("  {} │ {}", " ".repeat(number.len()), " ".repeat(before.width()));
    page.whole(&[(FAINT, &unnumbered)], style, &"^".repeat(carets));
}

/// Drops the start of a long line, to keep the caret on the screen.
fn end_of(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let tails = text.char_indices().rev().map(|(at, _)| &text[at..]);
    format!("…{}", tails.take(width).take_while(|tail| tail.width() < width).last().unwrap_or_default())
}
