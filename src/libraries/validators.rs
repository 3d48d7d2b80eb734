//! The libraries that check data; see `validators.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::python;

static VALIDATORS: LazyLock<BTreeMap<String, Vec<String>>> =
    LazyLock::new(|| toml::from_str(include_str!("validators.toml")).expect("the bundled table is valid"));

/// The one that this module is a part of.
pub fn of_module(module: &str) -> Option<&'static str> {
    VALIDATORS.get_key_value(python::top_level(module)).map(|(library, _)| library.as_str())
}

/// The one that is known for this name.
pub fn of_name(name: &str) -> Option<&'static str> {
    VALIDATORS.iter().find(|(_, names)| names.iter().any(|it| it == name)).map(|(library, _)| library.as_str())
}
