//! A model hub on the loopback interface, and a user of it.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use sha2::{Digest, Sha256};

use super::{SOURCE, STORED};
use crate::common::{Ran, Workspace};

#[derive(Default)]
pub struct State {
    pub file: Vec<u8>,
    pub sha256: String,
    /// No byte after this many is ever sent.
    pub cut_at: Option<usize>,
    /// A connection breaks after this many bytes.
    pub burst: Option<usize>,
    pub ignores_ranges: bool,
    /// Each request's head, in lower case.
    pub requests: Vec<String>,
}

/// Answers as Hugging Face does: with the checksum, and a redirect to storage.
pub struct Hub {
    endpoint: String,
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

    pub fn run(&self, arguments: &str) -> Ran {
        let mut command = self.workspace.command(&format!("model {arguments}"));
        command.env("PARTEX_HOME", self.workspace.path("home")).env("HF_ENDPOINT", &self.endpoint);
        command.env("HF_TOKEN", "made-up").env("NO_PROXY", "127.0.0.1").env("no_proxy", "127.0.0.1");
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
    let mut state = state.lock().unwrap();
    let (path, size) = (request.split(' ').nth(1).unwrap(), state.file.len());
    let range = request.split_once("range: bytes=").map(|(_, rest)| rest.split_once('-').unwrap().0.parse().unwrap());
    let mut body = &[][..];
    let head = match path.split('/').nth(1).unwrap() {
        "absent" => "404 Not Found".into(),
        "gated" => "401 Unauthorized".into(),
        "renamed" => format!("307 Temporary Redirect\r\nlocation: {}", path.replace("renamed", "maker")),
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
