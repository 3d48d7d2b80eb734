//! The forms in which `check`, `diff` and `inspect` print a result.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ValueEnum};
use serde::Serialize;

use super::checkout::Checkout;
use super::error::CommandError;
use super::{console, input};
use crate::report::ci::{self, Diagnostic};
use crate::snippet;

#[derive(clap::Args)]
pub struct FormatFlags {
    /// How to print the result
    #[arg(long, value_name = "FORMAT", value_enum, default_value_t)]
    format: Format,

    /// Print the result as one line of JSON
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    /// For a terminal
    #[default]
    Text,
    /// To post on a pull request
    Markdown,
    /// The same as --json
    Json,
    /// SARIF 2.1.0, for code scanning and editors
    Sarif,
    /// Annotations, in a GitHub workflow
    Github,
}

/// For a command that has no view in Markdown.
pub fn without_markdown(flag: Arg) -> Arg {
    let formats = Format::value_variants().iter().filter(|it| **it != Format::Markdown);
    let names = PossibleValuesParser::new(formats.filter_map(Format::to_possible_value));
    flag.value_parser(names.try_map(|name| Format::from_str(&name, false)))
}

impl FormatFlags {
    pub fn chosen(&self) -> Format {
        if self.json { Format::Json } else { self.format }
    }

    /// `view` is for people.
    pub fn show(
        &self,
        record: &impl Serialize,
        diagnostics: impl FnOnce() -> Vec<Diagnostic>,
        view: impl FnOnce() -> String,
    ) -> Result<(), CommandError> {
        match self.chosen() {
            Format::Text | Format::Markdown => console::show(&view()),
            Format::Json => console::show_json(record),
            Format::Sarif => console::show_json(&ci::sarif(&rooted(diagnostics())?)),
            Format::Github => console::show(&ci::github(&rooted(diagnostics())?)),
        }
    }

    /// An input that gave no result is printed too, so that a program always has something to read.
    pub fn with_failure<T>(&self, result: Result<T, CommandError>) -> Result<T, CommandError> {
        if let Err(CommandError::Snippet(id, error)) = &result {
            let rejection = error.record(id);
            self.show(&rejection, || vec![Diagnostic::not_checked(&rejection)], String::new)?;
        }
        result
    }
}

/// Makes each id the path of its file from the repository's root.
fn rooted(diagnostics: Vec<Diagnostic>) -> Result<Vec<Diagnostic>, CommandError> {
    let checkout = Checkout::around_here()?;
    let rooted = |id: PathBuf| {
        let (file, _) = snippet::split(&id);
        (!input::is_dash(file) && file != Path::new(input::STDIN_ID)).then(|| checkout.rooted(file))
    };
    Ok(diagnostics.into_iter().map(|it| Diagnostic { file: it.file.and_then(rooted), ..it }).collect())
}
