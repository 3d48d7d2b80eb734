//! Prints the speed table of docs/results.md. Each figure is a ratio of two things measured in this one run.
//!
//! `CORPUS` names a folder that holds `functions.jsonl` and `modules.txt`, and `SITE` one in which those modules are
//! installed. `WHEELS` names one with those of `wheels.txt`. Arguments name the parts to measure, if not all.

mod measure;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use serde_json::Value;

use measure::{Usage, median, run, starts, with_start};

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

/// Of the methods in the modules, one in so many has its runs timed, so many times.
const METHODS_APART: usize = 25;
const REPEATS: usize = 1000;

struct Bench {
    corpus: PathBuf,
    site: PathBuf,
    wheels: PathBuf,
    scratch: tempfile::TempDir,
}

fn main() {
    let folder = |name| PathBuf::from(env::var_os(name).unwrap_or_else(|| panic!("{name} should name a folder")));
    let bench = Bench {
        corpus: folder("CORPUS"),
        site: folder("SITE"),
        wheels: folder("WHEELS"),
        scratch: tempfile::tempdir().unwrap(),
    };
    let asked: Vec<String> = env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    // This may be a first start.
    run(&mut bench.partex("run", [bench.file("warm.py", "pass")]));
    println!("| | measured | target |\n|---|---|---|");
    let parts = [
        ("runs", Bench::runs as fn(&Bench)),
        ("functions", Bench::functions),
        ("modules", Bench::modules),
        ("worst", Bench::worst),
        ("crashes", Bench::crashes),
        ("growth", Bench::growth),
        ("memory", Bench::memory),
        ("packages", Bench::packages),
    ];
    for (_, part) in parts.iter().filter(|(name, _)| asked.is_empty() || asked.iter().any(|it| it == name)) {
        part(&bench);
    }
}

impl Bench {
    fn runs(&self) {
        let small = self.result(self.file("small.py", SMALL_PROGRAM));
        let names = self.function_names();
        let methods = names.iter().filter(|it| it.rsplit("::").next().unwrap().contains('.')).step_by(METHODS_APART);
        // Nothing calls one that is abstract.
        let called = methods.map(|it| self.result(it)).filter(|result| result["prefixes"][0]["driver"] != "");
        let (pairs, start) = with_start(|| Vec::from_iter(called.map(|it| (self.one_run(&small), self.one_run(&it)))));
        let (of_small, of_methods) = pairs.iter().fold((0.0, 0.0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
        row("one sandbox run of a small program", starts(of_small / pairs.len() as f64, start), "at most 1/6");
        row("one of a selected method", format!("{:.2} times that", of_methods / of_small), "at most 2");

        let ten_lines = self.file("ten.py", TEN_LINES.replace("_#", ""));
        let (cpu, start) = with_start(|| self.search(&ten_lines, 21));
        row("a warm `partex run` on ten lines", starts(cpu, start), "at most 12");
    }

    fn functions(&self) {
        let functions = self.corpus.join("functions.jsonl");
        let (alone, start) = with_start(|| self.batch(&functions, 1));
        let count = alone.output.lines().count() as f64;
        row("`batch`: a function, on average", starts(alone.cpu / count, start), "at most 8");
        compare_jobs("batch", &alone, &self.batch(&functions, 2));
    }

    fn modules(&self) {
        let (modules, count) = (self.module_paths(), self.function_names().len());
        let (alone, start) = with_start(|| self.tests(&modules, 1));
        row(
            &format!("`tests`: one of {count} functions, on average"),
            starts(alone.cpu / count as f64, start),
            "at most 25",
        );
        compare_jobs("tests", &alone, &self.tests(&modules, 2));

        let longest = [modules.iter().max_by_key(|it| fs::read(self.site.join(it)).unwrap().len()).unwrap()];
        let speed_up = self.tests(&longest, 1).wall / self.tests(&longest, 2).wall;
        row("`tests`: two jobs against one, on the longest file", format!("{speed_up:.2} times as fast"), "");
    }

    fn crashes(&self) {
        let mut check = self.command("check");
        check.args(self.module_paths()).args(["--project", ".", "--runtime", "core", "--json"]);
        let (used, start) = with_start(|| run(&mut check));
        let count = serde_json::from_str::<Value>(&used.output).unwrap()["functions"].as_f64().unwrap();
        row(&format!("`check`: one of {count} functions, on average"), starts(used.cpu / count, start), "at most 40");
    }

    /// Each function has a command of its own, and so pays for loading its module too.
    fn worst(&self) {
        let names = self.function_names();
        let worst_from = |first: usize| {
            let costs = names[first..].iter().step_by(2).map(|name| (self.tests(&[name], 1).cpu, name));
            costs.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
        };
        let in_two_threads =
            || thread::scope(|scope| [0, 1].map(|it| scope.spawn(move || worst_from(it))).map(|it| it.join().unwrap()));
        let ([even, odd], start) = with_start(in_two_threads);
        let (cpu, name) = if even.0 > odd.0 { even } else { odd };
        row("`tests`: the slowest function, alone", format!("{}: `{name}`", starts(cpu, start)), "at most 700");
    }

    fn growth(&self) {
        let lines = |count: usize| (0..count / 10).map(|it| TEN_LINES.replace('#', &it.to_string())).collect();
        let guards = |count: usize| {
            let guards: String = (0..count).map(|it| format!("{}if size_{it} > {it}:\n", " ".repeat(it))).collect();
            format!("{guards}{}print()\n", " ".repeat(count))
        };
        let keys = |count: usize| {
            let pairs: String = (0..count).map(|it| format!("'k{it}': {it},\n")).collect();
            format!("table = {{{pairs}}}\nif key in table:\n    print(table[key])\n")
        };
        let shapes = [
            ("lines", 2000, lines as fn(usize) -> String),
            ("nested `if`s", 50, guards),
            ("keys in a dict", 50_000, keys),
        ];
        for (what, size, code) in shapes {
            let [small, large] = [size / 10, size].map(|size| self.search(&self.file("grown.py", code(size)), 3));
            let figure = format!("{:.1} times as long ({large:.1} s)", large / small);
            row(&format!("{size} {what} against {}", size / 10), figure, "about 10");
        }
    }

    fn memory(&self) {
        let records = fs::read_to_string(self.corpus.join("functions.jsonl")).unwrap();
        let many = records.lines().cycle().take(5000).enumerate().map(|(id, line)| {
            let mut record: Value = serde_json::from_str(line).unwrap();
            record["id"] = id.to_string().into();
            record.to_string() + "\n"
        });
        let peak = self.batch(&self.file("many.jsonl", many.collect::<String>()), 2).peak_mb;
        row("`batch`: peak memory of two jobs, on 5,000 snippets", format!("{peak:.0} MB"), "as for 500");
    }

    fn packages(&self) {
        let mut wheels: Vec<PathBuf> = fs::read_dir(&self.wheels).unwrap().map(|it| it.unwrap().path()).collect();
        wheels.sort();
        let inspect = |wheel: &Path, flags: &[&OsStr]| run(self.command("inspect").arg(wheel).args(flags));
        let requests = wheels.iter().find(|it| it.to_string_lossy().contains("/requests-")).unwrap();
        for (what, flags) in
            [("alone", &[][..]), ("with its dependencies", &["--wheels".as_ref(), self.wheels.as_os_str()])]
        {
            let (usage, start) = with_start(|| inspect(requests, flags));
            row(&format!("`inspect`: requests, {what}"), starts(usage.cpu, start), "at most 2,000");
        }
        let alarms = wheels.iter().flat_map(|wheel| {
            let unasked = inspect(wheel, &["--json".as_ref(), "--when=install,startup,import".as_ref()]);
            let effects = serde_json::from_str::<Value>(&unasked.output).unwrap()["effects"].take();
            let is_alarming =
                |it: &&Value| it["kind"] == "process" || it["kind"] == "network" || it["sensitive"].is_string();
            Vec::from_iter(effects.as_array().unwrap().iter().filter(is_alarming).map(Value::to_string))
        });
        let what =
            format!("`inspect`: commands, hosts and sensitive files before any call, in {} wheels", wheels.len());
        row(&what, format!("{:?}", Vec::from_iter(alarms)), "only real ones");
    }

    fn result(&self, snippet: impl AsRef<OsStr>) -> Value {
        serde_json::from_str(&run(self.partex("run", [snippet]).args(["--project", ".", "--json"])).output).unwrap()
    }

    /// The CPU time that each further run of its best prefix adds to a replay.
    fn one_run(&self, result: &Value) -> f64 {
        let (mut result, best) = (result.clone(), &result["prefixes"][0]);
        let [few, many] = [1, 1 + REPEATS].map(|times| {
            result["prefixes"] = vec![best.clone(); times].into();
            let saved = self.file("saved.json", result.to_string());
            run(self.command("replay").arg(saved).args(["--project", ".", "--json"])).cpu
        });
        (many - few) / REPEATS as f64
    }

    fn search(&self, snippet: &Path, times: usize) -> f64 {
        median((0..times).map(|_| run(&mut self.partex("run", [snippet])).cpu).collect())
    }

    fn batch(&self, input: &Path, jobs: u32) -> Usage {
        run(self.partex("batch", [input]).args(["--output", "-", "--jobs", &jobs.to_string()]))
    }

    fn tests(&self, paths: &[impl AsRef<OsStr>], jobs: u32) -> Usage {
        let output = self.scratch.path().join("tests");
        run(self
            .partex("tests", paths)
            .args(["--project", ".", "--json", "--jobs", &jobs.to_string(), "-o"])
            .arg(output))
    }

    fn module_paths(&self) -> Vec<String> {
        fs::read_to_string(self.corpus.join("modules.txt")).unwrap().lines().map(str::to_owned).collect()
    }

    /// Each as `FILE::NAME`.
    fn function_names(&self) -> Vec<String> {
        let flags = ["--functions", "--no-project", "--max-runs", "1", "--output", "-"];
        let listing = run(self.partex("batch", self.module_paths()).args(flags));
        untimed(&listing).iter().map(|result| result["id"].as_str().unwrap().to_owned()).collect()
    }

    fn partex(&self, subcommand: &str, inputs: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        let mut command = self.command(subcommand);
        command.args(inputs).args(["--policy", "rules", "--runtime", "core"]);
        command
    }

    fn command(&self, subcommand: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_partex"));
        command.current_dir(&self.site).arg(subcommand);
        command
    }

    fn file(&self, name: &str, text: impl AsRef<[u8]>) -> PathBuf {
        let path = self.scratch.path().join(name);
        fs::write(&path, text).unwrap();
        path
    }
}

fn compare_jobs(command: &str, alone: &Usage, paired: &Usage) {
    assert!(untimed(alone) == untimed(paired), "the results of {command} depend on --jobs");
    let speed_up = format!("{:.2} times as fast, with the same results", alone.wall / paired.wall);
    row(&format!("`{command}`: two jobs against one"), speed_up, "at least 1.7");
    let peaks = format!("{:.0} MB, and {:.0} MB", alone.peak_mb, paired.peak_mb);
    row(&format!("`{command}`: peak memory of one job, and of two"), peaks, "at most 400 a job");
}

fn untimed(usage: &Usage) -> Vec<Value> {
    let mut results: Vec<Value> = usage.output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    results.iter_mut().for_each(|result| result["cost"]["seconds"] = Value::Null);
    results
}

fn row(what: &str, figure: String, target: &str) {
    println!("| {what} | {figure} | {target} |");
}
