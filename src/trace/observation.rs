//! What a run reports when it is asked to look closer.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::Position;
use crate::python;
use crate::schema::AspectKind;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Observation {
    /// Something was asked of the value that the prefix passed to `__probe__` with this mark.
    Asked { mark: u32, path: Vec<Access> },
    /// This line looked for a file that is not there, or for what is in a folder or matches a pattern.
    Missed { line: u32, path: String },
    /// The left (0) or right (1) side of a comparison had this `repr`.
    Compared { at: Position, side: usize, value: String },
    /// The expression that the prefix passed to `__inspect__` had this value, or raised this.
    Inspected { value: String },
    /// Something that a watched run did, which its caller could see.
    Did { kind: AspectKind, subject: String, value: String },
    /// A watched run called a stand-in.
    Called(StandInCall),
}

/// Its values are text that is alike for values that are alike.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StandInCall {
    /// The way to it: `self.db.save`.
    pub callee: String,
    pub arguments: Vec<String>,
    pub keywords: BTreeMap<String, String>,
    /// `None` if it raised.
    pub answer: Option<String>,
    /// The line and the column at which the call ends, if it is in the snippet.
    pub end: Option<(u32, u32)>,
}

impl StandInCall {
    /// The `self.db` of `self.db.save`.
    pub fn owner(&self) -> &str {
        self.callee.rsplit_once('.').map_or("", |(owner, _)| owner)
    }

    pub fn name(&self) -> &str {
        python::last_name(&self.callee)
    }
}

/// The question, without its answer.
impl fmt::Display for StandInCall {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let keywords = self.keywords.iter().map(|(name, value)| format!("{name}={value}"));
        let arguments = Vec::from_iter(self.arguments.iter().cloned().chain(keywords)).join(", ");
        match self.name() {
            "__getitem__" => write!(out, "{}[{arguments}]", self.owner()),
            "__contains__" => write!(out, "{arguments} in {}", self.owner()),
            _ => write!(out, "{}({arguments})", self.callee),
        }
    }
}

/// One thing done to a placeholder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Attribute(String),
    Call,
    /// With the `repr` of the key.
    Item(String),
    Each,
    Enter,
    Length,
    /// By its method: `add`, `radd`.
    Operator(String),
    SetItem,
    Search,
    Order,
    Index,
}
