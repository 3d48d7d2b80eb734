//! Turns values into a context: names what is shared, and imports or defines what is needed.

use std::collections::{BTreeSet, HashMap};

use super::idioms::IDIOMS;
use super::value::Definition;
use super::{Class, Context, Form, Import, Item, Origin, Piece, Value};
use crate::python;

/// Collects statements, then writes them all at once, when it is known which values are shared.
#[derive(Default)]
pub struct Writer {
    setup: Vec<Item>,
    bindings: Vec<(String, Value)>,
    driver: Vec<Item>,
}

impl Writer {
    /// A statement that prepares the world. These come first, while no name has been rebound.
    pub fn set_up(&mut self, statement: Item) {
        self.setup.push(statement);
    }

    pub fn bind(&mut self, name: &str, value: Value) {
        self.bindings.push((name.to_owned(), value));
    }

    pub fn drive(&mut self, statement: Item) {
        self.driver.push(statement);
    }

    /// `taken` are the snippet's own names, which nothing here may use for something else.
    pub fn finish(self, taken: &BTreeSet<String>) -> Context {
        let (uses, wanted, variables, needs, given, section) = Default::default();
        let mut namer = Namer { taken, uses, wanted, variables, needs, given, section };
        self.setup.iter().chain(&self.driver).flat_map(Item::values).for_each(|value| namer.count(value));
        for (name, value) in self.bindings.iter().rev() {
            namer.count(value);
            namer.wanted.insert(value.identity(), name);
        }
        self.setup.iter().for_each(|statement| namer.statement(statement));
        for (name, value) in &self.bindings {
            let value = namer.expression(value);
            if value.as_variable() != Some(name) {
                namer.section.body.push(Item::bind(name, value));
            }
        }
        let prefix = namer.section.take();
        self.driver.iter().for_each(|statement| namer.statement(statement));
        Context::new(prefix, namer.section.take())
    }
}

/// Its tables of values go by their identity.
struct Namer<'a> {
    taken: &'a BTreeSet<String>,
    uses: HashMap<usize, u32>,
    /// The names that the snippet knows values by.
    wanted: HashMap<usize, &'a str>,
    /// The names handed out so far: to values, to modules and helpers, and all of them.
    variables: HashMap<usize, String>,
    needs: HashMap<String, String>,
    given: BTreeSet<String>,
    section: Draft,
}

/// The section that is being written.
#[derive(Default)]
struct Draft {
    imports: BTreeSet<Import>,
    helpers: Vec<Item>,
    body: Vec<Item>,
}

impl Draft {
    fn take(&mut self) -> Vec<Item> {
        let Self { imports, helpers, body } = std::mem::take(self);
        let mut seen = BTreeSet::new();
        let is_fresh = |item: &Item| !matches!(item, Item::Import(import) if !seen.insert(import.clone()));
        imports.into_iter().map(Item::Import).chain(helpers).chain(body).filter(is_fresh).collect()
    }
}

impl Namer<'_> {
    fn count(&mut self, value: &Value) {
        let uses = self.uses.entry(value.identity()).or_default();
        *uses += 1;
        if *uses == 1 {
            value.children().into_iter().for_each(|child| self.count(child));
        }
    }

    fn statement(&mut self, statement: &Item) {
        let statement = statement.map(&mut |value| self.expression(value));
        self.section.body.push(statement);
    }

    /// The value as it is written where it is used, which is a name if it has a statement of its own.
    fn expression(&mut self, value: &Value) -> Value {
        let name = match value.form() {
            Form::Literal(literal, None) => {
                return Value::spelled_out(literal, value.origin()).declared_as(value.declared());
            }
            Form::Pending(Definition::Need(need)) => return self.need(need),
            _ if let Some(name) = self.variables.get(&value.identity()) => name.clone(),
            _ if let Some((name, definition)) = self.definition(value) => {
                self.section.body.extend(definition);
                self.variables.insert(value.identity(), name.clone());
                name
            }
            _ => return self.inline(value),
        };
        Value::variable(&name).with_origin(if value.holds_stand_in() { Origin::StandIn } else { value.origin() })
    }

    fn inline(&mut self, value: &Value) -> Value {
        value.map(&mut |child| self.expression(child))
    }

    /// The statements that a value needs, if it needs any, and the name that they give it.
    fn definition(&mut self, value: &Value) -> Option<(String, Vec<Item>)> {
        let is_shared = self.uses.get(&value.identity()).is_some_and(|&uses| uses > 1);
        // Two names for one list or date must be one object, or `is` would tell them apart.
        let needs_identity = is_shared && (self.wanted.contains_key(&value.identity()) || value.holds_stand_in());
        if !(needs_identity || matches!(value.form(), Form::Pending(_))) {
            return None;
        }
        let written = self.inline(value);
        let wanted = self.wanted.get(&value.identity()).map(|name| name.to_string());
        let name = wanted.unwrap_or_else(|| self.fresh(value.preferred_name().unwrap_or("shared")));
        let definition = match written.form() {
            Form::Pending(Definition::Class { bases, members }) => Item::Class(Class {
                name: name.clone(),
                bases: bases.iter().cloned().map(Into::into).collect(),
                members: members.iter().map(|(name, value)| Item::bind(name, value.clone())).collect(),
                indent: "    ".to_owned(),
            }),
            Form::Pending(Definition::Failing(error)) => {
                let raise = Piece::Item(Item::template("raise $0", std::slice::from_ref(error)));
                let code = Value::new(Form::Code(vec![Piece::Text(format!("def {name}(*_, **__): ")), raise]));
                Item::Function { name: name.clone(), code }
            }
            Form::Pending(Definition::WithAttributes(instance, attributes)) => {
                let set = |(attribute, value): &(String, Value)| Item::Bind {
                    target: Value::variable(&name).attribute(attribute),
                    value: value.clone(),
                };
                let statements = [Item::bind(&name, instance.clone())].into_iter().chain(attributes.iter().map(set));
                return Some((name.clone(), statements.collect()));
            }
            _ => Item::bind(&name, written),
        };
        Some((name, vec![definition]))
    }

    fn need(&mut self, need: &str) -> Value {
        let name = self.needs.get(need).cloned().unwrap_or_else(|| self.supply(need));
        let origin = if IDIOMS.makes_stand_ins(need) { Origin::StandIn } else { Origin::Inferred };
        Value::dotted(&name).with_origin(origin)
    }

    fn supply(&mut self, need: &str) -> String {
        let name = match IDIOMS.helpers.get(need) {
            Some(definition) => {
                let name = self.fresh(need);
                self.section.helpers.push(Item::template(&definition.replacen(need, &name, 1), &[]));
                name
            }
            None if let Some((module, member)) = need.split_once(':') => {
                self.given.insert(member.to_owned());
                self.section.imports.insert(Import::member(module, member, member));
                member.to_owned()
            }
            None => {
                let name = self.name_for_module(need);
                self.given.insert(python::top_level(&name).to_owned());
                self.section.imports.insert(Import::module(need, &name));
                name
            }
        };
        self.needs.insert(need.to_owned(), name.clone());
        name
    }

    fn name_for_module(&mut self, module: &str) -> String {
        // A snippet that binds `np` binds it to the same module, unless the prefix must supply it.
        match IDIOMS.aliases.get(module).filter(|alias| !self.wanted.values().any(|own| own == alias)) {
            Some(alias) => alias.clone(),
            None if self.taken.contains(python::top_level(module)) => {
                self.fresh(&format!("_{}", python::last_name(module)))
            }
            None => module.to_owned(),
        }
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
                && !self.given.contains(name)
                && !RESERVED.split_whitespace().any(|reserved| reserved == name)
        };
        let name = names.by_ref().take(10_000).find(is_free).unwrap_or_else(|| format!("value{}", self.given.len()));
        self.given.insert(name.clone());
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_object_is_written_once_and_a_taken_module_gets_an_alias() {
        let node =
            Value::object("node", Value::need("Stub"), vec![("day".into(), Value::code("${datetime}.date.min"))]);
        let mut writer = Writer::default();
        writer.bind("nodes", Value::list(vec![node.clone(), node]));
        let context = writer.finish(&["datetime".to_owned(), "node".to_owned()].into());
        let prefix = context.prefix();
        assert!(prefix.starts_with("import datetime as _datetime\nclass Stub:\n"), "{prefix}");
        assert!(prefix.ends_with("node2 = Stub(day=_datetime.date.min)\nnodes = [node2, node2]\n"), "{prefix}");
        assert_eq!(context.stand_ins(&["nodes"].into()), ["nodes"]);
    }

    #[test]
    fn a_class_and_a_failing_function_get_statements_of_their_own() {
        let failing = Value::failing("load", Value::code("KeyError()"));
        let mut writer = Writer::default();
        writer.bind("store", Value::class("Store", Vec::new(), vec![("load".into(), failing)]).within("$0()"));
        let expected = "def load(*_, **__): raise KeyError()\nclass Store:\n    load = load\nstore = Store()\n";
        assert_eq!(writer.finish(&BTreeSet::new()).prefix(), expected);
    }
}
