//! A file as a module of its project, loaded with counters as a test would import it.

use std::path::Path;

use super::environment::Environment;
use super::{Error, Options, Partex, Project, SandboxRunner, WantedFile};
use crate::analysis::library;
use crate::libraries::Sources;
use crate::python;
use crate::sandbox::{Job, Program, Purpose};
use crate::schema::OutcomeKind;
use crate::trace::{Phase, Trace};

/// A sandbox in which a module is loaded.
pub struct Loaded {
    name: String,
    pub sandbox: Environment,
    /// The module's own statements, and the program that only hands its names to a driver.
    pub whole: Program,
    loaded: Program,
}

impl Partex {
    /// `whole` is the module, compiled for that purpose.
    pub(super) fn load(
        &self,
        name: &str,
        whole: Program,
        purpose: Purpose,
        options: &Options,
    ) -> Result<Loaded, Error> {
        let (preamble, loaded) = whole.as_module(name, purpose);
        Ok(Loaded { name: name.to_owned(), sandbox: self.sandbox_for_module(name, preamble, options)?, whole, loaded })
    }
}

/// What a text is imported as, if its id is no name for that.
const NAMELESS: &str = "pasted";

impl WantedFile {
    /// Its project, and the name by which it can be imported there, or else why it cannot.
    ///
    /// Without a project in `options`, a file has the one around it, or else its folder. A text joins that in `options`.
    pub(super) fn home(&self, options: &Options) -> Result<(Project, Result<String, String>), Error> {
        let Some(file) = &self.snippet.path else {
            let stem = self.id.trim_end_matches(".py");
            let is_a_name = stem.split('.').all(python::is_identifier) && !library::is_module(python::top_level(stem));
            let name = if is_a_name { stem } else { NAMELESS };
            let sources = Sources::with_module(options.project.as_ref().map(|it| &*it.0), name, &self.snippet.source);
            return Ok((Project(sources.into()), Ok(name.to_owned())));
        };
        let found = || options.finder.around_or_beside(file).map(Project);
        let unusable = |cause| Error::library(format!("cannot use the project around it: {cause}"));
        let project = options.project.clone().map_or_else(found, Ok).map_err(unusable)?;
        let name = importable_name(project.0.module_at(file), file, &project);
        Ok((project, name))
    }
}

/// The name by which a file can be imported, or else why it cannot. `found` is what its project calls it.
pub(super) fn importable_name(found: Option<String>, file: &Path, project: &Project) -> Result<String, String> {
    match found {
        Some(name) if library::is_module(python::top_level(&name)) => {
            Err(format!("the standard library has a module {} too", python::top_level(&name)))
        }
        Some(name) => Ok(name),
        None if !python::is_identifier(&file.file_stem().unwrap_or_default().to_string_lossy()) => {
            Err("its name is no Python identifier".to_owned())
        }
        None => Err(format!("it is not a module of the project {}", project.0.folder.display())),
    }
}

impl Loaded {
    pub fn runner<'a>(&'a self, options: &'a Options) -> SandboxRunner<'a> {
        SandboxRunner::new(&self.sandbox, self.loaded.clone(), &options.files)
    }

    /// A run of the module's own statements, or else why it cannot be imported.
    pub fn import(&self, options: &Options) -> Result<Result<Trace, String>, Error> {
        let prefix = format!("from {} import __file__, __name__, __package__, __spec__", self.name);
        let trace =
            self.sandbox.run(&Job::new(&self.whole, &prefix, ""), &options.limits()).map_err(Error::internal)?;
        if trace.ended_in != Phase::Prefix || options.supervision.deadline.has_passed() {
            return Ok(Ok(trace));
        }
        Ok(Err(match (trace.failures.first(), trace.outcome.kind) {
            (Some(failure), _) => format!("it raises {}: {}", failure.kind, failure.message),
            (None, OutcomeKind::Exited) => "it exits".to_owned(),
            (None, _) => "it exceeds the limits".to_owned(),
        }))
    }
}
