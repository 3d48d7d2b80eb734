//! After `run` has covered what it can: runs on the decoy machine, for the effects that no prefix got to.

use std::collections::BTreeSet;

use super::{Error, Options};
use crate::agents::{Agents, Behaviour, SearchResult};
use crate::analysis::library::STDLIB;
use crate::context::{Context, Origin};
use crate::limits::Limits;
use crate::python;
use crate::rules::LeadFollower;
use crate::schema::{Effect, EffectKind, PolicyKind, Stop};
use crate::search::{Effects, Settings, Subject, TrialRunner};

/// The share of `--max-runs` that they get, on top of it.
const SHARE_OF_RUNS: u32 = 4;
/// The fuel of one of them, and the least for all.
const FUEL: u64 = 1_000_000_000;

/// Adds to the effects in `found`. `wanted` are the lines that the user selected.
pub fn add_hidden_effects(
    subject: Subject,
    wanted: &BTreeSet<u32>,
    found: &mut SearchResult,
    options: &Options,
) -> Result<(), Error> {
    if !may_hide_something(subject.source, wanted, found) {
        return Ok(());
    }
    let usual = options.settings();
    if let stop @ Some(_) = usual.limits.deadline.stop() {
        found.add_stop(stop);
        return Ok(());
    }
    let settings = Settings {
        max_runs: usual.max_runs.div_ceil(SHARE_OF_RUNS),
        max_fuel: found.fuel_left.clamp(FUEL, 4 * FUEL).min(usual.max_fuel),
        limits: Limits { fuel: usual.limits.fuel.min(FUEL), ..usual.limits.clone() },
        trajectory: false,
        ..usual
    };
    let runner = TrialRunner::new(subject, Effects::new(subject.runner, wanted, &settings.given), &settings);
    let mut agents = Agents::start(runner, PolicyKind::Rules).map_err(Error::search)?;
    agents.runner.budget.allow(settings.max_runs.into());
    let contexts = found.contexts.iter().map(|[prefix, driver]| Context::parse(prefix, driver, Origin::Inferred));
    agents.runner.attempt_each(contexts).map_err(Error::internal)?;
    agents.run_stages(&mut LeadFollower::default()).map_err(Error::search)?;

    let TrialRunner { state, budget, .. } = &agents.runner;
    let (news, known): (Vec<_>, Vec<_>) =
        Behaviour::new(state).distinct_effects().into_iter().partition(|it| is_news(it, &found.effects));
    known.iter().for_each(|effect| add_flows(effect, &mut found.effects));
    found.effects.extend(news);
    found.effects.sort_by_key(|effect| (effect.line, effect.payload));
    found.cost.runs += budget.runs;
    found.add_stop(budget.stopped_by.filter(|&stop| Stop::is_untimely(stop)));
    Ok(())
}

/// Most code has no means to act, and is spared the runs.
fn may_hide_something(source: &str, wanted: &BTreeSet<u32>, found: &SearchResult) -> bool {
    let selected =
        source.lines().zip(1..).filter(|(_, line)| wanted.first() <= Some(line) && Some(line) <= wanted.last());
    let mut words = selected.flat_map(|(text, _)| python::identifiers(text));
    words.any(|word| STDLIB.means_to_act.iter().any(|it| it == word))
        || found.effects.iter().any(|it| it.acts() && !it.is_on_a_file())
}

/// The decoy has other files and other replies, so much of what it sees is only a known effect in other words.
fn is_news(effect: &Effect, known: &[Effect]) -> bool {
    let on_its_line = || known.iter().filter(|it| (it.kind, it.line) == (effect.kind, effect.line));
    let runs_other_code =
        |it: &Effect| it.line == effect.line && (it.kind == EffectKind::DynamicCode || it.within.is_some());
    let may_be_another = !effect.conditions.is_empty() || known.iter().any(runs_other_code);
    let is_another = !effect.invented && on_its_line().all(|it| it.target != effect.target);
    on_its_line().next().is_none() || (may_be_another && is_another)
}

/// Only the decoy's secrets can be recognised in a request.
fn add_flows(seen: &Effect, known: &mut [Effect]) {
    let is_it = |it: &&mut Effect| (it.kind, it.line) == (seen.kind, seen.line) && it.within == seen.within;
    if let Some(effect) = known.iter_mut().filter(is_it).min_by_key(|it| it.target != seen.target) {
        let more: Vec<String> = seen.carries.iter().filter(|it| !effect.carries.contains(it)).cloned().collect();
        effect.carries.extend(more);
    }
}
