//! Whether a block with no mark is Python. Some blocks are neither plainly that nor plainly something else.

use std::sync::LazyLock;

use regex::Regex;

use crate::python::{Node, Tree};
use crate::snippet::repairs::{dedented, without_margin_marks};
use crate::snippet::{pattern, transcript};

/// How a session at a shell, a traceback, a file of settings, a page or a template begins.
static OTHER_START: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x)^(?: (?:\(\S+\)\ )? \S*[$>%]\  | [A-Z]:\\ | \./
        | Traceback\  | File\ " | \[[\w.:\ -]+\]$ | <[\w!?/] | \{[%{]
        | (?:pip3?|pipx|uv|conda|python[\d.]*|pytest|git|sudo|apt|apt-get|brew|cd|export|curl|docker|npm|make)
          \ +[^=\ ] )"#,
    )
});

/// Lines of pytest's reports, which quote Python, and of the languages with braces.
static OTHER_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^(?:E {3}|[=_]{5,} \w|\s*(?:function|var|let|const) \w+ ?[=(]|\s*(?:if|for|while) \(.*\) \{$)")
});

/// Lines that little but Python has. A block with one is Python, with a slip in it or a part left out.
static PYTHON_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?mx)^\s*(?: (?:async\ )?def\ \w+\( | class\ \w+(?:\(.*\))?: | import\ [\w.]+(?:\ as\ \w+)?$
        | from\ [\w.]+\ import\x20 | for\ [\w,\ ]+\ in\ .*:$ | with\ \S+\(.*:$ | print(?:\(|\ ["'])
        | [\w.]+\ =\ (?:[\w.]*\(|[\[{]) | \w+(?:\.\w+)+\( | (?:```+|~~~+)py )"#,
    )
});

/// A path, a list of names or some JSON parses as Python too, but does nothing.
fn acts(node: Node) -> bool {
    match node.kind() {
        "assignment" => node.field("right").is_some(),
        "call" | "augmented_assignment" | "await" | "yield" => true,
        kind => kind != "expression_statement" && (kind.ends_with("_statement") || kind.ends_with("_definition")),
    }
}

pub fn is_python(text: &str) -> bool {
    let text = dedented(&without_margin_marks(text).map_or_else(|| text.to_owned(), |(code, _)| code));
    let parses_and_acts = || {
        let tree = Tree::parse(&text);
        tree.is_sound() && tree.root().descendants().into_iter().any(acts)
    };
    transcript::is_one(&text) || (!is_plainly_other(&text) && (PYTHON_LINE.is_match(&text) || parses_and_acts()))
}

pub fn is_plainly_other(text: &str) -> bool {
    let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
    !transcript::is_one(text) && (first.is_none_or(|it| OTHER_START.is_match(it)) || OTHER_LINE.is_match(text))
}
