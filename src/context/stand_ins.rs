//! Which of the things that a context supplies are made up.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::idioms::{IDIOMS, RECEIVER, Wrapper, usual_name};
use super::{Context, Form, Item, Section, Value};
use crate::python;

impl Item {
    pub(super) fn holds_stand_in(&self) -> bool {
        let makes_one_up = |item: &Self| match item {
            Self::Function { name, .. } => !Wrapper::is_named(name),
            Self::Class(_) => true,
            _ => false,
        };
        self.statements().into_iter().any(makes_one_up) || self.values().into_iter().any(Value::holds_stand_in)
    }
}

impl Context {
    /// What to tell the user is made up. `words` are the snippet's, which tell what it uses from what only helps to
    /// build that.
    pub fn stand_ins(&self, words: &BTreeSet<&str>) -> Vec<String> {
        let mut listed = IndexSet::new();
        for (section, item) in self.items() {
            match item {
                Item::Bind { target, .. } if fakes_the_platform(target) => listed.extend([label(target)]),
                _ if !item.holds_stand_in() => {}
                Item::Bind { target, value } if target.as_variable() == Some(RECEIVER) => match value.is_stand_in() {
                    true => listed.extend(["self".to_owned()]),
                    false => listed.extend(of_call(value)),
                },
                // In `order.id = 1` nothing is made up but `order`, which is listed where it is bound.
                Item::Bind { target, value } if item.binds().is_empty() => {
                    listed.extend(value.holds_stand_in().then(|| label(target)));
                }
                _ if item.binds().is_empty() => listed.extend(item.values().into_iter().flat_map(of_call)),
                _ if section == Section::Driver => {}
                _ => listed.extend(item.binds().into_iter().filter(|it| words.contains(it)).map(str::to_owned)),
            }
        }
        Vec::from_iter(listed)
    }

    /// How many objects, functions and classes it makes up.
    pub fn made_up(&self) -> usize {
        let classes = self.items().filter(|(_, item)| matches!(item, Item::Class(_))).count();
        classes + self.values().filter(|value| value.is_stand_in() && value.as_variable().is_none()).count()
    }

    /// The names of the classes that it makes up, or makes up an instance of.
    pub fn stand_in_classes(&self) -> BTreeSet<&str> {
        let statements = self.items().flat_map(|(_, item)| item.statements());
        let defined = statements.filter(|item| matches!(item, Item::Class(_))).filter_map(Item::name);
        let callees = self.values().filter(|value| value.is_stand_in()).filter_map(|call| Some(call.as_call()?.0));
        let instantiated = callees.filter_map(|callee| match callee.form() {
            Form::Attribute(class, method) if method == "__new__" => class.last_name(),
            _ => callee.last_name(),
        });
        defined.chain(instantiated).collect()
    }

    /// The made-up functions with names like `assertShape` or `assert_frame_equal`, which check nothing.
    pub fn idle_assertions(&self) -> BTreeSet<&str> {
        let is_an_assertion = |(name, _): &(&str, _)| name.trim_start_matches('_').starts_with("assert");
        let is_idle = |(name, value): &(&str, Option<&Value>)| {
            let is_real = |value: &Value| matches!(value.form(), Form::Attribute(_, own) if own == name);
            value.is_none_or(|value| !is_real(value) && !value.descendants().any(|it| it.starts_with_keyword("assert")))
        };
        self.definitions().filter(is_an_assertion).filter(is_idle).map(|(name, _)| name).collect()
    }

    /// The names whose values are its own doing, and not the code's: variables of the prefix, modules, attributes that
    /// it sets, and the members of what it makes up.
    pub fn planted(&self) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        for (section, outermost) in self.items() {
            for item in outermost.statements() {
                let is_global = section == Section::Prefix || matches!(outermost, Item::Class(_));
                match item {
                    Item::Bind { target, .. } if item.name().is_none() => {
                        let module = target.module_name().map(|it| python::top_level(&it).to_owned());
                        names.extend(module.or(target.last_name().map(str::to_owned)));
                    }
                    Item::Import(_) => {}
                    _ => names.extend(item.binds().into_iter().filter(|_| is_global).map(str::to_owned)),
                }
            }
        }
        let objects = self.values().filter(|it| it.is_open_object() || it.is_stand_in()).filter_map(Value::as_call);
        names.extend(objects.flat_map(|(_, fields)| fields).filter_map(|it| it.name().map(str::to_owned)));
        names
    }

    /// Whether it defines a variable, member or keyword of this name.
    pub fn supplies(&self, name: &str) -> bool {
        self.definitions().any(|(own, _)| own == name)
    }

    /// Every variable, attribute, member and keyword that it defines, by its last name, with its value or code.
    fn definitions(&self) -> impl Iterator<Item = (&str, Option<&Value>)> {
        let statements = self.items().flat_map(|(_, item)| item.statements());
        let bound = statements.filter_map(|item| match item {
            Item::Bind { target, value } => Some((target.last_name()?, Some(value))),
            Item::Function { name, code } => Some((name.as_str(), Some(code))),
            Item::Class(class) => Some((class.name.as_str(), None)),
            _ => None,
        });
        let arguments = self.values().filter_map(Value::as_call).flat_map(|(_, arguments)| arguments);
        bound.chain(arguments.filter_map(|argument| Some((argument.name()?, Some(&argument.value)))))
    }
}

/// `sys.platform = 'win32'`
fn fakes_the_platform(target: &Value) -> bool {
    let Form::Attribute(owner, name) = target.form() else { return false };
    let is_the_platform = |module: &str| IDIOMS.platform_modules.iter().any(|it| it == usual_name(module));
    owner.as_variable().is_some_and(is_the_platform) && !IDIOMS.settable.contains(name)
}

/// A module that was imported as `_os` is still `os` to the user.
fn label(target: &Value) -> String {
    match target.form() {
        Form::Attribute(..) => target.path().trim_start_matches('_').to_owned(),
        _ => target.path(),
    }
}

/// What is made up in a driver's call: the instance that it is made on, its arguments, or both.
fn of_call(statement: &Value) -> Vec<String> {
    let Some(outermost) = statement.descendants().find(|value| value.as_call().is_some()) else { return Vec::new() };
    let chain: Vec<&Value> = outermost.unwrapped().chain().collect();
    let arguments = chain.iter().filter_map(|link| link.as_call()).flat_map(|(_, arguments)| arguments);
    let has_made_up_arguments = arguments.into_iter().any(|argument| argument.value.holds_stand_in());
    let is_unconstructed = chain.iter().any(|link| link.as_call().is_some() && link.is_stand_in());
    let called = chain.iter().find_map(|link| link.last_name()).filter(|_| has_made_up_arguments);
    is_unconstructed
        .then(|| "self".to_owned())
        .into_iter()
        .chain(called.map(|it| format!("arguments of {it}")))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(prefix: &str, driver: &str) -> Vec<String> {
        Context::of(prefix, driver).stand_ins(&["self", "size", "day", "order"].into())
    }

    #[test]
    fn made_up_things_are_listed_and_real_ones_are_not() {
        let prefix = "import os, sys\nclass Stub: pass\nsys.modules['PIL'] = Stub()\nos.system = lambda *_: 0\n\
                      self = [Stub()]\nsize = 3\nday = datetime.date.min\n_sys.platform = 'win32'\nsys.stdin = file";
        let expected = ["PIL", "os.system", "self", "sys.platform", "arguments of walk"];
        assert_eq!(listed(prefix, "list(walk(Stub()))\narea(2)\n"), expected);
    }

    #[test]
    fn an_instance_that_was_made_without_its_constructor_is_listed() {
        assert_eq!(listed("order = Order.__new__(Order)\norder.id = 1", ""), ["order"]);
        assert_eq!(listed("", "_instance = Cart.__new__(Cart)\n_instance.size = 1\n_instance.total()"), ["self"]);
        assert_eq!(listed("", "Cart.__new__(Cart).add(Order.__new__(Order))"), ["self", "arguments of add"]);
        assert_eq!(listed("", "_instance = Cart()\n_instance.db = Stub()\n_instance.total(1)"), ["self.db"]);
    }

    #[test]
    fn an_assertion_is_idle_unless_it_is_real_or_asserts() {
        let prefix = "self = Stub(assertIn=case.assertIn, assertShape=lambda *_: None)\n\
                      def assert_sorted(a): assert a == sorted(a)\ndef assert_same(*_): pass";
        assert_eq!(Context::of(prefix, "").idle_assertions(), ["assertShape", "assert_same"].into());
    }
}
