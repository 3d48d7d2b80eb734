//! A run that meets a limit ends in a named way, and keeps what it had done.

use std::time::Duration;

use super::{covered, run, run_job};
use crate::limits::Limits;
use crate::schema::OutcomeKind;
use crate::trace::{Phase, Trace};

fn run_within(limits: &Limits, snippet: &str) -> Trace {
    run_job("import os", snippet, "", limits)
}

fn error(trace: &Trace) -> &str {
    trace.outcome.message.as_deref().unwrap_or_default()
}

#[test]
fn an_endless_loop_runs_out_of_fuel() {
    let limits = Limits { fuel: 50_000_000, ..Limits::default() };
    let trace = run_job("", "print('a', end='')\nwhile True:\n    pass\nprint('b')", "print('c')", &limits);
    assert_eq!((trace.outcome.kind, trace.fuel, trace.ended_in), (OutcomeKind::OutOfFuel, limits.fuel, Phase::Snippet));
    assert_eq!((covered(&trace), trace.stdout.as_str()), (vec![1, 2, 3], "a"));
    assert_eq!(run_within(&Limits { fuel: 0, ..limits }, "pass").outcome.kind, OutcomeKind::OutOfFuel);
}

#[test]
fn wall_time_stops_a_loop_that_never_calls_the_host() {
    let limits = Limits { fuel: u64::MAX, timeout: Duration::from_millis(100), ..Limits::default() };
    assert_eq!(run_within(&limits, "any(iter(int, 1))").outcome.kind, OutcomeKind::TimedOut);
}

#[test]
fn a_memory_bomb_is_a_memory_error() {
    let limits = Limits { memory_mib: 8, ..Limits::default() };
    for bomb in ["hoard.append(bytes(100_000))", "hoard = [hoard]", "hoard.append(bytes(1 << 30))"] {
        let trace = run_within(&limits, &format!("hoard = []\nwhile True:\n    {bomb}"));
        assert_eq!(trace.outcome.type_name.as_deref(), Some("MemoryError"), "{bomb}: {:?}", trace.outcome);
        assert!(trace.covered.contains(&2));
    }
}

#[test]
fn deep_recursion_is_a_recursion_error_or_a_crash() {
    let trace = run("def f():\n    a = 1\n    f()\nf()");
    assert_eq!((trace.outcome.type_name.as_deref(), covered(&trace)), (Some("RecursionError"), vec![1, 2]));
    let in_c = run("nest = []\nfor _ in range(100_000):\n    nest = [nest]\nrepr(nest)");
    assert_eq!(in_c.outcome.type_name.as_deref(), Some("RecursionError"));
    let unchecked = run("nest = ()\nfor _ in range(1_000_000):\n    nest = (nest,)\nhash(nest)");
    assert_eq!((unchecked.outcome.kind, covered(&unchecked)), (OutcomeKind::Crashed, vec![1, 2, 3]));
}

#[test]
fn excess_output_is_dropped_and_counted() {
    let trace = run_within(&Limits { output_bytes: 5, ..Limits::default() }, "print('abcdefgh')\nprint('i')");
    assert_eq!((trace.stdout.as_str(), trace.dropped_output, covered(&trace)), ("abcde", 6, vec![1, 2]));
}

#[test]
fn the_file_system_is_bounded() {
    let limits = Limits { file_bytes: 1000, file_entries: 20, path_depth: 8, open_files: 10, ..Limits::default() };
    for (snippet, message) in [
        ("open('a', 'wb', 0).write(bytes(1001))", "No space"),
        ("open('a', 'wb').truncate(1 << 40)", "No space"),
        ("os.pwrite(os.open('a', os.O_CREAT | os.O_WRONLY), b'a', 1 << 62)", "No space"),
        ("[os.mkdir(str(n)) for n in range(21)]", "No space"),
        ("[os.link('snippet.py', str(n)) for n in range(21)]", "No space"),
        ("os.makedirs('a/' * 9)", "too long"),
        ("[open('snippet.py') for _ in range(8)]", "file descriptors"),
    ] {
        let trace = run_within(&limits, snippet);
        assert!(error(&trace).contains(message), "{snippet}: {:?}", trace.outcome);
    }
}

#[test]
fn removing_a_file_gives_its_space_back() {
    let limits = Limits { file_bytes: 1000, file_entries: 1, ..Limits::default() };
    let churn =
        "for _ in range(5):\n    with open('a', 'wb') as file:\n        os.remove('a')\n        file.write(bytes(900))";
    assert_eq!(run_within(&limits, churn).outcome.kind, OutcomeKind::Finished);
}

#[test]
fn effects_are_bounded() {
    let trace = run_within(&Limits { effects: 3, ..Limits::default() }, "for n in range(9):\n    os.getenv(str(n))");
    assert_eq!(trace.effects.len(), 3);
}

#[test]
fn nonsense_on_the_harnesss_descriptors_is_ignored() {
    let writes = r#"[os.write(1 << 29, junk) for junk in (b'', b'\xff\n', b'{"failed": 1}\n', b'[' * 9999 + b'\n')]"#;
    let trace = run_within(&Limits::default(), &format!("{writes}\nos.fsync((1 << 31) - 1)"));
    assert_eq!((trace.outcome.kind, covered(&trace)), (OutcomeKind::Finished, vec![1, 2]));
}
