//! Runs incomplete Python in a WebAssembly sandbox.
