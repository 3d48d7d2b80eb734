//! Seeded property tests: of the host's side of the channel, and of the text that partex writes as Python.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value as Json, json};

use super::script;
use crate::context::{Value, Writer};
use crate::limits::Limits;
use crate::python::Literal;
use crate::sandbox::protocol::CounterHit;
use crate::sandbox::recorder::{Ending, Recorder};

const SNIPPET: &str = "a\nb\nc\n";

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() }
}

/// Any text, rich in what could end a string, a line or a template.
fn text() -> impl Strategy<Value = String> + Clone {
    let awkward = ["'", "\"", "'''", "\\", "\n", "\r", "\0", "$0", "${os}", "{x}", "#", "\u{2028}", "\u{85}", "²", "ª"];
    let piece = prop_oneof![
        prop::sample::select(awkward.to_vec()).prop_map(String::from),
        any::<char>().prop_map(String::from)
    ];
    vec(piece, 0..12).prop_map(|pieces| pieces.concat())
}

/// An event of the right form with any contents, or damaged, or no event at all.
fn write() -> impl Strategy<Value = Vec<u8>> {
    let number = || prop_oneof![0..5_u32, any::<u32>()];
    let event = (0..7_usize, number(), number(), text(), any::<bool>()).prop_map(|(which, line, other, text, flag)| {
        let at = json!({"line": line, "column": other, "end_line": other, "end_column": line});
        let phase = if flag { "snippet" } else { "driver" };
        let failure = json!({
            "phase": phase, "kind": text, "bases": [], "message": text, "frames": [{"snippet": at}],
            "subject": text, "deliberate": flag, "unsupported": flag, "variables": [], "operands": [],
        });
        let events: [Json; _] = [
            json!({"failed": failure}),
            json!({"exited": {"status": 1, "line": line}}),
            json!({"effect": {"kind": "file_write", "target": text, "line": line, "sha256": text}}),
            json!({"payload": {"line": line}}),
            json!({"observed": {"compared": {"at": at, "side": other, "value": text}}}),
            json!({"began": phase}),
            json!({"step": {"event": "value", "line": line, "depth": other, "name": text}}),
        ];
        format!("{}\n{text}", events[which]).into_bytes()
    });
    let damaged = (event.clone(), any::<prop::sample::Index>(), any::<u8>()).prop_map(|(mut write, at, byte)| {
        *at.get_mut(&mut write) = byte;
        write
    });
    prop_oneof![4 => event, 2 => damaged, 1 => vec(any::<u8>(), 0..40)]
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn any_reports_give_a_trace_within_the_snippet_and_the_limits(
        writes in vec((write(), any::<u32>(), 0..1_u64 << 40), 0..40),
    ) {
        let limits = Limits { effects: 4, trace_bytes: 600, ..Limits::default() };
        let mut recorder = Recorder::new([1, 2, 3].into(), SNIPPET, &limits);
        for (write, fd, fuel) in writes {
            recorder.event(&write, fuel);
            CounterHit::from_fd(if fuel % 2 == 0 { fd } else { (1 << 30) + fd % 12 }).inspect(|it| recorder.count(it, fuel));
        }
        recorder.end(Ending::Returned, 0);
        let trace = recorder.into_trace();
        let frames = trace.failures.iter().flat_map(|failure| failure.positions()).flat_map(|at| [at.line, at.end_line]);
        let mut lines = (frames.chain(trace.outcome.line).chain(trace.covered.iter().copied()))
            .chain(trace.effects.iter().map(|effect| effect.line))
            .chain(trace.steps.iter().map(|it| it.step.line))
            .chain(trace.payloads.iter().map(|payload| payload.line));
        prop_assert!(lines.all(|line| (1..=3).contains(&line)), "{trace:?}");
        prop_assert!(trace.effects.iter().all(|effect| effect.sha256.is_none()));
        prop_assert!(trace.effects.len() <= 4 && trace.observations.len() <= 4 && trace.failures.len() <= 3);
        let texts = trace.effects.iter().map(|it| &it.target).chain(trace.payloads.iter().map(|it| &it.source));
        prop_assert!(texts.map(|text| text.chars().count()).sum::<usize>() <= 600);
    }

    /// CPython is the judge: it runs the prefix, and says what each string turned out to be.
    #[test]
    fn any_string_stays_that_string_in_a_prefix(text in text(), bytes in vec(any::<u8>(), 0..12)) {
        let string = || Value::from(text.as_str());
        let mut writer = Writer::default();
        writer.bind("plain", string());
        writer.bind("raw", Literal::Bytes(bytes.clone()).into());
        writer.bind("nested", Value::dict(vec![(string(), Value::list(vec![string().within("lambda: $0")]))]));
        // Here it is also the name of an attribute, a class and a function.
        let class = Value::class(&text, vec![Value::code("${Stub}")], Vec::new());
        let failing = Value::failing(&text, string().within("KeyError($0)"));
        writer.bind("thing", Value::object(&text, class, vec![(text.clone(), failing)]));
        let prefix = writer.finish(&BTreeSet::new()).prefix().to_owned();

        let trace = script(&format!("{prefix}\n{}", include_str!("fixtures/strings.py")));
        prop_assert_eq!(&trace.stderr, "", "{}", prefix);
        let codes: Vec<u32> = text.chars().map(u32::from).collect();
        let found: Json = serde_json::from_str(&trace.stdout).unwrap();
        prop_assert_eq!(found, json!([codes, codes, codes, codes, codes, bytes]), "{}", prefix);
    }
}
