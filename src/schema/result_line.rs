//! One line of a file of results.

use serde::{Deserialize, Serialize};

use super::{Rejection, Report, Stop, VERSION};

/// The kind of error that is a failure of partex, and says nothing about the snippet.
pub(crate) const INTERNAL: &str = "internal";
/// The kind for work that a deadline or an interrupt ended before it had a result.
pub(crate) const STOPPED: &str = "stopped";

/// What `run --json` prints, and each line that `batch` writes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum ResultLine {
    Report(Box<Report>),
    Rejection(Rejection),
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum BadResultLine {
    #[error("it has schema {0}, and this partex reads only up to {VERSION}; a newer partex can read it")]
    Newer(u32),
    #[error("it is not a result of partex: {}", .0.to_string().replace("line 1 column", "column"))]
    Malformed(#[from] serde_json::Error),
}

impl ResultLine {
    pub fn parse(json: &[u8]) -> Result<Self, BadResultLine> {
        #[derive(Deserialize)]
        struct Header {
            schema: u32,
            error: Option<serde::de::IgnoredAny>,
        }
        match serde_json::from_slice(json)? {
            Header { schema, .. } if schema > VERSION => Err(BadResultLine::Newer(schema)),
            Header { error: Some(_), .. } => Ok(Self::Rejection(serde_json::from_slice(json)?)),
            Header { error: None, .. } => Ok(Self::Report(serde_json::from_slice(json)?)),
        }
    }

    pub fn id(&self) -> &str {
        match self {
            Self::Report(report) => &report.id,
            Self::Rejection(rejection) => &rejection.id,
        }
    }

    /// Whether it tells of the occasion, and another try may give the result that the snippet should have.
    pub fn is_provisional(&self) -> bool {
        match self {
            Self::Report(report) => report.cost.stopped_by.is_some_and(Stop::is_untimely),
            Self::Rejection(rejection) => [INTERNAL, STOPPED].contains(&rejection.error.kind.as_str()),
        }
    }

    pub fn report(&self) -> Option<&Report> {
        match self {
            Self::Report(report) => Some(report),
            Self::Rejection(_) => None,
        }
    }
}
