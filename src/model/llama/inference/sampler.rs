//! Chooses the tokens of a reply, under its grammar.
//!
//! Asking the grammar about a whole vocabulary takes about as long as a small model takes for a token. So it is asked
//! about the best candidate first, and about more only while it refuses them all.

use std::borrow::Cow;

use llama_cpp_2::sampling::LlamaSampler;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::token::data::LlamaTokenData;
use llama_cpp_2::token::data_array::LlamaTokenDataArray;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::{Distribution, Exp1};

use super::{Weights, backend};
use crate::model::language::{Error, Request};

/// A token is never chosen if the best one that the grammar allows is this many times as likely (min-p sampling).
const LONGEST_ODDS: f32 = 50.0;

/// How many candidates the grammar is asked about in each round.
const ROUNDS: [usize; 4] = [1, 32, 1024, usize::MAX];

/// How many tokens are passed over at one position for starting an unwanted reply.
const MOST_PASSED_OVER: usize = 12;

/// A text whose last bytes, so many, have occurred so often is going round in circles.
const LOOP: (usize, usize) = (10, 3);

pub enum Next {
    Token(LlamaToken),
    End,
    GiveUp,
}

pub struct Sampler<'a> {
    weights: &'a Weights,
    request: Request<'a>,
    /// The reply so far, after the end of the prompt that it has to write again.
    written: Vec<u8>,
    opening: &'a str,
    /// The logarithm of the probability that the model gives to what has been written.
    pub likelihood: f32,
    grammar: LlamaSampler,
    random: Xoshiro256PlusPlus,
}

impl<'a> Sampler<'a> {
    /// Each `sample` of a request has its own luck.
    pub fn new(weights: &'a Weights, request: &Request<'a>, opening: &'a str, sample: u32) -> Result<Self, Error> {
        let grammar = format!("opened ::= {opening:?} root\n{}", request.grammar);
        let grammar =
            backend::explained(|| LlamaSampler::grammar(&weights.model, &grammar, "opened")).map_err(Error::Grammar)?;
        let random = Xoshiro256PlusPlus::seed_from_u64(request.seed ^ (u64::from(sample) << 16));
        Ok(Self { weights, request: *request, written: Vec::new(), opening, likelihood: 0.0, grammar, random })
    }

    /// Spelt as the grammar saw it. A character may span tokens, so the bytes are joined first.
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.written.get(self.opening.len()..).unwrap_or_default())
    }

    /// Whether the grammar allows the end and nothing else, which saves running the model to hear it.
    pub fn must_end(&mut self) -> bool {
        let unscored = |&token: &LlamaToken| LlamaTokenData::new(token, 0.0, 0.0);
        let (end, bytes) = (self.weights.model.vocab().eos(), &self.weights.tokenizer.bytes);
        end.0 >= 0
            && bytes.len() >= 256
            && self.allowed(vec![unscored(&end)]).next().is_some()
            && self.allowed(bytes.iter().map(unscored).collect()).next().is_none()
    }

    /// Chooses a token and moves the grammar past it.
    pub fn next(&mut self, logits: &[f32]) -> Result<Next, Error> {
        if logits.iter().any(|logit| logit.is_nan()) {
            return Err(Error::Inference("its output is not a number, so its weights may be damaged".into()));
        }
        let mut candidates: Vec<_> =
            (0..).zip(logits).map(|(id, &logit)| LlamaTokenData::new(LlamaToken(id), logit, 0.0)).collect();
        let mut choice = self
            .best_wanted(&mut candidates)
            .ok_or_else(|| Error::Grammar("none of the model's tokens can continue it".into()))?;

        let is_lost = |longest| self.text().chars().count() >= longest || self.is_set_on_closing(&candidates, choice);
        if self.is_looping() || self.request.longest_text.is_some_and(is_lost) {
            return Ok(Next::GiveUp);
        }
        let temperature = self.request.temperature;
        if temperature > 0.0 {
            // The best after adding Gumbel noise is a fair draw, from whichever candidates turn out to be allowed.
            let plausible = choice.logit() - temperature * LONGEST_ODDS.ln()..=choice.logit();
            candidates.retain(|candidate| plausible.contains(&candidate.logit()));
            for candidate in &mut candidates {
                let wait: f32 = Exp1.sample(&mut self.random);
                candidate.set_logit(candidate.logit() - temperature * wait.ln());
            }
            choice = self.best_wanted(&mut candidates).unwrap_or(choice);
        }

        if self.request.samples > 1 {
            let chosen = logits[choice.id().0 as usize];
            self.likelihood -= logits.iter().map(|logit| (logit - chosen).exp()).sum::<f32>().ln();
        }
        if self.weights.model.vocab().is_eog(choice.id()) {
            return Ok(Next::End);
        }
        // This aborts on a token that the grammar does not allow.
        self.grammar.accept(choice.id());
        self.written.extend(self.piece(choice.id()));
        Ok(Next::Token(choice.id()))
    }

    /// Whatever a model is made to write after that is junk.
    fn is_set_on_closing(&self, candidates: &[LlamaTokenData], allowed: LlamaTokenData) -> bool {
        let mut far_likelier = candidates.iter().filter(|it| it.logit() > allowed.logit() + LONGEST_ODDS.ln());
        !self.text().is_empty() && far_likelier.any(|it| self.piece(it.id()) == b"\"")
    }

    fn is_looping(&self) -> bool {
        let whole = self.text();
        // The rows of a table, and the texts of a list, have good reason to be alike.
        let text = whole.rsplit(['"', '\'', '\n']).next().unwrap_or_default();
        let tail = text.len().checked_sub(LOOP.0).and_then(|start| text.get(start..));
        tail.is_some_and(|tail| text.matches(tail).count() >= LOOP.1)
    }

    /// Whether the reply would then be the start of an unwanted one, by a letter or a digit.
    fn is_unwanted(&self, token: LlamaToken) -> bool {
        let piece = self.piece(token);
        let longer = [&self.written[..], &piece].concat();
        let reply = longer.get(self.opening.len()..).unwrap_or_default();
        piece.iter().any(u8::is_ascii_alphanumeric)
            && self.request.unlike.iter().any(|it| it.as_bytes().starts_with(reply))
    }

    fn piece(&self, token: LlamaToken) -> Vec<u8> {
        self.weights.model.vocab().token_to_piece(token, true, None)
    }

    /// The best token that does not start an unwanted reply, or failing that the best. Removes those passed over.
    fn best_wanted(&mut self, candidates: &mut Vec<LlamaTokenData>) -> Option<LlamaTokenData> {
        let best = self.best_allowed(candidates)?;
        let mut choice = best;
        for _ in 0..MOST_PASSED_OVER {
            if !self.is_unwanted(choice.id()) {
                return Some(choice);
            }
            candidates.retain(|candidate| candidate.id() != choice.id());
            let Some(next) = self.best_allowed(candidates) else { break };
            choice = next;
        }
        Some(best)
    }

    fn best_allowed(&mut self, mut candidates: &mut [LlamaTokenData]) -> Option<LlamaTokenData> {
        let best_first = |a: &LlamaTokenData, b: &LlamaTokenData| b.logit().total_cmp(&a.logit());
        for size in ROUNDS {
            if size < candidates.len() {
                candidates.select_nth_unstable_by(size - 1, best_first);
            }
            let (round, rest) = candidates.split_at_mut(size.min(candidates.len()));
            if let Some(best) = self.allowed(round.to_vec()).min_by(best_first) {
                return Some(best);
            }
            candidates = rest;
        }
        None
    }

    fn allowed(&mut self, candidates: Vec<LlamaTokenData>) -> impl Iterator<Item = LlamaTokenData> + use<> {
        let masked = LlamaTokenDataArray::new(candidates, false).with_sampler(&mut self.grammar);
        masked.data.into_iter().filter(|candidate| candidate.logit() > f32::NEG_INFINITY)
    }
}
