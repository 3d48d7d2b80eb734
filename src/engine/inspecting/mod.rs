//! A package in, all that it was seen to do out.
//!
//! Every run is on the decoy machine. First each stage that needs no caller is run as `pip` or Python would, with
//! nothing loaded. Then each file is searched as a snippet, among its real siblings, for what its functions do.

mod calls;
mod findings;
mod triggers;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;

use clap::ValueEnum;

use super::environment::Environment;
use super::{Error, Options, Partex, Project, Runtime, rounded, supervised};
use crate::libraries::Package;
use crate::limits::Limits;
use crate::schema::{self, Inspection, Stop, When};
use crate::search::Settings;
use findings::Findings;

/// The share of `--fuel` that one run gets. Code that waits for orders never ends, and is not worth sitting through.
const SHARE_OF_FUEL: u64 = 10;

/// Reads a package, or says why it is refused.
pub(crate) fn open_package(path: &Path) -> Result<Package, Error> {
    path.metadata().map_err(|cause| Error::unusable(cause.into()))?;
    Package::open(path).map_err(Error::package)
}

/// The same for a source tree that comes as texts, by their paths.
pub(crate) fn package_of(texts: BTreeMap<String, String>) -> Result<Package, Error> {
    Package::of_texts(texts).map_err(Error::package)
}

impl Partex {
    pub(crate) fn inspect_package(&self, id: &str, package: &Package, options: &Options) -> Result<Inspection, Error> {
        let is_wanted = |stage: &When| options.stages.is_empty() || options.stages.contains(stage);
        let stages = &Vec::from_iter(When::value_variants().iter().copied().filter(is_wanted));
        let start = Instant::now();
        // A package's `.pyc` files suit the core interpreter, and numpy has no effects to hide.
        let (project, runtime) = (Some(Project(package.sources.clone())), Runtime::Core);
        let options = &Options { project, runtime, ..options.about(id) };
        let (findings, notes) = supervised(options, || Inspector { partex: self, package, options }.findings(stages))?;
        let Findings { mut cost, .. } = findings;
        cost.seconds = rounded(start.elapsed().as_secs_f64());
        let notes = notes.into_iter().chain(cost.stopped_by.filter(|it| it.is_untimely()).map(Stop::note)).collect();
        Ok(Inspection {
            schema: schema::VERSION,
            id: id.to_owned(),
            sha256: package.sha256.clone(),
            stages: stages.to_vec(),
            effects: findings.effects(package, stages),
            files: findings.files(),
            unseen: findings.unseen(package),
            notes,
            cost,
        })
    }
}

#[derive(Clone, Copy)]
struct Inspector<'a> {
    partex: &'a Partex,
    package: &'a Package,
    options: &'a Options,
}

impl Inspector<'_> {
    fn findings(self, stages: &[When]) -> Result<(Findings, Vec<String>), Error> {
        let workers = &self.options.supervision.workers;
        let unloaded = self.sandbox(&[])?;
        // To call a function, its module has to be imported. What that does must be known, or it would seem the call's.
        let is_needed = |stage: &When| stages.contains(stage) || stages.contains(&When::Call);
        let early: Vec<When> = [When::Install, When::Startup, When::Import].into_iter().filter(is_needed).collect();
        let mut findings = Findings::default();
        for stage in workers.map(&early, |&stage| self.trigger(stage, &unloaded)) {
            findings.add(stage?);
        }
        let wants_calls = stages.contains(&When::Call) && self.options.supervision.deadline.stop().is_none();
        let loaded = wants_calls.then(|| self.sandbox(&findings.importable)).transpose()?;
        let files = workers.map(&self.package.scripts, |file| match &loaded {
            // Only a build runs such a file, and that has been done.
            Some(loaded) if file.when != When::Install => self.call_into(file, loaded),
            _ => Ok(self.read(file).0),
        });
        files.into_iter().try_for_each(|file| file.map(|it| findings.add(it)))?;
        findings.cost.stopped_by = findings.cost.stopped_by.max(self.options.supervision.deadline.stop());
        Ok((findings, unloaded.notes))
    }

    /// One in which the package's dependencies are loaded, and these modules of its own.
    fn sandbox(self, modules: &[String]) -> Result<Environment, Error> {
        self.partex.sandbox_for_package(&self.package.sources, modules, self.options)
    }

    fn settings(self, options: &Options) -> Settings {
        let usual = options.settings();
        Settings { limits: Limits { fuel: usual.limits.fuel.div_ceil(SHARE_OF_FUEL), ..usual.limits.clone() }, ..usual }
    }
}
