//! Looks for contexts in which two versions behave differently.

use std::collections::{BTreeSet, HashSet};

use super::pair::{Meeting, Pair};
use super::{Changes, Version, changes, novelties, variations};
use crate::agents::{self, Error, Settings, Subject};
use crate::analysis::{Brief, Facts, Outline};
use crate::context::{Context, Leaf, Part};
use crate::python::Literal;
use crate::rules::Rules;
use crate::sandbox::{Failure, Limits, Phase};
use crate::schema::{self, AspectKind, Comparison, Cost, Difference, OutcomeKind, Side, Verdict};

/// The fuel of a run while searching: most runs that need more are in an endless loop.
const SEARCH_FUEL: u64 = 300_000_000;
/// How many contexts may be seen to run dry before the search stops.
const DRY_RUNS: u32 = 12;
/// How many contexts have their constants varied.
const BASES: usize = 5;
const MAX_DIFFERENCES: usize = 12;
const SHRINK_STEPS: usize = 30;

/// What sets a difference apart from others: an aspect, how each side ended, and a changed line that it went through.
type Trait = ((AspectKind, String), [Option<String>; 2], Option<(usize, u32)>);

struct Search<'a> {
    pair: Pair<'a>,
    settings: &'a Settings,
    limits: Limits,
    changes: Changes,
    facts: [Facts; 2],
    outlines: [Outline; 2],
    tried: HashSet<Context>,
    /// Those in which the context did justice to both versions.
    meetings: Vec<Meeting>,
    dry_runs: u32,
    /// Whether a run has been given all the fuel allowed.
    was_patient: bool,
    is_noisy: bool,
}

/// `changes` are the lines that must run. A caller may leave out those that it has compared already.
pub fn diff(old: &Version, new: &Version, mut changes: Changes, settings: &Settings) -> Result<Comparison, Error> {
    for (lines, version) in changes.lines.iter_mut().zip([old, new]) {
        lines.retain(|line| version.program.statements.contains(line) && *line > version.snippet.offset());
    }
    let mut search = Search {
        pair: Pair::new(old, new),
        settings,
        limits: Limits {
            fuel: settings.limits.fuel.min(SEARCH_FUEL * new.sandbox.appetite),
            ..settings.limits.clone()
        },
        changes,
        facts: [old, new].map(|version| Facts::read(&version.text)),
        outlines: [old, new].map(|version| Outline::read(&version.text)),
        tried: HashSet::new(),
        meetings: Vec::new(),
        dry_runs: 0,
        was_patient: false,
        is_noisy: false,
    };
    if !search.changes.is_empty() {
        let [from_new, from_old] = [search.explore(1)?, search.explore(0)?];
        let share = settings.max_runs as usize / 2;
        search.try_each(in_turn(vec![from_new.into_iter(), from_old.into_iter()]), share)?;
        search.vary(share)?;
    }
    search.conclude()
}

impl Search<'_> {
    /// The contexts that one version's search reaches its changes in, and those on the boundaries there.
    fn explore(&mut self, side: usize) -> Result<Vec<Context>, Error> {
        let (own, other) = (self.pair.versions[side], self.pair.versions[1 - side]);
        let changed = self.sites(side);
        let wanted = changes::within_reach(&self.outlines[side], &own.text, &changed);
        let statements = own.program.statements.intersection(&wanted).copied().collect();
        let settings = Settings { max_runs: self.settings.max_runs / 2, ..self.settings.clone() };
        let focus = own.program.statements.iter().copied().filter(|&line| own.snippet.counts(line)).collect();
        let brief = Brief { focus: Some(focus), other_version: Some(other.text.clone()), ..Brief::default() };
        let mut rules = Rules::briefed(&settings, brief);
        let subject =
            Subject { sandbox: own.sandbox, program: &own.program, source: &own.text, statements: &statements };
        let (state, runs) = agents::explore(subject, &settings, &mut rules)?;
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
        let statements = &self.pair.versions[side].program.statements;
        let nearest =
            |line: &u32| statements.range(..=line).next_back().into_iter().chain(statements.range(line..).next());
        if own.is_empty() { other.iter().flat_map(nearest).copied().collect() } else { own.clone() }
    }

    fn vary(&mut self, count: usize) -> Result<(), Error> {
        let mut bases: Vec<&Meeting> = self.meetings.iter().collect();
        bases.sort_by_key(|it| {
            (it.traces.iter().all(|trace| !trace.failures.is_empty()), std::cmp::Reverse(it.traces[1].covered.len()))
        });
        bases.retain(|it| !self.through(it).is_empty());
        // First come those that bring a changed line, or a call, that those before them do not.
        let mut routes = HashSet::new();
        let (first, rest): (Vec<&Meeting>, Vec<&Meeting>) = bases.into_iter().partition(|it| {
            let callee = it.context.driver.lines().last().and_then(|line| line.split('(').next());
            routes.insert((self.through(it), callee))
        });
        let bases: Vec<Context> = first.into_iter().chain(rest).take(BASES).map(|it| it.context.clone()).collect();
        let constants = self.constants();
        let words = self.words();
        let is_used = |leaf: &Leaf| {
            leaf.path
                .split(|it: char| !it.is_alphanumeric() && it != '_')
                .any(|word| words.contains(word) || word == "sys")
        };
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
        let changed = self.pair.versions.iter().zip(&self.changes.lines).zip(&self.outlines).flat_map(
            |((version, lines), outline)| {
                let text: Vec<&str> = version.text.lines().collect();
                let spans = lines
                    .iter()
                    .filter_map(|line| Some(*line as usize - 1..outline.statements.get(line)?.last_line as usize));
                spans
                    .flat_map(|span| Outline::read(&text.get(span).unwrap_or_default().join("\n")).constants)
                    .collect::<Vec<_>>()
            },
        );
        let all: indexmap::IndexSet<Literal> =
            changed.chain(self.outlines.iter().flat_map(|it| it.constants.iter().cloned())).collect();
        all.into_iter().collect()
    }

    fn try_each(&mut self, contexts: impl Iterator<Item = Context>, count: usize) -> Result<(), Error> {
        let stop_at = self.tried.len() + count;
        for context in contexts {
            if self.tried.len() >= stop_at
                || self.dry_runs >= DRY_RUNS
                || self.settings.limits.cancellation.is_requested()
            {
                break;
            }
            if self.tried.insert(context.clone()) {
                let meeting = self.meet(&context)?;
                self.meetings.extend(meeting);
            }
        }
        Ok(())
    }

    /// `None` if the context says nothing about the change.
    fn meet(&mut self, context: &Context) -> Result<Option<Meeting>, Error> {
        let is_dry = |it: &Meeting| {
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
        if !self.is_fair(&meeting) {
            return Ok(None);
        }
        if !meeting.aspects.is_empty() && !is_dry(&meeting).contains(&true) {
            self.is_noisy |= self.pair.steady(&mut meeting, &limits)?;
        }
        Ok(Some(meeting))
    }

    /// Whether every failure is the code's own, and not for want of something in the context.
    fn is_fair(&self, meeting: &Meeting) -> bool {
        let made_up: Vec<String> = meeting.context.classes().iter().map(|class| format!("'{class}'")).collect();
        let is_ours = |side: usize, failure: &Failure| {
            let says = |text: &str| failure.message.contains(text);
            let is_missing = |name: &str| novelties::unresolved(&self.facts[side]).contains(name);
            let is_mistyped = matches!(failure.kind.as_str(), "TypeError" | "AttributeError");
            let is_about_stand_in =
                made_up.iter().any(|class| says(class)) || says("'function'") || says("<lambda>") || says(" Stub");
            // The old version says what the input may be. `None` is let through, since guarding against it is a change.
            let is_outside_domain = side == 0 && !says("NoneType");
            failure.phase == Phase::Prefix
                || failure.unsupported
                || failure.bases.iter().any(|base| base == "ImportError")
                || (failure.kind == "NameError"
                    && (failure.frames.is_empty() || failure.subject.as_deref().is_some_and(is_missing)))
                || (is_mistyped && (is_about_stand_in || is_outside_domain))
        };
        let accidents =
            |side: usize| meeting.traces[side].failures.iter().filter(|it| !it.deliberate).map(move |it| (side, it));
        let is_alike =
            || meeting.aspects.is_empty() && meeting.traces.iter().all(|trace| trace.ended_in != Phase::Prefix);
        is_alike() || !accidents(0).chain(accidents(1)).any(|(side, failure)| is_ours(side, failure))
    }

    /// The changed lines that a meeting went through, each with its side.
    fn through(&self, meeting: &Meeting) -> BTreeSet<(usize, u32)> {
        let reached =
            |side: usize| meeting.reached(side).into_iter().map(move |line| (side, self.outlines[side].start_of(line)));
        reached(0).chain(reached(1)).filter(|(side, line)| self.changes.lines[*side].contains(line)).collect()
    }

    fn traits(&self, meeting: &Meeting) -> BTreeSet<Trait> {
        let endings = meeting.traces.each_ref().map(|trace| trace.outcome.type_name.clone());
        // Once they end differently, all else follows from that.
        let count = if endings[0] == endings[1] { usize::MAX } else { 1 };
        let lines: Vec<_> = self.through(meeting).into_iter().map(Some).chain([None]).collect();
        let aspects = meeting
            .aspects
            .iter()
            .take(count)
            .map(|it| (it.kind, it.subject.split('(').next().unwrap_or_default().to_owned()));
        aspects
            .flat_map(|aspect| lines.iter().map(|line| (aspect.clone(), endings.clone(), *line)).collect::<Vec<_>>())
            .collect()
    }

    /// Takes out of the context whatever the difference does not need.
    fn shrink(&mut self, mut best: Meeting) -> Result<Meeting, Error> {
        let (original, wanted) = (best.context.clone(), self.traits(&best));
        let words = self.words();
        let words: BTreeSet<&str> = words.iter().map(String::as_str).collect();
        let mut parts = original.parts();
        parts.sort_by_key(|part| std::cmp::Reverse(part.bytes.len()));
        let (mut dropped, mut steps): (Vec<&Part>, _) = (Vec::new(), 0..SHRINK_STEPS);
        for part in &parts {
            if dropped.iter().any(|gone| gone.contains(part)) {
                continue;
            }
            if steps.next().is_none() || self.dry_runs >= DRY_RUNS || self.settings.limits.cancellation.is_requested() {
                break;
            }
            dropped.push(part);
            match self.meet(&original.without(&dropped).without_unused(&words).wrapped())? {
                Some(smaller) if self.traits(&smaller) == wanted => best = smaller,
                _ => _ = dropped.pop(),
            }
        }
        Ok(best)
    }

    fn conclude(mut self) -> Result<Comparison, Error> {
        let [old, new] = self.pair.versions;
        let meetings = std::mem::take(&mut self.meetings);
        let not_run = [0, 1].map(|side| {
            let ran: BTreeSet<u32> = meetings.iter().flat_map(|it| &it.traces[side].covered).copied().collect();
            &self.changes.lines[side] - &ran
        });
        let contexts: Vec<&Context> = self.tried.iter().collect();
        let undefined =
            if self.changes.is_empty() { Vec::new() } else { novelties::undefined([old, new], &self.facts, &contexts) };
        let compared = meetings.len() as u64;

        // A difference that goes through few changed lines says best which of them it comes from.
        let mut differing: Vec<Meeting> = meetings.into_iter().filter(|it| !it.aspects.is_empty()).collect();
        differing.sort_by_cached_key(|it| {
            (it.traces.iter().any(|trace| !trace.failures.is_empty()), self.through(it).len())
        });
        let (mut differences, mut seen) = (Vec::new(), BTreeSet::new());
        for meeting in differing {
            let traits = self.traits(&meeting);
            if !traits.is_subset(&seen) && differences.len() < MAX_DIFFERENCES {
                seen.extend(traits);
                let meeting = self.shrink(meeting)?;
                differences.push(self.difference(&meeting));
            }
        }

        let is_whole = not_run.iter().all(BTreeSet::is_empty) && undefined.is_empty() && !self.is_noisy;
        let verdict = match (differences.is_empty(), is_whole && !self.settings.limits.cancellation.is_requested()) {
            (false, _) => Verdict::Different,
            (true, true) => Verdict::NoDifferenceFound,
            (true, false) => Verdict::Inconclusive,
        };
        let [old, new] = [(old, 0), (new, 1)].map(|(version, side)| Side {
            id: version.id.to_owned(),
            source: version.snippet.source.clone(),
            notes: version.snippet.notes.clone(),
            changed: version.users_lines(&self.changes.lines[side]),
            not_run: version.users_lines(&not_run[side]),
        });
        let noise = "some of its behaviour depends on the time or on addresses in memory, and could not be compared";
        let notes = self.is_noisy.then(|| noise.to_owned()).into_iter().collect();
        let cost = Cost { runs: self.pair.runs, ..Cost::default() };
        Ok(Comparison { schema: schema::VERSION, verdict, old, new, differences, undefined, compared, notes, cost })
    }

    fn difference(&self, meeting: &Meeting) -> Difference {
        let through = self.through(meeting);
        let [old_lines, new_lines] = [0, 1].map(|side| {
            self.pair.versions[side].users_lines(&through.iter().filter(|it| it.0 == side).map(|it| it.1).collect())
        });
        let words = self.words();
        let words = words.iter().map(String::as_str).collect();
        let Context { prefix, driver } = meeting.context.clone();
        Difference {
            prefix,
            driver,
            stand_ins: meeting.context.stand_ins(&words),
            old_lines,
            new_lines,
            aspects: meeting.shown(),
        }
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
