//! The new side of a unified diff: its added lines and their context, each on the line where the diff has it.

mod hunk;

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::nesting::seems_valid;
use super::scan::{Begins, Scan, margin_of};
use super::{Format, Snippet, pattern};
use hunk::{Hunk, Row};

pub const NOTE: &str = "took the new side of a diff";

static HUNK_HEADER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*@@(?: -\d[\d,]* \+\d[\d,]* @@| \.\.\. @@|\s*$)"));
/// What follows the last hunk of a file: another file, another commit, or the signature of a mail.
static END: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:diff -|Index: |Only in |(?:commit|From) [[:xdigit:]]{7}|-- ?$)"));

/// `None` unless the text has the header of a hunk, which no Python has outside its strings.
pub fn patch(text: &Snippet) -> Option<Snippet> {
    let NewSide { code, left_out } = with_headers(&text.source)?;
    let snippet = text.changed(code, NOTE)?;
    Some(snippet.noting_lines("left out what is not a whole statement of Python, on", &left_out))
}

/// For a text that is known not to be Python as it stands. It needs no header.
pub fn new_side(text: &str) -> Option<String> {
    with_headers(text).map(|it| it.code).or_else(|| without_headers(text)).or_else(|| with_only_signs(text))
}

struct NewSide {
    code: String,
    left_out: Vec<u32>,
}

fn with_headers(text: &str) -> Option<NewSide> {
    let scan = text.contains("@@").then(|| Scan::new(text))?;
    // Past a fence or a prompt, it is only a part of a document or a transcript.
    let own = scan.lines().take_while(|it| !["```", ">>>"].iter().any(|mark| it.text.trim_start().starts_with(mark)));
    let margin = own.filter(|it| it.begins != Begins::InString).find(|it| HUNK_HEADER.is_match(it.text))?.margin();
    let lines: Vec<&str> = text.split('\n').map(|line| line.strip_prefix(margin).unwrap_or(line)).collect();
    let (mut hunks, mut left_out) = (Vec::<Hunk>::new(), Vec::new());
    let (mut is_python, mut is_open) = (true, false);
    for (index, &line) in lines.iter().enumerate() {
        let new_name = lines.get(index + 1).and_then(|it| it.strip_prefix("+++ ")).filter(|_| line.starts_with("--- "));
        if let Some(name) = new_name {
            (is_python, is_open) = (may_be_python(name), false);
        } else if HUNK_HEADER.is_match(line) && margin_of(line).is_empty() {
            is_open = is_python;
            if is_python { hunks.push(Hunk::below(index)) } else { left_out.push(index as u32 + 1) }
        } else if END.is_match(line) {
            is_open = false;
        } else if let Some(hunk) = hunks.last_mut().filter(|_| is_open) {
            hunk.rows.push(Row::of(line));
        }
    }
    let mut code = vec![String::new(); lines.len()];
    for (index, hunk) in hunks.iter().enumerate() {
        left_out.extend(hunk.write(&mut code, index, hunks.len()));
    }
    left_out.sort_unstable();
    Some(NewSide { code: code.join("\n"), left_out })
}

fn without_headers(text: &str) -> Option<String> {
    let lines = || text.split('\n').filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let margin = lines().map(margin_of).min_by_key(|margin| margin.len())?;
    let rows = text.split('\n').map(|line| line.strip_prefix(margin).unwrap_or(line));
    let is_signed = |line: &str| line.strip_prefix(margin).is_some_and(|it| it.starts_with(['+', '-']));
    let has_margin = |line: &str| is_signed(line) || line.strip_prefix(margin).is_some_and(|it| it.starts_with(' '));
    // A list in prose has only `-`.
    let is_change = lines().any(|it| it.trim_start().starts_with('+') && is_signed(it)) || !lines().all(is_signed);
    let has_sign = || Scan::new(text).lines().any(|it| it.begins != Begins::InString && is_signed(it.text));
    (lines().all(has_margin) && is_change && has_sign()).then(|| {
        let is_name = |line: &str| line.starts_with("+++ ") || line.starts_with("--- ");
        hunk::text_of(&Vec::from_iter(rows.map(|line| if is_name(line) { Row::Removed } else { Row::of(line) })))
    })
}

/// Context may have lost its margin, or never had one. Any code may have a stray sign, so the result must parse.
fn with_only_signs(text: &str) -> Option<String> {
    let has_addition = Scan::new(text).lines().any(|it| it.begins == Begins::Afresh && it.text.starts_with('+'));
    if !has_addition || seems_valid(text) {
        return None;
    }
    let readings: [fn(&str) -> Row; 3] = [
        |line| Row::of(line),
        |line| if line.starts_with(['+', '-']) { Row::of(line) } else { Row::Context(line) },
        |line| match line.strip_prefix("+ ") {
            Some(code) => Row::Added(code),
            None if line.starts_with(['+', '-']) => Row::of(line),
            None => Row::Context(line.strip_prefix("  ").unwrap_or(line)),
        },
    ];
    let mut codes = readings.into_iter().map(|row| hunk::text_of(&Vec::from_iter(text.split('\n').map(row))));
    codes.find(|code| seems_valid(code))
}

/// A script may have no extension. `name` may have a time after it.
fn may_be_python(name: &str) -> bool {
    let path = Path::new(name.split('\t').next().unwrap_or_default().trim().trim_matches('"'));
    let is_copy = |extension: &std::ffi::OsStr| extension == "pyi" || path.to_string_lossy().contains(".py.");
    path.extension().is_none_or(is_copy) || Format::of(path) == Some(Format::Python)
}
