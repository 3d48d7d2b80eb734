//! Tells code from strings and comments in text that no parser accepts yet.

use std::ops::Range;

pub const CLAUSES: [&str; 4] = ["elif", "else", "except", "finally"];
/// The words that begin a compound statement, or a clause of one.
pub const COMPOUND: [&str; 12] =
    ["if", "elif", "else", "for", "while", "try", "except", "finally", "with", "def", "class", "async"];

/// Where a line begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Begins {
    Afresh,
    /// Inside brackets, or after a backslash.
    InStatement,
    InString,
}

pub struct Scan<'a> {
    pub source: &'a str,
    /// The source byte for byte, with `_` for what is inside strings and spaces for comments.
    pub code: String,
    begins: Vec<Begins>,
}

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub number: u32,
    /// The offset of its first byte.
    pub start: usize,
    pub text: &'a str,
    pub code: &'a str,
    pub begins: Begins,
}

/// A logical line, from its first token to its last.
#[derive(Clone)]
pub struct Statement<'a> {
    pub line: u32,
    pub margin: &'a str,
    pub bytes: Range<usize>,
    pub code: &'a str,
}

/// Bytes of the source, and what to put in their place.
pub type Edit = (Range<usize>, String);

/// What the scanner is inside.
#[derive(Clone, Copy)]
enum Frame {
    String {
        quotes: &'static [u8],
        formatted: bool,
    },
    /// The braces of an f-string, where another string may begin.
    Field,
}

impl<'a> Scan<'a> {
    pub fn new(source: &'a str) -> Self {
        let bytes = source.as_bytes();
        let (mut code, mut begins) = (Vec::with_capacity(bytes.len()), vec![Begins::Afresh]);
        let (mut frames, mut brackets) = (Vec::new(), 0_usize);
        while let rest @ [byte, ..] = &bytes[code.len()..] {
            let was_in_string = !frames.is_empty();
            let length = match (frames.last().copied(), byte) {
                (_, b'\n' | b'\\') if rest.starts_with(b"\n") || rest.starts_with(b"\\\n") => {
                    let joined = *byte == b'\\';
                    // A short string that is never closed must not swallow the lines after it.
                    if !joined && matches!(frames.first(), Some(Frame::String { quotes: [_], .. })) {
                        frames.clear();
                    }
                    code.extend_from_slice(&rest[..1 + usize::from(joined)]);
                    begins.push(match (frames.is_empty(), brackets > 0 || joined) {
                        (false, _) => Begins::InString,
                        (true, true) => Begins::InStatement,
                        (true, false) => Begins::Afresh,
                    });
                    continue;
                }
                (None, b'#') => {
                    code.resize(code.len() + rest.iter().take_while(|&&it| it != b'\n').count(), b' ');
                    continue;
                }
                (None | Some(Frame::Field), b'\'' | b'"') => {
                    let quotes =
                        [&b"'''"[..], b"\"\"\"", b"'"].into_iter().find(|it| rest.starts_with(it)).unwrap_or(b"\"");
                    frames.push(Frame::String { quotes, formatted: is_formatted(&bytes[..code.len()]) });
                    quotes.len()
                }
                (None, _) => {
                    brackets =
                        (brackets + usize::from(b"([{".contains(byte))).saturating_sub(b")]}".contains(byte).into());
                    1
                }
                (Some(Frame::String { quotes, .. }), _) if rest.starts_with(quotes) => {
                    frames.pop();
                    quotes.len()
                }
                (Some(Frame::String { .. }), b'\\') if !rest.starts_with(b"\\{") => rest.len().min(2),
                (Some(Frame::String { .. }), b'{') if rest.starts_with(b"{{") => 2,
                (Some(Frame::String { formatted: true, .. } | Frame::Field), b'{') => {
                    frames.push(Frame::Field);
                    1
                }
                (Some(Frame::Field), b'}') => {
                    frames.pop();
                    1
                }
                (Some(_), _) => 1,
            };
            if was_in_string && !frames.is_empty() {
                code.resize(code.len() + length, b'_');
            } else {
                code.extend_from_slice(&rest[..length]);
            }
        }
        let code = String::from_utf8(code).expect("strings and comments begin and end at ASCII characters");
        Self { source, code, begins }
    }

    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let pairs = self.source.split('\n').zip(self.code.split('\n')).zip(&self.begins).zip(1..);
        pairs.scan(0, |next, (((text, code), &begins), number)| {
            let start = std::mem::replace(next, *next + text.len() + 1);
            Some(Line { number, start, text, code, begins })
        })
    }

    pub fn statements(&self) -> Vec<Statement<'_>> {
        let mut found: Vec<Statement> = Vec::new();
        for line in self.lines().filter(|line| !line.code.trim_ascii().is_empty()) {
            let end = line.start + line.code.trim_ascii_end().len();
            match found.last_mut() {
                Some(last) if line.begins != Begins::Afresh => last.bytes.end = end,
                _ => {
                    let margin = line.margin();
                    found.push(Statement {
                        line: line.number,
                        margin,
                        bytes: line.start + margin.len()..end,
                        code: "",
                    });
                }
            }
        }
        found.into_iter().map(|it| Statement { code: &self.code[it.bytes.clone()], ..it }).collect()
    }

    /// Whether every bracket and string that begins in the text ends in it, and no other does.
    pub fn is_balanced(&self) -> bool {
        brackets_match(&self.code) && self.begins.last() == Some(&Begins::Afresh)
    }

    /// Makes the edits, but for any that overlaps an earlier one.
    pub fn edited(&self, edits: impl IntoIterator<Item = Edit>) -> String {
        let mut edits: Vec<Edit> = edits.into_iter().collect();
        edits.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
        let (mut text, mut done) = (String::new(), 0);
        for (bytes, new) in edits {
            if bytes.start >= done {
                text.extend([&self.source[done..bytes.start], &new]);
                done = bytes.end;
            }
        }
        text + &self.source[done..]
    }
}

impl<'a> Line<'a> {
    pub fn margin(self) -> &'a str {
        margin_of(self.text)
    }
}

impl Statement<'_> {
    /// The word that it starts with.
    pub fn keyword(&self) -> &str {
        first_word(self.code)
    }

    pub fn opens_block(&self) -> bool {
        self.code.ends_with(':')
    }

    /// Whether it goes on from a block before it, as `else` does.
    pub fn is_clause(&self) -> bool {
        CLAUSES.contains(&self.keyword())
    }
}

pub fn margin_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

pub fn columns(margin: &str, tab: usize) -> usize {
    margin.chars().fold(0, |column, blank| if blank == '\t' { (column / tab + 1) * tab } else { column + 1 })
}

pub fn brackets_match(code: &str) -> bool {
    let step =
        |depth: usize, byte| (depth + usize::from(b"([{".contains(&byte))).checked_sub(b")]}".contains(&byte).into());
    code.bytes().try_fold(0, step) == Some(0)
}

pub fn first_word(code: &str) -> &str {
    code.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap_or_default()
}

/// The offsets at which `wanted` stands outside any brackets.
pub fn outside_brackets(code: &str, wanted: u8) -> impl Iterator<Item = usize> {
    let mut depth = 0_isize;
    code.bytes().enumerate().filter_map(move |(at, byte)| {
        depth += isize::from(b"([{".contains(&byte)) - isize::from(b")]}".contains(&byte));
        (byte == wanted && depth == 0).then_some(at)
    })
}

/// Whether a string that begins after this text is an f-string.
fn is_formatted(before: &[u8]) -> bool {
    let length = before.iter().rev().take(3).take_while(|byte| byte.is_ascii_alphanumeric()).count();
    matches!(&before[before.len() - length..].to_ascii_lowercase()[..], b"f" | b"fr" | b"rf")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_and_comments_are_masked() {
        let masked = |source| Scan::new(source).code;
        assert_eq!(masked(r#"a('é#\'') # "b"#), "a('_____')     ");
        assert_eq!(masked(r#"f"{d["k"]}{{" + x"#), r#"f"__________" + x"#);
        assert_eq!(masked("it's\nfine"), "it'_\nfine");
    }

    #[test]
    fn a_statement_runs_through_brackets_strings_and_backslashes() {
        let scan = Scan::new("a = (1,\n  2)  # c\n\n  b = '''\nx'''\nc = \\\n 1\n");
        let found: Vec<_> = scan.statements().iter().map(|it| (it.line, it.margin, it.code)).collect();
        assert_eq!(found, [(1, "", "a = (1,\n  2)"), (4, "  ", "b = '''\n_'''"), (6, "", "c = \\\n 1")]);
    }
}
