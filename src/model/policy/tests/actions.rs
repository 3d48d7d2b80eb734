//! Every action of every agent.

use std::collections::BTreeSet;

use super::{Scripted, acting, answering, gbnf, trial};
use crate::model::policy::agent::actions::{self, Offer, Repertoire};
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
    let searched = trial(Stage::Refinement, source, acting(&["inspect(2, divmod(n, 5))", "probe()"])).run();
    searched.told(0, "from line 3, under `if n + 1 == 5:`");
    searched.told(1, "Seen: (8, 2)");
    searched.told(2, "line 2 compares 43 with 5");
    assert_eq!(searched.findings.uncovered.len(), 1);
}

#[test]
fn run_goes_back_to_the_best_prefix_and_done_ends_the_stage() {
    let source = "for n in ns:\n    assert n\n    if n > 5:\n        print(n)";
    let steps = [r#"set_value("ns", [1])"#, r#"set_value("ns", [1, 0])"#, "run()", "done()", r#"set_value("ns", [6])"#];
    let searched = trial(Stage::Refinement, source, acting(&steps)).run();
    searched.told(2, "It raised AssertionError");
    searched.told(3, "Current prefix:\nns = [1]\n");
    assert_eq!(searched.chats().len(), 4);

    let searched = trial(Stage::Evolution, "print(n)", acting(&["done()", GENERATOR])).run();
    assert_eq!((searched.chats().len(), searched.findings.uncovered.len()), (1, 1));
}

#[test]
fn the_evolution_agent_writes_a_generator_and_is_told_of_its_errors() {
    let broken = "write_generator()\n```python\ndef generate():\n    yield prefix + 'n = 0'\n    yield 1 / 0\n```";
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
    assert_eq!(tested, actions::signatures().map(|action| action.name.as_str()).collect());
}

#[test]
fn only_what_can_apply_is_offered() {
    let steps = [r#"add_import("import json")"#, r#"set_value("text", '1')"#, "done()"];
    let searched =
        trial(Stage::Refinement, "print('Reading')\nif json.loads(text) > 5:\n    print(user)", acting(&steps)).run();
    assert_eq!(searched.offered(0), ["add_import", "write_prefix"]);
    assert_eq!(searched.offered(1), ["set_value", "write_prefix"]);
    assert_eq!(searched.offered(2), ["set_value", "edit_prefix", "inspect", "probe", "done", "write_prefix"]);
}

#[test]
fn an_action_takes_only_the_target_at_hand_and_the_names_in_sight() {
    let grammar =
        Repertoire::new(Stage::Refinement, vec![Offer::on("set_value", "rows")], ["db".to_owned()].into()).grammar();
    let allows = |action: &str| gbnf::matches(&grammar, &format!("Thought: So.\nAction: {action}\n"));
    assert!(allows(r#"set_value("rows", [Stub(id=1), db])"#));
    assert!(![r#"set_value("user", 1)"#, r#"set_value("rows", [Row(id=1)])"#, "done()"].into_iter().any(allows));
}

#[test]
fn free_actions_keep_the_turn_only_while_they_gain_more_for_their_tokens() {
    let chats_and_questions = |source: &str| {
        let steps = [r#"set_value("a", 1)"#, r#"set_value("b", 1)"#];
        let model = Scripted { answers: answering(&["2"]).answers, ..acting(&steps) };
        let searched = trial(Stage::Refinement, source, model).run();
        searched.covers_all();
        (searched.chats().len(), searched.questions().len())
    };
    assert_eq!(chats_and_questions("print(a)\nprint(b + 1)"), (1, 1));
    assert_eq!(chats_and_questions(&format!("{}print(b + 1)", "print(a)\n".repeat(5))), (2, 0));
}

#[test]
fn a_bad_prefix_is_refused_with_the_reason_and_never_runs() {
    let refusals = [
        ("write_prefix()\n```python\nitems = [1\n```", "Refused: syntax error in line 1 of the prefix"),
        ("write_prefix()\n```python\nlen = id\n```", "Refused: it rebinds `len`"),
        ("write_prefix()\n```python\nitems = []\nlen(items)\n```", "Refused: `len(items)` is the snippet's own line"),
        (r#"set_value("items", 'https://example.com')"#, "Refused: it invents the host example.com"),
    ];
    for (action, reason) in refusals {
        let steps = [r#"set_value("a", 1)"#, action, r#"set_value("items", [])"#];
        let searched = trial(Stage::Refinement, "print(a)\nlen(items)", acting(&steps)).run();
        searched.told(2, reason);
        assert!(searched.turns[1]["result"]["covered"].is_null());
    }
}

#[test]
fn a_generator_that_yields_the_snippet_is_refused() {
    let generator = "write_generator()\n```python\ndef generate():\n    yield 'n = 1\\nif n > 0:\\n  print(n)'\n```";
    let searched = trial(Stage::Evolution, "if n > 0:\n    print(n)", acting(&[generator])).run();
    assert!(
        searched.turns[0]["result"]["generated"]["refused"][0].as_str().unwrap().contains("the snippet's own line")
    );
    assert_eq!(searched.findings.uncovered.len(), 2);
}

#[test]
fn what_a_generator_yields_is_refereed_too() {
    let generator = "write_generator()\n```python\ndef generate():\n    yield 'items = 1\\nlen = id'\n```";
    let searched = trial(Stage::Evolution, "len(items)", acting(&[generator])).run();
    assert!(searched.turns[0]["result"]["generated"]["refused"][0].as_str().unwrap().contains("it rebinds `len`"));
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
    let offers = actions::signatures().map(|it| Offer::free(&it.name)).collect();
    let repertoire = Repertoire::new(Stage::Refinement, offers, Default::default());
    for fix in fixes::bundled() {
        let reply = format!("Thought: So.\nAction: {}\n", repertoire.spell(&fix.edit).unwrap());
        assert!(gbnf::matches(&repertoire.grammar(), &reply), "{reply}");
    }
}
