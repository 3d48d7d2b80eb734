//! A model hub on the loopback interface, and a user of it.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex};

use sha2::{Digest, Sha256};

use super::{SOURCE, STORED};
use crate::common::{Ran, Workspace};

/// None of these is inherited from whoever runs the tests.
const VARIABLES: &str = "HF_TOKEN HF_TOKEN_PATH HF_HOME XDG_CACHE_HOME HF_HUB_DISABLE_IMPLICIT_TOKEN \
    ALL_PROXY all_proxy HTTPS_PROXY https_proxy HTTP_PROXY http_proxy NO_PROXY no_proxy";

#[derive(Default)]
pub struct State {
    pub file: Vec<u8>,
    pub sha256: String,
    /// After sending this many bytes, storage is down for a day.
    pub cut_at: Option<usize>,
    /// A connection breaks after this many bytes.
    pub burst: Option<usize>,
    pub ignores_ranges: bool,
    /// The heads and bodies of answers to give first, whatever is asked.
    pub scripted: Vec<(String, String)>,
    /// Each request's head, in lower case.
    pub requests: Vec<String>,
}

/// Answers as Hugging Face does: with the checksum, and a redirect to storage. It is also a proxy for itself.
pub struct Hub {
    pub endpoint: String,
    state: Arc<Mutex<State>>,
    pub workspace: Workspace,
}

impl Hub {
    pub fn serving(file: Vec<u8>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let sha256 = format!("{:x}", Sha256::digest(&file));
        let state = Arc::new(Mutex::new(State { file, sha256, ..State::default() }));
        let shared = Arc::clone(&state);
        std::thread::spawn(move || listener.incoming().for_each(|stream| answer(&stream.unwrap(), &shared)));
        Self { endpoint, state, workspace: Workspace::new() }
    }

    pub fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        change(&mut self.state.lock().unwrap())
    }

    pub fn script(&self, answers: &[(&str, &str)]) {
        self.change(|state| state.scripted = answers.iter().map(|&(head, body)| (head.into(), body.into())).collect());
    }

    /// The requests since the last call.
    pub fn requests(&self) -> Vec<String> {
        self.change(|state| std::mem::take(&mut state.requests))
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.workspace.command(&format!("model {arguments}"));
        command.env("PARTEX_HOME", self.workspace.path("home")).env("HF_ENDPOINT", &self.endpoint);
        command.env("HOME", self.workspace.path("user"));
        for variable in VARIABLES.split_whitespace() {
            command.env_remove(variable);
        }
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::of(self.command(arguments), "")
    }

    /// Pulls the model afresh.
    pub fn pull_with(&self, variables: &[(&str, &str)]) -> Ran {
        _ = fs::remove_file(self.workspace.path(STORED));
        self.run_with(&format!("pull {SOURCE}"), variables)
    }

    pub fn run_with(&self, arguments: &str, variables: &[(&str, &str)]) -> Ran {
        let mut command = self.command(arguments);
        command.envs(variables.iter().copied());
        Ran::of(command, "")
    }

    pub fn pull(&self) -> Ran {
        self.run(&format!("pull {SOURCE}"))
    }

    pub fn stored(&self) -> Option<Vec<u8>> {
        fs::read(self.workspace.path(STORED)).ok()
    }

    pub fn status_of(&self, name: &str) -> String {
        let list = self.run("list").ends(0).stdout;
        let row = list.lines().find(|row| row.starts_with(name)).unwrap_or_else(|| panic!("{list}"));
        row.split("  ").filter(|cell| !cell.is_empty()).nth(2).unwrap().trim().to_owned()
    }
}

fn answer(mut stream: &TcpStream, state: &Mutex<State>) {
    let lines = BufReader::new(stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let request = lines.collect::<Vec<_>>().join("\n").to_lowercase();
    if request.starts_with("connect ") {
        state.lock().unwrap().requests.push(request);
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
        return answer(stream, state);
    }
    let mut state = state.lock().unwrap();
    let scripted = (!state.scripted.is_empty()).then(|| state.scripted.remove(0));
    let (path, size) = (request.split(' ').nth(1).unwrap(), state.file.len());
    let range = request.split_once("range: bytes=").map(|(_, rest)| rest.split_once('-').unwrap().0.parse().unwrap());
    let mut body = &[][..];
    let head = match path.split('/').nth(1).unwrap() {
        _ if let Some((head, text)) = &scripted => {
            body = text.as_bytes();
            head.clone()
        }
        "absent" => "404 Not Found".into(),
        "gated" => "401 Unauthorized".into(),
        "renamed" => format!("307 Temporary Redirect\r\nlocation: {}", path.replace("renamed", "maker")),
        "storage" if range.is_some() && range == state.cut_at => "503 Service Unavailable\r\nretry-after: 86400".into(),
        "storage" => {
            let start = range.filter(|_| !state.ignores_ranges);
            let rest = &state.file[start.unwrap_or(0)..state.cut_at.unwrap_or(size)];
            body = &rest[..rest.len().min(state.burst.unwrap_or(size))];
            match start {
                Some(start) => format!("206 Partial Content\r\ncontent-length: {}", size - start),
                None => format!("200 OK\r\ncontent-length: {size}"),
            }
        }
        _ => format!("302 Found\r\nlocation: /storage\r\nx-linked-size: {size}\r\nx-linked-etag: \"{}\"", state.sha256),
    };
    _ = stream.write_all(&[format!("HTTP/1.1 {head}\r\nconnection: close\r\n\r\n").as_bytes(), body].concat());
    state.requests.push(request);
}
