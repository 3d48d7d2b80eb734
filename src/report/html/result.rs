//! What the template of one result is given.

use serde_json::{Value, json};

use crate::engine::Coverage;
use crate::report::excerpt::{Excerpt, Line};
use crate::report::{effects, phrases, prefixes};
use crate::schema::{Effect, Prefix, Report};

/// A page shows this many characters of each stream, and this many steps of a trace.
const MAX_OUTPUT: usize = 20_000;
const MAX_STEPS: usize = 2000;

/// `number` tells it from the others on its page, and is 0 if there are none.
pub fn context(report: &Report, number: usize) -> Value {
    let coverage = Coverage::of(&report.statements, &report.prefixes);
    let lines: Vec<&str> = report.source.trim_end().lines().collect();
    json!({
        "number": number,
        "id": report.id,
        "covered": coverage.union,
        "statements": coverage.statements,
        "percent": coverage.percent().floor() as u32,
        "notes": report.notes,
        "cost": report.cost,
        "effects": by_line(&report.effects),
        "payloads": report.payloads,
        "prefixes": report.prefixes.iter().map(|prefix| run(report, prefix, &lines)).collect::<Value>(),
    })
}

fn by_line(effects: &[Effect]) -> Value {
    listed(effects.iter().map(|effect| (effects::place(effect), effect)))
}

/// Each effect with its place.
pub fn listed<'a>(effects: impl Iterator<Item = (String, &'a Effect)>) -> Value {
    let row = |(place, effect): (String, &Effect)| {
        json!({
            "place": place, "circumstances": phrases::circumstances(effect), "acts": effect.acts(), "verb": phrases::effect(effect.kind),
            "target": phrases::target(effect), "data": effect.data, "size": effect.size, "sha256": effect.sha256,
        })
    };
    effects.map(row).collect()
}

fn run(report: &Report, prefix: &Prefix, lines: &[&str]) -> Value {
    let values = phrases::values_by_line(prefix, lines);
    let Excerpt { main, surroundings } = Excerpt::of(report, lines);
    let most_fuel = prefix.line_fuel.values().copied().max().unwrap_or(0).max(1);
    let row = |(number, text): Line| {
        let covers = |prefix: &Prefix| prefix.covered.binary_search(&number).is_ok();
        let uncovered = report.uncovered.binary_search_by_key(&number, |it| it.line).map(|at| &report.uncovered[at]);
        let (state, mark, remark) = match (uncovered, report.prefixes.iter().position(covers)) {
            _ if covers(prefix) => ("covered", "✓", None),
            (_, Some(other)) => ("elsewhere", "·", Some(format!("covered by prefix {}", other + 1))),
            (Ok(uncovered), _) => ("uncovered", "✗", Some(phrases::cause(uncovered))),
            _ => ("", "", None),
        };
        let fuel = prefix.line_fuel.get(&number).copied();
        json!({
            "number": number, "text": text, "state": state, "mark": mark, "remark": remark,
            "shown": values.get(&number).map(|calls| calls.join("\n")),
            "fuel": fuel.map(phrases::quantity), "share": fuel.map(|fuel| (fuel as f64 * 100.0 / most_fuel as f64).ceil()),
        })
    };
    let steps = prefix.trace.iter().flatten().take(MAX_STEPS).map(|step| phrases::step(step, lines) + "\n");
    json!({
        "lines": main.into_iter().map(row).collect::<Value>(),
        "surroundings": surroundings.into_iter().map(row).collect::<Value>(),
        "covered": prefix.covered.len(),
        "author": phrases::author(prefix.stage, prefix.policy),
        "program": prefixes::program(prefix),
        "stand_ins": prefix.stand_ins,
        "suggested": phrases::suggested(&prefix.suggested),
        "unchecked": (!prefix.unchecked.is_empty()).then(|| phrases::lines(&prefix.unchecked, &report.statements)),
        "warnings": prefix.thread_hazards.iter().map(phrases::thread_hazard).collect::<Value>(),
        "ending": phrases::ending(prefix),
        "fuel": phrases::quantity(prefix.fuel),
        "streams": [["Standard output", start_of(&prefix.stdout)], ["Standard error", start_of(&prefix.stderr)], ["Trace", steps.collect::<String>()]],
        "effects": by_line(&prefix.effects),
        "figures": prefix.figures,
    })
}

fn start_of(output: &str) -> String {
    match output.char_indices().nth(MAX_OUTPUT) {
        Some((end, _)) => format!("{}\n… and {} more bytes, in the JSON", &output[..end], output.len() - end),
        None => output.to_owned(),
    }
}
