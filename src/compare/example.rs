//! A context in one line.

use std::collections::BTreeSet;

use crate::context::Context;

/// `words` are the identifiers and strings of the code that it is for.
pub fn of(context: &Context, _words: &BTreeSet<&str>) -> String {
    context.driver().lines().last().unwrap_or_default().to_owned()
}
