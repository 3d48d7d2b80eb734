//! Shows that slow work is under way. indicatif draws only on a terminal, and clears up after itself.

use std::sync::OnceLock;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::console;
use super::error::CommandError;
use crate::engine::{Error, Partex};

const TICK: Duration = Duration::from_millis(100);

/// Opens the sandbox. A first start names its steps; any other is silent.
pub fn open_sandbox() -> Result<Partex, Error> {
    let spinner = OnceLock::new();
    let mut partex = Partex::open_reporting(&|step| show_step(&spinner, "First start", step))?;
    partex.sandboxes.progress = Some(|step| console::tell(&format!("First start of the science runtime: {step}\n")));
    Ok(partex)
}

/// Names a step of some slow work, on a spinner that starts with the first, or else on a line of its own.
pub fn show_step(spinner: &OnceLock<ProgressBar>, work: &str, step: &str) {
    let spinner = spinner.get_or_init(|| start("{spinner} {msg} ({elapsed})"));
    spinner.set_message(format!("{work}: {step}"));
    if spinner.is_hidden() {
        console::tell(&format!("{work}: {step}\n"));
    }
}

/// The same, where no one snippet is to be named if that fails.
pub fn sandbox() -> Result<Partex, CommandError> {
    open_sandbox().map_err(|error| CommandError::Other(error.to_string()))
}

/// For one search with a model, which can take minutes.
pub fn searching() -> ProgressBar {
    start("{spinner} Searching ({elapsed})")
}

/// Counts snippets, towards `total` if that is known.
pub fn snippets(total: impl FnOnce() -> Option<u64>) -> ProgressBar {
    let bar = start("{spinner} {human_pos} snippets ({elapsed})");
    if let Some(total) = (!bar.is_hidden()).then(total).flatten() {
        bar.set_length(total);
        bar.set_style(style("[{wide_bar}] {human_pos}/{human_len} snippets, {eta} left"));
    }
    bar
}

pub fn files(total: u64) -> ProgressBar {
    let bar = start("{spinner} {pos}/{len} files ({elapsed})");
    bar.set_length(total);
    bar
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
