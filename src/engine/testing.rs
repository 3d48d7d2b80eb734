//! A module of a project in, its tests out.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use std::rc::Rc;
use std::time::Instant;

use indexmap::IndexSet;

use super::environment::Environment;
use super::modules::Loaded;
use super::{
    Attempt, Error, ModelOptions, Options, Partex, Policy, Project, SandboxRunner, WantedFile, preparing, rounded,
    supervised,
};
use crate::analysis::declarations::{Function, Parameter};
use crate::analysis::{AnalysisOptions, Facts, Root};
use crate::context::{Context, Origin, Value};
use crate::python;
use crate::sandbox::{Job, Purpose};
use crate::schema::{self, Cost, Effect, Prefix, Stop, TestFile};
use crate::snippet::{Extent, Selection, Snippet};
use crate::suite::{Suite, SuiteSearch, Targets};
use crate::supervision::Supervision;
use crate::values::draw::Callee;

/// The search for one function's world gets this share of the runs, since most of its lines are covered by then.
const SHARE_FOR_WORLDS: u32 = 4;

const RUN_ITS_IMPORTS_AGAIN: &str = "from _partex import subject; subject.run_its_imports_again()";

/// A source file that can be imported.
#[derive(Clone)]
pub(crate) struct SourceModule {
    pub id: String,
    pub name: String,
    snippet: Snippet,
    project: Project,
    /// The definitions to test, if not all, and each as a selection.
    names: Vec<String>,
    selections: Vec<Snippet>,
}

impl SourceModule {
    pub fn new(file: WantedFile, options: &Options) -> Attempt<Self> {
        let (selections, failed) = (file.parts()?, |error| (file.id.clone(), error));
        let (project, name) = file.home(options).map_err(failed)?;
        let name =
            name.map_err(|cause| failed(Error::bad_arguments(format!("a test could not import it, since {cause}"))))?;
        let names = file.selections.iter().filter_map(Selection::name).map(str::to_owned).collect();
        Ok(Self { id: file.id, name, snippet: file.snippet, project, names, selections })
    }

    /// That of its tests. Those of a few definitions must not take the place of those of the whole module.
    pub fn file_name(&self) -> String {
        let names = self.names.iter().map(|name| python::snake_case(name));
        let words: Vec<String> = std::iter::once(self.name.clone()).chain(names).collect();
        format!("test_{}.py", words.join("_").replace('.', "_"))
    }

    fn is_selected(&self, line: u32) -> bool {
        self.selections.is_empty() || self.selections.iter().any(|it| it.counts(line))
    }
}

impl Partex {
    /// `write` gives the text of the file, of which there is none if there are no tests.
    pub(crate) fn tests(
        &self,
        module: &SourceModule,
        options: &Options,
        write: fn(&Suite, &str) -> String,
    ) -> Result<(TestFile, Option<String>), Error> {
        let start = Instant::now();
        let (project, name) = (Some(module.project.clone()), Some(module.name.clone()));
        let options = &Options { project, module: name, ..options.about(&module.id) };
        let work = || {
            let plain = &self.sandbox_for(&format!("{}\nimport {}\n", module.snippet.source, module.name), options)?;
            let (suite, mut record) = Testing { partex: self, module, plain, options }.suite()?;
            record.cost.seconds = rounded(start.elapsed().as_secs_f64());
            Ok((record, (!suite.tests.is_empty()).then(|| write(&suite, &module.name))))
        };
        supervised(options, work)
    }
}

struct Testing<'a> {
    partex: &'a Partex,
    module: &'a SourceModule,
    /// The sandbox that `run` would use for the file.
    plain: &'a Environment,
    options: &'a Options,
}

impl Testing<'_> {
    fn suite(&self) -> Result<(Suite, TestFile), Error> {
        let Self { module, options, .. } = *self;
        let Supervision { deadline, workers, .. } = &options.supervision;
        let loads = workers.map(&[Purpose::Conditions, Purpose::Elsewhere], |&purpose| self.load(purpose));
        let [here, elsewhere] = <[_; 2]>::try_from(loads).map_err(|_| Error::internal("a load has no result"))?;
        let here = here?;
        self.check_import(&here)?;
        let runner = here.runner(options);
        let analysis = AnalysisOptions { module: Some(module.name.clone()), ..AnalysisOptions::default() };
        let facts =
            Facts::read_with_options(&module.snippet.source, self.plain.installed.clone(), analysis.clone().into());
        let targets = Targets::new(Rc::new(facts), &here.whole.statements, |line| module.is_selected(line));
        let each = options.settings();
        let all = SuiteSearch::settings(&targets, &each);
        let mut search = SuiteSearch::sample(runner.subject(), &targets, [&each, &all]).map_err(Error::internal)?;

        let (unfinished, missed) = (search.unfinished(), &targets.statements - &search.covered());
        let gaps: Vec<Gap> =
            unfinished.iter().map(|it| Gap::in_function(it, search.has_entered(it), &missed)).collect();
        let mut cost = Cost::default();
        for (function, worlds) in unfinished.iter().zip(workers.map(&gaps, |gap| self.worlds(gap))) {
            let (prefixes, own) = worlds?;
            cost.add(own);
            for prefix in &prefixes {
                search.adopt(function, &context_of(prefix)).map_err(Error::internal)?;
            }
        }
        let (search, asking) = self.with_a_models_values(search, &targets, analysis)?;
        cost.add(asking);
        let suite = search.finish(&elsewhere?.runner(options), self.options.allows_effects).map_err(Error::internal)?;
        // Runs that the deadline ended would pass for tests that are not steady.
        if let Some(stop) = deadline.stop().filter(|_| deadline.has_passed()) {
            return Err(Error::stopped(stop));
        }
        cost.add(Cost { runs: suite.runs, stopped_by: suite.stopped_by, ..Cost::default() });
        let notes = self.plain.notes.iter().cloned().chain(cost.stopped_by.map(Stop::note)).collect();
        let record = record(module, &suite, &targets, notes, cost);
        Ok((suite, record))
    }

    /// Each function adds to the model's budget, as it does to that of the runs.
    fn with_a_models_values<'s>(
        &self,
        search: SuiteSearch<'s>,
        targets: &Targets,
        analysis: AnalysisOptions,
    ) -> Result<(SuiteSearch<'s>, Cost), Error> {
        let Some(models) = self.options.models()? else { return Ok((search, Cost::default())) };
        let (mut options, functions) =
            (self.options.clone(), u32::try_from(targets.functions.len()).unwrap_or(u32::MAX));
        options.model.max_calls = options.model.max_calls.saturating_mul(functions);
        options.model.max_tokens = options.model.max_tokens.saturating_mul(functions.into());
        search.with_realistic_values(&mut options.policy_of(models, analysis)).map_err(Error::search)
    }

    fn load(&self, purpose: Purpose) -> Result<Loaded, Error> {
        let SourceModule { name, snippet, .. } = self.module;
        let whole = self.plain.compile_for(purpose, &snippet.source).map_err(Error::internal)?;
        let whole = whole.map_err(|invalid| Error::syntax(preparing::complaint(invalid), snippet))?;
        self.partex.load(name, whole, purpose, self.options)
    }

    /// Every test imports the module. So that has to work, and what it does on the way is every test's effect.
    fn check_import(&self, here: &Loaded) -> Result<(), Error> {
        let unimportable = |cause| Error::library(format!("a test could not import it, since {cause}"));
        let trace = here.import(self.options)?.map_err(unimportable)?;
        if self.options.allows_effects {
            return Ok(());
        }
        let again = here.sandbox.compile(RUN_ITS_IMPORTS_AGAIN).map_err(Error::internal)?;
        let again = again.map_err(|invalid| Error::internal(invalid.message))?;
        let others = here.sandbox.run(&Job::new(&again, "", ""), &self.options.limits()).map_err(Error::internal)?;
        let own = trace.effects.iter().map(|effect| (effect, Some(effect.line)));
        match own.chain(others.effects.iter().map(|effect| (effect, None))).find(|(effect, _)| effect.is_dangerous()) {
            Some((Effect { target, .. }, line)) => {
                let advice = "--allow-effects writes the tests all the same";
                let cause = format!("to import it has an effect on {target}, which would be real: {advice}");
                Err(Error::effects(cause, line))
            }
            None => Ok(()),
        }
    }

    /// What `run` finds for one function: the files, variables and input that no annotation tells of.
    fn worlds(&self, gap: &Gap) -> Result<(Vec<Prefix>, Cost), Error> {
        if let stopped_by @ Some(_) = self.options.supervision.deadline.stop() {
            return Ok((Vec::new(), Cost { stopped_by, ..Cost::default() }));
        }
        let selection = Selection::Lines(gap.lines.clone());
        let snippet = self.module.snippet.clone().narrowed(Some(&selection)).map_err(Error::unusable)?;
        let max_runs = self.options.max_runs.div_ceil(SHARE_FOR_WORLDS);
        let max_fuel = Some(self.options.settings().max_fuel / u64::from(SHARE_FOR_WORLDS));
        // The tests are made realistic in the end, all together.
        let model = ModelOptions { realism: false, ..self.options.model.clone() };
        let options =
            Options { max_runs, max_fuel, model, ..self.options.about(&format!("{}::{}", self.module.id, gap.name)) };
        // The rules would then find nothing that drawn calls have not.
        let is_beyond_the_rules = gap.was_drawn_for && !uses_its_world(&snippet, self.plain);
        if is_beyond_the_rules && options.effective_policy() == Policy::Rules {
            return Ok(Default::default());
        }
        let (snippet, program) = preparing::prepare(self.plain, &snippet, Extent::Part)?;
        let mut wanted = preparing::wanted(&snippet, &program);
        // A model is too slow to be asked for lines that have their tests.
        wanted.retain(|&line| !is_beyond_the_rules || gap.missed.contains(&snippet.users_line(line)));
        let runner = SandboxRunner::new(self.plain, program, &options.files);
        let found = super::search(runner.subject(), &wanted, snippet.file(), &options)?;
        Ok((found.prefixes.into_iter().filter(|it| it.stand_ins.is_empty()).collect(), found.cost))
    }
}

/// A function with lines that drawn calls did not cover.
struct Gap {
    name: String,
    lines: RangeInclusive<u32>,
    /// Its statements that no test covers yet.
    missed: BTreeSet<u32>,
    /// Whether they got into it, and it says what each of its parameters is.
    was_drawn_for: bool,
}

impl Gap {
    fn in_function(function: &Rc<Function>, is_entered: bool, missed: &BTreeSet<u32>) -> Self {
        let missed = function.statements_among(missed).collect();
        let is_open = |it: &Parameter| it.ty.is_unknown() && !it.is_optional && !it.collects();
        let was_drawn_for = is_entered && (function.is_annotated || !function.parameters.iter().any(is_open));
        Self { name: Callee::of(function).name(), lines: function.lines.clone(), missed, was_drawn_for }
    }
}

fn uses_its_world(selection: &Snippet, sandbox: &Environment) -> bool {
    let is_of_the_world = |root: &Root| {
        matches!(root, Root::File { .. } | Root::Stdin | Root::Input | Root::Argv | Root::CommandLine | Root::Environ)
    };
    Facts::read_with(&selection.source, sandbox.installed.clone()).places.roots().any(|(_, root)| is_of_the_world(root))
}

/// The module is imported by its name, and has its package.
fn context_of(found: &Prefix) -> Context {
    let parsed = Context::parse(&found.prefix, &found.driver, Origin::Inferred);
    let marked = |value| {
        let suggestion = found.suggested.iter().find(|it| it.value == Value::to_string(value))?;
        Some((value, Value::parse(&suggestion.value, Origin::Suggested).named(&suggestion.name)))
    };
    let parsed = parsed.replacing(&Vec::from_iter(parsed.values().filter_map(marked)));
    parsed.filter_map(|_, item| (item.name() != Some("__package__")).then(|| item.clone()))
}

fn record(module: &SourceModule, suite: &Suite, targets: &Targets, notes: Vec<String>, cost: Cost) -> TestFile {
    let covered: BTreeSet<u32> = suite.tests.iter().flat_map(|test| &test.covered).copied().collect();
    let crashes = suite.crashes.iter().map(|crash| schema::Crash {
        function: crash.callee.name(),
        line: crash.error.lines.last().copied().unwrap_or(crash.callee.function.line()),
        type_name: crash.error.kind.clone(),
        message: crash.error.message.clone(),
        driver: format!("{}{}", crash.context.prefix(), crash.context.driver()),
    });
    let left_out = suite.left_out.iter().map(|it| schema::LeftOut {
        function: it.callee.name(),
        reason: it.omission,
        detail: it.detail.clone(),
    });
    let suggested = suite.tests.iter().flat_map(|test| {
        let in_its_test = |suggestion| schema::Suggested { function: test.callee.name(), suggestion };
        test.context.suggestions().into_iter().map(in_its_test)
    });
    TestFile {
        schema: schema::VERSION,
        id: module.id.clone(),
        module: module.name.clone(),
        output: None,
        tests: suite.tests.len(),
        statements: targets.statements.iter().copied().collect(),
        covered: covered.into_iter().collect(),
        crashes: crashes.collect(),
        left_out: IndexSet::<_>::from_iter(left_out).into_iter().collect(),
        suggested: IndexSet::<_>::from_iter(suggested).into_iter().collect(),
        notes,
        cost,
    }
}
