//! `partex serve`: the warm process behind the Python package. A line of JSON asks, and a line of JSON answers.
//!
//! Only the package of the same wheel speaks to it, so none of this is promised to anyone else.

use std::io::{self, BufRead};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::mpsc;
use std::{env, thread};

use clap::Parser;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::error::CommandError;
use super::exclusion_flags::ExclusionFlags;
use super::flags::SearchFlags;
use super::given::GivenFlags;
use super::library_flags::FindingFlags;
use super::settings::{self, ParseError, SettingsFlags};
use super::{Status, console, exec, progress, supervising};
use crate::engine::{Code, Error, Options, Partex};
use crate::report::{self, Form};
use crate::schema::When;
use crate::supervision::Cancellation;

/// That of a notebook's output, near enough.
const WIDTH: Option<usize> = Some(110);

#[derive(Deserialize)]
struct Request {
    /// The caller's working folder, which may have changed since its last call.
    folder: PathBuf,
    flags: Vec<String>,
    #[serde(flatten)]
    operation: Operation,
}

#[derive(Deserialize)]
#[serde(tag = "command", content = "inputs", rename_all = "snake_case")]
enum Operation {
    Run([Input; 1]),
    Exec([Input; 1]),
    Diff([Input; 2]),
    Check(Vec<Input>),
    Inspect([PathBuf; 1]),
}

#[derive(Deserialize)]
struct Input {
    /// A path, unless there is a text.
    id: String,
    text: Option<String>,
    name: Option<String>,
    lines: Option<RangeInclusive<u32>>,
}

/// Python's keyword arguments arrive as flags, so that they have the same defaults, checks and settings.
#[derive(Parser)]
#[command(disable_help_flag = true)]
struct Flags {
    #[arg(long)]
    all: bool,
    #[arg(long)]
    details: bool,
    #[arg(long, value_delimiter = ',')]
    when: Vec<When>,
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,
    #[command(flatten)]
    given: GivenFlags,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    finding: FindingFlags,
    #[command(flatten)]
    exclusions: ExclusionFlags,
    #[command(flatten)]
    _settings: SettingsFlags,
}

struct Server {
    /// It is opened by the first call, which can then be told if that fails.
    partex: Option<Partex>,
    /// Those of the last call, whose models and wheels are loaded.
    last: Options,
    caller_is_gone: Cancellation,
}

pub fn execute() -> Result<Status, CommandError> {
    let mut server = Server { partex: None, last: Options::default(), caller_is_gone: Cancellation::default() };
    let ((sender, lines), caller_is_gone) = (mpsc::channel(), server.caller_is_gone.clone());
    let listen = move || {
        _ = io::stdin().lock().split(b'\n').map_while(Result::ok).try_for_each(|line| sender.send(line));
        caller_is_gone.cancel();
    };
    thread::Builder::new().spawn(listen).map_err(CommandError::no_thread)?;
    for line in lines {
        console::show_json(&server.answer(&line).unwrap_or_else(|error| refusal(&error)))?;
    }
    Ok(Status::Done)
}

impl Server {
    fn answer(&mut self, line: &[u8]) -> Result<Value, Error> {
        let Request { folder, flags, operation } = serde_json::from_slice(line).map_err(Error::bad_arguments)?;
        if env::current_dir().is_ok_and(|before| before != folder) {
            // Their paths may be relative.
            self.last = Options::default();
        }
        env::set_current_dir(folder)
            .map_err(|cause| Error::bad_arguments(format!("cannot enter the working folder: {cause}")))?;
        let flags = operation.flags(&flags).map_err(unusable)?;
        let options = operation.options(&flags).map_err(unusable)?;
        self.last = Options { cancellation: self.caller_is_gone.clone(), ..options.reusing(&self.last) };
        let partex = match &mut self.partex {
            Some(partex) => partex,
            closed => closed.insert(progress::open_sandbox()?),
        };
        operation.perform(partex, &self.last, Form::Text { details: flags.details, width: WIDTH })
    }
}

impl Operation {
    fn flags(&self, flags: &[String]) -> Result<Flags, CommandError> {
        // Code under inspection must not configure its inspector.
        let own = if matches!(self, Self::Inspect(_)) { &["partex", "--no-settings"][..] } else { &["partex"] };
        settings::parse(own.iter().copied().chain(flags.iter().map(String::as_str))).map_err(|error| match error {
            ParseError::Usage(usage) => CommandError::Other(first_line(&usage)),
            ParseError::Settings(error) => error,
        })
    }

    fn options(&self, flags: &Flags) -> Result<Options, CommandError> {
        let jobs = if matches!(self, Self::Check(_) | Self::Inspect(_)) { supervising::jobs(flags.jobs) } else { 1 };
        let options = match self {
            Self::Exec(_) | Self::Inspect(_) => flags.search.budget.options()?,
            _ => flags.given.add_to(flags.finding.add_to(flags.search.options(jobs)?))?,
        };
        let max_time = flags.search.budget.max_time();
        flags.exclusions.add_to(Options { doubtful: flags.all, stages: flags.when.clone(), max_time, jobs, ..options })
    }

    fn perform(self, partex: &Partex, options: &Options, form: Form) -> Result<Value, Error> {
        match self {
            Self::Run([code]) => {
                partex.run_code(&code.code()?, options).map(|it| reply(&it, &report::view(&it, WIDTH)))
            }
            Self::Exec([code]) => partex.exec_code(&code.code()?, options).map(|it| reply(&it, &exec::view(&it))),
            Self::Diff([old, new]) => {
                let comparison = partex.diff(&old.code()?, &new.code()?, options)?;
                Ok(reply(&comparison, &report::comparison(&comparison, form)))
            }
            Self::Check(inputs) => {
                let codes = inputs.into_iter().map(Input::code).collect::<Result<Vec<_>, _>>()?;
                let checked = partex.check_codes(&codes, options)?;
                let failures = checked.errors.iter().map(|(id, error)| report::rejection(id, error, WIDTH));
                let view = String::from_iter(failures) + &report::check::view(&checked.record, &checked.files, WIDTH);
                Ok(reply(&checked.record, &view))
            }
            Self::Inspect([package]) => {
                partex.inspect(package, options).map(|it| reply(&it, &report::inspection(&it, WIDTH)))
            }
        }
    }
}

impl Input {
    fn code(self) -> Result<Code, Error> {
        let whole = self.text.map_or_else(|| Code::file(&self.id), |text| Code::text(&self.id, text));
        whole.selecting(self.name, self.lines).map_err(Error::of_input)
    }
}

fn unusable(flags: CommandError) -> Error {
    match flags {
        CommandError::Snippet(_, error) => error,
        CommandError::Other(message) => Error::bad_arguments(message),
    }
}

fn reply(record: &impl Serialize, view: &str) -> Value {
    json!({"record": record, "view": view})
}

fn refusal(error: &Error) -> Value {
    let view =
        error.input().map_or_else(|| report::error(&error.to_string()), |id| report::rejection(id, error, WIDTH));
    json!({"error": {"kind": error.kind(), "id": error.input(), "line": error.line()}, "view": view})
}

/// The rest is the usage of a command that the caller has never heard of.
fn first_line(error: &clap::Error) -> String {
    error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned()
}
