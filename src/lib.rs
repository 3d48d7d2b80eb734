//! Runs incomplete Python in a WebAssembly sandbox.

pub mod schema;
