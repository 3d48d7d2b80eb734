//! What counts as a statement, and when it is covered.

use super::{SANDBOX, covered, run, run_job};
use crate::limits::Limits;
use crate::sandbox::Program;
use crate::schema::OutcomeKind;
use crate::supervision::on_deep_stack;
use crate::trace::{Invalid, Phase};

fn compile(source: &str) -> Result<Program, Invalid> {
    on_deep_stack(|| SANDBOX.compile(source).unwrap()).unwrap()
}

/// Lines end in `# yes` if they are covered and `# no` if they are not. No other line may be a statement.
#[track_caller]
fn check(source: &str) {
    let marked = |marks: &[&str]| -> Vec<u32> {
        let lines = (1..).zip(source.lines());
        lines.filter(|(_, line)| marks.iter().any(|mark| line.ends_with(mark))).map(|(number, _)| number).collect()
    };
    assert_eq!(Vec::from_iter(compile(source).unwrap().statements), marked(&["# yes", "# no"]), "statements");
    let trace = run(source);
    assert_eq!(covered(&trace), marked(&["# yes"]), "{:?}", trace.failures);
}

#[test]
fn each_kind_of_statement() {
    check(include_str!("fixtures/statements.py"));
}

#[test]
fn a_statement_that_fails_is_not_covered() {
    check(include_str!("fixtures/failing.py"));
}

#[test]
fn exiting_covers_the_statement() {
    check("import sys  # yes\ndef leave():  # yes\n    sys.exit(3)  # yes\nleave()  # yes\nprint()  # no");
}

#[test]
fn a_line_needs_all_of_its_statements() {
    check("if False: pass  # no\nif True: pass  # yes\na = 1; b = 1 / 0  # no");
}

#[test]
fn top_level_await_runs() {
    check("import asyncio  # yes\nawait asyncio.sleep(60)  # yes\nasync with asyncio.Lock():  # yes\n    pass  # yes");
}

#[test]
fn branches_record_which_ways_a_test_went() {
    let trace =
        run("for n in (1, 2):\n    if n > 5:\n        pass\n    elif n == 1:\n        pass\nwhile True:\n    break");
    assert_eq!(Vec::from_iter(trace.branches), [(1, false), (1, true), (2, false), (4, false), (4, true), (6, true)]);
    assert_eq!(trace.last_line, Some(7));
}

#[test]
fn fuel_goes_to_the_line_that_used_it() {
    let trace = run("a = 1\nb = sum(range(100_000))\nc = 2");
    assert!(trace.line_fuel[&2] > 20 * (trace.line_fuel[&1] + trace.line_fuel[&3]));
    assert!(trace.line_fuel.values().sum::<u64>() < trace.fuel);
}

#[test]
fn a_bare_return_makes_a_function_of_what_the_prefix_supplies() {
    let snippet =
        "from math import *\ncount += 1\ndef twice():\n    return 2 * count\nif pi:\n    return count\nprint('no')";
    let trace = run_job("count = 20", snippet, "print(twice())", &Limits::default());
    assert_eq!((covered(&trace), trace.stdout.as_str()), (vec![1, 2, 3, 4, 5, 6], "42\n"));
    assert_eq!(run(snippet).failures[0].kind, "UnboundLocalError");
}

#[test]
fn a_bare_yield_is_drained() {
    check("yield 1  # yes\nyield from range(3)  # yes\nreturn  # yes\npass  # no");
    check("import asyncio  # yes\nyield 1  # yes\nawait asyncio.sleep(1)  # yes\nyield 2  # yes");
    check("import asyncio  # yes\nreturn await asyncio.sleep(1)  # yes");
    check("def numbers():  # yes\n    yield 1  # no\nreturn numbers()  # yes");
}

#[test]
fn the_driver_runs_after_an_exception_or_an_exit() {
    for (ending, kind) in [("1 / 0", OutcomeKind::Raised), ("raise SystemExit", OutcomeKind::Exited)] {
        let trace = run_job("", &format!("def f():\n    return 1\n{ending}"), "f()", &Limits::default());
        assert!(trace.covered.contains(&2));
        assert_eq!((trace.outcome.kind, trace.outcome.line, trace.ended_in), (kind, Some(3), Phase::Driver));
    }
}

#[test]
fn the_snippet_cannot_break_the_harness_by_accident() {
    let trace = run(include_str!("fixtures/careless.py"));
    assert_eq!((trace.outcome.type_name.as_deref(), trace.stdout.as_str()), (Some("KeyError"), "before\n"));
    assert_eq!(trace.last_line.map(|line| line + 1), trace.outcome.line);
}

#[test]
fn cpython_says_what_is_invalid() {
    let invalid = compile("a = 1\nprint 'a'").unwrap_err();
    assert!(invalid.message.starts_with("Missing parentheses"), "{invalid:?}");
    assert_eq!((invalid.line, invalid.column), (Some(2), Some(1)));
    assert_eq!(compile("pass\nbreak").unwrap_err().line, Some(2));
    assert_eq!(compile("class A:\n    return").unwrap_err().line, Some(2));
    for source in ["a = '\0'".to_owned(), "(".repeat(100_000), format!("{}1", "-".repeat(100_000))] {
        compile(&source).unwrap_err();
    }
    assert!(compile("").unwrap().statements.is_empty());
}
