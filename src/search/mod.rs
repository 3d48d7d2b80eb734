//! What every search is made of, whatever it looks for and whoever proposes its contexts.
//!
//! A [`TrialRunner`] takes contexts and gives trials. Its [`Objective`] says what a trial shows and when to stop, its
//! [`Budget`] what may be spent, and its [`Referee`] what may not be tried.

mod alternatives;
mod blame;
mod budget;
mod coverage;
mod edge_cases;
mod effects;
#[cfg(test)]
pub mod fake;
mod mutate;
mod objective;
mod patience;
mod referee;
mod runner;
mod settings;
mod shrink;
mod state;
#[cfg(test)]
mod tests;
mod trials;

pub use blame::{Owner, blame};
pub use budget::{Batch, Budget, Fuel};
pub use coverage::LineCoverage;
pub use edge_cases::{Cues, EdgeCases, Excerpt};
pub use effects::Effects;
pub use mutate::{Mutation, Variation, in_turn};
pub use objective::{Examined, Objective, SearchProgress, Shown};
pub use patience::Patience;
pub use referee::{Referee, Refusal, made_harmless};
pub use runner::{RunError, RunMode, Runner, Subject};
pub use settings::{Given, Settings};
pub use shrink::Vocabulary;
pub use state::{Author, SearchState, Trial, TrialId};
pub use trials::{BatchSummary, TrialRunner};
