//! Changes to the variables of a context that leave what it does as it is.

use super::{Context, Form, Item, Value};

/// A variable stays if its line would be longer without it.
const MAX_LINE: usize = 92;

impl Context {
    /// With another name for a variable, which must be free.
    pub fn renaming(&self, old: &str, new: &str) -> Self {
        let renamed = self.replacing(&self.uses_of(old).map(|it| (it, Value::variable(new))).collect::<Vec<_>>());
        renamed.filter_map(|_, item| match item {
            Item::Bind { value, .. } if item.name() == Some(old) => Some(Item::bind(new, value.clone())),
            _ => Some(item.clone()),
        })
    }

    /// Without the variables that are used once, where the line that uses them stays short.
    pub fn tightened(&self) -> Self {
        let long_lines = |it: &Self| it.items().filter(|(_, item)| item.to_string().len() > MAX_LINE).count();
        self.items().rev().filter_map(|(_, item)| item.name()).fold(self.clone(), |context, name| {
            context.inlining(name).filter(|it| long_lines(it) == 0 || context.is_constant(name)).unwrap_or(context)
        })
    }

    /// What runs code is moved only into the very next statement, and not under a `with`.
    fn inlining(&self, name: &str) -> Option<Self> {
        let mut rest = self.items().map(|(_, item)| item).skip_while(|item| item.name() != Some(name));
        let (Item::Bind { value, .. }, next) = (rest.next()?, rest.next()?) else { return None };
        let [only] = self.uses_of(name).collect::<Vec<_>>()[..] else { return None };
        let is_next = next.body().is_empty() && next.descendants().any(|it| it.is(only));
        let is_an_argument = |call: &Value| call.as_call().is_some_and(|it| it.1.iter().any(|it| it.value.is(only)));
        let is_bare = matches!(value.form(), Form::Code(_) | Form::Lambda(..) | Form::Choice(_));
        let needs_brackets = is_bare && !self.values().any(is_an_argument);
        let inlined =
            self.replacing(&[(only, if needs_brackets { value.clone().within("($0)") } else { value.clone() })]);
        (is_next || self.is_constant(name))
            .then(|| inlined.filter_map(|_, it| (it.name() != Some(name)).then(|| it.clone())))
    }

    /// Whether it is bound to constants alone, and few enough to read at a glance.
    fn is_constant(&self, name: &str) -> bool {
        let is_data = |value: &Value| matches!(value.form(), Form::Literal(..) | Form::Collection(..) | Form::Dict(_));
        let mut bindings = self.items().filter(|(_, item)| item.name() == Some(name));
        bindings.all(|(_, item)| item.descendants().all(is_data) && item.to_string().len() <= MAX_LINE / 2)
    }

    fn uses_of(&self, name: &str) -> impl Iterator<Item = &Value> {
        self.values().filter(move |value| value.as_variable() == Some(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tightened(driver: &str) -> String {
        Context::of("", driver).tightened().driver().to_owned()
    }

    #[test]
    fn a_value_is_inlined_only_where_it_runs_once_and_in_the_same_order() {
        assert_eq!(tightened("a = Cart()\nb = Line()\na.add(b)"), "Cart().add(Line())\n");
        assert_eq!(tightened("a = [1]\nreset()\nadd(a)"), "reset()\nadd([1])\n");
        for driver in ["a = Cart()\na.add(a)\n", "a = Cart()\nreset()\na.add(1)\n", "a = Cart()\nwith b: a.add(1)\n"] {
            assert_eq!(tightened(driver), driver);
        }
    }

    #[test]
    fn an_operation_gets_the_brackets_that_it_needs() {
        assert_eq!(tightened("a = b < c\nassert a is True"), "assert (b < c) is True\n");
        assert_eq!(tightened("a = b + c\nstr(a)"), "str(b + c)\n");
    }

    #[test]
    fn a_variable_is_renamed_where_it_is_bound_and_where_it_is_used() {
        let renamed = Context::of("", "a = f()\na.b = 1\ng(a, a=2)").renaming("a", "cart");
        assert_eq!(renamed.driver(), "cart = f()\ncart.b = 1\ng(cart, a=2)\n");
    }
}
