//! Runs incomplete Python in a WebAssembly sandbox.

mod sandbox;
pub mod schema;
