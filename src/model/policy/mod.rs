//! The policy that asks a language model.
//!
//! A model is put to work in two ways. As an [`Agent`], it sees its history and chooses among the actions that apply.
//! Or it is asked narrow [`questions`], which even a very small model can answer. After the rules it gets only those.

mod agent;
mod caller;
mod diagnosis;
mod fixes;
mod progress;
mod questions;
mod record;
mod templates;
#[cfg(test)]
mod tests;
mod window;

use std::cell::OnceCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

pub use caller::Languages;
pub use templates::Templates;

use super::language;
use crate::agents::{self, Action, Exchange, Policy, Turn};
use crate::analysis::{AnalysisOptions, Facts};
use crate::schema::{PolicyKind, Stage};
use crate::search::{SearchState, TrialId};
use crate::values::OpenEnds;
use agent::Agent;
use caller::Caller;
use fixes::Fixes;
use progress::PendingAction;
use questions::Questioner;
use record::Record;

/// The rules for Python's expressions, which every grammar shares.
const PYTHON_GRAMMAR: &str = include_str!("python.gbnf");

/// What a model is there for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Duty {
    /// Everything, with no help from the rules.
    Agent,
    /// The values that need meaning, for the lines that the rules leave.
    BlockingValues,
    /// Those, and the texts that the rules only made up.
    RealisticValues,
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub duty: Duty,
    pub seed: u64,
    pub driver: bool,
    /// The budgets for one snippet.
    pub max_calls: u32,
    pub max_tokens: u64,
    pub temperature: f32,
    pub pruning: bool,
    pub templates: Arc<Templates>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Language(#[from] language::Error),
    #[error("cannot read the prompt templates at {}: {source}", path.display())]
    UnreadableTemplate { path: PathBuf, source: std::io::Error },
    #[error("{} is not one of the prompt templates, which are {known}", path.display())]
    UnknownTemplate { path: PathBuf, known: String },
    #[error("{} has none of the prompt templates, which are {known}", path.display())]
    NoTemplates { path: PathBuf, known: String },
    #[error("a prompt template is unusable: {0}")]
    Template(#[from] minijinja::Error),
}

/// What both ways of asking draw on.
struct Scene<'s, 'a> {
    stage: Stage,
    state: &'s SearchState<'a>,
    ends: &'s OpenEnds,
    fixes: &'s Fixes,
    settings: &'s Settings,
}

pub struct ModelPolicy<'a> {
    settings: Settings,
    caller: Caller<'a>,
    fixes: Fixes,
    /// One for each model.
    records: [Record; 3],
    analysis: Rc<AnalysisOptions>,
    /// Found when first needed.
    ends: OnceCell<OpenEnds>,
    questioner: Questioner,
    agent: Option<Agent>,
    /// The action whose result is awaited.
    pending: Option<PendingAction>,
}

impl<'a> ModelPolicy<'a> {
    pub fn new(languages: Languages<'a>, settings: Settings, analysis: AnalysisOptions) -> Self {
        let (fixes, records, ends, questioner, agent, pending) = Default::default();
        let (caller, analysis) = (Caller::new(languages, settings.clone()), analysis.into());
        Self { caller, settings, fixes, records, analysis, ends, questioner, agent, pending }
    }

    fn next(&mut self, stage: Stage, state: &SearchState) -> Result<Option<Action>, Error> {
        if state.uncovered().is_empty() {
            return Ok(None);
        }
        let Self { settings, caller, fixes, records, analysis, ends, questioner, agent, pending } = self;
        let scene = Scene { stage, state, ends: ends.get_or_init(|| open_ends(state, analysis)), fixes, settings };
        let best = progress::latest_best(state);
        if stage == Stage::Environment && !scene.lacks_world(&state[best]) {
            return Ok(None);
        }
        caller.begin(stage);
        agent.take_if(|agent| agent.stage != stage);
        let mut agent = (settings.duty == Duty::Agent).then(|| agent.get_or_insert_with(|| Agent::new(stage, best)));
        let (record, start) = (records[caller.model()], caller.tokens());
        if agent.is_none() && record.is_of_no_more_use_to_the_rules() && !questioner.has_spare_answers() {
            return Ok(None);
        }

        let mut chosen = None;
        if let Some(agent) = &mut agent
            && (agent.has_just_looked() || (agent.may_go_on(1) && record.favours_free_actions(caller.is_small()?)))
        {
            chosen = agent.act(&scene, caller)?;
        }
        if chosen.is_none()
            && let Some((base, action)) = questioner.ask(&scene, caller)?
        {
            *pending = Some(PendingAction::answered(state, base, caller.tokens() - start));
            return Ok(Some(action));
        }
        if let Some(agent) = agent.filter(|agent| chosen.is_none() && agent.may_go_on(record.patience())) {
            chosen = agent.act(&scene, caller)?;
        }
        *pending = chosen.as_ref().map(|&(base, _)| PendingAction::chosen(state, base, caller.tokens() - start));
        Ok(chosen.map(|(_, action)| action))
    }

    /// Takes in the result of the last action.
    fn learn(&mut self, state: &SearchState, turn: &Turn) {
        let Some(pending) = self.pending.take() else { return };
        let outcome = pending.judge(state, turn);
        self.fixes.learn(state, &outcome);
        self.records[self.caller.model()].add(&outcome);
        self.questioner.learn(&outcome);
        match &mut self.agent {
            Some(agent) if outcome.is_free => agent.remember(state, &outcome, self.settings.pruning),
            Some(agent) if outcome.advanced => agent.move_to(progress::latest_best(state)),
            _ => {}
        }
    }
}

fn open_ends(state: &SearchState, analysis: &Rc<AnalysisOptions>) -> OpenEnds {
    OpenEnds::new(Facts::read_with_options(state.source, state.installed.clone(), Rc::clone(analysis)).into())
}

impl Policy for ModelPolicy<'_> {
    fn kind(&self) -> PolicyKind {
        PolicyKind::Model
    }

    fn propose(
        &mut self,
        stage: Stage,
        state: &SearchState,
        last: Option<&Turn>,
    ) -> Result<Option<Action>, agents::Error> {
        if let Some(turn) = last {
            self.learn(state, turn);
        }
        self.next(stage, state).map_err(|error| agents::Error::Policy(error.into()))
    }

    fn does_realism(&self) -> bool {
        self.settings.duty == Duty::RealisticValues
    }

    fn make_realistic(&mut self, state: &SearchState, trial: TrialId) -> Result<Option<Action>, agents::Error> {
        let Self { settings, caller, fixes, analysis, ends, questioner, .. } = self;
        caller.begin_realism();
        let ends = ends.get_or_init(|| open_ends(state, analysis));
        let scene = Scene { stage: Stage::Refinement, state, ends, fixes, settings };
        questioner.for_realism(&scene, caller, trial).map_err(|error| agents::Error::Policy(error.into()))
    }

    fn take_exchanges(&mut self) -> Vec<Exchange> {
        self.caller.take_exchanges()
    }
}
