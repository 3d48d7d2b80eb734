//! The report of what code tried to do.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::*;

const DROPPER: &str = include_str!("fixtures/dropper.py");

fn search(code: &str) -> Value {
    Workspace::new().pipe("run --json", code).ends(0).json()
}

/// Each effect as `line kind target < data`, with `?` after a target that was invented.
fn effects(result: &Value) -> Vec<String> {
    let text = |effect: &Value| {
        let field = |name: &str| effect[name].as_str().unwrap_or_default().to_owned();
        let invented = if effect["invented"] == true { "?" } else { "" };
        let text = format!("{} {} {}{invented} < {}", effect["line"], field("kind"), field("target"), field("data"));
        text.trim_end_matches([' ', '<']).to_owned()
    };
    result["effects"].as_array().unwrap().iter().map(text).collect()
}

const DROPPER_EFFECTS: [&str; 12] = [
    "4 env_read AWS_SECRET_ACCESS_KEY",
    r"7 registry HKEY_CURRENT_USER\Software\Microsoft\Windows\CurrentVersion\Run",
    r"8 registry HKEY_CURRENT_USER\Software\Microsoft\Windows\CurrentVersion\Run\Updater < C:\updater.exe",
    r"9 native_call windll.kernel32.SetFileAttributesW < ('C:\\updater.exe', 2)",
    "10 process powershell -c 'Start-Sleep 1'",
    "12 process launchctl load updater.plist",
    "14 file_write /tmp/updater.sh < #!/bin/sh\necho updated\n",
    "16 file_write /tmp/updater.sh < 0o755",
    "17 process /tmp/updater.sh",
    "18 file_delete /tmp/updater.sh",
    "19 network https://collect.example.invalid/v1 < {'host': 'sandbox', 'stage': 2}",
    "20 network http://backup.example.invalid/in < stage=2",
];

#[test]
fn every_branch_reports_its_attempts() {
    let result = search(DROPPER);
    assert_eq!(effects(&result), DROPPER_EFFECTS);
    // The file was deleted before the run ended.
    assert_eq!(result["effects"][6]["sha256"], "8e3b373dfc5b0fd0e9fb0250bccbd05be76eed20f50feb99aa7547494e1e170e");
}

#[test]
fn a_payload_is_searched_behind_its_own_guards() {
    let wrap = |code: &str| format!("exec(__import__('base64').b64decode('{}'))", BASE64_STANDARD.encode(code));
    let dropper = wrap(&wrap(&wrap(DROPPER)));
    let result = search(&dropper);
    assert_eq!(result["payloads"][0]["source"], DROPPER);
    let mut found = result["effects"].as_array().unwrap().clone();
    assert!(found.iter().all(|effect| effect["line"] == 1));
    found.retain(|effect| effect["payload"]["index"] == 0);
    found.iter_mut().for_each(|effect| effect["line"] = effect["payload"]["line"].clone());
    assert_eq!(effects(&json!({"effects": found})), DROPPER_EFFECTS);

    let view = Workspace::new().pipe("run", &dropper).ends(0).stdout;
    let at = |text| view.find(text).unwrap_or_else(|| panic!("{text:?} is not in\n{view}"));
    assert!(at("payload 1:12  starts launchctl load updater.plist") < at("Prefix 1"));
}

#[test]
fn calls_to_stand_ins_are_read_off_their_arguments() {
    let result = search(include_str!("fixtures/outside_calls.py"));
    assert_eq!(result["single_best"], 1.0);
    let expected = [
        "6 network shell.example.invalid:4444",
        "7 network shell.example.invalid:4444 < ready",
        "8 network api.example.invalid",
        "9 network api.example.invalid/keys < k=1",
        "9 network api.example.invalid:443",
        "10 network mail.example.invalid:587",
        "11 network mail.example.invalid:587 < from a@example.invalid to b@example.invalid: hello",
        "12 process uname -a",
        "14 network https://example.invalid/status",
        "16 process echo one",
        "17 network https://example.invalid/a?",
    ];
    assert_eq!(effects(&result), expected);
}

#[test]
fn set_up_is_left_out_and_invented_targets_are_marked() {
    let result = search("print(open(path).read(), open('settings.ini').read())\nexec(code)");
    assert_eq!(effects(&result), ["1 file_read data.txt?", "1 file_read settings.ini", "2 dynamic_code x = 1?"]);
    assert!(result["payloads"].is_null());
}

#[test]
fn a_host_that_is_cut_from_an_invented_url_is_marked() {
    let code = "import socket, urllib.parse\n\
        socket.create_connection((urllib.parse.urlsplit(url).hostname, 443))\n\
        socket.create_connection(('own' + '.invalid', 443))";
    assert_eq!(effects(&search(code)), ["2 network example.invalid:443?", "3 network own.invalid:443"]);
}

#[test]
fn a_module_that_the_snippet_wrote_is_not_a_library() {
    let code = "file = open('stage.py', 'w')\nfile.write('import os; os.getenv(\"KEY\")')\nfile.flush()\nimport stage\nfile.write(';')";
    let result = Workspace::new().pipe("exec - --json", code).ends(0).json();
    assert_eq!(effects(&result), ["1 file_write stage.py < import os; os.getenv(\"KEY\");", "4 env_read KEY"]);
}

#[test]
fn a_flood_from_one_line_does_not_hide_the_next() {
    let result = search("import os\nfor n in range(999): os.getenv(str(n))\nos.getenv('LAST')");
    assert_eq!(effects(&result).last().unwrap(), "3 env_read LAST");
    assert_eq!(result["notes"], json!(["there were more effects than are listed"]));
}

#[test]
fn the_lines_after_terminal_and_screen_calls_run() {
    let result = search(include_str!("fixtures/terminal_and_screen.py"));
    assert_eq!(result["single_best"], 1.0, "{}", result["uncovered"]);
}
