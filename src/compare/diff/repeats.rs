//! Calls a second time, to see what the first call left behind.

use std::collections::HashSet;

use super::Search;
use crate::context::Context;
use crate::search::RunError;
use crate::search::in_turn;

/// So many ways through the change are each taken twice.
const WAYS: usize = 4;

impl Search<'_> {
    pub(super) fn repeat(&mut self) -> Result<(), RunError> {
        if self.has_a_difference() {
            return Ok(());
        }
        let (objective, mut ways) = (&self.runner.objective, HashSet::new());
        let calls = self.fair_runs().filter(|(_, run)| {
            let ends_well = run.aspects.is_empty() && run.traces.iter().all(|trace| trace.failures.is_empty());
            ends_well && !objective.through(run).is_empty() && ways.insert(run.traces.each_ref().map(|it| &it.covered))
        });
        let mut calls = Vec::from_iter(calls.map(|(id, run)| (objective.through(run).len(), id)));
        calls.sort_by_key(|(reach, _)| std::cmp::Reverse(*reach));
        let calls = calls.iter().take(WAYS).map(|(_, id)| self.second_calls(&self.runner.state[*id].context));
        let contexts = Vec::from_iter(in_turn(calls.map(Vec::into_iter).collect()));
        self.compare_in(contexts)
    }

    /// The same call again; on the same object; and one with other values, which a cache might confuse with it.
    fn second_calls(&self, first: &Context) -> Vec<Context> {
        let all = self.fair_runs().filter(|(_, run)| run.traces.iter().all(|trace| trace.failures.is_empty()));
        let other = all.map(|(id, _)| &self.runner.state[id].context).find(|it| {
            it.prefix() == first.prefix() && it != &first && !first.driver().is_empty() && !it.driver().is_empty()
        });
        let on_one_object = first.with_a_named_receiver().and_then(|it| it.calling_again());
        [first.calling_again(), on_one_object, other.map(|it| first.followed_by(&it.copied()))]
            .into_iter()
            .flatten()
            .collect()
    }
}
