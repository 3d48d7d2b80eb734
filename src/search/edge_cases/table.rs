//! The table of edge cases. See its own comments.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

pub static EDGES: LazyLock<Edges> =
    LazyLock::new(|| toml::from_str(include_str!("edges.toml")).expect("the bundled table is valid"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edges {
    pub texts: Vec<Edge<String>>,
    pub numbers: Vec<Edge<f64>>,
    pub large_integers: Vec<Edge<i64>>,
    pub kinds: HashMap<EdgeKind, Promise>,
}

#[derive(Deserialize)]
pub struct Edge<T> {
    pub value: T,
    #[serde(flatten)]
    pub promise: Promise,
}

/// How likely an edge case is to show something.
#[derive(Deserialize)]
pub struct Promise {
    pub rank: u32,
    #[serde(default)]
    pub cues: String,
    #[serde(default)]
    pub needs_a_cue: bool,
}

/// The edge cases that are worked out from the value that is there.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EdgeKind {
    None,
    /// Another member of an enumeration, a `Literal` or a union.
    DeclaredChoice,
    /// `'7'` for `int(size)`
    Unconverted,
    /// A call without its optional arguments.
    Defaults,
    Opposite,
    OnAConstant,
    BesideAConstant,
    /// What makes a constant together with another input: `width + margin > 80`.
    Complement,
    AsLongAsAConstant,
    LikeAnotherInput,
    /// What the search for coverage would try.
    Other,
    Empty,
    Single,
    /// Three elements that differ in every field, in no order.
    Unsorted,
    /// Elements that are edge cases themselves, before the usual ones.
    Assorted,
    /// Unsorted, and equal in one field.
    Tied,
    Duplicated,
    Reversed,
    Tuple,
    Set,
    Iterator,
    AbsentKey,
    /// One that the code counts on.
    AbsentRequiredKey,
    FurtherKey,
    /// One that the code has a value of its own for.
    ClashingKey,
    AbsentAttribute,
    Folder,
    Content,
}
