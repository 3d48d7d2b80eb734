//! Other values for a constant: those on and around the code's own constants, and awkward ones.
//!
//! A value keeps its type, since the code need not do anything sensible with input that it was not meant for.

use indexmap::IndexSet;

use crate::python::Literal;

const MAX_ALTERNATIVES: usize = 24;

/// The `known` ones come first.
pub fn to(present: &Literal, known: Vec<Literal>, pool: &[Literal]) -> Vec<Literal> {
    // A path that the code names is for the code to use, not for a prefix to hand to some other line.
    let is_harmless = |value: &Literal| value.text().is_none_or(|text| !text.contains(['/', '\\']));
    let values: IndexSet<Literal> = known.into_iter().chain(like(present, pool)).filter(is_harmless).collect();
    values.into_iter().filter(|value| value != present).take(MAX_ALTERNATIVES).collect()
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
        Literal::Int(_) => [0.0, 7.0, -3.0, 1.0]
            .into_iter()
            .chain(near())
            .chain([2.0, 12.0, 100.0])
            .map(|it| Literal::Int(it as i64))
            .collect(),
        Literal::Float(_) => [0.0, 2.75, -1.5].into_iter().chain(near()).map(Literal::Float).collect(),
        Literal::Str(text) if text.ends_with('\n') => {
            let numbers = near().chain([0.0, 1.0, -3.0, 200.0]).map(|number| number.to_string());
            let typed = numbers.chain(same_type().filter_map(|it| it.text()).filter(|word| word.len() < 8));
            typed.map(|line| Literal::Str(format!("{line}\n").repeat(text.lines().count()))).collect()
        }
        Literal::Str(text) => {
            let parts = || same_type().filter_map(|it| it.text()).filter(|part| part != text);
            let holding = parts().flat_map(|part| {
                [part.clone(), format!("{part}{text}"), format!("a{part}b{part}c"), format!("{text}{part}")]
            });
            let sized = near()
                .filter(|length| (1.0..=300.0).contains(length))
                .take(3)
                .map(|length| "x".repeat(length as usize));
            let near_misses = [text.to_uppercase(), format!("{text}x"), format!(" {text} ")];
            let awkward = [String::new(), format!(" Ab  {} ", text.to_uppercase()), "aab Ba 12, x.".to_owned()]
                .into_iter()
                .chain(near_misses);
            awkward
                .chain(holding.take(10))
                .chain(parts().take(2).map(|part| part.to_uppercase()))
                .chain(sized)
                .chain(["abba".to_owned()])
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
