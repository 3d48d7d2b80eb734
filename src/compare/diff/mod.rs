//! Looks for contexts in which two versions behave differently.

mod fairness;
mod verdict;

use std::collections::{BTreeSet, HashSet};

use indexmap::IndexSet;

use super::pair::{Pair, PairedRun};
use super::{Changes, Version, changes, variations};
use crate::agents::{self, Error, Settings};
use crate::analysis::{AnalysisOptions, Facts, Outline};
use crate::context::{Context, Leaf};
use crate::limits::Limits;
use crate::python::Literal;
use crate::rules::Rules;
use crate::schema::{AspectKind, Comparison, OutcomeKind};

/// The fuel of a run while searching: most runs that need more are in an endless loop.
const SEARCH_FUEL: u64 = 300_000_000;
/// How many contexts may be seen to run dry before the search stops.
const DRY_RUNS: u32 = 12;
/// Once there is a difference: how many contexts in a row may show no other.
const PATIENCE: usize = 40;
/// How many contexts have their constants varied.
const BASES: usize = 5;

struct Search<'a> {
    pair: Pair<'a>,
    settings: &'a Settings,
    limits: Limits,
    changes: Changes,
    facts: [Facts; 2],
    outlines: [Outline; 2],
    tried: HashSet<Context>,
    /// Those in which the context did justice to both versions.
    meetings: Vec<PairedRun>,
    traits_seen: BTreeSet<verdict::Trait>,
    dry_runs: u32,
    /// Whether a run has been given all the fuel allowed.
    was_patient: bool,
    is_noisy: bool,
}

/// `changes` are the lines that must run. A caller may leave out those that it has compared already.
pub fn diff(old: &Version, new: &Version, mut changes: Changes, settings: &Settings) -> Result<Comparison, Error> {
    for (lines, version) in changes.lines.iter_mut().zip([old, new]) {
        // A change that is on no statement of the user's still has to be checked, so the nearest stands for it.
        let own = version.subject.statements.range(version.snippet.offset() + 1..);
        let nearest = |line: &u32| own.clone().find(|&own| own >= line).or(own.clone().next_back()).copied();
        *lines = lines.iter().filter_map(nearest).collect();
    }
    let mut search = Search {
        pair: Pair::new(old, new),
        settings,
        limits: Limits {
            fuel: settings.limits.fuel.min(SEARCH_FUEL * new.subject.runner.fuel_scale()),
            ..settings.limits.clone()
        },
        changes,
        facts: [old, new].map(|version| Facts::read(version.subject.source)),
        outlines: [old, new].map(|version| Outline::read(version.subject.source)),
        tried: HashSet::new(),
        meetings: Vec::new(),
        traits_seen: BTreeSet::new(),
        dry_runs: 0,
        was_patient: false,
        is_noisy: false,
    };
    if !search.changes.is_empty() {
        let [from_new, from_old] = [search.explore(1, true)?, search.explore(0, true)?];
        let share = settings.max_runs as usize / 2;
        search.try_each(in_turn(vec![from_new.into_iter(), from_old.into_iter()]), share)?;
        // Perhaps no value can suit both, because the new version misuses those that suit the old.
        if !search.has_run_all() {
            let from_old_alone = search.explore(0, false)?;
            search.try_each(from_old_alone.into_iter(), share)?;
        }
        search.vary(share)?;
    }
    search.conclude()
}

impl Search<'_> {
    /// The contexts that one version's search reaches its changes in, and those on the boundaries there.
    fn explore(&mut self, side: usize, suit_both: bool) -> Result<Vec<Context>, Error> {
        let (own, other) = (self.pair.versions[side], self.pair.versions[1 - side]);
        let changed = self.sites(side);
        let wanted = changes::within_reach(&self.outlines[side], own.subject.source, &changed);
        let statements = own.subject.statements.intersection(&wanted).copied().collect();
        let settings = Settings { max_runs: self.settings.max_runs / 2, ..self.settings.clone() };
        let focus = own.subject.statements.iter().copied().filter(|&line| own.snippet.counts(line)).collect();
        let options = AnalysisOptions {
            focus: Some(focus),
            other_version: suit_both.then(|| other.subject.source.to_owned()),
            ..AnalysisOptions::default()
        };
        let mut rules = Rules::with_options(&settings, options);
        let (state, runs) = agents::explore(own.subject, &statements, &settings, &mut rules)?;
        self.pair.runs += runs;

        let mut trials: Vec<_> = state.trials.iter().collect();
        trials.sort_by_key(|trial| std::cmp::Reverse(trial.merit()));
        let mut paths = HashSet::new();
        trials.retain(|trial| paths.insert((&trial.trace.covered, &trial.trace.branches)));
        let found = trials.into_iter().map(|trial| trial.context.clone()).collect::<Vec<_>>();
        Ok(in_turn(vec![found.into_iter(), rules.around(&state, &changed).into_iter()]).collect())
    }

    /// A side's changed lines. Where the other only adds some, every line may be the one that feels it.
    fn sites(&self, side: usize) -> BTreeSet<u32> {
        let [own, other] = [side, 1 - side].map(|side| &self.changes.lines[side]);
        let statements = self.pair.versions[side].subject.statements;
        let nearest =
            |line: &u32| statements.range(..=line).next_back().into_iter().chain(statements.range(line..).next());
        if own.is_empty() { other.iter().flat_map(nearest).copied().collect() } else { own.clone() }
    }

    fn vary(&mut self, count: usize) -> Result<(), Error> {
        let mut bases: Vec<&PairedRun> = self.meetings.iter().collect();
        bases.sort_by_key(|it| {
            (it.traces.iter().all(|trace| !trace.failures.is_empty()), std::cmp::Reverse(it.traces[1].covered.len()))
        });
        bases.retain(|it| !self.through(it).is_empty());
        // First come those that bring a changed line, or a call, that those before them do not.
        let mut routes = HashSet::new();
        let (first, rest): (Vec<&PairedRun>, Vec<&PairedRun>) = bases.into_iter().partition(|it| {
            let callee = it.context.driver().lines().last().and_then(|line| line.split('(').next());
            routes.insert((self.through(it), callee))
        });
        let bases: Vec<Context> = first.into_iter().chain(rest).take(BASES).map(|it| it.context.clone()).collect();
        let constants = self.constants();
        let words = self.words();
        let is_used = |leaf: &Leaf| leaf.slot.names().any(|word| words.contains(word) || word == "sys");
        let seed = self.settings.seed;
        self.try_each(
            in_turn(bases.iter().map(|base| variations::of(base, is_used, &constants, seed)).collect()),
            count,
        )
    }

    /// Every identifier and string of either version.
    fn words(&self) -> BTreeSet<String> {
        self.outlines.iter().flat_map(|it| it.statements.values()).flat_map(|it| it.words.iter().cloned()).collect()
    }

    /// The code's constants, those of the changed lines first.
    fn constants(&self) -> Vec<Literal> {
        let mut all = IndexSet::new();
        for side in [0, 1] {
            let text: Vec<&str> = self.pair.versions[side].subject.source.lines().collect();
            for &line in &self.changes.lines[side] {
                let last = self.outlines[side].statements.get(&line).map_or(line, |it| it.last_line);
                let statement = text.get(line as usize - 1..last as usize).unwrap_or_default().join("\n");
                all.extend(Outline::read(&statement).constants);
            }
        }
        all.extend(self.outlines.iter().flat_map(|it| it.constants.iter().cloned()));
        all.into_iter().collect()
    }

    /// Each side's changed lines that no meeting covered.
    fn not_run(&self) -> [BTreeSet<u32>; 2] {
        [0, 1].map(|side| {
            let has_run = |line: &u32| self.meetings.iter().any(|it| it.traces[side].covered.contains(line));
            self.changes.lines[side].iter().copied().filter(|line| !has_run(line)).collect()
        })
    }

    fn has_run_all(&self) -> bool {
        self.not_run().iter().all(BTreeSet::is_empty)
    }

    fn must_stop(&self) -> bool {
        self.dry_runs >= DRY_RUNS || self.limits.cancellation.is_requested()
    }

    fn try_each(&mut self, contexts: impl Iterator<Item = Context>, count: usize) -> Result<(), Error> {
        let (stop_at, mut last_news) = (self.tried.len() + count, self.tried.len());
        for context in contexts {
            let is_stale = !self.traits_seen.is_empty() && self.tried.len() > last_news + PATIENCE;
            if self.tried.len() >= stop_at || self.must_stop() || is_stale {
                break;
            }
            if self.tried.insert(context.clone())
                && let Some(meeting) = self.meet(&context)?
            {
                let traits = self.traits(&meeting);
                if !traits.is_subset(&self.traits_seen) {
                    last_news = self.tried.len();
                    self.traits_seen.extend(traits);
                }
                self.meetings.push(meeting);
            }
        }
        Ok(())
    }

    /// `None` if the context says nothing about the change.
    fn meet(&mut self, context: &Context) -> Result<Option<PairedRun>, Error> {
        let is_dry = |it: &PairedRun| {
            it.traces
                .each_ref()
                .map(|trace| matches!(trace.outcome.kind, OutcomeKind::OutOfFuel | OutcomeKind::TimedOut))
        };
        let mut limits = self.limits.clone();
        let mut meeting = self.pair.meet(context, &limits)?;
        if is_dry(&meeting).contains(&true) {
            self.dry_runs += 1;
            if std::mem::replace(&mut self.was_patient, true) {
                return Ok(None);
            }
            limits = self.settings.limits.clone();
            meeting = self.pair.meet(context, &limits)?;
            let fuel = meeting.traces.each_ref().map(|trace| trace.fuel);
            match is_dry(&meeting) {
                [false, false] => self.limits.fuel = fuel[0].max(fuel[1]).saturating_mul(2).min(limits.fuel),
                // One that is only somewhat slower than the other has not been shown to behave differently.
                _ if fuel[0].min(fuel[1]) > limits.fuel / 20 => return Ok(None),
                _ => meeting.aspects.retain(|aspect| aspect.kind == AspectKind::Ending),
            }
        }
        if !fairness::is_fair(&meeting, &self.facts) {
            return Ok(None);
        }
        if !meeting.aspects.is_empty() && !is_dry(&meeting).contains(&true) {
            self.is_noisy |= self.pair.steady(&mut meeting, &limits)?;
        }
        Ok(Some(meeting))
    }

    /// The changed lines that a meeting went through, each with its side.
    fn through(&self, meeting: &PairedRun) -> BTreeSet<(usize, u32)> {
        let reached =
            |side: usize| meeting.reached(side).into_iter().map(move |line| (side, self.outlines[side].start_of(line)));
        reached(0).chain(reached(1)).filter(|(side, line)| self.changes.lines[*side].contains(line)).collect()
    }
}

/// The first of each, then the second of each, and so on, without running ahead.
fn in_turn<I: Iterator>(sources: Vec<I>) -> impl Iterator<Item = I::Item> {
    let mut sources = std::collections::VecDeque::from(sources);
    std::iter::from_fn(move || {
        loop {
            let mut source = sources.pop_front()?;
            if let Some(item) = source.next() {
                sources.push_back(source);
                return Some(item);
            }
        }
    })
}
