//! Values, traces, and the files that are written for other tools. Those tools are the judges.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::*;

const PRICES: &str = include_str!("fixtures/prices.py");
const METHOD_BODY: &str = include_str!("fixtures/method_body.py");
const MARKUP: &str = include_str!("fixtures/markup.py");

/// One of the files that `make test-tools` installs.
pub fn tool(name: &str) -> PathBuf {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let cache = || variable("XDG_CACHE_HOME").unwrap_or_else(|| etcetera::home_dir().unwrap().join(".cache"));
    let tool = variable("PARTEX_TEST_TOOLS").unwrap_or_else(|| cache().join("partex-test/tools")).join(name);
    assert!(tool.exists(), "there is no {}: run `make test-tools`", tool.display());
    tool
}

/// A native Python with the packages in `tests/requirements.txt`.
pub fn python(workspace: &Workspace, arguments: &[&str]) -> Ran {
    let mut command = Command::new(tool("bin/python"));
    command.args(arguments).current_dir(workspace.path("."));
    Ran::of(command, "")
}

fn best(flags: &str, code: &str) -> Value {
    Workspace::new().pipe(&format!("run --json {flags}"), code).ends(0).json()["prefixes"][0].take()
}

#[test]
fn each_line_has_its_first_values() {
    let code = include_str!("fixtures/values.py");
    let expected = json!([
        {"line": 7, "name": "y", "values": ["0"]},
        {"line": 10, "name": "point", "values": ["Point(x=2, y=0)"]},
        {"line": 10, "name": "factor", "values": ["10"]},
        {"line": 11, "name": "point.x", "values": ["20"]},
        {"line": 12, "name": "return", "values": ["20"]},
        {"line": 15, "name": "squares", "values": ["[]"]},
        {"line": 16, "name": "n", "values": ["0", "1", "2"], "more": true},
        {"line": 17, "name": "squares", "values": ["[0]", "[0, 1]", "[0, 1, 4]"], "more": true},
        {"line": 18, "name": "first", "values": ["0"]},
        {"line": 18, "name": "others", "values": ["[1, 4, 9, 16]"]},
        {"line": 19, "name": "_", "values": ["20"]},
        {"line": 20, "name": "day", "values": ["datetime.date(2024, 1, 15)"]},
        {"line": 20, "name": "if", "values": ["False"]},
    ]);
    let best = best("--max-runs 1", code);
    assert_eq!((&best["values"], &best["variables"]["squares"]), (&expected, &json!("[0, 1, 4, 9, 16]")));
    assert!(best["trace"].is_null());
    let view = Workspace::new().pipe("run --max-runs 1", code).stdout;
    assert!(view.lines().any(|row| row.contains("for n in") && row.ends_with("→ n = 0, 1, 2, …")), "{view}");
}

#[test]
fn the_values_of_different_calls_are_kept_apart() {
    let code = "def sign(n):\n    if n < 0:\n        return 'minus ' + str(-n)\n    return n * 2\n\
                for number in (1, 1, 2, 3, 4, -5):\n    sign(number)";
    let calls = best("", code)["calls"].take();
    let numbers: Vec<&Value> = calls.as_array().unwrap().iter().map(|call| &call["number"]).collect();
    assert_eq!(numbers, [1, 3, 4, 6]);
    assert_eq!(calls[3]["values"][0], json!({"line": 1, "name": "n", "values": ["-5"]}));
    let view = Workspace::new().pipe("run", code).stdout;
    for ending in ["→ #1 n = 1   #3 n = 2   #4 n = 3   #6 n = -5", "→ #6 'minus 5'", "→ #1 2   #3 4   #4 6"] {
        assert!(view.lines().any(|row| row.ends_with(ending)), "{ending} is not in {view}");
    }
}

#[test]
fn the_view_opens_on_the_selection() {
    let code = "RATE = 2\n\ndef fail():\n    raise ValueError\n\nclass Tax:\n    base = 1\n\n    \
                def due(self):\n        print(RATE * self.base)\n        fail()\n";
    let workspace = Workspace::new().with("tax.py", code);
    let view = workspace.run("run tax.py::Tax.due --html page.html").ends(0).stdout;
    let rows: Vec<&str> = view.lines().skip(1).take(7).map(|row| row.rsplit('│').next().unwrap().trim()).collect();
    let remark = "with 4 other lines of its file, which --html shows";
    assert_eq!(
        rows,
        ["class Tax:", "", "def due(self):", "print(RATE * self.base)", "fail()", remark, "raise ValueError"]
    );
    let page = workspace.read("page.html");
    assert!(page.find("def due").unwrap() < page.find("RATE = 2").unwrap(), "{page}");
}

/// The variables are those of the recording run itself, so they show what the recording did.
#[test]
fn recording_runs_none_of_the_snippets_code() {
    for flags in ["--max-runs 1", "--max-runs 1 --trace"] {
        let variables = best(flags, include_str!("fixtures/touchy.py"))["variables"].take();
        assert_eq!(variables["inside"], "[Touchy({'a': 1}), <class Touchy>]");
        assert_eq!([&variables["asked_in_the_end"], &variables["left"]], ["[]", "[0, 1, 2]"]);
    }
}

#[test]
fn a_trace_has_lines_calls_and_values_in_order() {
    let trace = best("--trace", "def twice(n):\n    return 2 * n\nprint(twice(4))")["trace"].take();
    let expected = json!([
        {"event": "line", "line": 1, "depth": 0},
        {"event": "line", "line": 3, "depth": 0},
        {"event": "call", "line": 3, "depth": 0, "name": "twice"},
        {"event": "value", "line": 1, "depth": 1, "name": "n", "value": "4"},
        {"event": "line", "line": 2, "depth": 1},
        {"event": "value", "line": 2, "depth": 1, "name": "return", "value": "8"},
        {"event": "call", "line": 3, "depth": 0, "name": "print"},
    ]);
    assert_eq!(trace, expected);

    let long = best("--trace", "for n in range(9000): pass\nlast = n");
    let trace = long["trace"].as_array().unwrap();
    assert_eq!((trace.len(), &trace[10_000]["event"]), (10_001, &json!("cut")));
    assert_eq!(long["values"][1], json!({"line": 2, "name": "last", "values": ["8999"]}));
}

#[test]
fn exported_scripts_do_natively_what_they_did_in_the_sandbox() {
    for code in [PRICES, METHOD_BODY, MARKUP] {
        let workspace = Workspace::new().with("a.py", code);
        let result = workspace.run("run a.py --json --out scripts").ends(0).json();
        for (number, prefix) in (1..).zip(result["prefixes"].as_array().unwrap()) {
            let script = format!("scripts/prefix_{number}.py");
            assert!(workspace.read(&script).starts_with("# WARNING: this runs OUTSIDE THE SANDBOX"));
            let (outcome, native) = (&prefix["outcome"], python(&workspace, &[&script]));
            let status = outcome["status"].as_i64().unwrap_or((outcome["kind"] == "raised").into());
            assert_eq!(
                native.ends(status as i32).says(outcome["type"].as_str().unwrap_or("")).stdout,
                prefix["stdout"]
            );
        }
        assert_eq!(std::fs::read_dir(workspace.path(".")).unwrap().count(), 2, "a script left a file");
    }
}

#[test]
fn exported_tests_pass_and_notice_a_change() {
    let changes = [(PRICES, "price * rate", "price * rate + 1"), (METHOD_BODY, "+= 1", "+= 2"), (MARKUP, "5000", "50")];
    for (code, before, after) in changes {
        let workspace = Workspace::new().with("a.py", code);
        workspace.run("run a.py --pytest test_a.py").ends(0);
        let passed = python(&workspace, &["-m", "pytest", "test_a.py"]).ends(0).stdout;
        assert!(!passed.contains("skipped"), "{passed}");
        let changed = workspace.read("test_a.py").replace(before, after);
        python(&workspace.with("test_changed.py", changed), &["-m", "pytest", "test_changed.py"]).ends(1);
    }
}

#[test]
fn what_could_do_harm_is_exported_only_on_request() {
    for (code, effect) in [
        ("import requests\nrequests.get('https://example.invalid')", "line 2: contacts https://example.invalid"),
        ("import os\nos.system('echo a')", "line 2: starts echo a"),
        ("import os\nos.remove('a.txt')", "line 2: deletes a.txt"),
        ("open('../a.txt', 'w')", "line 1: writes ../a.txt"),
    ] {
        let workspace = Workspace::new();
        workspace.pipe("run --out out --pytest t.py", code).ends(2).says(effect).says("--allow-effects");
        assert!(!workspace.path("out").exists() && !workspace.path("t.py").exists());
        workspace.pipe("run --out out --pytest t.py --allow-effects", code).ends(0);
        assert!(["out/prefix_1.py", "t.py"].iter().all(|file| workspace.read(file).contains(&format!("#   {effect}"))));
    }
}

#[test]
fn an_export_replaces_only_earlier_exports() {
    let workspace = Workspace::new().with("a.py", "if a: b = 1\nelse: b = 2\n").with("mine/prefix_1.py", "mine");
    workspace.pipe("run --out out", "if a:\n    b = 1\nelse:\n    b = 2").ends(0);
    assert!(workspace.path("out/prefix_2.py").exists());
    workspace.pipe("run --out out", "a = 1").ends(0);
    assert!(!workspace.path("out/prefix_2.py").exists());
    workspace.run("run a.py --out mine").ends(2).says("partex did not write it");
    workspace.run("run a.py --pytest ./a.py").ends(2).says("both an input and the output");
    assert_eq!(workspace.read("mine/prefix_1.py"), "mine");
}

#[test]
fn genhtml_reads_the_lcov() {
    let workspace = Workspace::new().with("src/a.py", PARTIAL).with("src/b.py", "# A comment.\nprint(b)\n");
    workspace.run("run src/a.py --lcov a.info").ends(0);
    assert_eq!(workspace.read("a.info"), "TN:\nSF:src/a.py\nDA:1,1\nDA:2,0\nDA:3,0\nLF:3\nLH:1\nend_of_record\n");
    workspace.run("batch src --output - --lcov all.info").ends(0);
    let mut genhtml = Command::new("genhtml");
    genhtml.args(["all.info", "--output-directory", "coverage"]).current_dir(workspace.path("."));
    let said = Ran::of(genhtml, "").ends(0).stdout;
    assert!(said.contains("(2 of 4 lines)"), "{said}");
}

#[test]
fn lcov_has_one_record_for_each_file() {
    let workspace = Workspace::new().with("a.py", "def one():\n    return 1\n\ndef two():\n    return 2\n");
    let record = "TN:\nSF:a.py\nDA:1,1\nDA:2,1\nDA:4,1\nDA:5,1\nLF:4\nLH:4\nend_of_record\n";
    for inputs in ["--functions a.py", "a.py::two ./a.py::one"] {
        workspace.run(&format!("batch {inputs} --output - --lcov a.info")).ends(0);
        assert_eq!(workspace.read("a.info"), record, "{inputs}");
    }
}

#[test]
fn lcov_leaves_out_what_is_no_file_and_says_so() {
    let workspace = Workspace::new().with("a.py", "a = 1");
    workspace.pipe("run - --lcov a.info", "a = 1").ends(0).says("leaves out <stdin>\n");
    assert_eq!(workspace.read("a.info"), "");
    let records = record("first", "a = 1") + &record("second.py", "a = 2");
    workspace.pipe("batch - a.py --output - --lcov a.info", &records).ends(0).says("leaves out first and 1 more");
    assert_eq!(workspace.read("a.info"), "TN:\nSF:a.py\nDA:1,1\nLF:1\nLH:1\nend_of_record\n");
}

#[test]
fn the_pages_work_in_a_browser() {
    const PIXEL: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==";
    let workspace = Workspace::new().with("<u>a&amp;.py", MARKUP);
    workspace.run("run <u>a&amp;.py --html run.html").ends(0);
    let input = record("branches", "if a:\n    print('yes')\nelse:\n    print('no')") + &record("<u>broken", "(");
    let mut results =
        json_lines(&workspace.pipe("batch <u>a&amp;.py - --output - --html direct.html", &input).ends(1).stdout);
    let lines = |results: &[Value]| results.iter().map(|result| format!("{result}\n")).collect::<String>();
    workspace.pipe("summary - --html batch.html", &lines(&results)).ends(0);
    assert!(workspace.read("direct.html") == workspace.read("batch.html"));

    results[1]["prefixes"][0]["figures"] = json!([{"name": "\"><svg>", "media_type": "image/png", "base64": PIXEL}]);
    workspace.pipe("summary - --html batch.html", &lines(&results)).ends(0);
    python(&workspace, &[concat!(env!("CARGO_MANIFEST_DIR"), "/tests/output/browse.py")]).ends(0);
}

#[test]
fn records_follow_the_published_schema() {
    let workspace = Workspace::new();
    let schema = workspace.run("schema").ends(0).stdout;
    let dropper = format!("exec({})", json!(include_str!("../behaviour/fixtures/dropper.py")));
    let valid = [("run --trace", PRICES), ("run", METHOD_BODY), ("run", &dropper), ("run", "("), ("exec -", "exit(2)")];
    let check = |record: &str| {
        let workspace = Workspace::new().with("schema.json", &schema).with("record.json", record);
        python(&workspace, &["-m", "jsonschema", "--instance", "record.json", "schema.json"])
    };
    for (command, code) in valid {
        check(&workspace.pipe(&format!("{command} --json"), code).stdout).ends(0);
    }
    let pricing = Workspace::new().with("pricing.py", include_str!("../../examples/pricing.py"));
    check(&pricing.run("tests pricing.py --output tests --json").ends(0).stdout).ends(0);
    check(&workspace.pipe("run --json", "a = 1").stdout.replace("\"finished\"", "\"over\"")).ends(1);
}

#[test]
fn bash_completes_commands_and_flags() {
    let workspace = Workspace::new();
    let script = workspace.run("completions bash").ends(0).stdout;
    let mut bash = Command::new("bash");
    bash.arg("-s");
    let ask = "COMP_WORDS=(partex batch --res); COMP_CWORD=2; _partex partex --res batch; echo $COMPREPLY";
    assert_eq!(Ran::of(bash, &format!("{script}\n{ask}")).ends(0).stdout, "--resume\n");
}

#[test]
fn the_readme_shows_how_each_commands_output_starts() {
    let workspace = Workspace::new();
    std::os::unix::fs::symlink(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples"), workspace.path("examples"))
        .unwrap();
    let sessions =
        include_str!("../../README.md").split("```console\n").skip(1).filter_map(|it| it.split("```").next());
    let steps = Vec::from_iter(sessions.flat_map(|it| it.trim_start_matches("$ ").split("\n$ ")));
    assert!(steps.len() >= 5);
    for step in steps {
        let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("partex() {{ \"$0\" \"$@\"; }}; {line}"), env!("CARGO_BIN_EXE_partex")]);
        shell
            .current_dir(workspace.path("."))
            .env("PARTEX_HOME", common::shared_home())
            .env("COLUMNS", "110")
            .env("NO_COLOR", "1");
        let printed = Ran::of(shell, "").stdout;
        assert!(printed.starts_with(shown), "{line} prints:\n{printed}");
    }
}
