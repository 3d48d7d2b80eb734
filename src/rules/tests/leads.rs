use std::collections::BTreeSet;

use crate::agents::Agents;
use crate::limits::Limits;
use crate::rules::LeadFollower;
use crate::schema::{OutcomeKind, PolicyKind};
use crate::search::{Effects, RunError, RunMode, Runner, Settings, Subject, TrialRunner};
use crate::trace::{CallDetail, Exploration, Invalid, Lead, LeadKind, SplitDriver, Trace};

/// A decoy machine that goes only by the steps that it is given.
struct Scripted(fn(&[&str]) -> Exploration);

impl Runner for Scripted {
    fn run(&self, prefix: &str, driver: &str, _: RunMode, _: &Limits) -> Result<Trace, RunError> {
        Ok(Trace { exploration: self.0(&steps(&[prefix, driver].concat())), ..Trace::ending(OutcomeKind::Finished) })
    }

    fn call_each(&self, _: &str, _: &[SplitDriver], _: CallDetail, _: &Limits) -> Result<Trace, RunError> {
        unreachable!("leads are followed one at a time")
    }

    fn run_script(&self, _: &str, _: &Limits) -> Result<Trace, RunError> {
        unreachable!("there is no generator")
    }

    fn syntax_error(&self, _: &str) -> Result<Option<Invalid>, RunError> {
        Ok(None)
    }

    fn fuel_scale(&self) -> u64 {
        1
    }
}

fn steps(code: &str) -> Vec<&str> {
    code.split('\'').skip(1).step_by(2).collect()
}

fn found(leads: &[(LeadKind, &str)], ways: &[&str]) -> Exploration {
    let lead =
        |&(kind, step): &(LeadKind, &str)| Lead { kind, step: step.into(), site: "line 1".into(), is_late: false };
    Exploration {
        leads: leads.iter().map(lead).collect(),
        ways: ways.iter().map(|&it| it.into()).collect(),
        ..Exploration::default()
    }
}

/// The steps of each run after the first.
fn followed(machine: fn(&[&str]) -> Exploration) -> Vec<String> {
    let (runner, lines, settings) = (&Scripted(machine), &BTreeSet::new(), &Settings::default());
    let subject = Subject { runner, source: "", statements: lines, installed: &Default::default() };
    let trials = TrialRunner::new(subject, Effects::new(runner, lines, &settings.given), settings);
    let mut agents = Agents::start(trials, PolicyKind::Rules).unwrap();
    agents.run_stages(&mut LeadFollower::default()).unwrap();
    agents.runner.state.trials[1..].iter().map(|it| steps(it.context.prefix()).join(" ")).collect()
}

#[test]
fn only_what_no_setting_has_reached_is_forced() {
    let runs = followed(|steps| match steps {
        [] => found(
            &[
                (LeadKind::NewCode, "!a"),
                (LeadKind::Suspicious, "!b"),
                (LeadKind::NewCode, "!c"),
                (LeadKind::Setting, "host"),
            ],
            &[],
        ),
        ["host"] => found(&[], &["!a"]),
        _ => Exploration::default(),
    });
    assert_eq!(runs, ["host", "!b", "!c"]);
}

#[test]
fn a_setting_is_tried_again_once_another_has_got_half_way() {
    let runs = followed(|steps| match steps {
        [] | ["user"] => {
            found(&[(LeadKind::Setting, "user"), (LeadKind::Setting, "host"), (LeadKind::NewCode, "!a")], &[])
        }
        ["host"] => found(&[(LeadKind::Setting, "user"), (LeadKind::NewCode, "!b")], &["!a"]),
        _ => found(&[], &["!a", "!b"]),
    });
    assert_eq!(runs, ["user", "host", "host user"]);
}

#[test]
fn settings_that_only_suggest_others_come_to_an_end() {
    let runs = followed(|steps| found(&[(LeadKind::Setting, &format!("day{}", steps.len()))], &[]));
    assert_eq!(runs, ["day0", "day0 day1"]);
}
