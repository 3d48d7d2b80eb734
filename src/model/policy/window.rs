//! As much of a snippet as a prompt has room for.

use std::collections::BTreeSet;

use crate::analysis::Outline;
use crate::python::Tree;
use crate::search::SearchState;

/// In characters. The rest of a longer line is data, or was not written by a person.
pub const LONGEST_LINE: usize = 160;

/// The snippet without comments, docstrings and blank lines. If that is still more than `room` characters, only the
/// lines nearest to `focus` and the headers that they are under, with `...` for each gap.
pub fn window(source: &str, outline: &Outline, focus: &[u32], room: usize) -> String {
    let lines = code_lines(source);
    let headers: BTreeSet<u32> = focus.iter().flat_map(|&line| outline.enclosing(line)).collect();
    let distance = |line: u32| {
        // The first line in focus is the one in hand, so the later ones count as further off.
        let nearest = (0..).zip(focus).map(|(rank, &at)| line.abs_diff(at) + rank).min().unwrap_or(line);
        if headers.contains(&line) { nearest.min(1) } else { nearest }
    };
    let mut nearest_first: Vec<_> = lines.iter().collect();
    nearest_first.sort_by_key(|(line, _)| distance(*line));
    let mut used = 0;
    let fitting = nearest_first.into_iter().take_while(|(_, text)| {
        let is_first = used == 0;
        used += text.len() + 1;
        is_first || used <= room
    });
    let kept: BTreeSet<u32> = fitting.map(|(line, _)| *line).collect();
    let mut shown: Vec<String> = Vec::new();
    for (line, text) in &lines {
        match kept.contains(line) {
            true => shown.push(format!("{line}| {text}")),
            false if shown.last().is_some_and(|last| last == "...") => {}
            false => shown.push("...".to_owned()),
        }
    }
    shown.join("\n")
}

fn code_lines(source: &str) -> Vec<(u32, String)> {
    let tree = Tree::parse(source);
    let statements = tree.root().descendants().into_iter().filter(|node| node.is("expression_statement"));
    let docstrings =
        statements.filter(|it| it.first().is_some_and(|only| only.is("string")) && it.children().len() == 1);
    let prose: BTreeSet<u32> = docstrings.flat_map(|node| node.line()..=node.span().end.0).collect();
    let is_code = |(line, text): &(u32, &str)| {
        !prose.contains(line) && !text.trim().is_empty() && !text.trim_start().starts_with('#')
    };
    (1..).zip(source.lines()).filter(is_code).map(|(line, text)| (line, clip(text, LONGEST_LINE))).collect()
}

/// A statement on one line, without the blocks under it.
pub fn code_at(state: &SearchState, line: u32) -> String {
    let last = state.outline.statements.get(&line).map_or(line, |statement| statement.last_line);
    let lines = (1..).zip(state.source.lines()).filter(|(number, _)| (line..=last).contains(number));
    let code = lines.map(|(_, text)| text.trim()).filter(|text| !text.starts_with('#'));
    clip(&code.collect::<Vec<_>>().join(" "), LONGEST_LINE)
}

pub fn clip(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.trim_end().to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_is_left_out_and_the_numbers_stay() {
        let source = "# A note\n'''Two\nlines'''\n\nprint(a)\n";
        assert_eq!(window(source, &Outline::read(source), &[5], 100), "5| print(a)");
    }

    #[test]
    fn a_long_snippet_keeps_the_focus_and_its_headers() {
        let body: String = (2..200).map(|line| format!("    n = {line}\n")).collect();
        let source = format!("if ready:\n{body}");
        let shown = window(&source, &Outline::read(&source), &[150], 50);
        assert_eq!(shown, "1| if ready:\n...\n149|     n = 149\n150|     n = 150\n151|     n = 151\n...");
    }
}
