use super::*;

const EXCLUDE: &str = "exclude = ['/shop/old/', '*_pb2.py', '!kept_pb2.py']";

fn with_crashes(workspace: Workspace) -> Workspace {
    let names = ["shop/old/a.py", "shop/old/kept_pb2.py", "shop/a_pb2.py", "shop/kept_pb2.py"];
    names.iter().fold(workspace, |it, name| it.with(name, CRASH))
}

fn each(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|it| it[field].as_str().unwrap().to_owned()).collect()
}

fn crashing(ran: Ran) -> Vec<String> {
    each(&ran.ends(1).json()["findings"], "file")
}

#[test]
fn they_hold_for_folders_wherever_the_command_is_run() {
    let workspace = with_crashes(with_settings(EXCLUDE));
    assert_eq!(crashing(workspace.run("check shop --json")), ["shop/kept_pb2.py"]);
    assert_eq!(crashing(run_in(&workspace, "shop/old", "check .. --json")), ["../kept_pb2.py"]);
    for command in ["batch shop --output -", "tests shop --output out --json"] {
        assert_eq!(each(&json_lines(&workspace.run(command).ends(0).stdout).into(), "id"), ["shop/kept_pb2.py"]);
    }
    workspace.run("check shop/old").ends(2).says("what is excluded");
}

#[test]
fn the_flag_replaces_the_setting_and_is_relative_to_the_working_folder() {
    let workspace = with_crashes(with_settings(EXCLUDE));
    assert_eq!(crashing(run_in(&workspace, "shop", "check . --json --exclude /old --exclude kept*")), ["./a_pb2.py"]);
}

#[test]
fn a_file_that_is_named_is_checked_unless_they_are_forced() {
    let workspace = with_crashes(with_settings(EXCLUDE));
    assert_eq!(crashing(workspace.run("check shop/old/a.py --json")), ["shop/old/a.py"]);
    assert_eq!(workspace.run("check shop/old/a.py --json --force-exclude").ends(0).json()["functions"], 0);
    workspace.run("check shop/old/absent.py --force-exclude").ends(2).says("no such file");
}

#[test]
fn they_hold_for_a_change() {
    let workspace = with_crashes(with_settings(EXCLUDE).committed());
    let ran = run_in(&workspace, "shop", "check --git HEAD --json").says("files that are excluded: 3");
    assert_eq!(crashing(ran), ["kept_pb2.py"]);
    let workspace = workspace.committed().with("shop/old/a.py", CRASH.replace('/', "+"));
    assert_eq!(workspace.run("diff --git HEAD --json").ends(0).json()["comparisons"], json!([]));
    workspace.run("diff --git HEAD --no-settings").ends(1);
}
