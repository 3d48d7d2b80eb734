//! The flags that choose a model and say how it is used.

use std::fs;
use std::path::{Path, PathBuf};

use clap::{Args, value_parser};

use super::console;
use super::error::CommandError;
use crate::engine::{Model, ModelOptions, Options, Policy, Templates};
use crate::model::store;

const ADVICE: &str = "note: without a model, only the built-in rules are used. `partex model pull` downloads one, \
                      and --model names a GGUF file of your own. This note is shown once.\n";

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct ModelFlags {
    /// A GGUF file, or the name of a pulled model [default: the one pulled last]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,

    /// Who chooses the agents' actions [default: both with a model, rules without]
    #[arg(long, value_enum)]
    policy: Option<Policy>,

    /// A model for the environment agent alone
    #[arg(long, value_name = "FILE")]
    environment_model: Option<PathBuf>,

    /// A model for the refinement agent alone
    #[arg(long, value_name = "FILE")]
    refinement_model: Option<PathBuf>,

    /// A model for the evolution agent alone
    #[arg(long, value_name = "FILE")]
    evolution_model: Option<PathBuf>,

    /// Keep the steps that gain nothing in an agent's history
    #[arg(long)]
    no_pruning: bool,

    #[command(flatten)]
    usage: UsageFlags,
}

/// For a command that serves as a gate, whose verdict must not depend on what somebody has pulled.
#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct NamedModelFlags {
    /// A GGUF file, or the name of a pulled model, to supply values [default: none]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,

    #[command(flatten)]
    usage: UsageFlags,
}

#[derive(Args)]
struct UsageFlags {
    /// Calls to a model for one snippet
    #[arg(long, value_name = "N", default_value_t = ModelOptions::default().max_calls)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    max_calls: u32,

    /// Tokens that those calls may read and write
    #[arg(long, value_name = "N", default_value_t = ModelOptions::default().max_tokens)]
    #[arg(value_parser = value_parser!(u64).range(1..))]
    max_tokens: u64,

    /// From 0, for the likeliest reply, to 2
    #[arg(long, value_name = "T", default_value_t = ModelOptions::default().temperature, value_parser = temperature)]
    temperature: f64,

    /// Tokens that a prompt and its reply may have between them
    #[arg(long, value_name = "N", default_value_t = ModelOptions::default().context_size)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    context_size: u32,

    /// Ask only for values that block a line, and not for each text that the rules made up
    #[arg(long)]
    no_realism: bool,

    /// A folder of .jinja files that replace the bundled prompts of the same names
    #[arg(long, value_name = "DIR")]
    templates: Option<PathBuf>,

    /// Threads for one search's inference [default: its share of the cores, up to 8]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    threads: Option<u16>,
}

impl ModelFlags {
    /// Adds these flags to the options of `jobs` searches that run at once. A model that is unusable, or is needed and
    /// absent, fails here, before any work is done.
    pub fn add_to(&self, options: Options, jobs: usize) -> Result<Options, CommandError> {
        let mut options = Options { policy: self.policy, ..options };
        if self.policy != Some(Policy::Rules) {
            options.model = self.model_options(jobs)?;
        }
        options.models()?;
        Ok(options)
    }

    fn model_options(&self, jobs: usize) -> Result<ModelOptions, CommandError> {
        let own = [&self.environment_model, &self.refinement_model, &self.evolution_model];
        let shared = match &self.model {
            None if own.iter().any(|path| path.is_none()) => store::default_model()?,
            given => given.clone(),
        };
        Ok(ModelOptions {
            shared: open(&shared)?,
            environment: open(&self.environment_model)?,
            refinement: open(&self.refinement_model)?,
            evolution: open(&self.evolution_model)?,
            pruning: !self.no_pruning,
            is_default: self.model.is_none(),
            ..self.usage.options(jobs)?
        })
    }
}

impl NamedModelFlags {
    pub fn add_to(&self, options: Options, jobs: usize) -> Result<Options, CommandError> {
        Ok(Options { model: ModelOptions { shared: open(&self.model)?, ..self.usage.options(jobs)? }, ..options })
    }
}

impl UsageFlags {
    fn options(&self, jobs: usize) -> Result<ModelOptions, CommandError> {
        Ok(ModelOptions {
            max_calls: self.max_calls,
            max_tokens: self.max_tokens,
            temperature: self.temperature,
            context_size: self.context_size,
            realism: !self.no_realism,
            templates: self.templates.as_ref().map(Templates::open).transpose()?.unwrap_or_default(),
            threads: self.threads.map_or_else(|| ModelOptions::threads_for(jobs), usize::from),
            ..ModelOptions::default()
        })
    }
}

fn open(path: &Option<PathBuf>) -> Result<Option<Model>, CommandError> {
    Ok(path.as_deref().map(|path| Model::open(store::locate(path))).transpose()?)
}

/// Tells a user who has no model, and has not chosen to do without, how to get one. A file remembers that it has.
pub fn advise_once(options: &Options) {
    let is_news =
        |home: &Path| fs::create_dir_all(home).and_then(|()| fs::File::create_new(home.join("told-of-models"))).is_ok();
    if cfg!(feature = "llama")
        && options.policy.is_none()
        && options.effective_policy() == Policy::Rules
        && crate::home::folder().is_some_and(|home| is_news(&home))
    {
        console::tell(ADVICE);
    }
}

fn temperature(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value| (0.0..=2.0).contains(value)).ok_or("expected a number from 0 to 2")
}
