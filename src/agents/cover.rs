//! From all the trials to a few short ones that cover as much.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use super::{Agents, Error, Policy};
use crate::context::Leaf;
use crate::schema::{Effect, EffectKind, Stage};
use crate::search::{Author, LineCoverage, RunError, SearchState, Trial, TrialId, TrialRunner, Vocabulary};

/// How many runs may go to shrinking the best prefix, and each of the others.
const SHRINK_BEST: u64 = 40;
const SHRINK_OTHER: u64 = 10;
/// How many more may go to undoing the variations that a prefix does not need.
const RESTORE: u64 = 12;

/// The trials to report, best first. Each is the run of its own final text.
pub fn choose(runner: &mut TrialRunner<LineCoverage>) -> Result<Vec<TrialId>, RunError> {
    runner.report_progress("shrinking");
    let state = &runner.state;
    let harmless: Vec<TrialId> = state.ids().filter(|&id| !empties_the_working_folder(&state[id])).collect();
    let as_given: Vec<TrialId> =
        harmless.iter().copied().filter(|&id| runner.settings.given.is_applied(&state[id].context)).collect();
    let chosen = greedy(state, if as_given.is_empty() { &harmless } else { &as_given });
    let mut finished = Vec::new();
    for (rank, id) in merge_drivers(runner, chosen)?.into_iter().enumerate() {
        let id = simplify(runner, id, if rank == 0 { SHRINK_BEST } else { SHRINK_OTHER })?;
        runner.retry_with_more_fuel(id)?;
        finished.push(id);
    }
    Ok(greedy(&runner.state, &finished))
}

/// The chosen trials with the policy's more believable values. One of those may also lead to a line that none covered.
pub fn make_realistic(
    agents: &mut Agents<LineCoverage>,
    policy: &mut dyn Policy,
    chosen: Vec<TrialId>,
) -> Result<Vec<TrialId>, Error> {
    let earlier = agents.runner.state.trials.len();
    let covered = agents.runner.state.covered.clone();
    let improved = chosen.iter().map(|&id| agents.make_realistic(policy, id)).collect::<Result<Vec<_>, _>>()?;
    let runner = &mut agents.runner;
    let is_a_gain = |id: &TrialId| {
        !runner.state[*id].covered.is_subset(&covered) && !empties_the_working_folder(&runner.state[*id])
    };
    let gains: Vec<TrialId> = runner.state.ids().skip(earlier).filter(is_a_gain).collect();
    if improved == chosen && gains.is_empty() {
        return Ok(chosen);
    }
    let mut finished = Vec::new();
    for id in greedy(&runner.state, &[improved, gains].concat()) {
        runner.budget.allow(SHRINK_OTHER);
        finished.push(if chosen.contains(&id) { id } else { simplify(runner, id, SHRINK_OTHER)? });
    }
    Ok(finished)
}

fn simplify(runner: &mut TrialRunner<LineCoverage>, id: TrialId, runs: u64) -> Result<TrialId, RunError> {
    let state = &runner.state;
    let words = Vocabulary::new(state.words(), state.words_reached(id)).needing(state.words_needed(id));
    let is_evolved = |id: TrialId| state[id].author.stage == Stage::Evolution;
    let refined = state.ids().rev().filter(|&it| is_evolved(id) && !is_evolved(it)).max_by_key(|&it| state[it].merit());
    let smaller = runner.shrink(id, &words, runs.min(runner.budget.left()))?;
    refined.map_or(Ok(smaller), |refined| runner.restore(smaller, refined, RESTORE))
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
    let made_up: HashMap<TrialId, usize> = candidates.iter().map(|&id| (id, state[id].context.made_up())).collect();
    loop {
        let gain = |id: TrialId| state[id].covered.difference(&covered).count();
        let next = candidates.iter().copied().rev().max_by_key(|&id| {
            let (lines, within_limits, ordinary) = state[id].merit();
            // A true run that fails tells more than a made-up one that ends well, unless it fails for want of something.
            (gain(id), within_limits, ordinary > 0, Reverse(made_up[&id]), ordinary, lines)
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
fn merge_drivers(runner: &mut TrialRunner<LineCoverage>, chosen: Vec<TrialId>) -> Result<Vec<TrialId>, RunError> {
    let mut kept: Vec<TrialId> = Vec::new();
    'next: for id in chosen {
        for host in kept.iter_mut().take(2) {
            if let Some(merged) = merge(runner, *host, id)? {
                *host = merged;
                continue 'next;
            }
        }
        kept.push(id);
    }
    Ok(kept)
}

fn merge(runner: &mut TrialRunner<LineCoverage>, host: TrialId, guest: TrialId) -> Result<Option<TrialId>, RunError> {
    let (host, guest) = (&runner.state[host], &runner.state[guest]);
    let (own, other, wanted) = (&host.context, &guest.context, &host.covered | &guest.covered);
    if other.driver().is_empty() || own.driver() == other.driver() {
        return Ok(None);
    }
    let orders = [own.followed_by(other), own.with_driver_of(other).followed_by(own)];
    let (host, guest) = (host.author, guest.author);
    runner.author = Author { stage: host.stage.max(guest.stage), policy: host.policy.max(guest.policy) };
    for context in orders {
        if runner.budget.can_run()
            && let Ok(merged) = runner.attempt(&context)?
            && runner.state[merged].covered.is_superset(&wanted)
            && !runner.state[merged].hit_a_limit()
        {
            return Ok(Some(merged));
        }
    }
    Ok(None)
}
