//! `partex doctor`

use std::net::{Ipv4Addr, TcpListener};
use std::time::{Duration, Instant};
use std::{env, fs, io};

use super::error::CommandError;
use super::{Status, console, progress};
use crate::engine::{Model, Options, Partex};
use crate::libraries::science::{self, Installation};
use crate::model::llama::processor;
use crate::model::store;
use crate::python::Literal;
use crate::report::{self, Health};
use crate::sandbox::{AddressLimit, Sandbox};
use crate::schema::{Execution, OutcomeKind};

const ISOLATION: &str = include_str!("isolation.py");
const CANARY: &str = "untouched";

/// The variables that the guest has of its own, whatever the host's are.
const GUEST_VARIABLES: [&str; 5] = ["HOME", "LC_CTYPE", "PWD", "TZ", "USER"];

/// What a check found: good news, or a warning. An error is a check that failed.
type Finding = Result<(Health, String), String>;

pub(super) fn execute() -> Result<Status, CommandError> {
    let mut status = Status::Done;
    let mut show = |name: &str, finding: Finding| {
        let (health, text) = finding.unwrap_or_else(|cause| (Health::Failed, cause));
        if health == Health::Failed {
            status = Status::CheckFailed;
        }
        console::show(&report::check(health, name, &text, console::width(io::stdout())))
    };
    show("partex", good(format!("{} on {} {}", env!("CARGO_PKG_VERSION"), env::consts::OS, env::consts::ARCH)))?;
    let start = Instant::now();
    let opened = progress::open_sandbox();
    show("cache", cache(opened.as_ref().ok().and_then(Partex::cache_fault)))?;
    if let Some(limit) = AddressLimit::of_this_process().filter(|limit| limit.jobs() > 0) {
        show("addresses", address_space(limit))?;
    }
    match &opened {
        Ok(partex) => {
            show("sandbox", python(partex, start.elapsed()))?;
            show("isolation", isolation(partex))?;
            show("limits", limits(partex))?;
            show("search", search(partex))?;
        }
        Err(error) => show("sandbox", Err(error.to_string()))?,
    }
    show("science", science(opened.as_ref().ok()))?;
    show("processor", processor())?;
    show("model", model())?;
    Ok(status)
}

fn good(text: impl Into<String>) -> Finding {
    Ok((Health::Good, text.into()))
}

fn exec(partex: &Partex, code: &str, options: &Options) -> Result<Execution, String> {
    partex.exec(code, options).map_err(|error| error.to_string())
}

fn address_space(limit: AddressLimit) -> Finding {
    let (kib, jobs) = (limit.bytes >> 10, limit.jobs());
    Ok((Health::Warning, format!("limited to {kib} KiB (ulimit -v), so runs are slower, and at most {jobs} at once")))
}

fn cache(fault: Option<&str>) -> Finding {
    let Some(folder) = crate::home::folder() else {
        return Ok((Health::Warning, format!("there is no home, {}", progress::SLOW_STARTS)));
    };
    if let Some(fault) = fault {
        return Ok((Health::Warning, format!("{fault}, {}", progress::SLOW_STARTS)));
    }
    let name = folder.display();
    #[cfg(unix)]
    if fs::metadata(&folder).is_ok_and(|metadata| std::os::unix::fs::MetadataExt::mode(&metadata) & 0o002 != 0) {
        return Ok((Health::Warning, format!("anyone can write to {name}, and partex runs native code from it")));
    }
    good(if tempfile::tempfile_in(&folder).is_ok() { name.to_string() } else { format!("{name}, read-only") })
}

/// To start it also fills its cache.
fn science(partex: Option<&Partex>) -> Finding {
    match Installation::locate().and_then(|installation| installation.verify()) {
        Ok(()) => {
            let started = partex.map(|it| it.sandboxes.science()).transpose().map_err(|error| error.to_string())?;
            match started.as_ref().and_then(Sandbox::cache_fault) {
                Some(_) => Ok((Health::Warning, "installed, but every start compiles it again".to_owned())),
                None => good("installed, and its files are whole"),
            }
        }
        Err(science::Error::Absent | science::Error::Homeless) => {
            good(format!("not installed, so numpy and pandas are stand-ins; {} installs it", science::ADD))
        }
        Err(error) => Err(error.to_string()),
    }
}

fn python(partex: &Partex, start_up: Duration) -> Finding {
    let run = exec(partex, "import platform; print(platform.python_version())", &Options::default())?;
    match run.outcome.kind {
        OutcomeKind::Finished => {
            good(format!("CPython {}, started in {:.2} s", run.stdout.trim(), start_up.as_secs_f64()))
        }
        _ => Err(format!("Python {}", run.outcome.phrase())),
    }
}

/// The file and the listener are made here, so that even a broken sandbox would touch nothing of the user's.
fn isolation(partex: &Partex) -> Finding {
    let lay_out = || {
        let (folder, listener) = (tempfile::tempdir()?, TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?);
        fs::write(folder.path().join("canary"), CANARY)?;
        listener.set_nonblocking(true)?;
        io::Result::Ok((folder, listener.local_addr()?.port(), listener))
    };
    let (folder, port, listener) = match lay_out() {
        Ok(laid_out) => laid_out,
        Err(error) => return Ok((Health::Warning, format!("not checked: cannot make a file and a listener: {error}"))),
    };
    let canary = folder.path().join("canary");
    let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let variables = Literal::List(names.filter(|name| !GUEST_VARIABLES.contains(&&**name)).map(Literal::Str).collect());
    let path = Literal::from(&*canary.to_string_lossy());
    let run = exec(partex, &format!("{ISOLATION}\nattempt({path}, {port}, {variables})\n"), &Options::default())?;
    if run.outcome.kind != OutcomeKind::Finished {
        return Err(format!("the check {}", run.outcome.phrase()));
    }
    let mut reached: Vec<&str> = run.stdout.lines().collect();
    reached.extend((fs::read_to_string(&canary).ok().as_deref() != Some(CANARY)).then_some("a file, and changed it"));
    reached.extend(listener.accept().is_ok().then_some("a listener"));
    match reached[..] {
        [] => good("code reached no file, variable, socket or process of the host's"),
        _ => Err(format!("code reached {}; do not run untrusted code", reached.join(", "))),
    }
}

fn limits(partex: &Partex) -> Finding {
    let defaults = Options::default();
    let timeout = Duration::from_millis(100);
    let trials = [
        ("fuel", "while True: pass", Options { fuel: 10_000_000, ..defaults.clone() }, OutcomeKind::OutOfFuel),
        ("time", "while True: pass", Options { timeout, ..defaults.clone() }, OutcomeKind::TimedOut),
        ("memory", "bytearray(32 << 20)", Options { memory_mib: 8, ..defaults.clone() }, OutcomeKind::Raised),
        ("the stack", "def f(): f()\nf()", defaults, OutcomeKind::Raised),
    ];
    for (limit, code, options, expected) in trials {
        let outcome = exec(partex, code, &options)?.outcome;
        if outcome.kind != expected {
            return Err(format!("a program that should have run out of {limit} {}", outcome.phrase()));
        }
    }
    good("fuel, time, memory and the stack each stopped a program")
}

fn search(partex: &Partex) -> Finding {
    let report = partex.run("doctor", "print(name.title())", &Options::default()).map_err(|error| error.to_string())?;
    if report.uncovered.is_empty() {
        good("the rules made a snippet run")
    } else {
        Err("the rules found no prefix".into())
    }
}

fn processor() -> Finding {
    match processor::check() {
        Ok(features) if features.is_empty() => good("this build needs no special feature"),
        Ok(features) => good(format!("it has what llama.cpp was built for: {}", features.join(" "))),
        Err(error) => Ok((Health::Warning, error.to_string())),
    }
}

fn model() -> Finding {
    if !cfg!(feature = "llama") {
        return good("this build runs none, and uses the rules alone");
    }
    match store::default_model().map_err(|error| error.to_string())? {
        Some(path) => Model::open(&path).map_err(|error| error.to_string()).and(good(path.display().to_string())),
        None => good("none, so the rules are used alone; `partex model pull` downloads one"),
    }
}
