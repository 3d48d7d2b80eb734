use std::num::NonZeroUsize;
use std::time::Duration;

use serde_json::{Map, Value, json};

use super::{Error, Exclusions, Model, Project, Runtime, Templates, Wheelhouse};
use crate::libraries::Finder;
use crate::limits::Limits;
use crate::model::llama::SessionSettings;
use crate::model::policy::{self, Duty};
use crate::sandbox::GivenFiles;
use crate::schema::{MadeWith, Stage, When};
use crate::search::{Given, Settings};
use crate::snippet::SnippetReader;
use crate::supervision::{Cancellation, Deadline, Supervision, Workers};

/// llama.cpp is bound by memory beyond this, and more threads only wait for each other.
const MOST_THREADS: usize = 8;

/// The budget of a search, and the limits of each run in it. Start from [`Options::default`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The same code, seed and options give the same result.
    pub seed: u64,
    /// How many runs each policy may spend.
    pub max_runs: u32,
    /// The work that all the runs of one search may do together. `None` allows some ten seconds of it, and more in
    /// proportion if `fuel` or `max_runs` is above its default.
    pub max_fuel: Option<u64>,
    /// Whether to call the functions and classes that the snippet only defines.
    pub driver: bool,
    /// Python that ends every prefix, and so fixes values which the search must keep. A variable that it binds is
    /// also passed for any parameter of that name.
    pub given: String,
    /// The MiB that the code may have.
    pub max_size_mib: u32,
    /// The work that one run may do, at about one unit for each WebAssembly instruction.
    pub fuel: u64,
    /// The MiB that one run may allocate.
    pub memory_mib: u32,
    /// The wall time that one run may take. It is only a backstop: fuel is the limit that repeats.
    pub timeout: Duration,
    /// The interpreter.
    pub runtime: Runtime,
    /// Real libraries to import, in place of stand-ins.
    pub wheels: Option<Wheelhouse>,
    /// The user's own modules to import, in place of stand-ins.
    pub project: Option<Project>,
    /// Who chooses the agents' actions. `None` means [`Policy::Both`] if there is a model, and otherwise the rules.
    pub policy: Option<Policy>,
    /// The model, and how it is used.
    pub model: ModelOptions,
    /// Whether to fill in [`Report::trajectory`](crate::schema::Report::trajectory).
    pub trajectory: bool,
    /// Whether to fill in each [`Prefix::trace`](crate::schema::Prefix::trace).
    pub trace: bool,
    /// Whether [`Partex::check`](super::Partex::check) also reports the crashes that the code may not be to blame for.
    pub doubtful: bool,
    /// The stages that [`Partex::inspect`](super::Partex::inspect) looks at; all, if this is empty.
    pub stages: Vec<When>,
    /// The wall time of one call, which then gives what it has found.
    pub max_time: Option<Duration>,
    /// Ends a call from another thread.
    pub cancellation: Cancellation,
    /// How many files or functions one call works on at once. It does not bear on results.
    pub jobs: usize,
    /// Whether a selection from a file gets the project around it, if there is no `project`.
    pub finds_project: bool,
    pub(crate) finder: Finder,
    pub(crate) excluded: Exclusions,
    /// Whether to write the tests that would have real effects.
    pub(crate) allows_effects: bool,
    /// The module of the project that the snippet was taken from, if that is known.
    pub(crate) module: Option<String>,
    /// Whether no other selection from that module will be run, so that the rest of its imports need not be loaded.
    pub(crate) is_the_only_selection: bool,
    pub(crate) files: GivenFiles,
    pub(crate) last_stage: Stage,
    pub(crate) supervision: Supervision,
}

/// Who chooses the agents' actions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Policy {
    /// The built-in rules alone
    Rules,
    /// A model alone
    Model,
    /// The rules, then a model for the values that need meaning
    Both,
}

/// The part of [`Options`] that is about models.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelOptions {
    /// The model of each agent that has none of its own.
    pub shared: Option<Model>,
    /// The environment agent's own model.
    pub environment: Option<Model>,
    /// The refinement agent's own model.
    pub refinement: Option<Model>,
    /// The evolution agent's own model.
    pub evolution: Option<Model>,
    /// How many calls may be made for one snippet.
    pub max_calls: u32,
    /// How many tokens those calls may read and write.
    pub max_tokens: u64,
    /// At zero a model always gives its likeliest reply.
    pub temperature: f64,
    /// The tokens that a prompt and its reply may have between them.
    pub context_size: u32,
    /// Whether steps that gain nothing leave an agent's history.
    pub pruning: bool,
    /// Whether [`Policy::Both`] also asks for the texts that the rules only made up, where no line depends on them.
    pub realism: bool,
    /// The prompts.
    pub templates: Templates,
    /// The threads of one search's inference. Searches that run at once should have no more in all than there are
    /// cores. It does not bear on results.
    pub threads: usize,
    /// Whether `shared` was not named, and is only the model that was pulled last.
    pub(crate) is_default: bool,
}

impl Default for Options {
    fn default() -> Self {
        let Settings { seed, max_runs, driver, last_stage, given, limits, trajectory, .. } = Settings::default();
        let Limits { fuel, memory_mib, timeout, .. } = limits;
        Self {
            seed,
            max_runs,
            max_fuel: None,
            driver,
            given: given.code,
            max_size_mib: SnippetReader::default().max_mib,
            fuel,
            memory_mib,
            timeout,
            runtime: Runtime::Auto,
            wheels: None,
            project: None,
            policy: None,
            model: Default::default(),
            trajectory,
            trace: false,
            doubtful: false,
            stages: Vec::new(),
            max_time: None,
            cancellation: Cancellation::default(),
            jobs: 1,
            finds_project: true,
            finder: Finder::default(),
            excluded: Exclusions::default(),
            allows_effects: false,
            module: None,
            is_the_only_selection: false,
            files: GivenFiles::default(),
            last_stage,
            supervision: Supervision::default(),
        }
    }
}

impl Default for ModelOptions {
    fn default() -> Self {
        Self {
            shared: None,
            environment: None,
            refinement: None,
            evolution: None,
            max_calls: 24,
            max_tokens: 100_000,
            temperature: 0.7,
            context_size: 4096,
            pruning: true,
            realism: true,
            templates: Templates::default(),
            threads: Self::threads_for(1),
            is_default: false,
        }
    }
}

impl ModelOptions {
    /// Each search's share of the cores.
    pub(crate) fn threads_for(jobs: usize) -> usize {
        (std::thread::available_parallelism().map_or(1, NonZeroUsize::get) / jobs).clamp(1, MOST_THREADS)
    }

    fn own(&self) -> [(&'static str, &Option<Model>); 3] {
        [("environment", &self.environment), ("refinement", &self.refinement), ("evolution", &self.evolution)]
    }
}

impl Options {
    pub(super) fn limits(&self) -> Limits {
        let &Self { fuel, memory_mib, timeout, .. } = self;
        Limits { fuel, memory_mib, timeout, deadline: self.supervision.deadline.clone(), ..Limits::default() }
    }

    pub(crate) fn reader(&self) -> SnippetReader {
        SnippetReader { max_mib: self.max_size_mib }
    }

    pub(crate) fn settings(&self) -> Settings {
        let &Self { seed, max_runs, driver, last_stage, trajectory, .. } = self;
        let files = self.files.iter().map(|(path, _)| path.to_owned()).collect();
        let given = Given::new(&self.given, files);
        let (limits, max_fuel) = (self.limits(), self.max_fuel.unwrap_or_else(|| self.usual_max_fuel()));
        let Supervision { progress, workers, .. } = self.supervision.clone();
        Settings { seed, max_runs, max_fuel, driver, last_stage, given, limits, trajectory, progress, workers }
    }

    fn usual_max_fuel(&self) -> u64 {
        let usual = Settings::default();
        let (of_fuel, of_runs) =
            (self.fuel as f64 / usual.limits.fuel as f64, self.max_runs as f64 / usual.max_runs as f64);
        (usual.max_fuel as f64 * of_fuel.max(of_runs).max(1.0)) as u64
    }

    /// The same options for one call: its clock runs from now, and it has not yet read any project around a file.
    pub(crate) fn started(&self) -> Self {
        let deadline = Deadline::cancellable(self.max_time, &self.cancellation);
        let supervision = Supervision { deadline, workers: Workers::new(self.jobs.max(1)), ..self.supervision.clone() };
        Self { supervision, finder: Finder::default(), ..self.clone() }
    }

    /// The same options, with what `earlier` has loaded of the same models and wheels.
    pub(crate) fn reusing(mut self, earlier: &Self) -> Self {
        if self.model == earlier.model {
            self.model = earlier.model.clone();
        }
        let listing = |options: &Self| options.wheels.as_ref().map(|it| (it.clone(), it.0.fingerprint()));
        if listing(&self) == listing(earlier) {
            self.wheels = earlier.wheels.clone();
        }
        self
    }

    /// The same options, whose progress is that of `subject`.
    pub(crate) fn about(&self, subject: &str) -> Self {
        let mut options = self.clone();
        options.supervision.progress = self.supervision.progress.about(subject);
        options
    }

    pub(super) fn session(&self) -> SessionSettings {
        let ModelOptions { context_size, threads, .. } = self.model;
        SessionSettings { context_size, threads, deadline: self.supervision.deadline.clone() }
    }

    pub(crate) fn model_settings(&self) -> policy::Settings {
        let &ModelOptions { max_calls, max_tokens, temperature, pruning, ref templates, .. } = &self.model;
        let (seed, driver, templates) = (self.seed, self.driver, templates.0.clone());
        let duty = match self.effective_policy() {
            Policy::Model => Duty::Agent,
            _ if self.model.realism => Duty::RealisticValues,
            _ => Duty::BlockingValues,
        };
        policy::Settings {
            duty,
            seed,
            driver,
            max_calls,
            max_tokens,
            temperature: temperature as f32,
            pruning,
            templates,
        }
    }

    pub(crate) fn effective_policy(&self) -> Policy {
        let has_model = self.model.shared.is_some() || self.model.own().iter().any(|(_, model)| model.is_some());
        self.policy.unwrap_or(if has_model { Policy::Both } else { Policy::Rules })
    }

    /// The model of each agent, if the policy has a use for them. It is an error to lack one then.
    pub(crate) fn models(&self) -> Result<Option<[&Model; 3]>, Error> {
        if self.effective_policy() == Policy::Rules {
            return Ok(None);
        }
        let [environment, refinement, evolution] = self.model.own().map(|(agent, own)| {
            own.as_ref().or(self.model.shared.as_ref()).ok_or_else(|| {
                let advice = "name one with --model, or get one with `partex model pull`";
                Error::model(format!("there is no model for the {agent} agent: {advice}"))
            })
        });
        Ok(Some([environment?, refinement?, evolution?]))
    }

    /// The same, if they were asked for. A verdict or a finding must not change because somebody has pulled a model.
    pub(super) fn named_models(&self) -> Result<Option<[&Model; 3]>, Error> {
        Ok(self.models()?.filter(|_| !self.model.is_default))
    }

    /// What a result says of its origin.
    pub(crate) fn made_with(&self) -> Result<MadeWith, Error> {
        let (model, options) = self.recorded()?;
        let partex = env!("CARGO_PKG_VERSION").to_owned();
        let (runtime, (runtime_sha256, wheels, project)) = (Runtime::Core.name().to_owned(), Default::default());
        Ok(MadeWith { partex, runtime, runtime_sha256, wheels, project, seed: self.seed, model, options })
    }

    /// The `made_with.model` and `made_with.options` of a result. The options are named after the flags.
    fn recorded(&self) -> Result<(Option<String>, Map<String, Value>), Error> {
        // No `..`, so that a new option cannot be forgotten here. The seed and the files have fields of their own.
        let &Self {
            seed: _,
            max_runs,
            max_fuel,
            driver,
            fuel,
            memory_mib,
            timeout,
            runtime,
            ref wheels,
            ref project,
            policy: _,
            ref model,
            trajectory: _,
            trace,
            ref given,
            max_size_mib: _,
            doubtful: _,
            stages: _,
            max_time: _,
            cancellation: _,
            jobs: _,
            finds_project: _,
            finder: _,
            excluded: _,
            allows_effects: _,
            module: _,
            is_the_only_selection: _,
            files: _,
            last_stage,
            supervision: _,
        } = self;
        let mut options: Vec<(&str, Value)> = vec![
            ("max_runs", max_runs.into()),
            ("driver", driver.into()),
            ("fuel", fuel.into()),
            ("memory", memory_mib.into()),
            ("timeout", timeout.as_secs_f64().into()),
        ];
        options.extend(max_fuel.map(|fuel| ("max_fuel", fuel.into())));
        options.extend(trace.then(|| ("trace", true.into())));
        options.extend((!given.is_empty()).then(|| ("given", given.as_str().into())));
        options.extend((last_stage != Stage::Evolution).then(|| ("last_stage", json!(last_stage))));
        options.extend((runtime != Runtime::Auto).then(|| ("runtime", runtime.name().into())));
        options.extend(wheels.as_ref().map(|wheels| ("wheels", wheels.0.fingerprint().into())));
        options.extend(project.as_ref().map(|project| ("project", project.0.sha256.as_str().into())));
        let mut hash = None;
        if let Some([environment, refinement, evolution]) = self.models()? {
            options.extend([
                ("policy", if self.effective_policy() == Policy::Model { "model" } else { "both" }.into()),
                ("max_calls", model.max_calls.into()),
                ("max_tokens", model.max_tokens.into()),
                ("temperature", model.temperature.into()),
                ("context_size", model.context_size.into()),
                ("pruning", model.pruning.into()),
            ]);
            options.extend((!model.realism).then(|| ("realism", false.into())));
            options.extend(model.templates.0.sha256.as_deref().map(|hash| ("templates", hash.into())));
            for (name, other) in [("environment_model", environment), ("evolution_model", evolution)] {
                if other != refinement {
                    options.push((name, other.sha256()?.into()));
                }
            }
            hash = Some(refinement.sha256()?.to_owned());
        }
        Ok((hash, options.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()))
    }
}
