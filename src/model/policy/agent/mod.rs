//! A model as an agent: it sees the task, its history and how things stand, and replies with a thought and an action.

pub(super) mod actions;
mod history;
mod view;

use serde_json::json;

use super::caller::{Caller, Terms};
use super::progress::{self, TurnOutcome};
use super::{Error, Scene, name_of};
use crate::agents::{Action, Feedback};
use crate::model::language::{Message, Prompt, Role};
use crate::schema::Stage;
use crate::search::{SearchState, TrialId};
use actions::Repertoire;
use history::History;

/// After this many steps in a row that gain nothing, the model is asked questions instead.
const PATIENCE: u32 = 2;
/// Once those run out, the run of barren steps may grow to this, or to the second if the model has ever gained.
const LAST_CHANCE: (u32, u32) = (3, 8);
/// A model that has made this many steps without sense, and gained nothing, is only asked questions.
const MOST_BLUNDERS: u32 = 3;

const MAX_REPLY_TOKENS: u32 = 400;

/// How one model's free actions have fared on this snippet, in any stage.
#[derive(Clone, Copy, Default)]
pub struct Record {
    has_advanced: bool,
    blunders: u32,
}

impl Record {
    pub fn add(&mut self, outcome: &TurnOutcome) {
        self.has_advanced |= outcome.advanced;
        self.blunders += u32::from(!outcome.is_sound);
    }

    /// A tiny model is not given the chance of a first blunder, which would cost more than most snippets' questions.
    pub fn with_prejudice(self, is_tiny: bool) -> Self {
        Self { blunders: self.blunders + u32::from(is_tiny), ..self }
    }

    /// Each free action costs several questions, so one that makes no sense is enough to try those first.
    fn is_doubtful(self) -> bool {
        !self.has_advanced && self.blunders > 0
    }

    fn is_hopeless(self) -> bool {
        !self.has_advanced && self.blunders >= MOST_BLUNDERS
    }
}

pub struct Agent {
    pub stage: Stage,
    history: History,
    /// The trial that its edits apply to.
    current: TrialId,
    /// Its steps since the last that advanced, and whether the last of them only looked.
    barren: u32,
    has_looked: bool,
    is_done: bool,
    last_reply: String,
}

impl Agent {
    pub fn new(stage: Stage, current: TrialId) -> Self {
        let (history, barren, has_looked, is_done, last_reply) = Default::default();
        Self { stage, history, current, barren, has_looked, is_done, last_reply }
    }

    /// Whether its own choices come before any question. It always gets to use what it has just looked at.
    pub fn is_on_a_roll(&self, record: Record) -> bool {
        !self.is_done && !record.is_doubtful() && self.barren < PATIENCE + u32::from(self.has_looked)
    }

    /// Whether to go back to it when there is no question left.
    pub fn deserves_another_go(&self, record: Record) -> bool {
        let limit = if record.has_advanced { LAST_CHANCE.1 } else { LAST_CHANCE.0 };
        !self.is_done && !record.is_hopeless() && self.barren < limit
    }

    pub fn move_to(&mut self, trial: TrialId) {
        self.current = trial;
    }

    /// Its next action and the trial that this starts from, unless the budget is spent.
    pub fn act(&mut self, scene: &Scene, caller: &mut Caller) -> Result<Option<(TrialId, Action)>, Error> {
        let repertoire = Repertoire::of(self.stage, scene.settings.driver);
        let terms =
            Terms { grammar: &repertoire.grammar(), unlike: &[], max_tokens: MAX_REPLY_TOKENS, is_greedy: false };
        let Some(reply) = caller.call(&terms, |room| self.prompt(scene, &repertoire, room))? else { return Ok(None) };
        let action = match reply.complete {
            true => repertoire.parse(&reply.text, scene.state, self.current).unwrap_or_else(Action::Malformed),
            false => Action::Malformed("the reply was too long, and was cut short".to_owned()),
        };
        self.last_reply = reply.text;
        Ok(Some((self.current, action)))
    }

    /// What changes least comes first, so that the model need not read it again.
    fn prompt(&self, scene: &Scene, repertoire: &Repertoire, room: usize) -> Result<Prompt, Error> {
        let render = |name, variables| scene.settings.templates.render(name, &variables);
        let say = |role, content| Message { role, content };
        let mut messages =
            vec![say(Role::System, render(name_of(self.stage), json!({"actions": repertoire.listed()}))?)];
        let mut told = render("task", view::task(scene, room))?;
        for step in self.history.latest(room) {
            messages.extend([say(Role::User, told), say(Role::Assistant, step.reply.clone())]);
            told = render("result", step.result.clone())?;
        }
        let mut observation = view::observation(scene, repertoire, self.current, room);
        observation["failed"] = json!(self.history.failed());
        messages.push(say(Role::User, format!("{}\n{}", told.trim_end(), render("observation", observation)?)));
        Ok(Prompt::Chat(messages))
    }

    pub fn remember(&mut self, state: &SearchState, outcome: &TurnOutcome, pruning: bool) {
        self.is_done = matches!(outcome.turn.action, Action::Done);
        self.has_looked = outcome.only_looked();
        self.barren = if outcome.advanced { 0 } else { self.barren + 1 };
        match outcome.turn.feedback {
            // An edit that gains nothing may be the first of two that do, so only one that loses lines is undone.
            Feedback::Ran(id) => {
                let holds = state[id].trace.covered.len() >= state[self.current].trace.covered.len();
                if outcome.advanced || (holds && !progress::is_broken(&state[id])) {
                    self.current = id;
                }
            }
            Feedback::Generated(_) => self.current = progress::latest_best(state),
            _ => {}
        }
        self.history.add(std::mem::take(&mut self.last_reply), view::result(state, outcome), outcome.advanced);
        if pruning && !self.has_looked {
            self.history.prune();
        }
    }
}
