//! From all the trials to a few short ones that cover as much.

use std::collections::BTreeSet;

use super::lab::Lab;
use super::{Error, SearchState, Trial, TrialId, shrink};
use crate::context::Leaf;
use crate::schema::{Effect, EffectKind};

/// How many runs may go to shrinking the best prefix, and each of the others.
const SHRINK_BEST: u64 = 40;
const SHRINK_OTHER: u64 = 10;

/// The trials to report, best first. Each is the run of its own final text.
pub fn choose(lab: &mut Lab) -> Result<Vec<TrialId>, Error> {
    let harmless: Vec<TrialId> = lab.state.ids().filter(|&id| !empties_the_working_folder(&lab.state[id])).collect();
    let chosen = greedy(&lab.state, &harmless);
    let mut finished = Vec::new();
    for (rank, id) in merge_drivers(lab, chosen)?.into_iter().enumerate() {
        let id = shrink::shrink(lab, id, if rank == 0 { SHRINK_BEST } else { SHRINK_OTHER })?;
        lab.be_patient_with(id)?;
        finished.push(id);
    }
    Ok(greedy(&lab.state, &finished))
}

/// An empty path means the working folder. Pasted, a prefix that hands one to code that deletes would cost its user dear.
fn empties_the_working_folder(trial: &Trial) -> bool {
    let deletes_own = |effect: &Effect| {
        effect.kind == EffectKind::FileDelete
            && matches!(effect.target.rsplit('/').next(), Some("snippet.py" | "." | "sandbox"))
    };
    let is_here = |leaf: &Leaf| leaf.constant.text().is_some_and(|text| matches!(text.as_str(), "" | "."));
    trial.trace.effects.iter().any(deletes_own) && trial.context.leaves().iter().any(is_here)
}

/// The best trial, then again and again the one that adds most, less any that the later ones make needless.
fn greedy(state: &SearchState, candidates: &[TrialId]) -> Vec<TrialId> {
    let (mut chosen, mut covered) = (Vec::new(), BTreeSet::new());
    loop {
        let gain = |id: TrialId| state[id].covered.difference(&covered).count();
        let next = candidates.iter().copied().rev().max_by_key(|&id| {
            let (lines, within_limits, ordinary) = state[id].merit();
            (gain(id), within_limits, ordinary, lines)
        });
        let Some(next) = next.filter(|&id| chosen.is_empty() || gain(id) > 0) else { break };
        covered.extend(&state[next].covered);
        chosen.push(next);
    }
    for index in (1..chosen.len()).rev() {
        let elsewhere = |line| chosen.iter().any(|&id| id != chosen[index] && state[id].covered.contains(line));
        if state[chosen[index]].covered.iter().all(elsewhere) {
            chosen.remove(index);
        }
    }
    chosen
}

/// Two trials that differ in their driver calls can often be one that makes both.
fn merge_drivers(lab: &mut Lab, chosen: Vec<TrialId>) -> Result<Vec<TrialId>, Error> {
    let mut kept: Vec<TrialId> = Vec::new();
    'next: for id in chosen {
        for slot in kept.iter_mut().take(2) {
            let (host, guest) = (lab.state[*slot].clone(), lab.state[id].clone());
            let wanted: BTreeSet<u32> = host.covered.union(&guest.covered).copied().collect();
            let (own, other) = (&host.context, &guest.context);
            lab.author = (host.stage.max(guest.stage), host.policy.max(guest.policy));
            for context in [own.followed_by(other), own.with_driver_of(other).followed_by(own)] {
                if other.driver().is_empty() || own.driver() == other.driver() || !lab.can_run() {
                    break;
                }
                let merged = lab.attempt(context)?;
                if lab.state[merged].covered.is_superset(&wanted) && !lab.state[merged].hit_a_limit() {
                    *slot = merged;
                    continue 'next;
                }
            }
        }
        kept.push(id);
    }
    Ok(kept)
}
