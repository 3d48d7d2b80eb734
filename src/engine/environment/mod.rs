//! The sandbox for one snippet: which interpreter, which wheels, and what can be imported there.

mod cache;
mod introspect;
mod needs;
mod notes;
mod source_files;
mod strings;
mod twins;

use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::Arc;

pub(super) use cache::SandboxCache;
pub(super) use notes::absence_note;

use super::{Error, Options, Partex, Runtime, saved};
use crate::analysis::library;
use crate::libraries::science::{self, Tier};
use crate::libraries::{Selection, Sources, Unpacked};
use crate::python;
use crate::sandbox::{Libraries, Sandbox};
use crate::schema::{self, MadeWith, Report};
use crate::supervision::Supervision;
use needs::Needs;
use source_files::LibrarySources;

/// A sandbox, and what a result must say about it.
#[derive(Clone)]
pub(crate) struct Environment {
    sandbox: Sandbox,
    supply: Supply,
    /// The modules whose import ends the interpreter, or never ends.
    fatal: BTreeSet<String>,
    /// The modules that the project got stand-ins for as it loaded.
    replaced: Vec<String>,
    /// Those of them that are not there at all.
    pub absent: BTreeSet<String>,
    pub notes: Vec<String>,
}

/// Where a snippet's libraries come from.
#[derive(Clone)]
struct Supply {
    science: bool,
    wheels: Vec<Arc<Unpacked>>,
    project: Option<Arc<Sources>>,
}

impl Deref for Environment {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Environment {
    /// Adds what it takes to open this sandbox again.
    pub fn stamp(&self, made_with: MadeWith) -> MadeWith {
        let Supply { science, wheels, project } = &self.supply;
        MadeWith {
            runtime: if *science { Runtime::Science } else { Runtime::Core }.name().to_owned(),
            runtime_sha256: science.then(|| science::SHA256.to_owned()),
            wheels: wheels.iter().map(|wheel| wheel.id.clone()).collect(),
            project: project.as_ref().map(|project| project.sha256.clone()),
            ..made_with
        }
    }

    /// The same sandbox, introspected for one module of its project.
    pub fn for_a_module(&self, source: &str, options: &Options) -> Result<Self, Error> {
        Ok(self.clone().introspected(source, &Needs::of_snippet(source, options))?.with_sources(options))
    }

    /// A project has something to say of a snippet even if the snippet imports nothing from it.
    fn with_sources(mut self, options: &Options) -> Self {
        let project = options.project.as_ref().map(|project| Arc::clone(&project.0));
        let sources = LibrarySources { project, wheels: self.supply.wheels.clone() };
        Arc::make_mut(&mut self.sandbox.installed).sources = Some(Arc::new(sources));
        self
    }
}

impl Supply {
    fn provides(&self, module: &str) -> bool {
        (self.science && science::tier_of_module(module).is_some())
            || self.project.as_ref().is_some_and(|project| project.provides(module))
            || self.wheels.iter().any(|wheel| wheel.provides(module))
    }
}

impl Partex {
    /// The sandbox in which to search `source`, with its libraries introspected for the policies.
    pub(crate) fn sandbox_for(&self, source: &str, options: &Options) -> Result<Environment, Error> {
        let source = &with_given(&options.given, source);
        let needs = Needs::of_snippet(source, options);
        Ok(self.supply(&needs, options)?.introspected(source, &needs)?.with_sources(options))
    }

    /// The sandbox that has a module of the project loaded, after the harness has run `preamble`.
    pub(super) fn sandbox_for_module(
        &self,
        module: &str,
        preamble: String,
        options: &Options,
    ) -> Result<Environment, Error> {
        let mut needs = Needs::of_program(&format!("import {module}"), options);
        needs.preamble = preamble;
        Ok(self.supply(&needs, options)?.with_sources(options))
    }

    /// The decoy machine, with a package to inspect. Its dependencies are loaded, and these `modules` of its own.
    pub(super) fn sandbox_for_package(
        &self,
        package: &Sources,
        modules: &[String],
        options: &Options,
    ) -> Result<Environment, Error> {
        Ok(self.supply(&Needs::of_package(package, modules), options)?.with_sources(options))
    }

    /// The sandbox in which to run a complete program.
    pub(super) fn sandbox_for_program(&self, source: &str, options: &Options) -> Result<Environment, Error> {
        self.supply(&Needs::of_program(source, options), options)
    }

    /// The sandbox that a result was made with. Its wheels come from the cache or `options`, and its project from
    /// `options`. A project that has changed since is used as it is now, with a note.
    pub(crate) fn sandbox_of(&self, saved: &Report, options: &Options) -> Result<Environment, Error> {
        let MadeWith { runtime, runtime_sha256, wheels, project, .. } = &saved.made_with;
        let science = match (runtime.as_str(), runtime_sha256.as_deref()) {
            ("core", _) => false,
            ("science", Some(science::SHA256)) => true,
            _ => return Err(Error::library(format!("it was made with a runtime {runtime:?} that this partex lacks"))),
        };
        let find = |id: &schema::Wheel| {
            let found = Unpacked::cached(id).map(Arc::new).or_else(|| options.wheels.as_ref()?.0.find(id));
            let schema::Wheel { file, sha256 } = id;
            let advice = "name a folder that holds it with --wheels or --site";
            found.ok_or_else(|| Error::library(format!("it needs the wheel {file} with SHA-256 {sha256}: {advice}")))
        };
        let wheels = wheels.iter().map(find).collect::<Result<_, _>>()?;
        let own = options.project.as_ref().filter(|_| project.is_some()).map(|project| Arc::clone(&project.0));
        if project.is_some() && own.is_none() {
            return Err(Error::library("it imports from a project: name that folder with --project"));
        }
        let changed = own.as_ref().map(|own| &own.sha256) != project.as_ref();
        let supply = Supply { science, wheels, project: own };
        let given = saved.made_with.options.get("given").and_then(|given| given.as_str()).unwrap_or_default();
        let needs = Needs::within(&with_given(given, &saved::snippet_of(saved).program()), &supply);
        let notes = changed.then(|| "the project has changed since the result was made".to_owned());
        self.assemble(supply, &needs, notes.into_iter().collect(), options)
    }

    fn supply(&self, needs: &Needs, options: &Options) -> Result<Environment, Error> {
        let select = |science: bool, names: &BTreeSet<String>| {
            let python = if science { science::PYTHON } else { self.sandbox.python() };
            let mut modules = needs.others().filter(|it| !science || science::tier_of_module(it).is_none()).peekable();
            let is_built_in =
                |name: &str| science::tier_of_distribution(name).is_some_and(|it| science || it == Tier::Native);
            let index = options.wheels.as_ref().filter(|_| modules.peek().is_some() || !names.is_empty());
            index.map_or_else(Selection::default, |index| index.0.select(modules, names, python, is_built_in))
        };
        let mut notes = Vec::new();
        // A word in a string may name a wheel only by chance, and is no reason to change the interpreter.
        let reason = || reason_for_science(needs, &select(false, &BTreeSet::new()));
        let science = match options.runtime {
            Runtime::Auto => match reason().map(|name| (name, self.sandboxes.check())) {
                Some((_, Ok(()))) => true,
                Some((name, Err(science::Error::Absent | science::Error::Homeless))) => {
                    let note = format!("the real {name} is in the science runtime, which {} installs", science::ADD);
                    notes.extend((!is_only_the_projects(&name, needs)).then_some(note));
                    false
                }
                Some((_, Err(unusable))) => return Err(Error::library(unusable)),
                None => false,
            },
            runtime => runtime == Runtime::Science,
        };
        let Selection { wheels, refusals, .. } = select(science, &needs.names);
        notes.extend(refusals);
        let project = options
            .project
            .as_ref()
            .filter(|_| needs.is_suspect || !needs.own.is_empty())
            .map(|project| Arc::clone(&project.0));
        self.assemble(Supply { science, wheels, project }, needs, notes, options)
    }

    fn assemble(
        &self,
        supply: Supply,
        needs: &Needs,
        notes: Vec<String>,
        options: &Options,
    ) -> Result<Environment, Error> {
        let Supervision { deadline, progress, .. } = &options.supervision;
        let base = if supply.science { self.sandboxes.science()?.until(deadline) } else { self.core(options) };
        if supply.wheels.is_empty() && supply.project.is_none() {
            return Ok(Environment {
                sandbox: base,
                supply,
                fatal: BTreeSet::new(),
                replaced: Vec::new(),
                absent: BTreeSet::new(),
                notes,
            });
        }
        // A package under inspection is loaded anew in many runs, and the standard modules that it imports need not be.
        let is_real = |name: &&str| {
            needs.own.contains(*name)
                || supply.wheels.iter().any(|it| it.modules.contains(*name))
                || (needs.is_suspect && library::is_module(name) && !supply.provides(name))
        };
        let named = needs.modules.iter().chain(&needs.neighbours).flat_map(|module| python::lineage(module));
        let preloaded: BTreeSet<String> = named.filter(is_real).map(str::to_owned).collect();
        let hashes: String = supply.wheels.iter().map(|wheel| wheel.id.sha256.as_str()).collect();
        let project = supply.project.as_ref().map(|it| &it.sha256);
        let key = format!("{:?}", (supply.science, &hashes, project, &preloaded));
        let build = || {
            progress.report("loading libraries");
            base.with_libraries(Libraries {
                project: supply.project.iter().flat_map(|project| &project.files).cloned().collect(),
                wheels: supply.wheels.iter().flat_map(|wheel| &wheel.files).cloned().collect(),
                // A project changes with every edit, and its snapshots would only fill the disk.
                lasting_name: supply.project.is_none().then_some(hashes),
                preloaded,
                fallbacks: supply.project.iter().flat_map(|project| project.fallbacks(&needs.own)).collect(),
                preamble: needs.preamble.clone(),
                is_suspect: needs.is_suspect,
            })
        };
        // What is made for the tests of one module, or for an inspection, serves no other search, and would only take up memory.
        let is_shared = needs.preamble.is_empty() && !needs.is_suspect;
        let (sandbox, fatal) =
            if is_shared { self.sandboxes.layered(key, build)? } else { build().map_err(Error::internal)? };
        Ok(Environment {
            sandbox: sandbox.until(deadline),
            supply,
            fatal,
            replaced: Vec::new(),
            absent: BTreeSet::new(),
            notes,
        })
    }
}

/// The code that the user gives may import too.
fn with_given(given: &str, source: &str) -> String {
    format!("{given}\n{source}")
}

/// Whether it is a pure package that some other module of the project imports, which may well do without it.
fn is_only_the_projects(package: &str, needs: &Needs) -> bool {
    let is_it = |module: &str| python::top_level(module) == package;
    let is_pure = science::tier_of_module(package) == Some(Tier::Pure);
    is_pure && needs.others().any(is_it) && !needs.modules.iter().any(|it| is_it(it))
}

/// A package that the science runtime would make real, and that the core with `wheels` would not.
fn reason_for_science(needs: &Needs, wheels: &Selection) -> Option<String> {
    let in_wheels = |module: &str| wheels.wheels.iter().any(|wheel| wheel.provides(module));
    let imported = needs.others().find(|module| match science::tier_of_module(module) {
        Some(Tier::Native) => true,
        Some(Tier::Pure) => !in_wheels(module),
        Some(Tier::Incidental) | None => false,
    });
    let required =
        || wheels.others.iter().find(|name| science::tier_of_distribution(name).is_some_and(|it| it <= Tier::Pure));
    imported.map(python::top_level).or_else(|| required().map(String::as_str)).map(str::to_owned)
}
