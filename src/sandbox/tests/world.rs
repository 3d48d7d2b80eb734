//! What code finds around it. Each program checks itself with assertions.

use super::{run, run_job, script};
use crate::limits::Limits;
use crate::schema::{EffectKind, OutcomeKind};

macro_rules! programs {
    ($($name:ident),+) => {$(
        #[test]
        fn $name() {
            let trace = script(include_str!(concat!("fixtures/", stringify!($name), ".py")));
            assert_eq!(trace.outcome.kind, OutcomeKind::Finished, "{:?}\n{}", trace.outcome, trace.stderr);
            assert_eq!((trace.stdout.as_str(), trace.stderr.as_str()), ("done\n", ""));
        }
    )+};
}

programs!(clock, files, imports, linux, pools, substitutes, threads);

#[test]
fn runs_repeat_exactly_and_share_nothing() {
    let source = include_str!("fixtures/chance.py");
    let first = run(source);
    assert_eq!(first.outcome.kind, OutcomeKind::Finished, "{:?}", first.outcome);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(run(source), first));
        }
    });
}

#[test]
fn effects_are_the_snippets_own() {
    use EffectKind::{DynamicCode, EnvRead, FileDelete, FileRead, FileWrite, Network, Process};
    let prefix = "open('in.txt', 'w').close()";
    let trace = run_job(prefix, include_str!("fixtures/effects.py"), "open('in.txt'); later()", &Limits::default());
    assert_eq!(trace.outcome.kind, OutcomeKind::Finished, "{:?}", trace.outcome);
    let effects: Vec<_> = trace.effects.iter().map(|effect| (effect.line, effect.kind, &*effect.target)).collect();
    let expected = [
        (4, FileRead, "in.txt"),
        (5, FileWrite, "out.txt"),
        (7, EnvRead, "TOKEN"),
        (8, DynamicCode, "1 + 1"),
        (10, Process, "tar -x"),
        (12, Network, "https://example.invalid/a"),
        (14, Network, "example.invalid:25"),
        (18, FileDelete, "out.txt"),
    ];
    assert_eq!(effects, expected);
}
