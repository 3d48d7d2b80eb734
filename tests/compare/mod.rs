//! `diff` and `replay`.

mod git;
mod view;

use super::*;

const SHOP: &str = include_str!("../input/fixtures/shop.py");

fn diff(old: &str, new: &str) -> Value {
    let ran = Workspace::new().with("old.py", old).with("new.py", new).run("diff old.py new.py --json");
    let comparison = ran.json();
    ran.ends((comparison["verdict"] != "no_difference_found").into());
    comparison
}

/// The names of the pairs that get this verdict, and of those that get another.
fn sorted_by<'a>(verdict: &str, pairs: &'a str) -> (Vec<&'a str>, Vec<&'a str>) {
    let name = |pair: &'a str| pair.split_once('\n').unwrap().0;
    let gets_it = |pair: &&'a str| {
        let (old, new) = pair[name(pair).len()..].split_once("# --\n").unwrap();
        diff(old, new)["verdict"] == verdict
    };
    let (with, without): (Vec<_>, Vec<_>) = pairs.split("\n# == ").skip(1).partition(gets_it);
    (with.into_iter().map(name).collect(), without.into_iter().map(name).collect())
}

#[test]
fn real_changes_are_found() {
    let (found, missed) = sorted_by("different", include_str!("fixtures/changes.py"));
    assert_eq!((found.len(), missed), (32, Vec::new()));
}

#[test]
fn refactorings_are_checked_and_show_no_difference() {
    let (cleared, others) = sorted_by("no_difference_found", include_str!("fixtures/refactorings.py"));
    assert_eq!((cleared.len(), others), (32, Vec::new()));
}

#[test]
fn changes_that_only_an_edge_case_shows_are_found() {
    let (found, missed) = sorted_by("different", include_str!("fixtures/edge_cases.py"));
    assert_eq!((found.len(), missed), (57, Vec::new()));
}

#[test]
fn no_value_is_tried_that_the_old_version_is_not_meant_for() {
    let (cleared, others) = sorted_by("no_difference_found", include_str!("fixtures/unfit_values.py"));
    assert_eq!((cleared.len(), others), (31, Vec::new()));
}

#[test]
fn behaviour_is_more_than_the_result_of_one_call() {
    let (found, missed) = sorted_by("different", include_str!("fixtures/behaviour.py"));
    assert_eq!((found.len(), missed), (24, Vec::new()));
}

#[test]
fn questions_to_a_stand_in_may_be_repeated_or_reordered() {
    let (cleared, others) = sorted_by("no_difference_found", include_str!("fixtures/questions.py"));
    assert_eq!((cleared.len(), others), (8, Vec::new()));
}

#[test]
fn what_only_a_library_could_settle_is_inconclusive_and_names_it() {
    for (old, new) in [
        (
            "import slugs\ndef f(a: str):\n    return slugs.slugify(a)\n",
            "import slugs\ndef f(a: str):\n    return slugs.to_slug(a)\n",
        ),
        (
            "from slugs import slugify\ndef f(a: str):\n    return slugify(a)\n",
            "from slugs.text import slugify\ndef f(a: str):\n    return slugify(a)\n",
        ),
    ] {
        let comparison = diff(old, new);
        let found = (&comparison["verdict"], &comparison["unsettled"][0]["libraries"]);
        assert_eq!(found, (&json!("inconclusive"), &json!(["slugs"])), "{comparison:#}");
    }
}

#[test]
fn a_change_that_real_helpers_never_lead_to_is_reached_with_stand_ins() {
    let old = "def fetch():\n    return 1\ndef main(limit: int):\n    try:\n        fetch()\n    except TimeoutError:\n        return 'over {limit}'\n";
    let workspace = Workspace::new().with("old.py", old).with("new.py", old.replace("'over", "f'over"));
    let comparison = workspace.run("diff old.py::main new.py::main --json").ends(1).json();
    assert_eq!(comparison["differences"][0]["stand_ins"], json!(["fetch"]), "{comparison:#}");
    assert!(comparison["notes"][0].as_str().unwrap().contains("with stand-ins for the functions that it calls"));
}

#[test]
fn a_changed_default_of_a_function_that_was_never_entered_is_no_pass() {
    let old = "def redirect(code=302):\n    return code\ndel redirect\n";
    let comparison = diff(old, &old.replace("302", "303"));
    assert_eq!((&comparison["verdict"], &comparison["new"]["not_run"]), (&json!("inconclusive"), &json!([1])));
}

#[test]
fn a_changed_condition_that_went_only_one_way_is_inconclusive() {
    let old = "import hashlib\ndef f(key: bytes):\n    return hashlib.md5(key).hexdigest()[:8] == 'abcdef01'\n";
    let comparison = diff(old, &old.replace("01'", "02'"));
    assert_eq!((&comparison["verdict"], &comparison["new"]["one_way"]), (&json!("inconclusive"), &json!([3])));
}

#[test]
fn an_intended_difference_does_not_hide_another() {
    let old = "def fee(kind):\n    if kind == 'card':\n        return 2\n    if kind == 'wire':\n        return 9\n    return 0\n";
    let comparison = diff(old, &old.replace('2', "3").replace("return 9", "return"));
    let lines: Vec<_> =
        comparison["differences"].as_array().unwrap().iter().map(|it| it["new_lines"].clone()).collect();
    assert!(lines.len() == 2 && lines.contains(&json!([3])) && lines.contains(&json!([5])), "{comparison:#}");
}

#[test]
fn a_typo_or_a_missing_import_is_not_invented_away() {
    for (old, new, name) in [
        ("def f(a):\n    return a ** 0.5\n", "def f(a):\n    return math.sqrt(a)\n", "math"),
        ("def f(count):\n    print(count)\n", "def f(count):\n    print(cuont)\n", "cuont"),
        ("user.save()\nlog(user.name)\n", "user.save()\nlog(user.nmae)\n", "nmae"),
    ] {
        let comparison = diff(old, new);
        assert_eq!(
            (&comparison["undefined"][0]["name"], &comparison["undefined"][0]["line"]),
            (&json!(name), &json!(2))
        );
        assert_ne!(comparison["verdict"], "no_difference_found");
    }
}

#[test]
fn a_misuse_is_not_hidden_by_a_value_that_would_allow_it() {
    let old = "import re\nif not re.match('a', name):\n    name = '_' + name\n";
    let comparison = diff(old, &old.replace('+', "-"));
    assert!(
        comparison["differences"][0]["aspects"][0]["new"].as_str().unwrap().starts_with("TypeError"),
        "{comparison:#}"
    );
}

#[test]
fn a_changed_line_that_never_ran_is_inconclusive() {
    let old = "import hashlib\nif hashlib.md5(key).hexdigest().startswith('abcdef01'):\n    print(1)\n";
    let comparison = diff(old, &old.replace("(1)", "(2)"));
    assert_eq!((&comparison["verdict"], &comparison["new"]["not_run"]), (&json!("inconclusive"), &json!([3])));
}

mod replay {
    use super::*;

    const FEE: &str = "def fee(kind):\n    if kind == 'card':\n        return 2\n    return 10 // 0\n";

    fn standings(edited: &str, status: i32) -> Vec<String> {
        let workspace =
            Workspace::new().with("a.py", "if kind == 'card':\n    print(2)\nelse:\n    print('wire')\n    1 / 0\n");
        let saved = workspace.run("run a.py --json").ends(0).stdout;
        let ran = workspace.with("b.py", edited).pipe("replay - --against b.py --json", &saved).ends(status);
        let mut all: Vec<_> = ran.json()["prefixes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["standing"].as_str().unwrap().to_owned())
            .collect();
        all.sort();
        all
    }

    #[test]
    fn each_prefix_is_the_same_or_now_fails_or_now_passes() {
        assert_eq!(standings("print(2 if kind == 'card' else 'wire')\n", 0), ["now_passes", "same"]);
        assert_eq!(standings("print(3 if kind == 'card' else 'wire')\n", 1), ["changed", "now_passes"]);
        assert_eq!(standings("print('wire')\n1 / 0\n", 1), ["now_fails", "same"]);
    }

    #[test]
    fn a_name_that_the_edit_needs_is_not_supplied() {
        assert!(standings("print(2 if kind == CARD else 'wire')\n", 1).contains(&"now_fails".to_owned()));
    }

    #[test]
    fn what_a_call_returned_is_held_too() {
        let workspace = Workspace::new().with("a.py", FEE).with("b.py", FEE.replace('2', "3"));
        let saved = workspace.run("run a.py::fee --json").ends(0).stdout;
        workspace.pipe("replay - --against a.py::fee", &saved).ends(0);
        assert!(
            workspace.pipe("replay - --against b.py::fee", &saved).ends(1).stdout.contains("result of fee('card')")
        );
    }

    #[test]
    fn a_fragment_and_a_batch_replay() {
        let workspace = Workspace::new();
        let input = [record("a", "except OSError:\n    print(1)\n"), record("b", "("), record("c", FEE)].concat();
        let saved = workspace.pipe("batch - --output -", &input).ends(1).stdout;
        assert_eq!(json_lines(&workspace.pipe("replay - --json", &saved).ends(0).stdout).len(), 2);
        workspace.pipe("replay -", &saved.replace("\"stdout\":\"1\\n\"", "\"stdout\":\"2\\n\"")).ends(1);
    }

    #[test]
    fn a_newer_schema_or_another_file_is_refused() {
        let workspace = Workspace::new();
        workspace.pipe("replay -", r#"{"schema": 2}"#).ends(2).says("it has schema 2");
        workspace.pipe("replay -", "print(1)").ends(2).says("not JSON");
        workspace.pipe("replay -", "{}").ends(2).says("not a result of partex");
    }
}

#[test]
fn the_official_client_can_use_the_server() {
    let (workspace, script) = (Workspace::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/compare/mcp_client.py"));
    let home = common::shared_home();
    output::python(&workspace, &[script, env!("CARGO_BIN_EXE_partex"), home.to_str().unwrap()]).ends(0);
}
