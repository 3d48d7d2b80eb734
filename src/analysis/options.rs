use std::collections::BTreeSet;
use std::sync::Arc;

/// What is known of a snippet from outside its text.
#[derive(Clone, Debug, Default)]
pub struct AnalysisOptions {
    /// The variables and parameters whose values the user has fixed.
    pub names: BTreeSet<String>,
    /// Whether the user has fixed a member of `self`.
    pub fills_self: bool,
    /// The paths of the files that the user has supplied.
    pub files: Vec<String>,
    /// The lines that a driver may call into, if not all.
    pub focus: Option<BTreeSet<u32>>,
    /// Code for which the same values and calls must do as well.
    pub other_version: Option<String>,
    /// The whole file, if the snippet is a selection from one.
    pub file: Option<Arc<str>>,
    /// The module of the project that the snippet is.
    pub module: Option<String>,
}
