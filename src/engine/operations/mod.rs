//! The library's operations. Each reads its files afresh, and has a clock of its own.

#[cfg(test)]
mod tests;

use std::path::Path;

use super::error::InputError;
use super::{Checked, Code, Error, FileToCheck, Named, Options, Partex, WantedFile, open_package};
use crate::schema::{Check, Comparison, Execution, Inspection, Report, Stop};

impl Partex {
    /// Searches for prefixes that make `code` run. `id` only names the result.
    pub fn run(&self, id: &str, code: &str, options: &Options) -> Result<Report, Error> {
        self.run_code(&Code::text(id, code), options)
    }

    /// The same for a file, or for a part of some code. A part of a file can import from the project around it.
    pub fn run_code(&self, code: &Code, options: &Options) -> Result<Report, Error> {
        call(options, |options| {
            let Named { id, snippet } = code.read(options)?;
            self.run_snippet(&id, &snippet, options).map_err(|error| (id, error))
        })
    }

    /// Runs a complete program once, adding nothing. Of `options`, only the limits and the libraries apply.
    pub fn exec(&self, code: &str, options: &Options) -> Result<Execution, Error> {
        self.exec_code(&Code::text("<program>", code), options)
    }

    /// The same for a file.
    pub fn exec_code(&self, code: &Code, options: &Options) -> Result<Execution, Error> {
        call(options, |options| {
            let Named { id, snippet } = code.read(options)?;
            self.exec_snippet(&snippet, options).map_err(|error| (id, error))
        })
    }

    /// Looks for a context in which two versions behave differently.
    pub fn diff(&self, old: &Code, new: &Code, options: &Options) -> Result<Comparison, Error> {
        call(options, |options| self.diff_versions([old.read(options)?, new.read(options)?], options))
    }

    /// Finds the crashes that functions bring on themselves. A file that cannot be used is among the result's `errors`,
    /// unless none can be.
    pub fn check(&self, codes: &[Code], options: &Options) -> Result<Check, Error> {
        self.check_codes(codes, options).map(|checked| checked.record)
    }

    /// Shows what a wheel, an sdist, a zip file or a folder would do to a machine.
    pub fn inspect(&self, package: impl AsRef<Path>, options: &Options) -> Result<Inspection, Error> {
        let id = package.as_ref().display().to_string();
        call(options, |options| {
            let inspection = open_package(package.as_ref()).and_then(|it| self.inspect_package(&id, &it, options));
            inspection.map_err(|error| (id, error))
        })
    }

    /// [`Self::check`], with the sources that its view shows.
    pub(crate) fn check_codes(&self, codes: &[Code], options: &Options) -> Result<Checked, Error> {
        let files = WantedFile::all(codes, options)?;
        call(options, |options| {
            let files = files.into_iter().map(|file| FileToCheck::new(file?, options)).collect();
            self.check_files(files, options, || ()).unless_none()
        })
    }
}

fn call<T>(options: &Options, work: impl FnOnce(&Options) -> Result<T, InputError>) -> Result<T, Error> {
    let result = work(&options.started());
    if options.cancellation.is_cancelled() {
        Err(Error::stopped(Stop::Interrupt))
    } else {
        result.map_err(Error::of_input)
    }
}
