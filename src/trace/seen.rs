//! A value as it was when a run failed.

use serde::{Deserialize, Deserializer};

use crate::python::Literal;

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct SeenValue {
    /// `order.total`. It ends in `()` if what was used is the result of calling the value, or a method of it.
    /// It is empty for an object that the exception itself pointed to.
    pub name: String,
    /// A short description, for a reader.
    pub text: String,
    pub class: SeenClass,
    /// The classes of the first few things in a list, tuple, set or dictionary.
    #[serde(default)]
    pub holds: Vec<SeenClass>,
    pub table: Option<SeenTable>,
    /// That of a builtin collection. Only an autopsy tells it.
    pub length: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SeenClass {
    /// `Order()` and `3`, by the name of their class.
    Instance(String),
    /// `Order` itself.
    Class(String),
    Module(String),
    /// One written in Python, by the prefix and the driver or by someone else.
    Function {
        is_contexts: bool,
    },
    /// A made-up class, one that derives from such, or an instance of either. Only an autopsy tells it apart.
    StandIn,
}

/// An array, a Series or a DataFrame.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct SeenTable {
    pub extents: Vec<usize>,
    /// Nested lists, for an array or a Series that is small and holds only constants.
    #[serde(deserialize_with = "list")]
    pub elements: Option<Literal>,
}

impl SeenValue {
    /// Its own class, and those of what it holds.
    pub fn classes(&self) -> impl Iterator<Item = &SeenClass> {
        std::iter::once(&self.class).chain(&self.holds)
    }
}

#[cfg(test)]
impl SeenValue {
    pub fn of(name: &str, class: SeenClass) -> Self {
        Self { name: name.to_owned(), text: String::new(), class, holds: Vec::new(), table: None, length: None }
    }
}

impl SeenClass {
    pub fn is_instance_of(&self, class: &str) -> bool {
        matches!(self, Self::Instance(name) if name == class)
    }
}

fn list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Literal>, D::Error> {
    Ok(Literal::parse(&String::deserialize(deserializer)?).filter(|it| matches!(it, Literal::List(_))))
}
