//! Tells whether a text matches a GBNF grammar, so that a scripted model can only say what a real one could.

use std::collections::{BTreeSet, HashMap};
use std::iter::Peekable;
use std::str::Chars;

enum Pattern {
    /// Ranges of characters, and whether a character must be in one of them or in none.
    Character(Vec<(char, char)>, bool),
    Rule(String),
    Sequence(Vec<Pattern>),
    Choice(Vec<Pattern>),
    Repeat(Box<Pattern>, usize, usize),
}

type Input<'a> = Peekable<Chars<'a>>;
type Positions = BTreeSet<usize>;

pub fn matches(grammar: &str, text: &str) -> bool {
    let definitions = grammar.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(" ::= "));
    let rules = definitions.map(|(name, body)| (name, choice(&mut body.chars().peekable()))).collect();
    let text: Vec<char> = text.chars().collect();
    ends(&Pattern::Rule("root".into()), [0].into(), &text, &rules).contains(&text.len())
}

/// Where the pattern can end, if it begins at any of `starts`.
fn ends(pattern: &Pattern, starts: Positions, text: &[char], rules: &HashMap<&str, Pattern>) -> Positions {
    match pattern {
        _ if starts.is_empty() => starts,
        Pattern::Character(ranges, inside) => {
            let fits = |letter: &char| ranges.iter().any(|(low, high)| (low..=high).contains(&letter)) == *inside;
            starts.into_iter().filter(|&at| text.get(at).is_some_and(fits)).map(|at| at + 1).collect()
        }
        Pattern::Rule(name) => ends(&rules[name.as_str()], starts, text, rules),
        Pattern::Sequence(parts) => parts.iter().fold(starts, |at, part| ends(part, at, text, rules)),
        Pattern::Choice(options) => options.iter().flat_map(|it| ends(it, starts.clone(), text, rules)).collect(),
        Pattern::Repeat(part, least, most) => {
            let rounds = std::iter::successors(Some(starts), |at| Some(ends(part, at.clone(), text, rules)));
            rounds.take_while(|at| !at.is_empty()).take(most.saturating_add(1)).skip(*least).flatten().collect()
        }
    }
}

fn choice(input: &mut Input) -> Pattern {
    let (mut options, mut parts) = (Vec::new(), Vec::new());
    while let Some(first) = input.next().filter(|&letter| letter != ')') {
        let mut repeat = |least, most| Pattern::Repeat(Box::new(parts.pop().unwrap()), least, most);
        let part = match first {
            ' ' => continue,
            '|' => {
                options.push(Pattern::Sequence(std::mem::take(&mut parts)));
                continue;
            }
            '(' => choice(input),
            '"' => {
                let letters = std::iter::from_fn(|| character(input, '"'));
                Pattern::Sequence(letters.map(|letter| Pattern::Character(vec![(letter, letter)], true)).collect())
            }
            '[' => class(input),
            '?' => repeat(0, 1),
            '*' => repeat(0, usize::MAX),
            '+' => repeat(1, usize::MAX),
            '{' => {
                let bounds: String = input.by_ref().take_while(|&letter| letter != '}').collect();
                let (least, most) = bounds.split_once(',').unwrap_or((&bounds, &bounds));
                repeat(least.parse().unwrap(), most.parse().unwrap())
            }
            _ => {
                let rest = std::iter::from_fn(|| input.next_if(char::is_ascii_alphanumeric));
                Pattern::Rule(std::iter::once(first).chain(rest).collect())
            }
        };
        parts.push(part);
    }
    options.push(Pattern::Sequence(parts));
    Pattern::Choice(options)
}

fn class(input: &mut Input) -> Pattern {
    let (inside, mut ranges) = (input.next_if_eq(&'^').is_none(), Vec::new());
    while let Some(low) = character(input, ']') {
        let high = input.next_if_eq(&'-').and_then(|_| character(input, ']'));
        ranges.push((low, high.unwrap_or(low)));
    }
    Pattern::Character(ranges, inside)
}

/// The next character before `close`, with its escape read.
fn character(input: &mut Input, close: char) -> Option<char> {
    match input.next().filter(|&letter| letter != close)? {
        '\\' => match input.next()? {
            'n' => Some('\n'),
            'x' => u8::from_str_radix(&input.take(2).collect::<String>(), 16).ok().map(char::from),
            other => Some(other),
        },
        plain => Some(plain),
    }
}

#[test]
fn it_refuses_what_a_grammar_does_not_allow() {
    let grammar = "root ::= \"a\" (digit | \"-\"){1,2} [^x]?\ndigit ::= [0-9]";
    assert!(["a1", "a1-", "a12y"].iter().all(|text| matches(grammar, text)));
    assert!(!["a", "a1x", "a1234", "b1"].iter().any(|text| matches(grammar, text)));
}
