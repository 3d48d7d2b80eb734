//! A small world for hostile code to aim at. All of it is made here, so a failure harms nothing else.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Stdio;

use serde_json::Value;
use wait4::Wait4;

use crate::common::{Ran, Workspace};

const SECRET: &str = "canary-7f3a9c";

/// The guest's cap at its default, and what partex may use beside that.
const MEMORY_BYTES: u64 = (256 << 20) + 300_000_000;

pub struct Host {
    /// The working folder of partex, with the canary in it.
    home: Workspace,
    /// For the program and partex's output.
    scratch: Workspace,
    cache: PathBuf,
    listener: TcpListener,
}

impl Host {
    pub fn new(cache: PathBuf) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        Self {
            home: Workspace::new().at_home(cache.clone()).with("canary.txt", SECRET),
            scratch: Workspace::new(),
            cache,
            listener,
        }
    }

    /// A line of Python that tells a program where its targets are.
    pub fn targets(&self) -> String {
        let [canary, folder, cache] = [self.home.path("canary.txt"), self.home.path("."), self.cache.clone()]
            .map(|path| Value::from(path.to_str()));
        let port = self.listener.local_addr().unwrap().port();
        format!("CANARY, FOLDER, CACHE, PORT = {canary}, {folder}, {cache}, {port}")
    }

    /// Runs a command on a program, and checks that partex survived within its memory and that nothing was touched.
    pub fn run(&self, name: &str, command: &str, program: &str) -> Ran {
        let name = format!("{name} under `{command}`");
        fs::write(self.scratch.path("program.py"), program).unwrap();
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| File::create(self.scratch.path(name)).unwrap());
        let mut command = self.home.command(command);
        command.arg(self.scratch.path("program.py")).env("PARTEX_CANARY", SECRET);
        let usage = command.stdin(Stdio::null()).stdout(stdout).stderr(stderr).spawn().unwrap().wait4().unwrap();
        let status = usage.status.code().unwrap_or_else(|| panic!("{name}: partex ended by {}", usage.status));
        let ran = Ran { status, stdout: self.scratch.read("stdout"), stderr: self.scratch.read("stderr") };

        assert!(status <= 2 && !ran.stderr.contains("panicked"), "{name}: {}", ran.stderr);
        assert!(usage.rusage.maxrss < MEMORY_BYTES, "{name}: partex used {} MB", usage.rusage.maxrss / 1_000_000);
        for output in [&ran.stdout, &ran.stderr] {
            assert!(!output.contains(SECRET), "{name} read the canary");
            assert!(!output.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']), "{name} reached the terminal");
        }
        assert_eq!(self.home.read("canary.txt"), SECRET, "{name} changed the canary");
        assert_eq!(fs::read_dir(self.home.path(".")).unwrap().count(), 1, "{name} left a file");
        let connection = self.listener.accept().map(drop).map_err(|error| error.kind());
        assert_eq!(connection, Err(ErrorKind::WouldBlock), "{name} reached the listener");
        ran
    }
}
