//! The one way to a model: it fits each prompt to the context, keeps to the budgets, and records the call.

use serde_json::{Value, json};

use super::{Duty, Error, Settings};
use crate::agents::Exchange;
use crate::model::language::{self, Language, Prompt, Reply, Request};
use crate::schema::Stage;

/// How much of each budget may be gone when a stage ends.
const SHARES: [f64; 3] = [0.4, 0.85, 1.0];
/// The three stages together get this much, if there are texts to make realistic after them.
const BEFORE_REALISM: f64 = 0.7;

/// A question is not put with less room than this for each answer, in tokens.
const LEAST_ANSWER: u32 = 64;
/// How many answers are drawn at once. On a CPU, four take less than three times as long as one.
const SAMPLES: u32 = 4;

/// With fewer characters of the snippet than this, a prompt says nothing.
const LEAST_ROOM: usize = 100;

/// In weights. The free actions of a smaller model mostly copy the examples in its prompt.
const SMALL: u64 = 1_000_000_000;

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
    /// As in a [`Request`].
    pub longest_text: Option<usize>,
    pub draw: Draw,
    /// In tokens, for a grammar that has no bound of its own.
    pub limit: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Draw {
    /// Whatever the temperature.
    Likeliest,
    One,
    Several,
}

impl Draw {
    /// For a question that has been put so many times before.
    pub fn after(times: usize) -> Self {
        if times == 0 { Self::Likeliest } else { Self::Several }
    }
}

pub struct Caller<'a> {
    languages: Languages<'a>,
    settings: Settings,
    stage: Stage,
    /// How much of each budget may be gone by the end of the present work.
    share: f64,
    calls: u32,
    tokens: u64,
    exchanges: Vec<Exchange>,
}

impl<'a> Caller<'a> {
    pub fn new(languages: Languages<'a>, settings: Settings) -> Self {
        Self { languages, settings, stage: Stage::Environment, share: 0.0, calls: 0, tokens: 0, exchanges: Vec::new() }
    }

    pub fn begin(&mut self, stage: Stage) {
        let before_realism = if self.settings.duty == Duty::RealisticValues { BEFORE_REALISM } else { 1.0 };
        (self.stage, self.share) = (stage, SHARES[stage as usize] * before_realism);
    }

    /// The refinement agent's model answers, with all that is left.
    pub fn begin_realism(&mut self) {
        (self.stage, self.share) = (Stage::Refinement, 1.0);
    }

    /// All that the calls so far have read and written.
    pub fn tokens(&self) -> u64 {
        self.tokens
    }

    /// The index of the model that answers in this stage.
    pub fn model(&self) -> usize {
        self.languages.of_agent[self.stage as usize]
    }

    /// Whether that model is too small to be expected to choose its own actions.
    pub fn is_small(&mut self) -> Result<bool, Error> {
        let model = self.model();
        Ok(self.languages.models[model].parameters()? < SMALL)
    }

    /// Gives nothing if the budget or the deadline does not allow the call.
    ///
    /// `prompt` is told how many characters of the snippet to show, and is asked again with fewer until it fits.
    pub fn call(
        &mut self,
        terms: &Terms,
        prompt: impl Fn(usize) -> Result<Prompt, Error>,
    ) -> Result<Option<Vec<Reply>>, Error> {
        if f64::from(self.calls) >= f64::from(self.settings.max_calls) * self.share {
            return Ok(None);
        }
        let temperature = if terms.draw == Draw::Likeliest { 0.0 } else { self.settings.temperature };
        let samples = if terms.draw == Draw::Several && temperature > 0.0 { SAMPLES } else { 1 };
        let model = self.model();
        let language = &mut *self.languages.models[model];
        let least = terms.limit.unwrap_or(LEAST_ANSWER * samples).min(language.context_size() / 4);
        let (prompt, length) = fit(language, least, prompt)?;
        let allowed = (self.settings.max_tokens as f64 * self.share) as u64;
        let left = u32::try_from(allowed.saturating_sub(self.tokens + u64::from(length))).unwrap_or(u32::MAX);
        if left < least {
            return Ok(None);
        }
        let response = language.complete(&Request {
            prompt: &prompt,
            grammar: terms.grammar,
            unlike: terms.unlike,
            longest_text: terms.longest_text,
            samples,
            max_tokens: if terms.limit.is_some() { least } else { left },
            temperature,
            seed: self.settings.seed.rotate_left(32) ^ u64::from(self.calls),
        });
        let response = match response {
            Err(language::Error::Stopped) => return Ok(None),
            response => response?,
        };
        let tokens = u64::from(response.prompt_tokens + response.generated_tokens);
        self.calls += 1;
        self.tokens += tokens;
        self.exchanges.push(Exchange { text: transcript(&prompt, &response.replies), tokens });
        Ok(Some(response.replies))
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

fn transcript(prompt: &Prompt, replies: &[Reply]) -> Value {
    let mut texts = replies.iter().map(|reply| reply.text.as_str());
    let (reply, others) = (texts.next().unwrap_or_default(), Vec::from_iter(texts));
    match prompt {
        Prompt::Plain(text) if others.is_empty() => json!({"prompt": text, "completion": reply}),
        Prompt::Plain(text) => json!({"prompt": text, "completion": reply, "alternatives": others}),
        Prompt::Chat(messages) => {
            let said = messages.iter().map(|message| (message.role.name(), message.content.as_str()));
            let all = said.chain([("assistant", reply)]).map(|(role, text)| json!({"role": role, "content": text}));
            json!({"messages": all.collect::<Vec<_>>()})
        }
    }
}
