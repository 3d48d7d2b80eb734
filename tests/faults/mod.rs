//! Kills, full disks, damaged caches and other bad luck.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use super::*;

/// It spends all its fuel, so results after it are finished first.
const SLOW: &str = "for n in range(10**15): pass";
const BATCH: &str = "batch in.jsonl --output out.jsonl --jobs 2 --fuel 2000000000";

fn quick(count: usize) -> String {
    (0..count).map(|n| record(&format!("quick{n}"), &format!("print(count + {n})"))).collect()
}

fn results(workspace: &Workspace) -> Vec<Value> {
    let results = json_lines(&workspace.read("out.jsonl"));
    results.into_iter().map(|result| if result["error"].is_null() { untimed(result) } else { result }).collect()
}

fn uninterrupted(input: &str) -> Vec<Value> {
    let workspace = Workspace::new().with("in.jsonl", input);
    workspace.run(BATCH);
    results(&workspace)
}

/// Starts a batch on input that does not end, and waits until `file` has `lines` whole lines.
fn started(workspace: &Workspace, flags: &str, input: &str, file: &str, lines: usize) -> Child {
    let mut command = workspace.command(&format!("batch - --output out.jsonl --jobs 2 {flags}"));
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(input.as_bytes()).unwrap();
    while fs::read_to_string(workspace.path(file)).unwrap_or_default().matches('\n').count() < lines {
        assert!(child.try_wait().unwrap().is_none(), "the batch ended early");
        std::thread::sleep(Duration::from_millis(10));
    }
    child
}

fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn a_batch_cut_off_at_any_byte_is_completed() {
    let input = quick(2) + &record("broken", "a = (") + &record("last", "a = 1");
    let workspace = Workspace::new().with("in.jsonl", &input);
    workspace.run(BATCH).ends(1);
    let (whole, expected) = (workspace.read("out.jsonl"), results(&workspace));
    let first = whole.find('\n').unwrap();
    for length in [0, 1, first / 2, first, first + 1, first + 20, whole.len() - 1, whole.len()] {
        fs::write(workspace.path("out.jsonl"), &whole[..length]).unwrap();
        workspace.run(&format!("{BATCH} --resume")).ends(1).says("4 snippets");
        assert_eq!(results(&workspace), expected, "cut at {length}");
        let kept = whole[..length].rfind('\n').unwrap_or(0);
        assert!(workspace.read("out.jsonl").starts_with(&whole[..kept]), "a finished result was made again");
    }
}

#[test]
fn a_kill_loses_no_result_that_waited_for_a_slower_one() {
    // Only the timeout ends this, and that is longer than the test.
    let flags = "--fuel 1000000000000000 --timeout 100000";
    let workspace = Workspace::new();
    kill(started(&workspace, flags, &(record("slow", SLOW) + &quick(3)), "out.jsonl.ahead", 3));
    assert_eq!(workspace.read("out.jsonl"), "");
    let waiting = json_lines(&workspace.read("out.jsonl.ahead"));

    let input = record("slow", "a = 1") + &quick(4);
    let batch = format!("batch - --output out.jsonl {flags}");
    workspace.pipe(&batch, &input).ends(2).says("out.jsonl.ahead holds earlier results");
    workspace.pipe(&format!("{batch} --resume"), &input).ends(0).says("5 snippets");
    assert_eq!(batch::ids(&results(&workspace)), ["slow", "quick0", "quick1", "quick2", "quick3"]);
    for result in waiting {
        assert!(workspace.read("out.jsonl").contains(result["line"].as_str().unwrap()));
    }
    assert!(!workspace.path("out.jsonl.ahead").exists());
}

#[test]
#[cfg(unix)]
fn ctrl_c_leaves_whole_lines_and_says_how_to_go_on() {
    let workspace = Workspace::new().with("in.jsonl", quick(6));
    let mut child = started(&workspace, "--fuel 2000000000 --trajectory turns.jsonl", &quick(3), "out.jsonl", 3);
    workspace.run(&format!("{BATCH} --resume")).ends(2).says("another partex is writing to out.jsonl");
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    let said = BufReader::new(child.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!((child.wait().unwrap().code(), said.contains("--resume")), (Some(130), true));

    workspace.run(&format!("{BATCH} --resume --trajectory turns.jsonl")).ends(0).says("Resumed after 3 of 6");
    assert_eq!(results(&workspace), uninterrupted(&quick(6)));
    let turns = workspace.read("turns.jsonl");
    workspace.run(&format!("{BATCH} --overwrite --trajectory turns.jsonl")).ends(0);
    assert_eq!(turns, workspace.read("turns.jsonl"));
}

#[test]
#[cfg(unix)]
fn a_full_disk_leaves_whole_lines() {
    let workspace = Workspace::new().with("in.jsonl", quick(20));
    let partex = workspace.command("");
    // A limit on the size of files fails a write part of the way through, as a full disk does.
    let mut limited = Command::new("sh");
    limited.args(["-c", &format!("trap '' XFSZ; ulimit -f 8; exec \"$0\" {BATCH}")]).arg(partex.get_program());
    limited.current_dir(workspace.path(".")).env("PARTEX_HOME", common::shared_home());
    Ran::of(limited, "").ends(2).says("cannot write to out.jsonl");
    assert!(results(&workspace).len() < 20);
    workspace.run(&format!("{BATCH} --resume")).ends(0);
    assert_eq!(results(&workspace), uninterrupted(&quick(20)));
}

#[test]
fn resuming_refuses_to_mix_results() {
    let workspace = Workspace::new().with("in.jsonl", quick(2)).with("notes.txt", "a note");
    workspace.run(BATCH).ends(0);
    let earlier = workspace.read("out.jsonl");
    workspace.run(&format!("{BATCH} --resume --seed 1")).ends(2).says("seed was 0, and is now 1");
    workspace.run(&format!("{BATCH} --resume --max-runs 9")).ends(2).says("max_runs was 600, and is now 9");
    let resume = "batch - --output out.jsonl --fuel 2000000000 --resume";
    workspace.pipe(resume, &(record("other", "a = 1") + &quick(3))).ends(2).says("where the input has \"other\"");
    workspace.pipe(resume, &quick(3).replace("+ 1", "- 1")).ends(2).says("the code of \"quick1\" has changed");
    workspace.pipe(resume, &quick(1)).ends(2).says("the input ends before it");
    workspace.run("batch in.jsonl --output notes.txt --resume").ends(2).says("not a result of partex");
    workspace.run("batch in.jsonl --output - --resume").ends(2).says("needs a file");
    assert_eq!((workspace.read("out.jsonl"), workspace.read("notes.txt")), (earlier, "a note".to_owned()));
}

#[test]
fn two_first_starts_succeed_and_a_damaged_cache_is_rebuilt() {
    let workspace = Workspace::new();
    let start = || {
        let mut command = workspace.command("exec -");
        command.env("PARTEX_HOME", workspace.path("home"));
        let ran = Ran::of(command, "print(1)").ends(0);
        assert_eq!(ran.stdout, "1\n");
        ran.stderr
    };
    let said = std::thread::scope(|scope| [scope.spawn(start), scope.spawn(start)].map(|it| it.join().unwrap()));
    assert_eq!(said.concat().matches("First start: compiling").count(), 1);
    assert_eq!(start(), "");

    let entries = fs::read_dir(workspace.path("home/sandbox")).unwrap().map(|entry| entry.unwrap().path());
    for (index, path) in entries.filter(|path| path.extension().is_some_and(|it| it == "cwasm")).enumerate() {
        let mut bytes = fs::read(&path).unwrap();
        let middle = bytes.len() / 2;
        if index % 2 == 0 {
            bytes[middle] ^= 1
        } else {
            bytes.truncate(middle)
        }
        fs::write(path, bytes).unwrap();
    }
    assert_eq!(start().matches("First start").count(), 3);
    assert_eq!(start(), "");
}

/// A file in the way stops even root, which permissions would not.
#[test]
fn a_home_that_cannot_be_written_to_only_earns_a_warning() {
    let workspace = Workspace::new().with("file", "");
    let mut command = workspace.command("doctor");
    command.env("PARTEX_HOME", workspace.path("file/home"));
    let ran = Ran::of(command, "").ends(0);
    assert!(ran.stdout.contains("warning  cache") && ran.stdout.contains("ok       search"), "{}", ran.stdout);
}

#[test]
fn the_doctor_checks_the_sandbox() {
    let checks = Workspace::new().run("doctor").ends(0).stdout;
    for check in ["cache", "sandbox", "isolation", "limits", "search", "model"] {
        assert!(checks.contains(&format!("ok       {check}")), "{checks}");
    }
}
