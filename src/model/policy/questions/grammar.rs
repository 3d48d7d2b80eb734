//! The grammar of an answer, from its [`Shape`].
//!
//! Every repetition has a bound, so an answer always comes to its end, and no limit on tokens has to cut it off.

use std::collections::BTreeSet;

use crate::analysis::{EntryPoint, Facts};
use crate::context::Value;
use crate::model::policy::PYTHON_GRAMMAR;
use crate::python::Literal;
use crate::values::{self, Kind, Rest, Shape, Text};

/// In characters. A text of this length is one that ran on until the grammar stopped it.
pub const LONGEST_TEXT: usize = 120;
/// How many elements may follow those that a collection must have: of plain ones, and of others.
const MORE_SCALARS: usize = 4;
const MORE_STRUCTURES: usize = 1;
const MORE_PARTS: usize = 7;
const MORE_LINES: usize = 4;
/// What ends the content of a file.
pub const FENCE: &str = "```";

#[derive(Clone, Default)]
pub struct Pattern {
    /// What every answer starts with. The prompt ends with that, since a small model answers best inside a literal.
    opening: String,
    /// GBNF for what follows, and the rules of its own that this names.
    rest: String,
    rules: BTreeSet<String>,
}

impl Pattern {
    pub fn text(text: &str) -> Self {
        Self { opening: text.to_owned(), ..Self::default() }
    }

    pub fn gbnf(expression: &str) -> Self {
        Self { rest: expression.to_owned(), ..Self::default() }
    }

    pub fn then(mut self, next: Self) -> Self {
        if self.rest.is_empty() {
            self.opening += &next.opening;
            self.rest = next.rest;
        } else {
            self.rest = format!("{} {}", self.rest, next.expression());
        }
        self.rules.extend(next.rules);
        self
    }

    pub fn one_of(mut choices: Vec<Self>) -> Self {
        if choices.len() == 1 {
            return choices.remove(0);
        }
        let rest = format!("({})", choices.iter().map(Self::expression).collect::<Vec<_>>().join(" | "));
        Self { rest, rules: choices.into_iter().flat_map(|it| it.rules).collect(), ..Self::default() }
    }

    fn between(self, open: &str, close: &str) -> Self {
        Self::text(open).then(self).then(Self::text(close))
    }

    /// These in turn, and then up to so many `more` like the last.
    pub fn listing(items: Vec<Self>, separator: &str, more: usize) -> Self {
        let again = items.last().filter(|_| more > 0).map(|last| Self::text(separator).then(last.clone()));
        let again = again.map(|it| Self::gbnf(&format!("({}){{0,{more}}}", it.expression())));
        let listed = items.into_iter().reduce(|all, item| all.then(Self::text(separator)).then(item));
        again.into_iter().fold(listed.unwrap_or_default(), Self::then)
    }

    fn expression(&self) -> String {
        match (self.opening.as_str(), self.rest.as_str()) {
            ("", rest) if !rest.is_empty() => rest.to_owned(),
            (opening, rest) => format!("{} {rest}", quoted(opening)).trim_end().to_owned(),
        }
    }

    /// The opening, and the grammar of the reply to a prompt that ends with it. A space goes with the word after it, as
    /// it does in a model's tokens.
    pub fn split(&self) -> (&str, String) {
        let opening = self.opening.trim_end_matches(' ');
        let reply = Self { opening: self.opening[opening.len()..].to_owned(), ..self.clone() };
        let rules: String = self.rules.iter().map(|rule| format!("{rule}\n")).collect();
        (opening, format!("root ::= {}\n{rules}{PYTHON_GRAMMAR}", reply.expression()))
    }
}

/// An expression of GBNF for just this text.
pub fn quoted(text: &str) -> String {
    let escape = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        _ if letter.is_ascii_control() => format!("\\x{:02x}", letter as u8),
        _ => letter.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// A value as Python has it.
pub fn value(shape: &Shape) -> Pattern {
    let element = |shape: &Shape| if *shape == Shape::Any { Pattern::gbnf("scalar") } else { value(shape) };
    let more = |last: &Shape| if is_a_scalar(last) { MORE_SCALARS } else { MORE_STRUCTURES };
    let entry = |key: Pattern, shape| key.then(Pattern::text(": ")).then(element(shape));
    match shape {
        Shape::Any | Shape::OneOf(_) => Pattern::one_of(shape.choices().iter().map(value).collect()),
        Shape::Constant(constant) => Pattern::text(&spelled(constant)),
        Shape::Int => Pattern::gbnf("int"),
        Shape::Float => Pattern::gbnf("number"),
        Shape::Text(text) => Setting::IN_QUOTES.whole(text).between("\"", "\""),
        Shape::Bytes(text) => Setting::IN_QUOTES.whole(text).between("b\"", "\""),
        Shape::Sequence { kind, items, is_open } => {
            let more = items.last().filter(|_| *is_open).map_or(0, more);
            // `(a,)` is rare, and a model that is not allowed its `)` goes on for as long as it may.
            let second = items.iter().filter(|_| *kind == Kind::Tuple && items.len() == 1 && *is_open);
            let items: Vec<Pattern> = items.iter().chain(second).map(element).collect();
            let (is_single, listed) = (items.len() == 1, Pattern::listing(items, ", ", more));
            match kind {
                Kind::Tuple => listed.between("(", if is_single { ",)" } else { ")" }),
                Kind::Set => listed.between("{", "}"),
                _ => listed.between("[", "]"),
            }
        }
        Shape::Record(fields) => {
            let entries = fields.iter().map(|(key, field)| entry(Pattern::text(&spelled(key)), field));
            Pattern::listing(entries.collect(), ", ", 0).between("{", "}")
        }
        Shape::Mapping(pair) => {
            // A model that wants a line break after `{` would otherwise put it in the first key.
            let key = if pair[0] == Shape::Text(Text::Free) {
                Pattern::gbnf("key").between("\"", "\"")
            } else {
                value(&pair[0])
            };
            Pattern::listing(vec![entry(key, &pair[1])], ", ", MORE_STRUCTURES + 1).between("{", "}")
        }
        Shape::Class => Pattern::gbnf("class"),
        Shape::Error => Pattern::gbnf("error"),
        Shape::Json { data, .. } => value(data),
        Shape::Lines { lines, is_open } => {
            let lines = lines.iter().map(|line| Setting::IN_A_FILE.whole(line)).collect();
            Pattern::listing(lines, "\n", if *is_open { MORE_LINES } else { 0 }).between("", &format!("\n{FENCE}"))
        }
    }
}

fn is_a_scalar(shape: &Shape) -> bool {
    matches!(shape, Shape::Any | Shape::Int | Shape::Float | Shape::Text(_) | Shape::Bytes(_))
}

/// In double quotes, as all the texts of an answer are.
fn spelled(constant: &Literal) -> String {
    if let Literal::Str(text) = constant {
        serde_json::Value::from(text.as_str()).to_string()
    } else {
        constant.to_string()
    }
}

/// Where a text stands, and the separators that it must not run into.
#[derive(Clone)]
struct Setting {
    is_quoted: bool,
    stops: Vec<char>,
}

impl Setting {
    const IN_QUOTES: Self = Self { is_quoted: true, stops: Vec::new() };
    const IN_A_FILE: Self = Self { is_quoted: false, stops: Vec::new() };

    fn whole(&self, text: &Text) -> Pattern {
        if *text == Text::Free { self.free(1) } else { self.part(text) }
    }

    fn part(&self, text: &Text) -> Pattern {
        let padding = if self.stops.contains(&',') { "\" \"? " } else { "" };
        match text {
            Text::Free => self.free(0),
            Text::Fixed(fixed) => Pattern::text(&self.escaped(fixed)),
            Text::Integer => Pattern::gbnf(&format!("{padding}numeral")),
            Text::Decimal => Pattern::gbnf(&format!("{padding}numeral fraction?")),
            Text::Joined { separator, parts, rest } => {
                let stop = separator.parse().ok().filter(char::is_ascii);
                let inside = Self { stops: self.stops.iter().copied().chain(stop).collect(), ..*self };
                let takes_the_rest =
                    |at: usize, part| at + 1 == parts.len() && *rest == Rest::InTheLast && !is_a_number(part);
                let parts = parts
                    .iter()
                    .enumerate()
                    .map(|(at, it)| if takes_the_rest(at, it) { self } else { &inside }.part(it));
                let more = if *rest == Rest::MoreParts { MORE_PARTS } else { 0 };
                Pattern::listing(parts.collect(), &self.escaped(separator), more)
            }
        }
    }

    /// It has a rule of its own, since llama.cpp writes out each repetition, and refuses a grammar with too many.
    fn free(&self, least: usize) -> Pattern {
        let stops: Vec<String> = self.stops.iter().map(|&stop| format!("{:02x}", stop as u8)).collect();
        let (name, stops) = (stops.concat(), stops.iter().map(|code| format!("\\x{code}")).collect::<String>());
        let (name, letter) = match self.is_quoted {
            true => (format!("quoted{least}x{name}"), format!(r#"([^"\\\x00-\x1f{stops}] | escape)"#)),
            false => (format!("bare{least}x{name}"), format!(r"[^`\x00-\x08\x0a-\x1f{stops}]")),
        };
        Pattern { rules: [format!("{name} ::= {letter}{{{least},{LONGEST_TEXT}}}")].into(), ..Pattern::gbnf(&name) }
    }

    fn escaped(&self, text: &str) -> String {
        let literal = spelled(&text.into());
        if self.is_quoted { literal[1..literal.len() - 1].to_owned() } else { text.to_owned() }
    }
}

fn is_a_number(text: &Text) -> bool {
    matches!(text, Text::Integer | Text::Decimal)
}

/// The driver's call to an entry point, with any values for its arguments.
pub fn call(facts: &Facts, entry_point: &EntryPoint) -> Pattern {
    const BLANK: &str = "…";
    let statement = values::driver_call(facts, entry_point, &Value::variable(BLANK)).to_string();
    let with_a_value = |all: Pattern, text| all.then(value(&Shape::Any)).then(text);
    statement.split(BLANK).map(Pattern::text).reduce(with_a_value).unwrap_or_default()
}
