//! Use in a team: shared settings, hooks, and results for CI. pre-commit and the schema of SARIF are the judges.

mod exclusions;
mod github;
mod hooks;
mod sarif;
mod settings;

use super::*;

/// `mean([])` divides by zero.
const CRASH: &str = "def mean(marks: list[float]) -> float:\n    return sum(marks) / len(marks)\n";
const CLEAN: &str = "def half(number: int) -> int:\n    return number // 2\n";

fn repository() -> Workspace {
    Workspace::new().git("init --quiet")
}

/// A repository with this `[tool.partex]`, whose first key is on line 2.
fn with_settings(table: &str) -> Workspace {
    repository().with("pyproject.toml", format!("[tool.partex]\n{table}\n"))
}

fn run_in(workspace: &Workspace, folder: &str, arguments: &str) -> Ran {
    let mut command = workspace.command(arguments);
    command.current_dir(workspace.path(folder));
    Ran::of(command, "")
}
