//! Two revisions of a project, as text: which definitions correspond, and what is worth comparing.
//!
//! Nothing here does I/O or runs Python.

mod calls;
mod definitions;
mod fault;
mod faults;
mod loading;
mod module;
mod pairing;
mod plan;
mod planner;
mod respell;
mod revision;
mod scope;
mod task;
#[cfg(test)]
mod tests;
mod users;

pub use fault::Fault;
pub use plan::{Plan, Removal};
pub use respell::following_renames;
pub use revision::{Place, Revision, is_python, is_test};
pub use scope::Scope;
pub use task::{Part, Task};
