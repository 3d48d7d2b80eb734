//! The code in Markdown and in notebooks: one program, with every line where the document has it.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use serde::Deserialize;

use super::repairs::dedented;
use super::scan::{Begins, Scan};
use super::{Snippet, Unusable, encoding, transcript};

const PYTHON_TAGS: [&str; 8] = ["python", "py", "python3", "py3", "python2", "pycon", "ipython", "ipython3"];

/// The cell magics under which a cell is still Python.
const PYTHON_CELLS: [&str; 6] = ["time", "timeit", "capture", "prun", "python", "python3"];

struct Block {
    /// The line of the document on which its text begins.
    line: usize,
    text: String,
}

/// The blocks that are marked as Python or, if there are none, those that are not marked at all.
pub fn markdown(document: &Snippet) -> Option<Snippet> {
    let (mut marked, mut unmarked) = (Vec::new(), Vec::new());
    let (mut open, mut line, mut counted): (Option<(String, Option<Block>)>, _, _) = (None, 1, 0);
    for (event, bytes) in Parser::new(&document.source).into_offset_iter() {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(kind)), _) => open = Some((language(&kind), None)),
            (Event::Text(text), Some((_, block))) => {
                line += document.source.get(counted..bytes.start).unwrap_or_default().matches('\n').count();
                counted = counted.max(bytes.start);
                block.get_or_insert(Block { line, text: String::new() }).text += &text;
            }
            (Event::End(TagEnd::CodeBlock), _) => match open.take() {
                Some((tag, block)) if PYTHON_TAGS.contains(&tag.as_str()) => marked.extend(block),
                Some((tag, block)) if tag.is_empty() => unmarked.extend(block),
                _ => {}
            },
            _ => {}
        }
    }
    let blocks = if marked.is_empty() { unmarked } else { marked };
    (!blocks.is_empty()).then(|| joined(document, blocks, "took the blocks of Python out of Markdown"))
}

/// Text with no name to go by is Markdown if it has a fence where Python would have code.
pub fn pasted_markdown(text: &Snippet) -> Option<Snippet> {
    let is_fenced =
        || Scan::new(&text.source).lines().any(|it| it.begins != Begins::InString && it.text.starts_with("```"));
    (text.source.contains("```") && is_fenced()).then(|| markdown(text))?
}

fn language(kind: &CodeBlockKind) -> String {
    let CodeBlockKind::Fenced(info) = kind else { return String::new() };
    info.split(|letter: char| !letter.is_alphanumeric())
        .find(|word| !word.is_empty())
        .unwrap_or_default()
        .to_lowercase()
}

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Cell>,
    #[serde(default)]
    metadata: serde_json::Value,
}

#[derive(Deserialize)]
struct Cell {
    cell_type: String,
    source: Source,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Source {
    Lines(Vec<String>),
    Text(String),
}

pub fn is_notebook(text: &str) -> bool {
    text.trim_start().starts_with('{')
        && text.contains("\"nbformat\"")
        && serde_json::from_str::<Notebook>(text).is_ok()
}

/// Jupyter writes each line of a cell on a line of its own, and the code keeps those numbers. In a file that is laid
/// out in any other way, the cells simply follow one another.
pub fn notebook(document: &Snippet) -> Result<Snippet, Unusable> {
    let Notebook { cells, metadata } = serde_json::from_str(&document.source)
        .map_err(|error| Unusable::BadNotebook { cause: error.to_string(), line: Some(error.line().max(1) as u32) })?;
    let language =
        ["/kernelspec/language", "/language_info/name"].into_iter().find_map(|it| metadata.pointer(it)?.as_str());
    if let Some(other) = language.filter(|language| !language.to_lowercase().starts_with("python")) {
        return Err(Unusable::BadNotebook { cause: format!("its language is {other}"), line: None });
    }
    let file: Vec<&str> = document.source.lines().collect();
    let (mut blocks, mut next) = (Vec::new(), Some(0));
    for Cell { cell_type, source } in cells {
        let text = match source {
            Source::Lines(lines) => lines.concat(),
            Source::Text(text) => text,
        };
        if !text.is_empty() {
            let found = next.and_then(|from| position(&file, from, &text));
            next = found.map(|index| index + text.lines().count());
            if cell_type == "code" && is_python_cell(&text) {
                blocks.push(Block { line: found.unwrap_or(0) + 1, text: encoding::with_lf(&text) });
            }
        }
    }
    if next.is_some() {
        return Ok(joined(document, blocks, "took the code cells out of a notebook"));
    }
    blocks.iter_mut().for_each(|block| block.line = 1);
    Ok(joined(document, blocks, "took the code cells out of a notebook, and numbered their lines in order"))
}

/// The index of the line of the file that holds a cell's first line, if the others follow it one by one.
fn position(file: &[&str], from: usize, cell: &str) -> Option<usize> {
    let holds = |line: &str, text: &str| {
        serde_json::from_str::<String>(line.trim().trim_end_matches(',')).is_ok_and(|it| it == text)
    };
    (from + 1..file.len()).filter(|&index| file[index - 1].trim() == "\"source\": [").find(|&index| {
        cell.split_inclusive('\n').zip(index..).all(|(text, at)| file.get(at).is_some_and(|line| holds(line, text)))
    })
}

fn is_python_cell(text: &str) -> bool {
    let magic = text.trim_start().strip_prefix("%%").and_then(|rest| rest.split_whitespace().next());
    magic.is_none_or(|magic| PYTHON_CELLS.contains(&magic))
}

/// Each block at its line, or as soon after as there is room. Each may be a transcript, or be indented, by itself.
fn joined(document: &Snippet, blocks: Vec<Block>, note: &str) -> Snippet {
    let mut snippet = Snippet { source: String::new(), ..document.clone() }.noting(note);
    let mut next = 1;
    for Block { line, mut text } in blocks {
        if let Some(code) = transcript::code(&text) {
            (text, snippet) = (code, snippet.noting(transcript::NOTE));
        }
        snippet.source += &"\n".repeat(line.saturating_sub(next));
        next = next.max(line);
        for line in dedented(&text).lines() {
            snippet.source.extend([line, "\n"]);
            next += 1;
        }
    }
    snippet
}
