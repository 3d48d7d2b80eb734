//! Code as people have it: each form gives the result of its clean twin, by the lines of the user's own file.

mod documents;
mod pastes;

use super::*;

const CLEAN: &str = include_str!("fixtures/clean.py");
const SHOP: &str = include_str!("fixtures/shop.py");

fn result(name: &str, contents: impl AsRef<[u8]>, flags: &str) -> Value {
    Workspace::new().with(name, contents).run(&format!("run {name} --json {flags}")).ends(0).json()
}

fn numbers(list: &Value) -> Vec<usize> {
    list.as_array().unwrap().iter().map(|number| number.as_u64().unwrap() as usize).collect()
}

/// What each prefix is and does, with each line by its place among the statements.
fn essence(result: &Value) -> Vec<Value> {
    let place = |line| numbers(&result["statements"]).binary_search(&line).unwrap();
    let of_prefix = |it: &Value| {
        let covered: Vec<_> = numbers(&it["covered"]).into_iter().map(place).collect();
        json!([it["prefix"], it["driver"], covered, it["stdout"], it["variables"]])
    };
    result["prefixes"].as_array().unwrap().iter().map(of_prefix).collect()
}

fn stdout(result: &Value) -> &str {
    result["prefixes"][0]["stdout"].as_str().unwrap_or_default()
}

fn has_note(result: &Value, words: &str) -> bool {
    result["notes"].to_string().contains(words)
}

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("    {line}\n")).collect()
}

#[test]
fn each_encoding_and_paste_equals_the_clean_file() {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{CLEAN}").encode_utf16().flat_map(bytes).collect();
    let encoded = |encoding: &'static encoding_rs::Encoding, text: &str| encoding.encode(text).0.into_owned();
    let numbered = |margin: fn(u32) -> String| -> String {
        (7..).zip(CLEAN.lines()).map(|(number, line)| format!("{}{line}\n", margin(number))).collect()
    };
    let forms: [(Vec<u8>, &str); 20] = [
        (format!("\u{feff}{CLEAN}").into(), "byte order mark"),
        (utf16(u16::to_le_bytes), "UTF-16"),
        (utf16(u16::to_be_bytes), "UTF-16"),
        (encoded(encoding_rs::WINDOWS_1252, CLEAN), "Windows-1252"),
        (CLEAN.replace('\n', "\r\n").into(), "line endings"),
        (CLEAN.replace('\n', "\r").into(), "line endings"),
        (CLEAN.replace("    ", "\t").into(), ""),
        (CLEAN.replace("        ", "\t").into(), "tab"),
        (CLEAN.trim_end().into(), ""),
        (indented(CLEAN).into(), "indentation"),
        (indented(CLEAN).trim_start().into(), "but the first"),
        (CLEAN.replace("    ", "\u{a0}\u{a0}\u{a0}\u{a0}").replace("try", "\u{200b}try").into(), "no-break"),
        (CLEAN.replace("\"none\"", "“none”").into(), "curly quotes"),
        (numbered(|number| format!("{number:6}\t")).into(), "line numbers"),
        (numbered(|number| format!("{number:<3}")).into(), "line numbers"),
        (numbered(|number| format!("{number}:")).into(), "line numbers"),
        (numbered(|number| format!("{number:>2} | ")).into(), "line numbers"),
        (numbered(|_| "+".to_owned()).into(), "diff"),
        (CLEAN.replace('>', "&gt;").replace('"', "&#34;").into(), "HTML entities"),
        (include_str!("fixtures/python2.py").into(), "Python 2"),
    ];
    let clean = result("a.py", CLEAN, "");
    assert_eq!((&clean["cumulative"], &clean["notes"]), (&json!(1.0), &json!([])));
    for (contents, note) in forms {
        let twin = result("a.py", &contents, "");
        assert_eq!((essence(&twin), &twin["statements"]), (essence(&clean), &clean["statements"]), "{note}");
        assert!(twin["notes"].to_string().contains(note), "{note}: {}", twin["notes"]);
    }
    let declared = result("a.py", encoded(encoding_rs::MACINTOSH, &format!("# coding: mac-roman\n{CLEAN}")), "");
    assert_eq!(essence(&declared), essence(&clean));
}

#[test]
fn each_transcript_and_document_equals_the_clean_file() {
    let clean = result("a.py", CLEAN, "");
    for (name, text) in [
        ("a.py", include_str!("fixtures/transcript.py")),
        ("a.py", include_str!("fixtures/ipython.py")),
        ("a.md", include_str!("fixtures/guide.md")),
        ("pasted", include_str!("fixtures/guide.md")),
        ("a.md", include_str!("fixtures/mkdocs.md")),
        ("a.md", include_str!("fixtures/myst.md")),
        ("a.rst", include_str!("fixtures/guide.rst")),
        ("pasted", include_str!("fixtures/guide.rst")),
        ("a.py", include_str!("fixtures/change.diff")),
        ("a.ipynb", include_str!("fixtures/notebook.ipynb")),
    ] {
        let twin = result(name, text, "");
        assert_eq!(essence(&twin), essence(&clean), "{text}");
        assert_ne!(twin["notes"], json!([]));
        let lines: Vec<String> = text.lines().map(|line| line.replace("\\\"", "\"")).collect();
        for (number, statement) in numbers(&twin["statements"]).into_iter().zip(CLEAN.lines()) {
            assert!(lines[number - 1].contains(statement.trim()), "line {number} of {text}");
        }
    }
}

#[test]
fn each_kind_of_fragment_is_covered_by_its_own_lines() {
    for (fragment, statements) in [
        ("if done:\n    return total\nreturn None\n", &[1, 2, 3][..]),
        ("for row in rows:\n    yield row\n", &[1, 2]),
        ("reply = await client.get(url)\nreturn reply\n", &[1, 2]),
        ("nonlocal count\ncount += 1\n", &[1, 2]),
        ("if not line:\n    continue\nif line == 'end':\n    break\nprint(line)\n", &[1, 2, 3, 4, 5]),
        ("elif size > 3:\n    print('big')\nelse:\n    print('small')\n", &[1, 2, 4]),
        ("else:\n    print(size)\n", &[2]),
        ("except KeyError:\n    print('key')\nexcept OSError as error:\n    print(error)\n", &[1, 2, 3, 4]),
        ("    print('inside')\nelse:\n    print('other')\n", &[1, 3]),
        ("print(name)\nfor item in items:\n", &[1, 2]),
        ("try:\n    print(name)\n", &[1, 2]),
    ] {
        let found = result("a.py", fragment, "");
        assert_eq!(
            (numbers(&found["statements"]), &found["cumulative"]),
            (statements.to_vec(), &json!(1.0)),
            "{found:#}"
        );
    }
}

#[test]
fn a_fragment_reports_failures_and_effects_by_its_own_lines() {
    let found = result("a.py", "else:\n    open('a.txt', 'w')\n    1 / 0\n    print()\n", "");
    let lines =
        [&found["effects"][0]["line"], &found["prefixes"][0]["outcome"]["line"], &found["uncovered"][0]["line"]];
    assert_eq!((lines, &found["uncovered"][1]["detail"]), ([&json!(2), &json!(3), &json!(3)], &json!("by line 3")));
}

#[test]
fn what_is_ambiguous_or_not_python_is_refused_with_its_line() {
    for (text, line) in [
        ("if a:\n    if b:\n        c()\n\td()\n", 4),
        ("a = 1\nfor (int i = 0; i < 3; i++) {\n}\n", 2),
        ("if a:\nb()\n", 2),
        (">>> a = 1\n1\n>>> b = = 2\n", 3),
    ] {
        let error = Workspace::new().pipe("run --json", text).ends(2).json()["error"].take();
        assert_eq!((&error["kind"], &error["line"]), (&json!("syntax"), &json!(line)), "{text}");
    }
}

#[test]
fn exec_repairs_a_paste_and_adds_nothing() {
    let workspace = Workspace::new();
    assert_eq!(workspace.pipe("exec -", "  print “a”\n").ends(0).says("note: ").stdout, "a\n");
    workspace.pipe("exec -", "else:\n    pass\n").ends(2).says("not valid Python");
}

#[test]
fn the_cap_on_size_can_be_raised() {
    let workspace = Workspace::new().with("a.py", format!("print(1)\n{}", "# padding\n".repeat(120_000)));
    workspace.run("exec a.py").ends(2).says("--max-size");
    assert_eq!(workspace.run("exec a.py --max-size 2").ends(0).stdout, "1\n");
}

#[test]
fn deep_nesting_is_refused() {
    let ladder: String = (0..1000).map(|depth| format!("{}if a:\n", " ".repeat(depth))).collect();
    for text in ["(".repeat(100_000), format!("{}1", "-".repeat(100_000)), format!("a{}", ".b".repeat(100_000)), ladder]
    {
        for command in ["run -", "run - --lines 1-1"] {
            let ran = Workspace::new().pipe(command, &text);
            assert!(ran.status == 2 || (command.ends_with("1-1") && text.starts_with("if")), "{ran:?}");
        }
    }
}

#[test]
fn a_method_runs_with_the_real_code_of_its_file() {
    let workspace = Workspace::new().with("shop.py", SHOP);
    let found = workspace.run("run shop.py::Cart.total --json").ends(0).json();
    assert_eq!((numbers(&found["statements"]), &found["cumulative"]), (vec![25, 26, 27, 28, 29], &json!(1.0)));
    assert!(found["prefixes"].as_array().unwrap().iter().all(|it| it["stand_ins"] == json!([])), "{found:#}");

    let found = workspace.run("run shop.py --lines 27-28 --json").ends(0).json();
    assert_eq!((numbers(&found["statements"]), &found["cumulative"]), (vec![27, 28], &json!(1.0)));
    workspace.run("run shop.py::Cart.totl").ends(2).says("it has Cart.total");
    workspace.run("run shop.py --lines 90-95").ends(2).says("no statement on lines 90 to 95");
}

#[test]
fn costly_surroundings_do_not_starve_a_selection() {
    let code =
        "import absent\nSQUARES = [n * n for n in range(400_000)]\ndef f(n):\n    return SQUARES[n] + absent.offset";
    assert_eq!(Workspace::new().with("a.py", code).run("run a.py::f --json").ends(0).json()["cumulative"], 1.0);
}

#[test]
fn a_batch_takes_each_function_and_can_be_resumed() {
    let workspace = Workspace::new()
        .with("src/shop.py", SHOP)
        .with("src/__init__.py", "")
        .with("src/old.py", "def f(a):\n    print a\n");
    workspace.run("batch --functions src --output out.jsonl").ends(0).says("cumulative   1.000");
    let names = ["rounded", "greeting", "Cart.__init__", "Cart.subtotal", "Cart.total", "Cart.pay"];
    let expected =
        [vec!["src/old.py::f".to_owned()], names.map(|name| format!("src/shop.py::{name}")).to_vec()].concat();
    assert_eq!(batch::ids(&json_lines(&workspace.read("out.jsonl"))), expected);
    workspace.run("batch --functions src --output out.jsonl --resume").ends(0).says("Resumed after 7 of 7");
}

#[test]
fn a_batch_reads_an_array_and_names_a_duplicate() {
    let array = json!([{"id": 1, "code": "a = 1"}, {"id": "1", "code": "b = 2"}]);
    let ran =
        Workspace::new().pipe("batch - --output -", &format!("{array:#}")).ends(0).says("the id \"1\" is used again");
    assert_eq!(batch::ids(&json_lines(&ran.stdout)), ["1", "1"]);
}

#[test]
fn a_given_value_is_kept_at_the_cost_of_coverage() {
    let found = result("a.py", "if limit > 5:\n    print('high')\nprint(limit, name)\n", "--given limit=2");
    assert_eq!(found["uncovered"][0]["line"], 2);
    let prefix = found["prefixes"][0]["prefix"].as_str().unwrap();
    assert!(prefix.ends_with("limit=2\n") && prefix.matches("limit").count() == 1, "{prefix}");

    let found = result("a.py", "def double(n):\n    print(n * 2)\n", "--given n=21");
    assert_eq!(found["prefixes"][0]["stdout"], "42\n");
    let found = result("a.py", "print(self.limit, self.name)\n", "--given self.limit=77");
    assert!(found["prefixes"][0]["stdout"].as_str().unwrap().starts_with("77 "));

    let workspace = Workspace::new().with("a.py", "print(a)");
    workspace.run("run a.py --given a=(").ends(2).says("the given code is not valid Python");
    workspace.run("run a.py --given a=1/0").ends(2).says("the given code raises ZeroDivisionError");
}

#[test]
fn a_file_is_copied_in_and_goes_with_the_result() {
    let code = "print(open(path).read(), open('/etc/rates').read())\nopen(path, 'w').write('lost')\n";
    let workspace = Workspace::new().with("a.py", code).with("in/sales.txt", "own data").with("r.txt", "0.2");
    let saved = workspace.run("run a.py --json --file in/sales.txt --file r.txt:/etc/rates").ends(0);
    assert_eq!(saved.json()["prefixes"][0]["stdout"], "own data 0.2\n");
    assert_eq!(workspace.read("in/sales.txt"), "own data");
    Workspace::new().pipe("replay -", &saved.stdout).ends(0);

    workspace.run("run a.py --file gone.txt").ends(2).says("cannot read gone.txt");
    workspace.run("run a.py --file r.txt:../r.txt").ends(2).says("without `..`");
    workspace.run("run a.py --file r.txt --html r.txt").ends(2).says("both an input and the output");
}
