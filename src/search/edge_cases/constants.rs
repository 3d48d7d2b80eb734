//! The edge cases of a flag, a number or a text.

use indexmap::IndexSet;

use super::EdgeCases;
use super::cues::behind;
use super::table::{EDGES, Edge, EdgeKind};
use crate::python::Literal;
use crate::search::alternatives;
use crate::values::{Input, draw, is_harmless};

/// How many of the code's constants, and of the other inputs, one value is built from.
const MAX_CONSTANTS: usize = 5;
const MAX_PEERS: usize = 2;
/// How many texts stand for a regular expression.
const MATCHES: usize = 2;
const MAX_LENGTH: f64 = 300.0;

type Ranked = Vec<(u32, Literal)>;

impl EdgeCases<'_> {
    /// The likeliest first. Each keeps to the declared type.
    pub(super) fn of_constant(&self, input: &Input, present: &Literal) -> Ranked {
        let mut all = match present {
            Literal::Bool(truth) => self.cues.ranking(EdgeKind::Opposite, [Literal::Bool(!truth)]),
            Literal::Int(_) | Literal::Float(_) => self.numbers(input, present),
            // What is typed in has to go on answering each prompt.
            Literal::Str(text) if text.ends_with('\n') => {
                self.cues.ranking(EdgeKind::OnAConstant, alternatives::to(present, Vec::new(), &self.pool(input)))
            }
            Literal::Str(text) => self.texts(input, text, Literal::Str),
            Literal::Bytes(_) => self.texts(input, &present.text().unwrap_or_default(), |text| Literal::latin1(&text)),
            Literal::None | Literal::List(_) | Literal::Tuple(_) => return Vec::new(),
        };
        all.extend(self.cues.ranking(EdgeKind::LikeAnotherInput, self.peers(input, present).cloned()));
        all.extend(self.cues.ranking(EdgeKind::Other, alternatives::to(present, Vec::new(), &self.pool(input))));
        all.retain(|(_, it)| it != present && input.declared().may_hold(it) && is_harmless(&it.clone().into()));
        all.sort_by_key(|(rank, _)| *rank);
        all
    }

    /// The other inputs of its type.
    fn peers(&self, input: &Input, present: &Literal) -> impl Iterator<Item = &Literal> {
        let others = self.inputs.all.iter().filter(|it| !it.value().is(input.value()));
        others.filter_map(|it| it.value().literal()).filter(|it| it.type_name() == present.type_name()).take(MAX_PEERS)
    }

    /// The constants that may bear on an input, the likeliest first.
    pub(super) fn pool(&self, input: &Input) -> Vec<Literal> {
        let own = input.constants();
        let both = self.cues.constants.iter().filter(|it| own.contains(it));
        let (near, far) = (self.cues.characters.iter().chain(&self.cues.constants), own.iter().chain(self.constants));
        let all: IndexSet<_> = both.take(MAX_PEERS).chain(near).chain(far).collect();
        all.into_iter().cloned().collect()
    }

    /// The lengths on and beside the code's numbers.
    pub(super) fn lengths(&self, input: &Input, most: f64) -> impl Iterator<Item = usize> {
        let numbers = self.pool(input).into_iter().filter_map(|it| it.number()).take(MAX_PEERS);
        let lengths = numbers.flat_map(|it| [it, it + 1.0, it - 1.0]).filter(move |it| (1.0..=most).contains(it));
        lengths.map(|it| it as usize)
    }

    fn numbers(&self, input: &Input, present: &Literal) -> Ranked {
        let takes_fractions = input.takes_fractions();
        let constants: Vec<f64> = self.pool(input).iter().filter_map(Literal::number).take(MAX_CONSTANTS).collect();
        let mut all: Vec<(u32, f64)> = self.listed(&EDGES.numbers).map(|(rank, it)| (rank, *it)).collect();
        all.extend(self.cues.ranking(EdgeKind::OnAConstant, constants.iter().copied()));
        for step in [1.0, -1.0, 0.5, -0.5] {
            all.extend(self.cues.ranking(EdgeKind::BesideAConstant, constants.iter().map(|it| it + step)));
        }
        if self.cues.mention("+") || self.cues.mention("-") {
            let peers: Vec<f64> = self.peers(input, present).filter_map(Literal::number).collect();
            let with_each = |constant: f64| peers.iter().flat_map(move |peer| [constant - peer, constant + peer]);
            all.extend(self.cues.ranking(EdgeKind::Complement, constants.iter().copied().flat_map(with_each)));
        }
        let literal = |number: f64| match present {
            Literal::Float(_) => Some(Literal::Float(number)),
            _ if number.fract() == 0.0 => Some(Literal::Int(number as i64)),
            _ => takes_fractions.then_some(Literal::Float(number)),
        };
        let is_whole = matches!(present, Literal::Int(_));
        let large = self.listed(&EDGES.large_integers).filter(|_| is_whole && !input.counts());
        let usual = all.into_iter().filter_map(|(rank, number)| Some((rank, literal(number)?)));
        usual.chain(large.map(|(rank, it)| (rank, Literal::Int(*it)))).collect()
    }

    fn texts(&self, input: &Input, present: &str, literal: fn(String) -> Literal) -> Ranked {
        let own = input.constants();
        // A path that the code names is for the code to use, not for a prefix to hand to some other line.
        let is_a_path = |text: &str| text.contains(['/', '\\']) && text.contains(char::is_alphanumeric);
        let as_texts = |constant: &Literal| {
            let texts = constant.text().into_iter().flat_map(|text| self.or_its_matches(text));
            texts.filter(|it| !it.is_empty() && (own.contains(constant) || !is_a_path(it))).collect::<Vec<_>>()
        };
        let constants: Vec<String> = self.pool(input).iter().flat_map(as_texts).take(MAX_CONSTANTS).collect();
        let mut all = Vec::new();
        for (rank, shape) in self.listed(&EDGES.texts) {
            let texts: IndexSet<String> = match shape.replace("{t}", "").replace("{T}", "").contains('{') {
                true => constants.iter().map(|constant| filled(shape, present, constant)).collect(),
                false => [filled(shape, present, "")].into(),
            };
            all.extend((0..).zip(texts).map(|(nth, text)| (behind(rank, 2 * nth), text)));
        }
        let letters = |length| ('a'..='z').cycle().take(length).collect();
        all.extend(self.cues.ranking(EdgeKind::AsLongAsAConstant, self.lengths(input, MAX_LENGTH).map(letters)));
        all.into_iter().map(|(rank, text)| (rank, literal(text))).collect()
    }

    fn or_its_matches(&self, text: String) -> Vec<String> {
        let is_a_pattern = text.len() > 2 && text.contains(['\\', '[', '+', '*', '^', '$', '|', '?']);
        let matches: Vec<_> = draw::matches(&text, self.seed).take(if is_a_pattern { MATCHES } else { 0 }).collect();
        if matches.is_empty() { vec![text] } else { matches }
    }

    fn listed<T>(&self, edges: &'static [Edge<T>]) -> impl Iterator<Item = (u32, &'static T)> {
        edges.iter().filter_map(|edge| Some((self.cues.rank(&edge.promise)?, &edge.value)))
    }
}

/// One of the table's texts, with its holes filled.
fn filled(shape: &str, present: &str, constant: &str) -> String {
    let mut parts = shape.split('{');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for (hole, rest) in parts.filter_map(|part| part.split_once('}')) {
        text += &match hole {
            "t" => present.to_owned(),
            "T" => present.to_uppercase(),
            "C" if constant == constant.to_uppercase() => constant.to_lowercase(),
            "C" => constant.to_uppercase(),
            "f" => constant.chars().take(1).collect(),
            "l" => constant.chars().rev().take(1).collect(),
            "h" => constant.chars().take(constant.chars().count().saturating_sub(1)).collect(),
            _ => constant.to_owned(),
        };
        text += rest;
    }
    text
}
