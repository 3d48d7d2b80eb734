//! What a result says of the libraries that are not real.

use std::collections::{BTreeMap, BTreeSet};

use super::Environment;
use crate::analysis::Imports;
use crate::libraries::validators;
use crate::python;
use crate::schema::Prefix;

impl Environment {
    /// For the modules that the project imports and has stand-ins for.
    pub(super) fn replaced_notes(&self, replaced: &BTreeMap<String, Option<String>>) -> Vec<String> {
        let broken = replaced.iter().filter_map(|(module, cause)| Some(self.why_not(module, cause.as_ref()?)));
        absence_note(&self.absent).into_iter().chain(broken).collect()
    }

    pub(super) fn why_not(&self, module: &str, cause: &str) -> String {
        let origin = match self.supply.wheels.iter().find(|wheel| wheel.provides(module)) {
            _ if self.supply.project.as_ref().is_some_and(|project| project.provides(module)) => "the project",
            Some(wheel) if wheel.is_native() => {
                &format!("{}, whose native code the sandbox cannot load", wheel.id.file)
            }
            Some(wheel) => &wheel.id.file,
            None if self.supply.science => "the science runtime",
            None => "the sandbox's standard library",
        };
        format!("{module} needs a stand-in, since it does not import from {origin}: {cause}")
    }

    /// A warning for each library that validates, and that the project or one of these prefixes stands in for.
    pub(in crate::engine) fn unvalidated(&self, source: &str, prefixes: &[Prefix]) -> Vec<String> {
        let stand_ins = || prefixes.iter().flat_map(|prefix| &prefix.stand_ins);
        // A stand-in called `schema` is the library only if the code imports that.
        let is_imported =
            |library: &&str| Imports::read(source).modules(None).iter().any(|it| python::top_level(it) == *library);
        let libraries: BTreeSet<&str> = (stand_ins().filter_map(|it| validators::of_module(it)).filter(is_imported))
            .chain(stand_ins().filter_map(|it| validators::of_name(it)))
            .chain(self.replaced.iter().filter_map(|it| validators::of_module(it)))
            .collect();
        let warning =
            |it| format!("{it} is a stand-in, so its checks were not made: the real one may refuse these values");
        libraries.into_iter().map(warning).collect()
    }
}

pub fn absence_note(modules: &BTreeSet<String>) -> Option<String> {
    let (names, advice) =
        (Vec::from_iter(modules.iter().map(String::as_str)), "--site or --wheels offers real packages");
    (!names.is_empty())
        .then(|| format!("the project has stand-ins for what is not there: {}; {advice}", names.join(", ")))
}
