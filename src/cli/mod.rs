//! The command line: one file for each command. Results go to standard output, all else to standard error.

mod batch;
mod check;
mod checkout;
mod console;
mod diff;
mod doctor;
mod error;
mod exclusion_flags;
mod exec;
mod exports;
mod flags;
mod format;
mod git;
mod given;
mod input;
mod inspect;
mod library_flags;
mod lines;
mod mcp;
mod model;
mod model_flags;
mod output;
mod progress;
mod replay;
mod run;
mod runtime;
mod serve;
mod settings;
mod suite;
mod summary;
mod supervising;
mod totals;
mod tracefile;
mod trajectory;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use error::CommandError;
use settings::ParseError;

const EXAMPLES: &str = "\
Examples:
  partex run snippet.py                       find prefixes, and show what happened
  partex run --json - < snippet.py            the same from standard input, as JSON
  partex run cart.py::Cart.total              one method of a file
  partex tests shop/ --output tests/          write tests for a package
  partex check shop/                          find the crashes that code brings on itself
  partex diff --git main                      check what a change does
  partex inspect demo-1.0.tar.gz              what a package would do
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
    /// Write pytest files that import the real modules
    Tests(suite::Tests),
    /// Find the crashes that code brings on itself
    Check(check::Check),
    /// Run a complete program once, adding nothing
    Exec(exec::Exec),
    /// Show what a wheel, an sdist or a folder would do to a machine
    Inspect(inspect::Inspect),
    /// Look for a context in which two versions behave differently
    Diff(diff::Diff),
    /// Run a saved result's prefixes again, unchanged, and compare
    Replay(replay::Replay),
    /// Serve these commands to a coding agent, over the Model Context Protocol
    Mcp(mcp::Mcp),
    #[command(hide = true)]
    Serve,
    /// Total the results of batches
    Summary(summary::Summary),
    /// Download and list language models
    #[command(subcommand)]
    Model(model::Model),
    /// Install, list and remove interpreters
    #[command(subcommand)]
    Runtime(runtime::Runtime),
    /// Check the installation, and that the sandbox holds
    Doctor,
    /// Print the JSON Schema of results
    Schema,
    /// Print the completions for a shell
    #[command(after_help = "Example:\n  partex completions bash > ~/.local/share/bash-completion/completions/partex")]
    Completions { shell: clap_complete::Shell },
}

/// How a command ends. A [`CommandError`] is told, and then counts as `Failed`.
#[derive(Clone, Copy)]
enum Status {
    Done = 0,
    CheckFailed = 1,
    Failed = 2,
    /// As a shell reports an end by Ctrl-C.
    Interrupted = 130,
}

/// The whole of the `partex` binary.
pub fn main() -> ExitCode {
    let result = match settings::parse::<Cli>(std::env::args_os()) {
        Ok(cli) => execute(cli.command),
        Err(ParseError::Usage(usage)) => usage.exit(),
        Err(ParseError::Settings(error)) => Err(error),
    };
    let status = result.unwrap_or_else(|error| {
        console::tell(&error.view(console::width(std::io::stderr())));
        Status::Failed
    });
    ExitCode::from(if supervising::was_interrupted() { Status::Interrupted } else { status } as u8)
}

fn execute(command: Command) -> Result<Status, CommandError> {
    match command {
        Command::Run(run) => run.execute(),
        Command::Batch(batch) => batch.execute(),
        Command::Tests(tests) => tests.execute(),
        Command::Check(check) => check.execute(),
        Command::Exec(exec) => exec.execute(),
        Command::Inspect(inspect) => inspect.execute(),
        Command::Diff(diff) => diff.execute(),
        Command::Replay(replay) => replay.execute(),
        Command::Mcp(mcp) => mcp.execute(),
        Command::Model(model) => model.execute(),
        Command::Runtime(runtime) => runtime.execute(),
        Command::Serve => serve::execute(),
        Command::Doctor => doctor::execute(),
        Command::Summary(summary) => summary.execute(),
        Command::Schema => console::show(&crate::schema::json_schema()).map(|()| Status::Done),
        Command::Completions { shell } => console::show(&completions(shell)).map(|()| Status::Done),
    }
}

/// Made in memory first, since clap panics if it cannot write.
fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "partex", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

#[test]
fn the_arguments_are_consistent() {
    Cli::command().debug_assert();
}
