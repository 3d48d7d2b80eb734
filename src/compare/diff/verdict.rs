//! From all the contexts that were tried to a small one for each distinct difference, and a verdict.

use std::collections::BTreeSet;

use super::Search;
use crate::agents::Error;
use crate::compare::pair::PairedRun;
use crate::compare::undefined_names;
use crate::context::{Context, Part};
use crate::schema::{self, AspectKind, Comparison, Cost, Difference, Side, Verdict};

const MAX_DIFFERENCES: usize = 12;
const SHRINK_STEPS: usize = 30;

/// What sets a difference apart from others: an aspect, how each side ended, and a changed line that it went through.
pub type Trait = ((AspectKind, String), [Option<String>; 2], Option<(usize, u32)>);

impl Search<'_> {
    pub(super) fn traits(&self, meeting: &PairedRun) -> BTreeSet<Trait> {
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
    fn shrink(&mut self, mut best: PairedRun) -> Result<PairedRun, Error> {
        let (original, wanted) = (best.context.clone(), self.traits(&best));
        let words = self.words();
        let words: BTreeSet<&str> = words.iter().map(String::as_str).collect();
        let mut parts = original.parts();
        parts.sort_by_key(|part| std::cmp::Reverse(part.size));
        let (mut dropped, mut steps): (Vec<&Part>, _) = (Vec::new(), 0..SHRINK_STEPS);
        for part in &parts {
            if dropped.iter().any(|gone| gone.contains(part)) {
                continue;
            }
            if steps.next().is_none() || self.must_stop() {
                break;
            }
            dropped.push(part);
            match self.meet(&original.without(&dropped).without_unused(&words))? {
                Some(smaller) if self.traits(&smaller) == wanted => best = smaller,
                _ => _ = dropped.pop(),
            }
        }
        Ok(best)
    }

    pub(super) fn conclude(mut self) -> Result<Comparison, Error> {
        let [old, new] = self.pair.versions;
        let (not_run, has_run_all) = (self.not_run(), self.has_run_all());
        let meetings = std::mem::take(&mut self.meetings);
        let contexts: Vec<&Context> = self.tried.iter().collect();
        let undefined = if self.changes.is_empty() {
            Vec::new()
        } else {
            undefined_names::undefined([old, new], &self.facts, &contexts)
        };
        let compared = meetings.len() as u64;

        // A difference that goes through few changed lines says best which of them it comes from.
        let mut differing: Vec<PairedRun> = meetings.into_iter().filter(|it| !it.aspects.is_empty()).collect();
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

        let is_whole = has_run_all && undefined.is_empty() && !self.is_noisy;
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

    fn difference(&self, meeting: &PairedRun) -> Difference {
        let through = self.through(meeting);
        let [old_lines, new_lines] = [0, 1].map(|side| {
            self.pair.versions[side].users_lines(&through.iter().filter(|it| it.0 == side).map(|it| it.1).collect())
        });
        let words = self.words();
        let words = words.iter().map(String::as_str).collect();
        Difference {
            prefix: meeting.context.prefix().to_owned(),
            driver: meeting.context.driver().to_owned(),
            stand_ins: meeting.context.stand_ins(&words),
            old_lines,
            new_lines,
            aspects: meeting.shown(),
        }
    }
}
