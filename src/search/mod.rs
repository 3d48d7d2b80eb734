//! What every search is made of, whatever it looks for and whoever proposes its contexts.

mod runner;

pub use runner::{Mode, RunError, Runner, Subject};
