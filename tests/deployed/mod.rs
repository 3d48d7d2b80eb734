//! What clusters, shared machines and other programs do to partex.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::*;

/// Runs partex after a command of the shell's, such as `ulimit`.
fn after(workspace: &Workspace, setting: &str, arguments: &str) -> Ran {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{setting}; exec \"$0\" {arguments}"), env!("CARGO_BIN_EXE_partex")]);
    shell.current_dir(workspace.path(".")).env("PARTEX_HOME", common::shared_home());
    Ran::of(shell, "")
}

fn results(text: &str) -> Vec<Value> {
    json_lines(text).into_iter().map(untimed).collect()
}

#[test]
#[cfg(target_os = "linux")]
fn a_limit_on_the_address_space_changes_no_result() {
    let hoard = "heap = []\nwhile True:\n    heap.append(bytearray(1 << 24))\n";
    let input = (0..8).map(|n| record(&format!("s{n}"), &format!("print(count + {n})"))).collect::<String>();
    let workspace = Workspace::new().with("in.jsonl", input + &record("hoard", hoard));
    let batch = "batch in.jsonl --output - --jobs 16";
    let expected = results(&workspace.run(batch).ends(0).stdout);
    for kib in [8_000_000, 2_000_000] {
        assert_eq!(results(&after(&workspace, &format!("ulimit -v {kib}"), batch).ends(0).stdout), expected);
    }
    assert!(after(&workspace, "ulimit -v 2000000", "doctor").ends(0).stdout.contains("limited to 2000000 KiB"));
}

#[test]
#[cfg(target_os = "linux")]
fn one_that_is_too_low_is_named() {
    let workspace = Workspace::new().with("a.py", "print(x + 1)");
    let cause = "the address space is limited to 1000000 KiB (ulimit -v)";
    after(&workspace, "ulimit -v 1000000", "run a.py").ends(2).says(cause);
    after(&workspace, "ulimit -v 1000000", "batch a.py --output out.jsonl").ends(2).says(cause);
    assert!(after(&workspace, "ulimit -v 1000000", "doctor").ends(1).stdout.contains(cause));
}

#[test]
#[cfg(target_os = "linux")]
fn an_endless_line_is_refused_within_a_gigabyte() {
    for (command, status) in [("summary", 2), ("replay", 2), ("batch --output -", 1)] {
        let ran = after(&Workspace::new(), "ulimit -v 1000000", &format!("{command} /dev/zero"));
        ran.ends(status).says("a line is too long");
    }
}

#[test]
fn resuming_tries_an_internal_error_again_and_keeps_the_rest() {
    let input = record("a", "print(a)") + &record("b", "print(b)") + &record("c", "c = (") + &record("d", "print(d)");
    let workspace = Workspace::new().with("in.jsonl", input);
    workspace.run("batch in.jsonl --output out.jsonl").ends(1);
    let whole = workspace.read("out.jsonl");
    let mut lines: Vec<&str> = whole.lines().collect();
    let lost = std::mem::replace(&mut lines[1], r#"{"schema":1,"id":"b","error":{"kind":"internal","message":"no"}}"#);
    fs::write(workspace.path("out.jsonl"), lines.join("\n") + "\n").unwrap();

    workspace
        .run("batch in.jsonl --output out.jsonl --resume")
        .ends(1)
        .says("Resumed after 3 of 4")
        .says("with 1 error");
    let mended = workspace.read("out.jsonl");
    let mended: Vec<&str> = mended.lines().collect();
    assert_eq!((mended[0], &mended[2..]), (lines[0], &lines[2..]));
    assert_eq!(results(mended[1]), results(lost));
    assert!(!workspace.path("out.jsonl.ahead").exists());
}

#[test]
fn other_users_can_read_a_cache_and_one_that_cannot_serve_earns_a_warning() {
    let workspace = Workspace::new().with("a.py", "print(1)");
    after(&workspace, "umask 022; export PARTEX_HOME=home", "exec a.py").ends(0);
    let entries = fs::read_dir(workspace.path("home/sandbox")).unwrap().map(|entry| entry.unwrap().path());
    let entries: Vec<_> = entries.filter(|path| path.extension().is_some_and(|it| it == "cwasm")).collect();
    assert_eq!(
        Vec::from_iter(entries.iter().map(|it| it.metadata().unwrap().permissions().mode() & 0o777)),
        [0o644; 3]
    );

    // A folder in an entry's place can be neither read nor replaced, even by root.
    let newest = entries.iter().max_by_key(|it| it.metadata().unwrap().modified().unwrap()).unwrap();
    fs::remove_file(newest).and_then(|()| fs::create_dir(newest)).unwrap();
    let ran = after(&workspace, "export PARTEX_HOME=home", "exec a.py").ends(0);
    assert_eq!(ran.says("has an unusable entry").says("every start compiles again").stdout, "1\n");
}

mod mcp {
    use super::*;

    const INITIALIZE: &str = r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}"#;

    /// Starts a server, and gives a way to write a line to it and to read the next from it.
    fn talk(workspace: &Workspace, conversation: impl FnOnce(&mut dyn FnMut(&str) -> Value)) {
        let mut server = workspace.command("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut input, mut lines) =
            (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
        let mut ask = |line: &str| {
            writeln!(input, "{line}").unwrap();
            serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap()
        };
        assert_eq!(ask(INITIALIZE)["result"]["serverInfo"]["name"], "partex");
        conversation(&mut ask);
        drop(input);
        assert!(server.wait().unwrap().success());
    }

    fn call(arguments: &str, meta: &str) -> String {
        let params = format!(r#"{{"name":"run","arguments":{arguments},"_meta":{meta}}}"#);
        format!(r#"{{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{params}}}"#)
    }

    #[test]
    fn it_answers_while_the_sandbox_is_still_starting() {
        // The entries are gone and their locks are held, so a first start waits for ever.
        let workspace = Workspace::new();
        let home = workspace.path("home");
        fs::create_dir_all(home.join("sandbox")).unwrap();
        let lock = |entry: fs::DirEntry| {
            let file = fs::File::create(home.join("sandbox").join(entry.file_name()).with_extension("lock")).unwrap();
            file.lock().map(|()| file).unwrap()
        };
        let entries = fs::read_dir(common::shared_home().join("sandbox")).unwrap().map(Result::unwrap);
        let _held: Vec<_> =
            entries.filter(|it| it.path().extension().is_some_and(|it| it == "cwasm")).map(lock).collect();
        talk(&workspace.at_home(home.clone()), |ask| {
            let reply = ask(&call(r#"{"code":"print(a)","budget":{"seconds":0.1}}"#, "{}"));
            assert_eq!(reply["result"]["structuredContent"]["error"]["kind"], "stopped", "{reply}");
        });
    }

    #[test]
    fn a_client_that_gives_a_token_is_told_the_progress() {
        talk(&Workspace::new(), |ask| {
            let slow = r#"{"code":"for n in range(10**12): pass","budget":{"seconds":3}}"#;
            let mut message = ask(&call(slow, r#"{"progressToken":"t"}"#));
            let mut told = Vec::new();
            while message["id"].is_null() {
                assert_eq!(message["params"]["progressToken"], "t");
                told.push(message["params"]["message"].to_string());
                message = ask("");
            }
            assert!(told.iter().any(|it| it.contains("1 of 1 lines: code")), "{told:?}");
        });
    }

    #[test]
    fn a_replay_that_runs_out_of_time_is_no_failure_of_the_code() {
        let saved = Workspace::new().pipe("run - --json", "for n in range(3_000_000):\n    pass\n").ends(0).json();
        talk(&Workspace::new(), |ask| {
            ask(&call(r#"{"code":"pass"}"#, "{}"));
            let arguments = json!({"result": saved, "budget": {"seconds": 0.05}}).to_string();
            let reply = ask(&call(&arguments, "{}").replacen(r#""name":"run""#, r#""name":"replay""#, 1));
            assert_eq!(reply["result"]["structuredContent"]["error"]["kind"], "stopped", "{reply}");
        });
    }

    #[test]
    fn every_request_gets_a_reply() {
        talk(&Workspace::new(), |ask| {
            for (line, id, code) in [
                ("not JSON", json!(null), -32700),
                (r#"{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"#, json!(3), -32700),
                (&call(r#"{"code":"'\ud800'"}"#, "{}"), json!(7), -32700),
                (r#"{"id":"a"}"#, json!("a"), -32600),
                (r#"{"jsonrpc":"2.0","id":1.5,"method":"ping"}"#, json!(1.5), -32600),
                (r#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#, json!(null), -32600),
                ("[]", json!(null), -32600),
                (r#"{"jsonrpc":"2.0","id":4,"method":"no/such"}"#, json!(4), -32601),
                (&call(&format!(r#"{{"code":"{}"}}"#, "a".repeat(17 << 20)), "{}"), json!(7), -32600),
            ] {
                let reply = ask(line);
                assert_eq!((&reply["id"], &reply["error"]["code"]), (&id, &json!(code)), "{reply}");
            }
            assert_eq!(ask(&call(r#"{"code":"print(a)"}"#, "{}"))["result"]["structuredContent"]["cumulative"], 1.0);
        });
    }
}
