use std::io;

use crate::engine::Error;
use crate::report;

/// Why a command could not do its work.
#[derive(Debug)]
pub enum CommandError {
    /// The snippet with this id gave no result.
    Snippet(String, Error),
    Other(String),
}

impl CommandError {
    /// `action` follows "cannot".
    pub fn io(action: &str, cause: &io::Error) -> Self {
        Self::Other(format!("cannot {action}: {cause}"))
    }

    pub fn no_thread(cause: io::Error) -> Self {
        Self::io("start a thread", &cause)
    }

    /// `width` is the columns that it should fit.
    pub fn view(&self, width: Option<usize>) -> String {
        match self {
            Self::Snippet(id, error) => report::rejection(id, error, width),
            Self::Other(message) => report::error(message),
        }
    }
}

impl From<(String, Error)> for CommandError {
    fn from((id, error): (String, Error)) -> Self {
        Self::Snippet(id, error)
    }
}

/// One that is no snippet's fault.
impl From<Error> for CommandError {
    fn from(error: Error) -> Self {
        Self::Other(error.to_string())
    }
}
