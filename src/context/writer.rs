//! Turns values into statements: names what is shared, and imports or defines what is needed.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::LazyLock;

use super::Context;
use super::value::{Form, Piece, Value};
use crate::python::{self, Literal};

pub(super) static HELPERS: LazyLock<HashMap<String, String>> =
    LazyLock::new(|| toml::from_str(include_str!("tables/helpers.toml")).expect("the bundled table is valid"));

const CUSTOMARY: [(&str, &str); 2] = [("numpy", "np"), ("pandas", "pd")];

type Identity = *const Form;

/// Collects statements, then writes them all at once, when it is known which values are shared.
#[derive(Default)]
pub struct Writer {
    setup: Vec<Value>,
    bindings: Vec<(String, Value)>,
    driver: Vec<Value>,
}

impl Writer {
    /// A statement that prepares the world. These come first, while no name has been rebound.
    pub fn set_up(&mut self, statement: Value) {
        self.setup.push(statement);
    }

    pub fn bind(&mut self, name: &str, value: Value) {
        self.bindings.push((name.to_owned(), value));
    }

    pub fn drive(&mut self, statement: Value) {
        self.driver.push(statement);
    }

    /// `taken` are the snippet's own names, which nothing here may use for something else.
    pub fn finish(self, taken: &BTreeSet<String>) -> Context {
        let mut page = Page {
            taken,
            uses: HashMap::new(),
            wanted: HashMap::new(),
            given: Given::default(),
            text: Text::default(),
        };
        for value in self.setup.iter().chain(self.bindings.iter().map(|(_, value)| value)).chain(&self.driver) {
            page.count(value);
        }
        for (name, value) in self.bindings.iter().rev() {
            page.wanted.insert(Rc::as_ptr(&value.0), name);
        }
        self.setup.iter().for_each(|statement| page.statement(statement));
        for (name, value) in &self.bindings {
            let expression = page.expression(value);
            if expression != *name {
                page.text.body.push(format!("{name} = {expression}"));
            }
        }
        let prefix = page.text.take();
        self.driver.iter().for_each(|statement| page.statement(statement));
        Context { prefix, driver: page.text.take() }
    }
}

struct Page<'a> {
    taken: &'a BTreeSet<String>,
    uses: HashMap<Identity, u32>,
    /// The names that the snippet knows values by.
    wanted: HashMap<Identity, &'a str>,
    given: Given,
    text: Text,
}

/// The names handed out so far.
#[derive(Default)]
struct Given {
    values: HashMap<Identity, String>,
    needs: HashMap<String, String>,
    all: BTreeSet<String>,
}

#[derive(Default)]
struct Text {
    imports: BTreeSet<String>,
    helpers: Vec<String>,
    body: Vec<String>,
}

impl Text {
    fn take(&mut self) -> String {
        let Self { imports, helpers, body } = std::mem::take(self);
        let mut seen = BTreeSet::new();
        let statements = imports.into_iter().chain(helpers).chain(body);
        let fresh = statements.filter(|statement| !statement.starts_with("import ") || seen.insert(statement.clone()));
        fresh.map(|statement| statement + "\n").collect()
    }
}

impl Page<'_> {
    fn count(&mut self, value: &Value) {
        let uses = self.uses.entry(Rc::as_ptr(&value.0)).or_default();
        *uses += 1;
        if *uses == 1 {
            value.parts().for_each(|part| self.count(part));
        }
    }

    fn statement(&mut self, statement: &Value) {
        let text = self.inline(statement);
        self.text.body.push(text);
    }

    fn expression(&mut self, value: &Value) -> String {
        let identity = Rc::as_ptr(&value.0);
        if let Some(name) = self.given.values.get(&identity) {
            return name.clone();
        }
        let shared = self.uses.get(&identity).is_some_and(|&uses| uses > 1);
        // Two names for one list or date must be one object, or `is` would tell them apart.
        let is_named = value.literal().is_none() && self.wanted.contains_key(&identity);
        let (name, statement) = match &*value.0 {
            Form::Class { name, bases, members } => {
                let bases: Vec<String> = bases.iter().map(|base| self.expression(base)).collect();
                let mut line =
                    |(member, value): &(String, Value)| format!("\n    {member} = {}", self.expression(value));
                let body: String = members.iter().map(&mut line).collect();
                let name = self.name(identity, name);
                let bases = if bases.is_empty() { String::new() } else { format!("({})", bases.join(", ")) };
                let statement = format!("class {name}{bases}:{}", if body.is_empty() { " pass" } else { &body });
                (name, statement)
            }
            Form::Failing { name, error } => {
                let (error, name) = (self.expression(error), self.name(identity, name));
                let statement = format!("def {name}(*_, **__): raise {error}");
                (name, statement)
            }
            form if shared && (value.is_made_up() || is_named) => {
                let text = self.inline(value);
                let name = self.name(identity, if let Form::Object { name, .. } = form { name } else { "shared" });
                let statement = format!("{name} = {text}");
                (name, statement)
            }
            _ => return self.inline(value),
        };
        self.text.body.push(statement);
        self.given.values.insert(identity, name.clone());
        name
    }

    fn inline(&mut self, value: &Value) -> String {
        match &*value.0 {
            Form::Literal(literal) => literal.to_string(),
            Form::Code(pieces) => pieces.iter().map(|piece| self.piece(piece)).collect(),
            Form::Object { class, fields, .. } => {
                let class = self.expression(class);
                let mut field = |(name, value): &(String, Value)| match self.expression(value) {
                    value if python::is_identifier(name) => format!("{name}={value}"),
                    value => format!("**{{{}: {value}}}", Literal::from(name.as_str())),
                };
                format!("{class}({})", fields.iter().map(&mut field).collect::<Vec<_>>().join(", "))
            }
            Form::Class { .. } | Form::Failing { .. } => self.expression(value),
        }
    }

    fn piece(&mut self, piece: &Piece) -> String {
        match piece {
            Piece::Text(text) => text.clone(),
            Piece::Value(value) => self.expression(value),
            Piece::Need(need) => self.given.needs.get(need).cloned().unwrap_or_else(|| self.supply(need)),
        }
    }

    fn supply(&mut self, need: &str) -> String {
        let top = need.split('.').next().unwrap_or(need);
        let name = match HELPERS.get(need) {
            Some(definition) => {
                let name = self.fresh(need);
                self.text.helpers.push(definition.trim_end().replacen(need, &name, 1));
                name
            }
            // A snippet that binds one of these names binds it to the same module, unless the prefix must supply it.
            None if let Some((_, name)) = CUSTOMARY
                .iter()
                .find(|(module, name)| *module == need && !self.wanted.values().any(|own| own == name)) =>
            {
                self.given.all.insert((*name).to_owned());
                self.text.imports.insert(format!("import {need} as {name}"));
                (*name).to_owned()
            }
            None if self.taken.contains(top) => {
                let name = self.fresh(&format!("_{}", need.rsplit('.').next().unwrap_or(need)));
                self.text.imports.insert(format!("import {need} as {name}"));
                name
            }
            None => {
                self.given.all.insert(top.to_owned());
                self.text.imports.insert(format!("import {need}"));
                need.to_owned()
            }
        };
        self.given.needs.insert(need.to_owned(), name.clone());
        name
    }

    fn name(&mut self, identity: Identity, hint: &str) -> String {
        self.wanted.get(&identity).map(|name| name.to_string()).unwrap_or_else(|| self.fresh(hint))
    }

    /// A name like the hint that hides nothing: no variable of the snippet, no builtin, no helper.
    fn fresh(&mut self, hint: &str) -> String {
        const RESERVED: &str = "_ __ bool dict exit help input int iter len list next object open print quit range \
            repr set staticmethod str super tuple type zip isinstance key os sys io json";
        let hint = if python::is_identifier(hint) && !python::is_dunder(hint) {
            hint.trim_start_matches("__")
        } else {
            "value"
        };
        let mut names = std::iter::once(hint.to_owned()).chain((2..).map(|number| format!("{hint}{number}")));
        let is_free = |name: &String| {
            python::is_identifier(name)
                && !self.taken.contains(name)
                && !self.given.all.contains(name)
                && !RESERVED.split_whitespace().any(|reserved| reserved == name)
        };
        let name =
            names.by_ref().take(10_000).find(is_free).unwrap_or_else(|| format!("value{}", self.given.all.len()));
        self.given.all.insert(name.clone());
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_object_is_written_once_and_a_taken_module_gets_an_alias() {
        let node =
            Value::object("node", Value::code("${Stub}"), vec![("day".into(), Value::code("${datetime}.date.min"))]);
        let mut writer = Writer::default();
        writer.bind("nodes", Value::list(vec![node.clone(), node]));
        let prefix = writer.finish(&["datetime".to_owned(), "node".to_owned()].into()).prefix;
        assert!(prefix.starts_with("import datetime as _datetime\nclass Stub:\n"), "{prefix}");
        assert!(prefix.ends_with("node2 = Stub(day=_datetime.date.min)\nnodes = [node2, node2]\n"), "{prefix}");
    }

    #[test]
    fn text_in_a_value_is_never_taken_for_a_template() {
        let mut writer = Writer::default();
        writer.bind("price", Value::from("${os} $0'\n").within("[$0]"));
        assert_eq!(writer.finish(&BTreeSet::new()).prefix, "price = [\"${os} $0'\\n\"]\n");
    }
}
