//! What happened in one run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ThreadHazard;

/// The guest's working folder, which is also its home.
pub(crate) const HOME: &str = "/sandbox";

/// A complete program, run once as it is: `exec --json`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Execution {
    /// The format's [version](super::VERSION).
    pub schema: u32,
    /// How the run ended.
    pub outcome: Outcome,
    /// Standard output, up to the limit.
    pub stdout: String,
    /// Standard error, up to the limit.
    pub stderr: String,
    /// Bytes of output beyond the limit, from both streams. Left out of the JSON when there are none.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub dropped_output: u64,
    /// The work done, in about one unit for each WebAssembly instruction.
    pub fuel: u64,
    /// What the run tried to do to the world.
    pub effects: Vec<Effect>,
    /// The threads that may have made this run's results wrong. Left out of the JSON when there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub thread_hazards: Vec<ThreadHazard>,
    /// What was done to the input to make it Python, and remarks on libraries. Left out of the JSON if empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// How a run ended. Fields that do not apply are left out of the JSON.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Outcome {
    /// The kind of ending.
    pub kind: OutcomeKind,
    /// The class of the uncaught exception; `type` in JSON.
    #[serde(rename = "type", default, skip_serializing_if = "Option::is_none")]
    pub type_name: Option<String>,
    /// The exception's text, or the cause of a crash.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The innermost line of the snippet that was running, where that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// The exit status, if the program exited.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<i32>,
}

impl Outcome {
    /// How a run ended, to follow "it".
    pub(crate) fn phrase(&self) -> String {
        let mut phrase = match (self.kind, self.status) {
            (OutcomeKind::Finished, _) => "finished".to_owned(),
            (OutcomeKind::Exited, Some(status)) => format!("exited with status {status}"),
            (OutcomeKind::Exited, None) => "exited".to_owned(),
            (OutcomeKind::Raised, _) => format!("raised {}", self.type_name.as_deref().unwrap_or("an exception")),
            (OutcomeKind::OutOfFuel, _) => "ran out of fuel".to_owned(),
            (OutcomeKind::TimedOut, _) => "timed out".to_owned(),
            (OutcomeKind::Crashed, _) => "crashed".to_owned(),
        };
        phrase.extend(self.line.map(|line| format!(" on line {line}")));
        phrase.extend(self.message.iter().filter(|message| !message.is_empty()).map(|message| format!(": {message}")));
        phrase
    }
}

impl From<OutcomeKind> for Outcome {
    fn from(kind: OutcomeKind) -> Self {
        Self { kind, type_name: None, message: None, line: None, status: None }
    }
}

/// The ways in which a run can end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum OutcomeKind {
    /// It ran to its end.
    Finished,
    /// It called `sys.exit` or the like.
    Exited,
    /// An exception went uncaught.
    Raised,
    /// It used all its fuel.
    OutOfFuel,
    /// The backstop on wall time fired. Such a result may not repeat.
    TimedOut,
    /// The interpreter aborted or trapped.
    Crashed,
}

/// Something that a run did, or tried to do, to the world.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Effect {
    /// The kind of action.
    pub kind: EffectKind,
    /// The path, address, command, variable or code.
    pub target: String,
    /// The innermost line of the snippet that was running.
    pub line: u32,
    /// Whether the target came from a prefix and not from the snippet. Left out of the JSON when false.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub invented: bool,
    /// The function that was called, where the kind alone would not say. This and the fields after it are left out
    /// of the JSON where they do not apply.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
    /// What went with it: a request's body, a command's input, a value set, or the start of a file written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<String>,
    /// The size in bytes of a file written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<u64>,
    /// The SHA-256 of a file written, in hexadecimal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    /// Where it is in code that the snippet evaluated, if the search of that code found it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub payload: Option<PayloadLine>,
    /// Where it is in a project or a wheel, if the line imported a module that did it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<FileLine>,
    /// Whether it was seen only once a branch had been forced, so that no real run may get there.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub forced: bool,
    /// What led there, in words: what the machine said of itself, and what was forced.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<String>,
    /// What such a file holds, if that is secret: `SSH keys`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sensitive: Option<String>,
    /// The files and variables whose contents went out with it, plain or encoded.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub carries: Vec<String>,
    /// The function of a package that had been called, if it was not being installed or loaded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
}

impl Effect {
    pub(crate) fn new(kind: EffectKind, target: String, line: u32) -> Self {
        let (invented, call, data, size, sha256, payload) = Default::default();
        let (within, forced, conditions, sensitive, carries, function) = Default::default();
        Self {
            kind,
            target,
            line,
            invented,
            call,
            data,
            size,
            sha256,
            payload,
            within,
            forced,
            conditions,
            sensitive,
            carries,
            function,
        }
    }

    /// Whether it does more than look around.
    pub(crate) fn acts(&self) -> bool {
        !matches!(self.kind, EffectKind::FileRead | EffectKind::EnvRead)
    }

    /// Whether a temporary folder would not contain it.
    pub(crate) fn is_dangerous(&self) -> bool {
        match self.kind {
            EffectKind::FileRead | EffectKind::EnvRead | EffectKind::EnvWrite | EffectKind::DynamicCode => false,
            EffectKind::FileWrite => self.leaves_the_folder(),
            _ => true,
        }
    }

    pub(crate) fn is_on_a_file(&self) -> bool {
        matches!(self.kind, EffectKind::FileRead | EffectKind::FileWrite | EffectKind::FileDelete)
    }

    /// Whether its target, as a path, is outside [`HOME`].
    pub(crate) fn leaves_the_folder(&self) -> bool {
        let inside =
            self.target.strip_prefix(HOME).and_then(|rest| rest.strip_prefix('/').or(rest.is_empty().then_some(rest)));
        let path = inside.unwrap_or(&self.target);
        path != "/dev/null" && (path.starts_with(['/', '\\', '~']) || path.contains("..") || path.contains(':'))
    }
}

/// A line of one of a report's [payloads](super::Report::payloads).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PayloadLine {
    /// Which of them, from 0.
    pub index: usize,
    /// The line within its source.
    pub line: u32,
}

/// A line of one of the files of a project or a wheel.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FileLine {
    /// Its path from the root of that.
    pub file: String,
    /// The line within it.
    pub line: u32,
}

/// The kinds of [`Effect`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EffectKind {
    /// A file was opened for reading, or a folder listed.
    FileRead,
    /// A file or folder was created or changed.
    FileWrite,
    /// A file or folder was removed.
    FileDelete,
    /// A host or URL was contacted.
    Network,
    /// A command was started.
    Process,
    /// An environment variable was read.
    EnvRead,
    /// Text was given to `eval`, `exec` or `compile`.
    DynamicCode,
    /// A key or value of the Windows registry was opened, read or changed.
    Registry,
    /// A native library was loaded or called through `ctypes`.
    NativeCall,
    /// An environment variable was set or removed.
    EnvWrite,
}
