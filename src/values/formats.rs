//! Files with a structure of their own: the sections of an INI file, the elements of XML, the tables of a database.

use std::collections::HashMap;
use std::sync::LazyLock;

use indexmap::{IndexMap, IndexSet};
use regex::{Match, Regex};

use super::{Builder, ValueSpec};
use crate::analysis::{Operand, Step};
use crate::context::Value;
use crate::python::{self, Literal};
use crate::values::knowledge::{self, KNOWLEDGE, NameHint};

/// No one reads deeper into a made-up document.
const MAX_DEPTH: usize = 8;

impl ValueSpec<'_> {
    /// The constant texts that are the first argument of these methods, on this value or any reached from it.
    pub(super) fn first_texts(&self, methods: &[&str]) -> Vec<String> {
        let calls = self.closure(|spec| spec.via(|_| true)).calls(methods);
        calls.into_iter().filter_map(|(first, _)| text_of(first)).collect()
    }
}

impl<'a> Builder<'a> {
    /// The content that suits what is asked of a file in one of these formats. For a database, that is SQL.
    pub(super) fn structured(&mut self, format: &str, file: &ValueSpec<'a>) -> Option<Value> {
        let parsed = file.through(&[format]);
        let text = match format {
            _ if format.starts_with("frame.") || format.starts_with("array.") => return Some(self.value(&parsed, 0)),
            "ini" => self.sections(&parsed),
            "sqlite" => {
                let calls = parsed.closure(|spec| spec.via(|_| true)).calls(&["execute", "executemany"]);
                let sought = calls
                    .iter()
                    .flat_map(|(query, rows)| sought(&text_of(query).unwrap_or_default(), rows.examples().next()));
                schema(&parsed.first_texts(&["execute", "executemany"]), &sought.collect())
            }
            "xml" if !parsed.is_opaque() => {
                self.element("root", &parsed.clone().and(&parsed.results(&["getroot"])), MAX_DEPTH)
            }
            _ => return None,
        };
        (!text.is_empty()).then(|| Literal::Str(text).into())
    }

    /// The constant keys that are looked up in a value, each with all that is asked of what they give.
    pub(super) fn named(&mut self, lookups: Vec<(&'a Operand, ValueSpec<'a>)>) -> IndexMap<String, ValueSpec<'a>> {
        let mut named: IndexMap<String, ValueSpec> = IndexMap::new();
        for (key, value) in lookups {
            if let Some(key) = self.operand(key, 0).and_then(|key| key.text()) {
                named.entry(key).or_insert_with(|| value.none()).ids.extend(&value.ids);
            }
        }
        named
    }

    fn sections(&mut self, parser: &ValueSpec<'a>) -> String {
        let mut text = String::new();
        for (name, section) in self.named(parser.items().keyed()) {
            text += &format!("[{name}]\n");
            for (key, value) in self.named([section.items().keyed(), section.calls(&["get"])].concat()) {
                text += &format!("{key} = {}\n", self.text(&value, 0));
            }
            for key in self.named(section.calls(&["getint", "getfloat", "getboolean"])).keys() {
                text += &format!("{key} = 1\n");
            }
        }
        text
    }

    fn element(&mut self, tag: &str, element: &ValueSpec<'a>, depth: usize) -> String {
        let attributes = element.attribute("attrib");
        let lookups = [attributes.items().keyed(), attributes.calls(&["get"]), element.calls(&["get", "getAttribute"])];
        let mut text = format!("<{tag}");
        for (name, value) in self.named(lookups.concat()).into_iter().filter(|(name, _)| is_xml_name(name)) {
            text += &format!(" {name}=\"{}\"", escaped(&self.text(&value, 0)));
        }
        text.push('>');
        let content = element.attribute("text");
        let mut children = self.named(element.calls(&KNOWLEDGE.xml_finders));
        let any_child = element.each().and(&element.items());
        if !any_child.is_empty() && children.is_empty() {
            children.insert("item".to_owned(), any_child.none());
        }
        if !content.is_empty() || children.is_empty() {
            text += &escaped(&self.text(&content, 0));
        }
        for (path, found) in children.into_iter().filter(|_| depth > 0) {
            let steps = path.split('/').map(|step| step.split('[').next().unwrap_or(step));
            let steps: Vec<&str> = steps.filter(|step| is_xml_name(step)).collect();
            let Some((last, outer)) = steps.split_last() else { continue };
            // `findall` gives a list of what `find` gives one of.
            let is_list = found.step().is_some_and(|step| matches!(step, Step::Call { .. })) && found.name() != "find";
            let child = if is_list && !found.any_element().is_empty() { found.any_element() } else { found };
            let inner = self.element(last, &child.and(&any_child), depth - 1);
            text += &outer.iter().rfold(inner, |inner, tag| format!("<{tag}>{inner}</{tag}>"));
        }
        text + &format!("</{tag}>")
    }
}

fn text_of(operand: &Operand) -> Option<String> {
    if let Operand::Literal(literal) = operand { literal.text() } else { None }
}

fn is_xml_name(name: &str) -> bool {
    name.starts_with(char::is_alphabetic) && name.chars().all(|it| it.is_alphanumeric() || "-_.".contains(it))
}

pub(super) fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}

/// SQL that makes the tables that these statements use and do not make, each with one row.
fn schema(statements: &[String], sought: &HashMap<String, String>) -> String {
    let is_keyword = |word: &str| KNOWLEDGE.sql_keywords.iter().any(|it| it.eq_ignore_ascii_case(word));
    let (mut tables, mut made) = (IndexMap::<&str, IndexSet<String>>::new(), Vec::new());
    for statement in statements {
        let unquoted = statement.split('\'').step_by(2);
        let pieces = unquoted.flat_map(|text| text.split_inclusive(|it: char| !it.is_alphanumeric() && it != '_'));
        let (mut own, mut columns, mut previous) = (Vec::new(), IndexSet::new(), String::new());
        for piece in pieces {
            let word = piece.trim_end_matches(|it: char| !it.is_alphanumeric() && it != '_');
            match previous.as_str() {
                _ if !python::is_identifier(&word.to_uppercase()) => continue,
                _ if is_keyword(word) => {}
                "table" | "exists" => made.push(word),
                "from" | "into" | "update" | "join" => own.push(word),
                "as" => {}
                _ if piece.ends_with(['(', '.']) => {}
                _ => drop(columns.insert(word.to_lowercase())),
            }
            previous = word.to_lowercase();
        }
        if columns.is_empty() && previous == "values" {
            let count = statement.rsplit('(').next().unwrap_or_default().split(',').count();
            columns.extend((1..=count).map(|number| format!("column{number}")));
        }
        for table in own.into_iter().filter(|table| !made.contains(table) && !table.starts_with("sqlite_")) {
            tables.entry(table).or_default().extend(columns.iter().cloned());
        }
    }
    let create = |(table, mut columns): (&str, IndexSet<String>)| {
        if columns.is_empty() {
            columns.extend(["id", "name"].map(str::to_owned));
        }
        let row: Vec<String> = columns
            .iter()
            .map(|column| sought.get(column).cloned().unwrap_or_else(|| cell(column).to_string()))
            .collect();
        let columns = Vec::from_iter(columns).join(", ");
        format!("CREATE TABLE {table} ({columns}); INSERT INTO {table} VALUES ({});", row.join(", "))
    };
    tables.into_iter().map(create).collect::<Vec<_>>().join(" ")
}

/// The columns that a query wants equal to a constant, its own or one of its parameters.
fn sought(query: &str, parameters: Option<&Literal>) -> Vec<(String, String)> {
    static EQUALITY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\w+)\s*=\s*('[^']*'|\d+|\?)").expect("valid"));
    let value = |found: Match| match (found.as_str(), parameters) {
        ("?", Some(Literal::Tuple(all) | Literal::List(all))) => {
            match all.get(query[..found.start()].matches('?').count())? {
                Literal::Str(text) => Some(format!("'{}'", text.replace('\'', "''"))),
                other => Some(other.number()?.to_string()),
            }
        }
        ("?", _) => None,
        (constant, _) => Some(constant.to_owned()),
    };
    EQUALITY.captures_iter(query).filter_map(|found| Some((found[1].to_lowercase(), value(found.get(2)?)?))).collect()
}

fn cell(column: &str) -> Literal {
    let usual = match knowledge::name_hint(column) {
        Some(NameHint::One(hint)) => hint.values().next(),
        _ => None,
    };
    usual.unwrap_or(Literal::Int(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_schema_has_the_tables_that_are_used_and_not_made() {
        let statements = [
            "CREATE TABLE IF NOT EXISTS log (entry)",
            "INSERT INTO log VALUES (?)",
            "select name, count(id) as total from guests where year > 5 and name != 'a b'",
        ];
        assert_eq!(
            schema(&statements.map(str::to_owned), &HashMap::new()),
            "CREATE TABLE guests (name, id, year); INSERT INTO guests VALUES ('alice', 1, 2024);"
        );
    }
}
