//! The policy that asks a language model.

pub mod language;
