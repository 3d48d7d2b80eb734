//! Runs a result's prefixes again, just as they were saved.

use super::pair::Pair;
use super::{Changes, Version};
use crate::context::{Context, Origin};
use crate::limits::Limits;
use crate::schema::{self, Aspect, AspectKind, Cost, Outcome, OutcomeKind, Prefix, Replay, Replayed, Standing};
use crate::search::{Budget, Fuel, RunError, RunMode, Settings};
use crate::trace::Trace;

/// Runs the prefixes on the saved code, and on `edited` if there is one.
///
/// A result does not hold all that a run can show, such as what a call returned. So the saved code is first held to
/// what the result says of it, and the edited code then to all that the saved code does.
pub fn replay(
    saved: &Version,
    edited: Option<&Version>,
    prefixes: &[Prefix],
    settings: &Settings,
) -> Result<Replay, RunError> {
    // This is no search, and each run gets its fuel whatever the others burnt.
    let settings = &Settings { max_fuel: u64::MAX, ..settings.clone() };
    let (mut replayed, mut budget) = (Vec::new(), Budget::new(settings, saved.subject.runner.fuel_scale()));
    let mut notes = Vec::new();
    let pair = edited.map(|it| Pair::new(saved, it, &Changes::between(saved.subject.source, it.subject.source)));
    for (number, prefix) in (1..).zip(prefixes) {
        let run = |version: &Version, budget: &mut Budget| {
            budget.run(version.subject.runner, [&prefix.prefix, &prefix.driver], RunMode::Cover, Fuel::All)
        };
        let before = if prefix.outcome.kind == OutcomeKind::OutOfFuel {
            // The search may have seen early that it would not end.
            let limits = Limits { fuel: prefix.fuel.min(settings.limits.fuel), ..settings.limits.clone() };
            let mut own = Budget::new(&Settings { limits, ..settings.clone() }, 1);
            let trace = run(saved, &mut own)?;
            (budget.runs, budget.stopped_by) = (budget.runs + own.runs, budget.stopped_by.max(own.stopped_by));
            trace
        } else {
            run(saved, &mut budget)?
        };
        let mut aspects = departures(prefix, saved, &before);
        let now = match edited.zip(pair.as_ref()) {
            Some((edited, pair)) => {
                let context = Context::parse(&prefix.prefix, &prefix.driver, Origin::Given);
                let mut both = pair.run(&context, &mut budget, Fuel::All)?;
                if !both.aspects.is_empty() {
                    pair.drop_noise(&context, &mut both, &mut budget, Fuel::All)?;
                }
                aspects.extend(both.shown());
                run(edited, &mut budget)?
            }
            None => before.clone(),
        };
        let standing = match (has_failed(&prefix.outcome, &before), has_failed(&now.outcome, &now)) {
            _ if aspects.is_empty() => Standing::Same,
            (true, false) if now.failures.is_empty() => Standing::NowPasses,
            (false, _) if now.failures.len() > before.failures.len() || has_failed(&now.outcome, &now) => {
                Standing::NowFails
            }
            _ => Standing::Changed,
        };
        let runs = [(saved, &before), (edited.unwrap_or(saved), &now)];
        let doubt = runs.iter().find_map(|(version, trace)| Some(version.describe(*trace.thread_hazards.first()?)));
        notes.extend(doubt.map(|doubt| format!("what is said of prefix {number} may be wrong: {doubt}")));
        let snippet = edited.unwrap_or(saved).snippet;
        let outcome = Outcome { line: now.outcome.line.map(|line| snippet.users_line(line)), ..now.outcome };
        replayed.push(Replayed { standing, before: prefix.outcome.clone(), now: outcome, aspects });
    }
    Ok(Replay {
        schema: schema::VERSION,
        id: saved.id.to_owned(),
        against: edited.map(|version| version.id.to_owned()),
        passed: replayed.iter().all(|it| matches!(it.standing, Standing::Same | Standing::NowPasses)),
        prefixes: replayed,
        notes,
        cost: Cost { runs: budget.runs, stopped_by: budget.stopped_by, ..Cost::default() },
    })
}

/// An exception that the code raises on purpose is behaviour to keep, not a failure.
fn has_failed(outcome: &Outcome, trace: &Trace) -> bool {
    match outcome.kind {
        OutcomeKind::Finished | OutcomeKind::Exited => trace.failures.iter().any(|failure| !failure.deliberate),
        OutcomeKind::Raised => trace.failures.is_empty() || trace.failures.iter().any(|failure| !failure.deliberate),
        _ => true,
    }
}

/// How a run of the saved code differs from what the result says.
fn departures(prefix: &Prefix, saved: &Version, trace: &Trace) -> Vec<Aspect> {
    let ending = |outcome: &Outcome| {
        let text = serde_json::json!([outcome.kind, outcome.type_name, outcome.status]);
        text.as_array()
            .into_iter()
            .flatten()
            .filter(|it| !it.is_null())
            .map(|it| it.to_string().replace('"', ""))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let covered =
        saved.users_lines(&trace.covered.iter().copied().filter(|&line| saved.snippet.counts(line)).collect());
    let steady = super::behaviour::without_incidentals;
    let facts = [
        (AspectKind::Ending, "", ending(&prefix.outcome), ending(&trace.outcome)),
        (AspectKind::Output, "stdout", steady(&prefix.stdout), steady(&trace.stdout)),
        (AspectKind::Output, "stderr", steady(&prefix.stderr), steady(&trace.stderr)),
        (AspectKind::Covered, "", format!("{:?}", prefix.covered), format!("{covered:?}")),
    ];
    // Where in its output a loop runs dry depends on the build.
    let was_cut_elsewhere = |kind: &AspectKind, old: &str, new: &str| {
        let ran_dry = [&prefix.outcome, &trace.outcome].iter().all(|it| it.kind == OutcomeKind::OutOfFuel);
        ran_dry && *kind == AspectKind::Output && (old.starts_with(new) || new.starts_with(old))
    };
    let differing = facts.into_iter().filter(|(kind, _, old, new)| old != new && !was_cut_elsewhere(kind, old, new));
    differing
        .map(|(kind, subject, old, new)| Aspect { kind, subject: subject.to_owned(), old: Some(old), new: Some(new) })
        .collect()
}
