//! A text that a Python regular expression matches.

use regex_syntax::hir::{Class, Hir, HirKind};

const MAX_LENGTH: usize = 400;

pub fn matching(pattern: &str) -> Option<String> {
    let mut text = String::new();
    write(&parse(pattern)?, &mut text);
    Some(text)
}

pub(super) fn parse(pattern: &str) -> Option<Hir> {
    let mut parser = regex_syntax::ParserBuilder::new();
    let verbose = pattern.contains('\n') && pattern.contains("  ");
    parser.ignore_whitespace(verbose).octal(true).nest_limit(50).build().parse(&portable(pattern)).ok()
}

/// Rewrites what only Python's dialect has. What must lie around a match is written as a part of it.
fn portable(pattern: &str) -> String {
    const REWRITES: [(&str, &str); 9] = [
        ("(?=", "(?:"),
        ("(?<=", "(?:"),
        ("(?!", "(?:|"),
        ("(?<!", "(?:|"),
        (r"\Z", "$"),
        (r"\<", "<"),
        (r"\>", ">"),
        ("(?a:", "(?:"),
        ("(?>", "(?:"),
    ];
    REWRITES.iter().fold(pattern.to_owned(), |pattern, (python, portable)| pattern.replace(python, portable))
}

fn write(hir: &Hir, text: &mut String) {
    match hir.kind() {
        _ if text.len() > MAX_LENGTH => {}
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => text.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(Class::Unicode(class)) => {
            let holds =
                |letter: &char| class.ranges().iter().any(|range| (range.start()..=range.end()).contains(letter));
            text.extend("a1A _-.".chars().find(holds).or(class.ranges().first().map(|range| range.start())));
        }
        HirKind::Class(Class::Bytes(class)) => {
            text.extend(class.ranges().first().map(|range| char::from(range.start())))
        }
        HirKind::Repetition(repeated) => {
            let times = repeated.min.max(1).min(repeated.max.unwrap_or(u32::MAX)).min(MAX_LENGTH as u32);
            if repeated.sub.properties().maximum_len() != Some(0) {
                (0..times).for_each(|_| write(&repeated.sub, text));
            }
        }
        HirKind::Capture(group) => write(&group.sub, text),
        HirKind::Concat(parts) => parts.iter().for_each(|part| write(part, text)),
        HirKind::Alternation(options) => options.iter().take(1).for_each(|first| write(first, text)),
    }
}

#[cfg(test)]
mod tests {
    use super::matching;

    #[test]
    fn writes_a_match() {
        assert_eq!(matching(r"^(?P<year>\d{4})-[A-Z]+(?!x)\.(txt|csv)\Z").unwrap(), "1111-A.txt");
        assert_eq!(matching(r"(?<=id=)\w+").unwrap(), "id=a");
        assert_eq!(matching("(unclosed"), None);
    }
}
