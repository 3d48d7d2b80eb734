//! The sandboxes in which one file's functions are searched for crashes.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::rc::Rc;

use super::FileToCheck;
use super::findings::{Found, Setting};
use super::targets::{Gap, Target};
use crate::agents::Policy;
use crate::analysis::declarations::Declarations;
use crate::analysis::{AnalysisOptions, Facts};
use crate::autopsy::{self, Examiner};
use crate::crashes::{self, Crashes, Findings};
use crate::engine::environment::{Environment, absence_note};
use crate::engine::modules::Loaded;
use crate::engine::{Error, Options, Partex, SandboxRunner, preparing};
use crate::python::{self, Tree};
use crate::sandbox::{Program, Purpose};
use crate::schema::{Cost, Stop};
use crate::search::{Settings, TrialRunner};
use crate::snippet::{Extent, Snippet};

pub struct Searches<'a> {
    partex: &'a Partex,
    file: &'a FileToCheck,
    /// As CPython accepts it.
    pub snippet: Snippet,
    statements: BTreeSet<u32>,
    pub options: Options,
    /// The sandbox that `run` would use for the file, and that in which it is imported, or why there is none.
    plain: Environment,
    pub imported: Result<Loaded, String>,
}

impl<'a> Searches<'a> {
    pub fn prepare(partex: &'a Partex, file: &'a FileToCheck, options: &Options) -> Result<Self, Error> {
        let options = Options { project: file.project.clone(), module: file.module.clone().ok(), ..options.clone() };
        let itself = options.module.iter().map(|name| format!("import {name}\n"));
        let plain = partex.sandbox_for(&format!("{}\n{}", file.snippet.source, String::from_iter(itself)), &options)?;
        let (snippet, whole) = preparing::prepare_for(Purpose::Conditions, &plain, &file.snippet, Extent::Whole)?;
        let statements = whole.statements.clone();
        let imported = match &file.module {
            Ok(name) => {
                let loaded = partex.load(name, whole, Purpose::Conditions, &options)?;
                loaded.import(&options)?.map(|_| loaded)
            }
            Err(why) => Err(why.clone()),
        };
        Ok(Self { partex, file, snippet, statements, options, plain, imported })
    }

    /// Those on its [missing dependencies](Self::absent) are left out, since many files share them.
    pub fn notes(&self) -> Vec<String> {
        let repairs = self.snippet.notes.iter().filter(|it| !self.file.snippet.notes.contains(it)).cloned();
        let apart = self.imported.as_ref().err().map(|why| {
            format!("its functions were checked one by one, without the rest: it cannot be imported, since {why}")
        });
        let own = repairs.chain(apart).map(|note| format!("{}: {note}", self.file.id));
        let itself = self.options.module.as_ref().map(|name| format!("{name} needs a stand-in"));
        let said = Vec::from_iter(absence_note(self.absent()).into_iter().chain(itself));
        own.chain(self.plain.notes.iter().filter(|note| !said.iter().any(|it| note.starts_with(it))).cloned()).collect()
    }

    pub fn absent(&self) -> &BTreeSet<String> {
        &self.plain.absent
    }

    pub fn targets(&self) -> Vec<Target> {
        Target::all_in(&self.snippet, &self.statements, self.file.focus.as_deref())
    }

    /// The crashes, the statements that were reached, and the cost.
    pub fn search(&self, targets: &[Target]) -> Result<(Vec<Found>, BTreeSet<u32>, Cost), Error> {
        let (drawn, open) = match &self.imported {
            Ok(loaded) if !targets.is_empty() => self.draw(loaded, targets)?,
            _ => Default::default(),
        };
        let gaps = Vec::from_iter(targets.iter().filter_map(|it| it.gap(&drawn.reached, !open.contains(&it.name))));
        let solved = self.options.supervision.workers.map(&gaps, |gap| self.solve(gap));
        let all = std::iter::once((Setting::Imported, drawn))
            .chain(solved.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten());
        let (mut found, mut reached, mut cost) = (Vec::new(), BTreeSet::new(), Cost::default());
        for (setting, findings) in all {
            found.extend(findings.crashes.into_iter().map(|crash| Found { crash, setting: setting.clone() }));
            reached.extend(findings.reached);
            cost.add(findings.cost);
        }
        Ok((found, reached, cost))
    }

    /// Also gives the functions that do not say what they take, so that drawn calls tell little about them.
    fn draw(&self, loaded: &Loaded, targets: &[Target]) -> Result<(Findings, BTreeSet<String>), Error> {
        let (runner, source, each) = (loaded.runner(&self.options), &self.snippet.source, self.options.settings());
        let facts =
            Rc::new(Facts::read_with_options(source, self.plain.installed.clone(), analysis(&self.options).into()));
        let settings = Settings { max_fuel: each.max_fuel.saturating_mul(targets.len() as u64), ..each.clone() };
        let (file, given) = (&Tree::parse(source), &settings.given);
        let examiner = Examiner {
            runner: &runner,
            given,
            facts: &facts,
            file,
            declarations: &facts.declarations,
            extent: autopsy::Extent::WholeFile,
        };
        let wanted = targets.iter().flat_map(|it| &it.statements).copied().collect();
        let search = TrialRunner::new(runner.subject(), Crashes::new(examiner, &wanted), &settings);
        let found = crashes::draw(search, &facts, each.max_runs, self.options.doubtful).map_err(Error::internal)?;
        let open = facts.declarations.own_functions().into_iter().filter(|it| !it.is_annotated);
        Ok((found, open.map(|it| it.address.path.clone()).collect()))
    }

    /// Among the real functions of its file, and then alone if those keep it from one of the aims.
    fn solve(&self, gap: &Gap) -> Result<Vec<(Setting, Findings)>, Error> {
        let (target, mut all, mut aims) = (gap.target, Vec::new(), gap.aims.clone());
        for setting in [Setting::Selected(target.name.clone()), Setting::Alone(target.name.clone())] {
            if let stopped_by @ Some(_) = self.options.supervision.deadline.stop() {
                all.push((setting, Findings { cost: Cost { stopped_by, ..Cost::default() }, ..Findings::default() }));
                break;
            }
            let mut found = self.solve_in(&self.apart(&setting, &target.lines)?, gap, &aims)?;
            // A share is meant to run out.
            found.cost.stopped_by.take_if(|it| *it == Stop::Fuel && gap.share() < 1.0);
            aims = &aims - &found.reached;
            let has_crashed = found.crashes.iter().any(|it| !it.charge.is_doubtful);
            all.push((setting, found));
            if has_crashed || aims.is_empty() || gap.is_a_remainder {
                break;
            }
        }
        Ok(all)
    }

    fn solve_in(&self, apart: &Apart, gap: &Gap, aims: &BTreeSet<u32>) -> Result<Findings, Error> {
        let target = gap.target;
        let Apart { program, options, .. } = apart;
        let options = options.about(&format!("{}::{}", self.file.id, target.name));
        let (each, source) = (options.settings(), &self.snippet.source);
        let share = gap.share();
        let max_runs = (f64::from(each.max_runs) * share).ceil() as u32;
        let settings = Settings { max_runs, max_fuel: (each.max_fuel as f64 * share) as u64, ..each };
        let wanted = &target.statements & &program.statements;
        let reading =
            AnalysisOptions { focus: Some(wanted.clone()), file: Some(source.as_str().into()), ..analysis(&options) };
        let (facts, file) = (&Facts::read(&program.source), &Tree::parse(source));
        let declarations = &Declarations::new(source, &self.plain.installed, &analysis(&self.options));
        let runner = apart.runner();
        let examiner = Examiner {
            runner: &runner,
            given: &settings.given,
            facts,
            file,
            declarations,
            extent: autopsy::Extent::PartOfAFile,
        };
        let search = TrialRunner::new(runner.subject(), Crashes::new(examiner, &wanted), &settings);
        let mut model = options.named_models()?.map(|models| options.policy_of(models, reading.clone()));
        let model = model.as_mut().map(|it| it as &mut dyn Policy);
        crashes::solve(search, &reading, aims, model, self.options.doubtful).map_err(Error::search)
    }

    pub fn apart(&self, setting: &Setting, lines: &[RangeInclusive<u32>]) -> Result<Apart, Error> {
        let mut selection = self.snippet.focused(&Tree::parse(&self.snippet.source), lines.to_vec());
        let (mut sandbox, mut options) = (self.plain.clone(), self.options.clone());
        if let Setting::Alone(_) = setting {
            // Without its operators, a class would lack what its instances are there for.
            selection = selection.alone(|name, _| python::is_dunder(name) && name != "__init__").unwrap_or(selection);
            (options.project, options.module) = (None, None);
            sandbox = self.partex.sandbox_for(&selection.source, &options)?;
        }
        let (_, program) = preparing::prepare(&sandbox, &selection, Extent::Part)?;
        Ok(Apart { sandbox, program, options })
    }
}

/// One function, ready to run without the rest of its module.
pub struct Apart {
    sandbox: Environment,
    program: Program,
    options: Options,
}

impl Apart {
    pub fn runner(&self) -> SandboxRunner<'_> {
        SandboxRunner::new(&self.sandbox, self.program.clone(), &self.options.files)
    }
}

fn analysis(options: &Options) -> AnalysisOptions {
    AnalysisOptions { module: options.module.clone(), ..AnalysisOptions::default() }
}
