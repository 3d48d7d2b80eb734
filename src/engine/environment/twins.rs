//! A sandbox for each of two versions, which differ in nothing but their revision of the project.

use std::sync::Arc;

use super::Environment;
use crate::compare::Side;
use crate::engine::{Error, Options, Partex, Runtime};
use crate::python::Installed;

impl Partex {
    /// `both` is the code of the two versions.
    pub(crate) fn sandboxes_for_both(&self, both: &str, options: &[Options; 2]) -> Result<[Environment; 2], Error> {
        let [old, new] = options;
        let for_new = self.sandbox_for(both, new)?;
        if (&old.project, &old.module) == (&new.project, &new.module) {
            return Ok([for_new.clone(), for_new]);
        }
        let runtime = if for_new.supply.science { Runtime::Science } else { Runtime::Core };
        let mut twins = [self.sandbox_for(both, &Options { runtime, ..old.clone() })?, for_new];
        let installed = twins.each_ref().map(|it| Arc::clone(&it.installed));
        for side in Side::BOTH {
            twins[side].sandbox.installed = Arc::new(beside(&installed[side], &installed[side.other()]));
        }
        twins[Side::Old].prepare_to_alternate_with(&twins[Side::New]).map_err(Error::internal)?;
        Ok(twins)
    }
}

/// A context runs in both, so it must not stand in for anything that either really has.
fn beside(own: &Installed, other: &Installed) -> Installed {
    let mut all = own.clone();
    all.modules.extend(other.modules.iter().cloned());
    all.missing.retain(|route| other.missing.contains(route));
    for (owner, members) in &other.members {
        all.members.entry(owner.clone()).or_default().extend(members.iter().cloned());
    }
    for (route, parameters) in &other.parameters {
        all.parameters.entry(route.clone()).or_insert_with(|| parameters.clone());
    }
    all
}
