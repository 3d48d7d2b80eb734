//! Every action of every agent.

use std::collections::BTreeSet;

use super::{acting, trial};
use crate::model::policy::agent::actions::Repertoire;
use crate::model::policy::fixes;
use crate::schema::{PolicyKind, Stage};

/// A snippet, and an action that makes all of it run.
const WORLD: [(&str, &str); 6] = [
    ("assert open('in/a.txt').read() == 'x\\n'", r#"create_file("in/a.txt", "x\n")"#),
    ("assert int(input()) == 7", r#"set_stdin("7\n")"#),
    ("import sys\nassert sys.argv[2] == 'b'", r#"set_argv(["a", 'b'])"#),
    ("import os\nassert os.environ['MODE'] == 'fast'", r#"set_env("MODE", "fast")"#),
    ("import yaml\nassert yaml.load('')['a']", r#"stand_in_module("yaml", Stub(load=lambda *_: {'a': 1}))"#),
    ("import os\nassert os.popen('ls').read() == 'a'", r#"stand_in_call("os.popen", lambda _: io.StringIO('a'))"#),
];

const REFINING: [(&str, &[&str]); 5] = [
    ("deque()", &[r#"add_import("from collections import deque")"#]),
    ("assert a.b() == -2.5", &[r#"set_value("a", Stub(b=lambda: 1))"#, r#"set_value("a.b()", -2.5)"#]),
    ("assert a + b == 3", &["write_prefix()\n```python\na = 1\n\nb = 2\n```"]),
    ("assert a == [1, 3]", &[r#"set_value("a", [1, 2])"#, r#"edit_prefix("2", "3")"#]),
    ("def half(n):\n    return n / 2", &["add_call(half(4))"]),
];

const GENERATOR: &str = "write_generator()\n```python\ndef generate():\n    for n in (1, 2, 3):\n        \
                         yield f'n = {n}'\n```";

#[test]
fn the_environment_agent_makes_the_world_and_so_can_the_refinement_agent() {
    for stage in [Stage::Environment, Stage::Refinement] {
        for (source, action) in WORLD {
            let searched = trial(stage, source, acting(&[action])).run();
            searched.covers_all();
            let best = &searched.findings.prefixes[0];
            assert_eq!((best.stage, best.policy), (stage, PolicyKind::Model), "{action}");
        }
    }
}

#[test]
fn the_refinement_agent_writes_and_edits_prefixes_and_drivers() {
    for (source, actions) in REFINING {
        let searched = trial(Stage::Refinement, source, acting(actions)).run();
        searched.covers_all();
        assert_eq!(searched.turns.len(), actions.len());
    }
}

#[test]
fn it_can_look_at_values_and_that_covers_nothing() {
    let source = "n = 6 * 7\nif n + 1 == 5:\n    print(n)";
    let searched = trial(Stage::Refinement, source, acting(&["inspect(2, [n, n * 2])", "probe()"])).run();
    searched.told(0, "from line 3, under `if n + 1 == 5:`");
    searched.told(1, "Seen: [42, 84]");
    searched.told(2, "line 2 compares 43 with 5");
    assert_eq!(searched.findings.uncovered.len(), 1);
}

#[test]
fn run_goes_back_to_the_best_prefix_and_done_ends_the_stage() {
    for stage in [Stage::Environment, Stage::Refinement] {
        let searched = trial(stage, "print('Hello')\nimport absent", acting(&["run()", "done()", "run()"])).run();
        searched.told(1, "It raised ModuleNotFoundError");
        assert_eq!(searched.chats().len(), 2);
    }
    let searched = trial(Stage::Evolution, "print(n)", acting(&["done()", GENERATOR])).run();
    assert_eq!((searched.chats().len(), searched.findings.uncovered.len()), (1, 1));
}

#[test]
fn the_evolution_agent_writes_a_generator_and_is_told_of_its_errors() {
    let broken = "write_generator()\n```python\ndef generate():\n    yield 'n = 0'\n    yield 1 / 0\n```";
    let source = "if n == 1:\n    a = 1\nelif n == 3:\n    b = 1";
    let searched = trial(Stage::Evolution, source, acting(&[broken, GENERATOR])).run();
    searched.covers_all();
    searched.told(1, "The generator stopped: ZeroDivisionError");
    searched.told(1, "A good prefix:\nn = 0");
    assert_eq!(searched.findings.cost.model_calls, searched.findings.trajectory.len() as u64);
}

#[test]
fn these_tests_take_every_action_in_the_table() {
    let world = WORLD.iter().map(|(_, action)| *action);
    let refining = REFINING.iter().flat_map(|(_, actions)| actions.iter().copied());
    let all = world.chain(refining).chain([GENERATOR, "inspect", "probe", "run", "done"]);
    let tested: BTreeSet<&str> = all.filter_map(|action| action.split('(').next()).collect();
    let stages = [Stage::Environment, Stage::Refinement, Stage::Evolution];
    let offered = stages.into_iter().flat_map(|stage| Repertoire::of(stage, true).0);
    assert_eq!(tested, offered.map(|action| action.name.as_str()).collect());
}

#[test]
fn a_bad_prefix_is_refused_with_the_reason_and_never_runs() {
    let refusals = [
        ("write_prefix()\n```python\nitems = [1\n```", "Refused: syntax error in line 1 of the prefix"),
        (r#"set_value("len", lambda _: 1)"#, "Refused: it rebinds `len`"),
        (r#"set_value("items", 'https://example.com')"#, "Refused: it invents the host example.com"),
        (r#"edit_prefix("a", "b")"#, "Refused: the text to replace occurs 0 times"),
    ];
    for (action, reason) in refusals {
        let searched = trial(Stage::Refinement, "len(items)", acting(&[action])).run();
        searched.told(1, reason);
        assert_eq!(searched.findings.cost.runs, 1, "only the empty context runs");
    }
}

#[test]
fn what_a_generator_yields_is_refereed_too() {
    let generator = "write_generator()\n```python\ndef generate():\n    yield 'items = 1\\nlen = id'\n```";
    let searched = trial(Stage::Evolution, "len(items)", acting(&[generator])).run();
    searched.told(1, "One was refused: it rebinds `len`");
    assert_eq!(searched.findings.uncovered.len(), 1);
}

#[test]
fn what_the_model_writes_is_shrunk() {
    let action = "write_prefix()\n```python\nimport json\nspare = 1\nuser = Stub(name='Ada', age=36)\n```";
    let prefix = trial(Stage::Refinement, "print(user.name)", acting(&[action])).run().covers_all();
    assert!(prefix.starts_with("class Stub") && prefix.ends_with("\nuser = Stub(name='Ada')\n"), "{prefix}");
}

#[test]
fn every_bundled_fix_is_an_action_that_the_grammar_allows() {
    let repertoire = Repertoire::of(Stage::Refinement, true);
    for fix in fixes::bundled() {
        let reply = format!("Thought: So.\nAction: {}\n", repertoire.spell(&fix.edit).unwrap());
        assert!(super::gbnf::matches(&repertoire.grammar(), &reply), "{reply}");
    }
}
