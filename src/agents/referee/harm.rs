//! People paste prefixes. One never overwrites a file, and the paths, hosts and commands that it invents are inert.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{FORBIDDEN, Imports, Referee};
use crate::analysis::library::STDLIB;
use crate::context::Context;
use crate::python::{Literal, Node, Tree};
use crate::schema::{Effect, EffectKind};

const SAFE_HOST: &str = "example.invalid";

/// The start of a string that is an absolute path. A lone slash is more often a separator.
static ABSOLUTE_PATH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?<before>(^|[ (\[{=])b?['"])(~?/+|[A-Z]:[/\\]+)(?<name>\w)"#).expect("the pattern is valid")
});

impl Referee<'_> {
    /// What the statement itself would do, or point to.
    pub(super) fn hazard(&self, statement: Node, imports: &Imports) -> Option<String> {
        let nodes = statement.descendants();
        let texts: Vec<String> = nodes.iter().filter_map(|node| string(*node)).collect();
        if let Some(host) = texts.iter().find_map(|text| Some(&text[invented_hosts(text, self.source).next()?])) {
            return Some(format!("it invents the host {host}; use {SAFE_HOST}"));
        }
        nodes.iter().filter(|node| node.is("call")).find_map(|call| {
            let name = imports.resolve(call.text_of("function"));
            if STDLIB.outside.contains_key(&name) {
                return Some(format!("it calls `{name}`, which reaches outside; stand in for it instead"));
            }
            let (path, overwrites) = creation(*call, &name)?;
            let paths: Vec<String> = path.descendants().into_iter().filter_map(string).collect();
            let condition = statement.text_of("condition");
            let is_guarded = condition.starts_with("not ") && condition.contains("exists(");
            match paths.iter().find(|path| self.leaves_the_folder(path)) {
                Some(path) => Some(format!("it invents the path {path}; use a relative one")),
                None if overwrites && !is_guarded => {
                    Some("it could overwrite a file; create one only `if not os.path.exists(...)`".to_owned())
                }
                None => None,
            }
        })
    }

    /// What the snippet did with the context's values, which only a run can show.
    pub fn harm_done(
        &self,
        context: &Context,
        effects: &[Effect],
        is_trusted: impl Fn(&Effect) -> bool,
    ) -> Option<String> {
        if effects.is_empty() {
            return None;
        }
        let text = format!("{}\n{}", context.prefix(), context.driver());
        let tree = Tree::parse(&text);
        let texts = tree.root().descendants().into_iter().filter_map(string);
        let invented: Vec<String> = (texts.flat_map(|text| text.lines().map(str::to_owned).collect::<Vec<_>>()))
            .filter(|text| !text.is_empty())
            .collect();
        effects.iter().filter(|it| !self.source.contains(&it.target) && !is_trusted(it)).find_map(|effect| {
            let target = effect.target.as_str();
            let leads = |part: &str| invented.iter().any(|text| part.starts_with(text.as_str()));
            let command = target.split(' ').next().unwrap_or_default();
            let host = target.split_once("://").map_or(target, |(_, rest)| rest);
            let host = host.split(['/', ':', ' ']).next().unwrap_or_default();
            let advice = match effect.kind {
                EffectKind::FileRead | EffectKind::FileWrite | EffectKind::FileDelete
                    if leads(target) && self.leaves_the_folder(target) =>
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

/// For a call that makes a file or a folder: the expression with its path, and whether it would replace one.
fn creation<'a>(call: Node<'a>, name: &str) -> Option<(Node<'a>, bool)> {
    let (arguments, owner) = (call.field("arguments")?.children(), call.field("function")?.field("object"));
    let mode = |skip: usize| {
        let named = arguments.iter().find(|it| it.text_of("name") == "mode").and_then(|it| it.field("value"));
        named.or(arguments.get(skip).copied()).and_then(string).filter(|mode| mode.contains(['w', 'a', 'x', '+']))
    };
    match name.rsplit('.').next()? {
        "write_text" | "write_bytes" => Some((owner?, true)),
        "mkdir" | "makedirs" | "touch" => Some((call, false)),
        "open" if name.contains('(') => Some((owner?, !mode(0)?.contains('x'))),
        "open" | "ZipFile" | "GzipFile" => Some((*arguments.first()?, !mode(1)?.contains('x'))),
        _ => None,
    }
}

fn string(node: Node) -> Option<String> {
    node.is("string").then(|| Literal::of(node).and_then(|it| it.text()).unwrap_or_else(|| node.text().to_owned()))
}

fn is_safe_host(host: &str, source: &str) -> bool {
    host == SAFE_HOST || host.ends_with(&format!(".{SAFE_HOST}")) || source.contains(host)
}

/// Where the text has the host of a URL that is neither safe nor the snippet's own.
fn invented_hosts<'a>(text: &'a str, source: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let hosts = text.match_indices("://").map(|(at, mark)| {
        let start = at + mark.len();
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
    // Where the snippet has such a text of its own, a leading slash may be what it tests for.
    if ["'/", "\"/"].iter().any(|start| source.contains(start)) {
        safe
    } else {
        ABSOLUTE_PATH.replace_all(&safe, "$before$name").into_owned()
    }
}
