//! The tables of believable values, and what a name suggests. See the tables' own comments.

use std::collections::{BTreeMap, HashMap};
use std::ops::Deref;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::python::{self, Literal};
use crate::types::Type;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Knowledge {
    hints: Vec<Hint>,
    pub samples: Vec<Sample>,
    pub sql_keywords: Words,
    pub text_preserving_methods: Words,
    pub text_parsing_methods: Words,
    pub file_methods: Words,
    pub folder_methods: Words,
    pub usual_variables: Words,
    pub xml_finders: Words,
    pub html_tags: Words,
    pub assertions: AssertionHelpers,
    pub parser_inputs: HashMap<String, Type>,
    #[serde(rename = "abstract")]
    pub abstract_types: HashMap<String, Type>,
    pub exact_numbers: HashMap<String, String>,
    pub accepted: HashMap<String, String>,
    pub directives: HashMap<char, String>,
    pub predicates: HashMap<String, [String; 2]>,
    pub errors: HashMap<String, String>,
    pub contents: HashMap<String, String>,
    pub formats: HashMap<String, String>,
    pub records: HashMap<String, Record>,
    pub clock_readers: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hint {
    words: Words,
    #[serde(rename = "type")]
    pub ty: Type,
    #[serde(default)]
    values: Vec<toml::Value>,
    /// A weak hint gives way to any use.
    #[serde(default)]
    pub weak: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sample {
    #[serde(rename = "type")]
    pub ty: Type,
    pub code: String,
    #[serde(default)]
    pub signs: Words,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    pub code: String,
    pub fields: Words,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AssertionHelpers {
    pub class: String,
    pub instance: String,
    pub expecting: Words,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ArrayKnowledge {
    pub elementwise_methods: Words,
    pub arithmetic_methods: Words,
    pub time_series_methods: Words,
    pub grouping_methods: Words,
    pub position_indexers: Words,
    pub label_indexers: Words,
    pub not_columns: Words,
    pub list_words: Words,
    pub matrix_words: Words,
    pub label_words: Words,
    pub date_words: Words,
    pub mask_words: Words,
    pub classes: HashMap<String, ArrayClass>,
    pub code: ArrayCode,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ArrayClass {
    pub constructor: String,
    pub words: Words,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ArrayCode {
    pub empty: String,
    pub counted: String,
    pub reshaped: String,
    pub date_range: String,
    pub dates: String,
    pub repeated: String,
}

/// A list that a table writes as one text, with spaces between.
#[derive(Default, Deserialize)]
#[serde(from = "String")]
pub struct Words(Vec<String>);

impl Words {
    pub fn contains(&self, word: &str) -> bool {
        self.0.iter().any(|own| own == word)
    }
}

impl From<String> for Words {
    fn from(text: String) -> Self {
        Self(text.split_whitespace().map(str::to_owned).collect())
    }
}

impl Deref for Words {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

pub static ARRAYS: LazyLock<ArrayKnowledge> =
    LazyLock::new(|| toml::from_str(include_str!("tables/arrays.toml")).expect("the bundled table is valid"));

pub static KNOWLEDGE: LazyLock<Knowledge> =
    LazyLock::new(|| toml::from_str(include_str!("tables/values.toml")).expect("the bundled table is valid"));

static BY_WORD: LazyLock<HashMap<&str, &Hint>> = LazyLock::new(|| {
    KNOWLEDGE.hints.iter().flat_map(|hint| hint.words.iter().map(move |word| (word.as_str(), hint))).collect()
});

/// What a name says about its value.
#[derive(Clone, Copy)]
pub enum NameHint {
    One(&'static Hint),
    /// A plural: a list, of such things if the singular is known.
    Many(Option<&'static Hint>),
}

impl Sample {
    /// Whether what the snippet does with it decides what it holds.
    pub fn is_shaped_by_uses(&self) -> bool {
        (self.code.contains("$0") && self.ty != Type::DEQUE) || self.ty == Type::MATCH
    }
}

impl Hint {
    fn is_plain(&self) -> bool {
        !self.ty.needs_import() && !matches!(self.ty, Type::Bool | Type::EXCEPTION | Type::Callable)
    }

    pub fn values(&self) -> impl Iterator<Item = Literal> {
        self.values.iter().filter_map(|value| match value {
            toml::Value::String(text) => Some(text.as_str().into()),
            toml::Value::Integer(number) => Some(Literal::Int(*number)),
            toml::Value::Float(number) => Some(Literal::Float(*number)),
            _ => None,
        })
    }
}

pub fn name_hint(name: &str) -> Option<NameHint> {
    let words = python::words(name);
    let known = |word: &str| BY_WORD.get(word).copied();
    let (first, last) = (words.first()?.as_str(), words.last()?.as_str());
    let is_container =
        known(last).is_some_and(|hint| matches!(hint.ty, Type::List | Type::Dict | Type::Set | Type::Tuple));
    if words.len() > 1
        && !(is_container && first == "num" && !last.ends_with('s'))
        && matches!(first, "is" | "has" | "can" | "should" | "use" | "allow" | "num" | "n" | "max" | "min")
    {
        return known(first).map(NameHint::One);
    }
    let singular =
        last.strip_suffix('s').filter(|stem| stem.len() > 1 && !stem.ends_with(['s', 'u', 'i']) && *stem != "re");
    let others = || words.iter().rev().skip(1).filter(|word| word.len() > 1).filter_map(|word| known(word));
    // `mystring` and `inputlist` are two words run together.
    const ENDINGS: [&str; 9] = ["string", "str", "list", "dict", "name", "file", "path", "text", "dir"];
    let ending = || ENDINGS.into_iter().find(|ending| last.ends_with(ending)).and_then(known);
    match (known(last), singular) {
        (Some(hint), _) if hint.ty == Type::List => Some(NameHint::Many(others().find(|it| !it.values.is_empty()))),
        (Some(hint), _) if !(hint.weak && words.len() > 1) => Some(NameHint::One(hint)),
        (_, Some(stem)) => Some(NameHint::Many(known(stem))),
        // The `stream` of `stream_closed` says what the value is about, not that it is one.
        _ => match others().find(|hint| hint.is_plain()).or_else(ending)? {
            hint if hint.ty == Type::List => Some(NameHint::Many(None)),
            hint => Some(NameHint::One(hint)),
        },
    }
}

/// What a phrase such as "The sorted list is" says about the value after it: that of its first telling word.
pub fn label_hint(phrase: &str) -> Option<NameHint> {
    let telling = |word: &String| {
        BY_WORD.get(word.as_str()).copied().filter(|hint| word.len() > 2 && hint.is_plain() && hint.ty != Type::OBJECT)
    };
    let hint = python::words(phrase).iter().find_map(telling)?;
    Some(if hint.ty == Type::List { NameHint::Many(None) } else { NameHint::One(hint) })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn suggested(name: &str) -> String {
        match name_hint(name) {
            Some(NameHint::One(hint)) => hint.ty.to_string(),
            Some(NameHint::Many(hint)) => format!("list of {}", hint.map_or(&Type::Unknown, |hint| &hint.ty)),
            None => "nothing".to_owned(),
        }
    }

    #[test]
    fn names_suggest_types() {
        let names = ["baseUrl", "is_file", "num_items", "urls", "word_list", "mystring", "test_dict1", "zork"];
        let types = ["str", "bool", "int", "list of str", "list of str", "str", "dict", "nothing"];
        assert_eq!(names.map(suggested), types);
    }

    #[test]
    fn each_class_of_array_has_its_row() {
        use crate::analysis::third_party::{ARRAY, FRAME, SERIES};
        assert!([ARRAY, FRAME, SERIES].iter().all(|class| ARRAYS.classes.contains_key(*class)));
    }

    #[test]
    fn no_word_has_two_meanings() {
        assert_eq!(KNOWLEDGE.hints.iter().map(|hint| hint.words.len()).sum::<usize>(), BY_WORD.len());
    }
}
