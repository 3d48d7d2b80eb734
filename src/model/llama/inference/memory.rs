//! The model's memory of what it has read (the KV cache), and its reuse from one prompt to the next.
//!
//! Reading is most of the cost of a call, and most of a prompt is a preamble that was read before. But llama.cpp's
//! rounding depends on how tokens are batched, so naive reuse would make a reply depend on earlier ones. Here a prompt
//! is always read in the same blocks, and only whole blocks are reused. What is reused is then exactly what would have
//! been computed, so sessions can share it without affecting each other's replies.

use std::collections::VecDeque;
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex, PoisonError};

use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::context::params::LlamaContextParams;
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::{LlamaStateSeqFlags, SeqState};
use llama_cpp_sys_2::LLAMA_FLASH_ATTN_TYPE_DISABLED;

use super::{Weights, backend};
use crate::model::language::Error;
use crate::model::llama::SessionSettings;
use crate::supervision::Deadline;

/// In tokens. Larger blocks are read faster, but each call reads again the part of a block that its prompt ends in.
const BLOCK: usize = 32;

/// The snapshots of one model take at most this many bytes: some 15,000 tokens, for a model of 1.5B parameters.
const SNAPSHOT_BYTES: usize = 512 << 20;

const SEQUENCE: i32 = 0;

pub struct Memory<'a> {
    context: LlamaContext<'a>,
    snapshots: &'a Snapshots,
    size: u32,
    deadline: Deadline,
    /// The whole blocks that the context starts with.
    blocks: Vec<LlamaToken>,
    /// How many tokens it holds, with those after the blocks.
    length: usize,
    /// How many tokens the model has been run on.
    #[cfg(test)]
    pub work: usize,
}

impl<'a> Memory<'a> {
    pub fn new(weights: &'a Weights, settings: SessionSettings) -> Result<Self, Error> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = settings.threads.min(cores) as i32;
        let parameters = LlamaContextParams::default()
            // llama.cpp cuts the size of a batch to that of the context.
            .with_n_ctx(NonZeroU32::new(settings.context_size.max(BLOCK as u32)))
            .with_n_batch(BLOCK as u32)
            .with_n_ubatch(BLOCK as u32)
            // Flash attention splits its sums among the threads, which would make a reply depend on `--jobs`.
            .with_flash_attention_policy(LLAMA_FLASH_ATTN_TYPE_DISABLED)
            .with_n_threads(threads)
            .with_n_threads_batch(threads);
        let context = backend::get()
            .and_then(|backend| backend::explained(|| weights.model.new_context(backend, parameters)))
            .map_err(|why| Error::Inference(format!("no context of {} tokens: {why}", settings.context_size)))?;
        Ok(Self {
            context,
            snapshots: &weights.snapshots,
            size: settings.context_size,
            deadline: settings.deadline,
            blocks: Vec::new(),
            length: 0,
            #[cfg(test)]
            work: 0,
        })
    }

    /// Starts afresh from a prompt, which must fit and not be empty, and gives the logits of the token after it.
    pub fn read_prompt(&mut self, prompt: &[LlamaToken]) -> Result<&[f32], Error> {
        // Logits are not kept, so at least the last token is always read.
        let (blocks, tail) = prompt.split_at((prompt.len() - 1) / BLOCK * BLOCK);
        self.recall(blocks);
        let unread = &blocks[self.length..];
        for block in unread.chunks(BLOCK) {
            self.read(block, false)?;
            self.blocks.extend(block);
        }
        // One block is read again in about the time that a snapshot takes.
        if unread.len() > BLOCK
            && let Ok(state) = self.context.state_seq_get(SEQUENCE, LlamaStateSeqFlags::empty())
        {
            self.snapshots.add(Snapshot { size: self.size, blocks: self.blocks.clone(), state });
        }
        self.read(tail, true)?;
        Ok(self.context.get_logits_ith(-1))
    }

    /// Adds a token of the reply, and gives the logits of the one after it.
    pub fn read_next(&mut self, token: LlamaToken) -> Result<&[f32], Error> {
        self.read(&[token], true)?;
        Ok(self.context.get_logits_ith(-1))
    }

    /// Leaves the context holding as much of the start of `blocks` as was read before, and nothing else.
    fn recall(&mut self, blocks: &[LlamaToken]) {
        let mut intact = true;
        if let Some(snapshot) = self.snapshots.better_than(shared(&self.blocks, blocks), blocks, self.size) {
            self.context.clear_kv_cache();
            intact = self.context.state_seq_set(&snapshot.state, SEQUENCE).is_ok();
            self.blocks.clone_from(&snapshot.blocks);
        }
        self.length = shared(&self.blocks, blocks);
        // A recurrent model cannot go back, and one with a sliding window may have dropped the start.
        intact = intact
            && self.context.kv_cache_seq_pos_min(SEQUENCE) == 0
            && self.context.kv_cache_seq_rm(SEQUENCE, Some(self.length as u32), None).is_ok();
        if !intact {
            self.context.clear_kv_cache();
            self.length = 0;
        }
        self.blocks.truncate(self.length);
    }

    /// llama.cpp aborts on more tokens than a block.
    fn read(&mut self, tokens: &[LlamaToken], wants_logits: bool) -> Result<(), Error> {
        if self.deadline.stop().is_some() {
            return Err(Error::Stopped);
        }
        let mut batch = LlamaBatch::new(tokens.len(), 1);
        let end = self.length + tokens.len();
        for (position, &token) in (self.length..).zip(tokens) {
            batch
                .add(token, position as i32, &[SEQUENCE], wants_logits && position + 1 == end)
                .map_err(|error| Error::Inference(error.to_string()))?;
        }
        backend::explained(|| self.context.decode(&mut batch)).map_err(Error::Inference)?;
        self.length = end;
        #[cfg(test)]
        {
            self.work += tokens.len();
        }
        Ok(())
    }
}

/// The length of the whole blocks that both start with.
fn shared(one: &[LlamaToken], other: &[LlamaToken]) -> usize {
    one.iter().zip(other).take_while(|(a, b)| a == b).count() / BLOCK * BLOCK
}

/// A copy of a context of `size` tokens that had read `blocks`.
struct Snapshot {
    size: u32,
    blocks: Vec<LlamaToken>,
    state: SeqState,
}

/// The most recently used comes first.
#[derive(Default)]
pub struct Snapshots(Mutex<VecDeque<Arc<Snapshot>>>);

impl Snapshots {
    /// The snapshot that shares the most with `blocks`, if that is more than `length`.
    fn better_than(&self, length: usize, blocks: &[LlamaToken], size: u32) -> Option<Arc<Snapshot>> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let usable = all.iter().enumerate().rev().filter(|(_, snapshot)| snapshot.size == size);
        let scores = usable.map(|(index, snapshot)| (index, shared(&snapshot.blocks, blocks)));
        let (index, _) = scores.filter(|&(_, score)| score > length).max_by_key(|&(_, score)| score)?;
        let best = all.remove(index)?;
        all.push_front(Arc::clone(&best));
        Some(best)
    }

    fn add(&self, new: Snapshot) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|old| old.size != new.size || !new.blocks.starts_with(&old.blocks));
        all.push_front(Arc::new(new));
        while all.iter().map(|snapshot| snapshot.state.byte_len()).sum::<usize>() > SNAPSHOT_BYTES {
            all.pop_back();
        }
    }
}
