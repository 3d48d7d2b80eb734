//! Code that was copied from the source of a web page, with `&lt;` for `<`.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::Case;
use crate::snippet::scan::Scan;
use crate::snippet::{Snippet, pattern};

static ENTITY: LazyLock<Regex> = LazyLock::new(|| pattern(r"&#?\w+;"));
/// Those that an escaper writes. HTML has many more, and `mask&part; go()` is not meant as one.
static USUAL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"&(?:lt|gt|amp|quot|apos|nbsp|[lr][sd]quo|#\d+|#[xX][[:xdigit:]]+);"));

/// Whether there is one outside strings and comments. Inside them it may well be meant.
pub fn has_entities(text: &str) -> bool {
    text.contains('&') && USUAL.is_match(text) && {
        let code = Scan::new(text).code;
        USUAL.find_iter(text).any(|entity| code.as_bytes()[entity.start()] == b'&')
    }
}

/// One that stands for a line break is left, since it would move the lines after it.
pub fn unescaped(text: &str) -> String {
    let decoded = |entity: &Captures| match html_escape::decode_html_entities(&entity[0]) {
        letter if letter.contains(['\n', '\r', '\0']) => entity[0].to_owned(),
        letter => letter.into_owned(),
    };
    ENTITY.replace_all(text, decoded).into_owned()
}

/// What escaped the code escaped its strings too.
pub fn decode(case: &Case) -> Option<Snippet> {
    let source = &case.snippet.source;
    case.snippet.changed(has_entities(source).then(|| unescaped(source))?, "decoded HTML entities")
}
