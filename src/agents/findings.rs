//! The outcome of a search, in the terms of the result.

use std::collections::BTreeSet;

use super::lab::Lab;
use super::{SearchState, Trial, TrialId, reasons};
use crate::schema::{Cost, Effect, OutcomeKind, Prefix, Uncovered};

pub struct Findings {
    /// Best first, and never empty.
    pub prefixes: Vec<Prefix>,
    pub effects: Vec<Effect>,
    pub uncovered: Vec<Uncovered>,
    pub notes: Vec<String>,
    pub cost: Cost,
    pub trajectory: Vec<serde_json::Value>,
}

impl Findings {
    pub(super) fn new(lab: &Lab, chosen: &[TrialId]) -> Self {
        let state = &lab.state;
        let covered = chosen.iter().flat_map(|&id| &state[id].trace.covered).copied().collect();
        let timed_out = state.trials.iter().any(|trial| trial.trace.outcome.kind == OutcomeKind::TimedOut);
        Self {
            prefixes: chosen.iter().map(|&id| prefix(state, &state[id])).collect(),
            effects: all_effects(state, chosen),
            uncovered: reasons::explain(state, &covered),
            notes: timed_out.then(|| "a run timed out, so this result may not repeat".to_owned()).into_iter().collect(),
            cost: Cost { runs: lab.runs, ..Cost::default() },
            trajectory: Vec::new(),
        }
    }
}

fn prefix(state: &SearchState, trial: &Trial) -> Prefix {
    let Trial { context, trace, stage, policy } = trial;
    let idle = context.idle_assertions();
    let is_unchecked = |line: &u32| state.outline.statements.get(line).is_some_and(|it| !it.words.is_disjoint(&idle));
    Prefix {
        prefix: context.prefix.clone(),
        driver: context.driver.clone(),
        covered: trace.covered.iter().copied().collect(),
        stage: *stage,
        policy: *policy,
        stand_ins: context.stand_ins(&state.words()),
        unchecked: trace.covered.iter().copied().filter(is_unchecked).collect(),
        outcome: trace.outcome.clone(),
        stdout: trace.stdout.clone(),
        stderr: trace.stderr.clone(),
        fuel: trace.fuel,
        effects: effects(state, trial),
    }
}

/// A target is invented if it holds a value of the context's that the snippet does not.
fn effects(state: &SearchState, trial: &Trial) -> Vec<Effect> {
    if trial.trace.effects.is_empty() {
        return Vec::new();
    }
    let texts: Vec<String> = trial.context.leaves().iter().filter_map(|leaf| leaf.value.text()).collect();
    let invented = |target: &str| {
        !state.source.contains(target)
            && texts.iter().any(|text| text == target || (text.len() > 1 && target.contains(text.trim())))
    };
    trial.trace.effects.iter().map(|effect| Effect { invented: invented(&effect.target), ..effect.clone() }).collect()
}

/// Every effect of every trial, except that one invented target stands for all those tried on its line.
fn all_effects(state: &SearchState, chosen: &[TrialId]) -> Vec<Effect> {
    let mut seen = BTreeSet::new();
    let all = chosen.iter().copied().chain(state.ids()).flat_map(|id| effects(state, &state[id]));
    let mut effects: Vec<_> =
        all.filter(|it| seen.insert((it.kind, it.line, (!it.invented).then(|| it.target.clone())))).collect();
    effects.sort_by_key(|effect| effect.line);
    effects
}
