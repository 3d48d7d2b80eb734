//! `make bench-model`: reading and writing under a grammar, against plain decoding with the same build of llama.cpp.
//!
//! It is written as a test because a model is not part of the public API.

use std::env;
use std::num::NonZeroU32;
use std::time::Instant;

use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::context::params::LlamaContextParams;
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::token::LlamaToken;

use super::{Session, backend};
use crate::model::language::{Language, Prompt, Request};
use crate::model::llama::{ModelFile, SessionSettings, test_model};

const TARGET: f64 = 0.9;
const CONTEXT_SIZE: u32 = 4096;
/// The lines of a prompt, which come to some 190 tokens, and the tokens of a reply.
const LINES: usize = 16;
const WRITTEN: u32 = 48;
const SAMPLES: u32 = 4;
const ROUNDS: usize = 5;

/// Assignments of literals without end, so that each reply has all its tokens.
const GRAMMAR: &str = r#"
root   ::= name " = " value "\n" root
name   ::= [a-z_] [a-z_0-9]{0,20}
value  ::= string | number | "None" | "True" | "False" | list | dict
string ::= "\"" [^"\\\n]{0,160} "\""
number ::= "-"? [0-9]{1,6} ("." [0-9]{1,4})?
list   ::= "[" (value (", " value){0,4})? "]"
dict   ::= "{" (string ": " value (", " string ": " value){0,4})? "}"
"#;

fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

/// Tokens a second.
struct Speeds {
    reading: f64,
    writing: f64,
}

/// llama.cpp with its own defaults: the prompt in one batch, then a token at a time, with no sampling at all.
fn plain(context: &mut LlamaContext, long: &[LlamaToken], short: &[LlamaToken]) -> Speeds {
    let decode =
        |context: &mut LlamaContext, tokens| context.decode(&mut LlamaBatch::get_one(tokens).unwrap()).unwrap();
    context.clear_kv_cache();
    let reading = long.len() as f64 / seconds(|| decode(context, long));
    context.clear_kv_cache();
    decode(context, short);
    let writing = seconds(|| long.chunks(1).take(WRITTEN as usize).for_each(|token| decode(context, token)));
    Speeds { reading, writing: f64::from(WRITTEN) / writing }
}

/// The seconds for so many replies of so many tokens each, and the length of the prompt.
fn complete(session: &mut Session, prompt: &Prompt, samples: u32, tokens: u32) -> (f64, f64) {
    let (max_tokens, mut prompt_tokens) = (samples * tokens, 0);
    let request = Request {
        prompt,
        grammar: GRAMMAR,
        unlike: &[],
        longest_text: None,
        samples,
        max_tokens,
        temperature: 0.7,
        seed: 0,
    };
    let taken = seconds(|| {
        let response = session.complete(&request).unwrap();
        assert_eq!(response.generated_tokens, max_tokens);
        prompt_tokens = response.prompt_tokens;
    });
    (taken, prompt_tokens.into())
}

/// The first token of a reply comes from reading the prompt.
fn writing(session: &mut Session, prompt: &Prompt, samples: u32) -> f64 {
    let [(whole, _), (start, _)] = [WRITTEN + 1, 1].map(|tokens| complete(session, prompt, samples, tokens));
    f64::from(samples * WRITTEN) / (whole - start)
}

#[test]
#[ignore = "a benchmark: run `make bench-model`"]
fn a_grammar_keeps_up_with_plain_decoding() {
    let threads = env::var("THREADS").map_or(1, |threads| threads.parse().expect("THREADS is a number"));
    let model = ModelFile::check(test_model()).unwrap();
    let settings = SessionSettings { context_size: CONTEXT_SIZE, threads, deadline: Default::default() };
    let mut session = model.session(settings);
    let weights = session.weights().unwrap();
    let parameters = LlamaContextParams::default()
        .with_n_ctx(NonZeroU32::new(CONTEXT_SIZE))
        .with_n_threads(threads as i32)
        .with_n_threads_batch(threads as i32);
    let mut context = weights.model.new_context(backend::get().unwrap(), parameters).unwrap();
    let short = Prompt::Plain("# Settings\n".into());
    complete(&mut session, &short, 1, 1);

    // In turns, so that both meet the same load.
    let round = |round| {
        // No two start alike, so nothing comes from the cache.
        let long = Prompt::Plain((0..LINES).map(|line| format!("size_{round} = len(rows[{line}])\n")).collect());
        let theirs = plain(&mut context, &weights.tokenize(&long).unwrap(), &weights.tokenize(&short).unwrap());
        let (taken, length) = complete(&mut session, &long, 1, 1);
        let [alone, together] = [1, SAMPLES].map(|samples| writing(&mut session, &short, samples));
        [(length / taken, theirs.reading), (alone, theirs.writing), (together, theirs.writing)]
    };
    let rounds: Vec<_> = (0..ROUNDS).map(round).collect();
    println!("\nTokens a second on {threads} thread(s), in the median of {ROUNDS} rounds");
    println!("{:20}{:>8}{:>8}{:>8}", "", "partex", "plain", "ratio");
    let ratios = ["reading", "writing", "writing 4 samples"].into_iter().enumerate().map(|(row, name)| {
        let mut speeds: Vec<(f64, f64)> = rounds.iter().map(|round| round[row]).collect();
        speeds.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
        let (ours, theirs) = speeds[ROUNDS / 2];
        println!("{name:20}{ours:8.1}{theirs:8.1}{:8.2}", ours / theirs);
        ours / theirs
    });
    assert!(ratios.fold(f64::INFINITY, f64::min) >= TARGET, "the target is a ratio of {TARGET}");
}
