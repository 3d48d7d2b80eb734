//! Our own snippets of Python with holes in them, which are easier to read than the trees that they stand for.

use std::cell::RefCell;
use std::collections::HashMap;

use super::parse::Parser;
use super::{Item, Origin, Value};

/// To the parser a hole is a variable that starts so, and has the same for each dot in the name of a module.
const HOLE: &str = "ǂ";

thread_local! {
    static PARSED: RefCell<HashMap<String, Item>> = RefCell::default();
}

impl Item {
    /// A statement in which `$0` to `$9` are the given values, and `${name}` is a module or one of the helpers. The
    /// template must be partex's own text: anything from outside goes in as a value.
    pub fn template(template: &str, values: &[Value]) -> Self {
        let filling = |value: &Value| {
            let hole = value.as_variable()?.strip_prefix(HOLE)?;
            Some(hole.parse().map_or_else(|_| Value::need(&hole.replace(HOLE, ".")), |at: usize| values[at].clone()))
        };
        PARSED.with_borrow_mut(|parsed| {
            if !parsed.contains_key(template) {
                parsed.insert(template.to_owned(), parse(template));
            }
            parsed[template].map(&mut |value| value.substituted(&filling))
        })
    }
}

impl Value {
    /// An expression, as [`Item::template`] has a statement.
    pub fn template(template: &str, values: &[Value]) -> Self {
        match Item::template(template, values) {
            Item::Call(value) => value,
            _ => panic!("the template {template:?} is not an expression"),
        }
    }

    pub fn code(template: &str) -> Self {
        Self::template(template, &[])
    }

    /// The template with this value for `$0`.
    pub fn within(self, template: &str) -> Self {
        Self::template(template, &[self])
    }
}

fn parse(template: &str) -> Item {
    let mut parts = template.split('$');
    let mut python = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (name, rest) = part.strip_prefix('{').and_then(|open| open.split_once('}')).unwrap_or(("", part));
        python.extend([HOLE, &name.replace('.', HOLE), rest]);
    }
    Parser::new(Origin::Inferred).statements(&python).pop().expect("a template has a statement")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holes_are_filled_with_values_and_never_with_their_text() {
        let values = [Value::from("${os} $1'\n"), Value::list(Vec::new())];
        let filled = Value::template("${os.path}.join($0, $1, $0)", &values);
        assert_eq!(filled.to_string(), r#"os.path.join("${os} $1'\n", [], "${os} $1'\n")"#);
        assert!(filled.children()[1].is(&values[0]));
    }

    #[test]
    fn a_stand_in_is_one_however_it_was_made() {
        let class = Value::variable("Order");
        let made = [Value::code("${Stub}()"), class.clone().within("$0.__new__($0)"), class.within("$0()")];
        assert_eq!(made.map(|value| value.origin()), [Origin::StandIn, Origin::StandIn, Origin::Inferred]);
    }
}
