//! The conditions that a line is under, as the source words them.

use std::fmt;
use std::ops::RangeInclusive;

use crate::python::{Node, Tree};

pub struct GuardTexts(Vec<GuardText>);

pub struct GuardText {
    /// On one line.
    test: String,
    truth: bool,
    lines: RangeInclusive<u32>,
}

impl GuardTexts {
    pub fn read(source: &str) -> Self {
        let (tree, mut guards) = (Tree::parse(source), Vec::new());
        let mut add = |test: Option<Node>, truth, under: Option<Node>| {
            let guard = |(test, under): (Node, Node)| GuardText {
                test: Vec::from_iter(test.text().split_whitespace()).join(" "),
                truth,
                lines: under.line()..=under.span().end.0,
            };
            guards.extend(test.zip(under).map(guard));
        };
        for node in tree.root().descendants().into_iter().filter(|it| it.is("if_statement") || it.is("elif_clause")) {
            add(node.field("condition"), true, node.field("consequence"));
            if let [only] = node.fields("alternative")[..] {
                add(node.field("condition"), false, Some(only));
            }
        }
        Self(guards)
    }

    /// Outermost first.
    pub fn around(&self, line: u32) -> impl Iterator<Item = &GuardText> {
        self.0.iter().filter(move |guard| guard.lines.contains(&line))
    }
}

impl GuardText {
    /// Whether a condition in words quotes this test, or a part of it.
    pub fn overlaps(&self, words: &str) -> bool {
        words.split('`').nth(1).is_some_and(|quoted| self.test.contains(quoted.trim_end_matches("...")))
    }
}

impl fmt::Display for GuardText {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "`{:.200}` is {}", self.test, self.truth)
    }
}

#[test]
fn a_line_is_under_the_tests_of_the_blocks_around_it() {
    let guards = GuardTexts::read("if a:\n    if (b and\n        c):\n        f()\n    else:\n        g()\nh()\n");
    let around = |line| Vec::from_iter(guards.around(line).map(ToString::to_string));
    assert_eq!(around(4), ["`a` is true", "`(b and c)` is true"]);
    assert_eq!(around(6), ["`a` is true", "`(b and c)` is false"]);
    assert_eq!(around(7), [""; 0]);
}
