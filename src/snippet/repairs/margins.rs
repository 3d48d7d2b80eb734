//! What a listing puts before each line: its number, or the sign of a diff.

use std::sync::LazyLock;

use regex::Regex;

use super::Case;
use crate::snippet::nesting::{is_well_formed, seems_valid};
use crate::snippet::scan::margin_of;
use crate::snippet::{Snippet, diff, pattern};

const NOTE: &str = "removed the line numbers in the margin";

/// A number, perhaps after an arrow that points at the line, or the name of the file.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:-*>|\S+\.py[:-]|[\s❱│|])*([0-9]{1,7})"));
/// What may follow it. `grep` has `-` on the lines around a match.
static SEPARATOR: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:\s*[|│┃]|[:.)\]→-])"));

pub fn remove(case: &Case) -> Option<Snippet> {
    let (source, note) = unmarked(&case.snippet.source)?;
    case.snippet.changed(source, note)
}

/// The same for a block of a document, of which CPython is not asked by itself. Gives the code and a note.
pub fn without_margin_marks(text: &str) -> Option<(String, &'static str)> {
    unmarked(text).filter(|_| !seems_valid(text))
}

fn unmarked(text: &str) -> Option<(String, &'static str)> {
    unnumbered(text).map(|code| (code, NOTE)).or_else(|| Some((diff::new_side(text)?, diff::NOTE)))
}

/// A line, cut after its number and what sets that apart.
struct Cut<'a> {
    number: Option<u32>,
    margin: &'a str,
    code: &'a str,
}

/// `None` unless each line has a number, and these rise.
pub fn unnumbered(text: &str) -> Option<String> {
    let mut cuts: Vec<Cut> = text.split('\n').map(cut).collect::<Option<_>>()?;
    let separated = |cut: &Cut| SEPARATOR.find(cut.code).map(|it| it.end());
    if cuts.iter().all(|cut| cut.number.is_none() || cut.code.trim().is_empty() || separated(cut).is_some()) {
        for cut in cuts.iter_mut().filter(|cut| cut.number.is_some()) {
            cut.code = &cut.code[separated(cut).unwrap_or(0)..];
        }
    }
    let numbers = Vec::from_iter(cuts.iter().filter_map(|cut| cut.number));
    let is_code = |cut: &Cut| cut.code.trim_start().starts_with(|it: char| it.is_alphabetic() || "_>+".contains(it));
    let is_listing = match cuts.iter().find(|cut| cut.number.is_some() && is_code(cut)) {
        // `2x = 4` and `1 + = 2` are slips, and no listings.
        Some(only) if numbers.len() == 1 => {
            only.code.starts_with([' ', '\t']) && !only.code.trim().starts_with(['+', '>'])
        }
        Some(_) => numbers.is_sorted_by(|one, next| one < next),
        None => false,
    };
    if !is_listing {
        return None;
    }
    // The code starts either just after each number or, where `9` is padded to the width of `10`, in one column.
    let after_numbers = listed(&cuts, |_| 0);
    let in_a_column = listed(&cuts, |cut| cut.margin.chars().count());
    Some(if !is_well_formed(&after_numbers) && is_well_formed(&in_a_column) { in_a_column } else { after_numbers })
}

/// A blank line, a comment and a `...` between two excerpts need no number.
fn cut(line: &str) -> Option<Cut<'_>> {
    if matches!(line.trim(), "" | "..." | "--") || line.starts_with('#') {
        return Some(Cut { number: None, margin: "", code: if line.starts_with('#') { line } else { "" } });
    }
    let found = NUMBER.captures(line)?;
    let (margin, code) = line.split_at(found[0].len());
    Some(Cut { number: found[1].parse().ok(), margin, code })
}

/// The code with so much `padding` before each line, less the gap that all lines then share, inside strings too.
fn listed(cuts: &[Cut], padding: impl Fn(&Cut) -> usize) -> String {
    let lines = Vec::from_iter(cuts.iter().map(|cut| " ".repeat(padding(cut)) + &cut.code.replace('\u{a0}', " ")));
    let numbered = lines.iter().zip(cuts).filter(|(line, cut)| cut.number.is_some() && !line.trim().is_empty());
    let gap = numbered.map(|(line, _)| margin_of(line)).min_by_key(|margin| margin.len()).unwrap_or_default();
    let code = lines.iter().map(|line| line.strip_prefix(gap).unwrap_or(line.trim_start()));
    Vec::from_iter(code).join("\n")
}
