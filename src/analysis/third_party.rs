//! What is known of libraries outside the standard one, beyond what they can say of themselves.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::python;
use crate::types::Type;

pub const ARRAY: &str = "numpy.ndarray";
pub const SERIES: &str = "pandas.Series";
pub const FRAME: &str = "pandas.DataFrame";

/// See the table's own comments.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ThirdParty {
    pub outside: Names,
    pub column_methods: Names,
    pub column_keywords: Names,
    pub element_methods: Names,
    pub join_methods: Names,
    pub separator_keywords: Names,
    pub date_keywords: Names,
    pub date_parsers: Names,
    pub new_axes: Names,
    pub finders: Names,
    pub single_finders: Names,
    pub expectations: Names,
    pub learning_libraries: Names,
    table_libraries: Names,
    matrix_modules: Names,
    pub signs: HashMap<String, Signs>,
    pub aliases: HashMap<String, String>,
    pub functions: HashMap<String, String>,
    pub moved: HashMap<String, String>,
    pub parsers: HashMap<String, Syntax>,
    pub readers: HashMap<String, FileReader>,
    class_aliases: HashMap<String, String>,
    users: HashMap<String, Names>,
    makers: HashMap<String, Names>,
    parameters: HashMap<ParameterRole, Names>,
}

#[derive(Deserialize)]
pub struct Names(Vec<String>);

impl Names {
    pub fn contains(&self, name: &str) -> bool {
        self.iter().any(|own| own == name)
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }
}

/// What gives a library away in code that never names it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Signs {
    names: Names,
    word: String,
}

impl Signs {
    pub fn includes(&self, name: &str) -> bool {
        self.names.contains(name) || (name.contains(&self.word) && python::words(name).contains(&self.word))
    }
}

/// What a parser takes its text to be.
#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Syntax {
    Html,
    Json,
}

/// A function whose first argument is a path.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FileReader {
    pub format: String,
    /// The class of array or table that it gives, if it gives one.
    pub gives: Option<Type>,
    /// What it expects between cells, if that is not a space.
    pub separator: Option<String>,
}

/// What a scientific library takes for a parameter.
#[derive(Clone, Copy, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "lowercase")]
pub enum ParameterRole {
    /// `np.sum(a)`
    Array,
    /// `model.fit(X)`
    Matrix,
    /// `np.vstack(tup)`
    Arrays,
    /// `pd.merge(left, right)`
    Table,
    /// `frame.equals(other)`
    Alike,
    /// `np.eye(N)`
    Number,
}

pub static THIRD_PARTY: LazyLock<ThirdParty> =
    LazyLock::new(|| toml::from_str(include_str!("tables/third_party.toml")).expect("the bundled table is valid"));

fn heading_of<'t, Heading>(table: &'t HashMap<Heading, Names>, name: &str) -> Option<&'t Heading> {
    table.iter().find(|(_, names)| names.contains(name)).map(|(heading, _)| heading)
}

/// Whether this name is in a library that takes values of this class of array or table.
pub fn takes(class: &str, name: &str) -> bool {
    THIRD_PARTY.users[python::top_level(class)].contains(python::top_level(name))
}

/// Whether this name is in a library that means tables where the others mean arrays.
pub fn prefers_tables(name: &str) -> bool {
    THIRD_PARTY.table_libraries.contains(python::top_level(name))
}

/// Whether this name is in a module whose arrays are all matrices.
pub fn takes_matrices(name: &str) -> bool {
    name.rsplit('.').skip(1).any(|module| THIRD_PARTY.matrix_modules.contains(module))
}

/// The classes of arrays and tables that code which imports these modules may be given.
pub fn table_classes(modules: &[String]) -> Vec<&'static str> {
    [ARRAY, SERIES, FRAME].into_iter().filter(|class| modules.iter().any(|module| takes(class, module))).collect()
}

/// The class of array or table that goes by this name.
pub fn table_class(name: &str) -> Option<&'static str> {
    let name = THIRD_PARTY.class_aliases.get(name).map_or(name, String::as_str);
    [ARRAY, SERIES, FRAME].into_iter().find(|class| *class == name)
}

/// The class of array or table that a function gives.
pub fn made_by(function: &str) -> Option<&'static str> {
    heading_of(&THIRD_PARTY.makers, function).map(String::as_str)
}

pub fn role_of(parameter: &str) -> Option<ParameterRole> {
    heading_of(&THIRD_PARTY.parameters, parameter).copied()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_name_is_under_two_headings() {
        let makers: Vec<&str> = THIRD_PARTY.makers.values().flat_map(Names::iter).collect();
        let parameters: Vec<&str> = THIRD_PARTY.parameters.values().flat_map(Names::iter).collect();
        for names in [makers, parameters] {
            assert_eq!(names.iter().collect::<HashSet<_>>().len(), names.len());
        }
    }

    #[test]
    fn signs_are_listed_under_a_known_alias() {
        assert!(THIRD_PARTY.signs.keys().all(|alias| THIRD_PARTY.aliases.contains_key(alias)));
    }
}
