//! A difference in one line: `shipping(30): 15 → 5`.

use super::phrase::Phrase;
use crate::report::text::clip;
use crate::schema::{Aspect, AspectKind, Difference};

/// A value of so many characters is shown whole.
const MAX_VALUE: usize = 60;
/// Of a longer one, so many are kept on each side of what differs.
const MARGIN: usize = 14;
pub const MAX_EXAMPLE: usize = 110;

pub fn of(difference: &Difference) -> Phrase {
    let Difference { example, aspects, .. } = difference;
    let lead =
        if example.is_empty() { Phrase::default() } else { Phrase::quoting(clip(example, MAX_EXAMPLE)).words(": ") };
    let find = |kind| aspects.iter().find(|aspect| aspect.kind == kind);
    let (exception, result) = (find(AspectKind::Exception), find(AspectKind::Result));
    lead.then(match (exception, aspects.first()) {
        (Some(exception), _) => endings(exception, result),
        (None, Some(first)) => subject(first, example).then(change(first)),
        (None, None) => Phrase::of("differs"),
    })
}

/// Where one version raises, all else follows from that.
fn endings(exception: &Aspect, result: Option<&Aspect>) -> Phrase {
    let raised = differing_parts([&exception.old, &exception.new].map(Option::as_deref));
    let results = [result.and_then(|it| it.old.as_deref()), result.and_then(|it| it.new.as_deref())];
    let [old, new] = [0, 1].map(|side| match (&raised[side], results[side]) {
        (Some(error), _) => Phrase::of("raises ").quoted(error),
        (None, Some(value)) => Phrase::quoting(clip(value, MAX_VALUE)),
        (None, None) => Phrase::of("no exception"),
    });
    old.words(" → ").then(new)
}

/// What differs, unless that is plain from the example.
fn subject(Aspect { kind, subject, .. }: &Aspect, example: &str) -> Phrase {
    let named = Phrase::quoting(clip(subject, MAX_VALUE));
    match kind {
        AspectKind::Result if subject == "exit" => Phrase::of("exits with "),
        AspectKind::Result if !example.is_empty() && !example.contains("); ") => Phrase::default(),
        AspectKind::Result if !subject.contains('(') => Phrase::of("gives "),
        AspectKind::Result => named.words(" gives "),
        AspectKind::Ending => Phrase::default(),
        AspectKind::State | AspectKind::Variable => named.words(" is "),
        AspectKind::Output if subject == "stdout" => Phrase::of("prints "),
        AspectKind::Effects => Phrase::of("effects "),
        AspectKind::Calls => Phrase::of("calls "),
        _ => named.words(" "),
    }
}

fn change(aspect: &Aspect) -> Phrase {
    let nothing = match aspect.kind {
        AspectKind::State => "unchanged",
        AspectKind::Variable => "undefined",
        AspectKind::Ending => "ends",
        AspectKind::Result => "None",
        _ => "nothing",
    };
    let parts = differing_parts([&aspect.old, &aspect.new].map(Option::as_deref));
    let [old, new] = parts.map(|part| part.map_or_else(|| Phrase::of(nothing), Phrase::quoting));
    old.words(" → ").then(new)
}

/// Each text without the lines that both start and end with and, if what is left is long, most of the characters.
fn differing_parts(texts: [Option<&str>; 2]) -> [Option<String>; 2] {
    let lines = texts.map(|text| Vec::from_iter(text.unwrap_or_default().split_terminator('\n')));
    let (before, after) = alike_at_the_ends(&lines);
    let rests = lines.each_ref().map(|lines| &lines[before..lines.len() - after]);
    if rests.iter().all(|rest| rest.is_empty()) {
        // They differ only in the last line break.
        return texts.map(|text| {
            text.map(|text| {
                text.lines().last().unwrap_or_default().to_owned() + &text[text.trim_end_matches('\n').len()..]
            })
        });
    }
    let letters = rests.map(|rest| Vec::from_iter(rest.join("\n").chars()));
    let is_long = letters.iter().any(|it| it.len() > MAX_VALUE);
    let (before, after) = if is_long { alike_at_the_ends(&letters) } else { (0, 0) };
    let (start, cut) = (before.saturating_sub(MARGIN), after.saturating_sub(MARGIN));
    let dots = |count: usize| if count > 0 { "…" } else { "" };
    [0, 1].map(|side| {
        let part = String::from_iter(&letters[side][start..letters[side].len() - cut]);
        (!rests[side].is_empty()).then(|| clip(&format!("{}{part}{}", dots(start), dots(cut)), MAX_VALUE))
    })
}

/// How many items both start with, and how many of the rest both end with.
fn alike_at_the_ends<T: PartialEq>([old, new]: &[Vec<T>; 2]) -> (usize, usize) {
    let before = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    (before, old[before..].iter().rev().zip(new[before..].iter().rev()).take_while(|(a, b)| a == b).count())
}
