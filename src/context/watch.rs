//! Marks a context so that a run shows what the snippet does with it. `guest/_partex/behaviour/` is the other end.

use std::collections::{HashMap, HashSet};

use super::idioms::{IDIOMS, usual_name};
use super::slots::MemberPath;
use super::{Class, Context, Form, Item, Passing, Piece, Section, Value};
use crate::python::{self, Literal};

/// The special methods whose calls are logged, beside comparisons. That a value is measured or shown is no behaviour.
const ACTIVE_METHODS: &str = "init call getitem contains setitem delitem enter exit aenter aexit \
                              add sub mul truediv floordiv mod pow matmul and or xor neg invert";

/// A variable whose value is to be reported at the end of a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WatchedVariable {
    /// What to call it.
    pub label: String,
    /// Its name in the snippet that is run.
    pub name: String,
}

/// What a value is wrapped in, with what to call the value.
enum Mark {
    /// The snippet is handed it, and may change it.
    Given(String),
    /// It is a made-up function, whose calls are logged.
    Watched(String),
    /// It is a made-up context manager, which logs where its block starts and ends.
    Manager(String),
    /// It is what a driver's call came to.
    Result(String),
}

/// The marks of each value by its identity, outermost first.
#[derive(Default)]
struct Marks {
    of: HashMap<usize, Vec<Mark>>,
    /// The driver's calls so far.
    calls: HashSet<String>,
}

impl Context {
    pub fn watched(&self, variables: &[WatchedVariable]) -> Self {
        let mut marks = Marks::default();
        self.items().for_each(|(section, item)| marks.statement(item, section));
        let marked =
            self.filter_map(|_, item| Some(with_watched_definitions(item.map(&mut |it| marks.applied_to(it)))));
        let pair = |it: &WatchedVariable| Literal::Tuple(vec![it.label.as_str().into(), it.name.as_str().into()]);
        let pairs = Literal::List(variables.iter().map(pair).collect());
        marked.appending(Section::Prefix, [Item::template("__variables__($0)", &[pairs.into()])])
    }
}

impl Marks {
    fn add(&mut self, value: &Value, mark: Mark) {
        self.of.entry(value.identity()).or_default().push(mark);
    }

    fn statement(&mut self, item: &Item, section: Section) {
        match (item, section) {
            (Item::Bind { target, value }, _) => {
                self.given(value, target.path());
                if section == Section::Driver {
                    self.call(target);
                }
            }
            (Item::Call(call), Section::Driver) => {
                let is_first = self.calls.insert(call.to_string());
                self.add(call, Mark::Result(if is_first { call.to_string() } else { format!("{call} again") }));
                self.call(call.unwrapped());
            }
            (Item::Class(class), _) => {
                for member in &class.members {
                    let (Item::Bind { value, .. }, Some(name)) = (member, member.name()) else { continue };
                    let label = format!("{}.{}", class.name, plain(name));
                    match python::is_comparison(name) {
                        true => self.add(value, Mark::Watched(label)),
                        false if is_active(name) => self.functions_in(value, &label),
                        false => {}
                    }
                }
            }
            _ => {}
        }
    }

    fn given(&mut self, value: &Value, label: String) {
        self.add(value, Mark::Given(label.clone()));
        self.functions_in(value, &label);
    }

    /// A driver's call: its arguments, and the objects that it is made on, are the snippet's to change.
    fn call(&mut self, call: &Value) {
        for link in call.chain() {
            match link.form() {
                Form::Attribute(owner, _) if owner.as_call().is_some() => self.add(owner, Mark::Given("self".into())),
                Form::Call(_, arguments) => {
                    for (number, argument) in (1..).zip(arguments) {
                        let label = match &argument.passing {
                            Passing::Positional => format!("<argument {number}>"),
                            Passing::Keyword(name) => name.clone(),
                            Passing::Sequence | Passing::Mapping => "arguments".to_owned(),
                        };
                        self.given(&argument.value, label);
                    }
                }
                _ => {}
            }
        }
    }

    /// Marks each made-up function in a value with the path that leads to it. The elements of a list share a path.
    fn functions_in(&mut self, value: &Value, label: &str) {
        let callee = value.as_call().and_then(|(callee, _)| callee.as_variable());
        if value.is_lambda() || callee.map(usual_name) == Some("replies") {
            self.add(value, Mark::Watched(label.to_owned()));
        }
        if value.as_call().is_some_and(|(callee, _)| callee.last_name() == Some("nullcontext")) {
            self.add(value, Mark::Manager(label.to_owned()));
        }
        for (access, member) in value.members().into_iter().filter(|_| !value.calls_one_of(&IDIOMS.with_factory)) {
            match access {
                MemberPath::Index(_) | MemberPath::Hidden(_) => self.functions_in(member, label),
                access => self.functions_in(member, &format!("{label}{access}")),
            }
        }
    }

    fn applied_to(&self, value: &Value) -> Value {
        let marks = self.of.get(&value.identity()).into_iter().flatten();
        marks.rfold(value.map(&mut |child| self.applied_to(child)), |value, mark| {
            let (template, label) = match mark {
                Mark::Given(label) => ("__given__($0, $1)", label),
                Mark::Watched(label) => ("__watched__($0)($1)", label),
                Mark::Manager(label) => ("__manager__($0, $1)", label),
                Mark::Result(label) => ("__result__($0, $1)", label),
            };
            Value::template(template, &[label.as_str().into(), value])
        })
    }
}

/// A made-up function or method is logged by way of a decorator.
fn with_watched_definitions(item: Item) -> Item {
    match item {
        Item::Class(class) => {
            let members = class.members.iter().map(|member| decorated(member.clone(), Some(&class))).collect();
            Item::Class(Class { members, ..class })
        }
        item => decorated(item, None),
    }
}

fn decorated(item: Item, class: Option<&Class>) -> Item {
    match item {
        Item::Function { name, code }
            if is_active(&name) && !IDIOMS.is_helper(&name) && !code.starts_with_keyword("async") =>
        {
            let label = Literal::Str(class.map_or_else(|| name.clone(), |class| format!("{}.{name}", class.name)));
            let indent = class.map_or("", |class| &class.indent);
            let decorator = Piece::Text(format!("@__watched__({label})\n{indent}"));
            Item::Function { name, code: Value::new(Form::Code(vec![decorator, Piece::Value(code)])) }
        }
        item => item,
    }
}

fn is_active(name: &str) -> bool {
    !python::is_dunder(name) || ACTIVE_METHODS.split(' ').any(|active| plain(name).trim_matches('_') == active)
}

/// `2 * x` and `x * 2` are one operation.
fn plain(name: &str) -> String {
    let reflected = name.strip_prefix("__r").filter(|rest| ["add__", "mul__", "and__", "or__", "xor__"].contains(rest));
    reflected.map_or(name.to_owned(), |rest| format!("__{rest}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each item, with no line broken.
    fn marked(prefix: &str, driver: &str) -> Vec<String> {
        Context::of(prefix, driver).watched(&[]).items().map(|(_, item)| item.to_string()).collect()
    }

    #[test]
    fn stand_ins_arguments_and_results_are_marked() {
        let expected = [
            "db = __given__('db', Stub(save=__watched__('db.save')(lambda *_: 1)))",
            "@__watched__('load')\ndef load(): pass",
            "__variables__([])",
            "__result__('Cart(2).add([1])', \
             __given__('self', Cart(__given__('<argument 1>', 2))).add(__given__('<argument 1>', [1])))",
        ];
        assert_eq!(marked("db = Stub(save=lambda *_: 1)\ndef load(): pass", "Cart(2).add([1])"), expected);
    }

    #[test]
    fn only_the_drivers_own_instance_is_called_self() {
        let marked = marked("db_instance = []", "_instance.db_instance = []");
        assert_eq!(marked[0], "db_instance = __given__('db_instance', [])");
        assert_eq!(marked[2], "_instance.db_instance = __given__('self.db_instance', [])");
    }

    #[test]
    fn the_arguments_of_an_interrupted_generator_are_marked() {
        let marked = marked("", "interrupt(lines([]), KeyError())");
        assert!(marked[1].ends_with("interrupt(lines(__given__('<argument 1>', [])), KeyError()))"), "{marked:?}");
    }
}
