//! The table of what is drawn. See its own comments.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::types::Type;

pub static DRAWS: LazyLock<Draws> =
    LazyLock::new(|| toml::from_str(include_str!("../tables/draws.toml")).expect("the bundled table is valid"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Draws {
    pub integers: Vec<i64>,
    pub floats: Vec<f64>,
    pub words: Vec<String>,
    pub edge_integers: Vec<i64>,
    pub edge_floats: Vec<f64>,
    pub edge_texts: Vec<String>,
    pub extreme_integers: Vec<String>,
    pub extreme_floats: Vec<String>,
    pub anything: Vec<Type>,
    pub containers: HashMap<String, Container>,
    pub served_by: HashMap<String, Type>,
    pub recipes: HashMap<String, Vec<Recipe>>,
    pub operators: HashMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Container {
    pub of: Type,
    pub code: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    pub code: String,
    pub takes: Option<(String, Type)>,
    #[serde(default)]
    pub varies: bool,
}
