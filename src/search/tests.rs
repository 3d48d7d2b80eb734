//! The trial runner, with a fake for the sandbox.

use super::fake::FakeRunner;
use super::{LineCoverage, Settings, TrialRunner, Vocabulary};
use crate::context::Context;
use crate::schema::{OutcomeKind, Stop};

fn fake() -> FakeRunner {
    FakeRunner::new(&[("print(len(a))", &["a = "]), ("print(b)", &["b = 2"])])
}

fn covering<'a>(fake: &'a FakeRunner, settings: &'a Settings) -> TrialRunner<'a, LineCoverage<'a>> {
    let (subject, given) = (fake.subject(), &settings.given);
    let mut runner =
        TrialRunner::new(subject, LineCoverage { runner: fake, wanted: subject.statements, given }, settings);
    runner.budget.allow(10);
    runner
}

fn contexts<const N: usize>(prefixes: [&str; N]) -> [Context; N] {
    prefixes.map(|prefix| Context::of(prefix, ""))
}

#[test]
fn a_context_runs_once_and_a_repeat_still_costs() {
    let (fake, settings) = (fake(), Settings::default());
    let mut runner = covering(&fake, &settings);
    let [first, again] = contexts(["a = 1", "a=1"]).map(|context| runner.attempt(&context).unwrap().unwrap());
    assert_eq!((first, runner.budget.runs, runner.budget.spent), (again, 1, 2));
    assert_eq!(runner.findings(first), &[1].into());
}

#[test]
fn a_batch_stops_when_the_objective_is_met_and_a_foul_never_runs() {
    let (fake, settings) = (fake(), Settings::default());
    let summary =
        covering(&fake, &settings).attempt_each(contexts(["a = 1", "len = 1", "a = [", "b = 2", "c = 3"])).unwrap();
    let refused = ["it rebinds `len`, which the snippet uses", "syntax error in line 1 of the prefix: invalid syntax"];
    assert_eq!((summary.tried, summary.refused), (2, refused.map(str::to_owned).into()));
    assert_eq!(fake.runs.lock().unwrap().len(), 2);
}

#[test]
fn a_slow_run_uses_up_the_budget_of_several() {
    let (mut fake, settings) = (fake(), Settings::default());
    fake.fuel = 120_000_000;
    let summary = covering(&fake, &settings).attempt_each(contexts(["a = 1", "a = 2", "a = 3"])).unwrap();
    assert_eq!(summary.tried, 2);
}

#[test]
fn a_run_that_needed_all_the_fuel_raises_that_of_later_ones() {
    let (mut fake, settings) = (fake(), Settings::default());
    fake.fuel = 400_000_000;
    let mut runner = covering(&fake, &settings);
    let [slow, later] = contexts(["a = 1", "b = 2"]);
    let id = runner.attempt(&slow).unwrap().unwrap();
    runner.retry_with_more_fuel(id).unwrap();
    runner.attempt(&later).unwrap().unwrap();
    assert_eq!(runner.state[id].trace.outcome.kind, OutcomeKind::Finished);
    let fuel: Vec<u64> = fake.runs.lock().unwrap().iter().map(|(_, fuel)| *fuel).collect();
    assert_eq!(fuel, [150_000_000, settings.limits.fuel, 800_000_000]);
}

#[test]
fn shrinking_keeps_what_the_objective_found() {
    let (fake, settings) = (fake(), Settings::default());
    let mut runner = covering(&fake, &settings);
    let id = runner.attempt(&Context::of("a = Order(id=1)\nb = 3", "")).unwrap().unwrap();
    let smaller = runner.shrink(id, &Vocabulary::new(["a", "b"], ["a"]), 10).unwrap();
    assert_eq!(runner.state[smaller].context.prefix(), "a = Order()\n");
}

#[test]
fn a_search_stops_when_its_runs_have_burnt_all_its_fuel() {
    let (mut fake, settings) = (fake(), Settings { max_fuel: 30_000_000, ..Settings::default() });
    fake.fuel = 20_000_000;
    let mut runner = covering(&fake, &settings);
    let summary = runner.attempt_each(contexts(["a = 1", "a = 2", "a = 3"])).unwrap();
    assert_eq!((summary.tried, runner.budget.stopped_by), (2, Some(Stop::Fuel)));
}

#[test]
fn work_that_is_no_run_is_paid_for_in_runs_and_in_fuel() {
    let (fake, settings) = (fake(), Settings::default());
    let budget = &mut covering(&fake, &settings).budget;
    budget.charge(1_000);
    assert_eq!(budget.spent, 0);
    budget.charge(settings.max_fuel);
    assert!(!budget.can_go_on() && budget.spent > settings.max_runs.into());
}

#[test]
fn more_fuel_is_bought_in_vain_only_once() {
    let (mut fake, settings) = (fake(), Settings { max_fuel: u64::MAX, ..Settings::default() });
    fake.fuel = u64::MAX;
    let mut runner = covering(&fake, &settings);
    for context in contexts(["a = 1", "a = 2"]) {
        let id = runner.attempt(&context).unwrap().unwrap();
        runner.retry_with_more_fuel(id).unwrap();
    }
    let fuel: Vec<u64> = fake.runs.lock().unwrap().iter().map(|(_, fuel)| *fuel).collect();
    assert_eq!(fuel, [150_000_000, settings.limits.fuel, 150_000_000]);
}
