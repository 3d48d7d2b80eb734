//! `diff --git`, on repositories that each test makes. What is chosen for comparing is tested in `src/revisions`.

use std::fs;
use std::process::Command;

use super::*;

const FEE: &str = "def fee(n: int) -> int:\n    return n * 2\n";
const CART: &str = "from shop.fees import fee\n\ndef total(n: int) -> int:\n    return n + fee(n)\n";

impl Workspace {
    fn run_in(&self, folder: &str, arguments: &str) -> Ran {
        let mut command = self.command(arguments);
        command.current_dir(self.path(folder));
        Ran::of(command, "")
    }
}

/// A package with one commit, on `main`.
fn shop() -> Workspace {
    let package = Workspace::new().with("shop/__init__.py", "").with("shop/fees.py", FEE).with("shop/cart.py", CART);
    package.with("docs/index.md", "Shop\n").git("init --initial-branch main").committed()
}

fn dearer(workspace: Workspace) -> Workspace {
    workspace.with("shop/fees.py", FEE.replace('2', "3"))
}

/// Each comparison as `id verdict`.
fn verdicts(ran: &Ran) -> Vec<String> {
    let line = |it: &Value| format!("{} {}", it["new"]["id"].as_str().unwrap(), it["verdict"].as_str().unwrap());
    ran.json()["comparisons"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn each_changed_function_is_compared() {
    let workspace = shop().with("shop.py", SHOP).committed();
    assert!(workspace.run("diff --git HEAD").ends(0).stdout.contains("nothing has changed"));
    let edited = SHOP.replace("/= 2", "/= 4").replace("f\"Hello, {name}\"", "\"Hello, {}\".format(name)");
    let workspace = workspace.with("shop.py", edited);
    assert_eq!(
        verdicts(&workspace.run("diff --git HEAD --json").ends(1)),
        ["shop.py::greeting no_difference_found", "shop.py::Cart.total different"]
    );
    assert_eq!(
        verdicts(&workspace.run("diff --git HEAD shop.py::greeting --json").ends(0)),
        ["shop.py::greeting no_difference_found"]
    );
}

#[test]
fn a_range_leaves_the_working_tree_aside() {
    let workspace = dearer(shop().git("branch topic")).committed().git("checkout topic").with("shop/cart.py", "(");
    assert_eq!(verdicts(&workspace.run("diff --git main..topic --json").ends(1)), ["shop/fees.py::fee different"]);
    assert_eq!(verdicts(&workspace.run("diff --git ...main --json").ends(1)), ["shop/fees.py::fee different"]);
    // The branch itself has changed nothing.
    assert!(verdicts(&workspace.run("diff --git main...HEAD --json").ends(0)).is_empty());
}

#[test]
fn staged_is_what_the_next_commit_would_have() {
    let workspace = dearer(shop());
    workspace.run("diff --staged").ends(0);
    let workspace = workspace.git("add --all").with("shop/fees.py", FEE);
    workspace.run("diff --git HEAD").ends(0);
    assert_eq!(verdicts(&workspace.run("diff --staged --json").ends(1)), ["shop/fees.py::fee different"]);
}

#[test]
fn every_changed_path_is_covered_from_any_folder() {
    let workspace = dearer(shop()).with("docs/index.md", "Changed\n");
    let ran = workspace.run_in("docs", "diff --git HEAD --json").ends(1);
    assert_eq!(verdicts(&ran), ["../shop/fees.py::fee different"]);
    assert_eq!(ran.json()["not_compared"], json!(["index.md"]));
    workspace.run_in("docs", "diff --git HEAD ../shop").ends(1);
    workspace.run_in("docs", "diff --git HEAD ../shop/cart.py").ends(0);
}

#[test]
fn what_cannot_be_found_is_an_error() {
    Workspace::new().run("diff --git HEAD").ends(2).says("not a git repository");
    let workspace = dearer(shop()).committed();
    workspace.run("diff --git nowhere").ends(2).says("no revision nowhere");
    workspace.run("diff --git HEAD^ shpo").ends(2).says("shpo matches no file");
    workspace.run("diff --git HEAD^ shop/fees.py::fe").ends(2).says("defines no `fe`");
    workspace.run("diff --git HEAD^..HEAD --staged").ends(2).says("not a range");
    let workspace = workspace.git("clone --depth 1 --no-local . shallow");
    workspace.run_in("shallow", "diff --git HEAD^").ends(2).says("this clone is shallow");
}

#[test]
fn each_side_runs_on_its_own_revision() {
    let helper = format!("{FEE}\ndef gross(n: int) -> int:\n    return n + fee(n)\n");
    let cart = "from shop.fees import gross\n\ndef total(n: int) -> int:\n    return gross(n)\n";
    let workspace = shop().with("shop/fees.py", &helper).with("shop/cart.py", cart);
    assert_eq!(verdicts(&workspace.run("diff --git HEAD --json").ends(0)), ["shop/cart.py::total no_difference_found"]);
    let workspace = workspace.with("shop/fees.py", helper.replace('+', "-"));
    assert_eq!(verdicts(&workspace.run("diff --git HEAD --json").ends(1)), ["shop/cart.py::total different"]);
}

#[test]
fn a_moved_file_is_followed() {
    let workspace = shop().git("mv shop/fees.py shop/rates.py").with("shop/cart.py", CART.replace("fees", "rates"));
    let moved = json!([{"old": "shop/fees.py", "new": "shop/rates.py"}]);
    assert_eq!(workspace.run("diff --git HEAD --json").ends(0).json()["moved"], moved);
    let workspace = workspace.with("shop/rates.py", FEE.replace('2', "3"));
    assert_eq!(verdicts(&workspace.run("diff --git HEAD --json").ends(1)), ["shop/rates.py::fee different"]);
}

#[test]
fn an_added_function_is_shown_and_is_no_difference() {
    let workspace = shop().with("shop/untracked.py", "def answer() -> int:\n    return 6 * 7\n");
    let added = json!([{"id": "shop/untracked.py::answer", "examples": [{"call": "answer()", "result": "42"}]}]);
    assert_eq!(workspace.run("diff --git HEAD --json").ends(0).json()["added"], added);
}

#[test]
fn a_deleted_function_is_a_difference_while_it_is_used() {
    let workspace = shop().with("shop/fees.py", "");
    let view = workspace.run("diff --git HEAD").ends(1).stdout;
    assert!(
        view.contains("different  shop/fees.py::fee\n    is gone, but still used by shop/cart.py (line 1)"),
        "{view}"
    );
    fs::remove_file(workspace.path("shop/cart.py")).unwrap();
    workspace.run("diff --git HEAD").ends(0);
}

#[test]
fn constants_and_defaults_are_behaviour() {
    let old = "import enum\nLIMIT = 10\nclass Size(enum.Enum):\n    BIG = 20\ndef page(size=30):\n    return size\n";
    let mut workspace = shop().with("shop/rules.py", old).committed();
    for (number, name) in [("10", "LIMIT"), ("20", "Size"), ("30", "page")] {
        workspace = workspace.with("shop/rules.py", old.replace(number, "7"));
        let ran = workspace.run("diff --git HEAD --json").ends(1);
        assert_eq!(verdicts(&ran), [format!("shop/rules.py::{name} different")]);
    }
}

#[test]
fn another_base_class_is_a_difference() {
    let old = "class Free:\n    rate = 0\nclass Paid:\n    rate = 1\nclass Plan(Free):\n    pass\n";
    let workspace = shop().with("shop/plans.py", old).committed().with("shop/plans.py", old.replace("(Free", "(Paid"));
    assert_eq!(verdicts(&workspace.run("diff --git HEAD --json").ends(1)), ["shop/plans.py::Plan different"]);
}

#[test]
fn a_name_that_is_only_handed_on_is_compared() {
    let old = "from math import floor as whole\nfrom posixpath import join\n";
    let new = old.replace("floor", "ceil").replace("posixpath", "os.path");
    let workspace = shop().with("shop/compat.py", old).committed().with("shop/compat.py", new);
    assert_eq!(
        verdicts(&workspace.run("diff --git HEAD --json").ends(1)),
        ["shop/compat.py::whole different", "shop/compat.py::join no_difference_found"]
    );
}

#[test]
fn changed_tests_do_not_decide_the_verdict() {
    let workspace =
        shop().with("tests/test_fees.py", FEE).committed().with("tests/test_fees.py", FEE.replace('2', "3"));
    assert_eq!(workspace.run("diff --git HEAD --json").ends(0).json()["tests"], json!(["tests/test_fees.py"]));
}

#[test]
fn a_broken_file_does_not_pass_nor_stop_the_others() {
    let workspace = shop().with("shop/cart.py", CART.replace("n + fee(n)", "n +* fee(n"));
    assert_eq!(workspace.run("diff --git HEAD --json").ends(1).json()["verdict"], "inconclusive");
    let ran = dearer(workspace).run("diff --git HEAD --json").ends(1);
    assert!(verdicts(&ran).contains(&"shop/fees.py::fee different".to_owned()), "{ran:?}");
}

#[test]
fn what_is_not_reached_in_time_is_inconclusive() {
    let view = dearer(shop()).run("diff --git HEAD --max-seconds 0.000001").ends(1).stdout;
    assert!(view.contains("inconclusive  shop/fees.py::fee\n    not reached in time"), "{view}");
}

#[test]
fn a_clone_may_lack_data_but_not_code() {
    let workspace = shop().with("shop/__init__.py", "LOGO = 'logo.png'\n").with("shop/logo.png", "PNG").committed();
    let workspace = dearer(workspace).committed();
    let lose = |path: &str| {
        let mut git = Command::new("git");
        git.args(["rev-parse", &format!("HEAD:{path}")]).current_dir(workspace.path("."));
        let id = Ran::of(git, "").stdout;
        fs::remove_file(workspace.path(&format!(".git/objects/{}/{}", &id[..2], id[2..].trim()))).unwrap();
    };
    lose("shop/logo.png");
    workspace.run("diff --git HEAD^..HEAD").ends(1);
    lose("shop/cart.py");
    workspace.run("diff --git HEAD^..HEAD").ends(2).says("cannot read shop/cart.py");
}

#[test]
fn a_filter_that_the_repository_names_is_not_run() {
    let workspace = shop().with(".gitattributes", "*.py filter=mark\n").committed();
    let workspace = dearer(workspace.git("config filter.mark.clean >marked"));
    workspace.run("diff --git HEAD").ends(1);
    assert!(!workspace.path("marked").exists());
}

/// The faults of a change to `m.py`, each as `id name`. Any must fail the check.
fn faults(old: &str, new: &str) -> Vec<String> {
    let ran = shop().with("m.py", old).committed().with("m.py", new).run("diff --git HEAD --json");
    let line = |it: &Value| format!("{} {}", it["id"].as_str().unwrap(), it["name"].as_str().unwrap());
    let found = Vec::from_iter(ran.json()["faults"].as_array().unwrap().iter().map(line));
    ran.ends(i32::from(!found.is_empty()));
    found
}

#[test]
fn a_caller_that_no_longer_suits_is_a_fault() {
    let old = "def f(x: int, fast=False):\n    return x + fast\ndef g():\n    return f(1, fast=True)\n";
    assert_eq!(faults(old, &old.replace("def f", "async def f")), ["m.py::g f"]);
    assert_eq!(faults(old, &old.replacen("fast", "quick", 2)), ["m.py::g f"]);
    assert!(faults(old, &old.replace("False)", "False, spare=0)")).is_empty());
    let old =
        "class A:\n    @staticmethod\n    def f():\n        return 1\n    def g(self):\n        return self.f()\n";
    assert_eq!(faults(old, &old.replace("    @staticmethod\n", "")), ["m.py::A.g A.f"]);
    assert_eq!(faults(old, &old.replace("staticmethod", "property")), ["m.py::A.g A.f"]);
}

#[test]
fn a_caller_in_another_file_is_read_too() {
    let workspace = shop().with("shop/fees.py", FEE.replace("n: int", "n: int, rate: int"));
    let ran = workspace.run("diff --git HEAD --json").ends(1);
    assert_eq!(ran.json()["faults"][0]["id"], "shop/cart.py::total");
}

#[test]
fn a_module_that_no_longer_imports_is_a_fault() {
    for (old, new, fault) in [
        ("from shop.fees import fee\n", "from shop.fees import fee, fees\n", "m.py shop.fees.fees"),
        ("import os\n", "from datetime import timedelt\n", "m.py datetime.timedelt"),
        ("class A: pass\nclass B(A): pass\n", "class B(A): pass\nclass A: pass\n", "m.py::B A"),
        ("from os import sep\n__all__ = ['sep']\n", "__all__ = ['sep']\n", "m.py::__all__ sep"),
        ("A = 1\n", "A = 1\nBAD = 1 / 0\n", "m.py::BAD BAD"),
        (
            "from decimal import Decimal\ndef f(x: Decimal): pass\n",
            "import typing\nif typing.TYPE_CHECKING:\n    from decimal import Decimal\ndef f(x: Decimal): pass\n",
            "m.py::f Decimal",
        ),
    ] {
        assert_eq!(faults(old, new), [fault]);
    }
    assert!(faults("A = 1\n", "import re\nA = 1\nB = [re.compile(it) for it in 'ab']\n").is_empty());
}

#[test]
fn a_new_circle_of_imports_is_a_fault() {
    let workspace = shop().with("shop/fees.py", format!("from shop.cart import total\n{FEE}"));
    assert!(workspace.run("diff --git HEAD").ends(1).stdout.contains("is imported in a circle"));
}

#[test]
fn an_undefined_name_in_added_code_is_a_fault() {
    assert_eq!(faults(FEE, &format!("{FEE}def double(n: int):\n    return fe(n)\n")), ["m.py::double fe"]);
    let accessors = "class A:\n    @property\n    def n(self): return 1\n    @n.setter\n    def n(self, n): pass\n";
    assert!(faults(FEE, &format!("{FEE}{accessors}")).is_empty());
}

#[test]
fn only_the_name_that_was_asked_for_is_said_to_have_nothing_to_run() {
    let workspace = shop().with("shop/fees.py", format!("{FEE}LIMIT = 1\n"));
    let ran = workspace.run("diff --git HEAD shop/fees.py::fee --json").ends(0);
    assert_eq!(ran.json()["unaffected"], json!(["shop/fees.py::fee"]));
}
