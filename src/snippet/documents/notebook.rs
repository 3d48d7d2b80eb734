//! The code cells of a Jupyter notebook.

use serde::Deserialize;

use super::marks::Mark;
use super::{Block, joined};
use crate::snippet::{Snippet, Unusable, encoding};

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
    #[serde(default)]
    outputs: Vec<Output>,
}

#[derive(Deserialize)]
struct Output {
    /// The class of the exception, if this is one.
    ename: Option<String>,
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
    for Cell { cell_type, source, outputs } in cells {
        let text = match source {
            Source::Lines(lines) => lines.concat(),
            Source::Text(text) => text,
        };
        if !text.is_empty() {
            let found = next.and_then(|from| position(&file, from, &text));
            next = found.map(|index| index + text.lines().count());
            if cell_type == "code" {
                let (line, raises) = (found.unwrap_or(0) as u32 + 1, outputs.into_iter().find_map(|it| it.ename));
                blocks.push(Block { line, text: encoding::with_lf(&text), mark: Mark::Cell, raises });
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
