//! Contexts that differ from a good one in some of its values.
//!
//! This needs no theory of the code, so it gets through guards that reading cannot solve: a sum of flags, a lookup.

use std::collections::{HashSet, VecDeque};

use indexmap::IndexMap;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::alternatives;
use crate::context::{Context, Leaf, Origin, Value};
use crate::python::Literal;
use crate::types::Type;

/// Up to this many combinations are all tried. Of more, at least so many are drawn.
const FEW_COMBINATIONS: usize = 64;
/// How many values a random combination changes on average, where there are plenty.
const CHANGES_AT_ONCE: f64 = 3.0;
/// Where the likeliest come first: how many single changes go between two mixes,
const SINGLES_FOR_A_MIX: usize = 3;
/// and how many of the likeliest a mix is drawn from.
const MIXED: usize = 40;

/// A context, and what may change in it.
#[derive(Clone, Debug)]
pub struct Mutation {
    pub base: Context,
    /// Where one is inside another and both change, the outer change is the one that shows.
    pub variations: Vec<Variation>,
    pub seed: u64,
}

/// A value in a context, and the others to put in its place.
#[derive(Clone, Debug)]
pub struct Variation {
    present: Value,
    others: Vec<Value>,
    /// For each of those, how unlikely it is to show anything.
    ranks: Vec<u32>,
}

/// For each variation, the number of the value to put in its place, or `None` to leave it.
type Combination = Vec<Option<usize>>;

impl Variation {
    pub fn new(present: Value, others: impl IntoIterator<Item = Value>) -> Self {
        let mut others: IndexMap<String, Value> = others.into_iter().map(|it| (it.to_string(), it)).collect();
        others.shift_remove(&present.to_string());
        Self { present, ranks: vec![0; others.len()], others: others.into_values().collect() }
    }

    /// Each of the others comes with its rank. The lowest is tried first.
    pub fn ranked(present: Value, mut others: Vec<(u32, Value)>) -> Self {
        others.sort_by_key(|(rank, _)| *rank);
        let mut seen = HashSet::from([present.to_string()]);
        let (ranks, others) = others.into_iter().filter(|(_, it)| seen.insert(it.to_string())).unzip();
        Self { present, others, ranks }
    }

    /// With each rank so many times as high.
    pub fn put_off(mut self, factor: u32) -> Self {
        self.ranks.iter_mut().for_each(|rank| *rank = rank.saturating_mul(factor));
        self
    }

    /// First the constants that are known to have `worked` in this place. Then others of its type: awkward ones, and
    /// those on and around the constants in the `pool`. None breaks an annotation.
    pub fn of(leaf: &Leaf, worked: Vec<Literal>, pool: &[Literal]) -> Self {
        let declared = leaf.slot.value.declared();
        let listed = declared.members().iter().flat_map(|it| if let Type::Literal(all) = it { &all[..] } else { &[] });
        let mut others = alternatives::to(&leaf.constant, listed.cloned().chain(worked).collect(), pool);
        others.retain(|it| declared.may_hold(it));
        let value = |it| Value::spelled_out(it, Origin::Inferred).declared_as(declared);
        Self::new(leaf.slot.value.clone(), others.iter().map(value))
    }
}

impl Mutation {
    /// The same ones for the same seed. Those that change one value come early.
    pub fn contexts(&self) -> impl Iterator<Item = Context> {
        self.rows().map(|values| self.with(values))
    }

    /// For each of those contexts, the value that it has in the place of each variation.
    pub fn rows(&self) -> impl Iterator<Item = Vec<Value>> {
        let value = |(it, pick): (&Variation, Option<usize>)| pick.map_or(&it.present, |pick| &it.others[pick]).clone();
        self.combinations().into_iter().map(move |picks| self.variations.iter().zip(picks).map(value).collect())
    }

    /// The base with one value in the place of each variation.
    pub fn with(&self, values: Vec<Value>) -> Context {
        self.base.replacing(&self.variations.iter().map(|it| &it.present).zip(values).collect::<Vec<_>>())
    }

    /// For a search that cannot afford them all: single changes by rank, and between those, mixes of the likeliest.
    pub fn likeliest_first(&self) -> impl Iterator<Item = Context> {
        let ranked =
            self.variations.iter().flat_map(|it| it.ranks.iter().zip(&it.others).map(move |other| (it, other)));
        let mut singles: Vec<_> = ranked.collect();
        singles.sort_by_key(|(_, (rank, _))| **rank);
        let singles: Vec<_> = singles.into_iter().map(|(it, (_, other))| (&it.present, other.clone())).collect();

        let (likeliest, mut random) =
            (&singles[..singles.len().min(MIXED)], Xoshiro256PlusPlus::seed_from_u64(self.seed));
        let mut mix =
            || Vec::from_iter((0..CHANGES_AT_ONCE as usize).filter_map(|_| likeliest.choose(&mut random).cloned()));
        let mut chosen = Vec::new();
        for some in singles.chunks(SINGLES_FOR_A_MIX) {
            chosen.extend(some.iter().map(|single| vec![single.clone()]));
            chosen.push(mix());
        }
        chosen.resize_with(chosen.len().max(FEW_COMBINATIONS), mix);
        chosen.into_iter().map(|changes| self.base.replacing(&changes))
    }

    fn combinations(&self) -> Vec<Combination> {
        let counts: Vec<usize> = self.variations.iter().map(|it| it.others.len()).collect();
        let total = counts.iter().fold(1_usize, |total, count| total.saturating_mul(count + 1));
        let mut chosen = if total - 1 <= FEW_COMBINATIONS { every(&counts) } else { sample(&counts, self.seed) };
        chosen.retain(|combination| combination.iter().any(Option::is_some));
        chosen
    }
}

/// The first of each, then the second of each, and so on, without running ahead.
pub fn in_turn<I: Iterator>(sources: Vec<I>) -> impl Iterator<Item = I::Item> {
    let mut sources = VecDeque::from(sources);
    std::iter::from_fn(move || {
        loop {
            let mut source = sources.pop_front()?;
            if let Some(item) = source.next() {
                sources.push_back(source);
                return Some(item);
            }
        }
    })
}

/// All of them, by how many values they change.
fn every(counts: &[usize]) -> Vec<Combination> {
    let mut all = vec![Vec::new()];
    for &count in counts {
        let picks = || (0..count).map(Some).chain([None]);
        all = all.iter().flat_map(|start| picks().map(move |pick| [&start[..], &[pick]].concat())).collect();
    }
    all.sort_by_key(|combination| combination.iter().flatten().count());
    all
}

/// Each value changed alone, in turn, and between those, several changed at random.
fn sample(counts: &[usize], seed: u64) -> Vec<Combination> {
    let alone = |place: usize, round: usize| (0..counts.len()).map(|at| (at == place).then_some(round)).collect();
    let rounds = 0..counts.iter().copied().max().unwrap_or(0);
    let singles = rounds.flat_map(|round| {
        (0..counts.len()).filter(move |&place| round < counts[place]).map(move |place| alone(place, round))
    });
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let rate = (CHANGES_AT_ONCE / counts.len() as f64).min(0.8);
    let mut several = || -> Combination {
        let pick = |&count: &usize| (count > 0 && random.random_bool(rate)).then(|| random.random_range(0..count));
        counts.iter().map(pick).collect()
    };
    let mut chosen: Vec<Combination> = singles.flat_map(|single| [single, several()]).collect();
    chosen.resize_with(chosen.len().max(FEW_COMBINATIONS), several);
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mutants(prefix: &str, pool: &[Literal]) -> Vec<String> {
        let base = Context::of(prefix, "");
        let variations = base.leaves().iter().map(|leaf| Variation::of(leaf, Vec::new(), pool)).collect();
        let mutation = Mutation { base, variations, seed: 0 };
        mutation.contexts().map(|context| context.prefix().trim_end().replace('\n', "; ")).collect()
    }

    #[test]
    fn few_combinations_are_all_tried_and_the_nearest_first() {
        let expected = ["a = False; b = False", "a = True; b = True", "a = False; b = True"];
        assert_eq!(mutants("a = True\nb = False", &[]), expected);
    }

    #[test]
    fn of_many_each_value_is_tried_alone_and_some_together() {
        let all = mutants("a = 3\nb = 5\nc = 'x'", &[Literal::Int(40)]);
        for alone in ["a = 41; b = 5; c = 'x'", "a = 3; b = 39; c = 'x'", "a = 3; b = 5; c = ''"] {
            assert!(all.contains(&alone.to_owned()), "{alone}");
        }
        assert!(all.iter().any(|it| !it.contains("a = 3;") && !it.contains("b = 5;")));
        assert!(!all.contains(&"a = 3; b = 5; c = 'x'".to_owned()));
    }

    #[test]
    fn a_path_of_the_snippets_is_not_handed_to_another_line() {
        let all = mutants("name = 'x'", &["/etc/passwd".into(), "root".into()]);
        assert!(all.contains(&"name = 'root'".to_owned()) && !all.iter().any(|it| it.contains('/')));
    }
}
