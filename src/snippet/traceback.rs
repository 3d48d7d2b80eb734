//! Tracebacks, as Python and IPython print them and as people paste them beside their code.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::scan::{Begins, COMPOUND, Line, Scan, first_word, margin_of};
use super::{Snippet, pattern};
use crate::python::Tree;

/// A syntax error has no heading, and begins with its file.
static START: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x)^\s*(?: (?:[\w.]+\s+|\+\ Exception\ Group\ )? Traceback\ \(most\ recent\ call\ last\)
        | (?:File\ ".*"|Cell\ In\ ?\[\d+\]),\ line\ \d )"#,
    )
});
static EXCEPTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^((?:[\w<>]+\.)*[A-Za-z_]\w*)(?::(?:\s.*)?)?$"));
/// What a doctest or a book may show in place of the whole traceback.
static LONE_EXCEPTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*([\w.]*(?:Error|Exception)): "));
/// What is printed around one.
static FRAMING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^\s*(?:-{20,}$|During handling of the above|The above exception was|Process finished with exit code)")
});
/// The command that was run, or words such as "I get this error:". All from there on is output.
static INTRODUCTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)^(?: (?:\(\S+\)\ )? (?:\S*[$%]|(?:PS\ )?[A-Z]:\\.*>) \ ?\S*py
        | (?i:[\w\ ,']* \b(?:output|error|result|traceback|get|gives)\b [\w\ ,']*) :\s*$ )",
    )
});

/// How many lines a program may have printed between its introduction and its traceback.
const MOST_OUTPUT: usize = 30;

pub fn begins(line: &str) -> bool {
    START.is_match(line)
}

/// The class of the exception with which this output ends.
pub fn class_in<'a>(output: &[&'a str]) -> Option<&'a str> {
    let class = |pattern: &Regex, line: &'a str| Some(pattern.captures(line.trim())?.get(1)?.as_str());
    match output.iter().rposition(|line| begins(line)) {
        Some(start) => class(&EXCEPTION, output[start + last_line(&output[start..])?]),
        None => class(&LONE_EXCEPTION, output.first()?),
    }
}

/// The index of the line that names the exception. The code that a traceback quotes is further in.
fn last_line(traceback: &[&str]) -> Option<usize> {
    let margin = margin_of(traceback.first()?).len();
    traceback.iter().position(|line| margin_of(line).len() <= margin && EXCEPTION.is_match(line.trim()))
}

pub fn commented_out(snippet: &Snippet, scan: &Scan) -> Option<Snippet> {
    let lines: Vec<Line> = scan.lines().collect();
    let texts: Vec<&str> = lines.iter().map(|line| line.text).collect();
    let (mut found, mut next): (Vec<Range<usize>>, _) = (Vec::new(), 0);
    while let Some(start) = (next..lines.len()).find(|&at| lines[at].begins != Begins::InString && begins(texts[at])) {
        let introduction = (next.max(start.saturating_sub(MOST_OUTPUT))..start).rfind(|&at| introduces(&lines, at));
        next = start + length(&texts[start..]);
        found.push(introduction.unwrap_or(start)..next);
    }
    let first = lines.get(found.first()?.start)?.number;
    let framing = lines.iter().filter(|line| line.begins != Begins::InString && FRAMING.is_match(line.text));
    let output = found.into_iter().flat_map(|range| &lines[range]).chain(framing);
    let edits = output.filter(|line| !line.text.trim().is_empty()).map(|line| {
        let bytes = line.start..line.start + line.text.len();
        (bytes, format!("# {}", line.text))
    });
    snippet.changed(scan.edited(edits), format!("made comments of the traceback that begins on line {first}"))
}

fn introduces(lines: &[Line], at: usize) -> bool {
    let line = lines[at];
    let follows_code = || lines[..at].iter().any(|it| !it.code.trim().is_empty());
    line.begins == Begins::Afresh
        && INTRODUCTION.is_match(line.text)
        && !COMPOUND.contains(&first_word(line.text))
        && follows_code()
}

/// How many of these lines the traceback at their start has.
fn length(lines: &[&str]) -> usize {
    let margin = margin_of(lines[0]).len();
    let is_further_in = |line: &str| margin_of(line).len() > margin;
    let before_the_next = lines.iter().skip(1).position(|line| begins(line) && !is_further_in(line));
    let own = &lines[..before_the_next.map_or(lines.len(), |at| at + 1)];
    // IPython points at a line with `---->`.
    let is_quoted = |line: &&&str| is_further_in(line) || line.trim_start_matches('-').starts_with("> ");
    let Some(last) = last_line(own) else { return 1 + own[1..].iter().take_while(is_quoted).count() };
    // A message may have more lines, and code may follow with no gap.
    let rest = Vec::from_iter(own[last + 1..].iter().copied().take_while(|line| !line.trim().is_empty()));
    last + 1 + if Tree::parse(&rest.join("\n")).is_sound() { 0 } else { rest.len() }
}
