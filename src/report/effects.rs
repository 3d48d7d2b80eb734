//! What the snippet tried to do, in the terminal view.

use super::page::{BAD, FAINT, NOTABLE, PLAIN, Page, STRONG};
use super::phrases::{self, count};
use crate::schema::{Effect, EffectKind, Report};

/// Effects beyond this many are only counted.
const MAX_EFFECTS: usize = 24;

pub fn show(page: &mut Page, report: &Report) {
    let mut effects: Vec<_> = report.effects.iter().collect();
    // What only looks around, and what partex invented, must not crowd out the rest.
    effects.sort_by_key(|effect| (!effect.acts(), effect.invented));
    let hidden = effects.split_off(effects.len().min(MAX_EFFECTS)).len();
    effects.sort_by_key(|effect| (effect.line, effect.payload));
    let Some(width) = effects.iter().map(|effect| place(effect).len()).max() else { return };
    page.blank();
    page.prose(&[(NOTABLE.bold(), "Effects ")], PLAIN, "that it tried to have, all kept inside the sandbox");
    rows(page, effects.into_iter().map(|effect| (place(effect), effect)), width);
    if hidden > 0 {
        page.prose(&[(PLAIN, "  ")], FAINT, &format!("… and {hidden} more, in --json"));
    }
    for (number, payload) in (1..).zip(&report.payloads) {
        let (covered, all) = (payload.covered.len(), payload.statements.len());
        if covered < all || report.effects.iter().any(|it| it.payload.is_some_and(|at| at.index + 1 == number)) {
            let lines = count(all, "line", "lines");
            let text =
                format!("payload {number} is code that line {} evaluates; {covered} of its {lines} ran", payload.line);
            page.prose(&[(PLAIN, "  ")], FAINT, &text);
        }
    }
}

/// Each effect after its place, in a column of this width.
pub fn rows<'a>(page: &mut Page, effects: impl Iterator<Item = (String, &'a Effect)>, width: usize) {
    let blank = format!("  {:width$}    ", "");
    let mut last = None;
    for (place, effect) in effects {
        let (place, verb) = (format!("  {place:width$}  "), format!("{} ", phrases::effect(effect.kind)));
        let margin = [(FAINT, place.as_str()), (if effect.acts() { BAD.bold() } else { STRONG }, &verb)];
        // Several requests to one address differ only in what goes with them.
        let heading = Some((place.clone(), effect.kind, phrases::target(effect)));
        match effect.kind {
            _ if std::mem::replace(&mut last, heading.clone()) == heading => {}
            EffectKind::DynamicCode => page.clipped(&margin, PLAIN, &phrases::target(effect)),
            _ => page.prose(&margin, PLAIN, &phrases::target(effect)),
        }
        if let Some(data) = effect.data.as_ref().filter(|data| !data.is_empty()) {
            page.clipped(&[(PLAIN, &blank), (FAINT, "with ")], PLAIN, data);
        }
        if let (Some(size @ 1..), Some(sha256)) = (effect.size, &effect.sha256) {
            let size = count(size as usize, "byte", "bytes");
            page.prose(&[(PLAIN, &blank)], FAINT, &format!("{size}, SHA-256 {sha256}"));
        }
        for (word, text) in phrases::circumstances(effect) {
            page.prose(&[(PLAIN, &blank), (FAINT, word), (PLAIN, " ")], PLAIN, &text);
        }
    }
}

pub fn place(effect: &Effect) -> String {
    match effect.payload {
        Some(at) => format!("payload {}:{}", at.index + 1, at.line),
        None => format!("line {}", effect.line),
    }
}
