//! What a source tree has `pip install` run of its own code.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::bytes::Regex;
use toml::{Table, Value};

use super::Trigger;

/// Files that a build backend runs, if they are there.
const SCRIPTS: [&str; 3] = ["setup.py", "hatch_build.py", "pdm_build.py"];
/// The keys of `pyproject.toml` that name others.
const SCRIPT_KEYS: [&str; 6] = [
    "tool.poetry.build",
    "tool.poetry.build.script",
    "tool.hatch.build.hooks.custom.path",
    "tool.hatch.build.targets.wheel.hooks.custom.path",
    "tool.hatch.metadata.hooks.custom.path",
    "tool.pdm.build.custom-hook",
];

pub const SETTINGS: &str = "pyproject.toml";

/// An error says why [`SETTINGS`] could not be read. The triggers are then those that it is not needed for.
pub fn triggers(files: &BTreeMap<String, Vec<u8>>) -> (Vec<Trigger>, Option<String>) {
    let text = |name: &str| files.get(name).map(|bytes| encoding_rs::UTF_8.decode(bytes).0).unwrap_or_default();
    let parsed = text(SETTINGS).parse::<Table>();
    let fault = parsed.as_ref().err().map(|error| error.message().to_owned());
    let settings = Value::Table(parsed.unwrap_or_default());
    let setting = |key: &str| key.split('.').try_fold(&settings, |table, name| table.get(name));
    let texts = |value: &Value| value.as_str().map(str::to_owned);

    let named = SCRIPT_KEYS.into_iter().filter_map(|key| setting(key)?.as_str());
    let mut scripts: Vec<&str> = SCRIPTS.into_iter().chain(named).filter(|&it| files.contains_key(it)).collect();
    scripts.sort_unstable();
    scripts.dedup();
    let mut triggers: Vec<Trigger> = scripts.into_iter().map(|file| Trigger::Script(file.to_owned())).collect();

    let folders = setting("build-system.backend-path").and_then(Value::as_array);
    let folders: Vec<String> = folders.into_iter().flatten().filter_map(texts).collect();
    let backend = setting("build-system.build-backend").and_then(texts).filter(|_| !folders.is_empty());
    let classes = setting("tool.setuptools.cmdclass").and_then(Value::as_table).into_iter().flatten();
    let mut commands: Vec<_> = classes.filter_map(|(name, class)| Some((name.clone(), texts(class)?))).collect();
    commands.extend(commands_in_setup_cfg(&text("setup.cfg")));
    if backend.is_some() || !commands.is_empty() {
        triggers.push(Trigger::Build { backend: backend.unwrap_or_default(), folders, commands });
    }
    (triggers, fault)
}

/// Those such as `tool @ https://example.invalid/tool.zip`, which come from no index, each with the file that has it.
pub fn requirements_by_address(files: &BTreeMap<String, Vec<u8>>) -> impl Iterator<Item = (&String, String)> {
    static REQUIREMENT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m)(?:^Requires-Dist: |^[ \t]+|["'])([\w.\[\]-]+ ?@ ?[\w+]+://[^\s"';]+)"#)
            .expect("the pattern is valid")
    });
    let declares = |path: &str| matches!(path, SETTINGS | "setup.cfg") || path.ends_with(".dist-info/METADATA");
    files.iter().filter(move |(path, _)| declares(path)).flat_map(|(path, bytes)| {
        REQUIREMENT.captures_iter(bytes).map(move |found| (path, String::from_utf8_lossy(&found[1]).into_owned()))
    })
}

/// The indented lines of `name = module.Class` after `cmdclass =`.
fn commands_in_setup_cfg(text: &str) -> Vec<(String, String)> {
    let mut lines = text.split(['\r', '\n']).skip_while(|line| !line.starts_with("cmdclass"));
    let first = lines.next().and_then(|line| line.split_once(['=', ':'])).map(|(_, rest)| rest);
    let rest = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t']));
    let pairs = first.into_iter().chain(rest).filter_map(|line| line.split_once('='));
    pairs.map(|(name, class)| (name.trim().to_owned(), class.trim().to_owned())).collect()
}
