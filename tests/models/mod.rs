//! The flags that choose a policy and a model, and the trajectory.

use crate::common::{Ran, Workspace};

#[test]
fn a_policy_that_needs_a_model_does_not_fall_back_on_the_rules() {
    for policy in ["model", "both"] {
        let ran = Workspace::new().pipe(&format!("run - --policy {policy}"), "print(a)").ends(2);
        assert_eq!(ran.says("there is no model for the environment agent").stdout, "");
    }
}

#[test]
fn a_trajectory_never_replaces_an_input_or_the_results() {
    let workspace = Workspace::new().with("a.py", "print(n)\n");
    workspace.run("run a.py --trajectory a.py").ends(2).says("a.py");
    workspace.run("batch a.py --output out.jsonl --trajectory out.jsonl").ends(2).says("a file each");
    assert_eq!(workspace.read("a.py"), "print(n)\n");
}

#[test]
fn the_steps_come_before_the_view() {
    let Ran { stdout, .. } = Workspace::new().pipe("run - --steps", "print(n + 1)\n").ends(0);
    let at = |text| stdout.find(text).unwrap_or_else(|| panic!("no {text:?} in {stdout}"));
    assert!(at("refinement agent, rules") < at("gained 1 line") && at("gained 1 line") < at("Covered"));
}

#[cfg(feature = "llama")]
mod with_llama {
    use std::path::PathBuf;
    use std::{env, fs};

    use serde_json::Value;

    use super::*;
    use crate::common::json_lines;

    fn test_model() -> PathBuf {
        let cache = || env::var_os("XDG_CACHE_HOME").map_or(env::home_dir().unwrap().join(".cache"), PathBuf::from);
        let converted = || cache().join("partex-test/smollm2-135m-instruct-q8_0.gguf");
        let path = env::var_os("PARTEX_TEST_MODEL").map_or_else(converted, PathBuf::from);
        assert!(path.is_file(), "there is no model at {}: run `make test-model`", path.display());
        path
    }

    fn with_model(workspace: &Workspace, arguments: &str, snippet: &str) -> Ran {
        let mut command = workspace.command(&format!("{arguments} --threads 1 --model"));
        command.arg(test_model());
        Ran::of(command, snippet)
    }

    #[test]
    fn a_bad_model_is_named_with_its_fault() {
        let start = fs::read(test_model()).unwrap()[..4 << 20].to_vec();
        let workspace = Workspace::new().with("short.gguf", start).with("page.gguf", "<!doctype html>");
        for (name, fault) in [("absent", "cannot read"), ("short", "is truncated"), ("page", "not a GGUF model")] {
            let ran = workspace.pipe(&format!("run - --model {name}.gguf"), "print(1)").ends(2);
            assert_eq!(ran.says(name).says(fault).stdout, "");
        }
        workspace.pipe("run - --model absent.gguf --policy rules", "print(1)").ends(0);
    }

    #[test]
    fn the_model_is_not_called_for_what_the_code_settles() {
        let result = with_model(&Workspace::new(), "run - --json", "print(width * 2)").ends(0).json();
        assert_eq!(result["made_with"]["options"]["policy"], "both");
        assert_eq!(result["made_with"]["model"].as_str().unwrap().len(), 64);
        assert_eq!((&result["cumulative"], &result["cost"]["model_calls"]), (&1.0.into(), &0.into()));
    }

    const PIXELS: &str = "def pixels(resolution: str) -> int:\n    \
                          width, height = map(int, resolution.split('x'))\n    return width * height\n";

    #[test]
    fn a_made_up_text_is_asked_for_unless_realism_is_off() {
        let workspace = Workspace::new();
        let best = with_model(&workspace, "run - --json", PIXELS).ends(0).json()["prefixes"][0].clone();
        assert_eq!(best["suggested"][0]["name"], "resolution");
        assert!(best["driver"].as_str().unwrap().contains(best["suggested"][0]["value"].as_str().unwrap()));
        let view = with_model(&workspace, "run - --html page.html", PIXELS).ends(0).stdout;
        assert!(view.contains("by model   resolution"), "{view}");
        assert!(workspace.read("page.html").contains("From the model: <code>resolution</code>"));

        let plain = with_model(&workspace, "run - --json --no-realism", PIXELS).ends(0).json();
        assert_eq!(
            (&plain["cost"]["model_calls"], &plain["made_with"]["options"]["realism"]),
            (&0.into(), &false.into())
        );
        assert!(plain["prefixes"][0].get("suggested").is_none());
    }

    #[test]
    fn tests_get_the_models_values() {
        let workspace = Workspace::new().with("screens.py", PIXELS);
        let result = with_model(&workspace, "tests screens.py --output out --json", "").ends(0).json();
        let suggested = &result["suggested"][0];
        assert_eq!((&suggested["function"], &suggested["name"]), (&"pixels".into(), &"resolution".into()));
        assert!(workspace.read("out/test_screens.py").contains(suggested["value"].as_str().unwrap()));
        assert_eq!(result["cost"]["model_calls"], 1);
    }

    #[test]
    fn diff_uses_a_model_only_if_one_is_named() {
        let workspace = Workspace::new().with("old.py", PIXELS).with("new.py", PIXELS.replace(" * ", " + "));
        let home = workspace.fresh_home();
        fs::create_dir_all(home.join("models/a/b")).unwrap();
        std::os::unix::fs::symlink(test_model(), home.join("models/a/b/c.gguf")).unwrap();
        fs::write(home.join("models/default"), "a/b/c.gguf\n").unwrap();
        let workspace = workspace.at_home(home);
        assert_eq!(workspace.run("run old.py --json --threads 1").ends(0).json()["cost"]["model_calls"], 1);
        assert_eq!(workspace.run("diff old.py new.py --json").ends(1).json()["cost"]["model_calls"], 0);

        let named = with_model(&workspace, "diff old.py new.py --json", "").ends(1).json();
        assert_eq!(named["cost"]["model_calls"], 1);
        assert_eq!(named["differences"][0]["suggested"][0]["name"], "resolution");
    }

    #[test]
    fn a_context_that_holds_no_prompt_is_an_error() {
        with_model(&Workspace::new(), "run - --policy model --context-size 8", "print(a)").ends(2).says("context of 8");
    }

    #[test]
    fn every_call_is_in_the_trajectory_as_tools_for_fine_tuning_take_it() {
        let workspace = Workspace::new();
        let arguments = "run - --json --policy model --trajectory steps.jsonl";
        let result = with_model(&workspace, arguments, "print(word.upper())\n1 / 0").ends(0).json();
        assert_eq!(result["prefixes"][0]["policy"], "model");
        let turns = json_lines(&workspace.read("steps.jsonl"));
        let calls: Vec<&Value> = turns.iter().flat_map(|turn| turn["calls"].as_array().unwrap()).collect();
        assert_eq!(result["cost"]["model_calls"], calls.len());
        assert_eq!(result["cost"]["tokens"], calls.iter().map(|call| call["tokens"].as_u64().unwrap()).sum::<u64>());
        assert!(calls[0]["prompt"].is_string() && calls[0]["completion"].is_string());
        let chat = calls.iter().find_map(|call| call["messages"].as_array()).unwrap();
        assert_eq!(chat.last().unwrap()["role"], "assistant");
    }

    #[test]
    fn a_user_with_no_model_is_told_once_how_to_get_one() {
        let workspace = Workspace::new();
        let run = |arguments| {
            let mut command = workspace.command(arguments);
            command.env("PARTEX_HOME", workspace.fresh_home());
            Ran::of(command, "pass").ends(0).stderr.contains("partex model pull")
        };
        assert_eq!([run("run - --policy rules"), run("run -"), run("run -")], [false, true, false]);
    }
}
