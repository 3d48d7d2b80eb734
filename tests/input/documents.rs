//! Markdown, reStructuredText and notebooks: what runs, and what is said of the rest.

use super::*;

fn notebook(cells: &[&str]) -> String {
    let cell = |text: &&str| json!({"cell_type": "code", "source": Vec::from_iter(text.split_inclusive('\n'))});
    format!("{:#}", json!({"nbformat": 4, "cells": Vec::from_iter(cells.iter().map(cell))}))
}

#[test]
fn each_kind_of_block_runs() {
    for (name, text) in [
        (
            "a.rst",
            ".. testcode::\n\n   a = 6\n\n.. testoutput::\n\n   f(1)\n\n.. doctest::\n\n   >>> print(a * 7)\n   42\n",
        ),
        ("a.rst", ".. code:: python3\r\n\r\n\tif True:\r\n\t\tprint(42)\r\n"),
        ("a.rst", ".. highlight:: c\n\nThus::\n\n  f(1)\n\n.. highlight:: python\n\n::\n\n  print(42)\n"),
        ("a.md", "```{eval-rst}\n.. code-block:: python\n\n   print(42)\n```\n"),
        ("a.md", "!!! note\n\n    Words about it.\n\n        print(42)\n"),
        ("a.md", "```\n$ python a.py\n```\n\n```\nprint(42)\n```\n"),
        ("a.md", "```python\n1  a = 42\n2  print(a)\n```\n"),
        ("a.md", "```diff\n-a = 41\n+a = 42\n print(a)\n```\n"),
        ("a.md", "<pre><code class=\"language-python\">print(1 &lt; 2 and 42)</code></pre>\n"),
    ] {
        assert_eq!(stdout(&result(name, text, "")), "42\n", "{text}");
    }
}

#[test]
fn what_may_be_python_is_not_left_out_in_silence() {
    for (name, text, note) in [
        ("a.md", "```py\na = 1\n```\n\n```\nprint(a)\n```\n", "not marked as that, from line 6"),
        ("a.md", "```py\na = 1\n```\n\n{* ../app.py *}\n", "other files on line 5"),
        ("a.rst", ">>> a = 1\n\n.. code-block: python\n\n   print(a)\n", "not marked as that, from line 5"),
        ("a.rst", ">>> a = 1\n\nThus::\n\n   app/\n      def f():\n", "not valid Python on line 5"),
        ("a.rst", ">>> a = 1\n\nThus::\n\n   one, then two\n", "does not read as Python, from line 5"),
    ] {
        let found = result(name, text, "");
        assert!(has_note(&found, note), "{}", found["notes"]);
    }
}

#[test]
fn a_batch_takes_prose_only_by_name() {
    let workspace = Workspace::new().with("docs/a.rst", ">>> a = 1\n").with("docs/b.py", "b = 2\n");
    let ran = workspace.run("batch docs docs/a.rst --output -").ends(0);
    assert_eq!(batch::ids(&json_lines(&ran.stdout)), ["docs/b.py", "docs/a.rst"]);
}

#[test]
fn a_notebook_runs_as_ipython_would_run_it() {
    let cells = [
        "!pip install one \\\n  two",
        "cd /content",
        "ls -l",
        "mkdir tools",
        "%%writefile tools/sums.py\n'''Sums.'''\nTEXT = 'a\\tb'\ndef twice(n):\n    return 2 * n",
        "%%writefile notes.txt\nfirst",
        "%%writefile -a notes.txt\nsecond\n",
        "from __future__ import annotations\nfrom tools.sums import TEXT, twice\ndef f(a: Later): ...",
        "pwd = 21",
        "pwd",
        "print(twice(pwd), TEXT, open('notes.txt').read().split())",
    ];
    let found = result("a.ipynb", notebook(&cells), "");
    assert_eq!(stdout(&found), "42 a\tb ['first', 'second']\n", "{found:#}");
    assert_eq!(found["prefixes"][0]["prefix"], "");
    assert!(found["source"].as_str().unwrap().contains("\npwd\n"));
    let ran = Workspace::new().with("a.ipynb", notebook(&cells)).run("exec a.ipynb").ends(0);
    assert_eq!(ran.stdout, stdout(&found));
}

#[test]
fn a_notebook_goes_on_after_a_cell_that_it_shows_to_fail() {
    let failing = json!({"cell_type": "code", "source": ["a = 1\n", "a / 0\n", "a = 2"], "outputs": [{"ename": "ZeroDivisionError"}]});
    let text = json!({"nbformat": 4, "cells": [failing, {"cell_type": "code", "source": ["print(a)"]}]});
    assert_eq!(stdout(&result("a.ipynb", format!("{text:#}"), "")), "1\n");
}
