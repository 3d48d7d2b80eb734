//! What the functions of one file do when they are called.
//!
//! To force a call and its branches costs a run each and no reasoning, so that comes first. The rules then look for real
//! calls that get to the effects which that showed, and to the lines which made-up arguments could not get to.

use std::collections::BTreeSet;

use super::{Findings, Inspector};
use crate::agents::{Agents, Behaviour};
use crate::analysis::{AnalysisOptions, Outline};
use crate::engine::environment::Environment;
use crate::engine::{Error, Options, SandboxRunner};
use crate::libraries::SourceFile;
use crate::python::Literal;
use crate::rules::{LeadFollower, Rules};
use crate::schema::{Effect, PolicyKind, Stage, Unseen, UnseenKind};
use crate::search::{Effects, Settings, Subject, TrialRunner};

/// The runs that the rules get for a file, and how many of the lines that are left to them earn one more.
const LEAST_RUNS: u32 = 40;
const LINES_TO_A_RUN: u32 = 3;
/// The runs for leads that each statement earns, on top of `--max-runs`.
const RUNS_TO_A_LINE: u32 = 2;

impl Inspector<'_> {
    pub(super) fn call_into(self, file: &SourceFile, loaded: &Environment) -> Result<Findings, Error> {
        let (mut findings, source) = self.read(file);
        let module = Some(file.module.clone()).filter(|name| !name.is_empty());
        let options = &Options { module, ..self.options.about(&file.path) };
        let deadline = &options.supervision.deadline;
        let Some(source) = source.filter(|_| deadline.stop().is_none()) else { return Ok(findings) };
        options.supervision.progress.report("reading");
        let sandbox = loaded.for_a_module(&source, options);
        match sandbox.and_then(|it| Ok((it.compile(&source).map_err(Error::internal)?, it))) {
            Ok((Ok(program), sandbox)) => {
                findings.statements.insert(file.path.clone(), program.statements.clone());
                let runner = SandboxRunner::new(&sandbox, program, &options.files);
                CallSearch { file, subject: runner.subject(), options, findings: &mut findings }
                    .run(self.settings(options))?;
            }
            Ok((Err(invalid), _)) => {
                let line = invalid.line.map(|line| format!("line {line}: ")).unwrap_or_default();
                findings.unseen.push(Unseen::new(UnseenKind::Unreadable, &file.path, line + &invalid.message));
            }
            Err(_) if deadline.has_passed() => {}
            Err(error) => return Err(error),
        }
        Ok(findings)
    }

    /// Its statements as tree-sitter has them, and its source if that can be read.
    pub(super) fn read(self, file: &SourceFile) -> (Findings, Option<String>) {
        let mut findings = Findings::default();
        let source = self.options.reader().module(&file.bytes).map(|it| it.source);
        match &source {
            Ok(source) => {
                _ = findings.statements.insert(file.path.clone(), Outline::read(source).code_lines().collect())
            }
            Err(cause) => findings.unseen.push(Unseen::new(UnseenKind::Unreadable, &file.path, cause.to_string())),
        }
        (findings, source.ok())
    }
}

struct CallSearch<'a> {
    file: &'a SourceFile,
    subject: Subject<'a>,
    options: &'a Options,
    findings: &'a mut Findings,
}

impl<'a> CallSearch<'a> {
    fn run(mut self, usual: Settings) -> Result<(), Error> {
        let statements = self.subject.statements;
        let max_runs = usual.max_runs.saturating_add(statements.len() as u32 * RUNS_TO_A_LINE);
        let for_leads = Settings { max_runs, ..usual.clone() };
        let mut follower = LeadFollower::default();
        let forcing = self.start(statements, &for_leads)?;
        let wanted = self.finish(forcing, &mut follower)?;
        if wanted.is_empty() {
            return Ok(());
        }

        let max_runs = (LEAST_RUNS + wanted.len() as u32 / LINES_TO_A_RUN).min(usual.max_runs);
        let for_rules = Settings { max_runs, last_stage: Stage::Refinement, ..usual };
        let analysis = AnalysisOptions { module: self.options.module.clone(), ..AnalysisOptions::default() };
        let mut calling = self.start(&wanted, &for_rules)?;
        calling.run_stages(&mut Rules::with_options(&for_rules, analysis)).map_err(Error::search)?;
        calling.runner.settings = &for_leads;
        self.finish(calling, &mut follower.for_another_search()).map(drop)
    }

    fn start<'s>(&self, wanted: &'s BTreeSet<u32>, settings: &'s Settings) -> Result<Agents<'s, Effects<'s>>, Error>
    where
        'a: 's,
    {
        let [module, path] = [&self.file.module, &self.file.path].map(|text| Literal::from(text.as_str()));
        let preamble = format!("__decoy__.stand_for({module}, {path})");
        let objective = Effects::new(self.subject.runner, wanted, &settings.given).after(preamble);
        Agents::start(TrialRunner::new(self.subject, objective, settings), PolicyKind::Rules).map_err(Error::search)
    }

    /// Follows the leads of a search, and gives the lines that a better call might tell more about.
    fn finish(&mut self, mut agents: Agents<Effects>, follower: &mut LeadFollower) -> Result<BTreeSet<u32>, Error> {
        agents.run_stages(follower).map_err(Error::search)?;
        let state = &agents.runner.state;
        let effects = Behaviour::new(state).distinct_effects();
        let is_doubtful = |it: &&Effect| it.forced && (it.acts() || it.sensitive.is_some());
        let doubtful = effects.iter().filter(is_doubtful).map(|it| state.outline.start_of(it.line));
        let wanted = doubtful.chain(state.uncovered()).filter(|line| self.subject.statements.contains(line)).collect();
        self.findings.add_effects(effects, self.file.when, &self.file.path);
        self.findings.add_search(&agents.runner, follower, &self.file.path);
        Ok(wanted)
    }
}
