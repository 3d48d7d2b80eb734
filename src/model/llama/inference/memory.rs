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

/// How many replies are written side by side. llama.cpp's fastest kernels on a CPU take four tokens at once.
const LANES: usize = 4;

/// The lane that holds the prompt.
const SEQUENCE: i32 = 0;

pub struct Memory<'a> {
    context: LlamaContext<'a>,
    /// None are kept of a model that could make no use of them.
    snapshots: Option<&'a Snapshots>,
    size: u32,
    deadline: Deadline,
    /// The whole blocks that the context starts with.
    blocks: Vec<LlamaToken>,
    /// How many tokens the longest lane holds, with those after the blocks.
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
            .with_n_seq_max(if weights.can_rewind() { LANES as u32 } else { 1 })
            // The lanes share the cells of their prompt, and the room that is left.
            .with_kv_unified(true)
            // Flash attention splits its sums among the threads, which would make a reply depend on `--jobs`.
            .with_flash_attention_policy(LLAMA_FLASH_ATTN_TYPE_DISABLED)
            .with_n_threads(threads)
            .with_n_threads_batch(threads);
        let context = backend::get()
            .and_then(|backend| backend::explained(|| weights.model.new_context(backend, parameters)))
            .map_err(|why| Error::Inference(format!("no context of {} tokens: {why}", settings.context_size)))?;
        Ok(Self {
            context,
            snapshots: weights.can_rewind().then_some(&weights.snapshots),
            size: settings.context_size,
            deadline: settings.deadline,
            blocks: Vec::new(),
            length: 0,
            #[cfg(test)]
            work: 0,
        })
    }

    /// How many replies it can hold at once.
    pub fn lanes(&self) -> usize {
        if self.snapshots.is_some() { LANES } else { 1 }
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
            && let Some(snapshots) = self.snapshots
            && let Ok(state) = self.context.state_seq_get(SEQUENCE, LlamaStateSeqFlags::empty())
        {
            snapshots.add(Snapshot { size: self.size, blocks: self.blocks.clone(), state });
        }
        self.read(tail, true)?;
        Ok(self.context.get_logits_ith(-1))
    }

    /// Gives the prompt to so many lanes.
    pub fn branch(&mut self, lanes: usize) -> Result<(), Error> {
        let copy = |lane| self.context.copy_kv_cache_seq(SEQUENCE, lane, None, None);
        (1..lanes as i32).try_for_each(copy).map_err(|error| Error::Inference(error.to_string()))
    }

    /// Adds a token to each of these lanes, which are equally long, and gives for each the logits of the next.
    pub fn read_next(&mut self, tokens: &[(usize, LlamaToken)]) -> Result<Vec<&[f32]>, Error> {
        let position = self.length;
        self.decode(tokens.iter().map(|&(lane, token)| Entry { token, lane, position, wants_logits: true }))?;
        self.length += 1;
        Ok((0..tokens.len() as i32).map(|index| self.context.get_logits_ith(index)).collect())
    }

    /// Leaves the context holding as much of the start of `blocks` as was read before, and nothing else.
    fn recall(&mut self, blocks: &[LlamaToken]) {
        self.length = self.snapshots.and_then(|snapshots| self.rewind(snapshots, blocks)).unwrap_or(0);
        if self.length == 0 {
            self.context.clear_kv_cache();
        }
        self.blocks.truncate(self.length);
    }

    /// How many tokens are left, if all went well.
    fn rewind(&mut self, snapshots: &Snapshots, blocks: &[LlamaToken]) -> Option<usize> {
        self.context.llama_kv_cache_seq_keep(SEQUENCE);
        if let Some(snapshot) = snapshots.better_than(shared(&self.blocks, blocks), blocks, self.size) {
            self.context.clear_kv_cache();
            self.context.state_seq_set(&snapshot.state, SEQUENCE).ok()?;
            self.blocks.clone_from(&snapshot.blocks);
        }
        let length = shared(&self.blocks, blocks);
        // A model with a sliding window may have dropped the start.
        let has_the_start = self.context.kv_cache_seq_pos_min(SEQUENCE) == 0;
        (has_the_start && self.context.kv_cache_seq_rm(SEQUENCE, Some(length as u32), None).is_ok()).then_some(length)
    }

    /// Adds tokens of the prompt.
    fn read(&mut self, tokens: &[LlamaToken], wants_logits: bool) -> Result<(), Error> {
        let (start, end) = (self.length, self.length + tokens.len());
        self.decode((start..end).zip(tokens).map(|(position, &token)| Entry {
            token,
            lane: SEQUENCE as usize,
            position,
            wants_logits: wants_logits && position + 1 == end,
        }))?;
        self.length = end;
        Ok(())
    }

    /// llama.cpp aborts on more tokens than a block.
    fn decode(&mut self, entries: impl ExactSizeIterator<Item = Entry>) -> Result<(), Error> {
        if self.deadline.stop().is_some() {
            return Err(Error::Stopped);
        }
        #[cfg(test)]
        {
            self.work += entries.len();
        }
        let mut batch = LlamaBatch::new(entries.len(), 1);
        for Entry { token, lane, position, wants_logits } in entries {
            let added = batch.add(token, position as i32, &[lane as i32], wants_logits);
            added.map_err(|error| Error::Inference(error.to_string()))?;
        }
        backend::explained(|| self.context.decode(&mut batch)).map_err(Error::Inference)
    }
}

/// A token, and where it goes.
struct Entry {
    token: LlamaToken,
    lane: usize,
    position: usize,
    wants_logits: bool,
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
