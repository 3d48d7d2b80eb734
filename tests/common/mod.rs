//! Runs the real binary in a folder of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Once;

use serde_json::Value;
use tempfile::TempDir;

/// A temporary working folder, and the `PARTEX_HOME` of its commands.
pub struct Workspace(TempDir, PathBuf);

/// How a command ended.
#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Workspace {
    pub fn new() -> Self {
        let workspace = Self(TempDir::new().unwrap(), shared_home());
        // A first start and a first search write to standard error, which tests compare.
        static WARM: Once = Once::new();
        WARM.call_once(|| _ = workspace.pipe("run -", "pass"));
        workspace
    }

    /// Uses another `PARTEX_HOME`.
    pub fn at_home(self, home: PathBuf) -> Self {
        Self(self.0, home)
    }

    /// Adds a file.
    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `partex` with `arguments` split at spaces. All tests share one cache, which is not the user's.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_partex"));
        command.args(arguments.split_whitespace()).current_dir(&self.0);
        command.env("PARTEX_HOME", &self.1);
        for variable in ["CLICOLOR_FORCE", "COLUMNS", "NO_COLOR"] {
            command.env_remove(variable);
        }
        command
    }

    /// A `PARTEX_HOME` that has nothing but the compiled interpreter.
    pub fn fresh_home(&self) -> PathBuf {
        let home = self.path("fresh-home");
        if fs::create_dir(&home).is_ok() {
            std::os::unix::fs::symlink(shared_home().join("sandbox"), home.join("sandbox")).unwrap();
        }
        home
    }

    pub fn git(self, arguments: &str) -> Self {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=a", "-c", "user.email=a@example.invalid", "-c", "commit.gpgsign=false"]);
        let output = git.args(arguments.split(' ')).current_dir(self.path(".")).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        self
    }

    pub fn committed(self) -> Self {
        self.git("add --all").git("commit --message change")
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.pipe(arguments, "")
    }

    pub fn pipe(&self, arguments: &str, stdin: &str) -> Ran {
        Ran::of(self.command(arguments), stdin)
    }
}

impl Ran {
    pub fn of(command: Command, stdin: &str) -> Self {
        let output = assert_cmd::Command::from_std(command).write_stdin(stdin).output().unwrap();
        Self {
            status: output.status.code().expect("partex was killed by a signal"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn ends(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{self:#?}");
        self
    }

    /// Checks that standard error has `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "expected {text:?} in {self:#?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

pub fn shared_home() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("partex-home")
}

/// What `make test-science` prepares: the runtime's wheel, real `wheels`, and a `home` that has the runtime installed.
pub fn science(name: &str) -> PathBuf {
    Path::new(&std::env::var_os("PARTEX_TEST_SCIENCE").expect("`make test-science` runs this test")).join(name)
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
