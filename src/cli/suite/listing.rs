//! Shows what came of each file, as soon as those before it have been shown.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crate::cli::error::CommandError;
use crate::cli::{Status, console};
use crate::engine::Error;
use crate::report::{self, suite};
use crate::schema::TestFile;

/// A file's id, and why it has no tests.
pub type Failure = (String, Arc<Error>);

#[derive(Default)]
pub struct Listing {
    is_json: bool,
    /// By their places among all the files.
    waiting: BTreeMap<usize, Result<TestFile, Failure>>,
    files: Vec<TestFile>,
    failures: usize,
    /// Of those, the ones that the search did not get to.
    unreached: Vec<Failure>,
}

impl Listing {
    pub fn new(is_json: bool) -> Self {
        Self { is_json, ..Self::default() }
    }

    pub fn add(&mut self, position: usize, result: Result<TestFile, Failure>) -> Result<(), CommandError> {
        self.waiting.insert(position, result);
        while let Some(next) = self.waiting.remove(&(self.files.len() + self.failures)) {
            match next {
                Ok(file) if self.is_json => console::show_json(self.files.push_mut(file))?,
                Ok(file) => console::show(&suite::view(self.files.push_mut(file), console::width(io::stdout())))?,
                Err(failure) => self.show_failure(failure)?,
            }
        }
        Ok(())
    }

    fn show_failure(&mut self, (id, error): Failure) -> Result<(), CommandError> {
        self.failures += 1;
        if self.is_json {
            console::show_json(&error.record(&id))?;
        }
        if error.is_stop() {
            self.unreached.push((id, error));
        } else {
            console::tell(&report::rejection(&id, &error, console::width(io::stderr())));
        }
        Ok(())
    }

    pub fn close(self, folder: &Path, time: Duration) -> Result<Status, CommandError> {
        if let [(id, error), others @ ..] = &self.unreached[..] {
            let ids = if others.is_empty() { id.clone() } else { format!("{id} and {} more", others.len()) };
            console::tell(&report::rejection(&ids, error, console::width(io::stderr())));
        }
        if !self.is_json && !self.files.is_empty() {
            console::show(&suite::closing(&self.files, folder, time.as_secs_f64(), console::width(io::stdout())))?;
        }
        Ok(match (self.failures, self.files.len()) {
            (0, _) => Status::Done,
            (_, 0) => Status::Failed,
            _ => Status::CheckFailed,
        })
    }
}
