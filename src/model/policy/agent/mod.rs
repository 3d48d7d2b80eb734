//! A model as an agent: it sees the task, its history and how things stand, and replies with a thought and an action.

pub(super) mod actions;
mod history;
mod menu;
mod view;

use serde_json::json;

use super::caller::{Caller, Draw, Terms};
use super::progress::{self, TurnOutcome};
use super::{Error, Scene};
use crate::agents::{Action, Feedback};
use crate::model::language::{Message, Prompt, Role};
use crate::schema::Stage;
use crate::search::{SearchState, TrialId};
use actions::Repertoire;
use history::History;

/// An expression or a block of code has no bound of its own. A reply that is cut here is refused whole.
const MAX_REPLY_TOKENS: u32 = 400;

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

    /// It always gets to use what it has just looked at, unless looking is all that it does.
    pub fn has_just_looked(&self) -> bool {
        self.has_looked && self.barren <= 2
    }

    /// Whether it wants to go on, and has got nowhere fewer times in a row than this.
    pub fn may_go_on(&self, patience: u32) -> bool {
        !self.is_done && self.barren < patience
    }

    /// Questions have got this far, so it has a new problem.
    pub fn move_to(&mut self, trial: TrialId) {
        (self.current, self.barren) = (trial, 0);
    }

    /// Its next action and the trial that this starts from, unless none applies or the budget is spent.
    pub fn act(&mut self, scene: &Scene, caller: &mut Caller) -> Result<Option<(TrialId, Action)>, Error> {
        let repertoire = menu::repertoire(scene, self.current);
        if repertoire.is_empty() {
            return Ok(None);
        }
        let terms = Terms {
            grammar: &repertoire.grammar(),
            unlike: &[],
            longest_text: None,
            draw: Draw::One,
            limit: Some(MAX_REPLY_TOKENS),
        };
        let replies = caller.call(&terms, |room| self.prompt(scene, &repertoire, room))?;
        let Some(reply) = replies.into_iter().flatten().next() else { return Ok(None) };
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
        let mut messages = vec![say(
            Role::System,
            render(
                self.stage.name(),
                json!({"actions": repertoire.listed(), "target": view::target(scene, self.current)}),
            )?,
        )];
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
