//! Takes the place of `inference` in a build without llama.cpp, so that no other code has two versions.

use super::{ModelFile, SessionSettings};
use crate::model::language::{Error, Language, Prompt, Request, Response};

#[derive(Default)]
pub struct LazyWeights;

pub struct Session<'a> {
    _weights: &'a LazyWeights,
    settings: SessionSettings,
}

impl<'a> Session<'a> {
    pub(super) fn new(file: &'a ModelFile, settings: SessionSettings) -> Self {
        Self { _weights: &file.weights, settings }
    }
}

impl Language for Session<'_> {
    fn context_size(&self) -> u32 {
        self.settings.context_size
    }

    fn parameters(&mut self) -> Result<u64, Error> {
        Err(Error::NotBuiltIn)
    }

    fn count(&mut self, _: &Prompt) -> Result<u32, Error> {
        Err(Error::NotBuiltIn)
    }

    fn complete(&mut self, _: &Request) -> Result<Response, Error> {
        Err(Error::NotBuiltIn)
    }
}

#[test]
fn a_model_is_refused_with_the_reason() {
    assert!(ModelFile::check("model.gguf").unwrap_err().to_string().contains("without the `llama` feature"));
}
