//! What the grammar of an answer allows, given the snippet.

use super::gbnf;
use crate::analysis::Facts;
use crate::model::policy::questions::grammar;
use crate::values::{OpenEnd, OpenEnds};

/// Checks the opening of an answer, and that it may be the first of these and none of the others.
#[track_caller]
fn check(source: &str, end: fn(&OpenEnds) -> OpenEnd, opening: &str, answers: &[&str]) {
    let pattern = grammar::value(&end(&OpenEnds::new(Facts::read(source).into())).shape);
    let (start, grammar) = pattern.split();
    assert_eq!(start, opening, "{source}");
    let allows = |answer: &&str| answer.strip_prefix(start).is_some_and(|rest| gbnf::matches(&grammar, rest));
    assert_eq!(Vec::from_iter(answers.iter().copied().filter(allows)), answers[..1], "{source}");
    let rules = grammar.lines().filter(|line| !line.starts_with('#'));
    assert!(rules.flat_map(|rule| rule.split(' ')).all(|part| !part.ends_with(['*', '+'])), "it has no end: {grammar}");
}

fn first(ends: &OpenEnds) -> OpenEnd {
    ends.outermost().next().unwrap().clone()
}

#[test]
fn a_value_has_a_type_that_bears_its_uses() {
    check("range(x)", first, "", &["3", "3.5", r#""3""#]);
    check("a, b = x", first, "(", &["(1, 2)", "(1, 2, 3)", "[1, 2]"]);
    check("f(**x)", |ends| ends.outermost().last().unwrap().clone(), "{\"", &[r#"{"a": 1}"#, "[1]"]);
    check(
        "def f(x: Literal['a', 'b']): print(x)",
        |ends| ends.outermost().last().unwrap().clone(),
        "",
        &[r#""b""#, r#""c""#],
    );
}

#[test]
fn a_text_has_the_separators_that_the_code_splits_on() {
    check("h, m = map(int, x.split(':'))", first, "\"", &[r#""09:30""#, r#""9""#, r#""9:3:0""#, r#""9:am""#]);
    check("k, v = x.split('\\t', 1)\nv.split('/')[1]", first, "\"", &[r#""a\tb\tc/d""#, r#""a\tb""#, r#""a/b""#]);
    check("a, *_ = x.split()", first, "\"", &[r#""a b c d""#, r#""a""#]);
    check("for p in x.strip().split(','): float(p)", first, "\"", &[r#""1.5, -2,3""#, r#""1.5""#, r#""1,b""#]);
}

#[test]
fn what_the_code_strips_off_may_be_there() {
    check("float(x.rstrip('%'))", first, "\"", &[r#""12.5%""#, "12.5"]);
}

#[test]
fn json_has_the_keys_that_are_read() {
    let source = "import json\nfor it in json.load(open('a')):\n    print(range(it['count']), it['name'].upper())";
    let answers = [r#"[{"count": 2, "name": "nut"}]"#, r#"[{"count": 2}]"#, r#"[{"count": "2", "name": "nut"}]"#];
    check(source, |ends| ends.file("a"), r#"[{"count":"#, &answers);
}

#[test]
fn a_csv_file_has_the_columns_that_are_read() {
    let source = "import csv\nfor row in csv.DictReader(open('a')):\n    print(row['name'], int(row['age']))";
    let answers = ["name,age\nRex,3\nTom,5\n```", "name,age\nRex\n```", "name,age\nRex,old\n```", "name,age\n```"];
    check(source, |ends| ends.file("a"), "name,age\n", &answers);
    let source = "import csv\nfor a, b in csv.reader(open('a'), delimiter=';'):\n    print(a, b)";
    check(source, |ends| ends.file("a"), "", &["x;1\n```", "x,1\n```"]);
}

#[test]
fn the_input_has_a_line_for_each_prompt() {
    check(
        "n = int(input())\nname = input()",
        OpenEnds::stdin,
        "",
        &["3\nAda\n```", "Ada\n3\n```", "3\n```", "3\nAda\nBo\n```"],
    );
    check("for _ in range(n):\n    int(input())", OpenEnds::stdin, "", &["3\n4\n5\n```", "a\nb\n```"]);
}
