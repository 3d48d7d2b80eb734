//! The narrow questions.

use super::{Scripted, acting, answering, trial};
use crate::schema::Stage;

/// The best prefix, and how each question ended.
#[track_caller]
fn ask(stage: Stage, source: &str, answers: &[&str]) -> (String, Vec<String>) {
    let searched = trial(stage, source, answering(answers)).run();
    let ending = |prompt: &&str| prompt.rsplit("Program:\n").next().unwrap().to_owned();
    (searched.covers_all(), searched.questions().iter().map(ending).collect())
}

#[test]
fn they_begin_when_free_actions_gain_nothing() {
    let model = Scripted { answers: [" 5\n".to_owned()].into(), ..acting(&[r#"set_value("x", 1)"#; 9]) };
    let searched = trial(Stage::Refinement, "print(n + 1)", model).run();
    assert_eq!(searched.covers_all(), "n = 5\n");
    assert_eq!((searched.chats().len(), searched.questions().len()), (1, 1));
}

#[test]
fn a_tiny_model_starts_with_them() {
    let model = Scripted { parameters: 135_000_000, ..answering(&[" 5\n"]) };
    let searched = trial(Stage::Refinement, "print(n + 1)", model).run();
    assert_eq!((searched.covers_all().as_str(), searched.chats().len()), ("n = 5\n", 0));
}

#[test]
fn an_invented_path_is_made_relative() {
    for answer in ["'/home/ada'", "'~/home/ada'", r"'C:\\home/ada'"] {
        assert_eq!(ask(Stage::Refinement, "path.upper()", &[&format!(" {answer}\n")]).0, "path = 'home/ada'\n");
    }
    assert_eq!(ask(Stage::Refinement, "route.index('/a')", &[" '/a/b'\n"]).0, "route = '/a/b'\n");
}

#[test]
fn values_and_results_are_put_at_the_ends_of_their_paths() {
    let source = "with store.open() as shelf:\n    print(shelf.title.upper(), store.size)";
    let (prefix, questions) = ask(Stage::Refinement, source, &[" 'Emma'\n", " 3\n"]);
    assert!(
        questions[0].ends_with("\nstore.open().title =") && questions[1].ends_with("\nstore.size ="),
        "{questions:?}"
    );
    assert!(prefix.contains("open=lambda *_, **__: contextlib.nullcontext(Stub(title='Emma'))"), "{prefix}");
}

#[test]
fn a_value_that_fails_is_asked_for_again_with_the_error() {
    let (prefix, questions) = ask(Stage::Refinement, "int(count)", &[" 'many'\n", " '12'\n"]);
    assert!(questions[1].contains("count = 'many' gives ValueError"), "{}", questions[1]);
    assert_eq!(prefix, "count = '12'\n");
}

#[test]
fn a_guard_is_turned_and_a_definition_called() {
    let source = "def sign(n):\n    if n < 0:\n        return -1\n    return 1";
    let (prefix, _) = ask(Stage::Refinement, source, &["sign(n=3)", " -3\n"]);
    assert!(prefix.contains("sign(n=3)") && prefix.contains("sign(n=-3)"), "{prefix}");
}

#[test]
fn an_import_is_asked_for_and_an_invented_host_made_safe() {
    let answers = [" from urllib.parse import urlparse\n", " 'https://a.org/b'\n"];
    let (prefix, _) = ask(Stage::Refinement, "urlparse(url)", &answers);
    assert_eq!(prefix, "from urllib.parse import urlparse\nurl = 'https://example.invalid/b'\n");
}

#[test]
fn the_world_is_asked_for() {
    let cases: [(&str, &[&str]); 6] = [
        ("import json\njson.load(open('a.json'))['id']", &["oops\n```", "{\"id\": 1}\n```"]),
        ("int(input())", &["4\n```"]),
        ("import sys\nsys.argv[1]", &[" ['a.txt']\n"]),
        ("import os\nos.environ['KEY']", &[" 'k'\n"]),
        ("from shop.cart import total\ntotal() + 1", &[" 2\n"]),
        ("import subprocess\nsubprocess.check_output(['ls']).decode()", &[" b'a'\n"]),
    ];
    for (source, answers) in cases {
        let mut search = trial(Stage::Environment, source, answering(&answers[..1]));
        search.models[1] = answering(&answers[1..]);
        let searched = search.run();
        searched.covers_all();
        assert_eq!(searched.questions().len(), 1, "{source}");
    }
}

#[test]
fn alternatives_are_combined_by_a_generator() {
    let source = "if size * 2 == 14 and mode == 'w':\n    print('both')";
    let mut search = trial(Stage::Evolution, source, answering(&[" [3, 7]", " ['a', 'w']"]));
    search.models[1] = acting(&["write_prefix()\n```python\nsize = 1\nmode = 'r'\n```"]);
    let searched = search.run();
    assert_eq!(searched.covers_all(), "size = 7\nmode = 'w'\n");
    assert_eq!(searched.findings.prefixes[0].stage, Stage::Evolution);
}
