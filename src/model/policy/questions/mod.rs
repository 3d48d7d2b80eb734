//! Narrow questions: a few lines of the snippet, and a literal for the model to finish.
//!
//! The runs decide what to ask: first for whatever an error says is missing or wrong, then for a call or another
//! value that leads to an uncovered line, and in the last stage for alternatives to combine.

mod alternatives;
mod answers;
mod excerpt;
pub(super) mod grammar;
mod posing;
mod question;
mod realism;
mod tries;
mod turning;

use std::collections::VecDeque;

use super::caller::Caller;
use super::diagnosis::Missing;
use super::progress::TurnOutcome;
use super::{Duty, Error, Scene, progress};
use crate::agents::{Action, Feedback};
use crate::context::{Edit, Value};
use crate::schema::Stage;
use crate::search::TrialId;
use answers::Answers;
use posing::Posed;
use realism::Realism;
use tries::{Purpose, Tries};

#[derive(Default)]
pub struct Questioner {
    tries: Tries,
    answers: Answers,
    /// The other answers to the last question, each with the trial that it starts from.
    spare: VecDeque<(TrialId, Action)>,
    /// The last answer's trial, which may have got as far as something else that is missing.
    lead: Option<TrialId>,
    realism: Realism,
}

impl Questioner {
    /// The action that the next answer makes, and the trial that it starts from, if there is a question left.
    pub fn ask(&mut self, scene: &Scene, caller: &mut Caller) -> Result<Option<(TrialId, Action)>, Error> {
        let state = scene.state;
        let lead = self.lead.take().filter(|&lead| self.lacks_something_new(scene, lead));
        if let Some(spare) = self.spare.pop_front().filter(|_| lead.is_none()) {
            return Ok(Some(spare));
        }
        let aims: Vec<(u32, TrialId)> =
            state.uncovered().into_iter().filter_map(|line| Some((line, progress::closest(state, line)?))).collect();
        if scene.stage == Stage::Evolution {
            return alternatives::mutation(&aims, &mut self.tries, (scene, caller));
        }
        let mut failing = lead.into_iter().chain(aims.iter().map(|&(_, base)| base));
        if let Some(found) = failing.clone().find_map(|base| Some((base, self.import(scene, base)?))) {
            self.spare.clear();
            return Ok(Some(found));
        }
        let posed = failing.find_map(|base| self.about_failure(scene, base)).or_else(|| {
            let mut steering = aims.iter().filter(|_| scene.stage == Stage::Refinement);
            steering.find_map(|&(line, base)| self.about_guard(scene, line, base))
        });
        let Some(posed) = posed else { return Ok(None) };
        let Some(actions) = self.put(&posed, scene, caller)? else { return Ok(None) };
        self.spare = actions.into_iter().map(|action| (posed.base, action)).collect();
        Ok(self.spare.pop_front().or_else(|| Some((posed.base, answers::nothing_usable()))))
    }

    pub fn has_spare_answers(&self) -> bool {
        !self.spare.is_empty()
    }

    /// Takes in what came of an action. After one that did, there is no need of the other answers.
    pub fn learn(&mut self, outcome: &TurnOutcome) {
        if outcome.advanced {
            self.spare.clear();
        } else if let Feedback::Ran(trial) = outcome.turn.feedback {
            self.lead = Some(trial);
        }
    }

    pub fn for_realism(&mut self, scene: &Scene, caller: &mut Caller, base: TrialId) -> Result<Option<Action>, Error> {
        self.realism.next(&mut self.answers, base, (scene, caller))
    }

    fn put(&mut self, posed: &Posed, scene: &Scene, caller: &mut Caller) -> Result<Option<Vec<Action>>, Error> {
        let &Posed { ref question, base, ref present } = posed;
        if let Some(end) = question.topic.end() {
            let place = |answer: &Value| answers::placing(answer, end, present.as_ref(), (scene, base));
            return Ok(self.answers.ask(question, end, (scene, caller))?.map(|all| all.iter().map(place).collect()));
        }
        let call = |answer: &String| Action::Edit(base, Edit::AddCall { code: answer.trim().to_owned() });
        Ok(question.put(scene, caller)?.map(|all| all.iter().map(call).collect()))
    }

    /// An import needs no question. Nor does a submodule whose stand-in exists, and only has to be made importable.
    fn import(&mut self, scene: &Scene, base: TrialId) -> Option<Action> {
        let trial = Some(&scene.state[base]).filter(|_| scene.settings.duty == Duty::Agent)?;
        let (failure, context) = (trial.accident()?, &trial.context);
        let name = failure.subject.as_deref()?;
        let action = match scene.missing(trial) {
            Some(Missing::Import(statement)) if scene.stage == Stage::Refinement => {
                Action::Edit(base, Edit::AddImport { statement })
            }
            _ if failure.kind == "ModuleNotFoundError" && name.contains('.') && context.slot(name).is_some() => {
                Action::Write(context.with_submodule(name))
            }
            _ => return None,
        };
        self.tries.count(Purpose::Supply, progress::line_of(scene.state, failure)?, name).map(|_| action)
    }
}
