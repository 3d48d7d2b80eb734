//! Threads that the sandbox has to unwind and run again: when that goes unsaid, and what each command says otherwise.

use serde_json::{Value, json};

use crate::common::Workspace;

/// `total([1, 2])` is 3 natively.
const TOTAL: &str = "\
import queue, threading

def total(numbers: list[int]) -> int:
    jobs, sums = queue.Queue(), []
    def work():
        so_far = 0
        while (job := jobs.get()) is not None:
            so_far += job
            jobs.task_done()
        sums.append(so_far)
    thread = threading.Thread(target=work)
    thread.start()
    for job in [1, *numbers]:
        jobs.put(job)
        jobs.join()
    jobs.put(None)
    thread.join()
    return sums[0] - 1
";
const WARNING: &str = "a thread that waited on line 7 was run again from its start";

/// The programs of a fixture for which `exec` or `run` does not report just what their comments say.
fn misjudged(fixture: &str) -> Vec<String> {
    let (workspace, (shared, programs)) = (Workspace::new(), fixture.split_once("\n# == ").unwrap());
    let fault = |own: &str| {
        let program = format!("{shared}\n# {own}");
        let expected = marked_hazards(&program);
        let ran = workspace.pipe("exec - --json", &program);
        let searched = workspace.pipe("run - --json --max-runs 1", &program).json();
        let runs = [&ran.json(), &searched["prefixes"][0]];
        let is_right = |run: &&Value| {
            run["thread_hazards"] == expected && run["outcome"]["kind"] == "finished" && run["stderr"] == ""
        };
        let has_its_status = ran.status == i32::from(!expected.is_null());
        (!(has_its_status && runs.iter().all(is_right))).then(|| format!("{own}{}", json!(runs)))
    };
    programs.split("\n# == ").filter_map(fault).collect()
}

fn marked_hazards(program: &str) -> Value {
    let on_line = |(line, text): (u32, &str)| {
        let (_, kinds) = text.split_once("  # ")?;
        Some(kinds.split(' ').map(|kind| json!({"line": line, "kind": kind})).collect())
    };
    (1..).zip(program.lines()).find_map(on_line).unwrap_or(Value::Null)
}

#[test]
fn a_harmless_restart_gives_the_right_answer_and_goes_unsaid() {
    let faults = misjudged(include_str!("fixtures/harmless.py"));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn any_other_is_reported_with_its_line() {
    let faults = misjudged(include_str!("fixtures/hazards.py"));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn each_view_of_a_run_says_so() {
    let workspace = Workspace::new().with("sums.py", format!("{TOTAL}print(total([1, 2]))"));
    workspace.run("exec sums.py").ends(1).says(WARNING);
    let view = workspace.run("run sums.py --html page.html").ends(0).stdout;
    assert!(view.contains(WARNING), "{view}");
    assert!(workspace.read("page.html").contains(WARNING));

    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {},
    });
    for tool in ["exec", "run"] {
        let params = json!({"name": tool, "arguments": {"code": workspace.read("sums.py")}, "_meta": meta});
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        let reply = workspace.pipe("mcp", &format!("{request}\n")).stdout;
        assert!(reply.contains(WARNING), "{reply}");
    }
}

#[test]
fn no_test_is_written_from_such_a_run() {
    let record = Workspace::new().with("sums.py", TOTAL).run("tests sums.py --output tests --json").json();
    assert_eq!((&record["tests"], &record["left_out"][0]["reason"]), (&json!(0), &json!("threads")), "{record}");
}

#[test]
fn nor_from_what_such_a_thread_left_as_the_module_was_imported() {
    let module = format!("{TOTAL}\nBASE = total([2])\n\ndef base() -> int:\n    return BASE\n");
    let record = Workspace::new().with("sums.py", module).run("tests sums.py::base --output tests --json").json();
    assert_eq!((&record["tests"], &record["left_out"][0]["reason"]), (&json!(0), &json!("threads")), "{record}");
}

#[test]
fn such_runs_show_neither_a_difference_nor_that_there_is_none() {
    // The first changes the result, and the restart hides that. The second does not, and the restart makes it.
    for new in [TOTAL.replace("+= job", "-= job"), TOTAL.replace("        jobs.join()\n", "")] {
        let workspace = Workspace::new().with("old.py", TOTAL).with("new.py", new);
        let comparison = workspace.run("diff old.py new.py --json").ends(1).json();
        assert_eq!(comparison["verdict"], "inconclusive", "{comparison}");
        assert!(comparison["notes"][0].as_str().unwrap().contains(WARNING), "{comparison}");
    }
}

#[test]
fn a_replay_says_so() {
    let workspace = Workspace::new().with("sums.py", TOTAL);
    let saved = workspace.run("run sums.py --json").ends(0).stdout;
    let replay = workspace.with("saved.json", saved).run("replay saved.json").ends(0).stdout;
    assert!(replay.contains(WARNING), "{replay}");
}
