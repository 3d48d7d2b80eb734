//! Builds a [`Trace`] on the host as the run goes, so that a trap loses nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexSet;

use super::calls::CallLog;
use super::effects::Effects;
use super::fs::Contents;
use super::protocol::{CounterHit, Event};
use super::{Program, figures};
use crate::limits::Limits;
use crate::schema::{Figure, Outcome, OutcomeKind, ThreadHazard};
use crate::trace::{
    Exploration, Failure, Frame, Invalid, Mark, Observation, Payload, Phase, Position, RecordedStep, Trace,
};

/// Layers of evaluated code that are kept from one run.
const MAX_PAYLOADS: usize = 64;
const MAX_PAYLOAD_BYTES: usize = 1 << 20;
/// These are kept even when there is no room for other reports, since a run without them passes for right.
const MAX_THREAD_HAZARDS: usize = 16;

/// How control came back from the interpreter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Returned,
    /// The process ended without unwinding, as by `os._exit`.
    Exited(i32),
    OutOfFuel,
    TimedOut,
    Crashed(String),
}

#[derive(Clone, Copy, Debug)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// What the counters of one statement have said.
#[derive(Clone, Copy, Default)]
struct Tally {
    covered: bool,
    /// Indexed by the outcome of its test.
    branches: [bool; 2],
    fuel: u64,
}

#[derive(Clone)]
struct Compiled {
    lines: Vec<u32>,
    code: Vec<u8>,
}

#[derive(Clone)]
pub struct Recorder {
    limits: Limits,
    lines: Arc<[u32]>,
    /// The number of the snippet's last line.
    end: u32,
    tallies: Vec<Tally>,
    /// Those that are no part of one of many calls.
    conditions: BTreeSet<Mark>,
    last_line: Option<u32>,
    /// The fuel used up to the last counter or change of phase, and in the end by the whole run.
    fuel: u64,
    phase: Phase,
    outcome: Option<Outcome>,
    failures: Vec<Failure>,
    raised: Vec<Failure>,
    effects: Effects,
    /// The number of the last effect, if it said that a file is about to be filled and none has been opened since.
    pub announced: Option<usize>,
    payloads: IndexSet<Payload>,
    /// What is left of [`Limits::trace_bytes`].
    room: usize,
    observations: Vec<Observation>,
    exploration: Exploration,
    absent_modules: BTreeSet<String>,
    thread_hazards: BTreeSet<ThreadHazard>,
    pub calls: CallLog,
    steps: Vec<RecordedStep>,
    variables: BTreeMap<String, String>,
    output: [Vec<u8>; 2],
    dropped_output: u64,
    compiled: Option<Result<Compiled, Invalid>>,
    /// The last that the guest gave.
    pub answer: Option<Vec<u8>>,
    figures: Vec<Figure>,
}

impl Recorder {
    pub fn new(lines: Arc<[u32]>, snippet: &str, limits: &Limits) -> Self {
        Self {
            limits: limits.clone(),
            tallies: vec![Tally::default(); lines.len()],
            conditions: BTreeSet::new(),
            lines,
            end: u32::try_from(snippet.lines().count()).unwrap_or(u32::MAX),
            last_line: None,
            fuel: 0,
            phase: Phase::Prefix,
            outcome: None,
            failures: Vec::new(),
            raised: Vec::new(),
            effects: Effects::default(),
            announced: None,
            payloads: IndexSet::new(),
            room: limits.trace_bytes,
            observations: Vec::new(),
            exploration: Exploration::default(),
            absent_modules: BTreeSet::new(),
            thread_hazards: BTreeSet::new(),
            calls: CallLog::default(),
            steps: Vec::new(),
            variables: BTreeMap::new(),
            output: Default::default(),
            dropped_output: 0,
            compiled: None,
            answer: None,
            figures: Vec::new(),
        }
    }

    pub fn count(&mut self, hit: &CounterHit, fuel: u64) {
        match *hit {
            CounterHit::Statement { number, branch } => self.cover(number, branch, fuel),
            CounterHit::Condition(mark) if mark.line > self.end => {}
            CounterHit::Condition(mark) if self.calls.is_under_way() => self.calls.mark(mark),
            CounterHit::Condition(mark) => _ = self.conditions.insert(mark),
        }
    }

    fn cover(&mut self, statement: usize, branch: Option<bool>, fuel: u64) {
        let Some(tally) = self.tallies.get_mut(statement) else { return };
        tally.covered = true;
        tally.fuel += fuel.saturating_sub(self.fuel);
        if let Some(branch) = branch {
            tally.branches[usize::from(branch)] = true;
        }
        let line = self.lines[statement];
        self.calls.mark(Mark { line, site: 0, way: branch });
        (self.fuel, self.last_line) = (fuel, Some(line));
    }

    pub fn print(&mut self, stream: Stream, bytes: &[u8]) {
        let output = &mut self.output[stream as usize];
        let kept = bytes.len().min(self.limits.output_bytes - output.len());
        output.extend(&bytes[..kept]);
        self.dropped_output += (bytes.len() - kept) as u64;
    }

    /// Takes in one write to the channel. Any code in the guest could have made it, so nonsense is ignored.
    pub fn event(&mut self, write: &[u8], fuel: u64) {
        let Some((event, attachment)) = Event::decode(write, self.limits.event_bytes) else { return };
        let lines = 1..=self.end;
        let size = write.len() + if matches!(event, Event::Called(_)) { self.calls.pending_bytes() } else { 0 };
        let mut afford = || self.room.checked_sub(size).map(|left| self.room = left).is_some();
        match event {
            Event::Began(phase) => (self.phase, self.fuel) = (phase, fuel),
            Event::Failed(failure) => self.fail(*failure),
            Event::Raised(error) if afford() => self.raised.push(self.within_the_snippet(*error)),
            Event::Exited { status, line } => {
                let line = line.filter(|line| lines.contains(line));
                self.outcome.get_or_insert(Outcome { status: Some(status), line, ..OutcomeKind::Exited.into() });
            }
            Event::Effect(mut reported) => {
                // Code that passes itself off as the snippet can be on any line, and its effects still count.
                reported.line = reported.line.min(self.end).max(1);
                let writes = reported.fills_a_file();
                self.announced = self.effects.add(reported, &self.limits, afford).filter(|_| writes);
            }
            Event::Payload { line }
                if lines.contains(&line)
                    && self.payloads.len() < MAX_PAYLOADS
                    && attachment.len() <= MAX_PAYLOAD_BYTES =>
            {
                let payload = Payload { line, source: String::from_utf8_lossy(attachment).into_owned() };
                if !self.payloads.contains(&payload) && afford() {
                    self.payloads.insert(payload);
                }
            }
            Event::Observed(seen) if self.observations.len() < self.limits.effects && afford() => {
                self.observations.push(seen);
            }
            Event::Explored(news) if afford() => self.exploration.extend(news),
            Event::StoodIn(module) if afford() => _ = self.absent_modules.insert(module),
            Event::ThreadHazard(ThreadHazard { line, kind }) if self.thread_hazards.len() < MAX_THREAD_HAZARDS => {
                self.thread_hazards.insert(ThreadHazard { line: line.filter(|line| lines.contains(line)), kind });
            }
            Event::Calling {} => self.calls.begin(),
            Event::Called(report) if afford() => self.calls.end(*report),
            Event::Step(recorded) if lines.contains(&recorded.step.line) && afford() => self.steps.push(recorded),
            Event::Left { name, value } if afford() => _ = self.variables.insert(name, value),
            Event::Compiled { lines } if afford() => {
                self.compiled = Some(Ok(Compiled { lines, code: attachment.to_vec() }));
            }
            Event::Invalid(invalid) => self.compiled = Some(Err(invalid)),
            Event::Answered {} if afford() => self.answer = Some(attachment.to_vec()),
            Event::Figure { name } if self.figures.len() < figures::MOST && afford() => {
                self.figures.extend(figures::read(name, attachment));
            }
            Event::Payload { .. }
            | Event::Answered {}
            | Event::Figure { .. }
            | Event::Raised(_)
            | Event::Observed(_)
            | Event::Explored(_)
            | Event::StoodIn(_)
            | Event::ThreadHazard(_)
            | Event::Called(_)
            | Event::Step(_)
            | Event::Left { .. }
            | Event::Compiled { .. } => {}
        }
    }

    pub fn add_contents(&mut self, written: impl IntoIterator<Item = (usize, Contents)>) {
        written.into_iter().for_each(|(effect, contents)| self.effects.set_contents(effect, contents));
    }

    fn within_the_snippet(&self, mut failure: Failure) -> Failure {
        failure.frames.retain(|frame| match *frame {
            Frame::Snippet(Position { line, end_line, .. }) => 1 <= line && line <= end_line && end_line <= self.end,
            _ => true,
        });
        failure
    }

    fn fail(&mut self, failure: Failure) {
        if self.failures.last().is_some_and(|last| last.phase >= failure.phase) {
            return;
        }
        let failure = self.within_the_snippet(failure);
        self.outcome.get_or_insert_with(|| Outcome {
            type_name: Some(failure.kind.clone()),
            message: Some(failure.message.clone()),
            line: failure.position().map(|at| at.line),
            ..OutcomeKind::Raised.into()
        });
        self.failures.push(failure);
    }

    pub fn has_timed_out(&self) -> bool {
        self.outcome.as_ref().is_some_and(|outcome| outcome.kind == OutcomeKind::TimedOut)
    }

    pub fn end(&mut self, ending: Ending, fuel: u64) {
        self.fuel = fuel;
        self.outcome = match ending {
            Ending::Returned => self.outcome.take(),
            Ending::Exited(status) => {
                self.outcome.take().or(Some(Outcome { status: Some(status), ..OutcomeKind::Exited.into() }))
            }
            Ending::OutOfFuel => Some(OutcomeKind::OutOfFuel.into()),
            Ending::TimedOut => Some(OutcomeKind::TimedOut.into()),
            Ending::Crashed(cause) => Some(Outcome { message: Some(cause), ..OutcomeKind::Crashed.into() }),
        };
    }

    /// In its output and reports, near enough.
    pub fn bytes(&self) -> usize {
        let failed = self.failures.iter().map(|failure| failure.message.len());
        self.output.iter().map(Vec::len).chain(failed).sum::<usize>() + (self.limits.trace_bytes - self.room)
    }

    pub fn into_program(self, source: &str) -> Result<Program, Invalid> {
        // Only the source can have stopped the compiler, by running it into a limit.
        let too_complex = || Invalid { message: "too large or too deeply nested".to_owned(), line: None, column: None };
        let Compiled { lines, code } = self.compiled.ok_or_else(too_complex)??;
        Ok(Program::new(source, lines, code))
    }

    pub fn into_trace(self) -> Trace {
        let mut missed = BTreeSet::new();
        let mut branches = BTreeSet::new();
        let mut line_fuel = BTreeMap::new();
        for (&line, tally) in self.lines.iter().zip(&self.tallies) {
            if tally.covered {
                *line_fuel.entry(line).or_default() += tally.fuel;
            } else {
                missed.insert(line);
            }
            branches.extend(
                [false, true].into_iter().filter(|&way| tally.branches[usize::from(way)]).map(|way| (line, way)),
            );
        }
        let [stdout, stderr] = self.output.each_ref().map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        Trace {
            bytes: self.bytes(),
            covered: line_fuel.keys().copied().filter(|line| !missed.contains(line)).collect(),
            branches,
            conditions: self.conditions,
            line_fuel,
            last_line: self.last_line,
            fuel: self.fuel,
            outcome: self.outcome.unwrap_or_else(|| OutcomeKind::Finished.into()),
            ended_in: self.phase,
            failures: self.failures,
            raised: self.raised,
            stdout,
            stderr,
            dropped_output: self.dropped_output,
            dropped_effects: self.effects.overflowed,
            effects: self.effects.finish(),
            payloads: self.payloads.into_iter().collect(),
            observations: self.observations,
            exploration: self.exploration,
            absent_modules: self.absent_modules,
            thread_hazards: self.thread_hazards,
            calls: self.calls.reports,
            steps: self.steps,
            variables: self.variables,
            figures: self.figures,
        }
    }
}
