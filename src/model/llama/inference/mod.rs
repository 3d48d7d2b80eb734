//! Everything that calls llama.cpp. It aborts the process on many kinds of misuse, so each is ruled out beforehand.

mod backend;
#[cfg(test)]
mod benchmark;
mod chat;
mod draft;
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
use self::draft::Draft;
use self::memory::{Memory, Snapshots};
use self::sampler::Sampler;
use self::tokenizer::Tokenizer;
use super::{ModelFile, SessionSettings};
use crate::model::language::{Error, Language, Prompt, Request, Response};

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

    /// A recurrent or hybrid model keeps one running state, which cannot go back to an earlier token.
    fn can_rewind(&self) -> bool {
        !self.model.is_recurrent() && !self.model.is_hybrid()
    }

    /// Takes an opening quote off the end of a prompt, for the reply to start with (token healing). `"$` and `"#` are
    /// single tokens, so after a lone quote a model would hardly write a price or a colour.
    fn take_opening(&self, prompt: &mut Vec<LlamaToken>) -> String {
        let piece = |token: &LlamaToken| self.model.vocab().token_to_piece(*token, true, None);
        let opens =
            |piece: Vec<u8>| piece.ends_with(b"\"") && piece.iter().all(|it| *it == b' ' || it.is_ascii_punctuation());
        let has_more = prompt.len() > 1;
        let last = prompt.pop_if(|last| has_more && opens(piece(last)));
        last.map(|token| String::from_utf8_lossy(&piece(&token)).into_owned()).unwrap_or_default()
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

    fn complete(&mut self, request: &Request) -> Result<Response, Error> {
        let weights = self.weights()?;
        let mut prompt = weights.tokenize(request.prompt)?;
        let (prompt_tokens, context_size) = (length(&prompt), self.settings.context_size);
        if prompt.is_empty() {
            return Err(Error::EmptyPrompt);
        }
        if prompt_tokens >= context_size {
            return Err(Error::PromptTooLong { tokens: prompt_tokens, context_size });
        }
        let limit = request.max_tokens.min(context_size - prompt_tokens) / request.samples.max(1);
        let opening = weights.take_opening(&mut prompt);
        let draft = |sample| Sampler::new(weights, request, &opening, sample).map(|sampler| Draft::new(sampler, limit));
        let mut drafts = (0..request.samples).map(draft).collect::<Result<Vec<_>, _>>()?;

        // Put back only after a success: a failure leaves its contents unknown.
        let mut memory = match self.memory.take() {
            Some(memory) => memory,
            None => Memory::new(weights, self.settings.clone())?,
        };
        for batch in drafts.chunks_mut(memory.lanes()) {
            draft::write(&mut memory, &prompt, batch)?;
        }
        self.memory = Some(memory);

        let generated_tokens = drafts.iter().map(Draft::length).sum();
        drafts.sort_by(|a, b| b.likelihood().total_cmp(&a.likelihood()));
        let replies = drafts.into_iter().map(Draft::into_reply).collect();
        Ok(Response { replies, prompt_tokens, generated_tokens })
    }
}

fn length(tokens: &[LlamaToken]) -> u32 {
    tokens.len().try_into().unwrap_or(u32::MAX)
}
