//! The one way from items and values to Python. Long lines are broken as a formatter would.

use std::fmt::{self, Display};

use super::value::Definition;
use super::{Argument, Brackets, Class, Form, Import, Item, Passing, Piece, Value};

const WIDTH: usize = 100;
/// Deeper than this, more lines make nothing clearer.
const MAX_INDENT: usize = 24;
/// Nor do they for brackets that hold less than this.
const MIN_BROKEN: usize = WIDTH / 4;

pub(super) fn statements(items: &[Item]) -> String {
    let mut printer = Printer { python: String::new(), breaks_lines: true };
    for item in items {
        printer.item(item);
        printer.text("\n");
    }
    printer.python
}

/// With no line broken.
impl Display for Item {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut printer = Printer::default();
        printer.item(self);
        out.write_str(&printer.python)
    }
}

/// With no line broken. What needs a definition goes by its name.
impl Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut printer = Printer::default();
        printer.value(self);
        out.write_str(&printer.python)
    }
}

#[derive(Default)]
struct Printer {
    python: String,
    breaks_lines: bool,
}

impl Printer {
    fn text(&mut self, text: &str) {
        self.python.push_str(text);
    }

    fn item(&mut self, item: &Item) {
        match item {
            Item::Import(import) => self.import(import),
            Item::Bind { target, value } => {
                self.value(target);
                self.text(" = ");
                self.value(value);
            }
            Item::Class(class) => self.class(class),
            Item::Function { code, .. } | Item::Call(code) | Item::Raw { code, .. } => self.value(code),
        }
    }

    fn import(&mut self, Import { from, names }: &Import) {
        self.python.extend(from.iter().flat_map(|module| ["from ", module, " "]));
        self.text("import ");
        self.separated(names, |printer, (name, alias)| {
            printer.text(name);
            printer.python.extend(alias.iter().flat_map(|alias| [" as ", alias]));
        });
    }

    fn class(&mut self, Class { name, bases, members, indent }: &Class) {
        self.python.extend(["class ", name]);
        if !bases.is_empty() {
            self.bracketed(["(", ")"], bases, Self::argument);
        }
        self.text(if members.is_empty() { ": pass" } else { ":" });
        for member in members {
            self.python.extend(["\n", indent]);
            self.item(member);
        }
    }

    fn value(&mut self, value: &Value) {
        match value.form() {
            Form::Literal(literal, None) => self.text(&literal.to_string()),
            Form::Literal(_, Some(text))
            | Form::Name(text)
            | Form::Unparsed(text)
            | Form::Pending(Definition::Need(text)) => self.text(text),
            Form::Pending(_) => self.text(value.preferred_name().unwrap_or_default()),
            Form::Attribute(owner, name) => {
                self.value(owner);
                self.python.extend([".", name]);
            }
            Form::Subscript(owner, key) => {
                self.value(owner);
                self.bracketed(["[", "]"], std::slice::from_ref(key), Self::value);
            }
            Form::Collection(Brackets::List, items) => self.bracketed(["[", "]"], items, Self::value),
            Form::Collection(Brackets::Set, items) if items.is_empty() => self.text("set()"),
            Form::Collection(Brackets::Set, items) => self.enclosed(["{", "}"], items, Self::value),
            Form::Collection(Brackets::Tuple, items) => {
                self.bracketed(["(", if items.len() == 1 { ",)" } else { ")" }], items, Self::value);
            }
            Form::Dict(pairs) => self.bracketed(["{", "}"], pairs, |printer, (key, value)| {
                printer.value(key);
                printer.text(": ");
                printer.value(value);
            }),
            Form::Call(callee, arguments) => {
                self.value(callee);
                self.bracketed(["(", ")"], arguments, Self::argument);
            }
            Form::Lambda(parameters, body) => {
                self.text(if parameters.is_empty() { "lambda" } else { "lambda " });
                self.pieces(parameters);
                self.text(": ");
                self.value(body);
            }
            Form::Choice([then, condition, otherwise]) => {
                self.value(then);
                self.text(" if ");
                self.value(condition);
                self.text(" else ");
                self.value(otherwise);
            }
            Form::Format(pieces) => self.unbroken(|printer| printer.pieces(pieces)),
            Form::Code(pieces) => self.pieces(pieces),
        }
    }

    fn argument(&mut self, Argument { passing, value }: &Argument) {
        match passing {
            Passing::Positional => {}
            Passing::Keyword(name) => self.python.extend([name, "="]),
            Passing::Sequence => self.text("*"),
            Passing::Mapping => self.text("**"),
        }
        self.value(value);
    }

    fn pieces(&mut self, pieces: &[Piece]) {
        for piece in pieces {
            match piece {
                Piece::Text(text) => self.text(text),
                Piece::Value(value) => self.value(value),
                Piece::Item(item) => self.item(item),
            }
        }
    }

    /// The elements on one line if they fit there, and otherwise each on its own.
    fn bracketed<T>(&mut self, brackets: [&str; 2], elements: &[T], print: fn(&mut Self, &T)) {
        if !self.breaks_lines || elements.len() < 2 {
            return self.enclosed(brackets, elements, print);
        }
        let start = self.python.len();
        let line = self.python.rfind('\n').map_or(0, |end| end + 1);
        let indent = self.python[line..].len() - self.python[line..].trim_start().len();
        self.unbroken(|printer| printer.enclosed(brackets, elements, print));
        if self.python.len() - line <= WIDTH || self.python.len() - start <= MIN_BROKEN || indent >= MAX_INDENT {
            return;
        }
        self.python.truncate(start);
        self.text(brackets[0]);
        for element in elements {
            self.text(&format!("\n{:indent$}    ", ""));
            print(self, element);
            self.text(",");
        }
        self.text(&format!("\n{:indent$}{}", "", brackets[1]));
    }

    fn enclosed<T>(&mut self, [open, close]: [&str; 2], elements: &[T], print: fn(&mut Self, &T)) {
        self.text(open);
        self.separated(elements, print);
        self.text(close);
    }

    fn separated<T>(&mut self, elements: &[T], print: fn(&mut Self, &T)) {
        for (index, element) in elements.iter().enumerate() {
            self.text(if index == 0 { "" } else { ", " });
            print(self, element);
        }
    }

    fn unbroken(&mut self, print: impl FnOnce(&mut Self)) {
        let before = std::mem::replace(&mut self.breaks_lines, false);
        print(self);
        self.breaks_lines = before;
    }
}

#[cfg(test)]
mod tests {
    use crate::context::Context;

    #[test]
    fn only_long_lines_break() {
        let long = "x".repeat(90);
        let prefix = format!("a = Stub(b=1, c=2)\nclass A:\n    d = Stub(e='{long}', f=Stub(g=1, h=2))\n");
        let expected = format!(
            "a = Stub(b=1, c=2)\nclass A:\n    d = Stub(\n        e='{long}',\n        f=Stub(g=1, h=2),\n    )\n"
        );
        assert_eq!(Context::of(&prefix, "").prefix(), expected);
        assert_eq!(Context::of(&expected, "").prefix(), expected);
    }
}
