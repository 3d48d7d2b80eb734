//! The words for each value in a result.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use crate::schema::{
    Blame, Effect, EffectKind, LineValues, OutcomeKind, PolicyKind, Prefix, Reason, Stage, Step, StepKind, Suggestion,
    ThreadHazard, Uncovered,
};

/// How a prefix's run ended, with what the snippet returned.
pub fn ending(prefix: &Prefix) -> String {
    match (&prefix.returned, prefix.outcome.kind) {
        (Some(value), OutcomeKind::Finished) => format!("returned {value}"),
        _ => prefix.outcome.phrase() + prefix.blame.map_or("", blame),
    }
}

fn blame(blame: Blame) -> &'static str {
    match blame {
        Blame::Code => " (the code's own)",
        Blame::InventedValue => " (from an invented value)",
        Blame::Sandbox => " (the sandbox's limit)",
    }
}

/// Why a run is not to be relied on.
pub fn thread_hazard(hazard: &ThreadHazard) -> String {
    format!("the results may be wrong, since the sandbox cannot suspend threads: {hazard}")
}

/// What each line produced in a run: one phrase, or one such as `#2 size = 0` for each call that is listed apart.
pub fn values_by_line(prefix: &Prefix, lines: &[&str]) -> BTreeMap<u32, Vec<String>> {
    let mut phrases: BTreeMap<u32, Vec<String>> = BTreeMap::new();
    for call in &prefix.calls {
        for (line, phrase) in values(&call.values, lines) {
            phrases.entry(line).or_default().push(format!("#{} {phrase}", call.number));
        }
    }
    for (line, phrase) in values(&prefix.values, lines) {
        phrases.entry(line).or_insert_with(|| vec![phrase]);
    }
    phrases
}

/// The values on each line, less what its own text says already, as in `limit = 3`.
fn values(values: &[LineValues], lines: &[&str]) -> Vec<(u32, String)> {
    let phrase = |LineValues { line, name, values, more }: &LineValues| {
        let text =
            lines.get((*line as usize).wrapping_sub(1)).map_or(String::new(), |text| text.trim().replace('"', "'"));
        let mut values: Vec<&str> = values.iter().map(String::as_str).collect();
        if values.iter().all(|value| *value == values[0]) && !more {
            values.truncate(1);
        }
        let is_written = |value: &&str| {
            [format!("{name} = {value}"), format!("{name} {value}"), format!("{name} {value}:")].contains(&text)
        };
        let list = format!("{}{}", values.join(", "), if *more { ", …" } else { "" });
        match name.as_str() {
            _ if values.iter().all(is_written) => None,
            "_" | "if" | "while" | "return" | "yield" => Some(list),
            _ => Some(format!("{name} = {list}")),
        }
    };
    let on_line = |group: &[LineValues]| {
        let phrases: Vec<String> = group.iter().filter_map(phrase).collect();
        (!phrases.is_empty()).then(|| (group[0].line, phrases.join("; ")))
    };
    values.chunk_by(|a, b| a.line == b.line).filter_map(on_line).collect()
}

/// One step of a trace, indented by its depth.
pub fn step(step: &Step, lines: &[&str]) -> String {
    let [name, value] = [&step.name, &step.value].map(|text| text.as_deref().unwrap_or_default());
    let text = match step.event {
        StepKind::Line => lines.get((step.line as usize).wrapping_sub(1)).unwrap_or(&"").trim().to_owned(),
        StepKind::Call => format!("  calls {name}"),
        StepKind::Value if matches!(name, "_" | "if" | "while" | "return" | "yield") => format!("  → {value}"),
        StepKind::Value => format!("  → {name} = {value}"),
        StepKind::Cut => "… the trace is full".to_owned(),
    };
    format!("{:>4}  {}{text}", step.line, "│ ".repeat(step.depth.min(20) as usize))
}

pub fn suggested(suggestions: &[Suggestion]) -> String {
    Vec::from_iter(IndexSet::<_>::from_iter(suggestions.iter().map(|it| it.name.as_str()))).join(", ")
}

pub fn author(stage: Stage, policy: PolicyKind) -> String {
    let stage = stage.name();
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
        EffectKind::EnvWrite => "sets the variable",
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
    let marks = [effect.invented.then_some("invented"), effect.forced.then_some("forced")];
    let remarks: Vec<&str> =
        [effect.call.as_deref(), effect.sensitive.as_deref()].into_iter().chain(marks).flatten().collect();
    if remarks.is_empty() { target.to_owned() } else { format!("{target} ({})", remarks.join(", ")) }
}

/// What is known of how an effect came about and of what it gave away, each with the word that leads up to it.
pub fn circumstances(effect: &Effect) -> Vec<(&'static str, String)> {
    let within = effect.within.iter().map(|it| format!("{}:{}", it.file, it.line)).collect();
    let function = effect.function.clone().filter(|name| name != "<module>").unwrap_or_default();
    let all = [
        ("in", within),
        ("in a call of", function),
        ("sending", effect.carries.join(", ")),
        ("if", effect.conditions.join(", and ")),
    ];
    all.into_iter().filter(|(_, text)| !text.is_empty()).collect()
}

/// Why a line is not covered.
pub fn cause(uncovered: &Uncovered) -> String {
    match (reason(uncovered.reason), uncovered.detail.as_str()) {
        (reason, "") => reason.to_owned(),
        (reason, detail) if uncovered.reason == Reason::Unsupported => format!("{reason}: {detail}"),
        (reason, detail) => format!("{reason}: {detail}{}", uncovered.blame.map_or("", blame)),
    }
}

fn reason(reason: Reason) -> &'static str {
    match reason {
        Reason::Unreachable => "unreachable",
        Reason::Raises => "raises",
        Reason::Blocked => "blocked",
        Reason::Unsupported => "unsupported",
        Reason::NotReached => "not reached",
    }
}

/// "950", "12 k", "3.4 M".
pub fn quantity(number: u64) -> String {
    let units = [(1e9, " G"), (1e6, " M"), (1e3, " k")];
    let Some((size, unit)) = units.into_iter().find(|&(size, _)| number as f64 >= size) else {
        return number.to_string();
    };
    let scaled = number as f64 / size;
    format!("{scaled:.*}{unit}", usize::from(scaled < 10.0))
}

/// "1 run", "2 runs".
pub fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

/// "a, b and 3 more".
pub fn some_of(names: &[String], most: usize) -> String {
    let shown = names[..names.len().min(most)].join(", ");
    if names.len() > most { format!("{shown} and {} more", names.len() - most) } else { shown }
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
