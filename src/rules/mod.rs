//! The built-in policy. It reads what the snippet asks for, builds that, and steers and repairs from each run.

mod build;
mod evolve;
mod explore;
mod knowledge;
mod moves;
mod plan;
mod repair;
mod solve;
mod steer;

use crate::agents::{Action, Error, Policy, SearchState, Settings};
use crate::schema::{PolicyKind, Stage};
use evolve::Evolver;
use explore::Explorer;

pub struct Rules {
    explorer: Explorer,
    evolver: Evolver,
}

impl Rules {
    pub fn new(settings: &Settings) -> Self {
        Self { explorer: Explorer::new(settings), evolver: Evolver::new(settings.seed) }
    }
}

impl Policy for Rules {
    fn kind(&self) -> PolicyKind {
        PolicyKind::Rules
    }

    fn propose(&mut self, stage: Stage, state: &SearchState) -> Result<Vec<Action>, Error> {
        let action = match stage {
            Stage::Environment | Stage::Refinement => self.explorer.next(stage, state),
            Stage::Evolution => self.evolver.next(state),
        };
        Ok(action.into_iter().collect())
    }
}
