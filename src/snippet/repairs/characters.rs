//! What a web page or a word processor does to spaces and quotes. The insides of strings are left alone.

use super::Case;
use crate::snippet::Snippet;
use crate::snippet::scan::{Edit, Line, Scan};

const INVISIBLE: [char; 8] =
    ['\u{ad}', '\u{200b}', '\u{200c}', '\u{200d}', '\u{200e}', '\u{200f}', '\u{2060}', '\u{feff}'];
const SINGLE: [char; 3] = ['‘', '’', '\''];
const DOUBLE: [char; 4] = ['“', '”', '„', '"'];

/// How many strings on one line are put right in one round.
const PASSES: usize = 40;

pub fn spaces(case: &Case) -> Option<Snippet> {
    let edits = case.scan.code.char_indices().filter_map(|(at, letter)| {
        let new = if letter.is_whitespace() && !letter.is_ascii() {
            " "
        } else {
            INVISIBLE.contains(&letter).then_some("")?
        };
        Some((at..at + letter.len_utf8(), new.to_owned()))
    });
    let source = case.says("invalid non-printable").then(|| case.scan.edited(edits))?;
    case.snippet.changed(source, "replaced no-break and zero-width spaces")
}

pub fn quotes(case: &Case) -> Option<Snippet> {
    let is_about_one = case.says("invalid character") && case.complaint.message.contains(is_curly);
    if !is_about_one && !case.says("unterminated") {
        return None;
    }
    // What follows a string cannot be read until that string is, so a pass takes the first of each line.
    let mut source = case.snippet.source.clone();
    for _ in 0..PASSES {
        let scan = Scan::new(&source);
        let edits = long_string(&scan).unwrap_or_else(|| scan.lines().filter_map(short_string).flatten().collect());
        if edits.is_empty() {
            break;
        }
        source = scan.edited(edits);
    }
    case.snippet.changed(source, "straightened curly quotes")
}

fn is_curly(letter: char) -> bool {
    !letter.is_ascii() && (SINGLE.contains(&letter) || DOUBLE.contains(&letter))
}

fn family(quote: char) -> (&'static [char], &'static str) {
    if SINGLE.contains(&quote) { (&SINGLE, "'") } else { (&DOUBLE, "\"") }
}

/// The two ends of the first triple-quoted string that has curly quotes.
fn long_string(scan: &Scan) -> Option<Vec<Edit>> {
    let triple = |text: &str, at: usize, quotes: &[char]| {
        let run: Vec<char> = text[at..].chars().take(3).take_while(|letter| quotes.contains(letter)).collect();
        (run.len() == 3).then(|| at..at + run.iter().map(|letter| letter.len_utf8()).sum::<usize>())
    };
    let (opening, quote) = scan
        .code
        .char_indices()
        .filter(|&(_, letter)| is_curly(letter))
        .find_map(|(at, letter)| Some((triple(&scan.code, at, family(letter).0)?, letter)))?;
    let (quotes, straight) = family(quote);
    let closing =
        scan.source[opening.end..].char_indices().find_map(|(at, _)| triple(scan.source, opening.end + at, quotes))?;
    Some(vec![(opening, straight.repeat(3)), (closing, straight.repeat(3))])
}

/// The two ends of the first string on a line that a curly quote opens, or that only a curly quote closes.
fn short_string(line: Line) -> Option<[Edit; 2]> {
    let unclosed = || {
        let (at, quote) = line.code.char_indices().rfind(|(_, letter)| matches!(letter, '\'' | '"'))?;
        (line.code.matches(quote).count() % 2 == 1 && !line.code.contains(&quote.to_string().repeat(3)))
            .then_some((at, quote))
    };
    let (start, quote) = line.code.char_indices().find(|&(_, letter)| is_curly(letter)).or_else(unclosed)?;
    let ((quotes, straight), inside) = (family(quote), start + quote.len_utf8());
    // The one in `it’s` is an apostrophe.
    let (end, closer) =
        line.text[inside..].char_indices().map(|(at, letter)| (inside + at, letter)).find(|&(at, letter)| {
            quotes.contains(&letter) && !line.text[at + letter.len_utf8()..].starts_with(char::is_alphanumeric)
        })?;
    let edit = |at: usize, old: char| (line.start + at..line.start + at + old.len_utf8(), straight.to_owned());
    (is_curly(quote) || is_curly(closer)).then(|| [edit(start, quote), edit(end, closer)])
}
