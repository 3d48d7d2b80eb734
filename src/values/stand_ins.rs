//! Made-up functions, objects and classes, with exactly the members that the snippet uses.

use super::{Builder, Kind, ValueSpec};
use crate::analysis::{Operand, Root, Step, Use};
use crate::context::Value;
use crate::python::{self, Literal};
use crate::types::Type;
use crate::values::plan::Goal;

type Members = Vec<(String, Value)>;

const STUB: &str = "${Stub}";

/// What a made-up function can be called with, beside any number of positional arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Accepts {
    Keywords,
    NoKeywords,
}

pub fn stub(fields: Members) -> Value {
    Value::object("stub", Value::code(STUB), fields)
}

/// A function with one answer.
pub fn returning(result: Value, accepts: Accepts) -> Value {
    result.within(if accepts == Accepts::Keywords { "lambda *_, **__: $0" } else { "lambda *_: $0" })
}

/// A `get` that agrees with these special methods, if they take a key.
fn get_by_subscript(methods: &Members) -> Option<Value> {
    let has = |method: &str| methods.iter().any(|(name, _)| name == method);
    let guarded = "lambda self, key, default=None: self[key] if key in self else default";
    has("__getitem__")
        .then(|| Value::code(if has("__contains__") { guarded } else { "lambda self, key, default=None: self[key]" }))
}

pub fn manager(entered: Value) -> Value {
    entered.within("${contextlib}.nullcontext($0)")
}

pub fn awaitable(result: Value) -> Value {
    result.within("${ready}($0)")
}

impl<'a> Builder<'a> {
    pub(super) fn function(&mut self, spec: &ValueSpec<'a>, nth: usize) -> Value {
        let results = spec.called();
        if spec.used(&Use::Decorator) && spec.name() == "cached_property" {
            return Value::code("${functools}.cached_property");
        }
        if spec.used(&Use::Decorator) && results.is_opaque() {
            return Value::code("lambda function: function");
        }
        if spec.used(&Use::Decorator) && results.branches().iter().all(|(step, _)| matches!(step, Step::Attribute(_))) {
            return Value::object(spec.name(), Value::code("${adding}"), self.fields(&results, nth));
        }
        let declared = spec.declared_after(&Step::Call { site: 0, first: Operand::UNKNOWN });
        if results.is_empty()
            && !declared.is_unknown()
            && let Some(result) = self.value_of_type(&results, &declared, spec.name(), nth)
        {
            return returning(result, Accepts::Keywords);
        }
        let by_keyword =
            results.is_empty() || spec.uses().any(|usage| matches!(usage, Use::Arguments { keywords: true, .. }));
        self.function_returning(
            spec.name(),
            &results,
            if by_keyword { Accepts::Keywords } else { Accepts::NoKeywords },
            nth,
        )
    }

    pub(super) fn manager(&mut self, spec: &ValueSpec<'a>, nth: usize) -> Value {
        match spec.via(|step| *step == Step::Enter) {
            entered if entered.used(&Use::Discarded) && entered.is_opaque() => {
                Value::code("${contextlib}.nullcontext()")
            }
            entered => manager(self.value(&entered, nth)),
        }
    }

    /// A function with one answer, or where its callers want different ones, an answer for each.
    fn function_returning(&mut self, name: &str, results: &ValueSpec<'a>, accepts: Accepts, nth: usize) -> Value {
        if !results.is_contradictory() {
            return match results.raised() {
                Some(class) => Value::failing(name, self.error(class)),
                None => returning(self.value(results, nth), accepts),
            };
        }
        let calls = results.keyed();
        let mut answers = Vec::new();
        for (_, result) in &calls {
            answers.push(match result.raised() {
                Some(class) => self.error(class),
                None => self.value(result, nth),
            });
        }
        let keys: Option<Vec<Value>> = calls.iter().map(|(key, _)| self.operand(key, 0)).collect();
        let distinct =
            |keys: &Vec<Value>| keys.iter().enumerate().all(|(at, key)| !keys[..at].iter().any(|it| it.same_as(key)));
        match keys.filter(|keys| distinct(keys) && results.raised().is_none()) {
            Some(keys) => {
                let mut pairs = keys.into_iter().zip(answers).rev();
                let last = pairs.next().map_or(Literal::None.into(), |(_, answer)| answer);
                let body = pairs.fold(last, |others, (key, answer)| {
                    let template =
                        if answer.is_lambda() { "($0) if key == $1 else $2" } else { "$0 if key == $1 else $2" };
                    Value::template(template, &[answer, key, others])
                });
                body.within(if accepts == Accepts::Keywords {
                    "lambda key, *_, **__: $0"
                } else {
                    "lambda key, *_: $0"
                })
            }
            None => Value::need("replies").call(answers),
        }
    }

    pub(super) fn object(&mut self, spec: &ValueSpec<'a>, nth: usize) -> Value {
        let required = spec.goals().find_map(|goal| match goal {
            Goal::InstanceOf(class @ Operand::Place(_)) => Some(class),
            _ => None,
        });
        let base = required
            .and_then(|class| self.operand(class, 0))
            .filter(Value::is_class)
            .unwrap_or_else(|| Value::code(STUB));
        let (mut fields, mut methods) = (self.fields(spec, nth), self.special_methods(spec, nth));
        // Where one version has `d[k]` and the other `d.get(k)`, they must be told the same.
        let is_get_free = !spec.attribute("get").has_goals_within();
        if self.plan.facts.options.other_version.is_some()
            && let Some(get) = get_by_subscript(&methods).filter(|_| is_get_free)
        {
            methods.extend(fields.extract_if(.., |(name, _)| name == "get").map(|(name, _)| (name, get.clone())));
        }
        let class = if methods.is_empty() { base } else { Value::class(&class_name(spec.name()), vec![base], methods) };
        Value::object(spec.name(), class, fields)
    }

    /// A class has its instances' attributes as its own, so that it needs no constructor.
    pub(super) fn class(&mut self, spec: &ValueSpec<'a>, nth: usize) -> Value {
        let instances = spec.called();
        let parent =
            spec.goals().find_map(|goal| if let Goal::SubclassOf(parent) = goal { Some(parent) } else { None });
        let thrown = spec.used(&Use::Caught) || spec.used(&Use::Raised) || instances.used(&Use::Raised);
        let by_keyword = spec.uses().any(|usage| matches!(usage, Use::Arguments { keywords: true, .. }));
        let name = spec.name();
        let bases = match parent.and_then(|parent| self.operand(parent, 0)) {
            Some(parent) => vec![parent],
            None if spec.used(&Use::ProtocolBase) => vec![Value::code("${typing}.Protocol")],
            None if name.ends_with("Warning") => vec![Value::code("Warning")],
            None if thrown && !by_keyword && !spec.used(&Use::Class) => vec![Value::code("Exception")],
            None if thrown => vec![Value::code(STUB), Value::code("Exception")],
            None => vec![Value::code(STUB)],
        };
        let mut members = self.fields(&spec.clone().and(&instances), nth);
        members.retain(|(name, _)| {
            python::is_identifier(name) && !matches!(name.as_str(), "__name__" | "__qualname__" | "__module__")
        });
        for (_, member) in &mut members {
            if member.is_lambda() && !member.ignores_arguments() {
                *member = member.clone().within("staticmethod($0)");
            }
        }
        members.extend(self.special_methods(&instances, nth));
        // The `stdout=PIPE` of a real constructor is no value for the attribute of that name.
        if by_keyword && !members.is_empty() && matches!(spec.step(), Some(Step::Root(Root::Patch(_)))) {
            members.insert(0, ("__init__".to_owned(), Value::code("lambda *_, **__: None")));
        }
        if !spec.items().is_empty() {
            members.push(("__class_getitem__".to_owned(), Value::code("classmethod(lambda cls, _: cls)")));
        }
        self.kinds.extend(instances.ids.iter().map(|&id| (id, Kind::Object)));
        Value::class(&class_name(name), bases, members)
    }

    pub(super) fn fields(&mut self, spec: &ValueSpec<'a>, nth: usize) -> Members {
        let mut fields = Members::new();
        for (step, under) in spec.branches() {
            let name = match step {
                _ if under.wants(&Goal::Absent) || (under.used(&Use::Preset) && !under.wants(&Goal::Present)) => None,
                Step::Attribute(name) => Some(name.clone()),
                Step::NamedBy(name) => self.operand(name, 0).and_then(|name| name.text()),
                _ => None,
            };
            if let Some(name) = name.filter(|name| fields.iter().all(|(own, _)| own != name)) {
                fields.push((name, self.value(&under, nth)));
            }
        }
        fields
    }

    fn special_methods(&mut self, spec: &ValueSpec<'a>, nth: usize) -> Members {
        let mut methods = Members::new();
        let mut add = |name: &str, body: Value| {
            if methods.iter().all(|(own, _)| own.trim_matches('_') != name) {
                methods.push((format!("__{name}__"), body));
            }
        };
        let returning = |value: Value| returning(value, Accepts::NoKeywords);
        let constant = |literal: Literal| returning(literal.into());
        let as_method = |function: Value| {
            if function.ignores_arguments() { function } else { function.within("staticmethod($0)") }
        };
        let is_async = spec.used(&Use::Async);

        if !spec.called().is_empty() || spec.used(&Use::Decorator) || spec.used(&Use::Needs(Type::Callable)) {
            add("call", as_method(self.function(spec, nth)));
        }
        let parts = spec.via(|step| matches!(step, Step::Item(_) | Step::Slice(..)));
        let unpacked_only = spec.unpacked().is_some_and(|count| {
            parts
                .keyed()
                .iter()
                .all(|(key, _)| matches!(key, Operand::Literal(Literal::Int(at)) if (0..count as i64).contains(at)))
        });
        if !spec.each().is_empty() || spec.unpacked().is_some() {
            let items = self.list(spec, nth);
            add(
                if is_async { "aiter" } else { "iter" },
                returning(items.clone().within(if is_async { "${stream}($0)" } else { "iter($0)" })),
            );
            if spec.used(&Use::Advanced) {
                add("next", returning(items.within("$0[0]")));
            }
        }
        if !parts.is_empty() && !unpacked_only {
            add("getitem", as_method(self.function_returning("get_item", &parts, Accepts::NoKeywords, nth)));
        }
        for (step, under) in spec.branches() {
            match step {
                Step::Enter if is_async => {
                    add("aenter", returning(awaitable(self.value(&under, nth))));
                    add("aexit", returning(Value::code("${ready}(None)")));
                }
                Step::Enter => {
                    add("enter", returning(self.value(&under, nth)));
                    add("exit", constant(Literal::None));
                }
                Step::Await => add("await", returning(self.value(&under, nth).within("${ready}($0).__await__()"))),
                Step::Operator { name, reflected, .. } => {
                    let results = spec.via(|own| matches!(own, Step::Operator { name: a, reflected: b, .. } if a == name && b == reflected));
                    let result = returning(self.value(&results, nth));
                    match (*name, reflected) {
                        ("eq", _) => {
                            ["eq", "ne"].into_iter().for_each(|name| add(name, result.clone()));
                            add("hash", Value::code("object.__hash__"));
                        }
                        ("lt", _) => ["lt", "le", "gt", "ge"].into_iter().for_each(|name| add(name, result.clone())),
                        (name, true) => add(&format!("r{name}"), result),
                        (name, false) => add(name, result),
                    }
                }
                Step::Through("len") => add("len", constant(Literal::Int(self.length(spec, 1) as i64))),
                Step::Through(name @ ("int" | "float")) => add(
                    name,
                    constant(if *name == "int" { self.integer(&under, nth) } else { self.float(&under, nth) }),
                ),
                Step::Through(name @ ("abs" | "round")) => add(name, returning(self.value(&under, nth))),
                Step::Through(name @ ("str" | "repr")) if under.has_goals_within() => {
                    add(name, returning(self.string(&under, nth)))
                }
                _ => {}
            }
        }
        let small = !spec.goals().any(|goal| matches!(goal, Goal::Above(..)));
        for usage in spec.uses() {
            match usage {
                Use::ItemSet(_) => {
                    ["setitem", "delitem"].into_iter().for_each(|name| add(name, constant(Literal::None)))
                }
                Use::Searched(_) => {
                    add("contains", constant(Literal::Bool(spec.goals().any(|goal| matches!(goal, Goal::Has(_))))))
                }
                Use::Ordered => {
                    let (less, more) = (constant(Literal::Bool(small)), constant(Literal::Bool(!small)));
                    [("lt", &less), ("le", &less), ("gt", &more), ("ge", &more)]
                        .into_iter()
                        .for_each(|(name, it)| add(name, it.clone()));
                }
                Use::Needs(Type::Int) => add("index", constant(Literal::Int(1))),
                Use::Needs(Type::Float) => {
                    add("float", constant(Literal::Float(0.5)));
                    add("format", Value::code("lambda _, spec: format(0.5, spec)"));
                }
                Use::Needs(Type::FilePath) => add("fspath", constant("data.txt".into())),
                Use::Keywords => add("getitem", constant(Literal::None)),
                _ => {}
            }
        }
        if spec.used(&Use::Keywords) && spec.attribute("keys").is_empty() {
            methods.push(("keys".to_owned(), constant(Literal::List(Vec::new()))));
        }
        if spec.wants(&Goal::Falsy) {
            methods.push(("__bool__".to_owned(), constant(Literal::Bool(false))));
        }
        methods
    }
}

fn class_name(name: &str) -> String {
    if name.starts_with(char::is_uppercase) {
        return name.to_owned();
    }
    let capitalised = |word: String| {
        word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>()
    };
    format!("Fake{}", python::words(name).into_iter().map(capitalised).collect::<String>())
}
