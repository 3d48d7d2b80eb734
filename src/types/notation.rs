//! Types as the bundled tables write them: one word, or `word[item]`, and nothing where the type is unknown.

use serde::{Deserialize, Deserializer};

use super::Type;

impl Type {
    pub fn from_table(text: &'static str) -> Self {
        if let Some((origin, item)) = text.strip_suffix(']').and_then(|open| open.split_once('[')) {
            return Self::generic(Self::from_table(origin), vec![Self::from_table(item)]);
        }
        match text {
            "" => Self::Unknown,
            "None" => Self::None,
            "iterable" => Self::Iterable,
            "iterator" => Self::Iterator,
            "callable" => Self::Callable,
            "file" => Self::File,
            "path" => Self::FilePath,
            class => Self::builtin(class).unwrap_or(Self::Library(class)),
        }
    }
}

/// For the bundled tables alone. Each is read once and kept for good, so the text can be leaked.
impl<'de> Deserialize<'de> for Type {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::from_table(String::deserialize(deserializer)?.leak()))
    }
}

#[test]
fn words_and_their_items_are_read() {
    let read = ["", "int", "datetime.date", "list[iterable[path]]"].map(|text| Type::from_table(text).to_string());
    assert_eq!(read, ["Any", "int", "datetime.date", "list[Iterable[str | os.PathLike]]"]);
}
