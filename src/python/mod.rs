//! Python's surface: its syntax tree and its literals, read and written. Knows nothing else of ours.

pub mod imports;
mod installed;
mod literal;
mod names;
mod syntax;

pub use installed::{Installed, SourceFile, SourceFiles, last_name, lineage, top_level};
pub use literal::Literal;
pub use syntax::{Node, Span, Tree};

const KEYWORDS: [&str; 35] = [
    "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue", "def", "del",
    "elif", "else", "except", "finally", "for", "from", "global", "if", "import", "in", "is", "lambda", "nonlocal",
    "not", "or", "pass", "raise", "return", "try", "while", "with", "yield",
];

/// Whether the text can be written as a variable, an attribute or a keyword argument.
pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| first == '_' || first.is_alphabetic())
        && text.chars().all(|letter| letter == '_' || letter.is_alphanumeric())
        && !KEYWORDS.contains(&text)
}

/// Those in any text: `rows` and `id` in `rows[0]['id']`.
pub fn identifiers(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| is_identifier(word))
}

pub fn is_dunder(name: &str) -> bool {
    name.len() > 4 && name.starts_with("__") && name.ends_with("__")
}

/// `__lt__` and the five like it.
pub fn is_comparison(method: &str) -> bool {
    is_dunder(method) && ["eq", "ne", "lt", "le", "gt", "ge"].contains(&method.trim_matches('_'))
}

/// The lower-case words of a name in either convention: `parseHTTPReply2` and `parse_http_reply` agree.
pub fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut spaced = String::new();
    for (index, &letter) in letters.iter().enumerate() {
        let after_lower = index > 0 && letters[index - 1].is_lowercase();
        let before_lower = letters.get(index + 1).is_some_and(|next| next.is_lowercase());
        if letter.is_uppercase() && (after_lower || before_lower) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// `ipv4_network` for `IPv4Network`.
pub fn snake_case(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let mut spaced = String::new();
    for (index, &letter) in letters.iter().enumerate() {
        let ends_a_word = index > 0 && !letters[index - 1].is_uppercase();
        let starts_a_word =
            letters.get(index + 1..index + 3).is_some_and(|next| next.iter().all(|it| it.is_lowercase()));
        spaced.extend((letter.is_uppercase() && (ends_a_word || starts_a_word)).then_some(' '));
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
    }
    spaced.split_whitespace().collect::<Vec<_>>().join("_").to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn snake_case_keeps_digits_and_abbreviations() {
        let names = ["IPv4Network", "_HTTPReply", "Outer.Inner", "rgb2"];
        assert_eq!(names.map(snake_case), ["ipv4_network", "http_reply", "outer_inner", "rgb2"]);
    }

    #[test]
    fn names_split_into_the_same_words_in_either_convention() {
        assert_eq!(words("parseHTTPReply2"), ["parse", "http", "reply"]);
        assert_eq!(words("_PARSE_HTTP_REPLY"), ["parse", "http", "reply"]);
    }

    #[test]
    fn keywords_and_punctuation_are_not_identifiers() {
        assert!(is_identifier("größe_2"));
        assert!(!["class", "2x", "a-b", ""].into_iter().any(is_identifier));
    }
}
