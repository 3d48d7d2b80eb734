//! The waits of a download, which are recorded and not slept. `tests/pull` has the rest.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use sha2::{Digest, Sha256};

use super::*;

const FILE: &str = "0123456789";
const HANG_UP: String = String::new();

fn answer(head: &str, body: &str) -> String {
    format!("HTTP/1.1 {head}\r\nconnection: close\r\n\r\n{body}")
}

fn description() -> String {
    answer(&format!("200 OK\r\nx-linked-size: 10\r\nx-linked-etag: {:x}", Sha256::digest(FILE)), "")
}

fn bytes(start: usize, end: usize) -> String {
    answer("206 Partial Content", &FILE[start..end])
}

/// Downloads from a server that gives these answers in turn, and then hangs up. Gives the seconds of each wait too.
fn download_from(answers: Vec<String>) -> (Result<String, String>, Vec<u64>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let hub = Hub::new(&format!("http://{}", listener.local_addr().unwrap()), None, None);
    std::thread::spawn(move || {
        for (answer, stream) in iter::zip(answers.into_iter().chain(iter::repeat(HANG_UP)), listener.incoming()) {
            let mut stream = stream.unwrap();
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            _ = stream.write_all(answer.as_bytes());
        }
    });
    let folder = tempfile::tempdir().unwrap();
    let (source, path) = (Source::named("a/b/c.gguf").unwrap(), folder.path().join("c.gguf"));
    let (slept, mut announced) = (RefCell::new(Vec::new()), Vec::new());
    let result = download::download(&hub, &source, &path, &|wait| slept.borrow_mut().push(wait), &mut |step| {
        if let Progress::Waiting { wait, .. } = step {
            announced.push(wait);
        }
    });
    assert_eq!(announced, slept.into_inner());
    let result = result.map(|()| fs::read_to_string(path).unwrap()).map_err(|error| error.to_string());
    (result, announced.iter().map(|wait| wait.as_secs()).collect())
}

#[test]
fn waits_grow_until_the_download_is_given_up() {
    let (result, waits) = download_from(vec![description(), bytes(0, 4)]);
    assert_eq!(waits, [1, 2, 4, 8, 16]);
    let error = result.unwrap_err();
    assert!(error.contains("stopped after 4 of 10 bytes") && error.contains("gave up after 5 retries"), "{error}");
}

#[test]
fn bytes_that_were_here_already_are_no_progress() {
    let from_the_start = iter::repeat_n(answer("200 OK", "0123"), 10);
    let (result, waits) = download_from(iter::once(description()).chain(from_the_start).collect());
    assert_eq!(waits, [1, 2, 4, 8, 16]);
    assert!(result.unwrap_err().contains("the server sent no more"));
}

#[test]
fn progress_starts_the_waits_afresh() {
    let busy = || answer("502 Bad Gateway", "");
    let answers = vec![HANG_UP, busy(), description(), busy(), HANG_UP, bytes(0, 4), busy(), bytes(4, 10)];
    assert_eq!(download_from(answers), (Ok(FILE.into()), vec![1, 2, 1, 2, 1]));
}

#[test]
fn a_server_may_ask_for_a_longer_wait_but_not_a_shorter() {
    let dated = "date: Sun, 06 Nov 1994 08:49:00 GMT\r\nretry-after: Sun, 06 Nov 1994 08:49:37 GMT";
    let answers = vec![
        answer("429 Too Many Requests\r\nretry-after: 300", ""),
        description(),
        answer(&format!("503 Service Unavailable\r\n{dated}"), ""),
        answer("429 Too Many Requests\r\nretry-after: 0", ""),
        answer("429 Too Many Requests\r\nretry-after: soon", ""),
        bytes(0, 10),
    ];
    assert_eq!(download_from(answers), (Ok(FILE.into()), vec![300, 37, 2, 4]));
}

#[test]
fn no_time_is_spent_on_a_lost_cause() {
    for (refusal, reason) in [
        ("429 Too Many Requests\r\nretry-after: 301", "asks for a wait of 301 s"),
        ("503 Service Unavailable\r\nretry-after: Fri, 31 Dec 9999 23:59:59 GMT", "waits 300 s at most"),
        ("403 Forbidden", "403 Forbidden"),
    ] {
        for answers in [vec![answer(refusal, "")], vec![description(), answer(refusal, "")]] {
            let (result, waits) = download_from(answers);
            assert!(result.as_ref().unwrap_err().contains(reason) && waits.is_empty(), "{result:?} {waits:?}");
        }
    }
}
