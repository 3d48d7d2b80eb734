//! The few lines that a question shows: those that use the value, with their comments.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use crate::analysis::Outline;
use crate::model::policy::window::{LONGEST_LINE, clip};

/// Of a statement with more lines, only the one that matters is shown.
const LONGEST_STATEMENT: u32 = 3;
const MOST_COMMENTS: usize = 2;

/// As many of `wanted` as fit in `room` characters, and the first at least. They are shown in the order of the source.
pub fn excerpt(source: &str, outline: &Outline, wanted: impl IntoIterator<Item = u32>, room: usize) -> String {
    let lines: BTreeMap<u32, String> = (1..).zip(source.lines().map(|line| clip(line, LONGEST_LINE))).collect();
    let size =
        |kept: &BTreeSet<u32>| kept.iter().filter_map(|it| lines.get(it)).map(|it| it.trim().len()).sum::<usize>();
    let mut kept = BTreeSet::new();
    for line in wanted {
        let own = statement(outline, line);
        let bare: BTreeSet<u32> = kept.iter().copied().chain(own.clone()).collect();
        let whole = bare.iter().copied().chain(prose(&lines, own)).collect();
        match [whole, bare.clone()].into_iter().find(|it| size(it) <= room) {
            Some(more) => kept = more,
            None if kept.is_empty() => kept = bare,
            None => {}
        }
    }
    let shown = || kept.iter().filter_map(|line| lines.get(line)).filter(|text| !text.is_empty());
    let indent = shown().map(|text| text.len() - text.trim_start_matches([' ', '\t']).len()).min().unwrap_or(0);
    shown().map(|text| closed(&text[indent..])).collect::<Vec<_>>().join("\n")
}

fn statement(outline: &Outline, line: u32) -> RangeInclusive<u32> {
    let start = outline.start_of(line);
    let last = outline.statements.get(&start).map_or(start, |it| it.last_line);
    if last - start < LONGEST_STATEMENT { start..=last } else { line..=line }
}

/// The comments right above a statement, and the first line of a docstring right below it.
fn prose(lines: &BTreeMap<u32, String>, statement: RangeInclusive<u32>) -> impl Iterator<Item = u32> {
    let above = lines.range(..statement.start()).rev().take(MOST_COMMENTS);
    let comments = above.take_while(|(_, text)| text.trim_start().starts_with('#'));
    let docstring = lines.get_key_value(&(statement.end() + 1)).filter(|(_, text)| opens_a_docstring(text));
    comments.chain(docstring).map(|(line, _)| *line)
}

fn opens_a_docstring(line: &str) -> bool {
    line.trim_start().strip_prefix(r#"""""#).is_some_and(|words| !words.is_empty())
}

/// In a docstring that never ends, the model would write prose.
fn closed(line: &str) -> String {
    if opens_a_docstring(line) && !line.ends_with(r#"""""#) { format!(r#"{line}""""#) } else { line.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = r#"class Card:
    def vendor(self, mac):
        """The maker's part of an address.

        More."""
        log('far too long a line to have room for')
        # Three pairs
        return mac[:8]
"#;

    fn shown(wanted: &[u32], room: usize) -> String {
        excerpt(SOURCE, &Outline::read(SOURCE), wanted.iter().copied(), room)
    }

    #[test]
    fn lines_come_with_their_comments_and_in_their_own_order() {
        let expected = r#"def vendor(self, mac):
    """The maker's part of an address."""
    # Three pairs
    return mac[:8]"#;
        assert_eq!(shown(&[8, 2, 6], 100), expected);
    }

    #[test]
    fn the_first_is_shown_whatever_the_room() {
        assert_eq!(shown(&[8, 2], 5), "return mac[:8]");
    }
}
