//! Makes untrusted text safe to print, and fits it to a width.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

const TAB: &str = "    ";

/// Text for one row: anything that could move the cursor, restyle the terminal or reorder the text is spelled out.
pub fn escape(text: &str) -> String {
    escape_except(&text.replace('\t', TAB), &[])
}

/// Like [`escape`], but line breaks and tabs stay as they are.
pub fn escape_lines(text: &str) -> String {
    escape_except(&text.replace("\r\n", "\n"), &['\n', '\t'])
}

fn escape_except(text: &str, kept: &[char]) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        // Python's spellings, so that a prefix still means the same if this happens inside one of its strings.
        match character {
            _ if kept.contains(&character) => escaped.push(character),
            '\n' => escaped += "\\n",
            '\r' => escaped += "\\r",
            _ if character.is_control() => escaped += &format!("\\x{:02x}", u32::from(character)),
            _ if changes_layout(character) => escaped += &format!("\\u{:04x}", u32::from(character)),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// A runner of GitHub workflows obeys a line that starts with `::`, or has `##[` in it, on standard error too.
pub fn without_commands(text: &str) -> String {
    let lines = text.split_inclusive('\n');
    let defused =
        lines.map(|it| if it.trim_start().starts_with("::") { it.replacen(':', r"\x3a", 1) } else { it.to_owned() });
    defused.collect::<String>().replace("##[", r"##\x5b")
}

/// Whether a terminal might obey it, where it should show it.
pub fn is_unsafe(character: char) -> bool {
    character.is_control() || changes_layout(character)
}

/// Unicode's line separators and its controls of direction.
fn changes_layout(character: char) -> bool {
    matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Splits off as much as fits in `width` columns, and at least one character.
fn split_at_width(text: &str, width: usize) -> (&str, &str) {
    let mut used = 0;
    let overflow = text.char_indices().find(|&(at, character)| {
        used += character.width().unwrap_or(0);
        used > width && at > 0
    });
    text.split_at(overflow.map_or(text.len(), |(at, _)| at))
}

/// Cuts `text` to `width` columns, with an ellipsis if anything is lost.
pub fn clip(text: &str, width: usize) -> String {
    if text.width() <= width {
        text.to_owned()
    } else {
        format!("{}…", split_at_width(text, width.saturating_sub(1)).0)
    }
}

/// Breaks `text` into rows of `width` columns, at spaces where it can.
pub fn wrap(mut text: &str, width: usize) -> Vec<&str> {
    let mut rows = Vec::new();
    loop {
        let (fits, rest) = split_at_width(text, width);
        if rest.is_empty() {
            rows.push(fits);
            return rows;
        }
        let space = fits.rfind(' ').filter(|&at| at > 0 && !rest.starts_with(' '));
        let (row, rest) = text.split_at(space.unwrap_or(fits.len()));
        rows.push(row.trim_end());
        text = rest.trim_start();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_are_spelled_out() {
        assert_eq!(escape("\x1b[2J\r\n\u{9b}\u{202e}é"), r"\x1b[2J\r\n\x9b\u202eé");
        assert_eq!(escape_lines("a\tb\r\n\x07\r"), "a\tb\n\\x07\\r");
    }

    #[test]
    fn workflow_commands_are_spelled_out() {
        assert_eq!(without_commands("a::b\n ::error::c ##[d]\n"), "a::b\n \\x3a:error::c ##\\x5bd]\n");
    }

    #[test]
    fn widths_are_columns() {
        assert_eq!(clip("日本語です", 10), "日本語です");
        assert_eq!(clip("日本語です", 6), "日本…");
        assert_eq!(wrap("one two three", 7), ["one two", "three"]);
        assert_eq!(wrap("a 日本語です", 6), ["a", "日本語", "です"]);
        assert_eq!(wrap("日本", 0), ["日", "本"]);
    }
}
