//! A difference in one line: `shipping(30): 15 → 5`.

use std::ops::Range;

use super::phrase::Phrase;
use crate::report::text::clip;
use crate::schema::{Aspect, AspectKind, Difference};

/// A value of so many characters is shown whole.
const MAX_VALUE: usize = 60;
/// Of a longer one, so many are kept on each side of what differs.
const MARGIN: usize = 14;
/// So many characters up to a first bracket are kept too, since they say what a call or an object is.
const MAX_HEAD: usize = 32;
pub const MAX_EXAMPLE: usize = 110;

pub fn of(difference: &Difference) -> Phrase {
    let Difference { example, aspects, .. } = difference;
    let lead =
        if example.is_empty() { Phrase::default() } else { Phrase::quoting(clip(example, MAX_EXAMPLE)).words(": ") };
    let exception = aspects.iter().find(|it| it.kind == AspectKind::Exception && !it.subject.starts_with("its "));
    let result = aspects.iter().find(|it| it.kind == AspectKind::Result);
    // A constant that changed has a line of its own, so what came of that says more.
    lead.then(match (exception, aspects.iter().min_by_key(|it| it.kind == AspectKind::Variable)) {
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
        AspectKind::Exception => {
            Phrase::of("the exception's ").quoted(subject.trim_start_matches("its ")).words(" is ")
        }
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
        AspectKind::Sharing => "is an object of its own",
        AspectKind::Result => "None",
        _ => "nothing",
    };
    let parts = differing_parts([&aspect.old, &aspect.new].map(Option::as_deref));
    let [old, new] = parts.map(|part| part.map_or_else(|| Phrase::of(nothing), Phrase::quoting));
    old.words(" → ").then(new)
}

/// The first line of each text that the other lacks there. Of long lines, only the part that differs.
fn differing_parts(texts: [Option<&str>; 2]) -> [Option<String>; 2] {
    let lines = texts.map(|text| Vec::from_iter(text.unwrap_or_default().split_inclusive('\n')));
    // A text that only goes on where the other ends has no line that differs by its line break.
    let bare = lines.each_ref().map(|lines| Vec::from_iter(lines.iter().map(|it| it.trim_end_matches('\n'))));
    let lines = if bare[0] == bare[1] { lines } else { bare };
    let (before, after) = alike_at_the_ends(&lines);
    let firsts = lines.each_ref().map(|lines| lines[before..lines.len() - after].first());

    let letters = firsts.map(|line| Vec::from_iter(line.into_iter().flat_map(|it| it.chars())));
    let is_long = letters.iter().any(|it| it.len() > MAX_VALUE);
    let (before, after) = if is_long { alike_at_the_ends(&letters) } else { (0, 0) };
    [0, 1].map(|side| firsts[side].map(|_| excerpt(&letters[side], before..letters[side].len() - after)))
}

/// `redirect(…code=302)`: the `wanted` letters, with the whole words around them that fit in the margin.
fn excerpt(letters: &[char], wanted: Range<usize>) -> String {
    let is_a_break = |at: &usize| letters.get(*at).is_none_or(|it| !it.is_alphanumeric() && *it != '_');
    let starts_a_word = |at: &usize| *at == 0 || (is_a_break(&(at - 1)) && letters.get(*at) != Some(&' '));
    let (earliest, latest) = (wanted.start.saturating_sub(MARGIN), letters.len().min(wanted.end + MARGIN));
    let start = (earliest..=wanted.start).find(starts_a_word).unwrap_or(earliest);
    let end = (wanted.end..=latest).rfind(is_a_break).unwrap_or(latest);
    let bracket = letters.iter().take(start.min(MAX_HEAD)).position(|it| "([{".contains(*it));
    let head = bracket.map_or(0, |at| at + 1);
    let dots = |is_cut: bool| if is_cut { "…" } else { "" };
    let part = String::from_iter(&letters[start..end]) + dots(end < letters.len());
    String::from_iter(&letters[..head]) + dots(head < start) + &clip(&part, MAX_VALUE)
}

/// How many items both start with, and how many of the rest both end with.
fn alike_at_the_ends<T: PartialEq>([old, new]: &[Vec<T>; 2]) -> (usize, usize) {
    let before = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    (before, old[before..].iter().rev().zip(new[before..].iter().rev()).take_while(|(a, b)| a == b).count())
}
