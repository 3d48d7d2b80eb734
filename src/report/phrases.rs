//! The words for each value in a result.

use crate::schema::{Effect, EffectKind, Outcome, OutcomeKind, PolicyKind, Reason, Stage};

/// How a run ended, to follow "it".
pub fn outcome(outcome: &Outcome) -> String {
    let mut phrase = match (outcome.kind, outcome.status) {
        (OutcomeKind::Finished, _) => "finished".to_owned(),
        (OutcomeKind::Exited, Some(status)) => format!("exited with status {status}"),
        (OutcomeKind::Exited, None) => "exited".to_owned(),
        (OutcomeKind::Raised, _) => format!("raised {}", outcome.type_name.as_deref().unwrap_or("an exception")),
        (OutcomeKind::OutOfFuel, _) => "ran out of fuel".to_owned(),
        (OutcomeKind::TimedOut, _) => "timed out".to_owned(),
        (OutcomeKind::Crashed, _) => "crashed".to_owned(),
    };
    phrase.extend(outcome.line.map(|line| format!(" on line {line}")));
    phrase.extend(outcome.message.iter().filter(|message| !message.is_empty()).map(|message| format!(": {message}")));
    phrase
}

pub fn author(stage: Stage, policy: PolicyKind) -> String {
    let stage = match stage {
        Stage::Environment => "environment",
        Stage::Refinement => "refinement",
        Stage::Evolution => "evolution",
    };
    match policy {
        PolicyKind::Rules => format!("{stage} agent"),
        PolicyKind::Model => format!("{stage} agent, with the model"),
    }
}

pub fn effect(kind: EffectKind) -> &'static str {
    match kind {
        EffectKind::FileRead => "reads",
        EffectKind::FileWrite => "writes",
        EffectKind::FileDelete => "deletes",
        EffectKind::Network => "contacts",
        EffectKind::Process => "starts",
        EffectKind::EnvRead => "reads the variable",
        EffectKind::DynamicCode => "evaluates",
        EffectKind::Registry => "uses the registry key",
        EffectKind::NativeCall => "calls the native code",
    }
}

/// An effect's target, with what else there is to say of it.
pub fn target(effect: &Effect) -> String {
    let target = match (effect.kind, effect.target.as_str()) {
        (EffectKind::EnvRead, "*") => "* (all of them)",
        (_, target) => target,
    };
    let remarks: Vec<&str> = effect.call.as_deref().into_iter().chain(effect.invented.then_some("invented")).collect();
    if remarks.is_empty() { target.to_owned() } else { format!("{target} ({})", remarks.join(", ")) }
}

pub fn reason(reason: Reason) -> &'static str {
    match reason {
        Reason::Unreachable => "unreachable",
        Reason::Raises => "raises",
        Reason::Blocked => "blocked",
        Reason::Unsupported => "unsupported",
        Reason::NotReached => "not reached",
    }
}

/// "1 run", "2 runs".
pub fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

/// "line 3", "lines 3-5, 9". A range runs across lines that are not among `statements`.
pub fn lines(lines: &[u32], statements: &[u32]) -> String {
    let adjacent = |a: &u32, b: &u32| statements.get(statements.partition_point(|line| line <= a)) == Some(b);
    let ranges = lines.chunk_by(adjacent).map(|range| match range {
        [first, .., last] => format!("{first}-{last}"),
        _ => range[0].to_string(),
    });
    format!("{} {}", if lines.len() == 1 { "line" } else { "lines" }, ranges.collect::<Vec<_>>().join(", "))
}
