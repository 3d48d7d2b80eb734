//! Tests of the sandbox as a whole, with the real interpreter.
