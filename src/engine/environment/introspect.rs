//! Asks the libraries themselves what the policies need to know: whether they import, and what is in them.

use std::sync::Arc;

use indexmap::IndexSet;

use super::Environment;
use super::needs::Needs;
use crate::analysis::{Facts, third_party};
use crate::engine::Error;
use crate::python::{self, Installed};
use crate::sandbox::{Introspection, Questions};

impl Environment {
    pub(super) fn introspected(mut self, source: &str, needs: &Needs) -> Result<Self, Error> {
        let mut modules: Vec<String> = needs.modules.iter().filter(|it| self.supply.provides(it)).cloned().collect();
        let mut notes = Vec::new();
        for fatal in
            self.fatal.iter().filter(|fatal| needs.modules.iter().any(|it| python::lineage(it).any(|it| it == *fatal)))
        {
            notes.push(self.why_not(fatal, "it ends the interpreter, or exceeds its limits"));
            modules.retain(|module| python::lineage(module).all(|name| name != fatal));
        }
        self.notes.extend(notes);
        if !needs.written.is_empty() {
            Arc::make_mut(&mut self.sandbox.installed).modules.extend(needs.written.iter().cloned());
        }
        if modules.is_empty() {
            return Ok(self);
        }
        let mut questions =
            Questions { listed: needs.starred.iter().cloned().collect(), modules, ..Questions::default() };
        for class in third_party::table_classes(&questions.modules) {
            questions.modules.push(python::top_level(class).to_owned());
            questions.listed.insert(class.to_owned());
        }
        let Some(Introspection { modules, failures, replaced, members, .. }) =
            self.introspect(&questions).map_err(Error::internal)?
        else {
            self.notes.push("its libraries are stand-ins: importing the real ones breaks the interpreter".to_owned());
            return Ok(self);
        };
        self.absent = replaced.iter().filter(|(_, cause)| cause.is_none()).map(|(it, _)| it.clone()).collect();
        let failures: Vec<String> = failures.iter().map(|(module, cause)| self.why_not(module, cause)).collect();
        let notes: IndexSet<String> = failures.into_iter().chain(self.replaced_notes(&replaced)).collect();
        self.notes.extend(notes);
        self.replaced = replaced.into_keys().collect();

        // Which names to ask about is known only from a reading that knows which modules are real.
        let package = needs.package.clone().filter(|package| modules.contains(python::top_level(package)));
        let mut installed = Installed { modules, package, members, ..Installed::default() };
        installed.modules.extend(needs.written.iter().cloned());
        let is_real = |(_, real): &(String, String)| installed.split(real).is_some();
        installed.meanings = needs.meanings.clone().into_iter().filter(is_real).collect();
        Facts { routes: questions.routes, bases: questions.listed, .. } =
            Facts::read_with(source, installed.clone().into());
        let Introspection { missing, parameters, members, .. } =
            self.introspect(&questions).map_err(Error::internal)?.unwrap_or_default();
        installed.members.extend(members);
        self.sandbox.installed = Arc::new(Installed { missing, parameters, ..installed });
        Ok(self)
    }
}
