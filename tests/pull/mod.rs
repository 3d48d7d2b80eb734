//! `partex model`, against a hub that each test starts.

mod hub;

use std::fs;

use sha2::{Digest, Sha256};

use self::hub::Hub;
use crate::common::Workspace;

const SOURCE: &str = "maker/tiny-GGUF/tiny.gguf";
const STORED: &str = "home/models/maker/tiny-GGUF/tiny.gguf";

/// A well-formed GGUF file of 4,160 bytes, with one tensor.
fn model() -> Vec<u8> {
    let mut file = [&b"GGUF"[..], &3u32.to_le_bytes(), &1u64.to_le_bytes(), &0u64.to_le_bytes()].concat();
    file.extend([&1u64.to_le_bytes()[..], b"w", &1u32.to_le_bytes(), &1024u64.to_le_bytes(), &[0; 12]].concat());
    file.resize(64, 0);
    file.extend((0..4096).map(|index| (index % 251) as u8));
    file
}

#[test]
fn the_model_pulled_last_is_the_default() {
    let hub = Hub::serving(model());
    assert_eq!(hub.status_of("qwen2.5-coder-1.5b"), "not pulled");
    hub.run("pull").ends(0).says("Downloading Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF/");
    assert_eq!(hub.status_of("qwen2.5-coder-1.5b"), "default");
    assert!(hub.change(|state| state.requests[0].contains("authorization: bearer made-up")));

    assert_eq!(hub.pull().ends(0).stdout.trim_end(), hub.workspace.path(STORED).to_str().unwrap());
    assert_eq!(hub.stored(), Some(model()));
    assert_eq!([hub.status_of("qwen2.5-coder-1.5b"), hub.status_of(SOURCE)], ["pulled", "default"]);

    hub.change(|state| state.requests.clear());
    hub.run("pull qwen2.5-coder-1.5b").ends(0);
    assert_eq!(hub.status_of("qwen2.5-coder-1.5b"), "default");
    assert!(hub.change(|state| state.requests.is_empty()), "a model that is here needs no network");
}

#[test]
fn an_interrupted_pull_is_resumed() {
    for ignores_ranges in [false, true] {
        let hub = Hub::serving(model());
        hub.change(|state| (state.cut_at, state.ignores_ranges) = (Some(1000), ignores_ranges));
        hub.pull().ends(2).says("stopped after 1000 of 4160 bytes");
        assert_eq!(hub.stored(), None);

        hub.change(|state| state.cut_at = None);
        hub.pull().ends(0).says("resuming after 1.00 kB");
        assert!(hub.change(|state| state.requests.last().unwrap().contains("range: bytes=1000-")));
        assert_eq!(hub.stored(), Some(model()));
    }
}

#[test]
fn a_connection_that_keeps_breaking_still_delivers() {
    let hub = Hub::serving(model());
    hub.change(|state| state.burst = Some(500));
    hub.pull().ends(0);
    assert_eq!(hub.stored(), Some(model()));
}

#[test]
fn a_damaged_download_is_not_kept() {
    let hub = Hub::serving(model());
    hub.change(|state| state.file[2000] ^= 1);
    hub.pull().ends(2).says("the download was damaged");
    assert_eq!(hub.stored(), None);

    hub.change(|state| state.file = model());
    hub.pull().ends(0);
}

#[test]
fn a_truncated_model_is_pulled_again() {
    let hub = Hub::serving(model());
    hub.pull().ends(0);
    fs::write(hub.workspace.path(STORED), &model()[..3000]).unwrap();
    hub.pull().ends(0);
    assert_eq!(hub.stored(), Some(model()));
}

#[test]
fn two_pulls_do_not_write_one_file() {
    let hub = Hub::serving(model());
    let part = hub.workspace.path(&format!("{STORED}.{:x}.part", Sha256::digest(model())));
    fs::create_dir_all(part.parent().unwrap()).unwrap();
    let held = fs::File::create(part).unwrap();
    held.lock().unwrap();
    hub.pull().ends(2).says("another partex is downloading");
}

#[test]
fn a_renamed_repository_is_followed() {
    Hub::serving(model()).run("pull renamed/tiny-GGUF/tiny.gguf").ends(0);
}

#[test]
fn a_failed_pull_names_its_cause_and_sets_no_default() {
    let hub = Hub::serving(b"<!doctype html>".to_vec());
    hub.pull().ends(2).says("is not a GGUF model");
    hub.run("pull gpt").ends(2).says("no model is called \"gpt\"");
    hub.run("pull absent/tiny/tiny.gguf").ends(2).says("404 Not Found");
    hub.run("pull gated/tiny/tiny.gguf").ends(2).says("set HF_TOKEN");
    hub.run("pull maker/big/big-00001-of-00003.gguf").ends(2).says("one part of a model");
    hub.change(|state| state.sha256 = "../elsewhere".into());
    hub.pull().ends(2).says("no size and SHA-256");
    assert_eq!(hub.stored(), None);
    assert!(!hub.workspace.path("home/models/default").exists());
}

#[test]
fn a_store_in_the_first_format_is_read() {
    let mut hub = Hub::serving(model());
    hub.workspace = Workspace::new().with("home/models/default", "maker/tiny-GGUF/tiny.gguf\n").with(STORED, model());
    assert_eq!(hub.status_of(SOURCE), "default");

    fs::remove_file(hub.workspace.path(STORED)).unwrap();
    hub.run("list").ends(0).says("run `partex model pull maker/tiny-GGUF/tiny.gguf`");
}
