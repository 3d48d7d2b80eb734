//! Texts that a regular expression matches, written as a person would: a word for `\w+`, a number for `\d+`.

use regex_syntax::hir::{Class, Hir, HirKind, Repetition};

use super::dice::Dice;
use super::table::DRAWS;
use crate::values::regex;

const MAX_LENGTH: usize = 120;

pub fn matching(pattern: &str, dice: &mut Dice) -> Option<String> {
    thread_local! {
        static PARSED: std::cell::RefCell<std::collections::HashMap<String, Option<Hir>>> = Default::default();
    }
    PARSED.with_borrow_mut(|parsed| {
        let hir = parsed.entry(pattern.to_owned()).or_insert_with(|| regex::parse(pattern)).as_ref()?;
        let mut text = String::new();
        write(hir, dice, &mut text);
        Some(text)
    })
}

fn write(hir: &Hir, dice: &mut Dice, text: &mut String) {
    match hir.kind() {
        _ if text.len() > MAX_LENGTH => {}
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => text.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(class) => {
            let plain: Vec<char> = "a1b2c3A0".chars().filter(|it| holds(class, *it)).collect();
            let others: Vec<char> = (' '..='~').chain(['\n', '\t']).filter(|it| holds(class, *it)).take(16).collect();
            let letters = if plain.is_empty() || dice.chance(0.1) { &others } else { &plain };
            text.extend(letters.get(dice.early(letters.len(), 0.8)));
        }
        HirKind::Repetition(repeated) => repeat(repeated, dice, text),
        HirKind::Capture(group) => write(&group.sub, dice, text),
        HirKind::Concat(parts) => parts.iter().for_each(|part| write(part, dice, text)),
        HirKind::Alternation(options) => write(&options[dice.early(options.len(), 1.0)], dice, text),
    }
}

fn repeat(repeated: &Repetition, dice: &mut Dice, text: &mut String) {
    let Repetition { min, max, ref sub, .. } = *repeated;
    let allows = |length: usize| length >= min as usize && max.is_none_or(|max| length <= max as usize);
    if let HirKind::Class(class) = sub.kind() {
        let word = dice.pick(&DRAWS.words).cloned().unwrap_or_default();
        let number = dice.pick(&DRAWS.integers).map(i64::to_string).unwrap_or_default();
        let runs = if dice.usually(0.75) { [word, number] } else { [number, word] };
        let run = runs.into_iter().find(|run| allows(run.len()) && run.chars().all(|it| holds(class, it)));
        if let Some(run) = run.filter(|_| dice.usually(if min == 0 { 0.8 } else { 0.95 })) {
            return text.push_str(&run);
        }
        if holds(class, ' ') && min == 0 && dice.usually(0.9) {
            return;
        }
    }
    let more = [0, 1, 2][dice.weighted([0.62, 0.3, 0.08].into_iter())];
    let times = (min + more).min(max.unwrap_or(u32::MAX)).min(MAX_LENGTH as u32);
    if sub.properties().maximum_len() != Some(0) {
        (0..times).for_each(|_| write(sub, dice, text));
    }
}

fn holds(class: &Class, letter: char) -> bool {
    match class {
        Class::Unicode(class) => {
            let after = class.ranges().partition_point(|range| range.end() < letter);
            class.ranges().get(after).is_some_and(|range| range.start() <= letter)
        }
        Class::Bytes(class) => {
            class.ranges().iter().any(|range| (range.start()..=range.end()).contains(&(letter as u8)))
        }
    }
}
