//! Marks a context so that a run shows what the snippet does with it. `guest/_partex/behaviour.py` is the other end.

use std::ops::Range;

use super::writer::HELPERS;
use super::{Context, Section};
use crate::python::{self, Literal, Node, Tree};

/// The special methods whose calls are behaviour. How often a value is measured or read is not.
const ACTIVE_METHODS: &str = "init call setitem delitem enter exit aenter aexit add sub mul truediv floordiv mod pow matmul and or xor neg invert";

/// Text to put before and after a node.
type Mark = (Range<usize>, String, &'static str);

impl Context {
    /// `variables` are those to report at the end: what to call each, and its name in this snippet.
    pub fn watched(&self, variables: &[(String, String)]) -> Self {
        let mut watched = self.map(|section, text| {
            let tree = Tree::parse(text);
            let mut marks = Vec::new();
            for statement in tree.root().children() {
                mark_statement(statement, section, &mut marks);
            }
            insert(text, marks)
        });
        let pairs =
            variables.iter().map(|(label, name)| Literal::Tuple(vec![label.as_str().into(), name.as_str().into()]));
        watched.prefix += &format!("\n__variables__({})\n", Literal::List(pairs.collect()));
        watched
    }

    /// Whether it defines a variable, member or keyword of this name.
    pub fn supplies(&self, name: &str) -> bool {
        self.sections().into_iter().filter(|(_, text)| text.contains(name)).any(|(_, text)| {
            let tree = Tree::parse(text);
            let nodes = tree.root().descendants();
            nodes
                .iter()
                .filter_map(|it| it.field("name").or(it.field("left")))
                .any(|it| it.text().rsplit('.').next() == Some(name))
        })
    }

    /// The classes that it makes up.
    pub fn classes(&self) -> Vec<String> {
        let lines = self.prefix.lines().chain(self.driver.lines());
        lines.filter_map(|line| Some(line.strip_prefix("class ")?.split(['(', ':']).next()?.to_owned())).collect()
    }
}

fn mark_statement(statement: Node, section: Section, marks: &mut Vec<Mark>) {
    let only = statement.first().filter(|_| statement.is("expression_statement"));
    match only.map(|only| (only, only.field("left"), only.field("right"))) {
        Some((assignment, Some(target), Some(value))) if assignment.is("assignment") => {
            let label = label_of(target);
            marks.push(wrapping(value, "__given__", &label));
            mark_value(value, &label, marks);
            if section == Section::Driver {
                mark_call(target, marks);
            }
        }
        Some((expression, ..)) if section == Section::Driver => {
            let label: String = expression.text().split_whitespace().collect::<Vec<_>>().join(" ");
            marks.push(wrapping(expression, "__result__", &label));
            mark_call(expression, marks);
        }
        _ if statement.is("class_definition") => {
            let class = statement.text_of("name");
            for member in statement.field("body").map(Node::children).unwrap_or_default() {
                match member.first().and_then(|it| it.field("left").zip(it.field("right"))) {
                    Some((name, value)) if is_active(name.text()) => {
                        mark_value(value, &format!("{class}.{}", plain(name.text())), marks)
                    }
                    _ => mark_definition(member, &format!("{class}."), marks),
                }
            }
        }
        _ => mark_definition(statement, "", marks),
    }
}

fn mark_definition(node: Node, owner: &str, marks: &mut Vec<Mark>) {
    let name = node.text_of("name");
    let is_helper = HELPERS.contains_key(name.trim_end_matches(|letter: char| letter.is_ascii_digit()));
    if node.is("function_definition") && is_active(name) && !is_helper && !node.starts_with("async") {
        let (label, margin) = (Literal::Str(format!("{owner}{name}")), " ".repeat(node.span().start.1 as usize));
        marks.push((
            node.bytes(),
            format!("@__watched__({label}, {})\n{margin}", Literal::Bool(!owner.is_empty())),
            "",
        ));
    }
}

/// A driver's call: its arguments, and the objects that it is made on, are the snippet's to change.
fn mark_call(mut node: Node, marks: &mut Vec<Mark>) {
    loop {
        let callee = node.field("function");
        let name = callee.map_or("", |callee| callee.field("attribute").unwrap_or(callee).text());
        for (index, argument) in node.field("arguments").map(Node::children).unwrap_or_default().into_iter().enumerate()
        {
            let (label, value) = match argument.kind() {
                "keyword_argument" => (argument.text_of("name").to_owned(), argument.field("value")),
                "list_splat" | "dictionary_splat" => ("arguments".to_owned(), argument.first()),
                // These only run what is inside them.
                "call" if ["list", "islice", "run", "drain"].contains(&name) => return mark_call(argument, marks),
                _ => (format!("<argument {}>", index + 1), Some(argument)),
            };
            if let Some(value) = value {
                marks.push(wrapping(value, "__given__", &label));
                mark_value(value, &label, marks);
            }
        }
        let owner = callee.unwrap_or(node);
        let Some(inner) = owner.field("object").or(callee).filter(|inner| inner.is("call")) else { return };
        if owner.is("attribute") {
            marks.push(wrapping(inner, "__given__", "self"));
        }
        node = inner;
    }
}

/// Marks each made-up function in a value with the path that leads to it.
fn mark_value(value: Node, label: &str, marks: &mut Vec<Mark>) {
    let mut pending = vec![(value, label.to_owned())];
    while let Some((node, label)) = pending.pop() {
        if node.is("lambda") || node.text_of("function").starts_with("replies") {
            marks.push((node.bytes(), format!("__watched__({})(", Literal::from(label.as_str())), ")"));
        }
        let (label, inside) = match node.kind() {
            "lambda" => (format!("{label}()"), node.fields("body")),
            "keyword_argument" => (format!("{label}.{}", node.text_of("name")), node.fields("value")),
            "pair" => (format!("{label}[{}]", node.text_of("key")), node.fields("value")),
            // Its factory is part of a real value.
            "call" if node.text_of("function").ends_with("defaultdict") => continue,
            _ => (label, node.children()),
        };
        pending.extend(inside.into_iter().map(|part| (part, label.clone())));
    }
}

fn label_of(target: Node) -> String {
    let module = target.field("subscript").filter(|_| target.text_of("value").ends_with(".modules"));
    module
        .and_then(Literal::of)
        .and_then(|name| name.text())
        .unwrap_or_else(|| target.text().replace("_instance", "self"))
}

fn is_active(name: &str) -> bool {
    !python::is_dunder(name) || ACTIVE_METHODS.split(' ').any(|active| plain(name).trim_matches('_') == active)
}

/// `2 * x` and `x * 2` are one operation.
fn plain(name: &str) -> String {
    let reflected = name.strip_prefix("__r").filter(|rest| ["add__", "mul__", "and__", "or__", "xor__"].contains(rest));
    reflected.map_or(name.to_owned(), |rest| format!("__{rest}"))
}

fn wrapping(node: Node, function: &str, label: &str) -> Mark {
    (node.bytes(), format!("{function}({}, ", Literal::from(label)), ")")
}

/// Marks are listed from the outside in, and every closing text is a bracket, so only the openings have an order.
fn insert(text: &str, marks: Vec<Mark>) -> String {
    let mut pieces: Vec<(usize, &str)> = marks.iter().map(|(bytes, _, after)| (bytes.end, *after)).collect();
    pieces.extend(marks.iter().map(|(bytes, before, _)| (bytes.start, before.as_str())));
    pieces.sort_by_key(|(at, _)| *at);
    let (mut marked, mut done) = (String::new(), 0);
    for (at, piece) in pieces {
        marked.extend([&text[done..at], piece]);
        done = at;
    }
    marked + &text[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stand_ins_arguments_and_results_are_marked() {
        let context = Context { prefix: "db = Stub(save=lambda *_: 1)\n".into(), driver: "Cart(2).add([1])\n".into() };
        let Context { prefix, driver } = context.watched(&[]);
        assert!(
            prefix.starts_with("db = __given__('db', Stub(save=__watched__('db.save')(lambda *_: 1)))\n"),
            "{prefix}"
        );
        let receiver = "__given__('self', Cart(__given__('<argument 1>', 2)))";
        assert_eq!(driver, format!("__result__('Cart(2).add([1])', {receiver}.add(__given__('<argument 1>', [1])))\n"));
    }
}
