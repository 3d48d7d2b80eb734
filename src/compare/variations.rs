//! Other values for the constants of a context: those on and around the code's own constants, and awkward ones.
//!
//! A value keeps its type, since two versions need not agree on input that neither was meant for.

use indexmap::IndexSet;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::context::{Context, Leaf, Origin, PartKind, Value};
use crate::python::Literal;

const MAX_ENTRIES: usize = 6;

/// Each entry of a dictionary left out. Then each of the chosen leaves changed alone, in turn, and between those,
/// several changed at random.
pub fn of(
    base: &Context,
    is_chosen: impl Fn(&Leaf) -> bool,
    constants: &[Literal],
    seed: u64,
) -> impl Iterator<Item = Context> {
    let leaves = base.leaves();
    let slots: Vec<(Leaf, Vec<Literal>)> = leaves
        .iter()
        .filter(|leaf| is_chosen(leaf))
        .map(|leaf| (leaf.clone(), others(leaf, &leaves, constants)))
        .collect();
    let rounds = slots.iter().map(|(_, values)| values.len()).max().unwrap_or(0);
    let singles: Vec<(usize, usize)> = (0..rounds)
        .flat_map(|round| (0..slots.len()).map(move |slot| (slot, round)))
        .filter(|&(slot, round)| round < slots[slot].1.len())
        .collect();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let several = slots.len() > 1;
    let varied = singles.into_iter().flat_map(move |(slot, round)| {
        let change = |literal: &Literal| Value::spelled_out(literal, Origin::Inferred);
        let single = base.replacing(&[(&slots[slot].0.slot.value, change(&slots[slot].1[round]))]);
        let chosen = slots.iter().rev().filter_map(|(leaf, values)| {
            let value = values.choose(&mut random)?;
            random.random_bool((3.0 / slots.len() as f64).min(0.8)).then(|| (&leaf.slot.value, change(value)))
        });
        let mixed = base.replacing(&chosen.collect::<Vec<_>>());
        std::iter::once(single).chain(several.then_some(mixed))
    });
    let entries = base.parts().into_iter().filter(|part| part.kind == PartKind::Pair).take(MAX_ENTRIES);
    entries.map(|entry| base.without(&[&entry])).chain(varied)
}

fn others(leaf: &Leaf, leaves: &[Leaf], constants: &[Literal]) -> Vec<Literal> {
    let pool: Vec<Literal> = constants.iter().cloned().chain(leaves.iter().map(|it| it.constant.clone())).collect();
    // A path that the code names is for the code to use, not for a prefix to hand to some other line.
    let is_harmless = |value: &Literal| value.text().is_none_or(|text| !text.contains(['/', '\\']));
    let values: IndexSet<Literal> = like(&leaf.constant, &pool).into_iter().filter(is_harmless).collect();
    values.into_iter().filter(|value| *value != leaf.constant).take(20).collect()
}

fn like(value: &Literal, pool: &[Literal]) -> Vec<Literal> {
    let same_type = || pool.iter().filter(|it| it.type_name() == value.type_name()).take(4).cloned();
    let near = || {
        pool.iter()
            .filter(|it| !matches!(it, Literal::Bool(_)))
            .filter_map(Literal::number)
            .take(4)
            .flat_map(|it| [it, it + 1.0, it - 1.0])
    };
    match value {
        Literal::None => Vec::new(),
        Literal::Bool(truth) => vec![Literal::Bool(!truth)],
        Literal::Int(_) => {
            [0.0, 7.0, -3.0].into_iter().chain(near()).chain([1.0, 100.0]).map(|it| Literal::Int(it as i64)).collect()
        }
        Literal::Float(_) => [0.0, 2.75, -1.5].into_iter().chain(near()).map(Literal::Float).collect(),
        Literal::Str(text) if text.ends_with('\n') => {
            near().chain([0.0, -3.0]).map(|it| Literal::Str(format!("{it}\n").repeat(text.lines().count()))).collect()
        }
        Literal::Str(text) => {
            let parts = || same_type().filter_map(|it| it.text()).filter(|part| part != text);
            let holding = parts()
                .flat_map(|part| [format!("{part}{text}"), format!("a{part}b{part}c"), format!("{text}{part}"), part]);
            let sized = near()
                .filter(|length| (1.0..=300.0).contains(length))
                .take(3)
                .map(|length| "x".repeat(length as usize));
            let near_misses = [text.to_uppercase(), format!("{text}x"), format!(" {text} ")];
            let awkward = [String::new(), format!(" Ab  {} ", text.to_uppercase())].into_iter().chain(near_misses);
            awkward
                .chain(holding.take(10))
                .chain(parts().take(2).map(|part| part.to_uppercase()))
                .chain(sized)
                .map(Literal::Str)
                .collect()
        }
        Literal::Bytes(bytes) => [Vec::new(), [b" A", &bytes[..], b"\n"].concat()]
            .map(Literal::Bytes)
            .into_iter()
            .chain(same_type())
            .collect(),
        // A tuple has the length that it is unpacked to.
        Literal::Tuple(items) => with_each_changed(items, pool).map(Literal::Tuple).collect(),
        Literal::List(items) => {
            let assorted = items.first().map(|first| like(first, pool)).unwrap_or_default();
            let reshaped = [
                Vec::new(),
                assorted.iter().take(6).chain(items).cloned().collect(),
                items.iter().take(1).cloned().collect(),
                items.iter().rev().chain(items.last()).cloned().collect(),
                items.iter().take(2).rev().cloned().collect(),
                assorted.iter().skip(2).take(1).cloned().collect(),
            ];
            let sized = near()
                .filter(|length| (1.0..=40.0).contains(length))
                .take(4)
                .map(|length| items.iter().cycle().take(length as usize).cloned().collect());
            reshaped.into_iter().chain(sized).chain(with_each_changed(items, pool)).map(Literal::List).collect()
        }
    }
}

fn with_each_changed(items: &[Literal], pool: &[Literal]) -> impl Iterator<Item = Vec<Literal>> {
    let choices: Vec<Vec<Literal>> = items.iter().take(4).map(|item| like(item, pool)).collect();
    (0..6).flat_map(move |round| {
        let changed = choices.iter().enumerate().filter_map(|(index, values)| Some((index, values.get(round)?)));
        changed
            .map(|(index, value)| [&items[..index], std::slice::from_ref(value), &items[index + 1..]].concat())
            .collect::<Vec<_>>()
    })
}
