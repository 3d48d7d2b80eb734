//! A context in one line, for a person to read.

use std::collections::BTreeSet;

use super::{Context, Item, RECEIVER, Section, Value};

/// A value that is longer keeps its variable.
const MAX_INLINED: usize = 60;
/// A longer line loses its detail.
const MAX_LINE: usize = 100;

impl Context {
    /// `shipping(30)`, `fee(3) where rate = 2`, or without a call just `rate = 2`. What is left out is marked with `…`.
    ///
    /// `words` are the identifiers and strings of the code that it is for.
    pub fn in_one_line(&self, words: &BTreeSet<&str>) -> String {
        let names = self.items().rev().filter_map(|(_, item)| item.name());
        let context = names
            .filter(|name| !words.contains(name))
            .fold(self.clone(), |context, name| inlined(&context, name).unwrap_or(context));
        let (mut calls, mut given) = (Vec::new(), Vec::new());
        for (section, item) in context.items() {
            match item {
                Item::Call(_) if section == Section::Driver => calls.push(flattened(item)),
                Item::Raw { .. } if section == Section::Driver && item.binds().is_empty() => {
                    calls.push(flattened(item))
                }
                Item::Import(_) => {}
                // That a module or a function is made up goes without saying, unless it gives something.
                Item::Class(_) | Item::Function { .. } if !item.name().is_some_and(|it| words.contains(it)) => {}
                Item::Class(_) | Item::Bind { .. } if is_scenery(item) => {}
                _ => given.push((flattened(item), item.descendants().any(Value::is_stand_in))),
            }
        }
        let line = |given: &[String]| match (calls.join("; "), given.join(", ")) {
            (only, none) | (none, only) if none.is_empty() => only,
            (calls, given) => format!("{calls} where {given}"),
        };
        let with_stand_ins_to = |depth| {
            let each =
                given.iter().map(|(text, is_made_up)| folded(text, if *is_made_up { depth } else { usize::MAX }));
            line(&Vec::from_iter(each))
        };
        let mut plain =
            Vec::from_iter(given.iter().filter(|(_, is_made_up)| !is_made_up).map(|(text, _)| text.clone()));
        plain.extend((plain.len() < given.len()).then(|| "…".to_owned()));
        let without = if calls.is_empty() { with_stand_ins_to(0) } else { line(&plain) };
        let mut forms = [usize::MAX, 2, 1, 0].map(with_stand_ins_to).into_iter().chain([folded(&without, 2)]);
        forms.find(|it| it.chars().count() <= MAX_LINE).unwrap_or_else(|| folded(&without, 1))
    }
}

/// With `…` for all that is inside more than `most` brackets: `f(Stub(…))` for 1.
fn folded(line: &str, most: usize) -> String {
    let (mut kept, mut depth, mut quote, mut is_escaped) = (String::new(), 0_usize, None, false);
    for character in line.chars() {
        let before = depth;
        match (quote, character) {
            _ if is_escaped => {}
            (Some(open), _) if open == character => quote = None,
            (None, '\'' | '"') => quote = Some(character),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_escaped = !is_escaped && character == '\\';
        if before.min(depth) <= most {
            kept.push(character);
        } else if !kept.ends_with('…') {
            kept.push('…');
        }
    }
    kept
}

/// With the value of a variable in the one place that uses it, if that stays readable.
fn inlined(context: &Context, name: &str) -> Option<Context> {
    let mut bindings = context.items().map(|(_, item)| item).filter(|item| item.name() == Some(name));
    let (Some(Item::Bind { value, .. }), None) = (bindings.next(), bindings.next()) else { return None };
    let [only] = Vec::from_iter(context.values().filter(|it| it.as_variable() == Some(name)))[..] else { return None };
    let is_argument = |call: &Value| call.as_call().is_some_and(|(_, all)| all.iter().any(|it| it.value.is(only)));
    let needs_no_brackets =
        value.as_call().is_some() || value.constant().is_some() || context.values().any(is_argument);
    let replaced = (needs_no_brackets && value.to_string().len() <= MAX_INLINED)
        .then(|| context.replacing(&[(only, value.clone())]))?;
    Some(replaced.filter_map(|_, item| (item.name() != Some(name)).then(|| item.clone())))
}

/// Whether it only lets the code load: `sys.modules['db'] = Stub()`, `__package__ = 'shop'`, an empty class.
fn is_scenery(item: &Item) -> bool {
    match item {
        Item::Bind { target, .. } => {
            ["sys.modules[", "__package__"].iter().any(|it| target.to_string().starts_with(it))
        }
        _ => item.values().iter().all(|value| value.as_variable().is_some()),
    }
}

fn flattened(item: &Item) -> String {
    let text = Vec::from_iter(item.to_string().lines().map(|line| line.trim().to_owned())).join(" ");
    // `if not path.exists(): path.write_text('a')` is careful only for the sake of those who run it themselves.
    let text = text.split_once(".exists(): ").filter(|_| text.starts_with("if not ")).map_or(&*text, |(_, rest)| rest);
    text.replace(RECEIVER, "self").replace("lambda *_, **__:", "lambda:").replace("lambda *_:", "lambda:")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn example(prefix: &str, driver: &str) -> String {
        Context::of(prefix, driver).in_one_line(&BTreeSet::from(["rate", "fee"]))
    }

    #[test]
    fn values_go_into_the_call_unless_the_code_knows_them_by_name() {
        assert_eq!(example("import sys\nsys.modules['db'] = Stub()", "items = [1]\nfee(items)"), "fee([1])");
        assert_eq!(example("rate = 2", "fee(3)"), "fee(3) where rate = 2");
        assert_eq!(example("rate = 2", ""), "rate = 2");
    }

    #[test]
    fn a_long_line_loses_what_is_nested() {
        let long = "Stub(first=Stub(name='a name (long)', tags=['x', 'y']), second=Stub(name='another name, which is longer'))";
        assert_eq!(
            example(&format!("rate = {long}"), "fee(3)"),
            "fee(3) where rate = Stub(first=Stub(…), second=Stub(…))"
        );
        assert_eq!(example("", &format!("fee({long}, 3)")), "fee(Stub(first=Stub(…), second=Stub(…)), 3)");
    }

    #[test]
    fn an_object_that_is_used_twice_keeps_its_name() {
        let driver = "_instance = Cart()\n_instance.items = []\n_instance.total()";
        assert_eq!(example("", driver), "self.total() where self = Cart(), self.items = []");
    }
}
