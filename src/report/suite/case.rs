//! One test as the statements of a function: arrange, act, assert.

use super::assertions::{self, parsed};
use super::slots::{self, Slot};
use crate::analysis::declarations::Declarations;
use crate::analysis::library;
use crate::context::{Context, Form, Import, Item, RECEIVER, Section, Value};
use crate::python::{self, Literal};
use crate::schema::{EffectKind, HOME};
use crate::suite::Test;
use crate::trace::Account;

/// In the order in which a test asks for them.
const FIXTURES: [&str; 3] = ["tmp_path", "monkeypatch", "capsys"];

pub struct Case<'a> {
    pub test: &'a Test,
    /// As a driver, without its imports.
    pub body: Context,
    pub imports: Vec<Import>,
    /// The values in it that a table could supply, and its text without them.
    pub slots: Vec<Slot>,
    pub shape: String,
}

impl<'a> Case<'a> {
    /// Of the tests of one function, of which the first is the plainest.
    pub fn for_each(tests: &'a [Test], module: &str, declarations: &Declarations) -> Vec<Self> {
        let plainest = |at: usize| tests.first().filter(|_| at > 0).map(|test| &test.account);
        tests.iter().enumerate().map(|(at, test)| Self::new(test, plainest(at), module, declarations)).collect()
    }

    fn new(test: &'a Test, plainest: Option<&Account>, module: &str, declarations: &Declarations) -> Self {
        let (mut imports, mut statements) = (Vec::new(), isolation(test, module));
        for (section, item) in test.context.items() {
            match item {
                Item::Import(import) => imports.push(import.clone()),
                _ if section == Section::Prefix => statements.push(undone_afterwards(item)),
                _ => statements.push(item.clone()),
            }
        }
        let needed = test
            .account
            .imports
            .iter()
            .filter(|(module, name)| module.split('.').chain(name.as_deref()).all(python::is_identifier));
        imports.extend(needed.map(|(module, name)| match name {
            Some(name) => Import::member(module, name, name),
            None => Import::module(module, module),
        }));
        let call = statements.pop();
        statements.extend(call.into_iter().flat_map(|call| assertions::around(call, test, plainest)));
        let body = Context::new(Vec::new(), statements);
        let slots = slots::of(&body, &test.callee.function, declarations);
        let blanks: Vec<_> = slots.iter().map(|slot| (&slot.value, Value::variable("_"))).collect();
        let shape = body.replacing(&blanks).driver().to_owned();
        Self { test, body, imports, slots, shape }
    }

    /// Its body with the parameters of a table in the place of some values, and without needless variables.
    pub fn finished(&self, parameters: &[(&Value, Value)]) -> Context {
        let is_idle = |item: &Item| matches!(item, Item::Bind { value, .. } if item.name().is_some() && item.name() == value.as_variable());
        let body =
            self.body.replacing(parameters).filter_map(|_, item| (!is_idle(item)).then(|| item.clone())).tightened();
        // An instance is called after its class.
        let class = self.test.callee.class.as_ref().map(|class| python::snake_case(class.last_name()));
        let is_free =
            |name: &String| python::is_identifier(name) && !mentions(&body, name) && library::builtin(name).is_none();
        let is_made = self.test.callee.function.is_constructor() && self.test.account.warns.is_none();
        match class.filter(is_free) {
            Some(name) => body.renaming(if is_made { "result" } else { RECEIVER }, &name),
            None => body,
        }
    }

    pub fn fixtures(&self) -> Vec<String> {
        FIXTURES.into_iter().filter(|name| self.mentions(name)).map(str::to_owned).collect()
    }

    pub fn mentions(&self, name: &str) -> bool {
        mentions(&self.body, name)
    }
}

fn mentions(body: &Context, name: &str) -> bool {
    body.items().any(|(_, item)| item.binds().contains(&name) || item.reads().any(|it| it == name))
}

/// What keeps the user's files and settings out of a test, and its own changes in.
fn isolation(test: &Test, module: &str) -> Vec<Item> {
    let mut statements = Vec::new();
    if test.account.changes_environment {
        statements.push(Item::template("monkeypatch.setattr('os.environ', os.environ.copy())", &[]));
    }
    if test.account.uses_arguments && !test.context.prefix().contains("sys.argv") {
        statements.push(Item::template("monkeypatch.setattr('sys.argv', ['snippet.py'])", &[]));
    }
    let creates_files = |item: &Item| !matches!(item, Item::Import(_) | Item::Bind { .. });
    if test.uses_files() || test.context.items().any(|(section, it)| section == Section::Prefix && creates_files(it)) {
        statements.push(Item::template("monkeypatch.chdir(tmp_path)", &[]));
        if test.account.uses_home || test.effects.iter().any(|it| it.target.starts_with(HOME) || it.target == "HOME") {
            statements.push(Item::template("monkeypatch.setenv('HOME', str(tmp_path))", &[]));
        }
    }
    let read = test.effects.iter().filter(|it| it.kind == EffectKind::EnvRead).map(|it| it.target.as_str());
    let is_set =
        |name: &str| name == "HOME" || test.context.prefix().contains(&format!("[{}] = ", Literal::from(name)));
    for name in indexmap::IndexSet::<&str>::from_iter(read.filter(|name| python::is_identifier(name) && !is_set(name)))
    {
        statements.push(Item::template("monkeypatch.delenv($0, raising=False)", &[name.into()]));
    }
    for (name, before) in &test.account.globals {
        let patch = |before| {
            Item::template("monkeypatch.setattr($0, $1)", &[format!("{module}.{name}").as_str().into(), before])
        };
        statements.extend(parsed(before).map(patch));
    }
    statements
}

/// A statement of a prefix, as one that leaves no trace for the next test.
pub fn undone_afterwards(item: &Item) -> Item {
    let Item::Bind { target, value } = item else {
        // A temporary folder has no file to spare.
        return <[&Item; 1]>::try_from(item.body())
            .map_or(item, |[only]| if item.binds().is_empty() { only } else { item })
            .clone();
    };
    let value = value.clone();
    match target.form() {
        Form::Subscript(owner, key) => match owner.last_name() {
            Some("environ") => Item::template("monkeypatch.setenv($0, $1)", &[key.clone(), value]),
            Some("argv") if let Form::Collection(_, arguments) = value.form() => {
                let all = [Value::from("snippet.py")].into_iter().chain(arguments.iter().cloned());
                Item::template(
                    "monkeypatch.setattr($0, 'argv', $1)",
                    &[Value::variable("sys"), Value::list(all.collect())],
                )
            }
            _ => Item::template("monkeypatch.setitem($0, $1, $2)", &[owner.clone(), key.clone(), value]),
        },
        Form::Attribute(owner, name) => {
            Item::template("monkeypatch.setattr($0, $1, $2)", &[owner.clone(), name.as_str().into(), value])
        }
        _ => item.clone(),
    }
}
