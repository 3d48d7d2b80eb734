//! Prints the figures in docs/sandbox.md.

use std::time::Instant;

use super::SANDBOX;
use crate::sandbox::{Job, Limits, Sandbox, on_deep_stack};

const SMALL: &str = "
import json, re
prices = {'tea': count}
for n in range(3):
    if n % 2:
        print(json.dumps(prices))
    else:
        print(name.upper())
print(sum(len(word) for word in name.split()))
print(prices['milk'])";

fn measure<T>(what: &str, times: u32, action: impl Fn() -> T) {
    action();
    let started = Instant::now();
    (0..times).for_each(|_| drop(action()));
    println!("{what}: {:.2?}", started.elapsed() / times);
}

#[test]
#[ignore = "a measurement, not a check"]
fn speed() {
    let all = || {
        measure("warm open", 10, || Sandbox::open(&|_| ()).unwrap());
        measure("compile", 100, || SANDBOX.compile(SMALL).unwrap());
        for (what, source) in [("pass", "pass"), ("missing import", "import missing"), ("small program", SMALL)] {
            let program = SANDBOX.compile(source).unwrap().unwrap();
            let job = Job::new(&program, "count = 1\nname = 'green tea'\n", "");
            measure(what, 1000, || SANDBOX.run(&job, &Limits::default()).unwrap());
        }
    };
    on_deep_stack(all).unwrap();
}
