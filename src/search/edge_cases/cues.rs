//! What the lines in question suggest: their constants, and the tokens that call for one edge case or another.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;

use super::table::{EDGES, EdgeKind, Promise};
use crate::analysis::Outline;
use crate::python::{self, Literal, Node, Tree};

/// A longer text is a message, and no value is built from it.
const MAX_LENGTH: usize = 80;
/// Two texts that differ in more characters have nothing to do with each other.
const MAX_CHARACTERS: usize = 3;

/// Some statements of one version.
#[derive(Default)]
pub struct Excerpt {
    /// How often it has each.
    tokens: BTreeMap<String, usize>,
    constants: IndexSet<Literal>,
}

pub struct Cues {
    tokens: BTreeSet<String>,
    /// Those that one excerpt has more often than the other.
    differing: BTreeSet<String>,
    /// Those that only one has come first.
    pub(super) constants: Vec<Literal>,
    /// Those that an edit of a text adds or drops: the `_` of `[a-z]` and `[a-z_]`.
    pub(super) characters: Vec<Literal>,
}

impl Excerpt {
    /// The statements that start on these lines, without the blocks under them.
    pub fn of(code: &Tree, outline: &Outline, starts: &BTreeSet<u32>) -> Self {
        let whole = |&start: &u32| start..=outline.statements.get(&start).map_or(start, |it| it.last_line);
        let lines: BTreeSet<u32> = starts.iter().flat_map(whole).collect();
        let is_inside = |node: Node| lines.range(node.line()..=node.span().end.0).next().is_some();
        let mut excerpt = Self::default();
        for token in code.root().tokens(|node| !is_inside(node)) {
            // An f-string is one token, with code in it.
            let words =
                python::identifiers(&token).filter(|word| *word != token).map(str::to_owned).collect::<Vec<_>>();
            words.into_iter().chain([token]).for_each(|token| *excerpt.tokens.entry(token).or_default() += 1);
        }
        let nodes = code.root().descendants_where(is_inside).into_iter().filter(|&node| is_inside(node));
        let constants = nodes.filter(|it| matches!(it.kind(), "integer" | "float" | "string" | "unary_operator"));
        let constants = constants.filter(|&node| !is_a_field_name(node)).filter_map(Literal::of);
        excerpt.constants = constants.filter(|it| it.length() <= Some(MAX_LENGTH)).collect();
        excerpt
    }

    /// Those of the texts that the other lacks.
    fn characters_beyond(&self, other: &Self) -> BTreeSet<char> {
        self.constants.difference(&other.constants).filter_map(Literal::text).collect::<String>().chars().collect()
    }
}

impl Cues {
    /// Of code that takes the place of other code. Where it takes the place of none, that excerpt is the default.
    pub fn between([old, new]: &[Excerpt; 2]) -> Self {
        let tokens: BTreeSet<String> = old.tokens.keys().chain(new.tokens.keys()).cloned().collect();
        let differing = tokens.iter().filter(|it| old.tokens.get(*it) != new.tokens.get(*it)).cloned().collect();
        let mut constants = Vec::from_iter(old.constants.union(&new.constants).cloned());
        constants.sort_by_key(|it| old.constants.contains(it) && new.constants.contains(it));
        let (before, after) = (old.characters_beyond(new), new.characters_beyond(old));
        let edited = &before ^ &after;
        let is_an_edit = !before.is_disjoint(&after) && edited.len() <= MAX_CHARACTERS;
        let characters = edited.into_iter().filter(|_| is_an_edit).map(|it| Literal::Str(it.into())).collect();
        Self { tokens, differing, constants, characters }
    }

    pub fn mention(&self, word: &str) -> bool {
        self.tokens.contains(word)
    }

    /// `None` for an edge case that is not to be tried.
    pub(super) fn rank(&self, Promise { rank, cues, needs_a_cue }: &Promise) -> Option<u32> {
        let is_among = |tokens: &BTreeSet<String>| cues.split_whitespace().any(|cue| tokens.contains(cue));
        match () {
            _ if is_among(&self.differing) => Some(rank.div_ceil(4)),
            _ if *needs_a_cue => None,
            _ if is_among(&self.tokens) => Some(rank.div_ceil(2)),
            _ => Some(*rank),
        }
    }

    /// Several of one kind, each ranked a little behind the one before it.
    pub(super) fn ranking<T>(&self, kind: EdgeKind, values: impl IntoIterator<Item = T>) -> Vec<(u32, T)> {
        let Some(rank) = EDGES.kinds.get(&kind).and_then(|promise| self.rank(promise)) else { return Vec::new() };
        (0..).zip(values).map(|(nth, value)| (behind(rank, nth), value)).collect()
    }
}

/// The `'name'` of `row['name']`, which says where a value is and nothing of what it is.
fn is_a_field_name(node: Node) -> bool {
    node.is("string") && node.parent().is_some_and(|it| it.is("subscript"))
}

/// The rank of the `nth` of several that are alike.
pub(super) fn behind(rank: u32, nth: u32) -> u32 {
    rank + (rank * nth).div_ceil(2)
}
