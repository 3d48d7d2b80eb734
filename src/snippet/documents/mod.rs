//! The code in a document: one program, with every line where the document has it.

mod cells;
mod guess;
mod lines;
mod markdown;
mod marks;
mod notebook;
mod rst;

use std::sync::LazyLock;

use regex::Regex;

pub use notebook::{is_notebook, notebook};

use super::repairs::{dedented, without_margin_marks};
use super::scan::{Begins, Scan, brackets_match};
use super::shown_errors::ShownError;
use super::{Snippet, pattern, transcript};
use marks::Mark;

/// How Sphinx, MyST and the extensions of MkDocs take a block from a file of Python.
static INCLUSION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\s*(?:\{[*!]|-+8<-+ |\.\. literalinclude::|[`:]{3,}\{literalinclude\}).*\.py\b"));

/// Lines that only a document has, and no Python outside its strings.
static FENCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(?:```|:::+\{)"));
static RST_OPENER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*\.\. [\w-]+::|^[A-Z].*::\s*$"));

struct Block {
    /// The line of the document on which its text begins.
    line: u32,
    text: String,
    mark: Mark,
    /// The exception with which the document says that it ends.
    raises: Option<String>,
}

impl Block {
    fn new(line: u32, text: String, mark: Mark) -> Self {
        Self { line, text, mark, raises: None }
    }

    fn is_surely_python(&self) -> bool {
        matches!(self.mark, Mark::Python | Mark::Cell)
    }
}

/// The blocks that are marked as Python. Those with no mark are mostly output beside them, and only otherwise the code.
pub fn markdown(document: &Snippet) -> Option<Snippet> {
    let blocks = markdown::blocks(&document.source);
    let is_wanted: fn(&str) -> bool = if blocks.iter().any(Block::is_surely_python) {
        transcript::is_one
    } else if blocks.iter().any(|it| it.mark == Mark::Absent && guess::is_python(&it.text)) {
        guess::is_python
    } else {
        |text| !guess::is_plainly_other(text)
    };
    chosen(document, blocks, is_wanted, "took the blocks of Python out of Markdown")
}

/// Sphinx takes a block with no mark for Python, if it reads as that.
pub fn rst(document: &Snippet) -> Option<Snippet> {
    let blocks = rst::blocks(&document.source, 1);
    chosen(document, blocks, guess::is_python, "took the blocks of Python out of reStructuredText")
}

/// Text with no name to go by is a document if it has the markup of one where Python would have code.
pub fn pasted(text: &Snippet) -> Option<Snippet> {
    if !text.source.contains("```") && !text.source.contains("::") {
        return None;
    }
    let scan = Scan::new(&text.source);
    let is_fenced = scan.lines().any(|it| it.begins != Begins::InString && FENCE.is_match(it.text));
    let is_rst =
        scan.lines().any(|it| it.begins == Begins::Afresh && RST_OPENER.is_match(it.code) && brackets_match(it.code));
    match (is_fenced, is_rst) {
        (true, _) => markdown(text),
        (_, true) if !transcript::is_one(&text.source) => rst(text),
        _ => None,
    }
}

/// `is_wanted` decides on the blocks with no mark. Whatever is left out and may be Python gets a note.
fn chosen(document: &Snippet, blocks: Vec<Block>, is_wanted: impl Fn(&str) -> bool, note: &str) -> Option<Snippet> {
    let (mut taken, mut unmarked, mut unlike) = (Vec::new(), Vec::new(), Vec::new());
    for mut block in blocks.into_iter().filter(|it| it.mark != Mark::Other) {
        let own = block.text.lines().map(|line| if INCLUSION.is_match(line) { "" } else { line });
        block.text = own.flat_map(|line| [line, "\n"]).collect();
        match block.mark {
            _ if block.text.trim().is_empty() => {}
            _ if block.is_surely_python() => taken.push(block),
            Mark::Absent if is_wanted(&block.text) => taken.push(block),
            _ if guess::is_python(&block.text) => unmarked.push(block.line),
            Mark::Absent if !guess::is_plainly_other(&block.text) => unlike.push(block.line),
            _ => {}
        }
    }
    let inclusions = (1..).zip(document.source.lines()).filter(|(_, line)| INCLUSION.is_match(line));
    let inclusions: Vec<u32> = inclusions.map(|(number, _)| number).collect();
    let snippet = (!taken.is_empty()).then(|| joined(document, taken, note))?;
    let snippet = snippet.noting_lines("left out what may be Python but is not marked as that, from", &unmarked);
    let snippet = snippet.noting_lines("left out what does not read as Python, from", &unlike);
    Some(snippet.noting_lines("left out the code that is included from other files on", &inclusions))
}

/// Each block at its line, or as soon after as there is room. Each may be a transcript, or be indented, by itself.
fn joined(document: &Snippet, mut blocks: Vec<Block>, note: &str) -> Snippet {
    let mut snippet = Snippet { source: String::new(), ..document.clone() }.noting(note);
    let mut next = 1;
    for block in &mut blocks {
        block.line = block.line.max(next);
        next = block.line + block.text.lines().count() as u32;
    }
    snippet = cells::translate(&mut blocks, snippet);
    let (mut errors, mut next) = (Vec::new(), 1);
    for Block { line, mut text, mark, raises } in blocks {
        if let Some((code, note)) = without_margin_marks(&text) {
            (text, snippet) = (code, snippet.noting(note));
        }
        if let Some(session) = transcript::session(&text, line) {
            (text, snippet) = (session.code, snippet.noting(transcript::NOTE));
            errors.extend(session.errors);
        }
        snippet.source += &"\n".repeat(line.saturating_sub(next) as usize);
        next = next.max(line);
        for line in dedented(&text).lines() {
            snippet.source.extend([line, "\n"]);
            next += 1;
        }
        snippet.guessed.extend((mark == Mark::Absent).then_some(line..next));
        errors.extend(raises.map(|class| ShownError { lines: line..next, class }));
    }
    snippet.going_on_after(&errors)
}
