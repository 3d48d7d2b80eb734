//! Wheels, projects, and the commands for runtimes. Real wheels and the science runtime are tested in `science`.

mod projects;
pub mod wheels;

use std::fs;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::common::Workspace;

fn search(workspace: &Workspace, flags: &str, code: &str) -> Value {
    workspace.pipe(&format!("run - --json {flags}"), code).ends(0).json()
}

fn notes(result: &Value) -> String {
    result["notes"].as_array().unwrap().iter().map(|note| format!("{}\n", note.as_str().unwrap())).collect()
}

fn wheels_used(result: &Value) -> Vec<&str> {
    let wheels = result["made_with"]["wheels"].as_array().into_iter().flatten();
    wheels.map(|wheel| wheel["file"].as_str().unwrap().trim_end_matches("-py3-none-any.whl")).collect()
}

#[test]
fn a_wheel_is_found_by_its_contents_with_what_it_requires() {
    let requirements = "Requires-Dist: Base.Kit[fast]<2\nRequires-Dist: winonly; sys_platform == 'win32'\n\
                        Requires-Dist: docs; extra == 'docs'\n";
    let workspace = Workspace::new()
        .with_wheel("nicesoup-1.0", requirements, &[("ns4/__init__.py", "from base import VERSION")])
        .with_wheel(
            "base_kit-1.5",
            "Requires-Dist: speedy; extra == 'fast'",
            &[("base.py", "import speedy\nVERSION = 1.5")],
        )
        .with_wheel("base_kit-2.0", "", &[("base.py", "VERSION = 2.0")])
        .with_wheel("speedy-1.0", "Requires-Dist: nicesoup", &[("speedy-1.0.data/purelib/speedy.py", "")])
        .with_wheel("winonly-1.0", "", &[("winonly.py", "")])
        .with_wheel("docs-1.0", "", &[("docs.py", "")]);
    let result = search(&workspace, "--wheels wheels", "import ns4\nprint(ns4.VERSION, name)");
    assert_eq!(wheels_used(&result), ["base_kit-1.5", "nicesoup-1.0", "speedy-1.0"]);
    assert_eq!(
        (&result["prefixes"][0]["stdout"], &result["prefixes"][0]["stand_ins"]),
        (&json!("1.5 alice\n"), &json!([]))
    );
    let file = fs::read(workspace.path("wheels/base_kit-1.5-py3-none-any.whl")).unwrap();
    assert_eq!(result["made_with"]["wheels"][0]["sha256"], format!("{:x}", Sha256::digest(file)));
}

#[test]
fn a_wheel_that_is_loaded_by_name_is_found() {
    let soup = "import importlib\ndef parse(parser): return importlib.import_module(parser).NAME";
    let plug_in =
        [("shout.py", "NAME = 'loud'"), ("shout-1.0.dist-info/entry_points.txt", "[soup.styles]\nup = shout")];
    let workspace = Workspace::new()
        .with_wheel("soup-1.0", "", &[("soup.py", soup)])
        .with_wheel("Fast_Parser-2.5", "Requires-Dist: base", &[("fast.py", "from base import NAME")])
        .with_wheel("base-1.0", "", &[("base.py", "NAME = 'quick'")])
        .with_wheel("shout-1.0", "", &plug_in);
    for (code, printed) in [
        ("import soup\nprint(soup.parse('fast'))", "quick\n"),
        ("from importlib.metadata import version\nprint(version('fast-parser'))", "2.5\n"),
        ("import importlib\nfor name in ['fast']:\n    print(importlib.import_module(name).NAME)", "quick\n"),
        (
            "import importlib.metadata as m\nprint([it.load().NAME for it in m.entry_points(group='soup.styles')])",
            "['loud']\n",
        ),
    ] {
        let result = search(&workspace, "--wheels wheels", code);
        assert_eq!((&result["prefixes"][0]["stdout"], &result["prefixes"][0]["prefix"]), (&json!(printed), &json!("")));
        assert_eq!(workspace.pipe("exec - --wheels wheels", code).ends(0).stdout, printed);
    }
    assert_eq!(wheels_used(&search(&workspace, "--wheels wheels", "print('a fast soup')")), [""; 0]);
}

#[test]
fn wheels_share_a_namespace_and_what_none_has_is_a_stand_in() {
    let workspace = Workspace::new()
        .with_wheel("one-1.0", "", &[("acme/one/__init__.py", "N = 1")])
        .with_wheel("two-1.0", "", &[("acme/two.py", "N = 2")])
        .with_wheel("spare-1.0", "", &[("acme/spare.py", "")]);
    let code = "import acme.one\nfrom acme import two\nfrom acme.three import f\nf()\nprint(acme.one.N + two.N)";
    let result = search(&workspace, "--wheels wheels", code);
    assert_eq!(wheels_used(&result), ["one-1.0", "two-1.0"]);
    assert_eq!(result["prefixes"][0]["stdout"], "3\n");
    assert_eq!(result["prefixes"][0]["stand_ins"], json!(["acme.three"]));
}

#[test]
fn a_lost_import_is_restored_and_only_the_outside_call_is_stood_in_for() {
    let library =
        "import socket\ndef fetch(host): return socket.create_connection((host, 80))\ndef twice(n): return 2 * n";
    let workspace = Workspace::new().with_wheel("netlib-1.0", "", &[("netlib.py", library)]);
    let result = search(&workspace, "--wheels wheels", "netlib.fetch('example.invalid')\nprint(netlib.twice(21))");
    assert_eq!(result["prefixes"][0]["stdout"], "42\n");
    assert_eq!(result["prefixes"][0]["stand_ins"], json!(["netlib.fetch"]));
    assert_eq!(result["effects"][0]["target"], "example.invalid:80");
}

#[test]
fn a_native_wheel_is_used_only_if_it_has_a_fallback() {
    let fallback = "try:\n    from ._fast import KIND\nexcept ImportError:\n    KIND = 'plain'";
    let workspace = Workspace::new()
        .with_wheel("soft-1.0", "", &[("soft/__init__.py", fallback), ("soft/_fast.abi3.so", "ELF")])
        .with_wheel("hard-1.0", "", &[("hard/__init__.py", "from ._fast import go"), ("hard/_fast.abi3.so", "ELF")]);
    let result = search(&workspace, "--wheels wheels", "import soft, hard\nhard.go()\nprint(soft.KIND)");
    assert_eq!(result["prefixes"][0]["stdout"], "plain\n");
    assert_eq!(result["prefixes"][0]["stand_ins"], json!(["hard"]));
    let notes = notes(&result);
    assert!(
        notes.starts_with("hard needs a stand-in") && notes.contains("native code") && notes.contains("hard._fast"),
        "{notes}"
    );
}

#[test]
fn stand_ins_get_past_what_the_real_library_refuses() {
    let workspace =
        Workspace::new().with_wheel("strict-1.0", "", &[("strict.py", "def check(): raise ValueError('no')")]);
    let result = search(&workspace, "--wheels wheels", "import strict\nstrict.check()\nprint('past')");
    assert_eq!((&result["cumulative"], &result["prefixes"][0]["stand_ins"]), (&json!(1.0), &json!(["strict.check"])));
    assert_eq!(result["prefixes"][1]["outcome"]["message"], "no", "the real failure should be shown too");
}

#[test]
fn bad_archives_are_refused_by_name_and_the_others_still_work() {
    let whole = wheels::wheel("cut-1.0", "", &[("cut.py", "N = 1")]);
    let mut flipped = wheels::wheel("flipped-1.0", "", &[("flipped.py", &"N = 1\n".repeat(50))]);
    flipped[44] ^= 0x55;
    let workspace = Workspace::new()
        .with_wheel("good-1.0", "", &[("good.py", "N = 7")])
        .with_wheel("up-1.0", "", &[("up.py", ""), ("../escaped.py", "")])
        .with_wheel("rooted-1.0", "", &[("/rooted.py", "")])
        .with_wheel("linked-1.0", "", &[("linked.py", "-> ../good.py")])
        .with_wheel("bomb-1.0", "", &[("bomb.py", &"#".repeat(20 << 20))])
        .with("wheels/cut-1.0-py3-none-any.whl", &whole[..whole.len() / 2])
        .with("wheels/flipped-1.0-py3-none-any.whl", flipped);
    let result =
        search(&workspace, "--wheels wheels", "import good, up, rooted, linked, bomb, cut, flipped\nprint(good.N)");
    assert_eq!((wheels_used(&result), &result["prefixes"][0]["stdout"]), (vec!["good-1.0"], &json!("7\n")));
    let reasons = [
        ("up", "the path \"../escaped.py\" leads outside"),
        ("rooted", "the path \"/rooted.py\" leads outside"),
        ("linked", "\"linked.py\" is a link"),
        ("bomb", "it is a zip bomb"),
        ("cut", "it is damaged"),
        ("flipped", "it is damaged"),
    ];
    for (name, reason) in reasons {
        let expected = format!("the wheel {name}-1.0-py3-none-any.whl was refused: {reason}");
        assert!(notes(&result).contains(&expected), "{expected} is not in {}", notes(&result));
    }
}

#[test]
fn a_wheel_that_ends_the_interpreter_costs_only_itself() {
    let workspace = Workspace::new().with_wheel("fatal-1.0", "", &[("fatal.py", "import os\nos.abort()")]).with_wheel(
        "good-1.0",
        "",
        &[("good.py", "N = 7")],
    );
    let result = search(&workspace, "--wheels wheels", "import fatal, good\nprint(good.N)");
    assert_eq!(result["prefixes"][0]["stdout"], "7\n", "{result}");
    assert!(notes(&result).starts_with("fatal needs a stand-in"), "{result}");
}

#[test]
fn a_wheel_is_read_only_preloaded_and_proof_against_a_damaged_cache() {
    let files =
        [("slow/__init__.py", "TOTAL = sum(range(1_000_000))"), ("slow/data.txt", "kept"), ("slow/late.py", "N = 3")];
    let workspace = Workspace::new().with_wheel("slow-1.0", "", &files);
    let home = workspace.fresh_home();
    let workspace = workspace.at_home(home.clone());
    let code = "import sys\nprint('slow' in sys.modules)\nimport slow\nprint(open(slow.__path__[0] + '/data.txt').read())\n\
                print(__import__('slow.' + 'late').late.N)\nopen(slow.__file__, 'w')";
    let run = || workspace.pipe("exec - --json --wheels wheels", code).ends(1).json();
    let first = run();
    assert_eq!(first["stdout"], "False\nkept\n3\n");
    assert!(first["outcome"]["message"].as_str().unwrap().contains("Read-only"), "{first}");
    assert!(first["fuel"].as_u64() < Some(100_000_000), "the import was paid for again: {first}");

    let unpacked = fs::read_dir(home.join("wheels/1")).unwrap().next().unwrap().unwrap().path();
    let bytes = fs::read(&unpacked).unwrap();
    let at = bytes.windows(4).position(|window| window == b"kept").unwrap();
    fs::write(&unpacked, [&bytes[..at], b"lost", &bytes[at + 4..]].concat()).unwrap();
    assert_eq!(run(), first);
}

fn shop() -> Workspace {
    Workspace::new()
        .with("shop/src/shop/__init__.py", "")
        .with("shop/src/shop/base.py", "class Item:\n    def price(self): return 250")
        .with("shop/src/shop/money.py", "def euros(cents): return f'{cents / 100:.2f} EUR'")
        .with("shop/src/shop/mail.py", "import absent_mailer\ndef send(text): pass")
        .with("shop/src/shop/secret.txt", "hidden")
        .with("shop/ignored.py", "")
        .with("shop/.gitignore", "ignored.py")
}

#[test]
fn a_project_is_preferred_to_stand_ins_where_it_imports() {
    let code = "from .base import Item\nfrom . import money\nfrom shop.mail import send\n\
                class Book(Item):\n    def label(self): print(money.euros(self.price()))\nsend('hi')";
    let workspace = shop();
    let results = ["shop", "shop/src/shop"].map(|folder| search(&workspace, &format!("--project {folder}"), code));
    for result in &results {
        assert_eq!(result["cumulative"], 1.0);
        assert_eq!(result["prefixes"][0]["stdout"], "2.50 EUR\n", "{result}");
        assert_eq!(result["prefixes"][0]["stand_ins"], json!([]));
        assert!(notes(result).contains("absent_mailer"), "{result}");
    }
    let edited = search(
        &workspace.with("shop/src/shop/base.py", "class Item:\n    def price(self): return 100"),
        "--project shop",
        code,
    );
    assert_eq!(edited["prefixes"][0]["stdout"], "1.00 EUR\n");
    assert_ne!(edited["made_with"]["project"], results[0]["made_with"]["project"]);
}

#[test]
fn a_project_shows_only_its_python_and_cannot_be_changed() {
    let code = "import os, shop\nfolder = shop.__path__[0]\nprint(os.path.exists(folder + '/secret.txt'), os.listdir(folder + '/../..'))\n\
                os.remove(shop.__file__)";
    let workspace = shop();
    let ran = workspace.pipe("exec - --project shop", code).ends(1).says("Read-only");
    assert_eq!(ran.stdout, "False ['src']\n");
    assert!(workspace.path("shop/src/shop/__init__.py").exists());
}

#[test]
fn folders_that_cannot_be_used_are_named() {
    let workspace = Workspace::new().with("empty/notes.txt", "");
    workspace.pipe("run - --wheels absent", "x").ends(2).says("cannot use the wheels in absent");
    workspace.pipe("run - --wheels empty", "x").ends(2).says("no .whl file");
    workspace.pipe("run - --project absent", "x").ends(2).says("cannot use the project absent");
    workspace.pipe("run - --project empty", "x").ends(2).says("no Python file");
}

#[test]
fn without_the_science_runtime_its_command_is_named_once() {
    let workspace = Workspace::new();
    let code = "import numpy as np\nimport pandas as pd\nprint(pd.Series(np.ones(3)))";
    let view = workspace.pipe("run -", code).ends(0).stdout;
    assert_eq!(view.matches("partex runtime add science").count(), 1, "{view}");
    assert_eq!(notes(&search(&workspace, "--runtime core", code)), "");
    workspace.pipe("run - --runtime science", code).ends(2).says("partex runtime add science");
    assert!(workspace.run("runtime list").ends(0).stdout.contains("not installed"));
    workspace.run("runtime remove science").ends(2).says("not installed");
}

#[test]
fn only_the_pinned_wheel_is_installed() {
    let workspace = Workspace::new().with("other.whl", "other");
    let home = workspace.fresh_home();
    let workspace = workspace.at_home(home.clone());
    workspace.run("runtime add science other.whl").ends(2).says("its SHA-256 is");
    workspace.run("runtime add science absent.whl").ends(2).says("cannot read absent.whl");
    let mut without_pip = workspace.command("runtime add science");
    without_pip.env("PATH", workspace.path("nothing"));
    crate::common::Ran::of(without_pip, "").ends(2).says("no pip").says("pip download --no-deps");
    let left: Vec<_> = fs::read_dir(home.join("runtimes")).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(left, ["science.lock"]);
}

#[test]
fn a_saved_picture_is_reported() {
    let code = "open('dot.svg', 'w').write('<svg xmlns=\"http://www.w3.org/2000/svg\"/>')\nopen('fake.png', 'w').write('text')";
    let figures = &search(&Workspace::new(), "", code)["prefixes"][0]["figures"];
    assert_eq!((figures.as_array().unwrap().len(), &figures[0]["media_type"]), (1, &json!("image/svg+xml")));
}

#[test]
fn a_result_is_replayed_with_the_libraries_that_it_names() {
    let workspace = shop().with_wheel("tax-1.0", "", &[("tax.py", "RATE = 2")]);
    let home = workspace.fresh_home();
    let workspace = workspace.at_home(home.clone());
    let code = "import tax\nfrom shop.money import euros\nprint(euros(tax.RATE * n))";
    let saved = search(&workspace, "--wheels wheels --project shop", code).to_string();
    let replay = |flags: &str| workspace.pipe(&format!("replay - {flags}"), &saved);
    replay("--project shop").ends(0);
    replay("").ends(2).says("--project");

    fs::remove_dir_all(home.join("wheels")).unwrap();
    replay("--project shop").ends(2).says("needs the wheel tax-1.0-py3-none-any.whl");
    replay("--project shop --wheels wheels").ends(0);

    fs::write(workspace.path("shop/src/shop/money.py"), "def euros(cents): return cents").unwrap();
    assert!(replay("--project shop").ends(1).stdout.contains("the project has changed"));
    let for_science = saved.replace("\"core\"", "\"science\",\"runtime_sha256\":\"0\"");
    workspace.pipe("replay -", &for_science).ends(2).says("that this partex lacks");
}

#[test]
fn a_method_of_a_project_runs_on_its_real_base_class() {
    let book = "from .base import Item\n\nclass Book(Item):\n    def double(self):\n        print(self.price() * 2)\n";
    let workspace = shop().with("shop/src/shop/book.py", book);
    let result = workspace.run("run shop/src/shop/book.py::Book.double --project shop --json").ends(0).json();
    assert_eq!((&result["prefixes"][0]["stdout"], &result["prefixes"][0]["stand_ins"]), (&json!("500\n"), &json!([])));
}
