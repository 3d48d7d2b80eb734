//! The environment and refinement agents' search: which plan to change next, and which results to build on.
//!
//! Each plan that got somewhere new is an arm of a bandit with its own queue of moves, and Thompson sampling chooses
//! among the arms. When they gain no more, calls are drawn from declared types, and only then are the moves made that
//! put a stand-in for a real value. Once nothing more can be gained in all, the best plan alone is widened.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::rc::Rc;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::{Beta, Distribution};

use super::aims::Aims;
use super::drawn_calls::DrawnCalls;
use super::initial::initial_plan;
use super::moves::{self, Aim, Change, Move, interleave};
use super::plan_run::PlanRun;
use super::solve::Observed;
use crate::agents::{Action, Feedback, Turn};
use crate::analysis::{AnalysisOptions, EntryPointId, Facts, PlaceId};
use crate::context::Context;
use crate::python::Literal;
use crate::schema::{OutcomeKind, Stage};
use crate::search::{Referee, SearchState, Settings, Trial, TrialId};
use crate::trace::{Failure, Observation, Phase};
use crate::values::plan::{Plan, Trust};
use crate::values::{self, Built, Kind};

/// How many moves may go to one aim without a gain.
const PATIENCE: u32 = 14;
const REPAIR_PATIENCE: u32 = 45;
/// How many runs may go to seeing why one line fails, where its failure is caught.
const EXPLANATIONS: u32 = 3;
/// After so many runs in a row without a gain, the last resorts are tried though other moves are left.
const BARREN_RUNS: u32 = 40;
/// Those too are given up when so large a part of the budget has gone by without one.
const BARREN_SHARE: u32 = 6;
const WIDENING_RUNS: u32 = 30;

/// The wins and losses that an arm starts with. Its chance of a gain is drawn from the beta distribution with those.
mod prior {
    /// The wins of a first plan, or of one that gained a line or a branch.
    pub const WINS: f64 = 3.0;
    /// Those of one that only moved a failure, before they are scaled down by its [`stall`](super::stall).
    pub const WINS_WITHOUT_GAIN: f64 = 2.0;
    pub const LOSSES: f64 = 1.0;
}

/// What a move that gains nothing adds to an arm's stall, by what it did achieve.
mod stall {
    /// A repair let more lines run, though other plans had covered them.
    pub const FURTHER: u32 = 0;
    /// A repair moved the failure, or a new call was made.
    pub const MOVED: u32 = 1;
    /// The branch or clause that it aimed at was taken.
    pub const AIM_REACHED: u32 = 2;
    /// The move may be right, with a failure now in its way.
    pub const NEW_FAILURE: u32 = 3;
    /// A repair changed only the message.
    pub const NEW_MESSAGE: u32 = 4;
    /// An arm with more than this is dropped.
    pub const MAX: u32 = 6;
}

struct Arm {
    plan: Plan,
    trial: TrialId,
    kinds: HashMap<PlaceId, Kind>,
    /// `None` until it is probed.
    observed: Option<Observed>,
    /// `None` until it is explained.
    caught: Option<Vec<Failure>>,
    /// `None` until it is first chosen.
    moves: Option<VecDeque<Move>>,
    /// The moves that wait until they are all that is left.
    last_resorts: Vec<Move>,
    wins: f64,
    losses: f64,
    stall: u32,
}

impl Arm {
    fn run<'s>(&'s self, state: &'s SearchState, unobserved: &'s Observed) -> PlanRun<'s> {
        let observed = self.observed.as_ref().unwrap_or(unobserved);
        let caught = self.caught.as_deref();
        PlanRun { state, plan: &self.plan, trial: &state[self.trial], kinds: &self.kinds, observed, caught }
    }
}

/// What the last action was for.
enum Pending {
    Run { plan: Plan, kinds: HashMap<PlaceId, Kind>, made_by: Option<(usize, Aim)>, branches_before: usize },
    Probe { arm: usize, aim: Aim },
    Explain { arm: usize },
    DrawnCalls,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Environment,
    Explore,
    Draw,
    /// As in exploring, and with the last resorts. Widening does without them, since it gains no line.
    Pretend,
    Widen {
        runs_left: u32,
    },
}

pub struct Explorer {
    mode: Option<Mode>,
    arms: Vec<Arm>,
    drawn_calls: Option<DrawnCalls>,
    pending: Option<Pending>,
    written: HashSet<Context>,
    failed_tries: HashMap<Aim, u32>,
    /// The runs since the last gain.
    barren_runs: u32,
    max_barren_runs: u32,
    /// Some moves have the snippet read again, which can take far longer than a run.
    pub expressions_reread: usize,
    may_drive: bool,
    /// Whether a first plan was refused. All that follow from it would be too, so what is at fault is then left out.
    omits_breaches: bool,
    options: Rc<AnalysisOptions>,
    pub trust: Trust,
    pub aims: Aims,
    seed: u64,
    random: Xoshiro256PlusPlus,
}

impl Explorer {
    pub fn new(settings: &Settings, options: AnalysisOptions) -> Self {
        let (arms, written, failed_tries) = Default::default();
        let random = Xoshiro256PlusPlus::seed_from_u64(settings.seed);
        Self {
            mode: None,
            arms,
            drawn_calls: None,
            pending: None,
            written,
            failed_tries,
            barren_runs: 0,
            max_barren_runs: (settings.max_runs / BARREN_SHARE).max(2 * BARREN_RUNS),
            expressions_reread: 0,
            may_drive: settings.driver,
            omits_breaches: false,
            options: Rc::new(options),
            trust: Trust::Always,
            aims: Aims::default(),
            seed: settings.seed,
            random,
        }
    }

    /// The plans that got somewhere, best first.
    pub fn plan_runs<'s>(&'s self, state: &'s SearchState, unobserved: &'s Observed) -> Vec<PlanRun<'s>> {
        let mut plan_runs: Vec<PlanRun> = self.arms.iter().map(|arm| arm.run(state, unobserved)).collect();
        plan_runs.sort_by_key(|run| std::cmp::Reverse(run.trial.merit()));
        plan_runs
    }

    pub fn next(&mut self, stage: Stage, state: &SearchState, last: Option<&Turn>) -> Option<Action> {
        match (self.pending.take(), last) {
            (Some(Pending::Run { plan, made_by: None, .. }), Some(Turn { feedback: Feedback::Refused(_), .. }))
                if !self.omits_breaches =>
            {
                self.omits_breaches = true;
                return self.write(plan, None, state);
            }
            (Some(pending), Some(turn)) => self.learn(pending, turn, state),
            _ => {}
        }
        let blank = || {
            let installed = if self.trust == Trust::Never { Default::default() } else { state.installed.clone() };
            Plan {
                trust: self.trust,
                ..Plan::new(Rc::new(Facts::read_with_options(state.source, installed, Rc::clone(&self.options))))
            }
        };
        let opening = match (self.mode, stage) {
            (None, Stage::Environment) => Some((Mode::Environment, blank())),
            (None | Some(Mode::Environment), Stage::Refinement) => {
                let world = self.best_arm(state).map(|arm| self.arms[arm].plan.clone());
                Some((Mode::Explore, initial_plan(&world.unwrap_or_else(blank))))
            }
            _ => None,
        };
        if let Some((mode, plan)) = opening {
            (self.mode, self.arms, self.failed_tries) = (Some(mode), Vec::new(), HashMap::new());
            self.written.clear();
            return self.write(plan, None, state);
        }
        loop {
            if self.mode == Some(Mode::Explore) && self.barren_runs >= BARREN_RUNS {
                self.start_drawing(state);
            }
            if self.mode == Some(Mode::Pretend) && self.barren_runs >= self.max_barren_runs {
                self.start_widening();
            }
            let wanted = self.wanted(state);
            if self.mode == Some(Mode::Draw) {
                match self.drawn_calls.as_mut().and_then(|calls| calls.next(state)) {
                    Some(action) => {
                        self.pending = Some(Pending::DrawnCalls);
                        return Some(action);
                    }
                    None => self.start_pretending(),
                }
            }
            match (self.choose_arm(state, &wanted), self.mode?) {
                (Some(arm), _) if let Some(action) = self.pull(arm, state, &wanted) => return Some(action),
                (Some(_), _) => {}
                (None, Mode::Explore) => self.start_drawing(state),
                (None, Mode::Pretend) => self.start_widening(),
                (None, _) => return None,
            }
        }
    }

    fn start_drawing(&mut self, state: &SearchState) {
        self.mode = Some(Mode::Draw);
        let best =
            self.best_arm(state).filter(|_| self.may_drive && self.trust == Trust::Always).map(|arm| &self.arms[arm]);
        self.drawn_calls = best.and_then(|arm| DrawnCalls::new(&arm.plan, &state[arm.trial], state, self.seed));
    }

    fn start_pretending(&mut self) {
        self.mode = Some(Mode::Pretend);
        for arm in &mut self.arms {
            for waiting in arm.last_resorts.drain(..).rev() {
                self.failed_tries.remove(&waiting.aim);
                arm.moves.get_or_insert_default().push_front(waiting);
            }
        }
    }

    fn start_widening(&mut self) {
        self.mode = Some(Mode::Widen { runs_left: WIDENING_RUNS });
        self.failed_tries.clear();
        self.arms.iter_mut().for_each(|arm| arm.moves = None);
    }

    fn best_arm(&self, state: &SearchState) -> Option<usize> {
        let rank = |&arm: &usize| {
            (state[self.arms[arm].trial].merit(), self.mode == Some(Mode::Environment) && arm + 1 == self.arms.len())
        };
        (0..self.arms.len()).rev().max_by_key(rank)
    }

    fn wanted(&self, state: &SearchState) -> BTreeSet<u32> {
        match (self.mode, self.best_arm(state)) {
            (Some(Mode::Widen { runs_left: 0 }), _) => BTreeSet::new(),
            (Some(Mode::Widen { .. }), Some(best)) => {
                // What no plan could reach is not worth another try.
                let missing = state.missing_from(&state[self.arms[best].trial].trace.covered);
                missing.intersection(&state.covered).copied().collect()
            }
            _ => state.uncovered(),
        }
    }

    fn choose_arm(&mut self, state: &SearchState, wanted: &BTreeSet<u32>) -> Option<usize> {
        let is_open = |arm: &Arm| !wanted.is_empty() && arm.moves.as_ref().is_none_or(|moves| !moves.is_empty());
        if matches!(self.mode, Some(Mode::Widen { .. })) {
            return self.best_arm(state).filter(|&arm| is_open(&self.arms[arm]));
        }
        let open = self.arms.iter().enumerate().filter(|(_, arm)| is_open(arm));
        let drawn = open
            .map(|(index, arm)| (index, Beta::new(arm.wins, arm.losses).map_or(0.0, |it| it.sample(&mut self.random))));
        drawn.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
    }

    fn moves_of(&self, arm: &Arm, state: &SearchState, wanted: &BTreeSet<u32>) -> VecDeque<Move> {
        let unobserved = Observed::new();
        let run = arm.run(state, &unobserved);
        if self.mode == Some(Mode::Environment) {
            return run.repairs(Stage::Environment).into();
        }
        let mut repairs = run.repairs(Stage::Refinement);
        let later = repairs.split_off(repairs.len().min(4));
        let is_direct = |group: &Vec<Move>| group.iter().all(|it| self.aims.lie_within(it.aim, state));
        let (mut groups, aside): (Vec<_>, Vec<_>) = run.steering(wanted).into_iter().partition(is_direct);
        groups.insert(0, later);
        repairs.extend([groups, aside].into_iter().flat_map(interleave));
        let may_call = |entry_point: EntryPointId| {
            arm.plan.runs(Some(entry_point))
                || arm.plan.facts.entry_points.get(entry_point).is_some_and(|it| it.is_offered)
        };
        repairs.retain(|it| it.entry_point.is_none_or(|entry_point| self.may_drive && may_call(entry_point)));
        repairs.into()
    }

    /// Makes the arm's next move, if that is still worth making and leads to a new context.
    fn pull(&mut self, index: usize, state: &SearchState, wanted: &BTreeSet<u32>) -> Option<Action> {
        if self.arms[index].moves.is_none() {
            self.arms[index].moves = Some(self.moves_of(&self.arms[index], state, wanted));
        }
        let next = self.arms[index].moves.as_mut()?.pop_front()?;
        let unobserved = Observed::new();
        if self.mode != Some(Mode::Pretend) && self.arms[index].run(state, &unobserved).is_last_resort(&next) {
            self.arms[index].last_resorts.push(next);
            return None;
        }
        let (arm, Move { aim, change, entry_point }) = (&self.arms[index], next);
        let is_needless = |call| self.arms.iter().any(|arm| arm.run(state, &unobserved).makes_needless(call));
        if !self.is_worthwhile(aim, arm, state, wanted) || entry_point.is_some_and(is_needless) {
            return None;
        }
        if change == Change::Probe {
            let context = arm.observed.is_none().then(|| values::build_probe(&arm.plan, &state.outline.variables))?;
            self.pending = Some(Pending::Probe { arm: index, aim });
            return Some(Action::Probe(context));
        }
        if change == Change::Explain {
            *self.failed_tries.entry(aim).or_default() += 1;
            self.pending = Some(Pending::Explain { arm: index });
            return Some(Action::Explain(arm.trial));
        }
        // A call after one that ended the driver would never be made.
        let trace = &state[arm.trial].trace;
        let first =
            trace.failures.iter().any(|it| it.phase == Phase::Driver) || trace.outcome.kind != OutcomeKind::Finished;
        let plan = change.apply(&arm.plan, state.source).calling(entry_point, first);
        if matches!(change, Change::Distrust(_) | Change::PatchToRaise(..)) {
            self.expressions_reread += plan.facts.expressions_read;
        }
        self.write(plan, Some((index, aim)), state)
    }

    fn is_worthwhile(&self, aim: Aim, arm: &Arm, state: &SearchState, wanted: &BTreeSet<u32>) -> bool {
        let tries = self.failed_tries.get(&aim).copied().unwrap_or(0);
        let outline = &state.outline;
        let end_of = |line| outline.end_of(line);
        let wants = |from: u32, to: u32| wanted.range(from..=to).next().is_some();
        match aim {
            Aim::Repair(line) => {
                let callers = state[arm.trial]
                    .trace
                    .failures
                    .iter()
                    .flat_map(Failure::positions)
                    .map(|at| outline.start_of(at.line));
                let earliest = callers.chain([line]).flat_map(|line| outline.enclosing(line).chain([line])).min();
                tries < REPAIR_PATIENCE && wants(earliest.unwrap_or(line), u32::MAX)
            }
            Aim::Explain(line) => tries < EXPLANATIONS && wanted.contains(&line),
            Aim::Branch(line, false) if outline.is_only_way_to(line, wanted) => false,
            Aim::Branch(line, way) if !state.branches.contains(&(line, way)) => tries < PATIENCE,
            // Taken before, yet it may be the way to what is left: into its block, or past a block that ends the run.
            Aim::Branch(line, _) => {
                let stops_here = state[arm.trial].trace.covered.range(end_of(line) + 1..).next().is_none();
                tries < PATIENCE / 2 && wants(line, if stops_here { u32::MAX } else { end_of(line) })
            }
            Aim::Clause(line) => tries < PATIENCE && (wants(line, end_of(line)) || !state.covered.contains(&line)),
            Aim::Enter(entry_point) => {
                tries < 2
                    && arm
                        .plan
                        .facts
                        .entry_points
                        .get(entry_point)
                        .is_some_and(|it| wants(*it.lines.start(), *it.lines.end()))
            }
        }
    }

    fn write(&mut self, plan: Plan, made_by: Option<(usize, Aim)>, state: &SearchState) -> Option<Action> {
        let Built { mut context, kinds } = values::build(&plan, &state.outline.variables);
        if self.omits_breaches {
            context = Referee::new(state.source).without_breaches(&context);
        }
        if !self.written.insert(context.clone()) {
            return None;
        }
        if let Some(Mode::Widen { runs_left }) = &mut self.mode {
            *runs_left = runs_left.saturating_sub(1);
        }
        self.pending = Some(Pending::Run { plan, kinds, made_by, branches_before: state.branches.len() });
        Some(Action::Write(context))
    }

    fn learn(&mut self, pending: Pending, turn: &Turn, state: &SearchState) {
        match (pending, &turn.feedback) {
            (Pending::Run { plan, kinds, made_by, branches_before }, &Feedback::Ran(trial)) => {
                let mut child = Arm {
                    plan,
                    trial,
                    kinds,
                    observed: None,
                    caught: None,
                    moves: None,
                    last_resorts: Vec::new(),
                    wins: prior::WINS,
                    losses: prior::LOSSES,
                    stall: 0,
                };
                let gained = turn.gained > 0 || state.branches.len() > branches_before;
                self.barren_runs = if gained { 0 } else { self.barren_runs + 1 };
                if made_by.is_none_or(|(parent, aim)| self.score_move(parent, aim, gained, &mut child, state)) {
                    self.arms.push(child);
                }
            }
            (Pending::Probe { arm, aim }, Feedback::Probed(observations)) => {
                self.learn_from_probe(arm, aim, observations, state)
            }
            (Pending::Explain { arm }, Feedback::Explained(caught)) => {
                (self.arms[arm].caught, self.arms[arm].moves) = (Some(caught.clone()), None);
            }
            (Pending::DrawnCalls, Feedback::Screened(reports)) if let Some(calls) = &mut self.drawn_calls => {
                calls.learn(reports)
            }
            _ => {}
        }
    }

    /// Scores a move, and says whether its result is worth building on.
    fn score_move(&mut self, parent: usize, aim: Aim, gained: bool, child: &mut Arm, state: &SearchState) -> bool {
        let parent = &mut self.arms[parent];
        let (before, after) = (&state[parent.trial], &state[child.trial]);
        let further = after.trace.covered.len() > before.trace.covered.len();
        let tries = self.failed_tries.entry(aim).or_default();
        if gained || (further && matches!(self.mode, Some(Mode::Widen { .. }))) {
            (parent.wins, *tries) = (parent.wins + 1.0, 0);
            return true;
        }
        (parent.losses, *tries) = (parent.losses + 1.0, *tries + 1);
        let place = |trial: &Trial| {
            trial.accident().map(|it| {
                (it.position().map(|at| (at.line, at.column, at.end_column)), it.kind.clone(), it.subject.clone())
            })
        };
        let message = |trial: &Trial| trial.accident().map(|failure| failure.message.clone());
        let no_worse = after.trace.covered.is_superset(&before.trace.covered);
        let setback = match aim {
            Aim::Repair(_) if further => stall::FURTHER,
            Aim::Repair(_) if no_worse && place(after) != place(before) => stall::MOVED,
            Aim::Repair(_) if no_worse && message(after) != message(before) => stall::NEW_MESSAGE,
            Aim::Branch(line, way) if after.trace.branches.contains(&(line, way)) => stall::AIM_REACHED,
            Aim::Clause(line) if after.trace.covered.contains(&line) => stall::AIM_REACHED,
            Aim::Branch(..) | Aim::Clause(_) if after.accident().is_some() && place(after) != place(before) => {
                stall::NEW_FAILURE
            }
            Aim::Enter(_) => stall::MOVED,
            _ => return false,
        };
        (child.stall, child.wins) = (parent.stall + setback, prior::WINS_WITHOUT_GAIN / f64::from(1 + setback).sqrt());
        child.stall <= stall::MAX
    }

    /// After a probe, the arm first tries what its placeholders were asked for, and solves with what was compared.
    fn learn_from_probe(&mut self, index: usize, aim: Aim, observations: &[Observation], state: &SearchState) {
        let mut observed = Observed::new();
        for observation in observations {
            if let Observation::Compared { at, side: side @ (0 | 1), value } = observation {
                observed.entry(at.span()).or_default()[*side] = Literal::parse(value);
            }
        }
        let arm = &mut self.arms[index];
        arm.observed = Some(observed);
        arm.plan = moves::with_observations(&arm.plan, observations);
        let mut moves = self.moves_of(&self.arms[index], state, &self.wanted(state));
        moves.make_contiguous().sort_by_key(|it| it.aim != aim);
        moves.push_front(Move { aim, change: Change::NONE, entry_point: None });
        self.arms[index].moves = Some(moves);
    }
}
