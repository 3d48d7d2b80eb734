//! `make bench-model`: generation under a grammar, against llama.cpp's own benchmark, which samples nothing.
//!
//! It is written as a test because a model is not part of the public API.

use std::env;
use std::process::Command;
use std::time::Instant;

use crate::model::language::{Language, Prompt, Request};
use crate::model::llama::{ModelFile, SessionSettings, test_model};

const TARGET: f64 = 0.8;
const TOKENS: u32 = 128;
const ROUNDS: u64 = 5;

/// Assignments of literals without end, so that each reply has all its tokens.
const GRAMMAR: &str = r#"
root   ::= name " = " value "\n" root
name   ::= [a-z_] [a-z_0-9]{0,20}
value  ::= string | number | "None" | "True" | "False" | list | dict
string ::= "\"" [^"\\\n]{0,40} "\""
number ::= "-"? [0-9]{1,6} ("." [0-9]{1,4})?
list   ::= "[" (value (", " value){0,4})? "]"
dict   ::= "{" (string ": " value (", " string ": " value){0,4})? "}"
"#;

/// In seconds. Unlike wall time, CPU time hardly depends on what else the machine is doing.
#[derive(Clone, Copy)]
struct Cost {
    wall: f64,
    cpu: f64,
}

impl Cost {
    fn of(work: impl FnOnce()) -> Self {
        let (start, cpu) = (Instant::now(), cpu_seconds());
        work();
        Self { wall: start.elapsed().as_secs_f64(), cpu: cpu_seconds() - cpu }
    }
}

/// Of this process and the children that it has waited for. Not a number, except on Linux.
fn cpu_seconds() -> f64 {
    let Ok(status) = std::fs::read_to_string("/proc/self/stat") else { return f64::NAN };
    let ticks = status.rsplit_once(") ").unwrap().1.split(' ').skip(11).take(4);
    ticks.map(|field| field.parse::<f64>().unwrap()).sum::<f64>() / 100.0
}

fn llama_bench(threads: usize) -> Cost {
    let program = env::var_os("LLAMA_BENCH").unwrap_or("llama-bench".into());
    let run = |tokens: u32| {
        let arguments = format!("-p 0 -n {tokens} -t {threads} -r 1 -o json");
        let mut output = None;
        let Cost { cpu, .. } = Cost::of(|| {
            output = Command::new(&program).arg("-m").arg(test_model()).args(arguments.split(' ')).output().ok();
        });
        let output = output.expect("cannot run llama-bench: put it on PATH, or set LLAMA_BENCH");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let results: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        Cost { wall: results[0]["avg_ns"].as_f64().unwrap() / 1e9, cpu }
    };
    // The difference leaves out its start and the loading of the model.
    let (long, short) = (run(TOKENS + 1), run(1));
    Cost { wall: long.wall - short.wall, cpu: long.cpu - short.cpu }
}

#[test]
#[ignore = "a benchmark: run `make bench-model`"]
fn generation_keeps_up_with_llama_bench() {
    let threads = env::var("THREADS").map_or(1, |threads| threads.parse().expect("THREADS is a number"));
    let model = ModelFile::check(test_model()).unwrap();
    let mut session = model.session(SessionSettings { context_size: 4096, threads, deadline: Default::default() });
    let prompt = Prompt::Plain("# Settings\n".into());
    let mut generate = |max_tokens, seed| {
        let request = Request { prompt: &prompt, grammar: GRAMMAR, unlike: &[], max_tokens, temperature: 0.8, seed };
        Cost::of(|| assert_eq!(session.complete(&request).unwrap().generated_tokens, max_tokens))
    };
    generate(1, 0);

    // In turns, so that both meet the same load.
    let rounds: Vec<_> = (0..ROUNDS).map(|seed| [generate(TOKENS, seed), llama_bench(threads)]).collect();
    println!("\n{ROUNDS} rounds of {TOKENS} tokens on {threads} thread(s); median tokens a second");
    println!("{:10}{:>10}{:>13}{:>8}", "", "partex", "llama-bench", "ratio");
    let compare = |clock: &str, seconds: fn(Cost) -> f64| {
        let [ours, theirs] = [0, 1].map(|side| {
            let mut speeds: Vec<_> = rounds.iter().map(|round| f64::from(TOKENS) / seconds(round[side])).collect();
            speeds.sort_by(f64::total_cmp);
            speeds[speeds.len() / 2]
        });
        println!("{clock:10}{ours:10.1}{theirs:13.1}{:8.2}", ours / theirs);
        ours / theirs
    };
    let (wall, cpu) = (compare("wall time", |cost| cost.wall), compare("CPU time", |cost| cost.cpu));
    let ratio = if cpu.is_nan() { wall } else { cpu };
    assert!(ratio >= TARGET, "the target is a ratio of {TARGET}");
}
