//! The code of a session at Python's or IPython's prompt. What the session printed becomes comments.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::automagics::{automagic, shadowed_magics};
use super::scan::{Begins, CLAUSES, Scan, first_word};
use super::shown_errors::ShownError;
use super::{Snippet, pattern, traceback};

pub const NOTE: &str = "removed the prompts of a transcript, and made comments of its output";

static PROMPT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(?:>>>|In\s\[[\d *]*\]:)(?:\s|$)"));
static CONTINUATION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(?:\.{3,}:|\.\.\.)(?:\s|$)"));
static BANNER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^\s*(?:\S*\$ |I?Python \d|Type ["']|\[(?:GCC|Clang|MSC) |=+ RESTART)"#));

pub struct Session {
    pub code: String,
    pub errors: Vec<ShownError>,
}

/// Whether the text opens as a transcript does. One may also have code before its first prompt.
pub fn is_one(text: &str) -> bool {
    let is_preamble = |line: &&str| line.trim().is_empty() || line.trim().starts_with('#') || BANNER.is_match(line);
    text.lines().find(|line| !is_preamble(line)).is_some_and(|line| PROMPT.is_match(line))
}

/// `None` if this is no transcript.
pub fn code(text: &Snippet) -> Option<Snippet> {
    let Session { code, errors } = session(&text.source, 1)?;
    Some(text.changed(code, NOTE)?.going_on_after(&errors))
}

/// `None` if this is no transcript. An example in a docstring does not make it one. Its first line has this `number`.
pub fn session(text: &str, number: u32) -> Option<Session> {
    let scan = Scan::new(text);
    let first = scan.lines().position(|line| line.begins != Begins::InString && PROMPT.is_match(line.text))?;
    let (mut lines, mut entries) = (Vec::new(), Vec::new());
    // The statement being typed, while it may go on.
    let mut typed: Option<String> = None;
    for ((index, line), number) in text.split('\n').enumerate().zip(number..) {
        let code = match (PROMPT.find(line), &typed) {
            (Some(prompt), _) if index >= first => {
                typed = Some(String::new());
                entries.push(Entry {
                    lines: number..number,
                    is_ipython: !prompt.as_str().contains(">>>"),
                    output: Vec::new(),
                });
                Some(&line[prompt.end()..])
            }
            _ if index < first => (!BANNER.is_match(line)).then_some(line),
            (_, Some(_)) if let Some(prompt) = CONTINUATION.find(line) => Some(&line[prompt.end()..]),
            (_, Some(so_far)) => (goes_on(so_far, line) && !traceback::begins(line)).then_some(line),
            (_, None) => None,
        };
        typed = typed.zip(code).map(|(so_far, code)| so_far + code + "\n");
        match (entries.last_mut(), code) {
            (Some(entry), Some(_)) => entry.lines.end = number + 1,
            (Some(entry), None) => entry.output.push(line),
            (None, _) => {}
        }
        lines.push(match code {
            Some(code) => code.to_owned(),
            None if line.trim().is_empty() => String::new(),
            None => format!("# {}", line.trim_end()),
        });
    }
    let shadowed = shadowed_magics(&lines.join("\n"));
    for entry in entries.iter().filter(|entry| entry.is_ipython && entry.lines.len() == 1) {
        let line = &mut lines[(entry.lines.start - number) as usize];
        if automagic(line).is_some_and(|name| !shadowed.contains(name)) {
            line.insert(0, '%');
        }
    }
    let error =
        |Entry { lines, output, .. }| Some(ShownError { lines, class: traceback::class_in(&output)?.to_owned() });
    Some(Session { code: lines.join("\n"), errors: entries.into_iter().filter_map(error).collect() })
}

/// What was typed at one prompt, and what that printed.
struct Entry<'a> {
    lines: Range<u32>,
    is_ipython: bool,
    output: Vec<&'a str>,
}

/// IDLE and Jupyter show no prompt on a statement's later lines.
fn goes_on(so_far: &str, line: &str) -> bool {
    // Nobody types this much at a prompt, and scanning it again for each line would be slow.
    if so_far.len() > 10_000 {
        return line.starts_with([' ', '\t']);
    }
    let scan = Scan::new(so_far);
    let statements = scan.statements();
    let unfinished = scan.lines().last().is_some_and(|next| next.begins != Begins::Afresh);
    let in_block = statements.iter().any(|it| it.opens_block()) && !so_far.ends_with("\n\n");
    let is_clause = CLAUSES.contains(&first_word(line)) && line.contains(':');
    let is_cell = so_far.trim().is_empty();
    unfinished || is_cell || (in_block && (is_clause || line.starts_with([' ', '\t'])))
}
