use std::path::Path;
use std::process::Command;
use std::{env, iter};

use super::*;
use crate::output::tool;

/// A repository with no commit yet, in which pre-commit has installed one hook.
struct Hooked {
    workspace: Workspace,
    /// The repository of the hooks, and pre-commit's cache.
    hooks: Workspace,
}

impl Hooked {
    fn new(hook: &str) -> Self {
        let manifest = include_str!("../../.pre-commit-hooks.yaml");
        let hooks = repository().with(".pre-commit-hooks.yaml", manifest).committed().git("tag --no-sign v1");
        let config = json!({"repos": [{"repo": hooks.path("."), "rev": "v1", "hooks": [{"id": hook}]}]});
        let workspace = with_settings("exclude = ['vendor/']").with(".pre-commit-config.yaml", config.to_string());
        let mut install = Command::new(tool("bin/python"));
        install.args(["-m", "pre_commit", "install"]).current_dir(workspace.path("."));
        install.env("PRE_COMMIT_HOME", hooks.path("cache"));
        Ran::of(install, "").ends(0);
        Self { workspace, hooks }
    }

    fn commit(self, name: &str, code: &str, status: i32, said: &str) -> Self {
        let workspace = self.workspace.with(name, code).git("add --all");
        let programs = Path::new(env!("CARGO_BIN_EXE_partex")).parent().unwrap().to_owned();
        let path = env::join_paths(iter::once(programs).chain(env::split_paths(&env::var_os("PATH").unwrap())));
        let mut git = Command::new("git");
        git.args(["-c", "user.name=a", "-c", "user.email=a@example.invalid", "-c", "commit.gpgsign=false"]);
        git.args(["commit", "--message", name]).current_dir(workspace.path("."));
        git.env("PATH", path.unwrap()).env("PARTEX_HOME", common::shared_home());
        git.env("PRE_COMMIT_HOME", self.hooks.path("cache"));
        Ran::of(git, "").ends(status).says(said);
        Self { workspace, ..self }
    }

    fn passes(self, name: &str, code: &str) -> Self {
        self.commit(name, code, 0, "Passed")
    }

    fn refuses(self, name: &str, code: &str, said: &str) -> Self {
        self.commit(name, code, 1, said)
    }
}

#[test]
fn check_stops_only_a_crash_in_the_projects_own_code() {
    Hooked::new("partex-check")
        .passes("first.py", CLEAN)
        .passes("shop/__init__.py", "")
        .passes("shop/half.py", CLEAN)
        .passes("-dashed.py", CLEAN)
        .passes("tests/test_marks.py", CRASH)
        .passes("vendor/marks.py", CRASH)
        .refuses("shop/marks.py", CRASH, "shop/marks.py:2:12: ZeroDivisionError");
}

#[test]
fn diff_stops_only_a_change_of_behaviour() {
    let changed = CLEAN.replace("// 2", "// 3");
    Hooked::new("partex-diff")
        .passes("half.py", CLEAN)
        .passes("shop/__init__.py", "")
        .passes("half.py", &CLEAN.replace("// 2", ">> 1"))
        .passes("vendor/half.py", CLEAN)
        .passes("vendor/half.py", &changed)
        .passes("tests/test_half.py", CRASH)
        .refuses("half.py", &changed, "half.py::half");
}
