//! Margins in a document, which are measured in columns since tabs and spaces are mixed there.

use crate::snippet::scan::{columns, margin_of};

pub fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

pub fn depth(line: &str, tab: usize) -> usize {
    columns(margin_of(line), tab)
}

/// The line with at most so many columns of its margin taken off.
pub fn outdented(line: &str, count: usize, tab: usize) -> String {
    let mut column = 0;
    for (at, letter) in line.char_indices() {
        column = match letter {
            ' ' if column < count => column + 1,
            '\t' if column < count => (column / tab + 1) * tab,
            _ => return " ".repeat(column.saturating_sub(count)) + &line[at..],
        };
    }
    String::new()
}
