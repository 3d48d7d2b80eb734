use serde_json::{Value, json};

use super::*;

const TEXT: Form = Form::Text { details: false, width: None };
const MARKDOWN: Form = Form::Markdown { details: false };

fn difference(example: &str, aspects: Value) -> Value {
    json!({"example": example, "prefix": "", "driver": example, "stand_ins": [], "old_lines": [], "new_lines": [], "aspects": aspects})
}

fn aspect(kind: &str, subject: &str, old: impl Into<Value>, new: impl Into<Value>) -> Value {
    json!({"kind": kind, "subject": subject, "old": old.into(), "new": new.into()})
}

fn compared(id: &str, verdict: &str, differences: Value) -> Value {
    let side = json!({"id": id, "source": "", "notes": [], "changed": [3, 4], "not_run": []});
    json!({
        "schema": 1, "verdict": verdict, "old": side, "new": side, "differences": differences,
        "undefined": [], "compared": 9, "notes": [], "cost": crate::schema::Cost::default(),
    })
}

fn set_of(comparisons: Vec<Value>) -> Value {
    json!({"schema": 1, "verdict": "different", "revision": "main...HEAD", "comparisons": comparisons, "errors": []})
}

fn shown(all: Value, form: Form) -> String {
    anstream::adapter::strip_str(&change_set(&serde_json::from_value(all).unwrap(), form)).to_string()
}

fn line(aspects: Value) -> String {
    contrast::of(&serde_json::from_value(difference("f(1)", aspects)).unwrap()).plain()
}

#[test]
fn each_kind_of_difference_is_one_line() {
    let raises = aspect("exception", "the driver", None::<&str>, "KeyError");
    assert_eq!(line(json!([raises, aspect("result", "f(1)", "2", None::<&str>)])), "f(1): 2 → raises KeyError");
    for (aspect, expected) in [
        (aspect("result", "f(1)", "15", "5"), "15 → 5"),
        (aspect("exception", "its cause", "OSError", None::<&str>), "the exception's cause is OSError → nothing"),
        (aspect("state", "self.size", None::<&str>, "2"), "self.size is unchanged → 2"),
        (aspect("output", "stdout", "a\nb\nc\n", "a\nx\nc\n"), "prints b → x"),
        (aspect("output", "stdout", "a\n", "a"), "prints a\n → a"),
        (aspect("calls", "", "lock()\nsave()", "save()"), "calls lock() → nothing"),
    ] {
        assert_eq!(line(json!([aspect])), format!("f(1): {expected}"));
    }
}

#[test]
fn of_long_values_the_part_that_differs_is_shown() {
    let reply = |code| {
        format!("Reply(location='https://example.invalid/a/long/path', code={code}, body='Redirecting you now')")
    };
    assert_eq!(
        line(json!([aspect("result", "f(1)", reply(302), reply(303))])),
        "f(1): Reply(…path', code=302, body=… → Reply(…path', code=303, body=…"
    );
}

#[test]
fn a_change_set_is_listed_by_what_needs_attention() {
    let dearer = difference("shipping(30)", json!([aspect("result", "shipping(30)", "15", "5")]));
    let mut doubtful = compared("cart.py::total", "inconclusive", json!([]));
    doubtful["new"]["not_run"] = json!([4]);
    doubtful["new"]["one_way"] = json!([3]);
    doubtful["undefined"] = json!([{"name": "cuont", "attribute": false, "line": 4}]);
    doubtful["unsettled"] =
        json!([{"old": "db.get(1)", "new": "db.find(1)", "libraries": ["db"], "difference": dearer}]);
    let mut all = set_of(vec![
        compared("cart.py::label", "no_difference_found", json!([])),
        doubtful,
        compared("fees.py::shipping", "different", json!([dearer, dearer])),
    ]);
    all["added"] = json!([{"id": "fees.py::tax", "examples": [{"call": "tax(10)", "result": "2"}]}]);
    all["removed"] = json!([
        {"id": "fees.py::rebate", "users": [{"id": "cart.py::pay", "line": 9}], "possible_users": []},
        {"id": "fees.py::unused", "users": [], "possible_users": []},
    ]);
    all["moved"] = json!([{"old": "fees.py::fee", "new": "fees.py::charge"}]);
    all["tests"] = json!(["tests/test_fees.py"]);
    all["not_compared"] = json!(["README.md"]);
    insta::assert_snapshot!(shown(all.clone(), TEXT) + "\n" + &shown(all, MARKDOWN));
}

#[test]
fn in_markdown_the_text_of_users_stays_text() {
    let value = aspect("result", "f()", "'`a` <img src=x> @all'", "'\u{1b}[2J'");
    let all = set_of(vec![compared("a\n# b.py", "different", json!([difference("f()", json!([value]))]))]);
    let expected = "- **different** `a\\n# b.py`\n  - `f()`: `` '`a` <img src=x> @all' `` → `'\\x1b[2J'`\n";
    let markdown = shown(all, MARKDOWN);
    assert!(markdown.ends_with(expected), "{markdown}");
}

#[test]
fn markdown_fits_in_a_comment_and_says_what_it_left_out() {
    let each = (0..5000).map(|number| compared(&format!("a.py::f{number}"), "no_difference_found", json!([])));
    let markdown = shown(set_of(each.collect()), Form::Markdown { details: true });
    assert!(markdown.len() < 65_000 && markdown.ends_with("more, for which there is no room here.\n"));
}
