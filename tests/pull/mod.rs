//! `partex model`, against a hub that each test starts.

mod hub;

use std::fs;
use std::net::TcpListener;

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
        hub.pull().ends(2).says("stopped after 1000 of 4160 bytes").says("asks for a wait of 86400 s");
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
fn the_list_shows_which_model_was_measured() {
    let list = Hub::serving(model()).run("list").ends(0).stdout;
    let measured: Vec<_> = list.lines().filter(|row| row.contains("measured")).collect();
    assert!(matches!(measured[..], [row] if row.starts_with("smollm2-1.7b ")), "{list}");
}

#[test]
fn a_busy_hub_is_waited_for() {
    let hub = Hub::serving(model());
    hub.script(&[("429 Too Many Requests\r\nretry-after: 1\r\nx-error-message: Slow \u{9b}down", "")]);
    hub.pull().ends(0).says(r#"Waiting 1 s to try again: the server answered 429 Too Many Requests: "Slow \x9bdown""#);
    assert_eq!(hub.stored(), Some(model()));
}

#[test]
fn the_token_is_found_where_the_hubs_own_client_finds_it() {
    let mut hub = Hub::serving(model());
    hub.workspace = Workspace::new()
        .with("user/.cache/huggingface/token", "saved\n")
        .with("cache/huggingface/token", "in-cache")
        .with("user/hf/token", "in-home")
        .with("elsewhere", "at-path\r\n")
        .with("prose", "top\nsecret");
    let sent = |variables: &[(&str, &str)]| {
        hub.pull_with(variables).ends(0);
        hub.requests()[0].lines().find_map(|line| Some(line.strip_prefix("authorization: bearer ")?.to_owned()))
    };
    let variables =
        [("HF_TOKEN", "given"), ("HF_TOKEN_PATH", "elsewhere"), ("HF_HOME", "~/hf"), ("XDG_CACHE_HOME", "cache")];
    for (first, token) in ["given", "at-path", "in-home", "in-cache", "saved"].into_iter().enumerate() {
        assert_eq!(sent(&variables[first..]).as_deref(), Some(token));
    }
    assert_eq!(sent(&[("HF_TOKEN", "")]).as_deref(), Some("saved"));
    assert_eq!(sent(&[("HF_HOME", "absent")]), None);
    assert_eq!(sent(&[("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")]), None);

    let refused = hub.pull_with(&[("HF_TOKEN_PATH", "prose")]).ends(2).says("prose does not hold a token");
    assert!(!refused.stderr.contains("secret"));
}

#[test]
fn storage_on_another_host_is_not_given_the_token() {
    let (hub, storage) = (Hub::serving(model()), Hub::serving(model()));
    let (host, sha256) = (storage.endpoint.replace("127.0.0.1", "localhost"), Sha256::digest(model()));
    let moved = format!("302 Found\r\nlocation: {host}/storage\r\nx-linked-size: 4160\r\nx-linked-etag: {sha256:x}");
    hub.script(&[(&moved, ""), (&moved, "")]);
    hub.pull_with(&[("HF_TOKEN", "given")]).ends(0);
    let with_token = |server: &Hub| server.requests().iter().map(|it| it.contains("bearer")).collect::<Vec<_>>();
    assert_eq!((with_token(&hub), with_token(&storage)), (vec![true, true], vec![false]));
}

#[test]
fn the_hubs_own_message_is_passed_on_as_plain_text() {
    let hub = Hub::serving(model());
    hub.script(&[("403 Forbidden\r\nx-error-message: Accept the licence of Café first.", "")]);
    hub.pull().ends(2).says("403 Forbidden: \"Accept the licence of Café first.\"");

    let long = format!(r#"{{"error": "{}"}}"#, "é".repeat(600));
    for (body, shown) in [
        (r#"{"error": "No\nentry \u001b[2J\u202e"}"#, r#"404 Not Found: "No entry \x1b[2J\u202e";"#),
        (r#"{"error": ["One", "Two"]}"#, r#"404 Not Found: "One; Two";"#),
        (&long, &format!("\"{}...\";", "é".repeat(500))),
        (r#"{"error": 7}"#, "404 Not Found; check"),
        ("<!doctype html>", "404 Not Found; check"),
    ] {
        hub.script(&[("404 Not Found", ""), ("404 Not Found", body)]);
        hub.pull().ends(2).says(shown);
    }
}

#[test]
fn only_the_hubs_own_etag_is_a_checksum() {
    let (hub, storage) = (Hub::serving(model()), Hub::serving(model()));
    let served = |tag: &str| format!("200 OK\r\ncontent-length: 4160\r\netag: \"{tag}\"");
    let xet = served(&"ab".repeat(32));

    hub.script(&[("302 Found\r\nlocation: /storage", ""), (&xet, "")]);
    hub.pull().ends(2).says("no size and SHA-256");

    hub.script(&[(&format!("302 Found\r\nlocation: {}/maker/tiny-GGUF/resolve/main/tiny.gguf", storage.endpoint), "")]);
    storage.script(&[(&xet, "")]);
    hub.pull().ends(2).says("no size and SHA-256");

    // A mirror that has no separate storage.
    hub.script(&[(&served(&format!("{:x}", Sha256::digest(model()))), "")]);
    hub.pull().ends(0);
}

#[test]
fn an_http_proxy_is_used_and_a_socks_proxy_is_not_bypassed() {
    let (hub, proxy) = (Hub::serving(model()), Hub::serving(model()));
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let socks = ("ALL_PROXY", &*format!("socks5://{}", listener.local_addr().unwrap()));
    let http = ("HTTPS_PROXY", &*proxy.endpoint.replace("//", "//me:p%40ss@"));
    let exempt = ("NO_PROXY", "example.invalid, 127.0.0.1");

    hub.pull_with(&[socks]).ends(2).says("ALL_PROXY names a SOCKS proxy");
    hub.pull_with(&[("https_proxy", "not an address")]).ends(2).says("https_proxy is not the address of a proxy");
    hub.pull_with(&[socks, http]).ends(0);
    assert!(proxy.requests()[0].contains(&"proxy-authorization: Basic bWU6cEBzcw==".to_lowercase()));
    // A model that is here needs no proxy.
    hub.run_with(&format!("pull {SOURCE}"), &[socks]).ends(0);
    assert!(hub.requests().is_empty());

    for variable in [socks, http] {
        hub.pull_with(&[variable, exempt]).ends(0);
        assert!(proxy.requests().is_empty());
    }
}

#[test]
fn a_store_in_the_first_format_is_read() {
    let mut hub = Hub::serving(model());
    hub.workspace = Workspace::new().with("home/models/default", "maker/tiny-GGUF/tiny.gguf\n").with(STORED, model());
    assert_eq!(hub.status_of(SOURCE), "default");

    fs::remove_file(hub.workspace.path(STORED)).unwrap();
    hub.run("list").ends(0).says("run `partex model pull maker/tiny-GGUF/tiny.gguf`");
}
