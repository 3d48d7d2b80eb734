//! Prints the speed table of docs/results.md. Each figure is a ratio of two things measured in this one run.
//!
//! `CORPUS` names a folder that holds `functions.jsonl`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use partex::{Options, Partex};
use wait4::Wait4;

const SMALL_PROGRAM: &str = "
import json
prices = {'tea': 3, 'milk': 2}
for name in sorted(prices):
    if prices[name] % 2:
        print(json.dumps({name: prices[name]}))
    else:
        print(name.upper())
";

/// Ten lines, with names of their own in place of each `#`.
const TEN_LINES: &str = "\
total_# = 0
for order in orders_#:
    if order.rush:
        total_# += order.price * 2
    else:
        total_# += order.price
if total_# > limit_#:
    print(customer_#.name.title(), 'is over the limit')
label = tags_#.get('label', 'none')
print(label, total_#)
";

struct Usage {
    wall: f64,
    cpu: f64,
    peak_mb: f64,
}

fn run(command: &mut Command) -> Usage {
    let started = Instant::now();
    let used = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().and_then(|mut child| child.wait4()).unwrap();
    assert!(used.status.success(), "{command:?} ended with {}", used.status);
    Usage {
        wall: started.elapsed().as_secs_f64(),
        cpu: (used.rusage.utime + used.rusage.stime).as_secs_f64(),
        peak_mb: used.rusage.maxrss as f64 / 1e6,
    }
}

fn partex(subcommand: &str, input: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_partex"));
    command.arg(subcommand).arg(input).args(["--policy", "rules", "--runtime", "core"]);
    command
}

fn batch(input: &Path, jobs: u32) -> Usage {
    run(partex("batch", input).args(["--output", "-", "--jobs", &jobs.to_string()]))
}

fn median(times: usize, mut measure: impl FnMut() -> f64) -> f64 {
    let mut seconds: Vec<f64> = (0..times).map(|_| measure()).collect();
    seconds.sort_by(f64::total_cmp);
    seconds[times / 2]
}

/// The interpreter itself, since the `python3` on the path may be a slow wrapper.
fn native_python() -> PathBuf {
    let found = Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).output().unwrap();
    String::from_utf8(found.stdout).unwrap().trim().into()
}

fn row(what: &str, figure: String, target: &str) {
    println!("| {what} | {figure} | {target} |");
}

fn main() {
    let corpus = env::var_os("CORPUS").expect("CORPUS should name the folder that holds functions.jsonl");
    let functions = Path::new(&corpus).join("functions.jsonl");
    let records = fs::read_to_string(&functions).expect("CORPUS should hold functions.jsonl");
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, text: String| {
        let path = folder.path().join(name);
        fs::write(&path, text).unwrap();
        path
    };
    let snippet = |tens: usize| {
        file(&format!("{tens}.py"), (0..tens).map(|number| TEN_LINES.replace('#', &number.to_string())).collect())
    };
    let search = |path: &Path, times| median(times, || run(&mut partex("run", path)).wall);

    let (sandbox, python) = (Partex::open().unwrap(), native_python());
    let start = median(101, || run(Command::new(&python).args(["-I", "-S", "-c", "pass"])).wall);
    let starts = |seconds: f64| format!("{:.2} starts ({:.1} ms)", seconds / start, seconds * 1e3);
    println!("One start of native Python: {:.1} ms\n\n| | measured | target |\n|---|---|---|", start * 1e3);

    let one_run = median(501, || {
        let started = Instant::now();
        sandbox.exec(SMALL_PROGRAM, &Options::default()).unwrap();
        started.elapsed().as_secs_f64()
    });
    row("one sandbox run of a small program", starts(one_run), "at most 1/6");
    row("a warm `partex run` on ten lines", starts(search(&snippet(1), 21)), "at most 12");

    let (alone, paired) = (batch(&functions, 1), batch(&functions, 2));
    row("mean CPU time for a function", starts(alone.cpu / records.lines().count() as f64), "at most 60");
    row("`--jobs 2` against `--jobs 1`", format!("{:.2} times as fast", alone.wall / paired.wall), "at least 1.7");

    let many = records.lines().cycle().take(5000).enumerate().map(|(id, line)| {
        let mut record: serde_json::Value = serde_json::from_str(line).unwrap();
        record["id"] = id.to_string().into();
        record.to_string() + "\n"
    });
    let long = batch(&file("many.jsonl", many.collect()), 2);
    row("peak memory of one job", format!("{:.0} MB", alone.peak_mb), "at most 400");
    let peaks = format!("{:.0} MB, then {:.0} MB", paired.peak_mb, long.peak_mb);
    row("peak memory of two jobs: the functions, then 5,000 snippets", peaks, "flat");

    let (short, long) = (search(&snippet(20), 3), search(&snippet(200), 3));
    row("2,000 lines against 200", format!("{:.1} times as long ({long:.1} s)", long / short), "at most about 15");
}
