//! A digest as a comment on a pull request.
//!
//! All that came from the user or the code is inside a code span or a fence. There it is only text: no markup, link,
//! mention or HTML.

use anstream::adapter::strip_str;

use super::digest::{Digest, Entry, Label, headline};
use super::phrase::{Phrase, Span};
use super::terminal;
use crate::report::text::{clip, escape};
use crate::schema::{Comparison, Verdict};

/// GitHub refuses a comment of over 65,536 characters. No character has less than a byte.
const MAX_BYTES: usize = 64_000;
const MAX_SPAN: usize = 300;
const DETAILS_WIDTH: usize = 120;

/// Those of `in_full` that did not pass follow it, each folded.
pub fn view(digest: &Digest, in_full: &[Comparison]) -> String {
    let mut text =
        format!("### partex diff: {}\n\n{}\n\n", headline(digest.verdict).to_lowercase(), inline(&digest.summary));
    let details = in_full.iter().filter(|it| it.verdict != Verdict::NoDifferenceFound).map(folded);
    let mut blocks = digest.entries.iter().map(item).chain(details);
    while let Some(block) = blocks.next() {
        if text.len() + block.len() > MAX_BYTES {
            return format!("{text}\n… and {} more, for which there is no room here.\n", blocks.count() + 1);
        }
        text += &block;
    }
    text
}

fn item(Entry { label, subject, remarks }: &Entry) -> String {
    let stress = if *label <= Label::Inconclusive { "**" } else { "" };
    let remarks: String = remarks.iter().map(|remark| format!("  - {}\n", inline(remark))).collect();
    format!("- {stress}{}{stress} {}\n{remarks}", label.words(), inline(subject))
}

fn folded(comparison: &Comparison) -> String {
    let text = strip_str(&terminal::in_full(std::slice::from_ref(comparison), Some(DETAILS_WIDTH))).to_string();
    let (fence, subject) = (backticks(&text, 3), code(&comparison.new.id));
    format!("\n{subject}\n<details><summary>In full</summary>\n\n{fence}text\n{text}{fence}\n\n</details>\n")
}

fn inline(phrase: &Phrase) -> String {
    let each = phrase.0.iter().map(|span| match span {
        Span::Words(words) => words.clone(),
        Span::Quoted(text) => code(text),
    });
    each.collect()
}

fn code(text: &str) -> String {
    let text = clip(&escape(text), MAX_SPAN);
    let padding = if text.is_empty() || text.contains('`') { " " } else { "" };
    format!("{0}{padding}{text}{padding}{0}", backticks(&text, 1))
}

/// More in a row than the text has anywhere.
fn backticks(text: &str, least: usize) -> String {
    "`".repeat(text.split(|it| it != '`').map(|run| run.len() + 1).fold(least, usize::max))
}
