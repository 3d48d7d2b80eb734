//! The table of helpers and usual names, and what a driver wraps its calls in.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{Context, Item, Value};

/// The driver's variable for an instance that needs attributes set before its method is called.
pub const RECEIVER: &str = "_instance";

/// See the table's own comments.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Idioms {
    pub stub: String,
    pub pretenders: Vec<String>,
    pub transparent: Vec<String>,
    pub kept_whole: Vec<String>,
    pub with_factory: Vec<String>,
    pub kept_keywords: Vec<String>,
    pub platform_modules: Vec<String>,
    pub settable: Vec<String>,
    pub at_hand: Vec<String>,
    pub aliases: HashMap<String, String>,
    pub helpers: HashMap<String, String>,
}

pub(super) static IDIOMS: LazyLock<Idioms> =
    LazyLock::new(|| toml::from_str(include_str!("tables/idioms.toml")).expect("the bundled table is valid"));

impl Idioms {
    pub fn is_helper(&self, name: &str) -> bool {
        self.helpers.contains_key(usual_name(name))
    }

    pub fn makes_stand_ins(&self, name: &str) -> bool {
        self.is_helper(name) && !Wrapper::is_named(name)
    }
}

/// The name that the writer would have given a module or a helper, had the snippet not taken it: `_io`, `ready2`.
pub(super) fn usual_name(name: &str) -> &str {
    name.trim_start_matches('_').trim_end_matches(|letter: char| letter.is_ascii_digit())
}

impl Item {
    /// Whether it defines one of the helpers, just as the table has it.
    pub fn is_helper(&self) -> bool {
        let is_as_written = |name: &str, usual: &str| {
            IDIOMS.helpers.get(usual).is_some_and(|it| it.replacen(usual, name, 1).trim_end() == self.to_string())
        };
        self.name().is_some_and(|name| is_as_written(name, usual_name(name)))
    }
}

impl Value {
    /// Whether it calls a function or a class with one of these names, from whichever module.
    pub(super) fn calls_one_of(&self, names: &[String]) -> bool {
        let callee = self.as_call().and_then(|(callee, _)| callee.last_name());
        callee.is_some_and(|callee| names.iter().any(|name| name == usual_name(callee)))
    }

    /// The call inside any [`Wrapper`]s.
    pub fn unwrapped(&self) -> &Self {
        match self.as_call() {
            Some((callee, [inner, ..]))
                if inner.value.as_call().is_some() && Wrapper::is_named(&callee.to_string()) =>
            {
                inner.value.unwrapped()
            }
            _ => self,
        }
    }
}

impl Context {
    /// With each generator drained, where its driver only takes the first items.
    pub fn without_slices(&self) -> Self {
        let slices = self.values().filter_map(|value| match value.as_call()? {
            (callee, [all, _]) if usual_name(&callee.to_string()) == Wrapper::Slice.name() => {
                Some((value, all.value.clone()))
            }
            _ => None,
        });
        self.replacing(&slices.collect::<Vec<_>>())
    }
}

/// What a driver wraps a call in, only to make the body of a generator or a coroutine run.
#[derive(Clone, Copy)]
pub enum Wrapper {
    List,
    Slice,
    Run,
    Drain,
    /// Each of these two throws an exception in at the first `yield`.
    Interrupt,
    InterruptAsync,
}

impl Wrapper {
    const ALL: [Self; 6] = [Self::List, Self::Slice, Self::Run, Self::Drain, Self::Interrupt, Self::InterruptAsync];

    fn name(self) -> &'static str {
        match self {
            Self::List => "list",
            Self::Slice => "itertools.islice",
            Self::Run => "asyncio.run",
            Self::Drain => "drain",
            Self::Interrupt => "interrupt",
            Self::InterruptAsync => "interrupt_async",
        }
    }

    pub(super) fn is_named(name: &str) -> bool {
        Self::ALL.into_iter().any(|wrapper| wrapper.name() == usual_name(name))
    }

    /// `second` is the count that a slice takes, or the exception that is thrown.
    pub fn around(self, call: Value, second: Option<Value>) -> Value {
        let function = match self.name().split_once('.') {
            Some((module, name)) => Value::need(module).attribute(name),
            None if IDIOMS.is_helper(self.name()) => Value::need(self.name()),
            None => Value::variable(self.name()),
        };
        function.call(std::iter::once(call).chain(second))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::context::Origin;

    #[test]
    fn every_wrapper_is_seen_through_and_the_snippets_own_functions_are_not() {
        let unwrapped = |text: &str| Value::parse(text, Origin::Inferred).unwrapped().to_string();
        for wrapper in Wrapper::ALL {
            let wrapped = wrapper.around(Value::code("lines(3)"), None);
            assert_eq!(unwrapped(&wrapped.to_string()), "lines(3)", "{wrapped}");
        }
        assert_eq!(unwrapped("_asyncio.run(drain2(lines(3)))"), "lines(3)");
        assert_eq!(unwrapped("App().run(Stub())"), "App().run(Stub())");
    }
}
