//! One line of a file of results.

use serde::{Deserialize, Serialize};

use super::{Rejection, Report, VERSION};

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

    pub fn report(&self) -> Option<&Report> {
        match self {
            Self::Report(report) => Some(report),
            Self::Rejection(_) => None,
        }
    }
}
