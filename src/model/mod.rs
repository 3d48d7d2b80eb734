//! Language models: getting one, running it, and the policy that asks it.

pub mod language;
pub mod llama;
pub mod policy;
pub mod store;
