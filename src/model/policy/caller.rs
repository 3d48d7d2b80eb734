//! The one way to a model: it fits each prompt to the context, keeps to the budgets, and records the call.

use serde_json::{Value, json};

use super::{Error, Settings};
use crate::agents::Exchange;
use crate::model::language::{self, Language, Prompt, Reply, Request};
use crate::schema::Stage;

/// How much of each budget may be gone when a stage ends.
const SHARES: [f64; 3] = [0.4, 0.8, 1.0];

/// With fewer characters of the snippet than this, a prompt says nothing.
const LEAST_ROOM: usize = 100;

/// In weights. At 135M, a model's free actions only copy the examples in its prompt.
const TINY: u64 = 300_000_000;

/// The models of the three agents, which may share one.
pub struct Languages<'a> {
    /// One to three.
    pub models: Vec<Box<dyn Language + 'a>>,
    /// The index of each agent's model, in the order of the stages.
    pub of_agent: [usize; 3],
}

/// What a reply must be like.
pub struct Terms<'g> {
    pub grammar: &'g str,
    /// Replies that are known not to do.
    pub unlike: &'g [String],
    pub max_tokens: u32,
    /// Whether to take the likeliest reply, whatever the temperature.
    pub is_greedy: bool,
}

pub struct Caller<'a> {
    languages: Languages<'a>,
    settings: Settings,
    stage: Stage,
    calls: u32,
    tokens: u64,
    exchanges: Vec<Exchange>,
}

impl<'a> Caller<'a> {
    pub fn new(languages: Languages<'a>, settings: Settings) -> Self {
        Self { languages, settings, stage: Stage::Environment, calls: 0, tokens: 0, exchanges: Vec::new() }
    }

    pub fn begin(&mut self, stage: Stage) {
        self.stage = stage;
    }

    /// The index of the model that answers in this stage.
    pub fn model(&self) -> usize {
        self.languages.of_agent[self.stage as usize]
    }

    /// Whether that model is too small to be expected to choose its own actions.
    pub fn is_tiny(&mut self) -> Result<bool, Error> {
        let model = self.model();
        Ok(self.languages.models[model].parameters()? < TINY)
    }

    /// Gives nothing if the budget or the deadline does not allow the call.
    ///
    /// `prompt` is told how many characters of the snippet to show, and is asked again with fewer until it fits.
    pub fn call(
        &mut self,
        terms: &Terms,
        prompt: impl Fn(usize) -> Result<Prompt, Error>,
    ) -> Result<Option<Reply>, Error> {
        let share = SHARES[self.stage as usize];
        if f64::from(self.calls) >= f64::from(self.settings.max_calls) * share {
            return Ok(None);
        }
        let model = self.model();
        let language = &mut *self.languages.models[model];
        let max_tokens = terms.max_tokens.min(language.context_size() / 4);
        let (prompt, length) = fit(language, max_tokens, prompt)?;
        if (self.tokens + u64::from(length + max_tokens)) as f64 > self.settings.max_tokens as f64 * share {
            return Ok(None);
        }
        let reply = language.complete(&Request {
            prompt: &prompt,
            grammar: terms.grammar,
            unlike: terms.unlike,
            samples: 1,
            max_tokens,
            temperature: if terms.is_greedy { 0.0 } else { self.settings.temperature },
            seed: self.settings.seed.rotate_left(32) ^ u64::from(self.calls),
        });
        let reply = match reply {
            Err(language::Error::Stopped) => return Ok(None),
            reply => reply?,
        };
        let tokens = u64::from(reply.prompt_tokens + reply.generated_tokens);
        self.calls += 1;
        self.tokens += tokens;
        let reply = reply.replies.into_iter().next();
        self.exchanges.extend(reply.iter().map(|reply| Exchange { text: transcript(&prompt, &reply.text), tokens }));
        Ok(reply)
    }

    pub fn take_exchanges(&mut self) -> Vec<Exchange> {
        std::mem::take(&mut self.exchanges)
    }
}

/// The fullest prompt that leaves room for the reply, and its length.
fn fit(
    language: &mut dyn Language,
    reply: u32,
    prompt: impl Fn(usize) -> Result<Prompt, Error>,
) -> Result<(Prompt, u32), Error> {
    let context_size = language.context_size();
    // Code has some three characters to a token, so the snippet starts with half of the context.
    let mut room = context_size as usize * 3 / 2;
    loop {
        let prompt = prompt(room)?;
        let tokens = language.count(&prompt)?;
        if tokens.saturating_add(reply) <= context_size {
            return Ok((prompt, tokens));
        }
        room = room * 2 / 3;
        if room < LEAST_ROOM {
            return Err(language::Error::PromptTooLong { tokens, context_size }.into());
        }
    }
}

fn transcript(prompt: &Prompt, reply: &str) -> Value {
    match prompt {
        Prompt::Plain(text) => json!({"prompt": text, "completion": reply}),
        Prompt::Chat(messages) => {
            let said = messages.iter().map(|message| (message.role.name(), message.content.as_str()));
            let all = said.chain([("assistant", reply)]).map(|(role, text)| json!({"role": role, "content": text}));
            json!({"messages": all.collect::<Vec<_>>()})
        }
    }
}
