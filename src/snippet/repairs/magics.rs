//! IPython's `%magic`, `!shell` and `name?` lines.

use std::sync::LazyLock;

use regex::Regex;

use super::Case;
use crate::snippet::scan::{Begins, Edit, Line};
use crate::snippet::{Snippet, name_lines};

static MAGIC: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:(?:[\w, ]+=\s*)?(?:%%?[a-zA-Z]|![^=])|\?\??[\w.]+$|[\w.]+\?\??$|%?pip3? install )").expect("valid")
});

/// These run the statement that follows them and their options.
static TIMED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^%(?:time|timeit|prun)\s+(?:-[nrp]\s*\d+\s+|-[a-z]\s+)*").expect("valid"));

pub fn remove(case: &Case) -> Option<Snippet> {
    let magics: Vec<Line> =
        case.scan.lines().filter(|line| line.begins == Begins::Afresh && MAGIC.is_match(line.code.trim())).collect();
    let lines: Vec<u32> = magics.iter().map(|line| line.number).collect();
    let edits = magics.iter().map(|line| -> Edit {
        let start = line.start + line.margin().len();
        match TIMED.find(&line.text[line.margin().len()..]) {
            Some(magic) => (start..start + magic.end(), String::new()),
            None => (start..start, "# ".to_owned()),
        }
    });
    case.snippet
        .changed(case.scan.edited(edits), format!("left out the magics and shell commands on {}", name_lines(&lines)))
}
