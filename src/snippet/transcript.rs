//! The code of a session at Python's or IPython's prompt. What the session printed becomes comments.

use std::sync::LazyLock;

use regex::Regex;

use super::scan::{Begins, Scan, first_word};

pub const NOTE: &str = "removed the prompts of a transcript, and made comments of its output";

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("valid")
}

static PROMPT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(?:>>>|In\s\[[\d *]*\]:)(?:\s|$)"));
static CONTINUATION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(?:\.{3,}:|\.\.\.)(?:\s|$)"));
static BANNER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^\s*(?:\S*\$ |I?Python \d|Type ["']|\[(?:GCC|Clang|MSC) |=+ RESTART)"#));

/// `None` if this is no transcript. An example in a docstring does not make it one.
pub fn code(text: &str) -> Option<String> {
    let scan = Scan::new(text);
    let first = scan.lines().position(|line| line.begins != Begins::InString && PROMPT.is_match(line.text))?;
    let mut lines = Vec::new();
    // The statement being typed, while it may go on.
    let mut typed: Option<String> = None;
    for (index, line) in text.split('\n').enumerate() {
        let code = match (PROMPT.find(line), &typed) {
            (Some(prompt), _) if index >= first => {
                typed = Some(String::new());
                Some(&line[prompt.end()..])
            }
            _ if index < first => (!BANNER.is_match(line)).then_some(line),
            (_, Some(_)) if let Some(prompt) = CONTINUATION.find(line) => Some(&line[prompt.end()..]),
            (_, Some(so_far)) => goes_on(so_far, line).then_some(line),
            (_, None) => None,
        };
        typed = typed.zip(code).map(|(so_far, code)| so_far + code + "\n");
        lines.push(match code {
            Some(code) => code.to_owned(),
            None if line.trim().is_empty() => String::new(),
            None => format!("# {}", line.trim_end()),
        });
    }
    Some(lines.join("\n"))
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
    let is_clause = ["elif", "else", "except", "finally"].contains(&first_word(line)) && line.contains(':');
    let is_cell = so_far.trim().is_empty();
    unfinished || is_cell || (in_block && (is_clause || line.starts_with([' ', '\t'])))
}
