//! The narrow questions.

use super::{Scripted, acting, answering, trial};
use crate::schema::Stage;

/// The best prefix, and the questions.
#[track_caller]
fn ask(source: &str, answers: &[&str]) -> (String, Vec<String>) {
    let searched = trial(Stage::Refinement, source, answering(answers)).run();
    (searched.covers_all(), searched.questions().into_iter().map(str::to_owned).collect())
}

#[test]
fn they_begin_when_a_free_action_gains_nothing() {
    let model =
        Scripted { answers: answering(&["5"]).answers, ..acting(&["write_prefix()\n```python\nx = 1\n```"; 9]) };
    let searched = trial(Stage::Refinement, "print(n + 1)", model).run();
    assert_eq!(searched.covers_all(), "n = 5\n");
    assert_eq!((searched.chats().len(), searched.questions().len()), (1, 1));
}

#[test]
fn they_mend_what_a_free_action_has_put_in_the_way() {
    let model = Scripted { answers: answering(&["5"]).answers, ..acting(&[r#"set_value("make", 'a')"#; 9]) };
    let searched = trial(Stage::Refinement, "print(make().size + 1)", model).run();
    assert!(searched.covers_all().ends_with("make = lambda *_, **__: Stub(size=5)\n"));
    assert_eq!(searched.chats().len(), 1);

    for action in [r#"set_value("xs", list)"#, r#"set_value("xs", Stub())"#] {
        let model = Scripted { answers: answering(&["[5]"]).answers, ..acting(&[action]) };
        assert_eq!(trial(Stage::Refinement, "for x in xs:\n    print(x + 1)", model).run().covers_all(), "xs = [5]\n");
    }
}

#[test]
fn a_small_model_starts_with_them() {
    let model = Scripted { actions: acting(&[r#"set_value("n", 1)"#]).actions, ..answering(&["5"]) };
    let searched = trial(Stage::Refinement, "print(n + 1)", model).run();
    assert_eq!((searched.covers_all().as_str(), searched.chats().len()), ("n = 5\n", 0));
}

#[test]
fn one_has_the_lines_that_use_the_value_and_opens_its_literal() {
    let source = "total = 0\n# As in LANG\ntag, encoding = locale_name.split('.')\ntotal += 1\nprint(tag.upper())";
    let expected = "# As in LANG\ntag, encoding = locale_name.split('.')\nprint(tag.upper())\n\n\
                    # A realistic, valid example\nlocale_name = \"";
    assert_eq!(ask(source, &[r#""en_GB.UTF-8""#]).1, [expected]);
}

#[test]
fn an_invented_path_is_made_relative() {
    for answer in [r#""/home/ada""#, r#""~/home/ada""#, r#""C:\\home/ada""#] {
        assert_eq!(ask("path.upper()", &[answer]).0, "path = \"home/ada\"\n");
    }
    assert_eq!(ask("route.index('/a')", &[r#""/a/b""#]).0, "route = \"/a/b\"\n");
}

#[test]
fn values_and_results_are_put_at_the_ends_of_their_paths() {
    let source = "with store.open() as shelf:\n    print(shelf.title.upper(), store.size)";
    let (prefix, questions) = ask(source, &[r#""Emma""#, "3"]);
    assert!(
        questions[0].ends_with("\nstore.open().title = \"") && questions[1].ends_with("\nstore.size ="),
        "{questions:?}"
    );
    assert!(prefix.contains(r#"open=lambda *_, **__: contextlib.nullcontext(Stub(title="Emma"))"#), "{prefix}");
}

#[test]
fn what_has_only_one_answer_is_not_asked() {
    let (prefix, questions) = ask("log.write(deque())", &[]);
    assert!(
        prefix.contains("from collections import deque") && prefix.contains("write=lambda *_, **__: None"),
        "{prefix}"
    );
    assert_eq!(questions.len(), 0);
}

#[test]
fn after_a_failure_come_samples_and_then_the_error() {
    let answers = [r#""today""#, r#""now" | "soon""#, r#""then" | "2024-05-01" | "never""#];
    let (prefix, questions) = ask("import datetime\ndatetime.date.fromisoformat(day)", &answers);
    assert_eq!(questions[0], questions[1]);
    assert!(questions[2].contains("ValueError: Invalid isoformat string"), "{}", questions[2]);
    assert_eq!(prefix, "day = \"2024-05-01\"\n");
}

#[test]
fn a_guard_is_turned_and_a_definition_called() {
    let source = "def sign(n):\n    if n < 0:\n        return -1\n    return 1";
    let (prefix, _) = ask(source, &["sign(n=3)", "-3"]);
    assert!(prefix.contains("sign(n=3)") && prefix.contains("sign(n=-3)"), "{prefix}");
}

#[test]
fn an_answer_that_only_gets_further_along_a_line_is_built_on() {
    let source = "if leaf.type == token.NAME and leaf.size > 1:\n    print(leaf)";
    assert!(ask(source, &["7", "token.NAME", "2"]).0.ends_with("leaf = Stub(type=token.NAME, size=2)\n"));
}

#[test]
fn an_invented_host_is_made_safe() {
    let (prefix, _) = ask("urlparse(url)", &[r#""https://ada:key@a.org/b""#]);
    assert_eq!(prefix, "from urllib.parse import urlparse\nurl = \"https://ada:key@example.invalid/b\"\n");
}

#[test]
fn the_world_is_asked_for() {
    let cases = [
        ("import json\njson.load(open('a.json'))['ok']", r#"{"ok": True}"#, r#"write_text('{"ok": true}')"#),
        ("import csv\n[int(r['n']) for r in csv.DictReader(open('a'))]", "n\n4\n```", r"write_text('n\n4\n')"),
        ("int(input())", "4\n```", r"StringIO('4\n')"),
        ("import sys\nsys.argv[1]", r#"["a.txt"]"#, "sys.argv[1:] = ['a.txt']"),
        ("import os\nos.environ['KEY']", r#""k""#, "os.environ['KEY'] = 'k'"),
        ("from shop.cart import total\ntotal() + 1", "2", "total=lambda *_, **__: 2"),
        ("import subprocess\nsubprocess.check_output(['ls']).decode()", r#"b"a""#, r#"lambda *_, **__: b"a""#),
    ];
    for (source, answer, expected) in cases {
        let searched = trial(Stage::Environment, source, answering(&[answer])).run();
        assert!(searched.covers_all().contains(expected), "{}", searched.covers_all());
        assert_eq!(searched.questions().len(), 1, "{source}");
    }
}

#[test]
fn alternatives_are_combined_by_a_generator() {
    let source = "if size * 2 == 14 and mode == 'w':\n    print('both')";
    let mut search = trial(Stage::Evolution, source, answering(&["[3, 7]", r#"["a", "w"]"#]));
    search.models[1] = acting(&["write_prefix()\n```python\nsize = 1\nmode = 'r'\n```"]);
    let searched = search.run();
    assert_eq!(searched.covers_all(), "size = 7\nmode = \"w\"\n");
    assert_eq!(searched.findings.prefixes[0].stage, Stage::Evolution);
}
