//! The rules of `python.gbnf` that an answer may follow. Only those that the snippet could use are allowed.

use crate::analysis::{EntryPoint, Facts, Use};
use crate::context::{Brackets, Form, Value};
use crate::python::Literal;
use crate::values::{self, Kind, OpenEnd};

/// The name of a rule, which for a builtin type is that type's name.
pub type Rule = &'static str;

pub const ANY: [Rule; 12] =
    ["str", "list", "dict", "set", "tuple", "bytes", "int", "float", "true", "false", "none", "object"];

/// The rule that a value follows.
pub fn rule_of(value: &Value) -> Option<Rule> {
    Some(match value.form() {
        Form::Literal(Literal::None, _) => "none",
        Form::Literal(Literal::Bool(true), _) => "true",
        Form::Literal(Literal::Bool(false), _) => "false",
        Form::Literal(literal, _) => literal.type_name(),
        Form::Collection(Brackets::List, _) => "list",
        Form::Collection(Brackets::Tuple, _) => "tuple",
        Form::Collection(Brackets::Set, _) => "set",
        Form::Dict(_) => "dict",
        _ => return None,
    })
}

/// The rules for a value of one of these kinds at an open end.
pub fn rules_for(end: &OpenEnd, kinds: &[Kind]) -> Vec<Rule> {
    let decided = end.uses.iter().find_map(|usage| match usage {
        Use::Caught | Use::Raised => Some("error"),
        Use::Class | Use::Annotation => Some("class"),
        // A small model cannot count.
        Use::Unpacked(count @ 2..=4) => Some(["pair", "triple", "quadruple"][count - 2]),
        _ => None,
    });
    let is_unconstrained = !end.is_examined && kinds.contains(&Kind::Bool);
    let fits = |rule: &Rule| match *rule {
        "true" | "false" | "none" | "object" => is_unconstrained,
        builtin => kinds.iter().any(|kind| kind.class_name() == builtin),
    };
    decided.map_or_else(|| narrowed(&ANY, fits), |rule| vec![rule])
}

/// The rules less some, unless that would leave none.
pub fn without(rules: &[Rule], unwanted: &[Rule]) -> Vec<Rule> {
    narrowed(rules, |rule| !unwanted.contains(rule))
}

fn narrowed(rules: &[Rule], keeps: impl Fn(&Rule) -> bool) -> Vec<Rule> {
    let left: Vec<Rule> = rules.iter().copied().filter(keeps).collect();
    if left.is_empty() { rules.to_vec() } else { left }
}

/// An expression for a value that follows any of these rules.
pub fn one_of(rules: &[Rule]) -> String {
    format!("({})", rules.join(" | "))
}

/// An expression for just this text.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// An expression for the driver's call to an entry point, with any values for its arguments.
pub fn call(facts: &Facts, entry_point: &EntryPoint) -> String {
    const BLANK: &str = "…";
    let statement = values::driver_call(facts, entry_point, &Value::variable(BLANK)).to_string();
    statement.split(BLANK).map(quoted).collect::<Vec<_>>().join(" value ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::EntryPointId;
    use crate::values::plan::Plan;

    #[test]
    fn uses_narrow_the_first_answer() {
        let source = "print(a[1:])\nrange(b)\nc[0] = d - 1\n'x' + e\nx, y = f\nprint(g)";
        let ends = values::open_ends(&Plan::new(Facts::read(source).into()));
        let rules = |name| {
            let end = ends.iter().find(|it| it.path() == name).unwrap();
            rules_for(end, &end.accepted).join(" ")
        };
        let expected = ["str list tuple bytes", "int", "list dict", "int float", "str", "pair", &ANY.join(" ")];
        assert_eq!(["a", "b", "c", "d", "e", "f", "g"].map(rules), expected);
    }

    #[test]
    fn a_call_is_the_drivers_own_with_blanks_for_its_values() {
        let facts = Facts::read("async def send(to, text, retries=3):\n    pass");
        assert_eq!(
            call(&facts, &facts.entry_points[EntryPointId(0)]),
            r#""asyncio.run(send(to=" value ", text=" value "))""#
        );
    }
}
