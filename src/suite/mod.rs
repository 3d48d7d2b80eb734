//! Finds the tests of one module: calls that between them go each way that its code can, with what each one does.
//!
//! The module is imported by its own name, as a test would import it. Each test is a trial whose driver ends with the
//! call that it is about.

mod objective;
mod steadiness;

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::time::Duration;

use indexmap::IndexMap;

use crate::agents::{self, Agents, Policy};
use crate::analysis::Facts;
use crate::analysis::declarations::{ClassKind, Function};
use crate::context::{Context, Item, Section};
use crate::rules::{Proposal, Sampler, Sampling};
use crate::schema::{Cost, Effect, EffectKind, Omission, Stop};
use crate::search::{Budget, Fuel, RunError, Runner, Settings, Subject, TrialId, TrialRunner, Vocabulary};
use crate::trace::{Account, CallEnding, CallReport, Raised, Trace};
use crate::types::Type;
use crate::values::draw::Callee;
use objective::Behaviours;

/// The names that a test has a use for.
const RESERVED: [&str; 7] = ["capsys", "expected", "monkeypatch", "pytest", "request", "result", "tmp_path"];
/// One more batch of calls may find nothing for each so many runs that the user allows.
const RUNS_PER_BARREN_BATCH: u32 = 150;

/// A call that sleeps for longer is no test.
const MAX_WAIT: Duration = Duration::from_secs(1);
/// How many runs may go to shrinking one test.
const SHRINK: u64 = 8;

pub struct Suite {
    pub facts: Rc<Facts>,
    /// By function, and for each the plainest first.
    pub tests: Vec<Test>,
    pub crashes: Vec<Crash>,
    pub left_out: Vec<LeftOut>,
    pub runs: u64,
    pub stopped_by: Option<Stop>,
}

pub struct Test {
    pub callee: Callee,
    pub context: Context,
    pub account: Account,
    pub effects: Vec<Effect>,
    pub covered: BTreeSet<u32>,
    reads_the_clock: bool,
}

impl Test {
    /// Whether it is there for what it does, and in this case does nothing.
    pub fn changes_nothing(&self) -> bool {
        let is_silent = self.account.stdout.is_empty() && self.account.stderr.is_empty() && self.effects.is_empty();
        self.callee.function.result == Type::None && is_silent && !self.account.unchanged.is_empty()
    }
}

/// A call that obeys every annotation, and raises what the code does not mean to.
pub struct Crash {
    pub callee: Callee,
    pub context: Context,
    pub error: Raised,
}

/// Why a function lacks a test that it would have had.
pub struct LeftOut {
    pub callee: Callee,
    pub omission: Omission,
    /// The path, address, command or module at fault.
    pub detail: Option<String>,
}

/// The functions to test, and the statements in them.
pub struct Targets {
    facts: Rc<Facts>,
    pub functions: Vec<Rc<Function>>,
    pub statements: BTreeSet<u32>,
}

impl Targets {
    /// Those whose `def` is on a line that is `selected`. What only declares a method has nothing to test.
    pub fn new(facts: Rc<Facts>, statements: &BTreeSet<u32>, selected: impl Fn(u32) -> bool) -> Self {
        let declarations = &facts.declarations;
        let is_only_declared = |function: &Function| {
            let class = function.owner().and_then(|owner| declarations.class_at(&owner));
            function.is_abstract || class.is_some_and(|class| declarations.kind_of(&class) == ClassKind::Protocol)
        };
        let mut functions = declarations.own_functions();
        functions.retain(|it| selected(it.line()) && !is_only_declared(it));
        let statements = functions.iter().flat_map(|it| it.statements_among(statements)).collect();
        Self { facts, functions, statements }
    }

    /// Those that have statements, none of which these tests run.
    fn untested(&self, tests: &[Test]) -> impl Iterator<Item = &Rc<Function>> {
        self.functions.iter().filter(|function| {
            let lines = BTreeSet::from_iter(function.statements_among(&self.statements));
            !lines.is_empty() && tests.iter().all(|test| test.covered.is_disjoint(&lines))
        })
    }
}

pub struct SuiteSearch<'a> {
    targets: &'a Targets,
    runner: TrialRunner<'a, Behaviours<'a>>,
    /// The trials that are to be tests or crashes, with the function that each calls.
    chosen: IndexMap<TrialId, Callee>,
}

impl<'a> SuiteSearch<'a> {
    /// The settings for a whole module, given those for one function.
    pub fn settings(targets: &Targets, each: &Settings) -> Settings {
        let functions = u32::try_from(targets.functions.len()).unwrap_or(u32::MAX);
        let max_fuel = each.max_fuel.saturating_mul(functions.into());
        Settings { max_runs: each.max_runs.saturating_mul(functions), max_fuel, ..Settings::clone(each) }
    }

    /// Draws calls from what the functions declare.
    pub fn sample(
        subject: Subject<'a>,
        targets: &'a Targets,
        [each, all]: [&'a Settings; 2],
    ) -> Result<Self, RunError> {
        let objective = Behaviours { runner: subject.runner, wanted: &targets.statements, ahead: HashMap::new() };
        let mut search = Self { targets, runner: TrialRunner::new(subject, objective, all), chosen: IndexMap::new() };
        let taken = targets.facts.declarations.defined_names().into_iter().chain(RESERVED.map(str::to_owned));
        let patience = each.max_runs.div_ceil(RUNS_PER_BARREN_BATCH) as usize;
        let sampling = Sampling {
            seed: each.seed,
            lanes: Sampling::LANES_FOR_A_MODULE,
            patience,
            taken: taken.collect(),
            admits: |_| true,
        };
        let mut sampler = Sampler::new(Rc::clone(&targets.facts), &targets.functions, sampling);
        search.runner.budget.allow(u64::from(all.max_runs / 2));
        sampler.screen_all(&mut search.runner, &targets.statements)?;

        all.progress.report("trying the calls");
        let TrialRunner { objective, budget, .. } = &mut search.runner;
        let contexts: Vec<&Context> = sampler.proposals().iter().map(|it| &it.context).collect();
        objective.run_ahead(&contexts, budget, Fuel::Search)?;
        for Proposal { callee, context, .. } in sampler.proposals() {
            if let Ok(id) = search.runner.attempt(context)? {
                search.choose(id, callee.clone())?;
            }
        }
        Ok(search)
    }

    /// The functions with a line that no test covers yet.
    pub fn unfinished(&self) -> Vec<Rc<Function>> {
        let covered = self.covered();
        let lacks_a_line =
            |it: &&Rc<Function>| it.statements_among(&self.targets.statements).any(|line| !covered.contains(&line));
        self.targets.functions.iter().filter(lacks_a_line).cloned().collect()
    }

    pub fn has_entered(&self, function: &Function) -> bool {
        function.statements_among(&self.covered()).next().is_some()
    }

    /// Makes a test of each call in another search's context that covers a new line.
    pub fn adopt(&mut self, function: &Rc<Function>, context: &Context) -> Result<(), RunError> {
        let driver: Vec<&Item> = context.items().filter(|it| it.0 == Section::Driver).map(|it| it.1).collect();
        for end in (0..driver.len()).filter(|&at| driver[at].binds().is_empty()) {
            let shorter = context.without_driver().appending(Section::Driver, driver[..=end].iter().copied().cloned());
            let Ok(id) = self.runner.attempt(&shorter)? else { continue };
            if !self.completed(id).is_subset(&self.covered()) {
                self.choose(id, Callee::of(function))?;
            }
        }
        Ok(())
    }

    /// Gives the tests the policy's more believable values. One that makes the code do something new is a test itself.
    pub fn with_realistic_values(self, policy: &mut dyn Policy) -> Result<(Self, Cost), agents::Error> {
        let Self { targets, runner, chosen: earlier } = self;
        let mut known: BTreeSet<_> = earlier.keys().flat_map(|&id| runner.findings(id)).cloned().collect();
        let (mut agents, mut chosen, mut novel) = (Agents::new(runner), IndexMap::new(), Vec::new());
        for (id, callee) in earlier {
            let trials = agents.runner.state.trials.len();
            let realistic = agents.make_realistic(policy, id)?;
            let is_no_test = |id: TrialId| {
                let trace = &agents.runner.state[id].trace;
                trace.calls.first().and_then(|call| omission(trace, call.account.as_ref()?, false)).is_some()
            };
            chosen.insert(if is_no_test(realistic) { id } else { realistic }, callee.clone());
            for id in agents.runner.state.ids().skip(trials).filter(|&id| !chosen.contains_key(&id) && !is_no_test(id))
            {
                let findings = agents.runner.findings(id);
                novel.extend((!findings.is_subset(&known)).then(|| (id, callee.clone())));
                known.extend(findings.iter().cloned());
            }
        }
        let cost = agents.model_cost();
        let mut search = Self { targets, runner: agents.runner, chosen };
        novel.into_iter().try_for_each(|(id, callee)| search.choose(id, callee))?;
        Ok((search, cost))
    }

    fn choose(&mut self, id: TrialId, callee: Callee) -> Result<(), RunError> {
        let findings = self.runner.findings(id).clone();
        if findings.is_empty() {
            return Ok(());
        }
        // A generator is only sliced if it is endless.
        let drained = self.runner.attempt(&self.runner.state[id].context.without_slices())?.ok();
        let id = drained.filter(|&it| *self.runner.findings(it) == findings).unwrap_or(id);
        // A class that implements a protocol needs all its members, whether or not they are used.
        let has_a_class = self.runner.state[id].context.items().any(|(_, item)| matches!(item, Item::Class(_)));
        let smaller = if has_a_class { id } else { self.runner.shrink(id, &Vocabulary::new([], []), SHRINK)? };
        self.chosen.insert(smaller, callee);
        Ok(())
    }

    pub fn covered(&self) -> BTreeSet<u32> {
        self.chosen.keys().flat_map(|&id| self.completed(id)).collect()
    }

    /// The lines that an orderly call ran to their end. `parser.parse_args()` is covered even if it only exits.
    fn completed(&self, id: TrialId) -> BTreeSet<u32> {
        let Some(call) = self.runner.state[id].trace.calls.first().filter(|it| it.is_orderly()) else {
            return BTreeSet::new();
        };
        let exits = |line: &u32| matches!(&call.ending, Some(CallEnding::Refused(it)) if it.kind == "SystemExit" && it.lines.contains(line));
        self.runner.state[id].covered.iter().copied().filter(|line| !exits(line)).collect()
    }

    /// `elsewhere` has the same module on what passes for another machine.
    pub fn finish(mut self, elsewhere: &dyn Runner, allows_effects: bool) -> Result<Suite, RunError> {
        let (mut tests, mut crashes, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
        self.chosen.sort_by_cached_key(|_, callee| (callee.function.line(), callee.name()));
        for (id, callee) in self.chosen {
            let (context, trace) = (self.runner.state[id].context.clone(), &self.runner.state[id].trace);
            let Some(CallReport { ending: Some(ending), account: Some(account), read_the_clock, waited, .. }) =
                trace.calls.first().cloned()
            else {
                continue;
            };
            let is_slow = (waited > MAX_WAIT).then(|| (Omission::Slow, format!("{:.0} s", waited.as_secs_f64())));
            match (ending, omission(trace, &account, allows_effects).or(is_slow)) {
                // A file that is not there is no fault of the code's.
                (CallEnding::Crashed(error), None) if trace.effects.is_empty() && !account.uses_files => {
                    crashes.push(Crash { callee, context: context.tightened(), error });
                }
                (CallEnding::Crashed(_), _) => {}
                (_, Some((omission, detail))) => left_out.push(LeftOut { callee, omission, detail: Some(detail) }),
                (_, None) => tests.push(Test {
                    callee,
                    context,
                    reads_the_clock: read_the_clock,
                    account: *account,
                    effects: trace.effects.clone(),
                    covered: &trace.covered & &self.targets.statements,
                }),
            }
        }
        // Nor is any other part of its world, such as its arguments.
        let with_a_world = || tests.iter().filter(|test| !test.context.prefix().is_empty());
        crashes
            .retain(|crash| !with_a_world().any(|test| crash.error.lines.iter().all(|it| test.covered.contains(it))));
        self.runner.settings.progress.report("running the tests again");
        let unsteady = steadiness::keep_what_holds(&mut tests, elsewhere, &mut self.runner.budget)?;
        let left = |test: Test| LeftOut { callee: test.callee, omission: Omission::Unsteady, detail: None };
        left_out.extend(unsteady.into_iter().map(left));
        tests.retain(|test| !test.account.is_blank());
        let callees = crashes.iter().map(|it| &it.callee).chain(left_out.iter().map(|it| &it.callee));
        let explained: BTreeSet<u32> = callees.map(|it| it.function.line()).collect();
        // A search that was stopped may not have got to them.
        let had_time = !self.runner.budget.stopped_by.is_some_and(Stop::is_untimely);
        let untested = self.targets.untested(&tests).filter(|it| had_time && !explained.contains(&it.line()));
        left_out.extend(untested.map(|it| LeftOut {
            callee: Callee::of(it),
            omission: Omission::NoCall,
            detail: None,
        }));
        let Budget { runs, stopped_by, .. } = self.runner.budget;
        Ok(Suite { facts: Rc::clone(&self.targets.facts), tests, crashes, left_out, runs, stopped_by })
    }
}

/// Why a call cannot be a test, and what is at fault.
fn omission(trace: &Trace, account: &Account, allows_effects: bool) -> Option<(Omission, String)> {
    let target = |is_at_fault: fn(&&Effect) -> bool| trace.effects.iter().find(is_at_fault).map(|it| &it.target);
    let thread_hazard = trace.thread_hazards.first().map(ToString::to_string);
    let causes = [
        (Omission::Threads, thread_hazard.as_ref()),
        (Omission::StandIn, trace.absent_modules.first()),
        // The sandbox refuses these, so what came of them is no result.
        (Omission::Machine, target(|it| it.is_dangerous() && !it.is_on_a_file())),
        (Omission::Effects, target(|it| it.is_dangerous()).filter(|_| !allows_effects)),
        (Omission::Machine, target(|it| it.kind == EffectKind::FileRead && it.leaves_the_folder())),
        (Omission::Machine, account.looks_outside.as_ref()),
    ];
    causes.into_iter().find_map(|(omission, culprit)| Some((omission, culprit?.clone())))
}
