//! All that a caller could see of one run, in terms that do not depend on how the code is written.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::schema::{Aspect, AspectKind, Effect, EffectKind, OutcomeKind};
use crate::trace::{Failure, Observation, Phase, Trace};

/// Addresses, and the places in the source that warnings and tracebacks name.
static INCIDENTAL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"( at 0x)[0-9a-f]+|(snippet\.py(?::|", line ))\d+"#).expect("valid"));

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Behaviour(BTreeMap<(AspectKind, String), String>);

/// What differs between two runs, less what only follows from the rest.
pub fn differences(traces: [&Trace; 2]) -> Vec<Aspect> {
    let [old, new] = traces.map(Behaviour::of);
    let mut aspects = old.against(&new);
    let is_about_the_class = |it: &Aspect| it.kind == AspectKind::Exception && !it.subject.starts_with("its ");
    // `raise KeyError(key)` does what `table[key]` did, though only one of them has a message of the code's.
    let [old, new] = traces.map(|trace| Vec::from_iter(trace.failures.iter().map(|it| (it.phase, in_full(it)))));
    aspects.retain(|it| old != new || !is_about_the_class(it));
    if aspects.iter().any(is_about_the_class) {
        aspects.retain(|it| it.kind != AspectKind::Exception || is_about_the_class(it));
    }
    if aspects.iter().any(|it| !matches!(it.kind, AspectKind::Sharing | AspectKind::Calls)) {
        aspects.retain(|it| it.kind != AspectKind::Sharing);
    }
    aspects
}

impl Behaviour {
    pub fn of(trace: &Trace) -> Self {
        let mut behaviour = Self::default();
        for failure in &trace.failures {
            let subject = if failure.phase == Phase::Driver { "the driver" } else { "" };
            behaviour.add(AspectKind::Exception, subject, &exception(failure));
        }
        match trace.outcome.kind {
            OutcomeKind::OutOfFuel | OutcomeKind::TimedOut => {
                behaviour.add(AspectKind::Ending, "", "does not end within the limits")
            }
            OutcomeKind::Crashed => behaviour.add(AspectKind::Ending, "", "crashes the interpreter"),
            OutcomeKind::Exited if let Some(status @ 1..) = trace.outcome.status => {
                behaviour.add(AspectKind::Ending, "", &format!("exits with status {status}"));
            }
            _ => {}
        }
        for observation in &trace.observations {
            match observation {
                // How far a computation had got when it failed is nobody's concern.
                Observation::Did { kind: AspectKind::Variable, .. } if !trace.failures.is_empty() => {}
                // To return nothing and to return `None` are one.
                Observation::Did { kind: AspectKind::Result, subject, value }
                    if value == "None" && !subject.contains('(') => {}
                Observation::Did { kind, subject, value } => behaviour.add(*kind, subject, value),
                Observation::Called(call) => behaviour.add(AspectKind::Calls, "", &call.to_string()),
                _ => {}
            }
        }
        let is_exit_message =
            behaviour.0.contains_key(&(AspectKind::Result, "exit".to_owned())) && trace.stderr.lines().count() <= 1;
        behaviour.add(AspectKind::Output, "stdout", &trace.stdout);
        behaviour.add(AspectKind::Output, "stderr", if is_exit_message { "" } else { &trace.stderr });
        let mut effects: Vec<String> = trace.effects.iter().filter(is_behaviour).map(effect).collect();
        effects.sort();
        effects.dedup();
        behaviour.add(AspectKind::Effects, "", &effects.join("\n"));
        behaviour
    }

    fn add(&mut self, kind: AspectKind, subject: &str, value: &str) {
        if !value.is_empty() {
            let known = self.0.entry((kind, without_incidentals(subject))).or_default();
            let separator = if known.is_empty() { "" } else { "\n" };
            known.extend([separator, &without_incidentals(value)]);
        }
    }

    /// What differs. A side that lacks an aspect has `None` for it.
    pub fn against(&self, new: &Self) -> Vec<Aspect> {
        let mut keys: Vec<_> =
            self.0.keys().chain(new.0.keys()).filter(|key| self.0.get(*key) != new.0.get(*key)).collect();
        keys.sort();
        keys.dedup();
        let aspect = |key: &(AspectKind, String)| Aspect {
            kind: key.0,
            subject: key.1.clone(),
            old: self.0.get(key).cloned(),
            new: new.0.get(key).cloned(),
        };
        keys.into_iter().map(aspect).collect()
    }
}

pub fn without_incidentals(text: &str) -> String {
    INCIDENTAL.replace_all(text, "${1}${2}…").into_owned()
}

/// CPython's own messages quote names and operators, so only one that the code wrote is part of its behaviour.
fn exception(failure: &Failure) -> String {
    let is_own = failure.deliberate || failure.refused_by_the_project || failure.kind == "AssertionError";
    if is_own { in_full(failure) } else { failure.kind.clone() }
}

pub fn in_full(failure: &Failure) -> String {
    if failure.message.is_empty() { failure.kind.clone() } else { format!("{}: {}", failure.kind, failure.message) }
}

/// To read a variable changes nothing, and what a library looks at as it loads is its own business.
fn is_behaviour(effect: &&Effect) -> bool {
    effect.kind != EffectKind::EnvRead && (effect.within.is_none() || effect.is_dangerous())
}

/// All that is known of it, but where in the code it happened.
fn effect(effect: &Effect) -> String {
    let serde_json::Value::Object(mut fields) = serde_json::json!(effect) else { return String::new() };
    fields.retain(|key, _| !key.ends_with("line") && key != "within");
    fields
        .values()
        .map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
        .collect::<Vec<_>>()
        .join(" ")
}
