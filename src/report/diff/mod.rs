//! What `partex diff` and `partex replay` show.
//!
//! A result is first made into a digest, which has the words. The terminal, Markdown and CI only lay that out.

mod contrast;
mod details;
mod diagnostics;
mod digest;
mod doubts;
mod markdown;
mod phrase;
mod terminal;
#[cfg(test)]
mod tests;

pub use details::replay;
pub use diagnostics::{of_change_set as change_set_diagnostics, of_comparison as comparison_diagnostics};
use digest::Digest;

use crate::schema::{ChangeSet, Comparison};

#[derive(Clone, Copy)]
pub enum Form {
    Text { details: bool, width: Option<usize> },
    Markdown { details: bool },
}

pub fn comparison(comparison: &Comparison, form: Form) -> String {
    match form {
        Form::Text { details: true, width } => terminal::in_full(std::slice::from_ref(comparison), width),
        _ => view(&Digest::of_one(comparison), std::slice::from_ref(comparison), form),
    }
}

pub fn change_set(all: &ChangeSet, form: Form) -> String {
    view(&Digest::of(all), &all.comparisons, form)
}

fn view(digest: &Digest, comparisons: &[Comparison], form: Form) -> String {
    match form {
        Form::Text { details: false, width } => terminal::view(digest, width),
        Form::Text { details: true, width } if comparisons.is_empty() => terminal::view(digest, width),
        Form::Text { details: true, width } => {
            terminal::in_full(comparisons, width) + "\n" + &terminal::view(digest, width)
        }
        Form::Markdown { details } => markdown::view(digest, if details { comparisons } else { &[] }),
    }
}
