//! Each agent gains a line with a real model.

use std::sync::LazyLock;

use crate::model::llama::test_model;
use crate::schema::{PolicyKind, Report, Stage};
use crate::{Model, Options, Partex, Policy};

static PARTEX: LazyLock<Partex> = LazyLock::new(|| Partex::open().unwrap());
static MODEL: LazyLock<Model> = LazyLock::new(|| Model::open(test_model()).unwrap());

#[track_caller]
fn gains_a_line(stage: Stage, source: &str) -> Report {
    let mut options = Options { policy: Some(Policy::Model), trajectory: true, ..Options::default() };
    (options.model.shared, options.model.threads) = (Some(MODEL.clone()), 1);
    let report = PARTEX.run("fixture", source, &options).unwrap();
    let gained = |turn: &serde_json::Value| turn["stage"] == serde_json::json!(stage) && turn["gained"] != 0;
    let turns: Vec<_> = report.trajectory.iter().map(|turn| format!("{} {}", turn["stage"], turn["action"])).collect();
    assert!(report.trajectory.iter().any(gained), "{turns:#?}");
    assert!(report.prefixes.iter().any(|it| (it.stage, it.policy) == (stage, PolicyKind::Model)), "{turns:#?}");
    assert!(report.cost.model_calls > 0 && report.cost.tokens > report.cost.model_calls);
    report
}

#[test]
fn the_environment_agent_gains_a_line() {
    gains_a_line(Stage::Environment, include_str!("../../../../fixtures/model/environment.py"));
}

#[test]
fn the_refinement_agent_gains_a_line_and_does_so_again() {
    let source = include_str!("../../../../fixtures/model/refinement.py");
    assert_eq!(gains_a_line(Stage::Refinement, source).trajectory, gains_a_line(Stage::Refinement, source).trajectory);
}

#[test]
fn the_evolution_agent_gains_a_line() {
    gains_a_line(Stage::Evolution, include_str!("../../../../fixtures/model/evolution.py"));
}
