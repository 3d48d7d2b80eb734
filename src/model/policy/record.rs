//! How a model has fared on this snippet, which decides whether it acts freely or is asked questions.
//!
//! A free action costs as much as several questions, and a good one does as much. So the turn goes to whichever has
//! made more progress for its tokens.

use super::progress::TurnOutcome;

/// What a question is taken to cost, and to succeed, before any has been put.
const A_QUESTION: Tally = Tally { steps: 1, progress: 1, tokens: 150 };
/// A model that has made this many free actions, and got nowhere, gets no more.
const MOST_IN_VAIN: u64 = 3;
/// After the rules, so many questions in a row may get nowhere. What they leave is seldom for want of meaning.
const QUESTIONS_IN_VAIN: u32 = 3;

#[derive(Clone, Copy, Default)]
struct Tally {
    steps: u64,
    /// The lines gained, and the missing things supplied on the way to one.
    progress: u64,
    tokens: u64,
}

#[derive(Clone, Copy)]
pub struct Record {
    free: Tally,
    questions: Tally,
    /// The calls since the last that got anywhere.
    barren_calls: u32,
}

impl Default for Record {
    fn default() -> Self {
        Self { free: Tally::default(), questions: A_QUESTION, barren_calls: 0 }
    }
}

impl Record {
    pub fn add(&mut self, outcome: &TurnOutcome) {
        let tally = if outcome.is_free { &mut self.free } else { &mut self.questions };
        tally.steps += 1;
        tally.progress += (outcome.turn.gained as u64).max(outcome.advanced.into());
        tally.tokens += outcome.tokens;
        self.barren_calls = if outcome.advanced { 0 } else { self.barren_calls + u32::from(outcome.tokens > 0) };
    }

    pub fn is_of_no_more_use_to_the_rules(self) -> bool {
        self.barren_calls >= QUESTIONS_IN_VAIN
    }

    /// A small model is not given a first try, which would cost more than most snippets' questions.
    pub fn favours_free_actions(self, is_small: bool) -> bool {
        let Self { free, questions, .. } = self;
        if free.steps == 0 { !is_small } else { free.progress * questions.tokens >= questions.progress * free.tokens }
    }

    /// How many free actions in a row may get nowhere, once there is no question left.
    pub fn patience(self) -> u32 {
        match self.free {
            Tally { progress: 1.., .. } => 3,
            Tally { steps: ..MOST_IN_VAIN, .. } => 1,
            _ => 0,
        }
    }
}
