//! Replies as they are written, several side by side.
//!
//! To write a token is to read all the weights from memory, and one such pass serves a token of each reply.

use llama_cpp_2::token::LlamaToken;

use super::memory::Memory;
use super::sampler::{Next, Sampler};
use crate::model::language::{Error, Reply};

pub struct Draft<'a> {
    sampler: Sampler<'a>,
    tokens: Vec<LlamaToken>,
    limit: u32,
    is_complete: bool,
}

impl<'a> Draft<'a> {
    pub fn new(mut sampler: Sampler<'a>, limit: u32) -> Self {
        Self { is_complete: sampler.must_end(), sampler, tokens: Vec::new(), limit }
    }

    pub fn length(&self) -> u32 {
        super::length(&self.tokens)
    }

    pub fn likelihood(&self) -> f32 {
        self.sampler.likelihood
    }

    fn goes_on(&self) -> bool {
        !self.is_complete && self.length() < self.limit
    }

    fn extend(&mut self, logits: &[f32]) -> Result<(), Error> {
        match self.sampler.next(logits)? {
            Next::Token(token) => {
                self.tokens.push(token);
                self.is_complete = self.sampler.must_end();
            }
            Next::End => self.is_complete = true,
            Next::GiveUp => self.limit = 0,
        }
        Ok(())
    }

    pub fn into_reply(self) -> Reply {
        Reply { text: self.sampler.text().into_owned(), complete: self.is_complete }
    }
}

/// Takes each draft to its end. There may be as many as the memory has lanes.
pub fn write(memory: &mut Memory, prompt: &[LlamaToken], drafts: &mut [Draft]) -> Result<(), Error> {
    if !drafts.iter().any(Draft::goes_on) {
        return Ok(());
    }
    let logits = memory.read_prompt(prompt)?;
    drafts.iter_mut().try_for_each(|draft| draft.extend(logits))?;
    memory.branch(drafts.len())?;
    loop {
        let open = drafts.iter().enumerate().filter(|(_, draft)| draft.goes_on());
        let latest: Vec<_> = open.filter_map(|(lane, draft)| Some((lane, *draft.tokens.last()?))).collect();
        if latest.is_empty() {
            return Ok(());
        }
        for (logits, (lane, _)) in memory.read_next(&latest)?.into_iter().zip(&latest) {
            drafts[*lane].extend(logits)?;
        }
    }
}
