//! What the standard library offers, looked up in a table that `scripts/stdlib_table.py` derives from typeshed.

use std::collections::HashMap;
use std::sync::LazyLock;

use rustc_hash::FxBuildHasher;
use serde::Deserialize;

use crate::types::Type;

const TABLE: &str = include_str!("tables/stdlib.tsv");

/// Each row by its first column. The others are split only when the row is asked for, so that starting costs little.
static ROWS: LazyLock<HashMap<&str, &str, FxBuildHasher>> =
    LazyLock::new(|| TABLE.lines().filter_map(|row| Some((row.split_once('\t')?.0, row))).collect());

/// What typeshed does not say; see the table's own comments.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StdlibTable {
    pub exporters: Vec<String>,
    pub rarely_modules: Vec<String>,
    pub rarely_imports: Vec<String>,
    pub aliases: HashMap<String, String>,
    pub moved: HashMap<String, String>,
    pub outside: HashMap<String, Type>,
    pub exit_statuses: Vec<String>,
    pub files: HashMap<String, String>,
    pub path_methods: HashMap<String, String>,
    pub parsers: Vec<String>,
    pub settings: Vec<String>,
    pub awaiters: Vec<String>,
    pub platform: Vec<String>,
    pub machine: HashMap<String, String>,
    pub clock: Vec<String>,
    pub exits: Vec<String>,
    pub means_to_act: Vec<String>,
    pub mappings: Vec<String>,
    pub awaitables: Vec<String>,
    pub managers: Vec<String>,
    pub not_containers: Vec<String>,
    pub filling_methods: Vec<String>,
    pub any_keywords: Vec<String>,
    pub option_types: HashMap<String, Type>,
    pub copies: HashMap<String, Type>,
    pub annotation_hints: HashMap<String, Type>,
    pub assertions: HashMap<String, String>,
}

pub static STDLIB: LazyLock<StdlibTable> =
    LazyLock::new(|| toml::from_str(include_str!("tables/stdlib.toml")).expect("the bundled table is valid"));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Module,
    Class,
    Function,
    Value,
}

#[derive(Clone, Copy, Debug)]
pub struct StdlibItem {
    pub name: &'static str,
    pub role: Role,
    /// In the table's notation, and read only when it is asked for.
    ty: &'static str,
    parameters: &'static str,
}

#[derive(Clone, Debug)]
pub struct StdlibParameter {
    pub name: &'static str,
    pub ty: Type,
}

impl StdlibItem {
    fn parse(row: &'static str) -> Self {
        let mut columns = row.split('\t');
        let mut next = || columns.next().unwrap_or_default();
        let name = next();
        let role = match next() {
            "module" => Role::Module,
            "class" => Role::Class,
            "function" => Role::Function,
            _ => Role::Value,
        };
        Self { name, role, ty: next(), parameters: next() }
    }

    /// The type of a value, of a function's result, or of a class's instances.
    pub fn ty(self) -> Type {
        Type::from_table(self.ty)
    }

    /// Whether a call with keyword arguments could be right. The table does not mark positional-only parameters.
    pub fn takes_keywords(self) -> bool {
        self.parameters.contains(['=', '?'])
            || self.parameters.contains("**")
            || STDLIB.any_keywords.iter().any(|it| it == self.name)
    }

    /// The parameters that a call must give, in order.
    pub fn required(self) -> Vec<StdlibParameter> {
        let listed = self.signature().map_or("", |it| it.parameters).split_terminator(',');
        let parts = listed.map(|text| text.split_once(':').unwrap_or((text, "")));
        parts
            .take_while(|(name, _)| !name.contains(['*', '=', '?']))
            .map(|(name, ty)| StdlibParameter { name, ty: Type::from_table(ty) })
            .collect()
    }

    fn signature(self) -> Option<Self> {
        match self.role {
            Role::Class => member(self.ty, "__init__").or_else(|| member(self.ty, "__new__")),
            _ => Some(self),
        }
    }

    /// The parameter that receives a keyword, or else the positional argument at `index`.
    pub fn parameter(self, index: usize, keyword: Option<&str>) -> Option<StdlibParameter> {
        self.signature()?.parameters.split_terminator(',').enumerate().find_map(|(position, text)| {
            let (marked, ty) = text.split_once(':').unwrap_or((text, ""));
            let name = marked.trim_matches(['*', '=', '?']);
            let receives = match keyword {
                Some(keyword) => keyword == name,
                None if marked.starts_with("**") || marked.starts_with('=') => false,
                None => position == index || marked.starts_with('*'),
            };
            receives.then_some(StdlibParameter { name, ty: Type::from_table(ty) })
        })
    }
}

/// Finds a dotted name.
pub fn lookup(name: &str) -> Option<StdlibItem> {
    ROWS.get(name).map(|row| StdlibItem::parse(row))
}

pub fn is_module(name: &str) -> bool {
    lookup(name).is_some_and(|item| item.role == Role::Module)
}

pub fn builtin(name: &str) -> Option<StdlibItem> {
    lookup(name).filter(|item| item.role != Role::Module)
}

/// The type of a constant such as `os.sep`. That of a class or a function is unknown.
pub fn type_of_value(name: &str) -> Type {
    lookup(name).filter(|item| item.role == Role::Value).map_or(Type::Unknown, StdlibItem::ty)
}

fn bases(class: &str) -> impl Iterator<Item = &'static str> + use<> {
    lookup(&[class, "__bases__"].join(".")).map_or("", |item| item.ty).split_terminator(',')
}

/// An attribute of a class, inherited or not.
pub fn member(class: &str, name: &str) -> Option<StdlibItem> {
    lookup(&[class, name].join(".")).or_else(|| bases(class).find_map(|base| member(base, name)))
}

/// Whether a dictionary, a list, a set or a text has this attribute.
pub fn is_common_member(attribute: &str) -> bool {
    ["dict", "list", "set", "str"].iter().any(|class| member(class, attribute).is_some())
}

/// An attribute that the values of a type have.
pub fn attribute(ty: &Type, name: &str) -> Option<StdlibItem> {
    match ty {
        Type::File => member("_io.TextIOWrapper", name),
        Type::FilePath => member("str", name),
        _ => member(ty.class_name()?, name),
    }
}

pub fn is_subclass(class: &str, ancestor: &str) -> bool {
    let defined = |name| lookup(name).filter(|item| item.role == Role::Class).map_or(name, |item| item.ty);
    let (class, ancestor) = (defined(class), defined(ancestor));
    class == ancestor || bases(class).any(|base| is_subclass(base, ancestor))
}

/// Splits a dotted name after the longest module in it. A builtin has an empty module.
pub fn split_module(name: &str) -> (&str, &str) {
    if is_module(name) {
        return (name, "");
    }
    let module_ends = name.rmatch_indices('.').map(|(at, _)| at).find(|&at| is_module(&name[..at]));
    module_ends.map_or(("", name), |at| (&name[..at], &name[at + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_has_a_name_of_its_own() {
        assert_eq!(ROWS.len(), TABLE.lines().count());
        assert!(lookup("os.no_such_thing").is_none());
    }

    #[test]
    fn members_are_inherited_and_parameters_typed() {
        assert_eq!(member("datetime.datetime", "year").unwrap().ty(), Type::Int);
        assert!(is_subclass("FileNotFoundError", "IOError"));
        let join = lookup("os.path.join").unwrap();
        assert_eq!(join.parameter(3, None).unwrap().ty, Type::Str);
        assert_eq!(lookup("datetime.date").unwrap().parameter(0, Some("month")).unwrap().ty, Type::Int);
    }

    #[test]
    fn the_table_names_only_real_things() {
        let targets = STDLIB.aliases.values().chain(STDLIB.moved.values());
        let subjects = STDLIB.outside.keys().chain(STDLIB.files.keys()).chain(STDLIB.copies.keys());
        let subjects = subjects.chain(STDLIB.machine.keys()).chain(&STDLIB.clock);
        let unknown: Vec<_> =
            (targets.chain(subjects).chain(&STDLIB.exporters).chain(&STDLIB.parsers).chain(&STDLIB.exits))
                .filter(|name| lookup(name).is_none())
                .collect();
        assert!(unknown.is_empty(), "{unknown:?}");
    }
}
