//! The blocks that the margins of a text make.

use super::scan::{Scan, Statement, columns};
use crate::python::Tree;

/// A second opinion, for a text of which CPython cannot be asked. tree-sitter alone lets bad indentation pass.
pub fn seems_valid(text: &str) -> bool {
    is_well_formed(text) && Tree::parse(text).is_sound()
}

/// Whether the margins make blocks that are well formed.
pub fn is_well_formed(text: &str) -> bool {
    depths(&Scan::new(text).statements(), 8).is_some()
}

/// How many blocks each statement is in, if tabs of this width make the blocks well formed.
pub fn depths(statements: &[Statement], tab: usize) -> Option<Vec<usize>> {
    let (mut open, mut expects_block) = (Vec::new(), true);
    let depth_of = |statement: &Statement| {
        let column = columns(statement.margin, tab);
        if std::mem::replace(&mut expects_block, statement.opens_block()) {
            open.last().is_none_or(|&outer| outer < column).then(|| open.push(column))?;
        } else {
            open.truncate(open.iter().position(|&level| level == column)? + 1);
        }
        Some(open.len())
    };
    statements.iter().map(depth_of).collect()
}
