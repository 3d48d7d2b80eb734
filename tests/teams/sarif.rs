use std::process::Command;

use super::*;
use crate::output::tool;

/// The one run of a log that is valid.
fn validated(ran: Ran) -> Value {
    let mut validator = Command::new(tool("bin/python"));
    validator.args(["-m", "jsonschema"]).arg(tool("sarif-schema.json"));
    Ran::of(validator, &ran.stdout).ends(0);
    let run = ran.json()["runs"][0].take();
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    for result in run["results"].as_array().unwrap() {
        assert!(rules.iter().any(|it| it["id"] == result["ruleId"] && it["shortDescription"]["text"].is_string()));
    }
    run
}

/// Such as `error crash a.py:2`.
fn results(run: &Value) -> Vec<String> {
    let brief = |it: &Value| {
        let place = &it["locations"][0]["physicalLocation"];
        let (uri, line) = (&place["artifactLocation"]["uri"], &place["region"]["startLine"]);
        format!("{} {} {uri}:{line}", it["level"], it["ruleId"]).replace('"', "")
    };
    run["results"].as_array().unwrap().iter().map(brief).collect()
}

#[test]
fn a_crash_has_its_place_from_the_root_and_columns_in_characters() {
    let code = CRASH.replace("return sum", "return '😀', sum").replace(" -> float", "");
    let workspace = repository().with("my shop/é#1%.py", code);
    let run = validated(run_in(&workspace, "my shop", "check . --format sarif").ends(1));
    assert_eq!(results(&run), ["error crash my%20shop/%C3%A9%231%25.py:2"]);
    let region = &run["results"][0]["locations"][0]["physicalLocation"]["region"];
    assert_eq!(*region, json!({"startLine": 2, "startColumn": 17, "endLine": 2, "endColumn": 40}));
    assert_eq!(run["columnKind"], "unicodeCodePoints");
    assert_eq!(run["invocations"][0]["executionSuccessful"], true);
}

#[test]
fn a_fingerprint_survives_moved_lines_and_another_working_folder() {
    let fingerprints = |before: &str, folder| {
        let workspace = repository().with("shop/a.py", format!("{before}{CRASH}{}", CRASH.replace("mean", "average")));
        let run = validated(run_in(&workspace, folder, "check . --format sarif").ends(1));
        [0, 1].map(|at| run["results"][at]["partialFingerprints"]["partex/v1"].as_str().unwrap().to_owned())
    };
    let [first, second] = fingerprints("", ".");
    assert_ne!(first, second);
    assert_eq!(fingerprints(CLEAN, "shop"), [first, second]);
}

#[test]
fn what_was_not_checked_is_said() {
    let workspace = repository().with("broken.py", "a = 1\ndef f(:\n").with("clean.py", CLEAN).with("a.py", CRASH);
    assert_eq!(results(&validated(workspace.run("check clean.py --format sarif").ends(0))), [""; 0]);
    for command in ["check broken.py clean.py", "diff clean.py broken.py"] {
        let run = validated(workspace.run(&format!("{command} --format sarif")).ends(2));
        assert_eq!(results(&run), ["error not-checked broken.py:2"]);
        assert_eq!(run["invocations"][0]["executionSuccessful"], false);
    }
    let late = validated(workspace.run("check a.py --format sarif --max-seconds 1e-9").ends(2));
    assert_eq!(results(&late), ["error not-checked a.py:1"]);
    let spent = validated(workspace.run("check a.py --format sarif --max-fuel 1"));
    assert_eq!(spent["invocations"][0]["toolExecutionNotifications"][0]["descriptor"]["id"], "out-of-fuel");
}

#[test]
fn text_makes_no_link_and_no_placeholder() {
    let workspace = repository().with("old.py", "print(1)").with("new.py", r"print('{0} [a](b) \\[c](d)')");
    let run = validated(workspace.run("diff old.py new.py --format sarif").ends(1));
    assert_eq!(results(&run), ["error different new.py:1"]);
    let text = run["results"][0]["message"]["text"].as_str().unwrap();
    assert!(text.contains(r"{{0}} \[a\](b) \\") && text.contains(r"\\\[c\](d)"), "{text}");
}

#[test]
fn a_change_is_shown_on_the_lines_of_the_new_revision() {
    let user = "from shop.marks import mean\n\ndef report():\n    return mean([1])\n";
    let clamp = "import os\n\ndef clamp(n: int) -> int:\n    n = max(n, 0)\n    return n\n";
    let workspace = repository().with("shop/__init__.py", "").with("shop/marks.py", format!("{CLEAN}{CRASH}"));
    let workspace =
        workspace.with("shop/clamp.py", clamp).with("app.py", user).with("shop/was.py", "def f(:\n").committed();
    let workspace =
        workspace.with("shop/marks.py", CLEAN.replace("// 2", "// 3")).with("shop/was.py", "def f(): pass\n");
    let workspace = workspace.with("shop/clamp.py", clamp.replace("    n = max(n, 0)\n", "")).git("add --all");
    for revisions in ["--git HEAD", "--staged"] {
        let found =
            results(&validated(run_in(&workspace, "shop", &format!("diff {revisions} --format sarif")).ends(1)));
        for expected in [
            "error different shop/clamp.py:3",
            "error different shop/marks.py:2",
            "error removed app.py:1",
            "error not-checked shop/was.py:1",
        ] {
            assert!(found.iter().any(|it| it == expected), "{expected} in {found:#?}");
        }
    }
}

#[test]
fn an_effect_is_at_its_line_or_else_at_its_archive() {
    let workspace = repository().with("vendor/demo/__init__.py", "import os\nos.system('true')\n");
    let found = |arguments: &str, status| {
        results(&validated(run_in(&workspace, "vendor", &format!("inspect {arguments} --format sarif")).ends(status)))
    };
    for package in [".", "demo"] {
        assert_eq!(found(package, 0), ["warning effect/process vendor/demo/__init__.py:2"], "{package}");
    }
    // A file alone is taken for a script.
    assert_eq!(found("demo/__init__.py", 0), ["note effect/process vendor/demo/__init__.py:2"]);
    crate::output::python(&workspace, &["-m", "zipfile", "--create", "vendor/demo.zip", "vendor/demo"]).ends(0);
    assert_eq!(found("demo.zip --fail-on process", 1), ["error effect/process vendor/demo.zip:1"]);
    assert_eq!(found("absent.whl", 2), ["error not-checked vendor/absent.whl:1"]);
}
