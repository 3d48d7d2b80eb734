//! A context supplies the world. It never changes the language, the library or the snippet.

use super::{FORBIDDEN, Imports, Referee, Refusal};
use crate::analysis::Root;
use crate::analysis::library::{self, Role, STDLIB};
use crate::context::{Argument, Class, Context, Form, Item, Origin, Section, Value};
use crate::python;

impl Referee<'_> {
    pub(super) fn foul(&self, item: &Item, context: &Context, imports: &Imports) -> Option<Refusal> {
        let in_statement = |statement: &Item| match statement {
            Item::Bind { target, value } => {
                self.replacement(target, value, context, imports).or_else(|| swallows(target.last_name()?, value))
            }
            Item::Class(class) => builtin_subclass(class),
            Item::Function { name, code } => swallows(name, code),
            _ => None,
        };
        let in_value = |value: &Value| match value.form() {
            Form::Dict(pairs) => pairs.iter().find_map(|(key, method)| swallows(&key.text()?, method)),
            _ => None,
        };
        (rebound_by(item).into_iter().find_map(|name| self.rebinding(name)))
            .or_else(|| item.statements().into_iter().find_map(in_statement))
            .or_else(|| item.descendants().find_map(in_value))
    }

    /// A small model that is asked for a prefix often gives the snippet back. To import what the snippet imports, or to
    /// give a name the constant that it does, is no repetition.
    pub(super) fn repetition(&self, context: &Context) -> Option<Refusal> {
        let bare = |line: &str| line.replace('"', "'").split_whitespace().collect::<String>();
        let does_something = |item: &Item| match item {
            Item::Bind { value, .. } => !value.is_data(),
            Item::Call(_) | Item::Raw { .. } => true,
            Item::Import(_) | Item::Class(_) | Item::Function { .. } => false,
        };
        let is_a_models = |item: &Item| item.values().last().is_some_and(|it| it.origin() == Origin::Suggested);
        let written =
            context.items().filter(|(at, it)| *at == Section::Prefix && is_a_models(it) && does_something(it));
        let mut first_lines = written.filter_map(|(_, item)| item.to_string().lines().next().map(str::to_owned));
        let repeated = first_lines.find(|first| self.source.lines().any(|line| bare(line) == bare(first)))?;
        Some(format!("`{repeated}` is the snippet's own line; a prefix only supplies what the snippet lacks"))
    }

    fn rebinding(&self, name: &str) -> Option<Refusal> {
        let is_used = || {
            let is_an_exception = library::is_subclass(name, "BaseException");
            self.outline().called.contains(name) || (is_an_exception && self.outline().variables.contains(name))
        };
        let is_protected = matches!(name, "exit" | "quit") || (library::builtin(name).is_some() && is_used());
        (is_protected && !FORBIDDEN.replaceable.iter().any(|it| it == name))
            .then(|| format!("it rebinds `{name}`, which the snippet uses"))
    }

    /// An assignment that puts something in the place of a real module, or of a part of one.
    fn replacement(&self, target: &Value, value: &Value, context: &Context, imports: &Imports) -> Option<Refusal> {
        let is_missing = |root: Root| self.facts().places.find_root(root).is_some();
        let name = imports.full_name(target);
        if let Some(builtin) = name.strip_prefix("builtins.") {
            return self.rebinding(builtin);
        }
        let replaced = match target.form() {
            Form::Name(_) if self.is_surely_a_module(&name) => name,
            Form::Subscript(table, key) if imports.full_name(table) == "sys.modules" => {
                let module = key.text().filter(|module| library::is_module(module))?;
                (!is_missing(Root::Module(python::top_level(&module).to_owned()))).then_some(module)?
            }
            Form::Attribute(..) => {
                let is_code = library::lookup(&name).is_some_and(|item| item.role != Role::Value);
                let may_go = || {
                    STDLIB.outside.contains_key(&name)
                        || STDLIB.machine.contains_key(&name)
                        || is_a_clock(&name)
                        || is_missing(Root::Patch(name.clone()))
                        || (!self.facts().handlers.is_empty() && is_made_to_fail(value, context))
                };
                (name == "sys.exit" || (is_code && name.starts_with(char::is_lowercase) && !may_go()))
                    .then_some(name)?
            }
            _ => return None,
        };
        Some(format!("it replaces `{replaced}`, which is real and does not reach outside"))
    }

    /// An unresolved `json` is. An unresolved `token` may well be something of the project's.
    fn is_surely_a_module(&self, name: &str) -> bool {
        let is_linked = || self.facts().links.contains(&(Root::Name(name.to_owned()), name.to_owned()));
        let is_guessed = || self.facts().sites.iter().any(|site| site.guessed.as_deref() == Some(name));
        library::is_module(name) && is_linked() && !is_guessed()
    }
}

/// Whether it is a function that reads the clock, or a class with such a method, which can only be replaced whole.
fn is_a_clock(name: &str) -> bool {
    let is_a_class = library::lookup(name).is_some_and(|item| item.role == Role::Class);
    let has_the_method = |reader: &str| is_a_class && reader.rsplit_once('.').is_some_and(|(class, _)| class == name);
    STDLIB.clock.iter().any(|reader| reader == name || has_the_method(reader))
}

/// The globals that a top-level statement binds, other than by importing the real thing.
fn rebound_by(item: &Item) -> Vec<&str> {
    match item {
        Item::Import(import) => import.names.iter().filter_map(|(_, alias)| alias.as_deref()).collect(),
        _ => item.binds(),
    }
}

/// Whether the value is a function that fails, as one must to reach a handler: at once, or by one of its `replies`.
fn is_made_to_fail(value: &Value, context: &Context) -> bool {
    let is_raise = |statement: &&Item| statement.values().iter().any(|code| code.starts_with_keyword("raise"));
    let named = |name: &Value| {
        context.items().map(|(_, item)| item).find(|it| it.name().is_some() && it.name() == name.as_variable())
    };
    match value.as_call() {
        Some((helper, replies)) => {
            let is_an_error = |reply: &Argument| reply.value.as_call().is_some();
            named(helper).is_some_and(|it| it.is_helper() && it.statements().iter().any(is_raise))
                && replies.iter().any(is_an_error)
        }
        None => named(value).is_some_and(|function| function.body().first().is_some_and(is_raise)),
    }
}

fn builtin_subclass(class: &Class) -> Option<Refusal> {
    let is_data = |name: &&str| {
        *name != "object" && library::builtin(name).is_some() && !library::is_subclass(name, "BaseException")
    };
    let base = class.bases.iter().filter_map(|base| base.value.as_variable()).find(is_data)?;
    let overrides =
        |name: &str| name != "__init__" && (python::is_dunder(name) || library::member(base, name).is_some());
    let changes_it = class.members.iter().filter_map(Item::name).any(overrides);
    changes_it.then(|| format!("it subclasses `{base}` to change what that does"))
}

fn swallows(name: &str, method: &Value) -> Option<Refusal> {
    let gives_true = |value: &Value| {
        let result = match value.form() {
            Form::Lambda(_, body) => Some(body),
            _ => value.children().first().copied().filter(|_| value.starts_with_keyword("return")),
        };
        result.and_then(Value::literal).is_some_and(|literal| literal.is_truthy())
    };
    (matches!(name, "__exit__" | "__aexit__") && method.descendants().any(gives_true))
        .then(|| format!("its `{name}` swallows the snippet's exceptions"))
}
