//! What a run reports when it is asked to look closer.

use serde::{Deserialize, Serialize};

use super::Position;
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
