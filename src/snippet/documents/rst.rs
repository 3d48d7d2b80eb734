//! The blocks of reStructuredText: literal blocks, doctest blocks, and the bodies of directives for code.

use std::sync::LazyLock;

use regex::Regex;

use super::Block;
use super::lines::{depth, is_blank, outdented};
use super::marks::Mark;
use crate::snippet::pattern;
use crate::snippet::scan::columns;

const TAB: usize = 8;

/// What comes before the text of a line: its margin, and the bullets of the items that begin on it.
static LEAD: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(?:(?:[-*+•]|\(?(?:\d+|#)[.)])\s+)*"));
static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\.\.\s+([\w:.+-]+?) ?::(\s.*|)$"));
/// Whatever else begins with `..`, but for a target, a footnote and a substitution.
static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\.\.(?:$|\s+[^_\[|\s])"));

/// In order. `first` is the number of the text's first line.
pub fn blocks(text: &str, first: u32) -> Vec<Block> {
    let lines: Vec<&str> = text.lines().collect();
    let (mut blocks, mut next) = (Vec::new(), 0);
    // What `.. highlight::` has made of the blocks with no mark.
    let mut unmarked = Mark::Absent;
    while let Some(line) = lines.get(next) {
        let (lead, text) = line.split_at(LEAD.find(line).map_or(0, |it| it.end()));
        let (column, text) = (columns(lead, TAB), text.trim_end());
        next += 1;
        let (below, number) = (&lines[next..], first + next as u32);
        let block = |lines: &[&str], mark| Block::new(number, at_the_margin(lines), mark);
        let directive = DIRECTIVE.captures(text).map(|found| found.extract().1);
        let (body, block) = match directive {
            Some(["highlight", language]) => {
                let is_python = matches!(Mark::of_language(language), Mark::Python | Mark::Cell | Mark::Absent);
                unmarked = if is_python { Mark::Absent } else { Mark::Quotation };
                continue;
            }
            Some([name, argument]) if let Some(mark) = Mark::of_directive(name, argument) => {
                let body = deeper_than(column, below);
                (body, block(body, if mark == Mark::Absent { unmarked } else { mark }).without_options())
            }
            Some([_, argument]) if !argument.ends_with("::") => continue,
            None if text.starts_with(">>>") => {
                let body = &below[..below.iter().take_while(|line| !is_blank(line)).count()];
                let rest = body.iter().map(|line| format!("\n{}", outdented(line, column, TAB)));
                (body, Block::new(number - 1, text.to_owned() + &rest.collect::<String>(), Mark::Python))
            }
            // After a lone `..` and a blank line comes a quotation, and no comment.
            None if COMMENT.is_match(text) && (text != ".." || below.first().is_some_and(|it| !is_blank(it))) => {
                let body = deeper_than(column, below);
                (body, block(body, Mark::Quotation))
            }
            _ if text.ends_with("::") && !text.starts_with(":::") => {
                // The text after `.. note:: Thus::` or `:param a: Thus::` goes on further in than that line.
                let first_depth = below.iter().find(|line| !is_blank(line)).map_or(0, |line| depth(line, TAB));
                let hangs = text.starts_with("..") || (text.starts_with(':') && text.contains(": "));
                let body = deeper_than(if hangs { column.max(first_depth.saturating_sub(1)) } else { column }, below);
                (body, block(body, unmarked))
            }
            _ => continue,
        };
        next += body.len();
        blocks.push(block.trimmed());
    }
    blocks
}

fn deeper_than<'s, 'a>(column: usize, lines: &'s [&'a str]) -> &'s [&'a str] {
    &lines[..lines.iter().take_while(|line| is_blank(line) || depth(line, TAB) > column).count()]
}

fn at_the_margin(lines: &[&str]) -> String {
    let margin = lines.iter().filter(|line| !is_blank(line)).map(|line| depth(line, TAB)).min().unwrap_or(0);
    lines.iter().map(|line| outdented(line, margin, TAB) + "\n").collect()
}

impl Block {
    /// Without the blank lines that set it apart.
    fn trimmed(self) -> Self {
        let text = self.text.trim_start_matches('\n');
        Self { line: self.line + (self.text.len() - text.len()) as u32, text: text.trim_end().to_owned(), ..self }
    }
}
