//! What comes along with code that is copied from a page, a diff or a terminal.

use super::*;

const TRACEBACK: &str = "Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\n    f()\n";

#[test]
fn dots_stand_for_what_is_left_out() {
    for (code, printed) in [
        ("print({'a': 1, ...})", "{'a': 1}"),
        ("print({..., 'a': 1, …, 'b': ...})", "{'a': 1, 'b': Ellipsis}"),
        ("def f(a, ...):\n    return a\nprint(f(1, 2, b=3))", "1"),
        ("print(dict(k=1, ...), (1, ...))", "{'k': 1} (1, Ellipsis)"),
        ("print([\n    1,\n    ...\n    2\n    ...  # more\n])", "[1, 2]"),
        ("from math import floor, ...\nprint(floor(1.5))", "1"),
    ] {
        let found = result("a.py", code, "");
        assert_eq!((stdout(&found).trim_end(), has_note(&found, "left out on line")), (printed, true), "{code}");
    }
}

#[test]
fn each_hunk_runs_wherever_it_was_cut() {
    let diff = "@@ -5,3 +5,3 @@ def total(items):\n     s += 1\n-    return 0\n+    return s\n\
                @@ -20,4 +20,4 @@\n     its docstring.\n     \"\"\"\n     text = '''a\n-b\n+c'''\n+    print(text)\n";
    let found = result("a.py", diff, "");
    assert_eq!((&found["cumulative"], stdout(&found)), (&json!(1.0), "a\nc\n"), "{found:#}");
    assert_eq!(numbers(&found["statements"]), [1, 2, 4, 8, 11]);
    assert_eq!(stdout(&result("a.py", "@@ -1,2 +1,3 @@\n+print(1)\n \n @cache\n", "")), "1\n");
}

#[test]
fn a_change_to_part_of_a_statement_is_left_out_with_a_note() {
    let diff =
        "@@ -3,3 +3,4 @@\n     'a': 1,\n+    'b': 2,\n }\n print(1)\n@@ -9,2 +10,3 @@\n print(2)\n def f(\n+    a,\n";
    let found = result("a.py", diff, "");
    assert_eq!((stdout(&found), has_note(&found, "on lines 2, 3, 4, 8, 9")), ("1\n2\n", true), "{found:#}");
}

#[test]
fn a_traceback_beside_the_code_is_not_code() {
    for output in [
        format!("{TRACEBACK}KeyError: 'it's'\n"),
        format!("\n$ python a.py\nsome output (\n{TRACEBACK}app.Broken: two\nlines of it\n"),
        format!(
            "\nI get this error:\n\n{TRACEBACK}A: 1\n\nDuring handling of the above exception, another:\n\n{TRACEBACK}B\n"
        ),
        format!(
            "{}\nKeyError    Traceback (most recent call last)\nCell In[1], line 1\n----> 1 f()\n\nKeyError: 1",
            "-".repeat(75)
        ),
    ] {
        let found = result("a.py", format!("print(1)\n{output}"), "");
        assert_eq!((numbers(&found["statements"]), has_note(&found, "traceback")), (vec![1], true), "{output}");
    }
}

#[test]
fn a_transcript_goes_on_after_the_errors_that_it_shows() {
    let text = format!(
        ">>> for n in [1, 0, 2]:\n...     print(2 // n)\n...\n2\n{TRACEBACK}ZeroDivisionError: by zero\n\
         >>> import json\n>>> json.loads('')\n{TRACEBACK}json.decoder.JSONDecodeError: no value\n\
         >>> n = = 1\n  File \"<stdin>\", line 1\n    n = = 1\n        ^\nSyntaxError: invalid syntax\n\
         >>> print(n)\n0\n"
    );
    let found = result("a.py", &text, "");
    assert_eq!((stdout(&found), numbers(&found["statements"])), ("2\n0\n", vec![1, 2, 9, 10, 20]));
    assert_eq!(Workspace::new().pipe("exec -", &text).ends(0).stdout, "2\n0\n");
}

#[test]
fn forms_can_be_combined() {
    for text in [
        "&gt;&gt;&gt; print(&quot;a&quot;)\na\n".to_owned(),
        "In [1]: ls\nb.py\n\nIn [2]: print('a')\n".to_owned(),
        "if True:\n-    print('b')\n+    print('a')\n".to_owned(),
        "src/a.py-3-if True:\nsrc/a.py:4:    print('a')\n".to_owned(),
        "9 >>> print('a')\n10 a\n".to_owned(),
        format!("1: d = {{1: &#39;a&#39;, ...}}\r\n2: print d[1]\r\n\r\n{TRACEBACK}KeyError: 1\r\n"),
    ] {
        let found = result("a.py", &text, "");
        assert_eq!((stdout(&found), &found["prefixes"][0]["prefix"]), ("a\n", &json!("")), "{text}");
    }
}

#[test]
fn what_is_valid_by_accident_is_only_noted() {
    for (code, note) in [("c = a &amp; b\n", "entities"), ("+f(a)\n+g(b)\n", "diff"), ("1 | f()\n2 | g()\n", "numbers")]
    {
        let found = result("a.py", code, "");
        assert!(found["source"] == code && has_note(&found, note) && has_note(&found, "valid Python"), "{found:#}");
    }
    assert_eq!(result("a.py", "print('&lt;')  # &gt;\n", "")["notes"], json!([]));
    assert_eq!(result("a.py", "if a &lt; 1:\n    b()\n", "")["notes"], json!(["decoded HTML entities"]));
}

#[test]
fn an_error_quotes_the_users_own_text() {
    Workspace::new().pipe("run -", "print(\"a\"\n").ends(2).says(":1:6: ").says("│ print(\"a\"\n");
    Workspace::new().pipe("run -", "1: a = 1\n2: b = (\n").ends(2).says(":2:8: ").says("│ 2: b = (\n");
}
