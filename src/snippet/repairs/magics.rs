//! IPython's `%magic`, `!shell` and `name?` lines.

use std::sync::LazyLock;

use regex::Regex;

use super::Case;
use crate::python::Tree;
use crate::snippet::automagics::automagic;
use crate::snippet::scan::{Begins, Line};
use crate::snippet::{Snippet, name_lines, pattern};

static MAGIC: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:(?:[\w, ]+=\s*)?(?:%%?[a-zA-Z]|![^=])|\?\??[\w.]+$|[\w.]+\?\??$|pip3? install )"));

/// These run the statement that follows them and their options.
static TIMED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^%?(?:time|timeit|prun)\s+(?:-[nrp]\s*\d+\s+|-[a-z]\s+)*"));

pub fn remove(case: &Case) -> Option<Snippet> {
    let (mut edits, mut numbers, mut is_continued) = (Vec::new(), Vec::new(), false);
    for line in case.scan.lines() {
        if !is_continued && !is_magic(line) {
            continue;
        }
        let start = line.start + line.margin().len();
        let timed = TIMED.find(&line.text[line.margin().len()..]).filter(|_| !is_continued);
        numbers.extend((!is_continued).then_some(line.number));
        edits.push(timed.map_or((start..start, "# ".to_owned()), |it| (start..start + it.end(), String::new())));
        is_continued = timed.is_none() && line.text.trim_end().ends_with('\\');
    }
    case.snippet
        .changed(case.scan.edited(edits), format!("left out the magics and shell commands on {}", name_lines(&numbers)))
}

fn is_magic(line: Line) -> bool {
    let (code, text) = (line.code.trim(), line.text.trim());
    // `time if fast else (` goes on below.
    let is_no_python = || !code.ends_with(['(', '[', '{', ',']) && !Tree::parse(text).is_sound();
    line.begins == Begins::Afresh && (MAGIC.is_match(code) || (automagic(text).is_some() && is_no_python()))
}
