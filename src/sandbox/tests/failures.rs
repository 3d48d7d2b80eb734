//! How a run that goes wrong is described.

use super::{covered, run, run_job, script};
use crate::limits::Limits;
use crate::schema::OutcomeKind;
use crate::trace::{Failure, Frame, Phase, Position, SeenClass, SeenValue};

fn failure(snippet: &str) -> Failure {
    run(snippet).failures.remove(0)
}

fn described(values: &[SeenValue]) -> Vec<String> {
    values.iter().map(|value| format!("{} = {}", value.name, value.text)).collect()
}

#[test]
fn a_failure_has_its_frames_and_values() {
    let snippet = "def price(item, rates):\n    return 'é', rates[item] * len(item)\nprice('tea', {'milk': [1.5]})";
    let failure = failure(snippet);
    assert_eq!((failure.phase, failure.subject.as_deref()), (Phase::Snippet, Some("'tea'")));
    assert_eq!(failure.bases, ["KeyError", "LookupError", "Exception", "BaseException", "object"]);
    assert_eq!(failure.positions().next().map(|at| at.line), Some(3));
    assert_eq!(failure.frames[1..], [Frame::Snippet(Position { line: 2, column: 17, end_line: 2, end_column: 28 })]);
    assert_eq!(described(&failure.variables), ["rates = {'milk': [1.5]}", "item = 'tea'"]);
}

#[test]
fn the_frames_of_the_context_and_of_libraries_are_kept() {
    let prefix = "import json\ndef load(): return json.loads('{')";
    let trace = run_job(prefix, "def main():\n    load()", "main()", &Limits::default());
    let [Frame::Driver { line: 1 }, Frame::Snippet(at), Frame::Prefix { line: 2 }, Frame::Library { function, .. }, ..] =
        &trace.failures[0].frames[..]
    else {
        panic!("{:?}", trace.failures)
    };
    assert_eq!((at.line, function.as_str()), (2, "json.loads"));
}

#[test]
fn the_operands_are_those_of_the_failing_expression() {
    let operands = |code: &str| {
        let prefix =
            "import os\nclass Cart:\n    rate = 2\ncart = Cart()\ncart.size = lambda: 1\nname = 'a'\nnone = None";
        run_job(prefix, code, "", &Limits::default()).failures.remove(0).operands
    };
    assert_eq!(described(&operands("print(os, cart.rate + name.upper())")), ["cart.rate = 2", "name() = 'a'"]);
    assert_eq!(described(&operands("cart.size() + name")), ["cart.size() = <lambda>", "name = 'a'"]);
    assert_eq!(described(&operands("cart.size(len(name))")), ["cart.size = <lambda>", "name = 'a'"]);
    assert_eq!(operands("cart.size(1)")[0].class, SeenClass::Function { is_contexts: true });
    assert_eq!(operands("Cart().total")[0].class, SeenClass::Instance("Cart".into()));
    assert_eq!(operands("none.total = 1")[0].class, SeenClass::Instance("NoneType".into()));
    assert_eq!(operands("carts = [cart] * 2\nsorted(carts)")[0].holds[0], SeenClass::Instance("Cart".into()));
}

#[test]
fn a_missing_member_comes_with_its_module() {
    for snippet in ["import json\njson.missing", "from json import missing"] {
        assert_eq!(failure(snippet).missing_member(), Some(("json", "missing")), "{snippet}");
    }
    assert_eq!(failure("import missing").missing_member(), None);
}

#[test]
fn the_subject_is_what_was_missing() {
    for (snippet, subject) in [("abc", "abc"), ("(1).abc", "abc"), ("import abc_d.e", "abc_d"), ("open('a/b')", "a/b")]
    {
        assert_eq!(failure(snippet).subject.as_deref(), Some(subject));
    }
}

#[test]
fn only_the_snippets_own_raise_is_deliberate() {
    assert!(failure("raise ValueError").deliberate);
    assert!(failure("try:\n    raise ValueError('a')\nexcept ValueError:\n    raise").deliberate);
    for snippet in ["int('a')", "assert 0", "raise 1", "try:\n    missing\nexcept NameError as error:\n    raise error"]
    {
        assert!(!failure(snippet).deliberate, "{snippet}");
    }
}

#[test]
fn describing_a_failure_covers_nothing() {
    let trace = run(
        "class E(Exception):\n    def __str__(self):\n        return '\\ud800'\n    def __repr__(self):\n        print('ran')\ne = E()\nraise e",
    );
    assert_eq!((covered(&trace), trace.stdout.as_str()), (vec![1, 2, 4, 6, 7], ""));
    assert_eq!(trace.failures[0].message, "?");
    assert_eq!(described(&trace.failures[0].variables), ["e = <E object>"]);
}

#[test]
fn a_failed_prefix_ends_the_run() {
    for prefix in ["a = 1\nb = c", "a = 1\nb = = 2"] {
        let trace = run_job(prefix, "pass", "print()", &Limits::default());
        assert_eq!((trace.ended_in, trace.outcome.kind, trace.covered.len()), (Phase::Prefix, OutcomeKind::Raised, 0));
        assert_eq!(
            (trace.failures[0].phase, &trace.failures[0].frames[..]),
            (Phase::Prefix, &[Frame::Prefix { line: 2 }][..])
        );
    }
}

#[test]
fn the_snippets_outcome_comes_before_the_drivers() {
    let limits = Limits::default();
    let both = run_job("", "first", "\nsecond()", &limits);
    assert_eq!(both.outcome.message.as_deref(), Some("name 'first' is not defined"));
    assert_eq!(
        (both.failures[1].phase, &both.failures[1].frames[..]),
        (Phase::Driver, &[Frame::Driver { line: 2 }][..])
    );
    assert_eq!(run_job("", "pass", "exit(4)", &limits).outcome.status, Some(4));
}

#[test]
fn exits_have_a_status() {
    for (call, status) in [("quit()", 0), ("sys.exit(-1)", 255), ("sys.exit('bye')", 1), ("os._exit(200)", 200)] {
        let trace = run(&format!("import os, sys\n{call}"));
        assert_eq!((trace.outcome.kind, trace.outcome.status), (OutcomeKind::Exited, Some(status)), "{call}");
        assert!(trace.failures.is_empty());
    }
}

#[test]
fn a_script_prints_its_traceback() {
    let trace = script("print('a')\n1 / 0");
    assert_eq!((trace.stdout.as_str(), trace.outcome.line), ("a\n", Some(2)));
    assert!(
        trace.stderr.starts_with("Traceback (most recent call last):\n  File \"snippet.py\", line 2"),
        "{}",
        trace.stderr
    );
    assert!(trace.stderr.contains("1 / 0") && trace.effects.is_empty());
    assert_eq!(script("import missing").stderr.matches("File").count(), 1);
    assert_eq!(script("\nreturn").outcome.line, Some(2));
}

#[test]
fn reaching_outside_is_unsupported() {
    for (snippet, kind) in [
        ("import os; os.system('true')", "PermissionError"),
        ("import subprocess; subprocess.check_output(['true'])", "PermissionError"),
        ("import socket; socket.socket().connect(('example.invalid', 80))", "PermissionError"),
        ("import urllib.request; urllib.request.urlopen('https://example.invalid')", "URLError"),
        ("import ctypes", "ModuleNotFoundError"),
        ("import threading; threading.Event().wait()", "Deadlock"),
        ("import asyncio; asyncio.run(asyncio.Event().wait())", "Deadlock"),
    ] {
        let failure = failure(snippet);
        assert_eq!((failure.kind.as_str(), failure.unsupported), (kind, true), "{snippet}");
    }
    assert!(!failure("import missing").unsupported && !failure("raise PermissionError").unsupported);
}
