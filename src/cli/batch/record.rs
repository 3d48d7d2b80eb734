//! What a batch is made of, wherever it was read from.

use crate::snippet::{Snippet, Unusable};

/// One item of a batch. Each gives one line of output, usable or not.
pub struct Record {
    pub id: String,
    pub snippet: Result<Snippet, Unusable>,
}

pub type Records<'a> = Box<dyn Iterator<Item = Record> + 'a>;
