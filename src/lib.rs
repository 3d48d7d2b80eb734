//! Runs incomplete Python in a WebAssembly sandbox.
//!
//! Given a snippet with undefined names, missing files or missing libraries, [`Partex::run`] writes *prefixes*: short
//! pieces of plain Python that run first and supply what the snippet lacks. [`Partex::exec`] runs a complete program
//! as it is. [`Partex::diff`] compares two versions, [`Partex::check`] finds crashes, and [`Partex::inspect`] shows what
//! a package would do. [`Code`] selects what they work on, and a [`Cancellation`] ends a call early.
//!
//! All Python runs in CPython compiled to WASI, with no access to the host.
//!
//! ```
//! use partex::{Code, Options, Partex};
//!
//! let partex = Partex::open()?;
//! let mut options = Options::default();
//! options.max_runs = 100;
//!
//! let report = partex.run("greet.py", "print('Hello,', name.title())", &options)?;
//! assert_eq!(report.cumulative, 1.0);
//! assert!(report.prefixes[0].prefix.contains("name = "));
//!
//! assert_eq!(partex.exec("print(6 * 7)", &options)?.stdout, "42\n");
//!
//! let mean = Code::text("stats.py", "def mean(marks: list[float]):\n    return sum(marks) / len(marks)");
//! assert_eq!(partex.check(&[mean], &options)?.findings[0].call, "mean([])");
//!
//! let error = partex.run("broken.py", "x = (", &options).unwrap_err();
//! assert_eq!((error.kind(), error.line()), ("syntax", Some(1)));
//! # Ok::<(), partex::Error>(())
//! ```

mod agents;
mod analysis;
mod autopsy;
mod cli;
mod compare;
mod context;
mod crashes;
mod engine;
mod home;
#[cfg(test)]
mod layers;
mod libraries;
mod limits;
mod model;
mod python;
mod report;
mod revisions;
mod rules;
mod sandbox;
pub mod schema;
mod search;
#[cfg(test)]
mod snapshots;
mod snippet;
mod suite;
mod supervision;
mod trace;
mod types;
mod values;

#[doc(hidden)]
pub use cli::main;
pub use engine::{Code, Error, Model, ModelOptions, Options, Partex, Policy, Project, Runtime, Templates, Wheelhouse};
pub use supervision::Cancellation;
