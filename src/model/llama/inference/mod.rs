//! Everything that calls llama.cpp. It aborts the process on many kinds of misuse, so each is ruled out beforehand.

mod backend;
#[cfg(test)]
mod benchmark;
mod chat;
mod memory;
mod sampler;
#[cfg(test)]
mod tests;
mod tokenizer;

use std::path::Path;
use std::sync::OnceLock;

use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::model::params::LlamaModelParams;
use llama_cpp_2::token::LlamaToken;

use self::chat::ChatTemplate;
use self::memory::{Memory, Snapshots};
use self::sampler::Sampler;
use self::tokenizer::Tokenizer;
use super::{ModelFile, SessionSettings};
use crate::model::language::{Error, Language, Prompt, Reply, Request};

/// A model in memory.
struct Weights {
    model: LlamaModel,
    tokenizer: Tokenizer,
    template: ChatTemplate,
    snapshots: Snapshots,
}

impl Weights {
    fn load(path: &Path) -> Result<Self, String> {
        // Without a GPU feature there is nowhere to put the layers, and they stay where they are.
        let parameters = LlamaModelParams::default().with_n_gpu_layers(u32::MAX);
        let backend = backend::get()?;
        let model = backend::explained(|| LlamaModel::load_from_file(backend, path, &parameters))?;
        let vocabulary = model.vocab();
        let spell = |token: LlamaToken| match token.0 {
            ..0 => String::new(),
            _ => String::from_utf8_lossy(&vocabulary.token_to_piece(token, true, None)).into_owned(),
        };
        let source = model.chat_template(None).ok().and_then(|template| template.to_string().ok());
        let template = ChatTemplate::new(source.as_deref(), spell(vocabulary.bos()), spell(vocabulary.eos()));
        Ok(Self { tokenizer: Tokenizer::new(&vocabulary), template, snapshots: Snapshots::default(), model })
    }

    fn tokenize(&self, prompt: &Prompt) -> Result<Vec<LlamaToken>, Error> {
        let text = match prompt {
            Prompt::Plain(text) => self.tokenizer.escape(text),
            Prompt::Chat(messages) if messages.is_empty() => String::new(),
            Prompt::Chat(messages) => self.template.render(messages, |text| self.tokenizer.escape(text))?,
        };
        Ok(self.tokenizer.tokenize(&self.model.vocab(), &text))
    }
}

/// Loaded once, by whichever thread asks first. So is a failure.
#[derive(Default)]
pub struct LazyWeights(OnceLock<Result<Weights, String>>);

/// One search's use of a model.
pub struct Session<'a> {
    file: &'a ModelFile,
    settings: SessionSettings,
    memory: Option<Memory<'a>>,
}

impl<'a> Session<'a> {
    pub(super) fn new(file: &'a ModelFile, settings: SessionSettings) -> Self {
        Self { file, settings, memory: None }
    }

    fn weights(&self) -> Result<&'a Weights, Error> {
        let ModelFile { path, weights, .. } = self.file;
        let loaded = weights.0.get_or_init(|| Weights::load(path));
        loaded.as_ref().map_err(|reason| Error::Unloadable { path: path.clone(), reason: reason.clone() })
    }
}

impl Language for Session<'_> {
    fn context_size(&self) -> u32 {
        self.settings.context_size
    }

    fn parameters(&mut self) -> Result<u64, Error> {
        Ok(self.weights()?.model.n_params())
    }

    fn count(&mut self, prompt: &Prompt) -> Result<u32, Error> {
        Ok(length(&self.weights()?.tokenize(prompt)?))
    }

    fn complete(&mut self, request: &Request) -> Result<Reply, Error> {
        let weights = self.weights()?;
        let prompt = weights.tokenize(request.prompt)?;
        let (prompt_tokens, context_size) = (length(&prompt), self.settings.context_size);
        if prompt.is_empty() {
            return Err(Error::EmptyPrompt);
        }
        if prompt_tokens >= context_size {
            return Err(Error::PromptTooLong { tokens: prompt_tokens, context_size });
        }
        let limit = request.max_tokens.min(context_size - prompt_tokens);
        let mut sampler = Sampler::new(weights, request)?;

        // Put back only after a success: a failure leaves its contents unknown.
        let mut memory = match self.memory.take() {
            Some(memory) => memory,
            None => Memory::new(weights, self.settings.clone())?,
        };
        let mut reply = Vec::new();
        let complete = loop {
            if sampler.must_end() {
                break true;
            }
            if length(&reply) == limit {
                break false;
            }
            let logits = match reply.last() {
                None => memory.read_prompt(&prompt)?,
                Some(&token) => memory.read_next(token)?,
            };
            match sampler.next(logits)? {
                Some(token) => reply.push(token),
                None => break true,
            }
        };
        self.memory = Some(memory);

        // Spelt as the grammar saw them. A character may span tokens, so the bytes are joined first.
        let vocabulary = weights.model.vocab();
        let bytes: Vec<u8> = reply.iter().flat_map(|&token| vocabulary.token_to_piece(token, true, None)).collect();
        let text = String::from_utf8_lossy(&bytes).into_owned();
        Ok(Reply { text, complete, prompt_tokens, generated_tokens: length(&reply) })
    }
}

fn length(tokens: &[LlamaToken]) -> u32 {
    tokens.len().try_into().unwrap_or(u32::MAX)
}
