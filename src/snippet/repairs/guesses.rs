//! A block of a document that was only guessed to be Python. When no repair helps, the guess was wrong.

use super::Case;
use crate::snippet::Snippet;

/// Unless it is all the code there is, when CPython's complaint is the most useful thing to say.
pub fn withdraw(case: &Case) -> Option<Snippet> {
    let line = case.complaint.line?;
    let block = case.snippet.guessed.iter().find(|lines| lines.contains(&line))?;
    let (own, others): (Vec<_>, Vec<_>) = case.scan.lines().partition(|line| block.contains(&line.number));
    let is_code = |text: &str| !text.trim().is_empty() && !text.trim().starts_with('#');
    let blanked = || case.scan.edited(own.iter().map(|line| (line.start..line.start + line.text.len(), String::new())));
    let note = format!("left out the block from line {}, which is not valid Python on line {line}", block.start);
    case.snippet.changed(others.iter().any(|line| is_code(line.text)).then(blanked)?, note)
}
