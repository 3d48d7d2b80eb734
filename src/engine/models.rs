//! The models of a search, and the prompts that they are given.

use std::path::Path;
use std::sync::Arc;

use super::{Error, Options};
use crate::analysis::AnalysisOptions;
use crate::model::language::Language;
use crate::model::llama::{ModelFile, SessionSettings};
use crate::model::policy::{self, Languages, ModelPolicy};

/// A GGUF model. Its weights are loaded when a search first needs them, and its clones share them.
#[derive(Clone, Debug)]
pub struct Model(Arc<ModelFile>);

impl Model {
    /// Makes sure that the file is a whole model, reading only its header.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        ModelFile::check(path).map(|file| Self(Arc::new(file))).map_err(Error::model)
    }

    pub(super) fn sha256(&self) -> Result<&str, Error> {
        self.0.sha256().map_err(Error::model)
    }
}

impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        self.0.path() == other.0.path()
    }
}

/// The templates from which a model's prompts are made. The default is the bundled set.
#[derive(Clone, Debug, Default)]
pub struct Templates(pub(super) Arc<policy::Templates>);

impl Templates {
    /// The bundled set, with each `.jinja` file in the folder in place of the template of that name.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        policy::Templates::overridden_from(folder.as_ref()).map(|own| Self(Arc::new(own))).map_err(Error::model)
    }
}

impl PartialEq for Templates {
    fn eq(&self, other: &Self) -> bool {
        self.0.sha256 == other.0.sha256
    }
}

impl Options {
    /// It loads nothing until it has something to ask.
    pub(super) fn policy_of<'m>(&self, of_agents: [&'m Model; 3], analysis: AnalysisOptions) -> ModelPolicy<'m> {
        ModelPolicy::new(sessions(of_agents, self.session()), self.model_settings(), analysis)
    }
}

/// One session for each model, however many agents use it.
fn sessions(of_agents: [&Model; 3], settings: SessionSettings) -> Languages<'_> {
    let mut distinct: Vec<&Model> = Vec::new();
    let of_agent = of_agents.map(|model| {
        distinct.iter().position(|known| *known == model).unwrap_or_else(|| {
            distinct.push(model);
            distinct.len() - 1
        })
    });
    let models = distinct.into_iter().map(|model| Box::new(model.0.session(settings.clone())) as Box<dyn Language>);
    Languages { models: models.collect(), of_agent }
}
