//! Small changes to a context, each of which writes the Python for its author.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::parts::{defined_name, names_read};
use super::writer::HELPERS;
use super::{Context, Section, Slot};
use crate::python::{self, Literal, Tree};

/// The modules that an edit may use without importing them.
const AT_HAND: [&str; 9] = ["asyncio", "collections", "contextlib", "datetime", "io", "os", "pathlib", "sys", "types"];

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
    /// The context with the change, or why that cannot be made.
    pub fn edited(&self, edit: &Edit) -> Result<Self, String> {
        let quoted = |text: &str| Literal::from(text).to_string();
        let changed = match edit {
            Edit::CreateFile { path, content } => self.with_file(path, content),
            Edit::SetStdin { text } => match self.slot("sys.stdin") {
                Some(slot) if slot.is_data => self.spliced(slot.section, slot.bytes, &quoted(text)),
                _ => self.appended(&format!("sys.stdin = io.StringIO({})", quoted(text))),
            },
            Edit::SetArgv { arguments } => {
                let arguments = Literal::List(arguments.iter().map(|it| it.as_str().into()).collect());
                self.with_value("sys.argv[1:]", &arguments.to_string())
            }
            Edit::SetEnv { name, value } => self.with_value(&format!("os.environ[{}]", quoted(name)), &quoted(value)),
            Edit::StandInModule { module, value } => match self.slot(module) {
                Some(slot) => self.spliced(slot.section, slot.bytes, value),
                None => self.appended(&format!("sys.modules[{}] = {value}", quoted(module))),
            },
            Edit::StandInCall { function, value } => {
                let (module, _) = function.rsplit_once('.').ok_or("name the function with its module")?;
                self.appended(&format!("import {module}")).with_value(function, value)
            }
            Edit::AddImport { statement } => Self { prefix: with_line("", statement) + &self.prefix, ..self.clone() },
            Edit::ReplaceText { old, new } => {
                let found = |(section, text): (Section, &str)| -> Vec<_> {
                    text.match_indices(old.as_str()).map(|(at, _)| (section, at)).collect()
                };
                match self.sections().map(found).concat()[..] {
                    [(section, at)] => self.spliced(section, at..at + old.len(), new),
                    ref all => return Err(format!("the text to replace occurs {} times, not once", all.len())),
                }
            }
            Edit::SetValue { target, value } => self.with_value(target, value),
            Edit::AddCall { code } => Self { driver: with_line(&self.driver, code), ..self.clone() },
        };
        Ok(changed.with_needs())
    }

    /// The last value by that path, which is the one that takes effect.
    pub fn slot(&self, path: &str) -> Option<Slot> {
        self.slots().into_iter().rfind(|slot| slot.path == path)
    }

    fn with_value(&self, target: &str, value: &str) -> Self {
        if let Some(slot) = self.slot(target) {
            return self.spliced(slot.section, slot.bytes, value);
        }
        let member = target.rsplit_once('.').filter(|(_, name)| python::is_identifier(name));
        match member.and_then(|(owner, name)| Some((self.slot(owner).filter(|it| it.is_object)?, name))) {
            Some((owner, name)) => {
                let open = self.text_of(&owner).trim_end_matches(char::is_whitespace);
                let open = open.strip_suffix(')').unwrap_or(open).trim_end().trim_end_matches(',');
                let comma = if open.ends_with('(') { "" } else { ", " };
                self.spliced(owner.section, owner.bytes.clone(), &format!("{open}{comma}{name}={value})"))
            }
            None => self.appended(&format!("{target} = {value}")),
        }
    }

    fn with_file(&self, path: &str, content: &str) -> Self {
        let (name, content) = (Literal::from(path), Literal::from(content));
        if let Some(slot) = self.slot(&Slot::file(path)) {
            return self.spliced(slot.section, slot.bytes, &content.to_string());
        }
        let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
        let mut context = self.clone();
        if !matches!(folder, "" | ".") {
            context = context.appended(&format!("os.makedirs({}, exist_ok=True)", Literal::from(folder)));
        }
        if file.is_empty() {
            return context;
        }
        context
            .appended(&format!("if not pathlib.Path({name}).exists():\n    pathlib.Path({name}).write_text({content})"))
    }

    fn appended(&self, statement: &str) -> Self {
        Self { prefix: with_line(&self.prefix, statement), ..self.clone() }
    }

    fn spliced(&self, section: Section, bytes: Range<usize>, new: &str) -> Self {
        self.map(|own, text| match own == section {
            true => format!("{}{new}{}", &text[..bytes.start], &text[bytes.end..]),
            false => text.to_owned(),
        })
    }

    /// Makes `import package.module` find what the stand-in for the package has by that name.
    pub fn with_submodule(&self, dotted: &str) -> Self {
        let (package, rest) = dotted.split_once('.').unwrap_or((dotted, ""));
        let (dotted, package) = (Literal::from(dotted), Literal::from(package));
        self.appended(&format!("sys.modules[{dotted}] = sys.modules[{package}].{rest}"))
    }

    /// Imports the usual modules, and defines the helpers, that the text reads and does not define.
    pub fn with_needs(&self) -> Self {
        let trees = self.sections().map(|(_, text)| Tree::parse(text));
        let statements: Vec<_> = trees.iter().flat_map(|tree| tree.root().children()).collect();
        let defined: BTreeSet<String> = statements.iter().copied().filter_map(defined_name).collect();
        let read = statements.iter().copied().flat_map(names_read);
        let needed: BTreeSet<&str> = read.filter(|name| !defined.contains(*name)).collect();
        let imports = needed.iter().filter(|name| AT_HAND.contains(name)).map(|name| format!("import {name}\n"));
        let helpers = needed.iter().filter_map(|&name| HELPERS.get(name).cloned());
        Self { prefix: imports.chain(helpers).collect::<String>() + &self.prefix, ..self.clone() }
    }
}

fn with_line(text: &str, line: &str) -> String {
    let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    format!("{text}{gap}{}\n", line.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(prefix: &str, target: &str, value: &str) -> String {
        let context = Context { prefix: prefix.into(), driver: String::new() };
        context.edited(&Edit::SetValue { target: target.into(), value: value.into() }).unwrap().prefix
    }

    #[test]
    fn a_value_is_replaced_where_it_is_or_added_where_it_belongs() {
        let prefix = "class Stub: pass\nself = Stub(get=lambda: Stub())\n";
        assert!(set(prefix, "self.get()", "1").ends_with("self = Stub(get=lambda: 1)\n"));
        assert!(set(prefix, "self.get().id", "1").ends_with("self = Stub(get=lambda: Stub(id=1))\n"));
        assert!(set(prefix, "self.id", "1").ends_with("self = Stub(get=lambda: Stub(), id=1)\n"));
        assert_eq!(set("", "day", "datetime.date.min"), "import datetime\nday = datetime.date.min\n");
    }

    #[test]
    fn an_edit_must_match_once() {
        let context = Context { prefix: "a = 1\nb = 1\n".into(), driver: String::new() };
        let edit = |old: &str| context.edited(&Edit::ReplaceText { old: old.into(), new: "c".into() });
        assert_eq!(edit("b").unwrap().prefix, "a = 1\nc = 1\n");
        assert_eq!(edit("1").unwrap_err(), "the text to replace occurs 2 times, not once");
    }
}
