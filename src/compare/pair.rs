//! Runs both versions in one context.

use std::collections::BTreeSet;

use super::behaviour::Behaviour;
use super::{Version, variables};
use crate::context::{Context, WatchedVariable};
use crate::limits::Limits;
use crate::schema::{Aspect, AspectKind};
use crate::search::{Mode, RunError};
use crate::trace::Trace;

/// Moves every later address and the clock, and nothing else.
const DISTURBANCE: &str =
    "\n__spare__ = [bytes(size % 97) for size in range(3001)] + [type('_', (), {})() for _ in range(7)]\n";

pub struct Pair<'a> {
    pub versions: [&'a Version<'a>; 2],
    variables: [Vec<WatchedVariable>; 2],
    pub runs: u64,
}

/// What the two versions did in one context.
pub struct PairedRun {
    pub context: Context,
    pub traces: [Trace; 2],
    pub aspects: Vec<Aspect>,
}

impl<'a> Pair<'a> {
    pub fn new(old: &'a Version, new: &'a Version) -> Self {
        let paired = variables::paired(old.subject.source, new.subject.source);
        let variables = [0, 1].map(|side| {
            paired.iter().map(|names| WatchedVariable { label: names[0].clone(), name: names[side].clone() }).collect()
        });
        Self { versions: [old, new], variables, runs: 0 }
    }

    fn watch(&mut self, side: usize, context: &Context, after: &str, limits: &Limits) -> Result<Trace, RunError> {
        let (version, watched) = (self.versions[side], context.watched(&self.variables[side]));
        self.runs += 1;
        version.subject.runner.run(&(watched.prefix().to_owned() + after), watched.driver(), Mode::Watch, limits)
    }

    pub fn meet(&mut self, context: &Context, limits: &Limits) -> Result<PairedRun, RunError> {
        let traces = [self.watch(0, context, "", limits)?, self.watch(1, context, "", limits)?];
        let aspects = Behaviour::of(&traces[0]).against(&Behaviour::of(&traces[1]));
        Ok(PairedRun { context: context.clone(), traces, aspects })
    }

    /// Drops the aspects in which the old version differs even from itself, as a time or an `id` does. Says if any did.
    pub fn steady(&mut self, meeting: &mut PairedRun, limits: &Limits) -> Result<bool, RunError> {
        let control = self.watch(0, &meeting.context, DISTURBANCE, limits)?;
        let noise = Behaviour::of(&meeting.traces[0]).against(&Behaviour::of(&control));
        let before = meeting.aspects.len();
        meeting
            .aspects
            .retain(|aspect| !noise.iter().any(|it| (it.kind, &it.subject) == (aspect.kind, &aspect.subject)));
        Ok(meeting.aspects.len() < before)
    }
}

impl PairedRun {
    /// The statements that a side completed, or failed in.
    pub fn reached(&self, side: usize) -> BTreeSet<u32> {
        let trace = &self.traces[side];
        trace
            .covered
            .iter()
            .copied()
            .chain(trace.failures.iter().flat_map(|it| &it.frames).map(|frame| frame.line))
            .collect()
    }

    /// The aspects for a person to read: an exception has its message again.
    pub fn shown(&self) -> Vec<Aspect> {
        let mut aspects = self.aspects.clone();
        for aspect in aspects.iter_mut().filter(|aspect| aspect.kind == AspectKind::Exception) {
            for (value, trace) in [&mut aspect.old, &mut aspect.new].into_iter().zip(&self.traces) {
                let failure =
                    trace.failures.iter().find(|it| Some(&it.kind) == value.as_ref() && !it.message.is_empty());
                failure.into_iter().for_each(|it| *value = Some(format!("{}: {}", it.kind, it.message)));
            }
        }
        aspects
    }
}
