//! Small changes to a context, each of which writes the Python for its author.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::idioms::IDIOMS;
use super::parse::Parser;
use super::{Argument, Context, Form, Import, Item, Origin, Section, Slot, Value};
use crate::python::{self, Literal};

const NEW_FILE: &str = "if not pathlib.Path($0).exists():\n    pathlib.Path($0).write_text($1)";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Edit {
    /// A path that ends in `/` is a folder.
    CreateFile {
        path: String,
        content: String,
    },
    SetStdin {
        text: String,
    },
    SetArgv {
        arguments: Vec<String>,
    },
    SetEnv {
        name: String,
        value: String,
    },
    /// Puts an expression in the place of a missing module.
    StandInModule {
        module: String,
        value: String,
    },
    /// Puts an expression in the place of a function that reaches outside, such as `subprocess.run`.
    StandInCall {
        function: String,
        value: String,
    },
    AddImport {
        statement: String,
    },
    /// Replaces text that the prefix or the driver has exactly once.
    #[serde(rename = "edit_prefix")]
    ReplaceText {
        old: String,
        new: String,
    },
    /// Gives an expression to a name, or to any [`Slot`].
    SetValue {
        target: String,
        value: String,
    },
    /// Adds a statement to the driver.
    AddCall {
        code: String,
    },
}

impl Context {
    /// The context with the change, or why that cannot be made. `origin` is that of the values in the change.
    pub fn edited(&self, edit: &Edit, origin: Origin) -> Result<Self, String> {
        let mut parser = Parser::within(self, origin);
        let constant = |literal: Literal| Value::spelled_out(&literal, origin);
        let text = |text: &str| constant(text.into());
        let changed = match edit {
            Edit::CreateFile { path, content } => self.with_file(path, text(content)),
            Edit::SetStdin { text: typed } => match self.slot("sys.stdin") {
                Some(slot) if slot.value.is_data() => self.with(&slot, text(typed)),
                _ => self.setting_up("sys.stdin = io.StringIO($0)", &[text(typed)]),
            },
            Edit::SetArgv { arguments } => {
                let arguments = Literal::List(arguments.iter().map(|it| it.as_str().into()).collect());
                self.with_value("sys.argv[1:]", constant(arguments))
            }
            Edit::SetEnv { name, value } => self.with_value(&format!("os.environ[{}]", text(name)), text(value)),
            Edit::StandInModule { module, value } => match self.slot(module) {
                Some(slot) => self.with(&slot, parser.expression(value)),
                None => self.setting_up("sys.modules[$0] = $1", &[text(module), parser.expression(value)]),
            },
            Edit::StandInCall { function, value } => {
                let (module, _) = function.rsplit_once('.').ok_or("name the function with its module")?;
                let imported = self.appending(Section::Prefix, parser.statements(&format!("import {module}")));
                imported.with_value(function, parser.expression(value))
            }
            Edit::AddImport { statement } => self.starting_with(parser.statements(statement)),
            Edit::ReplaceText { old, new } => self.with_text_replaced(old, new, origin)?,
            Edit::SetValue { target, value } => self.with_value(target, parser.expression(value)),
            Edit::AddCall { code } => self.appending(Section::Driver, parser.statements(code)),
        };
        Ok(changed.with_needs())
    }

    fn with(&self, slot: &Slot, value: Value) -> Self {
        self.replacing(&[(&slot.value, value)])
    }

    fn setting_up(&self, template: &str, values: &[Value]) -> Self {
        self.appending(Section::Prefix, [Item::template(template, values)])
    }

    /// Replaces the value at a path, or adds it to the object or dictionary that is to hold it, or else assigns it.
    fn with_value(&self, path: &str, value: Value) -> Self {
        if let Some(slot) = self.slot(path) {
            return self.with(&slot, value);
        }
        let target = Value::parse(path, value.origin());
        let holder = target.children().first().and_then(|holder| self.slot(&holder.to_string()));
        let filled = holder.as_ref().and_then(|holder| match (target.form(), holder.value.form()) {
            (Form::Attribute(_, name), Form::Call(class, fields)) if holder.value.is_open_object() => {
                Some(Form::Call(class.clone(), [&fields[..], &[Argument::keyword(name, value.clone())]].concat()))
            }
            (Form::Subscript(_, key), Form::Dict(pairs)) if key.constant().is_some() => {
                Some(Form::Dict([&pairs[..], &[(key.clone(), value.clone())]].concat()))
            }
            _ => None,
        });
        match holder.zip(filled) {
            Some((holder, form)) => self.with(&holder, holder.value.in_form(form)),
            None => self.appending(Section::Prefix, [Item::Bind { target, value }]),
        }
    }

    fn with_file(&self, path: &str, content: Value) -> Self {
        if let Some(slot) = self.slot(&Slot::file(path)) {
            return self.with(&slot, content);
        }
        let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
        let make_folder = Item::template("os.makedirs($0, exist_ok=True)", &[folder.into()]);
        let make_file = Item::template(NEW_FILE, &[path.into(), content]);
        let steps = [(!matches!(folder, "" | "."), make_folder), (!file.is_empty(), make_file)];
        self.appending(Section::Prefix, steps.into_iter().filter_map(|(is_needed, item)| is_needed.then_some(item)))
    }

    /// The items that the change leaves alone keep their origins.
    fn with_text_replaced(&self, old: &str, new: &str, origin: Origin) -> Result<Self, String> {
        let count = self.prefix().matches(old).count() + self.driver().matches(old).count();
        if count != 1 {
            return Err(format!("the text to replace occurs {count} times, not once"));
        }
        let changed = Self::parse(&self.prefix().replace(old, new), &self.driver().replace(old, new), origin);
        let unchanged = |item: &Item| self.items().map(|(_, own)| own).find(|own| own.to_string() == item.to_string());
        Ok(changed.filter_map(|_, item| Some(unchanged(item).unwrap_or(item).clone())))
    }

    /// Makes `import package.module` find what the stand-in for the package has by that name.
    pub fn with_submodule(&self, dotted: &str) -> Self {
        let package = python::top_level(dotted);
        let module = Value::from(package).within("sys.modules[$0]").attribute(&dotted[package.len()..]);
        self.setting_up("sys.modules[$0] = $1", &[dotted.into(), module])
    }

    /// Imports the usual modules, and defines the helpers, that it reads and does not define.
    pub fn with_needs(&self) -> Self {
        let defined: BTreeSet<&str> = self.items().flat_map(|(_, item)| item.binds()).collect();
        let read: BTreeSet<&str> = self.items().flat_map(|(_, item)| item.reads()).collect();
        let needed = || read.difference(&defined).copied();
        let modules = needed().filter(|name| IDIOMS.at_hand.iter().any(|module| module == name));
        let helpers = needed().filter_map(|name| IDIOMS.helpers.get(name)).map(|code| Item::template(code, &[]));
        self.starting_with(modules.map(|module| Item::Import(Import::module(module, module))).chain(helpers))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(prefix: &str, target: &str, value: &str) -> String {
        let edit = Edit::SetValue { target: target.into(), value: value.into() };
        Context::of(prefix, "").edited(&edit, Origin::Suggested).unwrap().prefix().to_owned()
    }

    #[test]
    fn a_value_is_replaced_where_it_is_or_added_where_it_belongs() {
        let prefix = "class Stub: pass\nself = Stub(get=lambda: Stub())\n";
        assert!(set(prefix, "self.get()", "1").ends_with("self = Stub(get=lambda: 1)\n"));
        assert!(set(prefix, "self.get().id", "1").ends_with("self = Stub(get=lambda: Stub(id=1))\n"));
        assert!(set(prefix, "self.id", "1").ends_with("self = Stub(get=lambda: Stub(), id=1)\n"));
        assert_eq!(set("row = {'a': 1}", "row['b']", "2"), "row = {'a': 1, 'b': 2}\n");
        assert_eq!(set("", "day", "datetime.date.min"), "import datetime\nday = datetime.date.min\n");
    }

    #[test]
    fn an_edit_must_match_once_and_changes_the_origin_of_nothing_else() {
        let context = Context::parse("a = 1\nb = 1\n", "", Origin::Inferred);
        let edit =
            |old: &str| context.edited(&Edit::ReplaceText { old: old.into(), new: "c".into() }, Origin::Suggested);
        let edited = edit("b").unwrap();
        assert_eq!(edited.prefix(), "a = 1\nc = 1\n");
        assert_eq!(edited.values().map(Value::origin).collect::<Vec<_>>(), [Origin::Inferred, Origin::Suggested]);
        assert_eq!(edit("1").unwrap_err(), "the text to replace occurs 2 times, not once");
    }
}
