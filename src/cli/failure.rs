use std::io;

use super::console;
use crate::engine::Error;
use crate::report;

/// Why a command could not do its work.
#[derive(Debug)]
pub enum Failure {
    /// The snippet with this id gave no result.
    Snippet(String, Error),
    Other(String),
}

impl Failure {
    /// `action` follows "cannot".
    pub fn io(action: &str, cause: &io::Error) -> Self {
        Self::Other(format!("cannot {action}: {cause}"))
    }

    pub fn view(&self) -> String {
        match self {
            Self::Snippet(id, error) => report::rejection(id, error, console::width(io::stderr())),
            Self::Other(message) => report::error(message),
        }
    }
}

impl From<(String, Error)> for Failure {
    fn from((id, error): (String, Error)) -> Self {
        Self::Snippet(id, error)
    }
}
