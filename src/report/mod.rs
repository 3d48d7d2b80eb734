//! Turns results into text for people. Nothing here does I/O.
//!
//! The text carries ANSI styles, which the stream that prints it removes where they are not wanted. No meaning rests
//! on them. Whatever came from a snippet or the guest passes through [`text::escape`] first.

pub mod check;
pub mod ci;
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
pub use diff::{Form, change_set, change_set_diagnostics, comparison, comparison_diagnostics, replay};
pub use inspection::{diagnostics as inspection_diagnostics, view as inspection};
pub use lcov::FileCoverage;
pub use phrases::thread_hazard;
pub use steps::steps;
pub use summary::Summary;
pub use terminal::view;
pub use text::{escape, escape_lines, is_unsafe, without_commands};
