//! `...` for "and so on", where Python cannot take it for the value `Ellipsis`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::Case;
use crate::snippet::scan::{Edit, Statement, first_word};
use crate::snippet::{Snippet, name_lines, pattern};

static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.{3,}|…|\*\*|[=!<>:]=|[()\[\]{}:=*]"));
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:async\s+)?def\s+\w+\s*(?:\[.*\])?$"));

/// Beside one of these, `...` is an operand.
const OPERATORS: [&str; 11] = ["if", "else", "for", "in", "is", "and", "or", "not", "yield", "await", "return"];

/// What is inside a pair of brackets.
#[derive(Default)]
struct Items {
    opener: u8,
    are_parameters: bool,
    /// Whether one is `key: value`, `name=value` or `**more`.
    has_named: bool,
    has_star: bool,
    has_two_stars: bool,
    /// Each `...` among them, and whether a named one comes before it.
    dots: Vec<(Range<usize>, bool)>,
}

pub fn remove(case: &Case) -> Option<Snippet> {
    let (mut edits, mut lines) = (Vec::new(), Vec::new());
    for statement in case.scan.statements().iter().filter(|it| it.code.contains("...") || it.code.contains('…')) {
        let (mut line, mut counted) = (statement.line, 0);
        for (bytes, new) in of_statement(statement) {
            line += statement.code[counted..bytes.start].matches('\n').count() as u32;
            counted = bytes.start;
            lines.push(line);
            edits.push((statement.bytes.start + bytes.start..statement.bytes.start + bytes.end, new));
        }
    }
    lines.dedup();
    case.snippet
        .changed(case.scan.edited(edits), format!("took `...` for something left out on {}", name_lines(&lines)))
}

/// In order, by offsets in the statement.
fn of_statement(statement: &Statement) -> Vec<Edit> {
    let (code, is_import) = (statement.code, matches!(statement.keyword(), "from" | "import"));
    let (mut open, mut closed) = (vec![Items::default()], Vec::new());
    for token in TOKEN.find_iter(code) {
        let is_outermost = open.len() == 1;
        let Some(items) = open.last_mut() else { break };
        let begins_item = || code[..token.start()].trim_end().ends_with([',', '(', '{']);
        match token.as_str() {
            opener @ ("(" | "[" | "{") => {
                // Only the brackets of type parameters can come before them.
                let are_parameters =
                    is_outermost && closed.len() < 2 && opener == "(" && DEFINITION.is_match(&code[..token.start()]);
                open.push(Items { opener: opener.as_bytes()[0], are_parameters, ..Items::default() });
            }
            ")" | "]" | "}" if !is_outermost => closed.extend(open.pop()),
            ":" => items.has_named |= items.opener == b'{',
            "=" => items.has_named |= items.opener == b'(',
            "*" => items.has_star |= begins_item(),
            "**" if begins_item() => (items.has_named, items.has_two_stars) = (true, true),
            dots if dots.starts_with(['.', '…']) => items.dots.push((token.range(), items.has_named)),
            _ => {}
        }
    }
    let all = closed.iter().chain(&open).flat_map(|items| items.dots.iter().map(move |dots| (items, dots)));
    let mut edits = Vec::from_iter(all.filter_map(|(items, (dots, follows_named))| {
        let is_refused =
            is_import || items.are_parameters || if items.opener == b'{' { items.has_named } else { *follows_named };
        let respelled = || (&code[dots.clone()] == "…").then(|| (dots.clone(), "...".to_owned()));
        (items.opener != 0 || is_import)
            .then(|| items.without(code, dots.clone(), is_refused))
            .flatten()
            .or_else(respelled)
    }));
    edits.sort_by_key(|(bytes, _)| bytes.start);
    edits
}

impl Items {
    /// The edit for these `dots`, unless they are a value. `is_refused` if that could not be an item here.
    fn without(&self, code: &str, dots: Range<usize>, is_refused: bool) -> Option<Edit> {
        let (before, after) = (code[..dots.start].trim_end(), code[dots.end..].trim_start());
        let is_operand = |word: &str| OPERATORS.contains(&word);
        let follows_separator = before.ends_with([',', '(', '[', '{']);
        let follows_item = before.ends_with(|it: char| it.is_alphanumeric() || "_'\")]}".contains(it))
            && !is_operand(before.rsplit(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default());
        let is_last = after.trim_start_matches(',').trim_start().starts_with([')', ']', '}']) || after.is_empty();
        let precedes_item = after.starts_with(|it: char| it.is_alphanumeric() || "_'\"([{*".contains(it))
            && !is_operand(first_word(after));
        let is_item = follows_separator && (is_last || after.starts_with(','));
        if self.opener == 0 {
            // `from a import b, ...`
            return (before.ends_with(',') && is_last)
                .then(|| (before.len() - 1..dots.end, String::new()))
                .filter(|(bytes, _)| !code[bytes.clone()].contains('\n'));
        }
        if !((is_item && is_refused) || follows_item || (follows_separator && precedes_item)) {
            return None;
        }
        let comma = code[dots.end..].trim_start_matches(' ').strip_prefix(',');
        let end = comma.map_or(dots.end, |rest| code.len() - rest.len());
        // A function with more parameters takes more arguments.
        let more = match (self.are_parameters && is_last && !self.has_two_stars, self.has_star) {
            (true, false) => "*_args, **_kwargs",
            (true, true) => "**_kwargs",
            (false, _) => "",
        };
        Some((dots.start..end, format!("{}{more}", if follows_item { "," } else { "" })))
    }
}
