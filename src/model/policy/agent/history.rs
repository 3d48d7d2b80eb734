//! An agent's steps, pruned by coverage.
//!
//! Steps that led nowhere cost tokens on every later call, and a model tends to repeat what it sees.

use serde_json::Value;

use super::actions;
use crate::model::policy::window::clip;

/// How many steps in a row must gain nothing before they leave.
const PRUNE_AFTER: usize = 2;
/// How many of the pruned actions are named, and in how many characters each.
const MOST_NAMED: usize = 6;
const NAME_LENGTH: usize = 60;

pub struct Step {
    pub reply: String,
    /// The variables of the `result` template.
    pub result: Value,
    advanced: bool,
}

#[derive(Default)]
pub struct History {
    steps: Vec<Step>,
    /// The actions of the steps that were pruned.
    failed: Vec<String>,
}

impl History {
    pub fn add(&mut self, reply: String, result: Value, advanced: bool) {
        self.steps.push(Step { reply, result, advanced });
    }

    /// If the last steps gained nothing, drops them. Those before a gain stay, since they may have led to it.
    pub fn prune(&mut self) {
        let kept = self.steps.iter().rposition(|step| step.advanced).map_or(0, |last| last + 1);
        if self.steps.len() - kept < PRUNE_AFTER {
            return;
        }
        for step in self.steps.drain(kept..) {
            let action = actions::split(&step.reply).map(|(action, _)| clip(action, NAME_LENGTH));
            self.failed.extend(action.filter(|action| !self.failed.contains(action)));
        }
    }

    pub fn failed(&self) -> &[String] {
        &self.failed[self.failed.len().saturating_sub(MOST_NAMED)..]
    }

    /// The last steps that fit in so many characters.
    pub fn latest(&self, mut room: usize) -> &[Step] {
        let overflows = |step: &Step| {
            let left = room.checked_sub(step.reply.len() + step.result.to_string().len());
            room = left.unwrap_or(0);
            left.is_none()
        };
        &self.steps[self.steps.iter().rposition(overflows).map_or(0, |last| last + 1)..]
    }
}
