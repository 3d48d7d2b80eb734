//! The project that a selection comes from, when the user has not named one.

use std::path::Path;
use std::sync::Arc;

use super::{Named, Options, Project};
use crate::libraries::Sources;
use crate::schema::Report;
use crate::snippet::{self, Snippet};

/// The options for choosing one snippet's libraries, and what to tell the user of them.
pub struct Surroundings {
    pub options: Options,
    pub note: Option<String>,
    found: Option<Arc<Sources>>,
}

impl Options {
    pub(super) fn surroundings(&self, snippet: &Snippet) -> Surroundings {
        let file = snippet.path.as_deref();
        let is_wanted = self.finds_project && self.project.is_none() && snippet.focus.is_some();
        // The selection can run without its project, so one that cannot be read is no error.
        let (found, fault) = match file.filter(|_| is_wanted).map(|file| self.finder.around(file)) {
            Some(Ok(found)) => (found, None),
            Some(Err(cause)) => (None, Some(format!("cannot use the project around it: {cause}"))),
            None => (None, None),
        };
        let project = self.project.clone().or(found.clone().map(Project));
        let module = project.as_ref().zip(file).and_then(|(project, file)| project.0.module_at(file));
        let announcement = |module| {
            format!("it is part of the module {module}, so the project around it is real; --no-project turns that off")
        };
        let note = module.as_ref().filter(|_| found.is_some()).map(announcement).or(fault);
        Surroundings { options: Options { project, module, ..self.clone() }, note, found }
    }

    /// The project to replay a result with, if it was made with one that partex found.
    ///
    /// A result is untrusted, so it cannot name a folder to read. Its id counts only inside the working folder, and
    /// otherwise its hash leads to the copy that was kept.
    pub(super) fn project_again(&self, saved: &Report, edited: Option<&Named>) -> Option<Project> {
        let sha256 = saved.made_with.project.as_ref().filter(|_| !saved.made_with.options.contains_key("project"))?;
        let here = Path::new(".").canonicalize().ok();
        let own = snippet::split(Path::new(&saved.id)).0.canonicalize().ok();
        let own = own.filter(|file| here.is_some_and(|here| file.starts_with(here)));
        let mut files = edited.and_then(|edited| edited.snippet.path.as_deref()).into_iter().chain(own.as_deref());
        let current = files.find_map(|file| self.finder.around(file).ok()?);
        current.or_else(|| Sources::kept(sha256).map(Arc::new)).map(Project)
    }
}

impl Surroundings {
    /// Keeps a copy of a project that was found, if a result depends on it.
    pub fn keep_for(&self, report: &Report) {
        if let Some(found) = self.found.as_ref().filter(|_| report.made_with.project.is_some()) {
            // Without the copy, the result can still be replayed beside the project.
            _ = found.keep();
        }
    }
}
