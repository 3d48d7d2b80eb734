//! Refuses a context that breaks fair play, or could do harm once pasted outside the sandbox, whoever wrote it.
//!
//! It catches mistakes and shortcuts, by reading. It is no defence against code written to get past it: that is the
//! sandbox's job.

mod fair_play;
mod harm;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;
use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

pub use harm::made_harmless;

use super::{RunError, Runner};
use crate::analysis::{Facts, Outline, library};
use crate::context::{Context, Item, Value};
use crate::trace::{Frame, Invalid, Trace};

/// Why a context counts for nothing, in words that its author can act on.
pub type Refusal = String;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Forbidden {
    replaceable: Vec<String>,
    inert_commands: Vec<String>,
    names: Vec<Group>,
    calls: Vec<Group>,
}

#[derive(Deserialize)]
struct Group {
    reason: String,
    names: Vec<String>,
}

static FORBIDDEN: LazyLock<Forbidden> =
    LazyLock::new(|| toml::from_str(include_str!("forbidden.toml")).expect("the bundled table is valid"));

#[derive(Clone)]
pub struct Referee<'a> {
    source: &'a str,
    /// Most contexts give no cause to read the snippet.
    facts: OnceCell<Facts>,
    outline: OnceCell<Outline>,
}

impl<'a> Referee<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, facts: OnceCell::new(), outline: OnceCell::new() }
    }

    /// Why the context must not run.
    pub fn objection(&self, context: &Context, runner: &dyn Runner) -> Result<Option<Refusal>, RunError> {
        if context.is_parsed() {
            return Ok(self.breach(context));
        }
        for (section, text) in [("prefix", context.prefix()), ("driver", context.driver())] {
            if let Some(Invalid { line, message, .. }) = runner.syntax_error(text)? {
                return Ok(Some(syntax_error(section, line, &message)));
            }
        }
        Ok(Some("it is written in a way that cannot be checked; use plainer Python".to_owned()))
    }

    /// What only a run can show.
    pub fn objection_to_run(&self, context: &Context, trace: &Trace) -> Option<Refusal> {
        // Our parser passes some text that CPython does not, such as a bare `return`.
        let mut uncompiled = trace.failures.iter().filter(|failure| failure.is("SyntaxError"));
        let invalid = uncompiled.find_map(|failure| match failure.frames[..] {
            // The code that the user gave comes after the context's own.
            [Frame::Prefix { line }] if line as usize <= context.prefix().lines().count() => {
                Some(syntax_error("prefix", Some(line), &failure.message))
            }
            [Frame::Driver { line }] => Some(syntax_error("driver", Some(line), &failure.message)),
            _ => None,
        });
        invalid.or_else(|| self.harm_done(context, &trace.effects))
    }

    /// The context without the statements that it would be refused for.
    pub fn without_breaches(&self, context: &Context) -> Context {
        let imports = Imports::of(context);
        context.filter_map(|_, item| self.breach_in(item, context, &imports).is_none().then(|| item.clone()))
    }

    fn breach(&self, context: &Context) -> Option<Refusal> {
        let imports = Imports::of(context);
        let breach = context.items().find_map(|(_, item)| self.breach_in(item, context, &imports));
        breach.or_else(|| self.repetition(context)).or_else(|| self.real_home(context))
    }

    fn breach_in(&self, item: &Item, context: &Context, imports: &Imports) -> Option<Refusal> {
        let refusal = (self.forbidden(item, imports))
            .or_else(|| self.foul(item, context, imports))
            .or_else(|| self.hazard(item, imports))?;
        (!item.is_helper()).then_some(refusal)
    }

    fn forbidden(&self, item: &Item, imports: &Imports) -> Option<Refusal> {
        let listed = |groups: &[Group], name: &str| {
            let matches = |listed: &String| listed == name || (listed.starts_with('.') && name.ends_with(listed));
            let group = groups.iter().find(|group| group.names.iter().any(matches))?;
            Some(format!("`{name}` {}", group.reason))
        };
        // To import what the snippet itself goes on to use is only to supply it.
        let mut imported =
            imports_in(item).flat_map(|(_, full)| full.split('.').map(str::to_owned).collect::<Vec<_>>());
        let by_import =
            imported.find_map(|name| listed(&FORBIDDEN.names, &name).filter(|_| !self.source.contains(&name)));
        by_import.or_else(|| {
            item.descendants().find_map(|value| match value.as_call() {
                Some((callee, _)) => listed(&FORBIDDEN.calls, &imports.full_name(callee)),
                // `except SystemExit:` is reached only by raising one.
                None if value.as_variable().is_some_and(|name| self.mentions_the_exception(name)) => None,
                None => listed(&FORBIDDEN.names, value.last_name()?),
            })
        })
    }

    fn mentions_the_exception(&self, name: &str) -> bool {
        library::is_subclass(name, "BaseException") && self.source.contains(name)
    }

    fn facts(&self) -> &Facts {
        self.facts.get_or_init(|| Facts::read(self.source))
    }

    fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::read(self.source))
    }
}

fn syntax_error(section: &str, line: Option<u32>, message: &str) -> Refusal {
    let line = line.map(|line| format!("line {line} of ")).unwrap_or_default();
    format!("syntax error in {line}the {section}: {message}")
}

/// The full name behind each name that the context imports.
struct Imports<'c>(HashMap<&'c str, String>);

impl<'c> Imports<'c> {
    fn of(context: &'c Context) -> Self {
        Self(context.items().flat_map(|(_, item)| imports_in(item)).collect())
    }

    /// `json.loads`, for `j.loads` after `import json as j`.
    fn full_name(&self, value: &Value) -> String {
        let dotted = value.to_string();
        let (first, rest) = dotted.split_at(dotted.find('.').unwrap_or(dotted.len()));
        self.0.get(first).map(|full| format!("{full}{rest}")).unwrap_or(dotted)
    }
}

fn imports_in(item: &Item) -> impl Iterator<Item = (&str, String)> {
    let imports =
        item.statements().into_iter().filter_map(|it| if let Item::Import(it) = it { Some(it) } else { None });
    imports.flat_map(|import| import.bindings())
}
