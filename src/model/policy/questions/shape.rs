//! The kinds of value that an answer may be. The grammar allows only those that the snippet could use.

use crate::python::Tree;

/// Each is named after its rule in the grammar, which for a builtin type is that type's name.
pub type Shape = &'static str;

/// The types that have methods to be told apart by.
pub const DATA: [Shape; 8] = ["str", "list", "dict", "set", "tuple", "bytes", "int", "float"];
pub const CONTAINERS: [Shape; 6] = ["str", "list", "dict", "set", "tuple", "bytes"];
pub const NUMBERS: [Shape; 2] = ["int", "float"];
pub const ANY: [Shape; 12] =
    ["str", "list", "dict", "set", "tuple", "bytes", "int", "float", "true", "false", "none", "object"];

pub fn of(value: &str) -> Option<Shape> {
    let tree = Tree::parse(value.trim_start_matches('-'));
    Some(match tree.expression()?.kind() {
        "string" if value.starts_with('b') => "bytes",
        "string" => "str",
        "integer" => "int",
        "dictionary" => "dict",
        kind => ANY.into_iter().find(|shape| *shape == kind)?,
    })
}

/// The shapes less some, unless that would leave none.
pub fn without(shapes: &[Shape], unwanted: &[Shape]) -> Vec<Shape> {
    narrowed(shapes, |shape| !unwanted.contains(shape))
}

/// Those of the shapes that are allowed, unless none is.
pub fn among(shapes: &[Shape], allowed: &[Shape]) -> Vec<Shape> {
    narrowed(shapes, |shape| allowed.contains(shape))
}

fn narrowed(shapes: &[Shape], keeps: impl Fn(&Shape) -> bool) -> Vec<Shape> {
    let left: Vec<Shape> = shapes.iter().copied().filter(keeps).collect();
    if left.is_empty() { shapes.to_vec() } else { left }
}

/// A grammar's expression for a value of any of these shapes.
pub fn rule(shapes: &[Shape]) -> String {
    format!("({})", shapes.join(" | "))
}
