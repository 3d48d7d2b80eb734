//! A real `re.Match`, of a pattern with the groups that the snippet reads and a text with what is wanted in them.

use super::{Builder, ValueSpec};
use crate::analysis::Operand;
use crate::context::Value;
use crate::python::{self, Literal};

const MAX_GROUPS: i64 = 20;

struct Group<'a> {
    name: Option<&'a str>,
    content: ValueSpec<'a>,
}

impl<'a> Builder<'a> {
    pub(super) fn regex_match(&mut self, spec: &ValueSpec<'a>, nth: usize) -> Value {
        let (mut patterns, mut texts) = (Vec::new(), Vec::new());
        for (index, Group { name, content }) in groups(spec).into_iter().enumerate() {
            let is_absent = content.truth() == Some(false) && content.admits(&Literal::None);
            let text = if is_absent { String::new() } else { self.text(&content, nth + index) };
            let label = name.map(|name| format!("?P<{name}>")).unwrap_or_default();
            patterns.push(if is_absent {
                format!(r"({label}\w+)?")
            } else {
                format!("({label}{})", pattern_for(&text))
            });
            texts.push(text);
        }
        Value::template("${re}.match($0, $1)", &[patterns.join(" ").as_str().into(), texts.join(" ").as_str().into()])
    }
}

/// The numbered groups, then the named ones. A match of which only the whole is read has one group, which is all of it.
fn groups<'a>(spec: &ValueSpec<'a>) -> Vec<Group<'a>> {
    let (all, by_name) = (spec.results(&["groups"]), spec.results(&["groupdict"]));
    let mut read =
        [spec.calls(&["group"]), spec.items().keyed(), by_name.items().keyed(), by_name.calls(&["get"])].concat();
    // These name a group, and ask nothing of its text.
    read.extend(spec.calls(&["start", "end", "span"]).into_iter().map(|(key, _)| (key, spec.none())));
    let content = |is_wanted: &dyn Fn(&Operand) -> bool| {
        read.iter().filter(|(key, _)| is_wanted(key)).fold(spec.none(), |all, (_, one)| all.and(one))
    };
    let number = |key: &Operand| if let Operand::Literal(Literal::Int(number)) = key { Some(*number) } else { None };
    let name = |key: &'a Operand| match key {
        Operand::Literal(Literal::Str(name)) if python::is_identifier(name) => Some(name.as_str()),
        _ => None,
    };

    let names: indexmap::IndexSet<&str> = read.iter().filter_map(|(key, _)| name(key)).collect();
    let positions = all.items().keyed().into_iter().filter_map(|(key, _)| number(key)?.checked_add(1));
    let highest = read.iter().filter_map(|(key, _)| number(key)).chain(positions).max().unwrap_or(0);
    let numbered = (1..=highest.min(MAX_GROUPS)).map(|at| Group {
        name: None,
        content: content(&|key| number(key) == Some(at)).and(&all.at(at - 1)).and(&all.each()),
    });
    let named = names
        .into_iter()
        .map(|name| Group { name: Some(name), content: content(&|key| *key == Operand::Literal(name.into())) });
    let groups: Vec<Group> = numbered.chain(named).collect();
    if groups.is_empty() { vec![Group { name: None, content: content(&|_| true).and(&all.each()) }] } else { groups }
}

fn pattern_for(text: &str) -> String {
    match text {
        "" => r"\w*".to_owned(),
        _ if text.bytes().all(|byte| byte.is_ascii_digit()) => r"\d+".to_owned(),
        _ if text.chars().all(|letter| letter.is_alphanumeric() || letter == '_') => r"\w+".to_owned(),
        _ if !text.contains(char::is_whitespace) => r"\S+".to_owned(),
        _ => regex_syntax::escape(text),
    }
}
