//! Shows that slow work is under way. indicatif draws only on a terminal, and clears up after itself.

use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use super::console;

use crate::engine::{Error, Options, Partex};
use crate::report;

const TICK: Duration = Duration::from_millis(100);
const QUIET_AT_FIRST: Duration = Duration::from_secs(1);

pub const SLOW_STARTS: &str = "so every start compiles again; set PARTEX_HOME to a folder that can be written to";

/// Opens the sandbox. A first start names its steps; any other is silent.
pub fn open_sandbox() -> Result<Partex, Error> {
    let spinner = OnceLock::new();
    let mut partex = Partex::open_reporting(&|step| show_step(&spinner, "First start", step))?;
    drop(spinner);
    partex.cache_fault().into_iter().for_each(warn_of_slow_starts);
    partex.sandboxes.on_cache_fault = Some(warn_of_slow_starts);
    partex.sandboxes.progress = Some(|step| console::tell(&format!("First start of the science runtime: {step}\n")));
    Ok(partex)
}

fn warn_of_slow_starts(fault: &str) {
    console::tell(&report::warning(&format!("{fault}, {SLOW_STARTS}")));
}

/// Names a step of some slow work, on a spinner that starts with the first, or else on a line of its own.
pub fn show_step(spinner: &OnceLock<ProgressBar>, work: &str, step: &str) {
    let spinner = spinner.get_or_init(|| start("{spinner} {msg} ({elapsed})"));
    spinner.set_message(format!("{work}: {step}"));
    if spinner.is_hidden() {
        console::tell(&format!("{work}: {step}\n"));
    }
}

/// For one search, or a few.
pub fn searching(options: &Options) -> ProgressBar {
    following(options, "{spinner} {elapsed} {wide_msg}", None)
}

/// Counts snippets, towards the `total` once that is known. The work does not wait for it.
pub fn snippets(options: &Options, total: impl FnOnce() -> Option<u64> + Send + 'static) -> ProgressBar {
    let bar = following(options, "{spinner} {elapsed} {human_pos} snippets; {wide_msg}", None);
    let weak = bar.downgrade();
    for_a_terminal(move || {
        let Some((total, bar)) = total().and_then(|total| Some((total, weak.upgrade()?))) else { return };
        bar.set_length(total);
        bar.set_style(style("[{bar:12}] {human_pos}/{human_len} snippets, {eta} left; {wide_msg}"));
    });
    bar
}

pub fn files(options: &Options, total: usize) -> ProgressBar {
    following(options, "{spinner} {elapsed} {pos}/{len} files; {wide_msg}", Some(total as u64))
}

pub fn comparisons(options: &Options, total: usize) -> ProgressBar {
    following(options, "{spinner} {elapsed} {pos}/{len} compared; {wide_msg}", Some(total as u64))
}

/// A line that appears once the work has proved to be slow, and says how far the searches have got.
fn following(options: &Options, template: &str, total: Option<u64>) -> ProgressBar {
    let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden());
    let bar = bar.with_style(style(template)).with_finish(ProgressFinish::AndClear);
    let (weak, progress) = (bar.downgrade(), options.supervision.progress.clone());
    for_a_terminal(move || {
        thread::sleep(QUIET_AT_FIRST);
        weak.upgrade().inspect(|bar| bar.set_draw_target(ProgressDrawTarget::stderr()));
        while let Some(bar) = weak.upgrade().filter(|bar| !bar.is_finished()) {
            bar.set_message(report::escape(&progress.latest()));
            bar.tick();
            return_the_cursor(&bar);
            drop(bar);
            thread::sleep(TICK);
        }
    });
    bar
}

/// indicatif leaves it at the right edge. There the echo of Ctrl-C would start another line, and this one would stay.
pub fn return_the_cursor(bar: &ProgressBar) {
    if !bar.is_hidden() {
        _ = io::stderr().write_all(b"\r");
    }
}

/// Works in the background, if anyone can see that. Where there is no thread to be had, there is only less to see.
fn for_a_terminal(work: impl FnOnce() + Send + 'static) {
    _ = io::stderr().is_terminal().then(|| thread::Builder::new().spawn(work));
}

/// Counts the bytes of a download, of which `present` were fetched earlier.
pub fn download(present: u64, total: u64) -> ProgressBar {
    let bar = start("[{wide_bar}] {decimal_bytes}/{decimal_total_bytes}, {decimal_bytes_per_sec}, {eta} left");
    bar.set_length(total);
    bar.set_position(present);
    bar.reset_eta();
    bar
}

fn start(template: &str) -> ProgressBar {
    let bar = ProgressBar::no_length().with_style(style(template)).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(TICK);
    }
    bar
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the templates are constants").progress_chars("=> ")
}
