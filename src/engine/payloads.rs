//! Searches the code that a snippet evaluates, so that a dropper shows what it does behind its own guards.

use std::collections::HashSet;

use super::{Error, Options, SandboxRunner};
use crate::agents::{self, Round, RoundKind, SearchResult};
use crate::limits::Limits;
use crate::rules::Rules;
use crate::sandbox::Sandbox;
use crate::schema::{Effect, Payload, PayloadLine};
use crate::search::{Given, Settings};
use crate::trace;

/// How many payloads of one snippet are searched.
const MOST: usize = 16;
/// The runs and the fuel that each gets, even when the snippet and those before it have used the budget.
const FEWEST_RUNS: u32 = 20;
const LEAST_FUEL: u64 = 500_000_000;
/// The fuel of one run. A payload's prefixes are not reported, so an endless loop is not worth sitting through.
const FUEL: u64 = 1_000_000_000;

/// Adds the effects of the payloads to `found`, on the lines that evaluated them. The rules alone search them.
pub fn explore(sandbox: &Sandbox, found: &mut SearchResult, options: &Options) -> Result<Vec<Payload>, Error> {
    let settings = options.settings();
    let mut pending = std::mem::take(&mut found.payloads);
    let (mut payloads, mut seen, mut tried) = (Vec::new(), HashSet::new(), 0);
    let mut runs_left = settings.max_runs;
    // From the end: of layers that unpack one another, the last is the one that does something.
    while let Some(trace::Payload { line, source }) = pending.pop() {
        let source = source.trim_start_matches([' ', '\t']).replace("\r\n", "\n").replace('\r', "\n");
        if !can_act(&source) || !seen.insert(source.clone()) {
            continue;
        }
        if let stop @ Some(_) = settings.limits.deadline.stop() {
            found.add_stop(stop);
            break;
        }
        tried += 1;
        if tried > MOST {
            found.notes.push(format!("only {MOST} of the texts that it evaluates were searched"));
            break;
        }
        let settings = Settings {
            max_runs: runs_left.max(FEWEST_RUNS.min(settings.max_runs)),
            max_fuel: found.fuel_left.max(LEAST_FUEL),
            limits: Limits { fuel: settings.limits.fuel.min(FUEL), ..settings.limits.clone() },
            given: Given::new("", settings.given.files.clone()),
            trajectory: false,
            ..settings.clone()
        };
        let Ok(program) = sandbox.compile(&source).map_err(Error::internal)? else { continue };
        let runner = SandboxRunner::new(sandbox, program, &options.files);
        let subject = runner.subject();
        let round = Round { policy: &mut Rules::new(&settings), kind: RoundKind::Improve };
        let inner = agents::search(subject, subject.statements, &settings, &mut [round]).map_err(Error::search)?;
        let statements = Vec::from_iter(runner.program.statements);
        runs_left = runs_left.saturating_sub(u32::try_from(inner.spent).unwrap_or(u32::MAX));
        found.cost.runs += inner.cost.runs;
        found.fuel_left = found.fuel_left.min(inner.fuel_left);
        found.add_stop(inner.cost.stopped_by);
        let covered = statements.iter().copied().filter(|&line| inner.uncovered.iter().all(|it| it.line != line));
        let covered = covered.collect();
        add_effects(&mut found.effects, inner.effects, line, payloads.len());
        pending.extend(inner.payloads.into_iter().map(|payload| trace::Payload { line, ..payload }));
        for note in inner.notes {
            if !found.notes.contains(&note) {
                found.notes.push(note);
            }
        }
        payloads.push(Payload { line, source, statements, covered });
    }
    found.effects.sort_by_key(|effect| (effect.line, effect.payload));
    Ok(payloads)
}

/// Arithmetic and plain assignments have no effects to find.
fn can_act(source: &str) -> bool {
    source.contains(['(', '[']) || source.contains("import")
}

/// An effect that the snippet's own runs saw too is replaced, since the payload's search knows where it is.
fn add_effects(effects: &mut Vec<Effect>, inner: Vec<Effect>, line: u32, index: usize) {
    let is_same = |a: &Effect, b: &Effect| a.line == line && (a.kind, &a.target) == (b.kind, &b.target);
    let mut added = Vec::new();
    for effect in inner {
        let earlier: Vec<_> = effects.iter().filter(|known| is_same(known, &effect)).collect();
        // The snippet's runs had its real variables, where the payload's search had to invent them.
        let has_other_data =
            earlier.iter().any(|it| it.data.is_some()) && earlier.iter().all(|it| it.data != effect.data);
        if !has_other_data && earlier.iter().all(|it| it.payload.is_none()) {
            let invented = effect.invented && earlier.iter().all(|known| known.invented);
            added.push(Effect { line, invented, payload: Some(PayloadLine { index, line: effect.line }), ..effect });
        }
    }
    let replaces = |new: &Effect, old: &Effect| is_same(old, new) && (old.data.is_none() || old.data == new.data);
    effects.retain(|known| known.payload.is_some() || !added.iter().any(|effect| replaces(effect, known)));
    effects.extend(added);
}
