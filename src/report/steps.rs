//! The agents' steps, from a search's trajectory.

use serde_json::Value;

use super::page::{BAD, FAINT, GOOD, PLAIN, Page, STRONG};
use crate::schema::Report;

/// How many rows of one action's code are shown.
const MOST_ROWS: usize = 6;

pub fn steps(report: &Report, width: Option<usize>) -> String {
    let mut page = Page::new(width);
    let mut agent = String::new();
    for turn in &report.trajectory {
        let author = format!("{} agent, {}", text(&turn["stage"]), text(&turn["policy"]));
        if author != agent {
            page.clipped(&[], STRONG, &author);
            agent = author;
        }
        step(&mut page, turn);
    }
    if !report.trajectory.is_empty() {
        page.blank();
    }
    page.finish()
}

fn step(page: &mut Page, turn: &Value) {
    let number = format!("{:>4} ", turn["step"].to_string());
    let indent = [(PLAIN, "     ")];
    let arguments = turn["action"].as_object().into_iter().flatten().filter(|(name, _)| *name != "action");
    let arguments: Vec<String> = arguments.map(|(_, value)| text(value)).filter(|it| !it.is_empty()).collect();
    let name = text(&turn["action"]["action"]);
    if arguments.iter().any(|argument| argument.contains('\n')) {
        page.clipped(&[(FAINT, &number)], PLAIN, &name);
        let rows: Vec<&str> = arguments.iter().flat_map(|argument| argument.lines()).collect();
        // A prefix starts with its helpers and ends with its values.
        let hidden = rows.len().saturating_sub(MOST_ROWS);
        for row in (hidden > 0).then_some("...").into_iter().chain(rows[hidden..].iter().copied()) {
            page.clipped(&[(FAINT, "     | ")], PLAIN, row);
        }
    } else {
        page.clipped(&[(FAINT, &number)], PLAIN, &format!("{name}({})", arguments.join(", ")));
    }
    for call in turn["calls"].as_array().into_iter().flatten() {
        page.clipped(&indent, FAINT, &exchange(call));
    }
    match (turn["gained"].as_u64().unwrap_or(0), &turn["result"]) {
        (0, result) if result["refused"].is_string() => {
            page.prose(&indent, BAD, &format!("refused: {}", text(&result["refused"])));
        }
        (0, result) if result["outcome"]["type"].is_string() => {
            let outcome = &result["outcome"];
            page.clipped(&indent, FAINT, &format!("raised {}: {}", text(&outcome["type"]), text(&outcome["message"])));
        }
        (0, _) => {}
        (1, _) => page.clipped(&indent, GOOD, "gained 1 line"),
        (lines, _) => page.clipped(&indent, GOOD, &format!("gained {lines} lines")),
    }
}

/// An agent's thought, or the end of the question that it answered.
fn exchange(call: &Value) -> String {
    match call["messages"].as_array().and_then(|messages| messages.last()) {
        Some(reply) => text(&reply["content"]).lines().next().unwrap_or_default().replacen("Thought:", "thought:", 1),
        None => format!("asked: {}", text(&call["prompt"]).lines().rfind(|line| *line != "```").unwrap_or_default()),
    }
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
