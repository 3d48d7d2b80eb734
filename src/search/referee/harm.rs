//! People paste prefixes. One never overwrites a file, and the paths, hosts and commands that it invents are inert.
//!
//! Only suggested values are doubted. An inferred path or host is one that the snippet itself put together, as
//! `f'/srv/{name}.txt'` does, and to refuse a run for it would hide what else the snippet tries to do.

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{FORBIDDEN, Imports, Referee, Refusal};
use crate::analysis::HOME;
use crate::analysis::library::STDLIB;
use crate::context::{Argument, Context, Form, Item, Origin, Value};
use crate::schema::{Effect, EffectKind};

const SAFE_HOST: &str = "example.invalid";

/// The start of a string that is an absolute path. A lone slash is more often a separator.
static ABSOLUTE_PATH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?<before>(^|[ (\[{=])b?['"])(~?/+|[A-Z]:[/\\]+)(?<name>\w)"#).expect("the pattern is valid")
});

/// Code for which a leading slash may be the point: `'/api'`, `startswith('/')`. To split on one is not that.
static TEST_FOR_A_SLASH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"['"]/\w|(startswith\(|== ?)['"]/"#).expect("the pattern is valid"));

/// A host outside a URL, as in an email address. Other endings are as often those of a file or a module.
static BARE_HOST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?<host>([a-zA-Z0-9-]+\.)+(com|org|net|edu|gov))(?<after>$|[^\w.])").expect("the pattern is valid")
});

impl Referee<'_> {
    /// What the statement itself would do, or point to.
    pub(super) fn hazard(&self, item: &Item, imports: &Imports) -> Option<Refusal> {
        let host_in = |text: String| Some(text[invented_hosts(&text, self.source).next()?].to_owned());
        if let Some(host) = item.descendants().filter_map(suggested_text).find_map(host_in) {
            return Some(format!("it invents the host {host}; use {SAFE_HOST}"));
        }
        item.descendants().filter_map(Value::as_call).find_map(|(callee, arguments)| {
            let name = imports.full_name(callee);
            if STDLIB.outside.contains_key(&name) {
                return Some(format!("it calls `{name}`, which reaches outside; stand in for it instead"));
            }
            let Creation { paths, overwrites } = Creation::by(callee, arguments)?;
            let mut paths = paths.into_iter().flat_map(Value::descendants).filter_map(suggested_text);
            match paths.find(|path| self.leaves_the_folder(path)) {
                Some(path) => Some(format!("it invents the path {path}; use a relative one")),
                None if overwrites && !is_guarded(item) => {
                    Some("it could overwrite a file; create one only `if not os.path.exists(...)`".to_owned())
                }
                None => None,
            }
        })
    }

    /// The sandbox's home is its working folder, so a search of it finds the prefix's files in any case. Elsewhere
    /// that search would go through the user's own.
    pub(super) fn real_home(&self, context: &Context) -> Option<Refusal> {
        let is_under_home = |path: String| path.strip_prefix(HOME).is_some_and(|rest| rest.starts_with('/'));
        let sets_home = |(_, item): (_, &Item)| {
            let mentions = |text: &str| item.descendants().any(|it| it.text().as_deref() == Some(text));
            matches!(item, Item::Bind { .. }) && mentions("HOME") && mentions(HOME)
        };
        let has_files_there = context.values().filter_map(Value::text).any(is_under_home);
        (has_files_there && !self.source.contains(HOME) && !context.items().any(sets_home))
            .then(|| format!("it supplies files under {HOME}, and does not point HOME there"))
    }

    /// What the snippet did with the context's values.
    pub(super) fn harm_done(&self, context: &Context, effects: &[Effect]) -> Option<Refusal> {
        let invented: LazyCell<Vec<String>, _> = LazyCell::new(|| {
            let lines = |text: String| text.lines().map(str::to_owned).collect::<Vec<_>>();
            context.values().filter_map(suggested_text).flat_map(lines).filter(|line| !line.is_empty()).collect()
        });
        effects.iter().filter(|effect| !self.source.contains(&effect.target)).find_map(|effect| {
            let target = effect.target.as_str();
            let leads = |part: &str| invented.iter().any(|text| part.starts_with(text.as_str()));
            let command = target.split(' ').next().unwrap_or_default();
            let host = target.split_once("://").map_or(target, |(_, rest)| rest);
            let host = host.split(['/', ':', ' ']).next().unwrap_or_default();
            let advice = match effect.kind {
                EffectKind::FileRead | EffectKind::FileWrite | EffectKind::FileDelete
                    if self.leaves_the_folder(target) && leads(target) =>
                {
                    "a relative path"
                }
                EffectKind::Network if leads(host) && !is_safe_host(host, self.source) => SAFE_HOST,
                EffectKind::Process if leads(target) && !FORBIDDEN.inert_commands.iter().any(|it| it == command) => {
                    "a command that does nothing, such as echo"
                }
                _ => return None,
            };
            Some(format!("it leads the snippet to {target}; use {advice}"))
        })
    }

    fn leaves_the_folder(&self, path: &str) -> bool {
        let is_absolute = path.starts_with(['/', '\\', '~']) || path.get(1..2) == Some(":");
        let is_named = self.source.contains(path) || self.source.contains(&path.replace('\\', "\\\\"));
        (is_absolute || path.split(['/', '\\']).any(|part| part == "..")) && (!is_named || path.len() == 1)
    }
}

/// A call that makes a file or a folder.
struct Creation<'a> {
    /// The expressions that have its path in them.
    paths: Vec<&'a Value>,
    overwrites: bool,
}

impl<'a> Creation<'a> {
    fn by(callee: &'a Value, arguments: &'a [Argument]) -> Option<Self> {
        let owner = if let Form::Attribute(owner, _) = callee.form() { Some(owner) } else { None };
        let opening = |path: &'a Value, mode_at: usize| {
            let mode = arguments.iter().find(|it| it.name() == Some("mode")).or(arguments.get(mode_at))?;
            let mode = mode.value.text().filter(|mode| mode.contains(['w', 'a', 'x', '+']))?;
            Some(Self { paths: vec![path], overwrites: !mode.contains('x') })
        };
        match callee.last_name()? {
            "write_text" | "write_bytes" => Some(Self { paths: vec![owner?], overwrites: true }),
            "mkdir" | "makedirs" | "touch" => {
                let paths = arguments.iter().map(|argument| &argument.value).chain(owner).collect();
                Some(Self { paths, overwrites: false })
            }
            // `Path('a').open('w')`
            "open" if let Some(path) = owner.filter(|it| it.as_call().is_some()) => opening(path, 0),
            "open" | "ZipFile" | "GzipFile" => opening(&arguments.first()?.value, 1),
            _ => None,
        }
    }
}

/// `if not path.exists(): ...`
fn is_guarded(item: &Item) -> bool {
    let Item::Raw { code, .. } = item else { return false };
    let tests_existence = |condition: &&Value| condition.descendants().any(|it| it.last_name() == Some("exists"));
    code.starts_with_keyword("if not") && code.children().first().is_some_and(tests_existence)
}

/// Of an f-string, all of its text.
fn suggested_text(value: &Value) -> Option<String> {
    match value.form() {
        _ if value.origin() != Origin::Suggested => None,
        Form::Format(_) => Some(value.to_string()),
        _ => value.text(),
    }
}

fn is_safe_host(host: &str, source: &str) -> bool {
    format!(".{}", host.to_ascii_lowercase()).ends_with(&format!(".{SAFE_HOST}")) || source.contains(host)
}

/// Where the text has the host of a URL that is neither safe nor the snippet's own.
fn invented_hosts<'a>(text: &'a str, source: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let hosts = text.match_indices("://").map(|(at, mark)| {
        // `user:password@` comes before the host.
        let authority = text[at + mark.len()..].split(['/', '?', '#', ' ', '\n', '"', '\'']).next().unwrap_or_default();
        let start = at + mark.len() + authority.rfind('@').map_or(0, |end| end + 1);
        let is_in_host = |letter: char| letter.is_alphanumeric() || matches!(letter, '.' | '-' | '_');
        start..text[start..].find(|letter| !is_in_host(letter)).map_or(text.len(), |length| start + length)
    });
    hosts.filter(move |host| !is_safe_host(&text[host.clone()], source))
}

/// The text with every invented host made safe and every path relative, for a writer that cannot be taught to do so.
pub fn made_harmless(text: &str, source: &str) -> String {
    let mut safe = text.to_owned();
    for host in invented_hosts(text, source).collect::<Vec<_>>().into_iter().rev() {
        safe.replace_range(host, SAFE_HOST);
    }
    let own_or_safe = |found: &Captures| match &found["host"] {
        host if is_safe_host(host, source) => found[0].to_owned(),
        _ => format!("{SAFE_HOST}{}", &found["after"]),
    };
    let safe = BARE_HOST.replace_all(&safe, own_or_safe).into_owned();
    if TEST_FOR_A_SLASH.is_match(source) { safe } else { ABSOLUTE_PATH.replace_all(&safe, "$before$name").into_owned() }
}
