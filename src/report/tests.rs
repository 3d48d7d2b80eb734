//! The view of a result that is fixed here, so that a better search does not change these tests.

use anstream::adapter::strip_str;
use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::view;
use crate::schema::Report;

const SOURCE: &str = "\
def load(path):
    text = open(path).read()

    if mode == 'strict':
        print('checking', len(text), 'characters against the schema')
        verify(text)
        return True
    return text
";

fn report() -> Report {
    let files = "from pathlib import Path\n\nPath('a.txt').touch()";
    let prefix = |mode: &str, covered: &[u32], outcome, stdout: String| {
        json!({
            "prefix": format!("{files}\nmode = '{mode}'\ndef verify(text): ...\n"),
            "driver": "load('a.txt')\n", "covered": covered, "stage": "refinement", "policy": "rules",
            "stand_ins": ["verify"], "suggested": [{"name": "mode", "value": format!("'{mode}'")}],
            "outcome": outcome, "stdout": stdout, "stderr": "", "fuel": 1, "effects": [],
        })
    };
    let raised = json!({"kind": "raised", "type": "KeyError", "message": "'a'", "line": 6});
    let report = json!({
        "schema": 1, "id": "load.py", "source": SOURCE, "notes": ["changed line endings to LF"],
        "made_with": {"partex": "0", "runtime": "core", "seed": 0, "model": null, "options": {}},
        "statements": [1, 2, 4, 5, 6, 7, 8], "single_best": 0.571, "cumulative": 0.714,
        "prefixes": [
            prefix("lax", &[1, 2, 4, 8], json!({"kind": "finished"}), String::new()),
            prefix("strict", &[1, 2, 4, 5], raised, "checking\n".repeat(5)),
        ],
        "effects": [{"kind": "file_read", "target": "a.txt", "line": 2, "invented": true}],
        "uncovered": [
            {"line": 6, "reason": "raises", "detail": "KeyError: 'a'"},
            {"line": 7, "reason": "blocked", "detail": "line 6 raises on every try that reaches it"},
        ],
        "cost": {"runs": 41, "model_calls": 0, "tokens": 0, "seconds": 0.08},
    });
    serde_json::from_value(report).unwrap()
}

fn plain(report: &Report, width: Option<usize>) -> String {
    strip_str(&view(report, width)).to_string()
}

#[test]
fn whole_view() {
    insta::assert_snapshot!(plain(&report(), None));
}

#[test]
fn a_narrow_terminal_is_not_overrun() {
    let view = plain(&report(), Some(40));
    assert!(view.lines().all(|row| row.width() <= 40), "{view}");
}

#[test]
fn no_width_is_too_small() {
    for width in 0..20 {
        assert!(plain(&report(), Some(width)).contains("Path('a.txt').touch()"));
    }
}

#[test]
fn no_field_reaches_the_terminal_unescaped() {
    let mut report = report();
    let Report { id, source, notes, prefixes, effects, uncovered, .. } = &mut report;
    let mut fields = vec![id, source, &mut notes[0], &mut effects[0].target, &mut uncovered[0].detail];
    for prefix in prefixes {
        fields.extend([&mut prefix.prefix, &mut prefix.driver, &mut prefix.stdout, &mut prefix.stderr]);
        fields.extend(prefix.stand_ins.iter_mut().chain(&mut prefix.outcome.message));
        fields.extend(prefix.suggested.iter_mut().map(|it| &mut it.name).chain(&mut prefix.outcome.type_name));
    }
    for field in fields {
        field.insert_str(0, "\x1b]0;title\x07\r\u{202e}");
    }
    let view = view(&report, None);
    assert!(!view.contains("\x1b]") && !view.contains(['\x07', '\r', '\u{202e}']), "{view:?}");
}
