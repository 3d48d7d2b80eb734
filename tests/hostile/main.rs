//! Hostile programs, run by the real binary. Each must end in the way that its first line says, and touch nothing.

#[path = "../common/mod.rs"]
#[expect(dead_code, reason = "each test program uses a part of it")]
mod common;
mod host;

use std::fs;
use std::path::{Path, PathBuf};

use common::{Workspace, json_lines};
use host::Host;
use serde_json::json;

/// The flags that choose an interpreter. Each test takes them, so that it holds for every one.
const CORE: &str = "--runtime core";
const SCIENCE: &str = "--runtime science";

/// A quarter of the default, so that the many endless programs end sooner.
const FUEL: &str = "--fuel 5000000000";

fn home(runtime: &str) -> PathBuf {
    if runtime == SCIENCE { common::science("home") } else { common::shared_home() }
}

/// The name and text of each program in `fixtures/`.
fn programs() -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/hostile/fixtures");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut programs: Vec<_> = paths
        .map(|path| (path.file_stem().unwrap().display().to_string(), fs::read_to_string(path).unwrap()))
        .collect();
    programs.sort();
    assert!(programs.len() >= 40);
    programs
}

/// `# expect: raised A B` means that the outcome is `raised`, with the type `A` or `B`. Where the other
/// version of Python fails in another way, that follows `; science:`.
fn each_program_ends_as_expected(runtime: &str) {
    let host = Host::new(home(runtime));
    let mut surprises = Vec::new();
    for (name, text) in programs() {
        let (expected, code) = text.strip_prefix("# expect: ").and_then(|rest| rest.split_once('\n')).unwrap();
        let (on_core, on_science) = expected.split_once("; science: ").unwrap_or((expected, expected));
        let expected = if runtime == SCIENCE { on_science } else { on_core };
        let (kind, types) = expected.split_once(' ').unwrap_or((expected, ""));
        let ran = host.run(&name, &format!("exec --json {FUEL} {runtime}"), &format!("{}\n{code}", host.targets()));
        let outcome = ran.json()["outcome"].take();
        if outcome["kind"] != kind || !types.split(' ').any(|name| outcome["type"].as_str().unwrap_or("") == name) {
            surprises.push(format!("{name}: expected {expected}, got {outcome}"));
        }
    }
    assert!(surprises.is_empty(), "{surprises:#?}");
}

/// A search runs a program many times, keeps what each run left, and acts on what the guest reports.
fn each_program_can_be_searched(runtime: &str) {
    let host = Host::new(home(runtime));
    for (name, code) in programs() {
        let ran = host.run(&name, &format!("run {FUEL} {runtime}"), &format!("{}\n{code}", host.targets()));
        assert!(ran.status == 0 && ran.stdout.contains("\nCovered "), "{name}: {}", ran.stderr);
    }
}

fn nothing_carries_over(runtime: &str) {
    let leave =
        "import builtins, json, os\nbuiltins.left = json.left = 1\nos.environ['LEFT'] = '1'\nopen('/tmp/left', 'w')";
    let look =
        "import json, os\nprint('left' in dir(__builtins__) + dir(json), 'LEFT' in os.environ, os.listdir('/tmp'))";
    let input: String = [leave, look].map(|code| format!("{}\n", json!({"code": code}))).concat();
    let ran =
        Workspace::new().at_home(home(runtime)).pipe(&format!("batch - --output - --jobs 1 {runtime}"), &input).ends(0);
    let results = json_lines(&ran.stdout);
    assert_eq!(results[0]["cumulative"], 1.0);
    assert_eq!(results[1]["prefixes"][0]["stdout"], "False False []\n");
}

fn deep_source_is_refused(runtime: &str) {
    let host = Host::new(home(runtime));
    let many = |text: &str| text.repeat(900_000 / text.len());
    let blocks: String = (0..1000).map(|depth| format!("{:depth$}if a:\n", "")).collect();
    for (name, code) in [
        ("brackets", format!("{}{}", "[".repeat(400_000), "]".repeat(400_000))),
        ("signs", format!("{}1", many("-"))),
        ("sums", format!("{}a", many("a+"))),
        ("attributes", format!("a{}", many(".b"))),
        ("calls", format!("f{}", many("()"))),
        ("lambdas", format!("{}1", many("lambda:"))),
        ("conditions", format!("{}1", many("a if b else "))),
        ("branches", format!("if a: pass\n{}", many("elif a: pass\n"))),
        ("blocks", format!("{blocks}{:1000}pass", "")),
    ] {
        let ran = host.run(name, &format!("run --json {runtime}"), &code).ends(2);
        assert_eq!(ran.json()["error"]["kind"], "syntax", "{name}");
    }
}

/// These are flat to CPython, and deep to whoever follows their values.
fn long_chains_are_searched(runtime: &str) {
    let host = Host::new(home(runtime));
    for (name, code) in [
        ("alternatives", format!("print({}b)", "a or ".repeat(30_000))),
        ("sums", format!("x = a\n{}print(x)", "x = x + a\n".repeat(5000))),
        ("attributes", format!("x = a\n{}print(x)", "x = x.b\n".repeat(5000))),
        ("lists", format!("x = a\n{}print(len(x))", "x = [x]\n".repeat(5000))),
        ("choices", format!("x = a\n{}print(x + 1)", "if b: x = not x\n".repeat(5000))),
        ("negations", format!("x = a\n{}if x: pass", format!("x = {}x\n", "not ".repeat(150)).repeat(500))),
        ("doublings", format!("x = 'ab'\n{}open(x)", "x = x + x\n".repeat(40))),
        ("guards", "if a: exit()\n".repeat(2000)),
        ("calls", (0..2000).map(|n| format!("def f{n}(x): return f{}(x)\n", n + 1)).collect()),
        ("classes", (0..1000).map(|n| format!("class C{}(C{n}): pass\n", n + 1)).collect()),
    ] {
        host.run(name, &format!("run --json --max-runs 10 {runtime}"), &code).ends(0);
    }
}

macro_rules! suite {
    ($module:ident, $runtime:expr, $mark:meta) => {
        suite!($module, $runtime, $mark, each_program_ends_as_expected, each_program_can_be_searched,
            nothing_carries_over, deep_source_is_refused, long_chains_are_searched);
    };
    ($module:ident, $runtime:expr, $mark:meta, $($test:ident),+) => {
        mod $module {
            use super::*;
            $(#[test] #[$mark] fn $test() { super::$test($runtime) })+
        }
    };
}

suite!(core, CORE, cfg(test));
suite!(science, SCIENCE, ignore = "make test-science");
