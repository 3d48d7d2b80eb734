//! A package under inspection: its files, and all the ways in which its code comes to run.

mod build;
mod unpack;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::archive::Refusal;
use super::layout::LAYOUTS;
use super::wheel::is_native;
use super::{Sources, module_of, sha256};
use crate::schema::{Unseen, UnseenKind, When};
use unpack::Contents;

/// How a `.pyc` file of the core interpreter starts.
const MAGIC: &[u8] = b"\xf3\r\r\n";
const CACHE: &str = "__pycache__/";
const CUSTOMISERS: [&str; 2] = ["sitecustomize", "usercustomize"];
/// The folders and files of a source tree that are not installed.
const FOR_DEVELOPERS: [&str; 10] =
    ["benchmarks", "build", "conftest.py", "doc", "docs", "examples", "noxfile.py", "test", "testing", "tests"];
/// How the programs of Linux, Windows and macOS start.
const PROGRAMS: [&[u8]; 4] = [b"\x7fELF", b"MZ\x90\0", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];

pub struct Package {
    /// Of the archive, or of the files of a folder.
    pub sha256: String,
    pub sources: Arc<Sources>,
    /// In the order in which they would come about. A package's modules follow it.
    pub triggers: Vec<(When, Trigger)>,
    pub scripts: Vec<SourceFile>,
    /// What is known to be out of sight before anything has run.
    pub unseen: Vec<Unseen>,
}

/// Something that runs the package's code without a call from the user's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trigger {
    /// `setup.py`, or the like.
    Script(String),
    /// A backend that is in these folders of the tree, and commands by their names and classes.
    Build {
        backend: String,
        folders: Vec<String>,
        commands: Vec<(String, String)>,
    },
    /// A `.pth` file.
    Lines(String),
    Import {
        module: String,
        file: String,
    },
}

impl Trigger {
    /// The one that it starts from.
    pub fn file(&self) -> &str {
        match self {
            Self::Script(file) | Self::Lines(file) | Self::Import { file, .. } => file,
            Self::Build { .. } => build::SETTINGS,
        }
    }
}

/// A file of Python, whose functions anyone may call.
pub struct SourceFile {
    pub path: String,
    /// Empty if it cannot be imported.
    pub module: String,
    pub bytes: Vec<u8>,
    /// When its top level runs.
    pub when: When,
}

impl Package {
    /// A wheel, an sdist, a zip file, a folder or one file.
    pub fn open(path: &Path) -> Result<Self, Refusal> {
        let mut package = Self::of(unpack::unpack(path)?)?;
        if path.is_file() {
            package.sha256 = sha256(path)?;
        }
        Ok(package)
    }

    pub fn of_texts(texts: BTreeMap<String, String>) -> Result<Self, Refusal> {
        Self::of(unpack::texts(texts)?)
    }

    fn of(Contents { files, links }: Contents) -> Result<Self, Refusal> {
        let is_installed = files.keys().any(|path| path.split('/').next().is_some_and(|it| it.ends_with(".dist-info")));
        let files: BTreeMap<String, Vec<u8>> = (files.into_iter())
            .filter(|(path, bytes)| !path.contains(CACHE) || outranks_its_source(bytes))
            .map(|(path, bytes)| (if is_installed { installed_path(path) } else { path }, bytes))
            .collect();
        let (builds, fault) = if is_installed { Default::default() } else { build::triggers(&files) };
        let mut unseen: Vec<Unseen> = links.into_iter().map(|link| Unseen::new(UnseenKind::Link, link, "")).collect();
        unseen.extend(fault.map(|fault| Unseen::new(UnseenKind::Unreadable, build::SETTINGS, fault)));
        unseen.extend(
            build::requirements_by_address(&files).map(|(file, it)| Unseen::new(UnseenKind::Fetched, file, it)),
        );
        let (mut triggers, mut scripts) =
            (Vec::from_iter(builds.into_iter().map(|it| (When::Install, it))), Vec::new());

        for (path, bytes) in &files {
            let top = path.split('/').next().unwrap_or_default();
            let is_a_build_script = triggers.contains(&(When::Install, Trigger::Script(path.clone())));
            let module = importable_as(path, &files).filter(|_| !is_a_build_script);
            let when = match &module {
                Some(name) if CUSTOMISERS.contains(&name.as_str()) => When::Startup,
                // To import one is to run it, and nobody does that by accident.
                Some(name) if !name.ends_with("__main__") => When::Import,
                _ if is_a_build_script => When::Install,
                _ => When::Call,
            };
            match kind_of(path, bytes) {
                None => {}
                Some(FileKind::Native) => unseen.push(Unseen::new(UnseenKind::Native, path, "")),
                Some(FileKind::ForAnotherPython) => unseen.push(Unseen::new(UnseenKind::Compiled, path, "")),
                Some(FileKind::Paths) => triggers.push((When::Startup, Trigger::Lines(path.clone()))),
                Some(_) if !is_installed && FOR_DEVELOPERS.contains(&top) => {
                    unseen.push(Unseen::new(UnseenKind::NotInstalled, top, ""));
                }
                Some(kind) => {
                    let imported = module.clone().filter(|_| when != When::Call);
                    triggers.extend(imported.map(|module| (when, Trigger::Import { module, file: path.clone() })));
                    let (path, module, bytes) = (path.clone(), module.unwrap_or_default(), bytes.clone());
                    scripts.extend((kind == FileKind::Source).then_some(SourceFile { path, module, bytes, when }));
                }
            }
        }
        if triggers.is_empty() && scripts.is_empty() && unseen.is_empty() {
            return Err(Refusal::Empty);
        }
        unseen.dedup();
        triggers.sort_by_key(|(when, it)| {
            (*when, if let Trigger::Import { module, .. } = it { module.clone() } else { String::new() })
        });
        let sources = Sources::of(files.into_iter().collect());
        Ok(Self { sha256: sources.sha256.clone(), sources: sources.into(), triggers, scripts, unseen })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum FileKind {
    Source,
    Compiled,
    ForAnotherPython,
    Paths,
    Native,
}

fn kind_of(path: &str, bytes: &[u8]) -> Option<FileKind> {
    let first_line = String::from_utf8_lossy(bytes.split(|&byte| byte == b'\n').next().unwrap_or_default());
    match path.rsplit('.').next() {
        Some("py" | "pyw") => Some(FileKind::Source),
        Some("pyc") if bytes.starts_with(MAGIC) => Some(FileKind::Compiled),
        Some("pyc") => Some(FileKind::ForAnotherPython),
        Some("pth") => String::from_utf8_lossy(bytes).contains("import").then_some(FileKind::Paths),
        _ if is_native(path) || PROGRAMS.iter().any(|start| bytes.starts_with(start)) => Some(FileKind::Native),
        _ => (first_line.starts_with("#!") && first_line.contains("python")).then_some(FileKind::Source),
    }
}

/// Python uses a cached file that goes by its source's hash, or by nothing, whatever code is in it.
fn outranks_its_source(cached: &[u8]) -> bool {
    cached.get(4).is_some_and(|flags| flags & 1 == 1)
}

/// What is not for `site-packages`, such as a script, stays where it is.
fn installed_path(path: String) -> String {
    super::wheel::in_site_packages(&path).map_or_else(|| path.clone(), str::to_owned)
}

/// A `.pyc` file is a module only where it has no source beside it.
fn importable_as(path: &str, files: &BTreeMap<String, Vec<u8>>) -> Option<String> {
    let source = path.strip_suffix('c').filter(|it| it.ends_with(".py") && !files.contains_key(*it)).unwrap_or(path);
    let is_a_layout = |folder: &&&str| !files.contains_key(&format!("{folder}__init__.py"));
    let inner = LAYOUTS.iter().filter(is_a_layout).find_map(|folder| source.strip_prefix(folder));
    module_of(inner.unwrap_or(source)).filter(|_| source.ends_with(".py"))
}
