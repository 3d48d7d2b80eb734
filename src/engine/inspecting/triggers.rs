//! The stages at which a package's code runs unasked: install, start-up and import.

use std::collections::BTreeSet;

use super::{Findings, Inspector};
use crate::agents::{self, Agents};
use crate::context::{Context, Item};
use crate::engine::{Error, SandboxRunner};
use crate::libraries::Trigger;
use crate::python::Literal;
use crate::rules::LeadFollower;
use crate::sandbox::Sandbox;
use crate::schema::{OutcomeKind, Unseen, UnseenKind, When};
use crate::search::{Effects, Settings, TrialRunner};
use crate::trace::Trace;

/// A slow run counts as several, and to import a package is slow. So it is the fuel that should end these searches.
const RUNS_TO_EACH: u32 = 10;

impl Inspector<'_> {
    /// Sets off each of the stage's triggers in a run of its own, and follows the leads of all.
    pub(super) fn trigger(self, stage: When, sandbox: &Sandbox) -> Result<Findings, Error> {
        let triggers = self.package.triggers.iter().filter(|(when, _)| *when == stage).map(|(_, trigger)| trigger);
        let triggers: Vec<&Trigger> = triggers.collect();
        let mut findings = Findings::default();
        if triggers.is_empty() {
            return Ok(findings);
        }
        let usual = self.settings(&self.options.about(&format!("effects {}", stage.phrase())));
        let settings = Settings { max_runs: usual.max_runs.saturating_mul(RUNS_TO_EACH), ..usual };
        let program = sandbox.compile("").map_err(Error::internal)?.map_err(|it| Error::internal(it.message))?;
        let (runner, no_lines) = (SandboxRunner::new(sandbox, program, &self.options.files), BTreeSet::new());
        let objective = Effects::new(&runner, &no_lines, &settings.given);
        let mut agents = Agents::new(TrialRunner::new(runner.subject(), objective, &settings));

        // Modules that an import has brought in, and that it therefore need not be asked to.
        let mut loaded: BTreeSet<String> = BTreeSet::new();
        for (done, &trigger) in triggers.iter().enumerate() {
            settings.progress.report(format_args!("{done} of {} files", triggers.len()));
            if settings.limits.deadline.stop().is_some() {
                break;
            }
            if !loaded.contains(trigger.file()) {
                // However many there are, each gets its run.
                agents.runner.budget.fuel_left = settings.max_fuel;
                let trial = agents.runner.attempt(&context_for(trigger)).map_err(Error::internal)?;
                let trace = &agents.runner.state[trial.map_err(Error::internal)?].trace;
                if let Some(cause) = early_end(trace) {
                    // A package that fails takes all its modules with it.
                    if findings.unseen.iter().all(|it| it.detail != cause) {
                        findings.unseen.push(Unseen::new(UnseenKind::Stopped, trigger.file(), cause));
                    }
                    continue;
                }
                if stage == When::Import {
                    loaded.extend(trace.exploration.lines.keys().cloned());
                }
            }
            if let Trigger::Import { module, .. } = trigger {
                findings.importable.push(module.clone());
            }
        }
        let mut follower = LeadFollower::default();
        if !agents.runner.state.trials.is_empty() {
            agents.run_stages(&mut follower).map_err(Error::search)?;
        }
        let effects = agents.runner.state.trials.iter().flat_map(|trial| trial.trace.effects.iter().cloned());
        findings.add_effects(agents::distinct(effects), stage, "");
        findings.add_search(&agents.runner, &mut follower, stage.phrase());
        Ok(findings)
    }
}

/// The snippet is empty, and the driver asks the decoy machine to do as `pip` or Python would.
fn context_for(trigger: &Trigger) -> Context {
    let text = |text: &String| Literal::from(text.as_str());
    let call = match trigger {
        Trigger::Script(file) => Item::template("__decoy__.run_file($0)", &[text(file).into()]),
        Trigger::Lines(file) => Item::template("__decoy__.run_lines($0)", &[text(file).into()]),
        Trigger::Import { module, .. } => Item::template("__decoy__.load($0)", &[text(module).into()]),
        Trigger::Build { backend, folders, commands } => {
            let folders = Literal::List(folders.iter().map(text).collect());
            let commands = commands.iter().map(|(name, class)| Literal::Tuple(vec![text(name), text(class)]));
            let commands = Literal::List(commands.collect());
            Item::template("__decoy__.build($0, $1, $2)", &[text(backend).into(), folders.into(), commands.into()])
        }
    };
    Context::new(Vec::new(), vec![call])
}

fn early_end(trace: &Trace) -> Option<String> {
    (trace.outcome.kind != OutcomeKind::Finished).then(|| format!("it {}", trace.outcome.phrase()))
}
