//! Varies the values of the contexts that reach a change, toward those that changes hide behind.
//!
//! The old version says what a value may be. The changed lines of both say which values come first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use super::divergence::Divergence;
use super::{BASES, Search};
use crate::analysis::{Facts, PlaceId};
use crate::compare::Side;
use crate::compare::pair::PairedRun;
use crate::context::{Context, Leaf};
use crate::python::{Literal, Tree};
use crate::search::{Cues, EdgeCases, Excerpt, Mutation, RunError, TrialId, in_turn};
use crate::trace::Mark;
use crate::values::plan::Plan;
use crate::values::{Input, Inputs};

/// How many contexts are tried in each round. The second also varies those of the first that got somewhere new.
const ROUNDS: [usize; 2] = [44, 22];
/// A change of more statements gets that many again, and as many contexts to vary, for each so many,
const STATEMENTS_FOR_A_SHARE: usize = 8;
/// up to this many times.
const MOST_SHARES: usize = 3;

/// How many times as long the edge cases of a value wait.
mod delay {
    /// It flows into a changed line.
    pub const INVOLVED: u32 = 1;
    /// A changed line has its name.
    pub const NAMED: u32 = 2;
    pub const ELSEWHERE: u32 = 4;
    /// On top of that, for the second element of a list and those after it,
    pub const REPEAT: u32 = 3;
    /// and for what both versions only hand on.
    pub const OPAQUE: u32 = 2;
}

/// A context to vary.
struct Base<'a> {
    context: &'a Context,
    /// The changed lines that it ran.
    through: BTreeSet<(Side, u32)>,
}

/// What the two versions say of values.
struct Readings<'a> {
    plans: [Plan; 2],
    /// The places that flow into each changed line, and those that lead to them.
    involved: BTreeMap<(Side, u32), BTreeSet<PlaceId>>,
    old_code: Tree<'a>,
    cues: Cues,
    constants: Vec<Literal>,
    words: BTreeSet<String>,
}

impl Search<'_> {
    pub(super) fn vary(&mut self) -> Result<(), RunError> {
        let (objective, seed) = (&self.runner.objective, self.runner.settings.seed);
        let statements = objective.changes.lines.iter().map(BTreeSet::len).max().unwrap_or(0);
        let shares = statements.div_ceil(STATEMENTS_FOR_A_SHARE).min(MOST_SHARES);
        let readings = Readings::of(objective);
        for count in ROUNDS {
            let mutations: Vec<_> = self.bases(shares).iter().map(|base| readings.mutation(base, seed)).collect();
            let mut tried: HashSet<Context> = self.runner.state.trials.iter().map(|it| it.context.clone()).collect();
            let contexts = in_turn(mutations.iter().map(Mutation::likeliest_first).collect());
            self.compare_in(contexts.filter(|context| tried.insert(context.clone())).take(count * shares))?;
            if self.has_a_difference() {
                return Ok(());
            }
        }
        // What the user has given is only heeded by a plan.
        let world = self
            .bases(1)
            .first()
            .filter(|_| self.runner.settings.given.names.is_empty())
            .map(|it| it.context.without_driver());
        world.map_or(Ok(()), |world| self.screen(readings.plans.each_ref().map(|plan| &plan.facts), &world))
    }

    /// The best contexts, of which each brings a changed line, a call or a value that those before it do not.
    fn bases(&self, shares: usize) -> Vec<Base<'_>> {
        let (objective, state) = (&self.runner.objective, &self.runner.state);
        let mut reaching: Vec<_> = self.fair_runs().filter(|(_, run)| !objective.through(run).is_empty()).collect();
        reaching.sort_by_key(|(_, run)| {
            let fails = run.traces.iter().all(|trace| trace.failures.iter().any(|it| !it.deliberate));
            (fails, Reverse(run.traces.iter().map(|trace| trace.covered.len()).sum::<usize>()))
        });
        let (mut lines, mut calls) = (HashSet::new(), HashSet::new());
        let (first, rest): (Vec<_>, Vec<_>) = reaching.into_iter().partition(|(id, run)| {
            let before = lines.len();
            lines.extend(objective.through(run));
            calls.insert(state[*id].context.last_called()) || lines.len() > before
        });
        let novelties = |&(id, run): &(TrialId, &PairedRun)| {
            let is_changed = |mark: &&Mark| {
                objective.changes.lines[Side::Old].contains(&objective.pair.outlines[Side::Old].start_of(mark.line))
            };
            let ways = run.traces[Side::Old].conditions.iter().filter(is_changed).copied().map(Novelty::Way);
            Vec::from_iter(state[id].context.leaves().into_iter().flat_map(Novelty::of).chain(ways))
        };
        let mut seen: HashSet<_> = first.iter().flat_map(novelties).collect();
        let rest =
            rest.into_iter().filter(|it| novelties(it).into_iter().filter(|it| seen.insert(it.clone())).count() > 0);
        let base = |(id, run): (TrialId, _)| Base { context: &state[id].context, through: objective.through(run) };
        first.into_iter().chain(rest).take(BASES * shares).map(base).collect()
    }
}

/// What makes a context worth varying, where one with the same lines is varied already.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Novelty {
    Constant {
        path: String,
        ty: &'static str,
        is_truthy: bool,
    },
    /// Of a changed condition.
    Way(Mark),
}

impl Novelty {
    /// A truthy constant is varied to a falsy one, so it counts as both.
    fn of(Leaf { slot, constant, .. }: Leaf) -> [Self; 2] {
        [false, constant.is_truthy()].map(|is_truthy| Self::Constant {
            path: slot.path.clone(),
            ty: constant.type_name(),
            is_truthy,
        })
    }
}

impl<'a> Readings<'a> {
    fn of(objective: &Divergence<'a>) -> Self {
        let Divergence { pair, changes, .. } = objective;
        let outlines = &pair.outlines;
        let subjects = pair.versions.map(|version| version.subject);
        let plans = subjects.map(|it| Plan::new(Rc::new(Facts::read_with(it.source, Arc::clone(it.installed)))));
        let mut involved = BTreeMap::<_, BTreeSet<_>>::new();
        for side in Side::BOTH {
            let Facts { sites, places, collections, .. } = &*plans[side].facts;
            for site in sites {
                let line = outlines[side].start_of(site.span.start.0);
                if changes.lines[side].contains(&line) {
                    let flowing = site.symbol.places(collections).into_iter().flat_map(|id| places.lineage(id));
                    involved.entry((side, line)).or_default().extend(flowing);
                }
            }
        }
        let trees = subjects.map(|it| Tree::parse(it.source));
        let cues =
            Cues::between(&Side::BOTH.map(|side| Excerpt::of(&trees[side], &outlines[side], &changes.lines[side])));
        let constants = outlines.iter().flat_map(|it| it.constants.iter().cloned()).collect();
        let words = objective.words().into_iter().map(str::to_owned).collect();
        let [old_code, _] = trees;
        Self { plans, involved, old_code, cues, constants, words }
    }

    fn mutation(&self, Base { context: base, through }: &Base, seed: u64) -> Mutation {
        let [old, new] = self.plans.each_ref().map(|plan| Inputs::of(base, plan));
        let edge_cases =
            EdgeCases { inputs: &old, code: &self.old_code, cues: &self.cues, constants: &self.constants, seed };
        let both = old.all.iter().zip(&new.all);
        let of_inputs = both
            .filter_map(|(old, new)| self.delay([old, new], through).map(|delay| edge_cases.of(old).put_off(delay)));
        Mutation { base: (*base).clone(), variations: of_inputs.chain(edge_cases.of_the_rest(base)).collect(), seed }
    }

    /// `None` for a value that neither version can get at.
    fn delay(&self, input: [&Input; 2], through: &BTreeSet<(Side, u32)>) -> Option<u32> {
        let flows_into = |line: &(Side, u32)| {
            self.involved
                .get(line)
                .is_some_and(|places| input[line.0].reached_as.ids.iter().any(|id| places.contains(id)))
        };
        let Input { slot, is_repeat, .. } = input[Side::Old];
        let delay = match () {
            _ if through.iter().any(flows_into) => delay::INVOLVED,
            _ if slot.names().next_back().is_some_and(|name| self.cues.mention(name)) => delay::NAMED,
            _ if input.iter().any(|it| !it.reached_as.is_empty()) => delay::ELSEWHERE,
            _ if slot.names().any(|name| self.words.contains(name) || name == "sys") => delay::ELSEWHERE,
            _ => return None,
        };
        let is_opaque = input.iter().all(|it| it.spec.is_opaque());
        Some(delay * if *is_repeat { delay::REPEAT } else { 1 } * if is_opaque { delay::OPAQUE } else { 1 })
    }
}
