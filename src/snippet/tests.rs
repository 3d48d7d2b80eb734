use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const SHOP: &str = include_str!("../../tests/input/fixtures/shop.py");

fn read(bytes: &[u8]) -> Result<Snippet, Unusable> {
    SnippetReader::default().read(bytes, Format::Python)
}

fn kept(selection: Selection) -> Vec<String> {
    let snippet = read(SHOP.as_bytes()).unwrap().narrowed(Some(&selection)).unwrap();
    snippet.source.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

#[test]
fn a_coding_line_decides_the_encoding() {
    assert_eq!(read(b"# coding: koi8-r\na = '\xc4\xc1'\n").unwrap().line(2), Some("a = 'да'"));
    assert_eq!(read(b"# coding: latin-1\na = '\x80'\n").unwrap().line(2), Some("a = '\u{80}'"));
    assert_eq!(read(b"a = '\x80'\n").unwrap().line(1), Some("a = '€'"));
    assert_eq!(read(b"# coding: ebcdic\na = '\xc4'\n").unwrap_err().kind(), "encoding");
}

#[test]
fn damaged_utf8_is_not_taken_for_windows_1252() {
    let error = read(b"a = '\xc3\xa9'\nb = '\xe9'\n").unwrap_err();
    assert_eq!((error.kind(), error.line()), ("encoding", Some(2)));
}

#[test]
fn prompts_and_fences_inside_a_string_are_left_alone() {
    let code = "def f():\n    '''\n>>> f()\n1\n```python\nx\n```\n'''\n";
    assert_eq!(read(code.as_bytes()).unwrap(), Snippet::verbatim(code));
}

#[test]
fn a_selection_keeps_only_what_it_needs() {
    let lines = kept(Selection::Name("Cart.total".to_owned()));
    let has = |text: &str| lines.iter().any(|line| line.contains(text));
    assert!(["import math", "TAX =", "def rounded", "def __init__", "def subtotal"].into_iter().all(has), "{lines:#?}");
    assert!(!["import gateway", "def pay", "def greeting", "__main__"].into_iter().any(has), "{lines:#?}");
}

#[test]
fn a_selection_keeps_what_makes_and_serves_its_classes() {
    let defined = |name: &str| {
        let whole = Snippet::verbatim(include_str!("../../tests/input/fixtures/classes.py"));
        let source = whole.narrowed(Some(&Selection::Name(name.to_owned()))).unwrap().source;
        let headers =
            source.lines().filter_map(|line| line.trim().strip_prefix("def ").or(line.strip_prefix("class ")));
        headers.filter_map(|header| header.split(['(', ':']).next()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(defined("Box.label"), "Size _missing_ Box small seal __len__ label");
    assert_eq!(defined("Shape.describe"), "Shape area describe Square area");
    assert_eq!(defined("names"), "Names visit_Name names");
}

#[test]
fn a_wrong_name_gets_the_nearest_right_one() {
    let error = read(SHOP.as_bytes()).unwrap().narrowed(Some(&Selection::Name("total".to_owned()))).unwrap_err();
    assert!(error.to_string().starts_with("it defines no `total`; it has Cart.total, "), "{error}");
}

/// Text made of the pieces that the reader and the repairs look for.
fn python_like() -> impl Strategy<Value = String> {
    const PIECES: &str = "\n|\n|\n|\r|    | |\t|'|\"|'''|f'{|}|\\|#|(|)|[|,|;|:|=|`|<>|“|”|’|\u{a0}|\u{200b}|é|x|0|07L|>>> |... |\
        In [1]: |%time |!|?|```|```python\n|print |print|>>|exec |raise |if x:|else:|elif x:|try:|except E, e:|finally:|\
        match x:|case 1:|def f():|class C:|@|break|nonlocal x|return|…|{|]|k=1|+|-|1 |2: |@@ -1 +1 @@\n|&lt;|&#10;|\
        KeyError: 1|SyntaxError: x|Traceback (most recent call last):\n|from __future__ import annotations|%%writefile a|ls|\
        ::\n|.. code::|!!! a|> |:::|```{code-cell}\n|---|:a:";
    let pieces = prop::sample::select(PIECES.split('|').collect::<Vec<_>>());
    prop::collection::vec(pieces, 0..24).prop_map(|pieces| pieces.concat())
}

const COMPLAINTS: [&str; 9] = [
    "invalid syntax",
    "invalid non-printable character",
    "invalid character '“'",
    "unterminated string literal",
    "expected an indented block",
    "expected 'except' or 'finally' block",
    "'break' outside loop",
    "no binding for nonlocal",
    "from __future__ imports must occur at the beginning of the file",
];

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_bytes_give_text_or_a_reason(bytes in prop::collection::vec(any::<u8>(), 0..40), format in 0..4_usize) {
        match SnippetReader::default().read(&bytes[..], [Format::Python, Format::Markdown, Format::Rst, Format::Notebook][format]) {
            Ok(snippet) => prop_assert!(!snippet.source.contains(['\r', '\0'])),
            Err(reason) => prop_assert!(!reason.to_string().is_empty()),
        }
    }

    #[test]
    fn no_repair_moves_a_line(text in python_like(), complaints in prop::collection::vec((0..COMPLAINTS.len(), 0..6_u32), 1..6)) {
        let Ok(mut snippet) = SnippetReader::default().text(&text) else { return Ok(()) };
        let breaks = |snippet: &Snippet| snippet.source.matches('\n').count();
        let (before, mut complaints) = (breaks(&snippet), complaints.into_iter());
        let complain = |(index, line): (usize, u32)| Complaint { message: COMPLAINTS[index].to_owned(), line: Some(line), column: None };
        _ = snippet.settle(Extent::Part, |_| Ok::<_, ()>(complaints.next().map(complain).map_or(Ok(()), Err)));
        // Only closing a block adds lines, at the end, and those are then out of focus.
        prop_assert!(breaks(&snippet) == before || (snippet.focus.is_some() && breaks(&snippet) > before));
    }

    #[test]
    fn no_document_grows(text in python_like(), is_rst: bool) {
        let format = if is_rst { Format::Rst } else { Format::Markdown };
        if let Ok(snippet) = SnippetReader::default().read(text.as_bytes(), format) {
            prop_assert!(snippet.source.lines().count() <= text.split(['\r', '\n']).count());
        }
    }

    #[test]
    fn a_selection_only_blanks_lines(text in python_like(), first in 1..6_u32, count in 0..3_u32) {
        let whole = Snippet::verbatim(text.replace('\r', "\n"));
        let functions = whole.functions().map(|(_, function)| function);
        for part in functions.chain(whole.clone().narrowed(Some(&Selection::Lines(first..=first + count)))) {
            for (line, original) in part.source.lines().zip(whole.source.lines()) {
                prop_assert!(line == original || line.is_empty() || line.trim() == NO_BODY);
            }
        }
    }
}
