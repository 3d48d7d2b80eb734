//! The commands as a user or a script sees them. What the search can find is tested by the fixtures.

mod behaviour;
mod bounds;
mod common;
mod compare;
mod crashes;
mod deployed;
mod faults;
mod formats;
mod input;
mod inspect;
mod libraries;
mod models;
mod output;
mod pull;
mod science;
mod shards;
mod suites;
mod teams;
mod threads;

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use common::{Ran, Workspace, json_lines};
use serde_json::{Value, json};

/// No prefix can get this past its second line.
const PARTIAL: &str = "a = 1\nb = 1 / 0\nc = 3\n";

fn record(id: &str, code: &str) -> String {
    format!("{}\n", json!({"id": id, "code": code}))
}

fn untimed(mut result: Value) -> Value {
    result["cost"]["seconds"].take().as_f64().unwrap();
    result
}

mod run {
    use super::*;

    #[test]
    fn json_has_the_documented_fields() {
        let result =
            Workspace::new().with("a.py", PARTIAL).run("run a.py --json --seed 7 --max-runs 50").ends(0).json();
        let keys = |value: &Value| value.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ");
        assert_eq!(
            keys(&result),
            "schema id source notes made_with statements single_best cumulative prefixes effects uncovered cost"
        );
        assert_eq!(keys(&result["made_with"]["options"]), "max_runs driver fuel memory timeout");
        assert_eq!(result["made_with"]["seed"], 7);
        assert_eq!(result["made_with"]["options"]["max_runs"], 50);
        assert_eq!(result["id"], "a.py");
        assert_eq!(result["statements"], json!([1, 2, 3]));
        assert_eq!(result["cumulative"], 0.333);
        assert_eq!(result["prefixes"][0]["outcome"]["type"], "ZeroDivisionError");
    }

    #[test]
    fn the_bundled_example_is_fully_covered_and_repeats() {
        let workspace = Workspace::new().with("a.py", include_str!("../examples/stock_alert.py"));
        let result = || untimed(workspace.run("run a.py --json --fail-under 100").ends(0).json());
        assert_eq!(result(), result());
    }

    #[test]
    fn the_view_marks_lines_without_colour() {
        let ran = Workspace::new().pipe("run", PARTIAL).ends(0);
        for expected in
            ["<stdin>\n", "1 ✓ │ a = 1", "2 ✗ │ b = 1 / 0", "ZeroDivisionError", "Covered 1 of 3 lines (33%)"]
        {
            assert!(ran.stdout.contains(expected), "{}", ran.stdout);
        }
        assert!(!ran.stdout.contains('\x1b'));
        assert_eq!(ran.stderr, "");
    }

    #[test]
    fn no_color_wins_over_forced_colour() {
        let workspace = Workspace::new();
        for (no_color, coloured) in [("", true), ("1", false)] {
            let mut command = workspace.command("run -");
            command.env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color);
            assert_eq!(Ran::of(command, PARTIAL).ends(0).stdout.contains('\x1b'), coloured);
        }
    }

    #[test]
    fn control_characters_are_spelled_out() {
        let view = Workspace::new().pipe("run -", "print(chr(27) + '[2J')  # \x07\n").ends(0).stdout;
        assert!(view.contains(r"\x1b[2J") && view.contains(r"# \x07"), "{view}");
    }

    #[test]
    fn fail_under_compares_the_exact_share() {
        let workspace = Workspace::new().with("a.py", PARTIAL);
        workspace.run("run a.py --fail-under 33.33").ends(0);
        workspace.run("run a.py --fail-under 33.34").ends(1).says("1 of 3 lines");
    }

    #[test]
    fn no_driver_leaves_a_function_uncalled() {
        let workspace = Workspace::new().with("a.py", "def double(n):\n    return n * 2\n");
        assert_eq!(workspace.run("run a.py --json").json()["cumulative"], 1.0);
        assert_eq!(workspace.run("run a.py --json --no-driver").json()["cumulative"], 0.5);
    }

    #[test]
    fn a_bom_and_crlf_are_noted() {
        let result = Workspace::new().pipe("run --json", "\u{feff}a = 1\r\nb = 2\r\n").ends(0).json();
        assert_eq!(result["source"], "a = 1\nb = 2\n");
        assert_eq!(result["notes"], json!(["removed a byte order mark", "changed line endings to LF"]));
    }
}

mod limits {
    use super::*;

    fn best_prefix(flags: &str, code: &str) -> Value {
        Workspace::new().pipe(&format!("run --json {flags}"), code).ends(0).json()["prefixes"][0].take()
    }

    #[test]
    fn an_endless_loop_keeps_its_coverage_and_output() {
        let best = best_prefix("", "print('start')\nwhile True:\n    pass\nprint('end')\n");
        assert_eq!(best["outcome"]["kind"], "out_of_fuel");
        assert_eq!(best["covered"], json!([1, 2, 3]));
        assert_eq!(best["stdout"], "start\n");
    }

    #[test]
    fn a_memory_bomb_keeps_its_coverage() {
        let best = best_prefix("", "heap = []\nwhile True:\n    heap.append(bytearray(1 << 24))\n");
        assert_eq!(best["outcome"]["type"], "MemoryError");
        assert_eq!(best["covered"], json!([1, 2, 3]));
    }

    #[test]
    fn sleeping_only_moves_the_clock() {
        let code = "import time\nstart = time.time()\ntime.sleep(3600)\nprint(time.time() - start >= 3600)\n";
        let best = best_prefix("", code);
        assert_eq!(best["covered"], json!([1, 2, 3, 4]));
        assert_eq!(best["stdout"], "True\n");
    }

    #[test]
    fn each_flag_reaches_the_sandbox() {
        let workspace = Workspace::new().with("spin.py", "while True: pass").with("big.py", "bytearray(64 << 20)");
        workspace.run("exec spin.py --fuel 50000000").ends(1).says("ran out of fuel");
        workspace.run("exec spin.py --fuel 1000000000000000 --timeout 0.2").ends(1).says("timed out");
        workspace.run("exec big.py").ends(0);
        workspace.run("exec big.py --memory 16").ends(1).says("MemoryError");
    }

    #[test]
    fn the_extremes_of_each_flag_are_safe() {
        let workspace = Workspace::new().with("a.py", "a = 1");
        workspace.run(&format!("run a.py --fuel {0} --seed {0} --memory 4096 --timeout 31536000", u64::MAX)).ends(0);
        workspace.run("run a.py --fuel 1 --max-runs 1 --memory 1 --timeout 1e-12").ends(0);
    }
}

mod unusable_input {
    use super::*;

    #[test]
    fn each_kind_has_a_message_a_record_and_status_2() {
        let workspace = Workspace::new()
            .with("empty.py", "")
            .with("comments.py", "# nothing\n")
            .with("image.py", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
            .with("latin.py", b"# coding: utf-8\nb = '\xe9'\n")
            .with("large.py", "a = 1\n".repeat(200_000))
            .with("broken.py", "def f(:\n");
        for (file, kind, message) in [
            ("missing.py", "missing", "missing.py: no such file"),
            (".", "unreadable", "this is a folder"),
            ("empty.py", "empty", "nothing to run"),
            ("comments.py", "empty", "nothing to run"),
            ("image.py", "binary", "binary data"),
            ("latin.py", "encoding", "latin.py:2: this line has bytes that are not valid UTF-8"),
            ("large.py", "too_large", "1 MiB"),
            ("broken.py", "syntax", "not valid Python"),
        ] {
            for command in ["run", "exec"] {
                assert_eq!(workspace.run(&format!("{command} {file}")).ends(2).says(message).stdout, "");
                assert_eq!(workspace.run(&format!("{command} {file} --json")).ends(2).json()["error"]["kind"], kind);
            }
        }
    }

    #[test]
    fn a_docstring_alone_has_nothing_to_cover() {
        Workspace::new().pipe("run", "'''Only words.'''").ends(2).says("nothing to run");
    }

    #[test]
    fn a_syntax_error_points_at_its_place() {
        let ran = Workspace::new().with("a.py", "if a:\n\tb = '日本' $ 2\n").run("run a.py").ends(2);
        let expected = [
            "error: a.py:2:11: not valid Python: invalid syntax",
            "  2 │     b = '日本' $ 2",
            "    │                ^",
        ];
        assert_eq!(ran.stderr.lines().collect::<Vec<_>>(), expected);
    }

    #[test]
    fn the_caret_stays_in_sight_on_a_long_line() {
        let workspace = Workspace::new();
        let mut command = workspace.command("run");
        command.env("COLUMNS", "40");
        let stderr = Ran::of(command, &format!("a = [{}$]", "1, ".repeat(500))).ends(2).stderr;
        let column = |row, mark| stderr.lines().nth(row)?.chars().position(|character| character == mark);
        assert!(column(1, '$') == column(2, '^') && column(2, '^').is_some_and(|column| column < 40), "{stderr}");
    }

    #[test]
    fn flag_values_are_checked() {
        let workspace = Workspace::new();
        for flag in
            ["fail-under=101", "fail-under=nan", "max-runs=0", "fuel=0", "memory=4097", "timeout=0", "timeout=inf"]
        {
            workspace.run(&format!("run --{flag}")).ends(2).says("invalid value");
        }
        workspace.run("batch - --output - --jobs 0").ends(2).says("invalid value");
    }
}

mod exec {
    use super::*;

    #[test]
    fn output_passes_through_exactly() {
        let ran = Workspace::new().pipe("exec -", "import sys\nprint('\\x1b[1ma')\nsys.stderr.write('b')").ends(0);
        assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), ("\x1b[1ma\n", "b"));
    }

    #[test]
    fn the_status_tells_whether_it_succeeded() {
        let workspace = Workspace::new();
        workspace.pipe("exec -", "raise SystemExit").ends(0);
        workspace.pipe("exec -", "raise SystemExit(3)").ends(1).says("exited with status 3");
        workspace.pipe("exec -", "print(name)").ends(1).says("NameError");
        workspace.pipe("exec -", "eval('(')").ends(1).says("SyntaxError");
    }

    #[test]
    fn every_failure_has_its_cause_printed_once() {
        let workspace = Workspace::new();
        for (program, cause) in [
            ("threading.Event().wait()", "raised Deadlock on line 2"),
            ("os._exit(3)", "exited with status 3"),
            ("sys.exit(2)", "exited with status 2"),
            ("os.abort()", "crashed"),
            ("1 / 0", "ZeroDivisionError: division by zero"),
            ("raise KeyError", "\nKeyError"),
            ("sys.excepthook = lambda *_: None; 1 / 0", "raised ZeroDivisionError on line 2"),
            ("sys.stderr.close(); 1 / 0", "raised ZeroDivisionError on line 2"),
            ("os.close(2); 1 / 0", "raised ZeroDivisionError on line 2"),
            ("sys.stderr = sys.stdout; 1 / 0", "raised ZeroDivisionError on line 2"),
            ("sys.stderr.write('a' * (1 << 20)); 1 / 0", "raised ZeroDivisionError on line 2"),
        ] {
            let ran = workspace.pipe("exec -", &format!("import os, sys, threading\n{program}")).ends(1);
            assert_eq!(ran.stderr.matches(cause).count(), 1, "{program}: {:.300}", ran.stderr);
        }
    }

    #[test]
    fn json_lists_effects_that_never_reach_the_host() {
        let workspace = Workspace::new();
        let result = workspace.pipe("exec - --json", "open('out.txt', 'w').write('abc')").ends(0).json();
        assert_eq!(result["outcome"], json!({"kind": "finished"}));
        assert_eq!(
            result["effects"],
            json!([{
                "kind": "file_write", "target": "out.txt", "line": 1, "data": "abc", "size": 3,
                "sha256": "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
            }])
        );
        assert!(!workspace.path("out.txt").exists());
    }

    #[test]
    fn dropped_output_is_owned_up_to() {
        Workspace::new().pipe("exec -", "print('a' * (1 << 20))").ends(0).says("1 more bytes");
    }
}

mod batch {
    use super::*;

    pub fn ids(results: &[Value]) -> Vec<&str> {
        results.iter().map(|result| result["id"].as_str().unwrap()).collect()
    }

    #[test]
    fn every_kind_of_input_comes_out_in_order() {
        let workspace = Workspace::new()
            .with("in.jsonl", record("slow", "sum(range(10 ** 6))") + &record("partial", PARTIAL))
            .with("one.py", "a = 1")
            .with("src/b.py", "b = 1")
            .with("src/a/z.py", "z = 1")
            .with("src/notes.txt", "not Python")
            .with("src/.venv/hidden.py", "h = 1")
            .with("src/.gitignore", "ignored.py")
            .with("src/ignored.py", "i = 1");
        let ran = workspace.pipe("batch in.jsonl one.py src - --output out.jsonl --jobs 3", &record("piped", "p = 1"));
        let ran = ran.ends(0).says("6 snippets").says("single-best  0.889").says("cumulative   0.889").says("(5 of 6)");
        assert_eq!(ran.stdout, "");
        let results = json_lines(&workspace.read("out.jsonl"));
        assert_eq!(ids(&results), ["slow", "partial", "one.py", "src/a/z.py", "src/b.py", "piped"]);
    }

    #[test]
    fn results_do_not_depend_on_jobs() {
        let input: String = (0..80).map(|n| record(&n.to_string(), &format!("print(count + {n})"))).collect();
        let results = |jobs| {
            let ran = Workspace::new().pipe(&format!("batch - --output - --jobs {jobs}"), &input).ends(0);
            json_lines(&ran.stdout).into_iter().map(untimed).collect::<Vec<_>>()
        };
        assert_eq!(results(1), results(4));
    }

    #[test]
    fn a_bad_record_does_not_stop_the_rest() {
        let input = ["not json\n".to_owned(), record("broken", "a = 1\nb = ("), record("good", "a = 1")].concat();
        let ran = Workspace::new().pipe("batch gone.py - --output -", &input).ends(1).says("broken:2").says("3 errors");
        let results = json_lines(&ran.stdout);
        assert_eq!(ids(&results), ["gone.py", "<stdin>:1", "broken", "good"]);
        assert_eq!(results[1]["error"]["kind"], "bad_record");
        assert_eq!(results[2]["error"], json!({"kind": "syntax", "message": "'(' was never closed", "line": 2}));
        assert_eq!(results[3]["cumulative"], 1.0);
    }

    #[test]
    fn earlier_results_and_inputs_are_safe() {
        let input = record("a", "a = 1");
        let workspace = Workspace::new().with("in.jsonl", &input).with("out.jsonl", "earlier");
        workspace.run("batch in.jsonl --output out.jsonl").ends(2).says("--overwrite");
        workspace.run("batch typo.jsonl --output out.jsonl --overwrite").ends(2).says("typo.jsonl: no such file");
        workspace.run("batch in.jsonl --output ./in.jsonl --overwrite").ends(2).says("both an input and the output");
        assert_eq!((workspace.read("in.jsonl"), workspace.read("out.jsonl")), (input, "earlier".to_owned()));

        workspace.run("batch in.jsonl --output out.jsonl --overwrite").ends(0);
        assert_eq!(ids(&json_lines(&workspace.read("out.jsonl"))), ["a"]);
    }

    #[test]
    fn no_input_or_no_place_to_write_is_status_2() {
        let workspace = Workspace::new();
        workspace.run("batch - --output -").ends(2).says("no snippets");
        workspace.run("batch - --output absent/out.jsonl").ends(2).says("cannot write to absent/out.jsonl");
    }

    #[test]
    fn a_result_comes_out_before_the_input_ends() {
        let workspace = Workspace::new();
        let mut command = workspace.command("batch - --output -");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        child.stdin.as_mut().unwrap().write_all(record("first", "a = 1").as_bytes()).unwrap();
        let line = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        assert_eq!(ids(&json_lines(&line)), ["first"]);
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn a_closed_pipe_is_quiet() {
    let workspace = Workspace::new().with("a.py", "print(1)");
    for arguments in ["run a.py", "run a.py --json", "exec a.py", "batch a.py --output -"] {
        let (_, writer) = std::io::pipe().unwrap();
        let output = workspace.command(arguments).stdout(writer).output().unwrap();
        assert_eq!(output.status.code(), Some(0), "{arguments}");
        assert!(!String::from_utf8_lossy(&output.stderr).contains("error"), "{arguments}");
    }
}
