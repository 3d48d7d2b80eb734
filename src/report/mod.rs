//! Turns results into text for people. Nothing here does I/O.
//!
//! The text carries ANSI styles, which the stream that prints it removes where they are not wanted. No meaning rests
//! on them. Whatever came from a snippet or the guest passes through [`text::escape`] first.

mod diagnostic;
mod effects;
mod page;
mod phrases;
mod prefixes;
mod steps;
mod summary;
mod terminal;
#[cfg(test)]
mod tests;
mod text;

pub use diagnostic::{Health, check, error, rejection};
pub use phrases::outcome;
pub use steps::steps;
pub use summary::Summary;
pub use terminal::view;
pub use text::{escape_lines, is_unsafe};
