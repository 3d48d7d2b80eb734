use std::os::unix::fs::symlink;

use super::*;

fn made_with(workspace: &Workspace, flags: &str) -> Value {
    workspace.pipe(&format!("run --json {flags}"), "a = 1").ends(0).json()["made_with"].take()
}

#[test]
fn settings_are_defaults_that_flags_override() {
    let workspace = with_settings("seed = 7\nmax-runs = 1_000\ntimeout = 2.5\nmemory = 0x40\nruntime = 'core'");
    let made = made_with(&workspace, "--max-runs 9");
    let expected = json!({
        "max_runs": 9, "driver": true, "fuel": 20_000_000_000_u64, "memory": 64, "timeout": 2.5, "runtime": "core",
    });
    assert_eq!((&made["seed"], &made["options"]), (&json!(7), &expected));
    assert_eq!(made_with(&workspace, "-- -")["options"]["max_runs"], 1000);
    assert_eq!(made_with(&workspace, "--seed 0")["seed"], 0);
    assert_eq!(made_with(&workspace, "--no-settings"), made_with(&Workspace::new(), ""));
}

#[test]
fn folders_are_relative_to_the_file() {
    let workspace = with_settings("project = 'code'\nsite = '.venv'")
        .with("code/own.py", "A = 1")
        .with(".venv/lib/python3.13/site-packages/theirs.py", "B = 2")
        .with("deep/er/a.py", "import own, theirs\nprint(own.A + theirs.B)");
    assert_eq!(run_in(&workspace, "deep/er", "exec a.py").ends(0).stdout, "3\n");
    assert!(made_with(&workspace, "")["options"]["project"].is_string());
    assert!(made_with(&workspace, "--no-project")["options"]["project"].is_null());
}

#[test]
fn the_nearest_file_counts_and_none_outside_the_repository() {
    let workspace =
        with_settings("seed = 1").with("near/pyproject.toml", "[project]\nname = 'near'").git("init --quiet inner");
    let workspace =
        ["far", "near", "inner"].iter().fold(workspace, |it, folder| it.with(&format!("{folder}/a.py"), "a = 1"));
    let seed = |folder| run_in(&workspace, folder, "run a.py --json").ends(0).json()["made_with"]["seed"].take();
    assert_eq!(["far", "near", "inner"].map(seed), [1, 0, 0]);
}

#[test]
fn a_file_is_read_as_people_save_it() {
    for text in [
        "\u{feff}[project]\r\nname = 'é'\r\n\r\n[tool.ruff]\r\nexclude = 1\r\n[tool.partex]\r\nseed = 7 # ours\r\n",
        "tool.partex.seed = 7\ntool.other.since = 2024-01-15",
        "[tool]\n\"partex\" = { 'seed' = +7 }",
    ] {
        assert_eq!(made_with(&repository().with("pyproject.toml", text), "")["seed"], 7, "{text}");
    }
    assert_eq!(made_with(&repository().with("pyproject.toml", b"[not ours \xe9"), "")["seed"], 0);
}

#[test]
fn a_mistake_is_named_with_its_file_line_and_key() {
    for (key, value, cause) in [
        ("colour", "1", "unknown key; the keys are project, "),
        ("max_runs", "5", "unknown key; it is spelt max-runs"),
        ("max-runs", "0", "invalid value \"0\""),
        ("max-runs", "2.5", "invalid value \"2.5\""),
        ("seed", "-1", "invalid value \"-1\""),
        ("seed", "'7'", "expected a number"),
        ("timeout", "nan", "invalid value \"NaN\": expected a number of seconds"),
        ("runtime", "'pypy'", "invalid value \"pypy\": expected one of auto, core, science"),
        ("exclude", "'a/'", "expected a list of patterns"),
        ("exclude", "['{a']", "invalid value \"{a\""),
        ("exclude", "['../a']", "invalid value \"../a\""),
        ("model", "'a.gguf'", "settings cannot name a model"),
        ("templates", "'a'", "settings cannot name a model or its templates"),
        ("allow-effects", "true", "settings cannot allow effects"),
        ("html", "'a.html'", "settings cannot name files to write"),
        ("file", "['a.csv']", "settings cannot give the code files"),
        ("site", "'/opt/venv'", "settings cannot lead outside the project"),
        ("project", "'a/../..'", "settings cannot lead outside the project"),
        ("memory", "4096", "settings cannot raise this above 1024"),
        ("max-seconds", "inf", "settings cannot raise this above 3600"),
        ("site", "'.venv'", "there is no folder .venv; create it"),
    ] {
        let workspace = with_settings(&format!("# Ours.\r\n{key} = {value}"));
        workspace.run("run").ends(2).says(&format!("error: pyproject.toml:3: {key:?} in [tool.partex]: {cause}"));
    }
    let broken = with_settings("runtime = core").with("deep/a.py", "a = 1");
    run_in(&broken, "deep", "run a.py").ends(2).says("error: ../pyproject.toml:2: cannot read `runtime = core`: ");
    run_in(&broken, "deep", "run a.py --no-settings").ends(0);
    broken.run("run --help").ends(0);
}

#[test]
fn a_flag_replaces_a_folder_that_is_missing() {
    with_settings("site = '.venv'").with("other/theirs.py", "").pipe("exec - --site other", "import theirs").ends(0);
}

#[test]
fn no_link_leads_outside() {
    let outside = Workspace::new().with("python3.13/site-packages/theirs.py", "").with("a-1-py3-none-any.whl", "");
    for (key, link, target) in [
        ("project", "own", "."),
        ("site", "own/lib", "."),
        ("wheels", "own/a-1-py3-none-any.whl", "a-1-py3-none-any.whl"),
    ] {
        let workspace = with_settings(&format!("{key} = 'own'"));
        std::fs::create_dir_all(workspace.path(link).parent().unwrap()).unwrap();
        symlink(outside.path(target), workspace.path(link)).unwrap();
        workspace.run("run").ends(2).says("settings cannot lead outside the project, as a link in own");
    }
}

#[test]
fn inspect_and_mcp_never_read_them() {
    let workspace = with_settings("colour = 1").with("a.py", "a = 1");
    workspace.run("inspect .").ends(0);
    let hello =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}});
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello});
    assert!(workspace.pipe("mcp", &format!("{request}\n")).json()["result"].is_object());
    for command in
        ["run a.py", "exec a.py", "check a.py", "diff a.py a.py", "tests a.py -o t", "batch a.py -o -", "replay -"]
    {
        workspace.run(command).ends(2).says("unknown key");
    }
}

#[test]
fn a_replay_keeps_its_own_limits() {
    let saved = Workspace::new().pipe("run --json", "print(len(bytearray(64 << 20)))").ends(0).stdout;
    with_settings("memory = 16\nfuel = 1").pipe("replay -", &saved).ends(0);
}
