//! What a project may set. Its file comes with a clone, so it is trusted no more than the code is.

use std::error::Error;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Component, Path, PathBuf};

use clap::error::{ContextKind, ContextValue};
use clap::{Args, Command};
use toml::Value;

use crate::cli::exclusion_flags::ExclusionFlags;
use crate::cli::flags::BudgetFlags;
use crate::libraries;

#[derive(Clone, Copy)]
enum Kind {
    Folder,
    Name,
    Patterns,
    Number,
    /// A number, and the most that a project may ask of the machine of whoever clones it.
    Limit(u64),
}

const KEYS: [(&str, Kind); 13] = [
    ("project", Kind::Folder),
    ("wheels", Kind::Folder),
    ("site", Kind::Folder),
    ("runtime", Kind::Name),
    ("exclude", Kind::Patterns),
    ("seed", Kind::Number),
    ("max-runs", Kind::Limit(6_000)),
    ("max-fuel", Kind::Limit(250_000_000_000)),
    ("max-seconds", Kind::Limit(3_600)),
    ("fuel", Kind::Limit(200_000_000_000)),
    ("memory", Kind::Limit(1_024)),
    ("timeout", Kind::Limit(300)),
    ("max-size", Kind::Limit(4)),
];

/// What settings cannot do, and the flags that would do it.
const REFUSED: [(&str, &[&str]); 4] = [
    (
        "name a model or its templates",
        &["model", "environment-model", "refinement-model", "evolution-model", "templates"],
    ),
    ("allow effects", &["allow-effects"]),
    ("name files to write", &["output", "out", "html", "lcov", "pytest", "trajectory"]),
    ("give the code files or values", &["file", "given"]),
];

/// A key, with values that its flag accepts.
pub struct Setting<'a> {
    key: &'a str,
    kind: Kind,
    values: Vec<String>,
}

impl<'a> Setting<'a> {
    pub fn read(key: &'a str, value: &Value) -> Result<Self, String> {
        let (_, kind) = KEYS.into_iter().find(|(name, _)| *name == key).ok_or_else(|| why_not(key))?;
        let values = kind.values(value).ok_or_else(|| format!("expected {}", kind.expected()))?;
        values.iter().try_for_each(|value| kind.check(value).and_then(|()| check_as_a_flag(key, value)))?;
        Ok(Self { key, kind, values })
    }

    /// `root` is the folder of the file.
    pub fn flags(&self, root: &Path) -> Result<Vec<OsString>, String> {
        let as_they_are = self.values.iter().map(|value| flag(self.key, value));
        match self.kind {
            Kind::Folder => self.values.iter().map(|name| Ok(flag(self.key, self.folder(root, name)?))).collect(),
            Kind::Patterns => Ok(as_they_are.chain([flag("exclude-root", root.join("."))]).collect()),
            _ => Ok(as_they_are.collect()),
        }
    }

    fn folder(&self, root: &Path, name: &str) -> Result<PathBuf, String> {
        let (key, folder) = (self.key, root.join(name));
        let real_root = root.join(".").canonicalize().map_err(|error| error.to_string())?;
        let leads_outside = |path: &PathBuf| path.canonicalize().is_ok_and(|it| !it.starts_with(&real_root));
        if let Some(link) = self.followed(&folder).into_iter().find(leads_outside) {
            let link = link.display();
            return Err(format!("settings cannot lead outside the project, as a link in {link} does; --{key} can"));
        }
        if !folder.is_dir() {
            let advice = format!("create it, name another with --{key}, or do without by --no-settings");
            return Err(format!("there is no folder {}; {advice}", folder.display()));
        }
        Ok(folder)
    }

    /// The paths at which the reader of such a folder follows links. Below them it follows none that leads out.
    fn followed(&self, folder: &Path) -> Vec<PathBuf> {
        let inner = match self.key {
            "site" => Vec::from_iter(libraries::site_packages(folder).ok()),
            "wheels" => fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect(),
            _ => Vec::new(),
        };
        [vec![folder.to_owned()], inner].concat()
    }
}

impl Kind {
    fn values(self, value: &Value) -> Option<Vec<String>> {
        match (self, value) {
            (Self::Folder | Self::Name, Value::String(text)) if !text.is_empty() => Some(vec![text.clone()]),
            (Self::Patterns, Value::Array(items)) => items.iter().map(|it| it.as_str().map(str::to_owned)).collect(),
            (Self::Number | Self::Limit(_), Value::Integer(number)) => Some(vec![number.to_string()]),
            (Self::Number | Self::Limit(_), Value::Float(number)) => Some(vec![number.to_string()]),
            _ => None,
        }
    }

    fn expected(self) -> &'static str {
        match self {
            Self::Folder => "the path of a folder, in quotes",
            Self::Name => "a name, in quotes",
            Self::Patterns => r#"a list of patterns, such as ["migrations/", "*_pb2.py"]"#,
            Self::Number | Self::Limit(_) => "a number, without quotes",
        }
    }

    fn check(self, value: &str) -> Result<(), String> {
        let goes_down = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        match self {
            Self::Folder if value.starts_with('~') || !Path::new(value).components().all(goes_down) => {
                Err("settings cannot lead outside the project, so a path is relative and has no `..`".to_owned())
            }
            Self::Limit(most) if value.parse().is_ok_and(|number: f64| number > most as f64) => {
                Err(format!("settings cannot raise this above {most}; only the flag can"))
            }
            _ => Ok(()),
        }
    }
}

fn why_not(key: &str) -> String {
    let spelt = key.trim_start_matches('-').replace('_', "-").to_lowercase();
    let keys = KEYS.map(|(name, _)| name);
    match REFUSED.iter().find(|(_, flags)| flags.contains(&spelt.as_str())) {
        Some((deed, _)) => format!("settings cannot {deed}; only the flag --{spelt} can"),
        None if keys.contains(&spelt.as_str()) => format!("unknown key; it is spelt {spelt}"),
        None => format!("unknown key; the keys are {}", keys.join(", ")),
    }
}

fn check_as_a_flag(key: &str, value: &str) -> Result<(), String> {
    let flags = ExclusionFlags::augment_args(BudgetFlags::augment_args(Command::new("partex"))).no_binary_name(true);
    let Err(error) = flags.try_get_matches_from([flag(key, value)]) else { return Ok(()) };
    let cause = match (error.source(), error.get(ContextKind::ValidValue)) {
        (Some(cause), _) => cause.to_string(),
        (None, Some(ContextValue::Strings(names))) => format!("expected one of {}", names.join(", ")),
        (None, _) => error.kind().to_string(),
    };
    Err(format!("invalid value {value:?}: {cause}"))
}

/// One argument, so that no value can pass for another flag.
fn flag(key: &str, value: impl AsRef<OsStr>) -> OsString {
    let mut flag = OsString::from(format!("--{key}="));
    flag.push(value);
    flag
}
