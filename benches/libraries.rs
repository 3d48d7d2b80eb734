//! Prints the libraries' ratios of docs/results.md. Each figure is a ratio of two things measured in this one run.
//!
//! `make bench-science` runs it. `PYTHON` names a native interpreter that has pandas.

use std::env;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use partex::{Options, Partex, Wheelhouse};

const GROUPBY: &str = "
import pandas as pd
sales = pd.DataFrame({'city': ['Oslo', 'Lima', 'Oslo', 'Lima'], 'price': [3, 5, 4, 6]})
print(sales.groupby('city')['price'].sum().to_dict())
";

/// The median seconds of each. They take turns, so that a change in the machine's load falls on both.
fn race(times: usize, runs: [&dyn Fn() -> String; 2]) -> [f64; 2] {
    assert_eq!(runs[0](), runs[1](), "the two should print the same");
    let mut seconds = [Vec::new(), Vec::new()];
    for side in (0..2).cycle().take(2 * times) {
        let started = Instant::now();
        runs[side]();
        seconds[side].push(started.elapsed().as_secs_f64());
    }
    seconds.map(|mut seconds| *seconds.select_nth_unstable_by(times / 2, f64::total_cmp).1)
}

fn main() {
    let folder = PathBuf::from(env::var_os("PARTEX_TEST_SCIENCE").expect("`make bench-science` runs this"));
    let python = env::var_os("PYTHON").unwrap_or("python3".into());
    let (partex, mut options) = (Partex::open().unwrap(), Options::default());
    options.wheels = Some(Wheelhouse::open(folder.join("wheels")).unwrap());
    let sandboxed = |code: &str| {
        let run = partex.exec(code, &options).unwrap();
        assert_eq!(run.stderr, "");
        run.stdout
    };
    let native = || {
        let ran = Command::new(&python).args(["-c", GROUPBY]).output().unwrap();
        assert!(ran.status.success(), "PYTHON should name an interpreter that has pandas");
        String::from_utf8(ran.stdout).unwrap()
    };
    let row = |what: &str, [a, b]: [f64; 2], target: &str| {
        println!("| {what} | {:.1} ({:.1} ms against {:.1} ms) | {target} |", a / b, a * 1e3, b * 1e3);
    };
    println!("| ratio of times | measured | target |\n|---|---|---|");
    let times = race(31, [&native, &|| sandboxed(GROUPBY)]);
    row("a small `groupby`: native `python -c` to a fresh run", times, "at least 15");
    let times = race(501, [&|| sandboxed("import requests\nprint(1)"), &|| sandboxed("print(1)")]);
    row("a fresh run that imports `requests` from a wheel to one that imports nothing", times, "at most 3");
}
