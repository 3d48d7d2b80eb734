//! Chooses the tokens of a reply, under its grammar.
//!
//! Asking the grammar about a whole vocabulary takes about as long as a small model takes for a token. So it is asked
//! about the best candidate first, and about more only while it refuses them all.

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

pub struct Sampler<'a> {
    weights: &'a Weights,
    /// What is left of each unwanted reply that the reply so far is the start of.
    unlike: Vec<&'a [u8]>,
    grammar: LlamaSampler,
    temperature: f32,
    random: Xoshiro256PlusPlus,
}

impl<'a> Sampler<'a> {
    /// Each `sample` of a request has its own luck.
    pub fn new(weights: &'a Weights, request: &Request<'a>, sample: u32) -> Result<Self, Error> {
        let grammar = backend::explained(|| LlamaSampler::grammar(&weights.model, request.grammar, "root"))
            .map_err(Error::Grammar)?;
        let random = Xoshiro256PlusPlus::seed_from_u64(request.seed ^ (u64::from(sample) << 16));
        let unlike = request.unlike.iter().map(String::as_bytes).collect();
        Ok(Self { weights, unlike, grammar, temperature: request.temperature, random })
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

    /// Chooses a token and moves the grammar past it, or gives `None` at the end of the reply.
    pub fn next(&mut self, logits: &[f32]) -> Result<Option<LlamaToken>, Error> {
        if logits.iter().any(|logit| logit.is_nan()) {
            return Err(Error::Inference("its output is not a number, so its weights may be damaged".into()));
        }
        let mut candidates: Vec<_> =
            (0..).zip(logits).map(|(id, &logit)| LlamaTokenData::new(LlamaToken(id), logit, 0.0)).collect();
        let mut choice = self
            .best_wanted(&mut candidates)
            .ok_or_else(|| Error::Grammar("none of the model's tokens can continue it".into()))?;

        if self.temperature > 0.0 {
            // The best after adding Gumbel noise is a fair draw, from whichever candidates turn out to be allowed.
            let plausible = choice.logit() - self.temperature * LONGEST_ODDS.ln()..=choice.logit();
            candidates.retain(|candidate| plausible.contains(&candidate.logit()));
            for candidate in &mut candidates {
                let wait: f32 = Exp1.sample(&mut self.random);
                candidate.set_logit(candidate.logit() - self.temperature * wait.ln());
            }
            choice = self.best_wanted(&mut candidates).unwrap_or(choice);
        }

        if self.weights.model.vocab().is_eog(choice.id()) {
            return Ok(None);
        }
        // This aborts on a token that the grammar does not allow.
        self.grammar.accept(choice.id());
        let piece = self.piece(choice.id());
        self.unlike = self.unlike.iter().filter_map(|rest| rest.strip_prefix(&piece[..])).collect();
        Ok(Some(choice.id()))
    }

    pub fn piece(&self, token: LlamaToken) -> Vec<u8> {
        self.weights.model.vocab().token_to_piece(token, true, None)
    }

    /// The best token that does not start an unwanted reply, or failing that the best. Removes those passed over.
    fn best_wanted(&mut self, candidates: &mut Vec<LlamaTokenData>) -> Option<LlamaTokenData> {
        let best = self.best_allowed(candidates)?;
        let mut choice = best;
        for _ in 0..MOST_PASSED_OVER {
            let piece = self.piece(choice.id());
            if !piece.iter().any(u8::is_ascii_alphanumeric) || !self.unlike.iter().any(|it| it.starts_with(&piece)) {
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
