//! Results for CI. `check`, `diff` and `inspect` each make diagnostics, and SARIF and GitHub only lay those out.

mod diagnostic;
mod github;
mod sarif;

pub use diagnostic::Diagnostic;
pub(super) use diagnostic::{Level, NOT_CHECKED, Region, Role, Rule, name_in, remarks};
pub use github::annotations as github;
pub use sarif::log as sarif;
