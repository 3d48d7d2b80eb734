//! What the name of a function says of a call to it.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::python;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// `db.commit()`: each call counts, and so does their order.
    Acts,
    /// `log.info(text)`: the same, though nothing depends on it.
    Reports,
    /// `price * 2`: it only asks, and no other call could stand for it.
    Operates,
    /// `<` and the like, which only ask.
    Compares,
    /// `settings.get(key)`: it may be repeated, reordered or left out.
    Asks,
    /// `frobnicate(x)`: taken to ask, though only its real code could say that it may be left out.
    Unknown,
}

/// See the table's own comments.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Verbs {
    asking: String,
    acting: String,
    reporting: String,
}

static VERBS: LazyLock<Verbs> =
    LazyLock::new(|| toml::from_str(include_str!("verbs.toml")).expect("the bundled table is valid"));

impl Role {
    pub fn of(name: &str) -> Self {
        let words = python::words(name);
        let any_among =
            |words: &[String], verbs: &str| verbs.split_whitespace().any(|it| words.iter().any(|w| w == it));
        let first = words.get(..1).unwrap_or_default();
        let is_a_class =
            name.trim_start_matches('_').starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
        match name {
            "__getitem__" | "__contains__" => Self::Asks,
            _ if python::is_comparison(name) => Self::Compares,
            "__call__" => Self::Unknown,
            // `get_or_create`
            _ if name.contains("_or_") && any_among(&words, &VERBS.acting) => Self::Acts,
            _ if is_a_class => Self::Asks,
            _ if python::is_dunder(name)
                && !["__add__", "__radd__"].contains(&name)
                && any_among(first, &VERBS.acting) =>
            {
                Self::Acts
            }
            _ if python::is_dunder(name) => Self::Operates,
            _ if any_among(first, &VERBS.asking) => Self::Asks,
            _ if any_among(first, &VERBS.reporting) => Self::Reports,
            _ if any_among(&words, &VERBS.acting) => Self::Acts,
            _ => Self::Unknown,
        }
    }

    pub fn acts(self) -> bool {
        matches!(self, Self::Acts | Self::Reports)
    }
}

/// Whether one may well be an older spelling of the other: `warn` and `warning`, `setDaemon` and `set_daemon`.
pub fn are_spelt_alike(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(python::words);
    let is_a_form = |(a, b): (&String, &String)| a.starts_with(b.as_str()) || b.starts_with(a.as_str());
    one.concat() == other.concat() || (one.len() == other.len() && one.iter().zip(&other).all(is_a_form))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_tells_asking_from_acting() {
        let names =
            ["get_update", "bulk_create", "get_or_create", "Request", "__mul__", "__add__", "__setitem__", "slug"];
        use Role::*;
        assert_eq!(names.map(Role::of), [Asks, Acts, Acts, Asks, Operates, Operates, Acts, Unknown]);
    }

    #[test]
    fn another_word_is_not_another_spelling() {
        assert!(are_spelt_alike("assertEquals", "assert_equal") && are_spelt_alike("isalive", "is_alive"));
        assert!(!are_spelt_alike("lock", "unlock") && !are_spelt_alike("save", "save_all"));
    }
}
