//! The syntax that Python 3 removed. The names that it removed are for a prefix to supply.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::Case;
use crate::snippet::Snippet;
use crate::snippet::scan::{COMPOUND, Edit, Scan, brackets_match, first_word, outside_brackets};

/// Each pattern's first group, and what replaces it.
static TOKENS: LazyLock<[(Regex, &str); 4]> = LazyLock::new(|| {
    [
        (r"(<>)", "!="),
        (r"\b(?:\d+|0[xX][[:xdigit:]]+)([lL])\b", ""),
        (r"(?:^|[^\w.])(0)0*[1-7][0-7]*\b(?:[^.]|$)", "0o"),
        (r#"\b([uU])[rR]['"]"#, ""),
    ]
    .map(|(pattern, new)| (Regex::new(pattern).expect("valid"), new))
});

pub fn modernise(case: &Case) -> Option<Snippet> {
    let scan = &case.scan;
    let mut edits: Vec<Edit> = simple_statements(scan).into_iter().flat_map(|bytes| statement(scan, bytes)).collect();
    for (pattern, new) in TOKENS.iter() {
        edits.extend(
            pattern.captures_iter(&scan.code).filter_map(|found| Some((found.get(1)?.range(), (*new).to_owned()))),
        );
    }
    for line in scan.lines() {
        let ticks: Vec<usize> = line.code.match_indices('`').map(|(at, _)| line.start + at).collect();
        for pair in ticks.chunks_exact(2).filter(|pair| pair[1] > pair[0] + 1) {
            edits.extend([(pair[0]..pair[0] + 1, "repr(".to_owned()), (pair[1]..pair[1] + 1, ")".to_owned())]);
        }
    }
    // Unless one of these is what CPython means, a rewrite would only hide the text that its message is about.
    let statements = scan.statements();
    let refused = statements.iter().rfind(|it| Some(it.line) <= case.complaint.line)?;
    let answers = edits.iter().any(|(bytes, _)| refused.bytes.contains(&bytes.start));
    case.snippet.changed(answers.then(|| scan.edited(edits))?, "rewrote Python 2 syntax")
}

/// Logical lines, cut at each `;` and after the header of a compound statement.
fn simple_statements(scan: &Scan) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for statement in scan.statements() {
        let header = outside_brackets(statement.code, b':').next().filter(|_| COMPOUND.contains(&statement.keyword()));
        let mut start = 0;
        for end in header.into_iter().chain(outside_brackets(statement.code, b';')).chain([statement.code.len()]) {
            let Some(part) = statement.code.get(start..end) else { continue };
            let first = statement.bytes.start + end - part.trim_start().len();
            found.push(first..first + part.trim().len());
            start = end + 1;
        }
    }
    found
}

fn statement(scan: &Scan, bytes: Range<usize>) -> Vec<Edit> {
    let keyword = first_word(&scan.code[bytes.clone()]);
    let rest = scan.code[bytes.start + keyword.len()..bytes.end].trim_start_matches([' ', '\t']);
    let (start, end) = (bytes.end - rest.len(), bytes.end);
    let gap = bytes.start + keyword.len()..start;
    let commas: Vec<usize> = outside_brackets(rest, b',').map(|at| start + at).collect();
    let is_call = rest.starts_with('(') && outside_brackets(rest, b')').next() == Some(rest.len() - 1);
    let is_variable = rest.starts_with(['=', '.', ',', ':']) && !rest[1..].starts_with(|it: char| it.is_ascii_digit());
    let after = |comma: usize| end - scan.code[comma + 1..end].trim_start_matches(' ').len();
    match (keyword, &commas[..]) {
        // `print("a"` is no more Python 2 than it is Python 3.
        _ if is_call || is_variable || !brackets_match(rest) => Vec::new(),
        ("print", _) if let Some(target) = rest.strip_prefix(">>") => {
            let (file_end, values) = commas.first().map_or((end, end), |&comma| (comma, after(comma)));
            let file = scan.source[end - target.len()..file_end].trim();
            if file.contains('\n') { Vec::new() } else { print(scan, gap.start..values, end, Some(file)) }
        }
        ("print", _) => print(scan, gap, end, None),
        ("exec", []) if !rest.is_empty() => {
            let scope = rest.find(" in ").map(|at| (start + at..start + at + 3, ",".to_owned()));
            [(gap, "(".to_owned()), (end..end, ")".to_owned())].into_iter().chain(scope).collect()
        }
        ("except", &[comma]) if !rest.contains(" as ") && is_variable_name(&scan.code[after(comma)..end]) => {
            vec![(comma..after(comma), " as ".to_owned())]
        }
        ("raise", &[comma]) => vec![(comma..after(comma), "(".to_owned()), (end..end, ")".to_owned())],
        _ => Vec::new(),
    }
}

/// `gap` lies between the keyword and the values, which go on to `end`.
fn print(scan: &Scan, gap: Range<usize>, end: usize, file: Option<&str>) -> Vec<Edit> {
    let values = &scan.code[gap.end..end];
    let mut tail = if values.ends_with(',') { " end=' '".to_owned() } else { String::new() };
    if let Some(file) = file {
        tail += &format!("{}file={file}", if values.is_empty() { "" } else { ", " });
    }
    vec![(gap, "(".to_owned()), (end..end, tail + ")")]
}

/// `except KeyError, ValueError` is a slip of another kind, whose meaning is not ours to guess.
fn is_variable_name(text: &str) -> bool {
    text.starts_with(|first: char| first == '_' || first.is_lowercase()) && first_word(text) == text
}
