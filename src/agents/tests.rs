//! The loop, with a scripted policy and a fake for the sandbox.

use super::{Action, Error, Policy, Round, RoundKind, SearchResult, Turn, search};
use crate::context::Context;
use crate::schema::{PolicyKind, Stage};
use crate::search::fake::FakeRunner;
use crate::search::{Mutation, SearchState, Settings, Variation};

/// Each action, with the stage that it is for.
struct Script(Vec<(Stage, Action)>);

impl Policy for Script {
    fn kind(&self) -> PolicyKind {
        PolicyKind::Rules
    }

    fn propose(&mut self, stage: Stage, _: &SearchState, _: Option<&Turn>) -> Result<Option<Action>, Error> {
        Ok(self.0.first().is_some_and(|(own, _)| *own == stage).then(|| self.0.remove(0).1))
    }
}

fn write(prefix: &str) -> (Stage, Action) {
    (Stage::Refinement, Action::Write(Context::of(prefix, "")))
}

fn searched(scripts: Vec<(RoundKind, Vec<(Stage, Action)>)>) -> SearchResult {
    let fake = FakeRunner::new(&[("print(a, c)", &["a = "]), ("print(len(b))", &["a = ", "b = False"])]);
    let mut scripts: Vec<_> = scripts.into_iter().map(|(kind, actions)| (kind, Script(actions))).collect();
    let mut rounds: Vec<Round> = scripts.iter_mut().map(|(kind, policy)| Round { policy, kind: *kind }).collect();
    let settings = Settings { trajectory: true, ..Settings::default() };
    search(fake.subject(), fake.subject().statements, &settings, &mut rounds).unwrap()
}

fn prefixes(result: &SearchResult) -> Vec<&str> {
    result.prefixes.iter().map(|it| it.prefix.as_str()).collect()
}

#[test]
fn a_foul_is_refused_whoever_proposes_it() {
    let result = searched(vec![(RoundKind::Improve, vec![write("a = 1\nb = False\nlen = id"), write("a = 1")])]);
    assert_eq!(result.trajectory[0]["result"]["refused"], "it rebinds `len`, which the snippet uses");
    assert_eq!(prefixes(&result), ["a = 1\n"]);
    assert_eq!(result.uncovered.iter().map(|it| it.line).collect::<Vec<_>>(), [2]);
}

#[test]
fn a_fallback_is_reported_beside_the_real_run_and_only_for_a_new_line() {
    let after = |fallback| {
        searched(vec![(RoundKind::Improve, vec![write("a = 1")]), (RoundKind::FallBack, vec![write(fallback)])])
    };
    assert_eq!(prefixes(&after("a = 2")), ["a = 1\n"]);
    assert_eq!(prefixes(&after("a = 2\nb = False")), ["a = 2\nb = False\n", "a = 1\n"]);
}

#[test]
fn a_mutation_is_recorded_as_the_generator_that_yields_its_contexts() {
    let base = Context::of("a = {'k': True}\nb = True", "");
    let variations = base.leaves().iter().map(|leaf| Variation::of(leaf, Vec::new(), &[])).collect();
    let mutate = (Stage::Evolution, Action::Mutate(Mutation { base, variations, seed: 0 }));
    let result = searched(vec![(RoundKind::Improve, vec![mutate])]);
    assert_eq!((prefixes(&result), result.prefixes[0].stage), (vec!["a = {}\nb = False\n"], Stage::Evolution));
    let code = r#"def generate():
    for row in [['False', 'True'], ['True', 'False'], ['False', 'False']]:
        yield "a = {{'k': {0}}}\nb = {1}\n".format(*row), ''.format(*row)
"#;
    assert_eq!(result.trajectory[0]["action"], serde_json::json!({"action": "generate", "code": code}));
    assert_eq!(
        result.trajectory[0]["result"],
        serde_json::json!({"generated": {"tried": 2, "refused": [], "error": null}})
    );
}
