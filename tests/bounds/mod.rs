//! Every search ends: by its fuel, by `--max-seconds` or by Ctrl-C. It then says so, and gives what it has found.

use super::*;

/// Its loop is finite, and would take days.
const SLOW: &str = "print(name)\ntotal = 0\nfor n in range(10**12):\n    total += n\nprint(total)\n";
/// With these, only a deadline or an interrupt ends a run of that.
const NO_OTHER_LIMIT: &str = "--fuel 1000000000000000 --timeout 100000";

const QUICK_AND_SLOW: &str = "\
def double(n: int) -> int:
    return 2 * n

def spin(limit):
    total = 0
    for n in range(10**12):
        total += n
    return total + limit
";

fn notes(result: &Value) -> String {
    result["notes"].to_string()
}

/// What a terminal showed, when Ctrl-C was typed at the sight of `awaited`.
fn interrupted(workspace: &Workspace, awaited: &str, arguments: &str) -> String {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/bounds/terminal.py");
    let home = format!("PARTEX_HOME={}", common::shared_home().display());
    let command = [script, awaited, "/usr/bin/env", &home, env!("CARGO_BIN_EXE_partex")];
    output::python(workspace, &Vec::from_iter(command.into_iter().chain(arguments.split(' ')))).ends(130).stdout
}

#[test]
fn a_terminal_sees_the_progress_and_after_ctrl_c_what_was_found() {
    let workspace = Workspace::new().with("slow.py", SLOW);
    let progress = "refinement, 4 of 5 lines: slow.py";
    let shown = interrupted(&workspace, progress, &format!("run slow.py {NO_OTHER_LIMIT}"));
    let (_, result) = shown.rsplit_once(progress).unwrap();
    for expected in ["name = ", "Covered 4 of 5 lines", "the search was interrupted"] {
        assert!(result.contains(expected), "{expected:?} is not in {result}");
    }
}

#[test]
fn ctrl_c_keeps_the_tests_found_so_far_but_replaces_no_file_with_them() {
    let workspace = Workspace::new().with("sums.py", QUICK_AND_SLOW);
    let tests = format!("tests sums.py --output out {NO_OTHER_LIMIT}");
    assert!(interrupted(&workspace, "sums.py::spin", &tests).contains("the search was interrupted"));
    assert!(workspace.read("out/test_sums.py").contains("double("));
    assert!(interrupted(&workspace, "sums.py::spin", &tests).contains("test_sums.py is left as it was"));
}

#[test]
fn the_fuel_of_a_search_is_bounded_and_its_result_still_repeats() {
    let search = || untimed(Workspace::new().pipe("run - --json --max-fuel 2000000000", SLOW).ends(0).json());
    let result = search();
    assert_eq!((&result["cost"]["stopped_by"], &result["cumulative"]), (&json!("fuel"), &json!(0.8)));
    assert!(notes(&result).contains("--max-fuel allows more"), "{result}");
    assert_eq!(result, search());
}

#[test]
fn a_run_that_has_had_all_its_fuel_names_the_flag_for_more() {
    let search = |code| Workspace::new().pipe("run - --json --fuel 2000000000", code).ends(0).json();
    assert!(notes(&search(SLOW)).contains("; --fuel allows more"));
    assert_eq!(notes(&search("while True:\n    pass\n")), "[]");
}

#[test]
fn a_slow_loop_gets_the_fuel_that_it_needs() {
    let code = "n = 0\nwhile n < 600_000:\n    n += 1\nprint(n + extra)\n";
    let result = Workspace::new().pipe("run - --json", code).ends(0).json();
    assert_eq!((&result["cumulative"], &result["cost"]["stopped_by"]), (&json!(1.0), &Value::Null));
}

#[test]
fn an_endless_loop_gets_little_and_replays_the_same() {
    let by_its_data = "key = 0\nwhile counts.get(key, 0) != wanted + 0.5:\n    key += 1\n    print(key)\n";
    for (code, most) in [("while True:\n    x = a + b\n    print(x)\n", 150_000_000), (by_its_data, 2_000_000_000)] {
        let workspace = Workspace::new();
        let ran = workspace.pipe("run - --json", code).ends(0);
        let best = &ran.json()["prefixes"][0];
        assert!(best["outcome"]["kind"] == "out_of_fuel" && best["fuel"].as_u64().unwrap() <= most, "{code}");
        workspace.pipe("replay -", &ran.stdout).ends(0);
    }
}

#[test]
fn nested_guards_take_runs_in_proportion_to_their_number() {
    let guards: String = (0..50).map(|n| format!("{}if size_{n} > {n}:\n", " ".repeat(n))).collect();
    let result = Workspace::new().pipe("run - --json", &format!("{guards}{}print()\n", " ".repeat(50))).ends(0).json();
    assert!(result["cumulative"] == 1.0 && result["cost"]["runs"].as_u64().unwrap() <= 4 * 50, "{}", result["cost"]);
}

#[test]
fn max_seconds_ends_run_and_diff_with_what_they_have() {
    let workspace = Workspace::new().with("old.py", SLOW).with("new.py", SLOW.replace("(total)", "(-total)"));
    let result = workspace.run(&format!("run old.py --json --max-seconds 8 {NO_OTHER_LIMIT}")).ends(0).json();
    assert_eq!((&result["cost"]["stopped_by"], &result["cumulative"]), (&json!("time"), &json!(0.8)));
    assert!(notes(&result).contains("--max-seconds allows more"), "{result}");

    let result = workspace.run(&format!("diff old.py new.py --json --max-seconds 4 {NO_OTHER_LIMIT}")).ends(1).json();
    assert_eq!((&result["cost"]["stopped_by"], &result["verdict"]), (&json!("time"), &json!("inconclusive")));

    let too_short = workspace.run("run old.py --json --max-seconds 1e-9").ends(2).says("--max-seconds allows more");
    assert_eq!(too_short.json()["error"]["kind"], "stopped");
}

#[test]
fn a_batch_that_runs_out_of_time_can_be_completed() {
    let input = record("first", "print(a)") + &record("slow", SLOW) + &record("last", "print(b)");
    let workspace = Workspace::new().with("in.jsonl", input);
    let batch = "batch in.jsonl --output out.jsonl --jobs 1 --fuel 1000000000000000";
    let stops = || {
        let results = json_lines(&workspace.read("out.jsonl"));
        Vec::from_iter(results.iter().map(|it| it["cost"]["stopped_by"].as_str().unwrap_or("nothing").to_owned()))
    };
    workspace.run(&format!("{batch} --timeout 10 --max-seconds 6")).ends(1).says("The time ran out");
    assert_eq!(stops(), ["nothing", "time"]);
    workspace.run("summary out.jsonl").ends(0).says("which --resume makes again: 1");
    workspace.run(&format!("{batch} --timeout 10 --resume")).ends(0).says("Resumed after 1 of 3");
    assert_eq!(stops(), ["nothing"; 3]);

    let only_the_last = format!("batch - --output - --max-seconds 4 {NO_OTHER_LIMIT}");
    workspace.pipe(&only_the_last, &record("slow", SLOW)).ends(1).says("The time ran out");
}

#[test]
fn the_tests_of_one_file_do_not_depend_on_the_jobs() {
    let workspace = Workspace::new().with("world.py", include_str!("../suites/fixtures/world.py"));
    let [alone, together] = [1, 4].map(|jobs| {
        let record = workspace.run(&format!("tests world.py --output out --json --jobs {jobs}")).ends(0).json();
        (untimed(record), workspace.read("out/test_world.py"))
    });
    assert_eq!(alone, together);
}
