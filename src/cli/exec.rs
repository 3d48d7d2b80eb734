//! `partex exec`

use std::io;
use std::path::PathBuf;

use super::error::CommandError;
use super::flags::LimitFlags;
use super::settings::SettingsFlags;
use super::{Status, console, input, progress};
use crate::engine::Named;
use crate::report;
use crate::schema::{Execution, Outcome, OutcomeKind};
use crate::supervision::Progress;

const EXAMPLES: &str = "\
Examples:
  partex exec program.py                    run it, and print its output
  partex exec --json suspect.py             with the outcome, and what it tried to do
  partex exec --memory 64 --timeout 5 -     from standard input, within tighter limits";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Exec {
    /// The program, or - for standard input
    file: PathBuf,

    /// Print the outcome, output and effects as one line of JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    limits: LimitFlags,

    #[command(flatten)]
    _settings: SettingsFlags,
}

impl Exec {
    pub(super) fn execute(self) -> Result<Status, CommandError> {
        let mut options = self.limits.options()?;
        options.supervision.progress = Progress::watched();
        let read = input::read(&self.file, None, options.reader());
        let run = input::with_snippet(read, self.json, |partex, Named { id, snippet }| {
            let bar = progress::searching(&options);
            let run = partex.exec_snippet(snippet, &options.about(id));
            bar.finish_and_clear();
            run
        })?;
        if self.json {
            console::show_json(&run)?;
        } else {
            show(&run)?;
        }
        Ok(if succeeded(&run.outcome) && run.thread_hazards.is_empty() { Status::Done } else { Status::CheckFailed })
    }
}

fn succeeded(outcome: &Outcome) -> bool {
    matches!((outcome.kind, outcome.status), (OutcomeKind::Finished, _) | (OutcomeKind::Exited, Some(0)))
}

/// Prints what Python would have, and then whatever Python could not have said.
fn show(run: &Execution) -> Result<(), CommandError> {
    console::tell(&notes(run));
    console::relay(io::stdout(), &run.stdout)?;
    console::relay(io::stderr(), &run.stderr)?;
    console::tell(&afterword(run));
    Ok(())
}

/// The same in one text.
pub fn view(run: &Execution) -> String {
    let output = [&run.stdout, &run.stderr].into_iter().flat_map(|text| text.split_terminator('\n'));
    notes(run) + &String::from_iter(output.map(|line| report::escape_lines(line) + "\n")) + &afterword(run)
}

fn notes(run: &Execution) -> String {
    run.notes.iter().map(|note| format!("note: {}\n", report::escape_lines(note))).collect()
}

fn afterword(run: &Execution) -> String {
    let dropped =
        (run.dropped_output > 0).then(|| format!("note: {} more bytes of output were dropped\n", run.dropped_output));
    let advice = match run.outcome.kind {
        OutcomeKind::OutOfFuel => "; --fuel allows more",
        OutcomeKind::TimedOut => "; --timeout allows more",
        _ => "",
    };
    let is_untold = !succeeded(&run.outcome) && !shows_its_exception(run);
    let ending = is_untold.then(|| format!("the program {}{advice}", run.outcome.phrase()));
    let errors = ending.into_iter().chain(run.thread_hazards.iter().map(report::thread_hazard));
    dropped.into_iter().chain(errors.map(|it| report::error(&it))).collect()
}

/// A deadlock has no traceback, and nor has a program that replaced `sys.excepthook`, or closed or filled its stream.
fn shows_its_exception(run: &Execution) -> bool {
    let Some(class) = &run.outcome.type_name else { return false };
    match run.outcome.message.as_deref().and_then(|message| message.lines().next()) {
        Some(message) => run.stderr.contains(&format!("{class}: {message}")),
        None => run.stderr.trim_end().ends_with(class),
    }
}
