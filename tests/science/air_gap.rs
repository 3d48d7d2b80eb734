//! The kit of docs/install.md, in a network namespace that has no route and not even a loopback.

use std::fs;
use std::process::Command;

use serde_json::json;

use super::WHEEL;
use crate::common::{Ran, Workspace, science};

const SNIPPET: &str = "\
import requests
reply = requests.get(url)
df['rate'] = reply.json()['rate']
df.groupby('city')['price'].sum().plot.bar()
print(requests.utils.quote('a b'))
";

/// Runs a command with nothing of this machine's environment, and so with no Python or pip.
fn offline(machine: &Workspace, arguments: &str) -> Ran {
    let mut command = Command::new("/usr/bin/unshare");
    command.args(["--map-root-user", "--net"]).args(arguments.split(' ')).current_dir(machine.path("."));
    command.env_clear().env("PARTEX_HOME", machine.path("home")).env("PATH", machine.path("."));
    Ran::of(command, "")
}

#[test]
#[ignore = "make test-science"]
fn all_that_was_carried_across_works_with_no_network() {
    let machine = Workspace::new().with("snippet.py", SNIPPET).with("plain.py", "print(name.title())");
    let model = std::env::var_os("PARTEX_TEST_MODEL").expect("`make test-science` names the model");
    for (from, to) in
        [(env!("CARGO_BIN_EXE_partex").into(), "partex"), (model.into(), "model.gguf"), (science(WHEEL), WHEEL)]
    {
        fs::copy::<std::path::PathBuf, _>(from, machine.path(to)).unwrap();
    }
    // The compiled interpreter is carried too, which saves this test the minutes that the page says it would.
    for (from, to) in [("wheels", "wheels"), ("home/runtimes/science/compiled", "home/runtimes/science/compiled")] {
        fs::create_dir_all(machine.path(to)).unwrap();
        for file in fs::read_dir(science(from)).unwrap().map(Result::unwrap).filter(|file| file.path().is_file()) {
            let copy = machine.path(to).join(file.file_name());
            fs::hard_link(file.path(), &copy).or_else(|_| fs::copy(file.path(), &copy).map(drop)).unwrap();
        }
    }
    assert!(offline(&machine, "/bin/cat /proc/net/route").ends(0).stdout.lines().count() <= 1, "there is a route");

    offline(&machine, &format!("./partex runtime add science {WHEEL}")).ends(0);
    offline(&machine, "./partex doctor").ends(0);
    let result = offline(&machine, "./partex run snippet.py --json --wheels wheels --model model.gguf").ends(0).json();
    assert_eq!(
        (&result["cumulative"], &result["made_with"]["runtime"]),
        (&json!(1.0), &json!("science")),
        "{result:#}"
    );
    let best = &result["prefixes"][0];
    assert_eq!((&best["stand_ins"], &best["stdout"]), (&json!(["requests.get"]), &json!("a%20b\n")));
    assert_eq!(best["figures"][0]["media_type"], "image/png");

    let result = offline(&machine, "./partex run plain.py --json --model model.gguf --policy model").ends(0).json();
    assert!(result["cost"]["model_calls"].as_u64() > Some(0), "{result:#}");

    // A damaged file is named, and never taken for a fault of the snippet's.
    fs::write(machine.path("home/runtimes/science/library.zip"), "damaged").unwrap();
    fs::write(machine.path("late.py"), "import reportlab").unwrap();
    offline(&machine, "./partex run late.py").ends(2).says("is damaged").says("runtime add science");
    offline(&machine, "./partex runtime remove science").ends(0);
    assert!(!machine.path("home/runtimes/science").exists());
}
