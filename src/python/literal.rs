//! Constants, read from source and written back as Python.

use std::fmt::{self, Display, Write};
use std::hash::{Hash, Hasher};

use super::{Node, Tree};

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    None,
    Bool(bool),
    Int(i64),
    /// Always finite, since Python has no literal for the others.
    Float(f64),
    Str(String),
    Bytes(Vec<u8>),
    Tuple(Vec<Literal>),
    List(Vec<Literal>),
}

impl Eq for Literal {}

impl Hash for Literal {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Int(number) => number.hash(state),
            Self::Str(text) => text.hash(state),
            _ => {}
        }
    }
}

impl From<&str> for Literal {
    fn from(text: &str) -> Self {
        Self::Str(text.to_owned())
    }
}

impl Literal {
    /// Reads a `repr`.
    pub fn parse(text: &str) -> Option<Self> {
        Self::of(Tree::parse(text).expression()?)
    }

    pub fn of(node: Node) -> Option<Self> {
        let items = || node.children().into_iter().map(Self::of).collect::<Option<Vec<_>>>();
        match node.kind() {
            "none" => Some(Self::None),
            "true" => Some(Self::Bool(true)),
            "false" => Some(Self::Bool(false)),
            "integer" => integer(&node.text().replace('_', "").to_lowercase()).map(Self::Int),
            "float" => node.text().replace('_', "").parse().ok().filter(|n: &f64| n.is_finite()).map(Self::Float),
            "string" => string(node),
            "tuple" => items().map(Self::Tuple),
            "list" => items().map(Self::List),
            "concatenated_string" => items()?.into_iter().map(Some).reduce(|all, next| all?.concatenate(&next?))?,
            "unary_operator" if node.text_of("operator") == "-" => match Self::of(node.field("argument")?)? {
                Self::Int(number) => number.checked_neg().map(Self::Int),
                Self::Float(number) => Some(Self::Float(-number)),
                _ => None,
            },
            _ => None,
        }
    }

    /// An `int` where the number is whole.
    pub fn from_number(number: f64) -> Self {
        match number {
            _ if !number.is_finite() => Self::Int(0),
            _ if number.fract() == 0.0 && number.abs() < 1e15 => Self::Int(number as i64),
            _ => Self::Float(number),
        }
    }

    pub fn concatenate(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            (Self::Str(left), Self::Str(right)) => Some(Self::Str(format!("{left}{right}"))),
            (Self::Bytes(left), Self::Bytes(right)) => Some(Self::Bytes([&left[..], right].concat())),
            _ => None,
        }
    }

    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(number as f64),
            Self::Float(number) => Some(number),
            _ => None,
        }
    }

    /// The characters of a `str`, or of `bytes` taken as Latin-1.
    pub fn text(&self) -> Option<String> {
        match self {
            Self::Str(text) => Some(text.clone()),
            Self::Bytes(bytes) => Some(bytes.iter().copied().map(char::from).collect()),
            _ => None,
        }
    }

    /// The inverse of [`Self::text`] for `bytes`.
    pub fn latin1(text: &str) -> Self {
        Self::Bytes(text.chars().map(|letter| u8::try_from(letter).unwrap_or(b'?')).collect())
    }

    pub fn length(&self) -> Option<usize> {
        match self {
            Self::Tuple(items) | Self::List(items) => Some(items.len()),
            _ => self.text().map(|text| text.chars().count()),
        }
    }

    pub fn is_truthy(&self) -> bool {
        !matches!(self, Self::None | Self::Bool(false)) && self.number() != Some(0.0) && self.length() != Some(0)
    }

    pub fn is_hashable(&self) -> bool {
        match self {
            Self::List(_) => false,
            Self::Tuple(items) => items.iter().all(Self::is_hashable),
            _ => true,
        }
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::None => "None",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Float(_) => "float",
            Self::Str(_) => "str",
            Self::Bytes(_) => "bytes",
            Self::Tuple(_) => "tuple",
            Self::List(_) => "list",
        }
    }
}

impl Display for Literal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let joined = |items: &[Self]| items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Self::None => out.write_str("None"),
            Self::Bool(truth) => out.write_str(if *truth { "True" } else { "False" }),
            Self::Int(number) => write!(out, "{number}"),
            Self::Float(number) => write!(out, "{number:?}"),
            Self::Str(text) => quote(out, text, true),
            Self::Bytes(_) => out.write_char('b').and_then(|()| quote(out, &self.text().unwrap_or_default(), false)),
            Self::Tuple(items) if items.len() == 1 => write!(out, "({},)", items[0]),
            Self::Tuple(items) => write!(out, "({})", joined(items)),
            Self::List(items) => write!(out, "[{}]", joined(items)),
        }
    }
}

/// Escapes all that is not plainly visible, so that no text can end the string or hide from its reader.
fn quote(out: &mut fmt::Formatter, text: &str, unicode: bool) -> fmt::Result {
    let mark = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    out.write_char(mark)?;
    for letter in text.chars() {
        match letter {
            '\n' => out.write_str("\\n"),
            '\r' => out.write_str("\\r"),
            '\t' => out.write_str("\\t"),
            _ if letter == '\\' || letter == mark => write!(out, "\\{letter}"),
            ' '..='~' => out.write_char(letter),
            _ if unicode && letter.is_alphanumeric() => out.write_char(letter),
            '\0'..='\u{ff}' => write!(out, "\\x{:02x}", letter as u32),
            '\u{100}'..='\u{ffff}' => write!(out, "\\u{:04x}", letter as u32),
            _ => write!(out, "\\U{:08x}", letter as u32),
        }?;
    }
    out.write_char(mark)
}

fn integer(digits: &str) -> Option<i64> {
    match digits.split_at_checked(2) {
        Some(("0x", rest)) => i64::from_str_radix(rest, 16).ok(),
        Some(("0o", rest)) => i64::from_str_radix(rest, 8).ok(),
        Some(("0b", rest)) => i64::from_str_radix(rest, 2).ok(),
        _ => digits.parse().ok(),
    }
}

fn string(node: Node) -> Option<Literal> {
    let whole = node.text();
    let (flags, quoted) = whole.split_at(whole.find(['\'', '"'])?);
    let flags = flags.to_lowercase();
    let fence = if quoted.len() >= 6 && (quoted.starts_with("'''") || quoted.starts_with("\"\"\"")) { 3 } else { 1 };
    let inside = quoted.get(fence..quoted.len().checked_sub(fence)?)?;
    if flags.contains('f') && inside.contains(['{', '}']) {
        return None;
    }
    let bytes = flags.contains('b');
    let text = if flags.contains('r') { inside.to_owned() } else { unescape(inside, !bytes)? };
    Some(if bytes { Literal::latin1(&text) } else { Literal::Str(text) })
}

fn unescape(mut rest: &str, unicode: bool) -> Option<String> {
    let mut text = String::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        text.push_str(plain);
        let code = |digits: &str, radix| u32::from_str_radix(digits, radix).ok().and_then(char::from_u32);
        let hex = |width: usize| Some((code(escape.get(1..=width)?, 16), width + 1)).filter(|(got, _)| got.is_some());
        let (letter, used) = match escape.chars().next()? {
            '\n' => (None, 1),
            'x' => hex(2)?,
            'u' if unicode => hex(4)?,
            'U' if unicode => hex(8)?,
            'N' if unicode => return None,
            '0'..='7' => {
                let width = escape.chars().take(3).take_while(|digit| digit.is_digit(8)).count();
                (code(&escape[..width], 8), width)
            }
            short => match "\\'\"abfnrtv".find(short) {
                Some(index) => (Some(char::from(b"\\'\"\x07\x08\x0c\n\r\t\x0b"[index])), 1),
                None => (Some('\\'), 0),
            },
        };
        text.extend(letter);
        rest = &escape[used..];
    }
    Some(text + rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_python_would() {
        let cases = [
            (r"'a\x41\101\u00e9\d'", Literal::from("aAAé\\d")),
            (r"r'C:\new'", Literal::from("C:\\new")),
            ("'a' \"\"\"b\"\"\"", Literal::from("ab")),
            (r"b'\xff\u'", Literal::Bytes(b"\xff\\u".to_vec())),
            ("(-0x1_0, 1e3)", Literal::Tuple(vec![Literal::Int(-16), Literal::Float(1000.0)])),
        ];
        for (source, expected) in cases {
            assert_eq!(Literal::parse(source), Some(expected), "{source}");
        }
    }

    #[test]
    fn declines_what_is_not_constant() {
        for source in ["f'{x}'", "[1, x]", "1e999", "3j", "99999999999999999999", "'open", ""] {
            assert_eq!(Literal::parse(source), None, "{source}");
        }
    }
}
