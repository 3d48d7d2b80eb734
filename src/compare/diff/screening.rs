//! Draws calls from the old version's annotations, and screens them in both versions by the dozen.
//!
//! That reaches what no constant of a context stands for: a `Decimal`, a date, an instance with a history. Only the
//! calls for which the versions seem to differ become trials.

use std::collections::{BTreeSet, HashSet};
use std::iter::successors;
use std::rc::Rc;

use super::Search;
use crate::analysis::Facts;
use crate::analysis::declarations::Function;
use crate::compare::Side;
use crate::context::Context;
use crate::search::{Batch, Fuel, RunError};
use crate::trace::{CallDetail, CallEnding, CallReport};
use crate::values::draw::{Drawer, Invocation};
use crate::values::is_harmless;

/// How many calls are screened.
const CALLS: usize = 60;
/// They come in families, in which each varies the one before. That is how an instance gets a history.
const FAMILY: usize = 6;
const FAMILIES: usize = 30;
/// How many become trials, the plainest first.
const SUSPECTS: usize = 6;

impl Search<'_> {
    /// `world` has the prefix that every call comes after.
    pub(super) fn screen(&mut self, facts: [&Rc<Facts>; 2], world: &Context) -> Result<(), RunError> {
        let drivers = self.drawn_calls(facts);
        let contexts: Vec<Context> = drivers.iter().map(|it| world.with_driver_of(it)).collect();
        let Some(first) = contexts.first() else { return Ok(()) };
        let batch = [Batch {
            prefix: first.prefix().to_owned(),
            drivers: contexts.iter().map(|it| it.split_driver().unwrap_or_default()).collect(),
        }];
        let [old, new] = self.runner.objective.pair.versions.map(|version| {
            self.runner.budget.call_each(version.subject.runner, &batch, CallDetail::Digest, Fuel::Search)
        });
        let reports = old?.into_iter().flatten().zip(new?.into_iter().flatten());
        let suspects = contexts.iter().zip(reports).filter(|(_, (old, new))| seem_to_differ(old, new));
        self.compare_in(suspects.take(SUSPECTS).map(|(context, _)| context.tightened()))
    }

    /// Of the changed functions, the plainest first. An annotation vouches for every value in each.
    fn drawn_calls(&self, [old, new]: [&Rc<Facts>; 2]) -> Vec<Context> {
        let (sites, heirs) = (self.sites(Side::Old), new.declarations.own_functions());
        let mut functions = old.declarations.own_functions();
        functions.retain(|function| {
            function.statements_among(&sites).next().is_some() && heirs.iter().any(|it| is_called_alike(function, it))
        });
        let mut drawer = Drawer::new(Rc::clone(old), self.runner.settings.seed).without_extremes();
        let family = |function| {
            let first = drawer.invocation(function);
            Vec::from_iter(successors(first, |last| Some(drawer.vary(last))).take(FAMILY))
        };
        let annotated = functions.iter().filter(|it| it.is_annotated);
        let drawn = annotated.cycle().take(FAMILIES).flat_map(family).filter(Invocation::is_vouched_for);

        let taken: BTreeSet<_> =
            self.runner.objective.pair.outlines.iter().flat_map(|it| &it.variables).cloned().collect();
        let mut seen = HashSet::new();
        let written = drawn.map(|it| (it.oddity(), it.context(&taken)));
        let usable =
            written.filter(|(_, it)| it.made_up() == 0 && it.values().all(is_harmless) && seen.insert(it.clone()));
        let mut calls: Vec<_> = usable.take(CALLS).collect();
        calls.sort_by_key(|(oddity, _)| *oddity);
        calls.into_iter().map(|(_, context)| context).collect()
    }
}

/// A drawn call names some of its arguments, so it would take a renamed parameter for a difference.
fn is_called_alike(old: &Function, new: &Function) -> bool {
    old.address == new.address && old.parameters.iter().all(|own| new.parameters.iter().any(|it| it.name == own.name))
}

/// A call that crashes the old version is not one that it was meant for.
fn seem_to_differ(old: &CallReport, new: &CallReport) -> bool {
    matches!(old.ending, Some(CallEnding::Returned { .. } | CallEnding::Refused(_))) && old.digest != new.digest
}
