//! What `inspect --json` writes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Cost, Effect, EffectKind};

/// How an effect's target starts if it is one of the package's own files.
pub(crate) const IN_THE_PACKAGE: &str = "<package>";

/// What a package was seen to do. It may well do more.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Inspection {
    /// The format's [version](super::VERSION).
    pub schema: u32,
    /// The path of the package.
    pub id: String,
    /// The SHA-256 of the archive, or of a folder's paths and contents.
    pub sha256: String,
    /// The stages that were looked at.
    pub stages: Vec<When>,
    /// In the order of those, and then by file and line.
    pub effects: Vec<PackageEffect>,
    /// How much of each source file ran.
    pub files: Vec<InspectedFile>,
    /// What could not be looked into, other than lines that did not run.
    pub unseen: Vec<Unseen>,
    /// Remarks on libraries, and on a search that ended early.
    pub notes: Vec<String>,
    /// What the searches spent.
    pub cost: Cost,
}

/// An effect, with where it is in the package.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PackageEffect {
    /// The earliest stage at which it happens.
    pub when: When,
    /// The file that its `line` is in.
    pub file: String,
    /// Its other fields.
    #[serde(flatten)]
    pub effect: Effect,
}

/// The stages of a package's life, in order.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum When {
    /// As it is built and installed: `setup.py`, its commands, a build backend in the tree
    Install,
    /// Whenever Python starts: `.pth` files, `sitecustomize`
    Startup,
    /// As one of its modules is imported
    Import,
    /// When one of its functions is called, or one of its scripts run
    Call,
}

impl When {
    /// To follow a verb.
    pub(crate) fn phrase(self) -> &'static str {
        match self {
            Self::Install => "at install",
            Self::Startup => "at start-up",
            Self::Import => "on import",
            Self::Call => "when called",
        }
    }
}

/// The statements of one file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct InspectedFile {
    /// Its path in the package.
    pub file: String,
    /// The lines on which a statement starts.
    pub statements: Vec<u32>,
    /// Those that ran only once something had been forced.
    pub forced: Vec<u32>,
    /// Those that never ran. Their effects are unknown.
    pub unreached: Vec<u32>,
}

/// Something whose effects are unknown.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Unseen {
    /// Why.
    pub kind: UnseenKind,
    /// The file, folder or module.
    pub name: String,
    /// What else is known of the cause. Left out of the JSON if nothing is.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
}

/// Why something was not seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum UnseenKind {
    /// It is native code.
    Native,
    /// It is compiled for another version of Python.
    Compiled,
    /// It is not valid, or is too large.
    Unreadable,
    /// To install or load it ended early, with an error or at a limit.
    Stopped,
    /// It is code that comes from a download, or out of a missing library.
    Fetched,
    /// The search ended with leads that it had not followed.
    Budget,
    /// It is a dependency, which had a stand-in.
    StandIn,
    /// It is a link in a folder.
    Link,
    /// It is a part of a source tree that is not installed, such as its tests.
    NotInstalled,
}

/// What an analyst asks first: the rows of the summary, and what a gate can fail on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[value(rename_all = "snake_case")]
pub(crate) enum Concern {
    /// The contents of a file or a variable go into a request or a command
    Flow,
    /// A command is started
    #[value(alias = "command")]
    Process,
    /// A host is contacted
    #[value(alias = "host")]
    Network,
    /// A file that holds keys or credentials is read, or named in a command
    Sensitive,
    /// A file outside the package is written
    #[value(alias = "write")]
    FileWrite,
    /// A file outside the package is deleted
    FileDelete,
    /// Code is evaluated
    #[value(alias = "payload")]
    DynamicCode,
    /// The Windows registry is used
    Registry,
    /// A native library is loaded or called
    NativeCall,
    /// An environment variable is set
    EnvWrite,
    /// Any file outside the package is read
    FileRead,
    /// Any environment variable is read
    EnvRead,
}

impl Concern {
    pub fn applies_to(self, effect: &Effect) -> bool {
        let is_outside = || !effect.target.starts_with(IN_THE_PACKAGE) && effect.target != "/dev/null";
        match (self, effect.kind) {
            (Self::Flow, _) => !effect.carries.is_empty(),
            (Self::Sensitive, EffectKind::FileRead | EffectKind::Process) => effect.sensitive.is_some(),
            (Self::FileRead, EffectKind::FileRead)
            | (Self::FileWrite, EffectKind::FileWrite)
            | (Self::FileDelete, EffectKind::FileDelete) => is_outside(),
            (Self::Network, EffectKind::Network)
            | (Self::Process, EffectKind::Process)
            | (Self::DynamicCode, EffectKind::DynamicCode)
            | (Self::Registry, EffectKind::Registry)
            | (Self::NativeCall, EffectKind::NativeCall)
            | (Self::EnvWrite, EffectKind::EnvWrite)
            | (Self::EnvRead, EffectKind::EnvRead) => true,
            _ => false,
        }
    }
}

impl Inspection {
    pub(crate) fn about(&self, concern: Concern) -> impl Iterator<Item = &PackageEffect> {
        self.effects.iter().filter(move |it| concern.applies_to(&it.effect))
    }
}

impl Unseen {
    pub(crate) fn new(kind: UnseenKind, name: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { kind, name: name.into(), detail: detail.into() }
    }
}
