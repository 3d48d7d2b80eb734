//! What the snippet tried to do, over all the trials of a search.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use crate::context::{Context, Section, Value};
use crate::python::{Literal, Node, Tree};
use crate::schema::{Effect, EffectKind};
use crate::search::{SearchState, Trial, TrialId};
use crate::trace::Payload;

/// How many effects a search reports. One run has its own limit, but hundreds of runs could each have others.
const MAX_EFFECTS: usize = 2000;

/// Tells the targets that are the snippet's own from those that a context supplied.
pub struct Behaviour<'s> {
    state: &'s SearchState<'s>,
    /// The targets that came up in a trial whose context had no part in them.
    own: HashSet<&'s str>,
}

impl<'s> Behaviour<'s> {
    pub fn new(state: &'s SearchState<'s>) -> Self {
        let mut own = HashSet::new();
        let written = LazyCell::new(|| strings(state.source));
        for Trial { context, trace, .. } in &state.trials {
            let unsure: Vec<_> = trace.effects.iter().filter(|effect| !own.contains(effect.target.as_str())).collect();
            if unsure.is_empty() {
                continue;
            }
            let supplied = supplied(context, state.source);
            let is_own = |effect: &&Effect| {
                let target = effect.target.as_str();
                // A guard may have had a prefix say `Windows`, and the snippet's own path hold that word too.
                let is_explained =
                    |text: &str| written.iter().any(|own| has_part(own, text) && own != text && target.contains(own));
                let is_supplied = |text: &String| has_part(target, text) && !is_explained(text);
                // Of a URL that a prefix supplied, a socket sees only the host.
                let is_cut_out =
                    |host: &str| !state.source.contains(host) && supplied.iter().any(|text| has_part(text, host));
                let is_made_up = || {
                    target.contains(" object>")
                        || supplied.iter().any(is_supplied)
                        || (effect.kind == EffectKind::Network && is_cut_out(without_port(target)))
                };
                state.source.contains(target) || *context == Context::default() || !is_made_up()
            };
            own.extend(unsure.into_iter().filter(is_own).map(|effect| effect.target.as_str()));
        }
        Self { state, own }
    }

    pub fn effects_of(&self, trial: &Trial) -> Vec<Effect> {
        let is_invented = |effect: &Effect| effect.invented || !self.own.contains(effect.target.as_str());
        trial.trace.effects.iter().map(|effect| Effect { invented: is_invented(effect), ..effect.clone() }).collect()
    }

    /// For a search on the decoy machine: [`distinct`] effects of every trial.
    pub fn distinct_effects(&self) -> Vec<Effect> {
        distinct(self.state.trials.iter().flat_map(|trial| self.effects_of(trial)))
    }

    /// The effects of every trial, by line. Where trials differ only in what they invented, the first stands for all.
    pub fn effects(&self, chosen: &[TrialId]) -> Vec<Effect> {
        type Key = (EffectKind, u32, Option<String>);
        let key = |it: &Effect| -> Key { (it.kind, it.line, (!it.invented).then(|| it.target.clone())) };
        // A refused call says less than one that a stand-in let through, and the chosen trials got furthest.
        let mut first: HashMap<Key, TrialId> = HashMap::new();
        let mut effects = IndexSet::new();
        for id in chosen.iter().copied().chain(self.state.ids()) {
            for effect in self.effects_of(&self.state[id]) {
                if effects.len() < MAX_EFFECTS && *first.entry(key(&effect)).or_insert(id) == id {
                    effects.insert(effect);
                }
            }
        }
        let mut effects = Vec::from_iter(effects);
        effects.sort_by_key(|effect| effect.line);
        effects
    }

    pub fn is_incomplete(&self, effects: &[Effect]) -> bool {
        effects.len() >= MAX_EFFECTS || self.state.trials.iter().any(|trial| trial.trace.dropped_effects)
    }

    /// The code that the snippet evaluated, other than what a context gave it to evaluate.
    pub fn payloads(&self) -> Vec<Payload> {
        let mut seen = BTreeSet::new();
        let mut payloads = Vec::new();
        for Trial { context, trace, .. } in self.state.trials.iter().filter(|trial| !trial.trace.payloads.is_empty()) {
            let supplied = supplied(context, self.state.source);
            let is_supplied = |source: &str| supplied.iter().any(|text| text.trim() == source.trim());
            let fresh = trace.payloads.iter().filter(|it| !is_supplied(&it.source) && seen.insert(it.source.as_str()));
            payloads.extend(fresh.cloned());
        }
        payloads
    }
}

/// Each effect once, as it was seen with the least pretence. All that carries something else is another.
pub fn distinct(effects: impl IntoIterator<Item = Effect>) -> Vec<Effect> {
    let pretence = |it: &Effect| (it.forced, it.function.is_some(), it.conditions.len(), it.data.is_none());
    let place = |it: &Effect| it.within.clone().ok_or(it.line);
    let mut best: IndexMap<_, Effect> = IndexMap::new();
    for effect in effects {
        let target = (!effect.invented).then(|| effect.target.clone());
        let key = (effect.kind, place(&effect), target, effect.sensitive.clone(), effect.carries.clone());
        let has_room = best.len() < MAX_EFFECTS;
        if best.get(&key).map_or(has_room, |earlier| pretence(&effect) < pretence(earlier)) {
            best.insert(key, effect);
        }
    }
    // A line that writes code writes other code for each branch that is forced.
    let evaluates = |it: &Effect| it.kind == EffectKind::DynamicCode;
    let unforced: HashSet<_> = best.values().filter(|it| evaluates(it) && !it.forced).map(place).collect();
    best.into_values().filter(|it| !(evaluates(it) && it.forced && unforced.contains(&place(it)))).collect()
}

/// The context's values, and the lines of its other strings, such as input, that are not the snippet's own words.
fn supplied(context: &Context, source: &str) -> Vec<String> {
    let mut texts: Vec<String> = context.leaves().iter().filter_map(|leaf| leaf.constant.text()).collect();
    let prefix = context.items().filter(|(section, _)| *section == Section::Prefix);
    for text in prefix.flat_map(|(_, item)| item.descendants()).filter_map(Value::text) {
        texts.extend(text.lines().filter(|line| !source.contains(line)).map(str::to_owned));
    }
    texts
}

/// The strings in some Python. Of an f-string, the parts between its fields.
fn strings(source: &str) -> Vec<String> {
    let texts = |string: Node| match Literal::of(string).and_then(|literal| literal.text()) {
        Some(text) => vec![text],
        None => string.children().iter().filter(|it| it.is("string_content")).map(|it| it.text().to_owned()).collect(),
    };
    Tree::parse(source).root().descendants().into_iter().filter(|node| node.is("string")).flat_map(texts).collect()
}

fn without_port(address: &str) -> &str {
    address.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(address, |(host, _)| host)
}

/// Whether `text` is in `target` as a whole, and not as some letters of a longer word.
fn has_part(target: &str, text: &str) -> bool {
    let text = text.trim();
    let splits_a_word = |before: Option<char>, after: Option<char>| {
        before.zip(after).is_some_and(|(before, after)| before.is_alphanumeric() && after.is_alphanumeric())
    };
    let is_whole = |(at, _): (usize, &str)| {
        !splits_a_word(target[..at].chars().next_back(), text.chars().next())
            && !splits_a_word(text.chars().next_back(), target[at + text.len()..].chars().next())
    };
    target == text || (text.len() > 1 && target.match_indices(text).any(is_whole))
}

#[cfg(test)]
mod tests {
    use super::has_part;

    #[test]
    fn a_supplied_text_counts_only_as_a_whole() {
        assert!(has_part("/home/alice/.ssh", "alice") && has_part("a", "a") && has_part("echo hi", "hi\n"));
        assert!(!has_part("powershell", "hell") && !has_part("a b", "a") && !has_part("rm -r", "  "));
    }
}
