//! Makes a context smaller or plainer, for as long as a predicate holds.
//!
//! Every candidate is the original less a set of parts that only grows, so each part is asked about once, and what
//! comes out is a context that the predicate has passed. Parts that the snippet never reached go first and all at once,
//! and then the largest, which take the parts inside them along. So a few dozen runs do for a context of any size.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::context::{Context, Part, PartKind, Section};

/// What a predicate says of a candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Holds,
    Fails,
    /// It will judge no more.
    OutOfRuns,
}

/// The identifiers and strings of the code that a context is for.
pub struct Vocabulary {
    all: BTreeSet<String>,
    reached: BTreeSet<String>,
    needed: BTreeSet<String>,
}

impl Vocabulary {
    /// `reached` are those of the statements that began to run in that context.
    pub fn new<'w>(all: impl IntoIterator<Item = &'w str>, reached: impl IntoIterator<Item = &'w str>) -> Self {
        Self {
            all: all.into_iter().map(str::to_owned).collect(),
            reached: reached.into_iter().map(str::to_owned).collect(),
            needed: BTreeSet::new(),
        }
    }

    /// These are sure to be looked up. A part that alone supplies one is not asked about.
    pub fn needing<'w>(self, needed: impl IntoIterator<Item = &'w str>) -> Self {
        Self { needed: needed.into_iter().map(str::to_owned).collect(), ..self }
    }
}

/// The context without the parts that the predicate can do without.
pub fn shrink<E>(
    original: &Context,
    words: &Vocabulary,
    mut predicate: impl FnMut(&Context) -> Result<Answer, E>,
) -> Result<Context, E> {
    let (all, mut best) = (words.all.iter().map(String::as_str).collect(), original.clone());
    let mut try_without = |parts: &[&Part]| {
        let candidate = original.without(parts).without_unused(&all);
        let answer = if candidate == best { Answer::Holds } else { predicate(&candidate)? };
        if answer == Answer::Holds {
            best = candidate;
        }
        Ok(answer)
    };

    let parts = original.parts();
    let is_in = |part: &Part, words: &BTreeSet<String>| part.name.as_ref().is_some_and(|name| words.contains(name));
    let (mut dropped, mut others): (Vec<&Part>, Vec<&Part>) = parts
        .iter()
        .partition(|part| part.section == Section::Prefix && is_in(part, &words.all) && !is_in(part, &words.reached));
    if try_without(&dropped)? != Answer::Holds {
        others.append(&mut dropped);
    }

    // A helper that the snippet never names goes by itself when its last user does.
    others.retain(|part| part.kind != PartKind::Statement || part.name.is_none() || is_in(part, &words.all));
    others.sort_by_key(|part| (is_in(part, &words.reached), Reverse(part.size)));
    for part in others {
        if dropped.iter().any(|gone| gone.contains(part)) {
            continue;
        }
        if is_in(part, &words.needed) && is_only_source(part, &parts, &dropped) {
            continue;
        }
        dropped.push(part);
        match try_without(&dropped)? {
            Answer::Holds => {}
            Answer::Fails => _ = dropped.pop(),
            Answer::OutOfRuns => break,
        }
    }
    let tidy = best.without_overwritten().without_unused(&all);
    Ok(if tidy != best && predicate(&tidy)? == Answer::Holds { tidy } else { best })
}

/// Whether no part that is left has its name, so that nothing else could answer to that.
fn is_only_source(part: &Part, all: &[Part], dropped: &[&Part]) -> bool {
    let is_left = |other: &&Part| !dropped.iter().any(|gone| gone.contains(other));
    part.section == Section::Prefix && all.iter().filter(|other| other.name == part.name).filter(is_left).count() == 1
}

/// The context with as many of its constants as the predicate allows put back to what `earlier` has in their place.
/// A mutation changes several at once, and those that did not matter are better as they were chosen.
pub fn restore<E>(
    varied: &Context,
    earlier: &Context,
    mut predicate: impl FnMut(&Context) -> Result<Answer, E>,
) -> Result<Context, E> {
    let (before, after, mut undone) = (earlier.leaves(), varied.leaves(), Vec::new());
    for leaf in after.iter().rev() {
        let old = before.iter().find(|old| old.slot.path == leaf.slot.path && old.constant != leaf.constant);
        let Some(old) = old else { continue };
        undone.push((&leaf.slot.value, old.slot.value.clone()));
        if predicate(&varied.replacing(&undone))? != Answer::Holds {
            undone.pop();
        }
    }
    Ok(varied.replacing(&undone))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(all: &str, reached: &str) -> Vocabulary {
        Vocabulary::new(all.split(' '), reached.split(' '))
    }

    fn has(needed: &str) -> impl Fn(&Context) -> Result<Answer, ()> {
        move |context| Ok(if context.prefix().contains(needed) { Answer::Holds } else { Answer::Fails })
    }

    #[test]
    fn only_what_the_predicate_needs_is_left() {
        let context = Context::of("import io\nlog = io.StringIO()\norder = Order(id=1, lines={'a': 2, 'b': 3})", "f()");
        let smaller = shrink(&context, &words("log order", "log order"), has("'b': 3")).unwrap();
        assert_eq!(smaller, Context::of("order = Order(lines={'b': 3})", ""));
    }

    #[test]
    fn all_that_was_never_reached_goes_in_one_run() {
        let mut answers = [Answer::Holds].into_iter();
        let once = |_: &Context| Ok::<_, ()>(answers.next().unwrap_or(Answer::OutOfRuns));
        let smaller = shrink(&Context::of("a = 1\nb = 2\nc = 3", ""), &words("a b c", "b"), once).unwrap();
        assert_eq!(smaller.prefix(), "b = 2\n");
    }

    #[test]
    fn what_the_snippet_is_sure_to_look_up_takes_no_run() {
        let (context, mut asked) = (Context::of("a = Order(id=1, size=2)", ""), Vec::new());
        let note = |it: &Context| {
            asked.push(it.prefix().to_owned());
            Ok::<_, ()>(Answer::Fails)
        };
        shrink(&context, &words("a id size", "a id size").needing(["a", "size"]), note).unwrap();
        assert_eq!(asked, ["a = Order(size=2)\n"]);
    }

    #[test]
    fn an_assignment_that_nothing_reads_goes_too() {
        let context = Context::of("", "it = Cart(1)\nit.clear()\nit = Cart(2)\nit.total()");
        let totals = |it: &Context| {
            Ok::<_, ()>(if it.driver().contains("2)\nit.total") { Answer::Holds } else { Answer::Fails })
        };
        assert_eq!(shrink(&context, &words("", ""), totals).unwrap().driver(), "it = Cart(2)\nit.total()\n");
    }

    #[test]
    fn constants_that_do_not_matter_are_restored() {
        let (earlier, varied) = (Context::of("a = 1\nb = 2", ""), Context::of("a = -3\nb = 100", ""));
        assert_eq!(restore(&varied, &earlier, has("100")).unwrap().prefix(), "a = 1\nb = 100\n");
    }
}
