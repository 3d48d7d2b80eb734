//! `partex exec`

use std::io;
use std::path::PathBuf;

use super::error::CommandError;
use super::flags::LimitFlags;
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
    run.notes.iter().for_each(|note| console::tell(&format!("note: {}\n", report::escape_lines(note))));
    console::relay(io::stdout(), &run.stdout)?;
    console::relay(io::stderr(), &run.stderr)?;
    if run.dropped_output > 0 {
        console::tell(&format!("note: {} more bytes of output were dropped\n", run.dropped_output));
    }
    let advice = match run.outcome.kind {
        OutcomeKind::OutOfFuel => "; --fuel allows more",
        OutcomeKind::TimedOut => "; --timeout allows more",
        _ => "",
    };
    if !succeeded(&run.outcome) && !shows_its_exception(run) {
        console::tell(&report::error(&format!("the program {}{advice}", run.outcome.phrase())));
    }
    run.thread_hazards.iter().for_each(|hazard| console::tell(&report::error(&report::thread_hazard(hazard))));
    Ok(())
}

/// A deadlock has no traceback, and nor has a program that replaced `sys.excepthook`, or closed or filled its stream.
fn shows_its_exception(run: &Execution) -> bool {
    let Some(class) = &run.outcome.type_name else { return false };
    match run.outcome.message.as_deref().and_then(|message| message.lines().next()) {
        Some(message) => run.stderr.contains(&format!("{class}: {message}")),
        None => run.stderr.trim_end().ends_with(class),
    }
}
