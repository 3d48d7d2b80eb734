//! The outcome of a search, in the terms of the result.

use indexmap::IndexSet;

use super::behaviour::Behaviour;
use super::blames::Blames;
use super::{Agents, Unreached, reasons};
use crate::autopsy::Case;
use crate::schema::{Blame, Cost, Effect, OutcomeKind, Prefix, Stop};
use crate::search::{Budget, Fuel, Given, LineCoverage, RunError, SearchState, Trial, TrialId};
use crate::trace::{Failure, Payload, Trace};

pub struct SearchResult {
    /// Best first, and never empty.
    pub prefixes: Vec<Prefix>,
    /// The prefix and the driver of each, without the code that the user gave.
    pub contexts: Vec<[String; 2]>,
    pub effects: Vec<Effect>,
    /// The code that the snippet evaluated.
    pub payloads: Vec<Payload>,
    pub uncovered: Vec<Unreached>,
    pub notes: Vec<String>,
    pub cost: Cost,
    /// The budget used, in which a slow run counts as several.
    pub spent: u64,
    pub fuel_left: u64,
    pub trajectory: Vec<serde_json::Value>,
}

impl SearchResult {
    pub(super) fn new(
        agents: Agents<LineCoverage>,
        chosen: &[TrialId],
        caught: &[(TrialId, Failure)],
    ) -> Result<Self, RunError> {
        let (asking, Agents { mut runner, log }) = (agents.model_cost(), agents);
        let state = &runner.state;
        let covered = chosen.iter().flat_map(|&id| &state[id].trace.covered).copied().collect();
        let mut blames = Blames::new(runner.subject, &runner.settings.given, &mut runner.budget);
        let uncovered = reasons::explain(state, &(runner.subject.statements - &covered), caught, &mut blames)?;
        let blame =
            |&id: &TrialId| state[id].trace.failures.first().map(|it| blames.of(Case::of(&state[id], it))).transpose();
        let blames: Vec<Option<Blame>> = chosen.iter().map(blame).collect::<Result<_, _>>()?;
        let Budget { runs, spent, fuel_left, stopped_by, .. } = runner.budget;
        // A slow snippet may leave no fuel for more runs, and have no need of any.
        let is_whole = state.missing_from(&covered).is_empty() && chosen.iter().all(|&id| !state[id].hit_a_limit());
        let stopped_by = stopped_by.filter(|&stop| !(stop == Stop::Fuel && is_whole));
        let timed_out = state.trials.iter().any(|trial| trial.trace.outcome.kind == OutcomeKind::TimedOut);
        // Less than these went only to a loop with no way out, or was all that the search had left.
        let rungs = [Fuel::More, Fuel::All].map(|fuel| runner.budget.amount(fuel));
        let ran_dry = |trace: &Trace| trace.outcome.kind == OutcomeKind::OutOfFuel && rungs.contains(&trace.fuel);
        let behaviour = Behaviour::new(state);
        let effects = behaviour.effects(chosen);
        let notes = [
            (timed_out && !stopped_by.is_some_and(Stop::is_untimely), "a run timed out, so this result may not repeat"),
            (chosen.iter().any(|&id| ran_dry(&state[id].trace)), "a run used up its fuel; --fuel allows more"),
            (behaviour.is_incomplete(&effects), "there were more effects than are listed"),
        ];
        let notes = notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.to_owned());
        let blamed = |(&id, blame)| Prefix { blame, ..prefix(state, &state[id], &runner.settings.given, &behaviour) };
        Ok(Self {
            prefixes: chosen.iter().zip(blames).map(blamed).collect(),
            contexts: chosen
                .iter()
                .map(|&id| &state[id].context)
                .map(|it| [it.prefix().into(), it.driver().into()])
                .collect(),
            effects,
            payloads: behaviour.payloads(),
            spent,
            fuel_left,
            uncovered,
            notes: notes.collect(),
            cost: Cost { runs, stopped_by, ..asking },
            trajectory: log.records.unwrap_or_default(),
        })
    }

    /// For the work that follows the search.
    pub fn add_stop(&mut self, stop: Option<Stop>) {
        self.cost.stopped_by = self.cost.stopped_by.max(stop);
    }
}

fn prefix(state: &SearchState, trial: &Trial, given: &Given, behaviour: &Behaviour) -> Prefix {
    let Trial { context, trace, covered, author } = trial;
    let idle = context.idle_assertions();
    let is_unchecked = |line: &u32| {
        state.outline.statements.get(line).is_some_and(|it| idle.iter().any(|name| it.words.contains(*name)))
    };
    let stand_ins: IndexSet<String> =
        context.stand_ins(&state.words()).into_iter().chain(trace.absent_modules.iter().cloned()).collect();
    Prefix {
        prefix: given.after(context),
        driver: given.driver(context),
        covered: covered.iter().copied().collect(),
        stage: author.stage,
        policy: author.policy,
        stand_ins: stand_ins.into_iter().collect(),
        suggested: context.suggestions(),
        unchecked: covered.iter().copied().filter(is_unchecked).collect(),
        thread_hazards: trace.thread_hazards.iter().copied().collect(),
        outcome: trace.outcome.clone(),
        blame: None,
        stdout: trace.stdout.clone(),
        stderr: trace.stderr.clone(),
        fuel: trace.fuel,
        line_fuel: trace.line_fuel.clone(),
        effects: behaviour.effects_of(trial),
        figures: Vec::new(),
        values: Vec::new(),
        calls: Vec::new(),
        variables: Default::default(),
        returned: None,
        trace: None,
    }
}
