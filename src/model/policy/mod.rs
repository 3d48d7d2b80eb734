//! The policy that asks a language model.
//!
//! A model is put to work in two ways. As an [`Agent`], it sees its history and chooses any action that it likes. When
//! that gains nothing, it is asked narrow [`questions`], which even a very small model can answer. Such a
//! model starts with those.

mod agent;
mod caller;
mod fixes;
mod progress;
mod questions;
mod templates;
#[cfg(test)]
mod tests;
mod window;

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

pub use caller::Languages;
pub use templates::Templates;

use super::language;
use crate::agents::{self, Action, Exchange, Policy, Turn};
use crate::analysis::Facts;
use crate::schema::{PolicyKind, Stage};
use crate::search::{SearchState, TrialId};
use agent::{Agent, Record};
use caller::Caller;
use fixes::Fixes;
use progress::PendingAction;
use questions::Questioner;

/// The rules for Python's expressions, which every grammar shares.
const PYTHON_GRAMMAR: &str = include_str!("python.gbnf");

#[derive(Clone, Debug)]
pub struct Settings {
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
    facts: &'s Facts,
    fixes: &'s Fixes,
    settings: &'s Settings,
}

pub struct ModelPolicy<'a> {
    settings: Settings,
    caller: Caller<'a>,
    fixes: Fixes,
    /// How the free actions of each model have fared.
    records: [Record; 3],
    /// Made on the first call, so that a snippet that needs no model costs nothing.
    reading: Option<(Rc<Facts>, Questioner)>,
    agent: Option<Agent>,
    /// The action whose result is awaited.
    pending: Option<PendingAction>,
}

impl<'a> ModelPolicy<'a> {
    pub fn new(languages: Languages<'a>, settings: Settings) -> Self {
        let (fixes, records, reading, agent, pending) = Default::default();
        Self { caller: Caller::new(languages, settings.clone()), settings, fixes, records, reading, agent, pending }
    }

    fn next(&mut self, stage: Stage, state: &SearchState) -> Result<Option<Action>, Error> {
        if state.uncovered().is_empty() {
            return Ok(None);
        }
        self.caller.begin(stage);
        let (facts, questioner) = self.reading.get_or_insert_with(|| {
            let facts = Rc::new(Facts::read_with(state.source, state.installed.clone()));
            let questioner = Questioner::new(&facts);
            (facts, questioner)
        });
        self.agent.take_if(|agent| agent.stage != stage);
        let agent = self.agent.get_or_insert_with(|| Agent::new(stage, progress::latest_best(state)));
        let scene = Scene { stage, state, facts, fixes: &self.fixes, settings: &self.settings };
        if stage == Stage::Environment && !questions::lacks_world(state, &state[progress::latest_best(state)]) {
            return Ok(None);
        }

        let caller = &mut self.caller;
        let record = self.records[caller.model()].with_prejudice(caller.is_tiny()?);
        let free = |(base, action): (TrialId, Action)| (PendingAction::new(state, base, true), action);
        let next = if agent.is_on_a_roll(record) {
            agent.act(&scene, caller)?.map(free)
        } else if let Some((base, action)) = questioner.ask(&scene, caller)? {
            Some((PendingAction::new(state, base, false), action))
        } else if agent.deserves_another_go(record) {
            agent.act(&scene, caller)?.map(free)
        } else {
            None
        };
        let (pending, action) = next.unzip();
        self.pending = pending;
        Ok(action)
    }

    /// Takes in the result of the last action.
    fn learn(&mut self, state: &SearchState, turn: &Turn) {
        let (Some(pending), Some(agent)) = (self.pending.take(), &mut self.agent) else { return };
        let result = pending.judge(state, turn);
        self.fixes.learn(state, &result);
        if pending.is_free {
            agent.remember(state, &result, self.settings.pruning);
            self.records[self.caller.model()].add(&result);
        } else if result.advanced {
            agent.move_to(progress::latest_best(state));
        }
    }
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

    fn take_exchanges(&mut self) -> Vec<Exchange> {
        self.caller.take_exchanges()
    }
}

/// The agent's name, as results and templates have it.
fn name_of(stage: Stage) -> &'static str {
    match stage {
        Stage::Environment => "environment",
        Stage::Refinement => "refinement",
        Stage::Evolution => "evolution",
    }
}
