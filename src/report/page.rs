//! A styled text under construction. Its methods escape what they are given, so their callers need not.

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::text::{clip, escape, escape_lines, wrap};

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const NOTABLE: Style = AnsiColor::Yellow.on_default();
pub const VALUE: Style = AnsiColor::Cyan.on_default();

/// The width where no terminal sets one. Even a file has no use for a megabyte on one row.
const UNBOUNDED_WIDTH: usize = 200;

/// However narrow the terminal, text gets this many columns beside its margin.
const MIN_ROOM: usize = 12;

/// Prose is cut after this many columns, since it quotes messages of any length.
const MAX_PROSE: usize = 600;

/// The pieces of a row that come before its text.
pub type Margin<'a> = &'a [(Style, &'a str)];

pub struct Page {
    text: String,
    width: usize,
}

impl Page {
    pub fn new(width: Option<usize>) -> Self {
        Self { text: String::new(), width: width.unwrap_or(UNBOUNDED_WIDTH) }
    }

    pub fn finish(self) -> String {
        self.text
    }

    pub fn blank(&mut self) {
        self.text.push('\n');
    }

    /// The columns that are left beside `margin`.
    pub fn room(&self, margin: Margin) -> usize {
        self.width.saturating_sub(width(margin)).max(MIN_ROOM)
    }

    /// One row, cut to fit.
    pub fn clipped(&mut self, margin: Margin, style: Style, text: &str) {
        self.cut_to(self.room(margin), margin, style, text);
    }

    pub fn cut_to(&mut self, columns: usize, margin: Margin, style: Style, text: &str) {
        self.row(margin, style, &clip(&escape(text), columns));
    }

    /// One row, whole, for text that people copy.
    pub fn whole(&mut self, margin: Margin, style: Style, text: &str) {
        self.row(margin, style, &escape_lines(text));
    }

    /// As many rows as it takes, with the later ones aligned under the first.
    pub fn prose(&mut self, margin: Margin, style: Style, text: &str) {
        let text = clip(&escape(text), MAX_PROSE);
        let indent = " ".repeat(width(margin));
        let hanging = [(PLAIN, indent.as_str())];
        for (index, row) in wrap(&text, self.room(margin)).into_iter().enumerate() {
            self.row(if index == 0 { margin } else { &hanging }, style, row);
        }
    }

    fn row(&mut self, margin: Margin, style: Style, escaped: &str) {
        let mut pieces: Vec<_> = margin.iter().map(|&(style, piece)| (style, escape(piece))).collect();
        match pieces.last_mut() {
            Some((_, last)) if escaped.is_empty() => last.truncate(last.trim_end().len()),
            _ => pieces.push((style, escaped.to_owned())),
        }
        self.text.extend(pieces.iter().map(|(style, piece)| format!("{style}{piece}{style:#}")));
        self.blank();
    }
}

fn width(margin: Margin) -> usize {
    margin.iter().map(|(_, piece)| piece.width()).sum()
}
