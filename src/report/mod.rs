//! Turns results into text for people. Nothing here does I/O.
//!
//! The text carries ANSI styles, which the stream that prints it removes where they are not wanted. No meaning rests
//! on them. Whatever came from a snippet or the guest passes through [`text::escape`] first.

pub mod check;
mod diagnostic;
mod diff;
mod effects;
mod excerpt;
pub mod export;
pub mod html;
mod inspection;
mod lcov;
mod listing;
mod page;
mod phrases;
mod prefixes;
mod steps;
pub mod suite;
mod summary;
mod terminal;
#[cfg(test)]
mod tests;
mod text;

pub use diagnostic::{Health, check, error, rejection, warning};
pub use diff::{Form, change_set, comparison, replay};
pub use inspection::view as inspection;
pub use lcov::lcov;
pub use phrases::thread_hazard;
pub use steps::steps;
pub use summary::Summary;
pub use terminal::view;
pub use text::{escape, escape_lines, is_unsafe};
