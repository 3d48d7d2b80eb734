//! Results cut down to what is worth a model's tokens. Whatever is left out is counted.

use clap::ValueEnum;
use serde_json::{Value, json};

use crate::engine::Error;
use crate::report;
use crate::schema::{
    Comparison, Concern, Execution, InspectedFile, Inspection, Prefix, Report, TestFile, ThreadHazard,
};

const MAX_TEXT: usize = 2000;
const MAX_ITEMS: usize = 20;
const MAX_PREFIXES: usize = 3;

pub fn problem(id: &str, error: &Error) -> Value {
    let record = error.record(id);
    compact(json!({"id": record.id, "error": record.error}))
}

pub fn summary(report: &Report) -> Value {
    let prefix = |it: &Prefix| {
        json!({
            "prefix": it.prefix, "driver": it.driver, "covers": it.covered.len(), "stand_ins": it.stand_ins,
            "suggested": it.suggested, "unchecked": it.unchecked, "outcome": it.outcome, "returned": it.returned,
            "variables": it.variables, "values": it.values, "stdout": it.stdout, "stderr": it.stderr,
            "thread_hazards": in_words(&it.thread_hazards),
        })
    };
    let shown: Vec<Value> = report.prefixes.iter().take(MAX_PREFIXES).map(prefix).collect();
    compact(json!({
        "statements": report.statements.len(), "single_best": report.single_best, "cumulative": report.cumulative,
        "prefixes": shown, "more_prefixes": report.prefixes.len().checked_sub(MAX_PREFIXES).filter(|&more| more > 0),
        "uncovered": report.uncovered, "effects": report.effects, "notes": report.notes, "cost": report.cost,
    }))
}

pub fn execution(run: &Execution) -> Value {
    let mut reply = json!(run);
    reply["thread_hazards"] = in_words(&run.thread_hazards);
    reply["cost"] = json!({"runs": 1});
    compact(reply)
}

/// A model has not read what the kinds mean.
fn in_words(hazards: &[ThreadHazard]) -> Value {
    hazards.iter().map(report::thread_hazard).collect()
}

/// The client has the sources already.
pub fn comparison(comparison: &Comparison) -> Value {
    let mut reply = json!(comparison);
    for side in ["old", "new"] {
        reply[side]["source"] = Value::Null;
    }
    compact(reply)
}

/// The file is whole, since it is there to be saved.
pub fn tests(record: &TestFile, file: &str, text: Option<String>) -> Value {
    let mut reply = json!(record);
    (reply["statements"], reply["covered"]) = (record.statements.len().into(), record.covered.len().into());
    reply = compact(reply);
    if let Some(text) = text {
        (reply["file"], reply["text"]) = (file.into(), text.into());
    }
    reply
}

/// What acts on the machine or reads a secret comes first, so that a package cannot push it out of the list with noise.
pub fn inspection(inspection: &Inspection) -> Value {
    let mut effects = Vec::from_iter(&inspection.effects);
    effects.sort_by_key(|it| Concern::value_variants().iter().take_while(|kind| !kind.applies_to(&it.effect)).count());
    let total = |count: fn(&InspectedFile) -> usize| inspection.files.iter().map(count).sum::<usize>();
    compact(json!({
        "id": inspection.id, "sha256": inspection.sha256, "stages": inspection.stages, "effects": effects,
        "statements": total(|it| it.statements.len()), "unreached": total(|it| it.unreached.len()),
        "unseen": inspection.unseen, "notes": inspection.notes, "cost": inspection.cost,
    }))
}

/// Without what is empty, and with long texts and lists cut short.
pub fn compact(value: Value) -> Value {
    let is_empty = |value: &Value| [json!(null), json!(""), json!([]), json!({})].contains(value);
    match value {
        Value::String(text) if text.len() > MAX_TEXT => {
            let end = text.floor_char_boundary(MAX_TEXT);
            format!("{}… and {} more bytes", &text[..end], text.len() - end).into()
        }
        Value::Array(items) => {
            let more = items.len().checked_sub(MAX_ITEMS).filter(|&more| more > 0 && !items[0].is_number());
            let kept = items.len() - more.unwrap_or(0);
            items
                .into_iter()
                .take(kept)
                .map(compact)
                .chain(more.map(|more| format!("… and {more} more").into()))
                .collect()
        }
        Value::Object(fields) => Value::Object(
            fields.into_iter().map(|(key, field)| (key, compact(field))).filter(|(_, it)| !is_empty(it)).collect(),
        ),
        other => other,
    }
}
