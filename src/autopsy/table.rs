//! The table of Python's habits. See its own comments.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use serde::Deserialize;

pub static HABITS: LazyLock<Habits> =
    LazyLock::new(|| toml::from_str(include_str!("table.toml")).expect("the bundled table is valid"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Habits {
    pub may_give_none: HashMap<String, usize>,
    pub with_a_fallback: HashSet<String>,
    pub give_constants: HashSet<String>,
    pub give_collections: HashSet<String>,
    pub splitters: HashSet<String>,
    pub measures: HashSet<String>,
    pub need_an_item: HashSet<String>,
    pub fillers: HashSet<String>,
    pub world: HashSet<String>,
    pub endings: HashSet<String>,
    pub loggers: HashSet<String>,
    pub provided_names: HashSet<String>,
    pub platform_modules: HashSet<String>,
    pub preconditions: Vec<String>,
}
