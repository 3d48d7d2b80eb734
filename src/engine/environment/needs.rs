//! The modules that a snippet would import, beyond the standard library.

use std::collections::{BTreeMap, BTreeSet};

use super::{Supply, strings};
use crate::analysis::{self, Imports, library};
use crate::engine::Options;
use crate::libraries::{Sources, science};
use crate::python;

pub struct Needs {
    /// In the snippet's order. Some of the later parts of a name may turn out to be members, and not modules.
    pub modules: Vec<String>,
    /// Those that it imports everything from.
    pub starred: Vec<String>,
    /// The imports that it seems to have lost, by the names that they would bind.
    pub meanings: BTreeMap<String, String>,
    /// The package that it belongs to in the project.
    pub package: Option<String>,
    /// The project's modules that it leads to.
    pub own: BTreeSet<String>,
    /// What the rest of its file imports. With that loaded too, the selections from one file share a snapshot.
    pub neighbours: Vec<String>,
    others: BTreeSet<String>,
    /// The words in its strings, by which a wheel may be loaded.
    pub names: BTreeSet<String>,
    /// The modules that it writes out and then may import, with their packages.
    pub written: BTreeSet<String>,
    /// What the harness is to do before it loads any of them.
    pub preamble: String,
    /// Whether the project is a package under inspection.
    pub is_suspect: bool,
}

impl Needs {
    pub fn of_program(source: &str, options: &Options) -> Self {
        Self::read(source, options.project.as_ref().map(|project| &*project.0), None, BTreeMap::new())
            .with_names(source, options)
    }

    pub fn of_snippet(source: &str, options: &Options) -> Self {
        let project = options.project.as_ref().map(|project| &*project.0);
        let is_offered = |module: &str| {
            science::tier_of_module(module).is_some()
                || project.is_some_and(|project| project.provides(module))
                || options.wheels.as_ref().is_some_and(|wheels| wheels.0.provides(module))
        };
        let module = options.module.as_deref().map(|it| (it, !options.is_the_only_selection));
        Self::read(source, project, module, analysis::lost_imports(source, is_offered)).with_names(source, options)
    }

    /// Of a package under inspection: all that it imports from elsewhere, and these `modules` of its own.
    pub fn of_package(package: &Sources, modules: &[String]) -> Self {
        let (own, mut others) = package.reach(&Vec::from_iter(package.module_names().map(str::to_owned)));
        let modules = others.iter().chain(modules).cloned().collect();
        others.retain(|module| !is_standard(module));
        Self { modules, own, others, is_suspect: true, ..Self::read("", None, None, BTreeMap::new()) }
    }

    pub fn within(source: &str, supply: &Supply) -> Self {
        let lost = analysis::lost_imports(source, |module| supply.provides(module));
        Self::read(source, supply.project.as_deref(), None, lost)
    }

    /// The `module` that it is from comes with whether to load its neighbours.
    fn read(
        source: &str,
        project: Option<&Sources>,
        module: Option<(&str, bool)>,
        lost: BTreeMap<String, String>,
    ) -> Self {
        let imports = Imports::read(source);
        let (package, neighbours) = project.zip(module).and_then(|(project, it)| project.imports_of(it.0)).unzip();
        let package = package.map(str::to_owned).or_else(|| project?.package_of(source, &imports));
        let mut modules = imports.modules(package.as_deref());
        modules.extend(lost.values().cloned());
        let written = strings::written_modules(source);
        modules.extend(written.values().flat_map(|text| Imports::read(text).modules(None)));
        let written: BTreeSet<String> = written.keys().flat_map(|it| python::lineage(it)).map(str::to_owned).collect();
        modules.retain(|module| !is_standard(module) && !written.contains(python::top_level(module)));
        let uses_project = project.is_some_and(|project| modules.iter().any(|module| project.provides(module)));
        let neighbours =
            neighbours.filter(|_| uses_project && module.is_some_and(|it| it.1)).unwrap_or_default().to_vec();
        let (own, mut others) = project
            .map(|project| project.reach(&[&modules[..], &neighbours].concat()))
            .unwrap_or_else(|| (BTreeSet::new(), modules.iter().cloned().collect()));
        others.retain(|module| !is_standard(module));
        let starred = imports.starred(package.as_deref());
        Self {
            starred,
            modules,
            meanings: lost,
            package,
            own,
            neighbours,
            others,
            names: BTreeSet::new(),
            written,
            preamble: String::new(),
            is_suspect: false,
        }
    }

    fn with_names(mut self, source: &str, options: &Options) -> Self {
        let Some(wheels) = &options.wheels else { return self };
        self.names = strings::names(source);
        if strings::imports_by_name(source) {
            self.modules.extend(self.names.iter().filter(|it| !is_standard(it) && wheels.0.provides(it)).cloned());
        }
        self
    }

    /// All that must come from wheels or the runtime.
    pub fn others(&self) -> impl Iterator<Item = &str> {
        self.others.iter().map(String::as_str)
    }
}

fn is_standard(module: &str) -> bool {
    library::is_module(python::top_level(module))
}
