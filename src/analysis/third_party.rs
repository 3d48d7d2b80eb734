//! What is known of libraries outside the standard one, beyond what they can say of themselves.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::python;

pub const ARRAY: &str = "numpy.ndarray";
pub const SERIES: &str = "pandas.Series";
pub const FRAME: &str = "pandas.DataFrame";

/// See the table's own comments.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ThirdParty {
    pub signs_of_pandas: Vec<String>,
    pub outside: Vec<String>,
    pub column_methods: Vec<String>,
    pub column_keywords: Vec<String>,
    pub finders: Vec<String>,
    pub aliases: HashMap<String, String>,
    pub functions: HashMap<String, String>,
    pub moved: HashMap<String, String>,
    pub readers: HashMap<String, String>,
    users: HashMap<String, Vec<String>>,
    makers: HashMap<String, Vec<String>>,
    parameters: HashMap<String, Vec<String>>,
}

pub static THIRD_PARTY: LazyLock<ThirdParty> =
    LazyLock::new(|| toml::from_str(include_str!("tables/third_party.toml")).expect("the bundled table is valid"));

fn heading_of(table: &'static HashMap<String, Vec<String>>, name: &str) -> Option<&'static str> {
    table.iter().find(|(_, names)| names.iter().any(|own| own == name)).map(|(heading, _)| heading.as_str())
}

/// Whether this name is in a library that takes arrays, or in one that takes `pandas` tables.
pub fn is_user_of(library: &str, name: &str) -> bool {
    THIRD_PARTY.users[library].iter().any(|user| user == python::top_level(name))
}

/// The classes of arrays and tables that code which imports these modules may be given.
pub fn table_classes(modules: &[String]) -> Vec<&'static str> {
    let is_used = |class: &&str| modules.iter().any(|module| is_user_of(python::top_level(class), module));
    [ARRAY, SERIES, FRAME].into_iter().filter(is_used).collect()
}

pub fn table_class(name: &str) -> Option<&'static str> {
    match name {
        "numpy.typing.NDArray" | "numpy.typing.ArrayLike" => Some(ARRAY),
        _ => [ARRAY, SERIES, FRAME].into_iter().find(|class| *class == name),
    }
}

/// The class of array or table that a function gives.
pub fn made_by(function: &str) -> Option<&'static str> {
    heading_of(&THIRD_PARTY.makers, function)
}

/// What the scientific libraries take for a parameter of this name.
pub fn role_of(parameter: &str) -> Option<&'static str> {
    heading_of(&THIRD_PARTY.parameters, parameter)
}

#[test]
fn no_name_is_under_two_headings() {
    for table in [&THIRD_PARTY.makers, &THIRD_PARTY.parameters] {
        let names: Vec<_> = table.values().flatten().collect();
        assert_eq!(names.iter().collect::<std::collections::HashSet<_>>().len(), names.len());
    }
}
