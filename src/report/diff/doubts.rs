//! Why a comparison is inconclusive, in a few words.

use super::phrase::Phrase;
use crate::report::phrases;
use crate::report::text::clip;
use crate::schema::{Comparison, Side, Stop, Undefined, Unsettled};

const MAX_QUESTION: usize = 60;
const MAX_UNSETTLED: usize = 2;
const MAX_GAP: u32 = 8;

/// The weightiest first.
pub fn of(comparison: &Comparison) -> Vec<Phrase> {
    let mut doubts = Vec::from_iter(comparison.undefined.iter().map(undefined));
    doubts.extend(comparison.unsettled.iter().take(MAX_UNSETTLED).map(unsettled));
    if comparison.compared == 0 && comparison.notes.is_empty() {
        doubts.push(Phrase::of("no input was found that suits both versions"));
    } else {
        doubts.extend(lines(comparison, |side| &side.not_run).map(|lines| Phrase::of(format!("{lines} never ran"))));
    }
    let one_way = lines(comparison, |side| &side.one_way);
    doubts.extend(one_way.map(|lines| Phrase::of(format!("a condition on {lines} went only one way"))));
    let stop = comparison.cost.stopped_by;
    doubts.extend(stop.map(|stop| match stop {
        Stop::Fuel => Phrase::of("its share of the work was used up; --max-fuel allows more"),
        Stop::Time => Phrase::of("the time ran out; --max-seconds allows more"),
        Stop::Interrupt => Phrase::of("it was interrupted"),
    }));
    let is_a_doubt = |note: &&String| Some(*note) != stop.map(Stop::note).as_ref() && !note.contains("--no-project");
    doubts.extend(comparison.notes.iter().filter(is_a_doubt).map(Phrase::quoting));
    doubts
}

pub fn undefined(Undefined { name, attribute, line }: &Undefined) -> Phrase {
    let name = if *attribute { format!(".{name}") } else { name.clone() };
    Phrase::quoting(name).words(format!(" on line {line} is defined nowhere in sight"))
}

pub fn unsettled(Unsettled { old, new, libraries, .. }: &Unsettled) -> Phrase {
    let [old, new] = [old, new]
        .map(|it| if it.is_empty() { Phrase::of("nothing") } else { Phrase::quoting(clip(it, MAX_QUESTION)) });
    let asked = old.words(" → ").then(new).words(" rests on a stand-in; ");
    if libraries.is_empty() {
        return asked.words("an annotation of its class would settle it");
    }
    let libraries = Phrase::list(libraries.iter().map(Phrase::quoting), 3);
    asked.words("the real ").then(libraries).words(" would settle it (--site or --wheels)")
}

/// "new lines 3-4 and old line 3"
fn lines(comparison: &Comparison, of: impl Fn(&Side) -> &Vec<u32>) -> Option<String> {
    let sides =
        [("new", &comparison.new), ("old", &comparison.old)].into_iter().filter(|(_, side)| !of(side).is_empty());
    let named = sides.map(|(name, side)| format!("{name} {}", clip(&ranges(of(side), side), MAX_QUESTION)));
    named.reduce(|new, old| format!("{new} and {old}"))
}

/// A range runs across the lines that did not change, unless they are many.
fn ranges(lines: &[u32], side: &Side) -> String {
    let runs = side.changed.chunk_by(|a, b| b.saturating_sub(*a) <= MAX_GAP);
    let with_breaks = runs.flat_map(|run| run.iter().copied().chain(run.last().map(|last| last + 1)));
    phrases::lines(lines, &Vec::from_iter(with_breaks))
}
