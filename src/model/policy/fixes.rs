//! Changes that got past an error, to show a model that meets the same kind again.
//!
//! They come from this snippet and from a bundled table, never from another snippet: the order of a batch must not
//! bear on its results.

use std::sync::LazyLock;

use serde::Deserialize;

use super::progress::TurnOutcome;
use super::window::clip;
use crate::agents::Action;
use crate::context::Edit;
use crate::python;
use crate::search::SearchState;
use crate::trace::Failure;

#[derive(Debug, Deserialize)]
pub struct Fix {
    /// `KeyError: 'id'`
    pub error: String,
    #[serde(flatten)]
    pub edit: Edit,
}

#[derive(Deserialize)]
struct Table {
    fix: Vec<Fix>,
}

static BUNDLED: LazyLock<Table> =
    LazyLock::new(|| toml::from_str(include_str!("fixes.toml")).expect("the bundled table is valid"));

#[derive(Default)]
pub struct Fixes(Vec<Fix>);

impl Fixes {
    pub fn learn(&mut self, state: &SearchState, outcome: &TurnOutcome) {
        if let (true, Action::Edit(_, edit), Some(failure)) =
            (outcome.advanced, &outcome.turn.action, state[outcome.base].accident())
        {
            self.0.push(Fix { error: describe(failure), edit: edit.clone() });
        }
    }

    /// The fixes for this kind of error: the snippet's own, latest first, then the bundled ones, most alike first.
    pub fn like(&self, failure: &Failure) -> impl Iterator<Item = &Fix> {
        let is_same_kind = |fix: &&Fix| fix.error.split(':').next() == Some(&failure.kind);
        let words = python::words(&failure.message);
        let mut bundled: Vec<&Fix> = BUNDLED.fix.iter().filter(is_same_kind).collect();
        bundled.sort_by_key(|fix| -(python::words(&fix.error).iter().filter(|it| words.contains(it)).count() as i64));
        self.0.iter().rev().filter(is_same_kind).chain(bundled)
    }
}

/// An exception, on one line.
pub fn describe(failure: &Failure) -> String {
    clip(&format!("{}: {}", failure.kind, failure.message.lines().next().unwrap_or_default()), 160)
}

#[cfg(test)]
pub fn bundled() -> &'static [Fix] {
    &BUNDLED.fix
}
