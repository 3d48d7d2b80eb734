//! The command line: one file for each command. Results go to standard output, all else to standard error.

mod batch;
mod console;
mod doctor;
mod exec;
mod failure;
mod flags;
mod input;
mod model;
mod model_flags;
mod output;
mod progress;
mod run;
mod totals;
mod trajectory;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

const EXAMPLES: &str = "\
Examples:
  partex run snippet.py                       find prefixes, and show what happened
  partex run --json - < snippet.py            the same from standard input, as JSON
  partex exec program.py                      run a complete program in the sandbox
  partex batch src/ --output results.jsonl    every Python file in a folder";

#[derive(Parser)]
#[command(version, about, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Find prefixes that make one snippet run, and show what happened
    Run(run::Run),
    /// Find prefixes for many snippets, and write a line of JSON for each
    Batch(batch::Batch),
    /// Run a complete program once, adding nothing
    Exec(exec::Exec),
    /// Download and list language models
    #[command(subcommand)]
    Model(model::Model),
    /// Check the installation, and that the sandbox holds
    Doctor,
}

/// How a command that did its work ends. One that could not gives a [`failure::Failure`], and status 2.
#[derive(Clone, Copy)]
enum Status {
    Done = 0,
    CheckFailed = 1,
    /// As a shell reports an end by Ctrl-C.
    Interrupted = 130,
}

/// The whole of the `partex` binary.
pub fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Run(run) => run.execute(),
        Command::Batch(batch) => batch.execute(),
        Command::Exec(exec) => exec.execute(),
        Command::Model(model) => model.execute(),
        Command::Doctor => doctor::execute(),
    };
    match result {
        Ok(status) => ExitCode::from(status as u8),
        Err(failure) => {
            console::tell(&failure.view());
            ExitCode::from(2)
        }
    }
}

#[test]
fn the_arguments_are_consistent() {
    <Cli as clap::CommandFactory>::command().debug_assert();
}
