//! Plans for small changes. A revision is written as files, each after a line `# path`.

use std::collections::BTreeSet;

use super::users::User;
use super::*;
use crate::snippet::SnippetReader;

fn revision(text: &str) -> Revision {
    let files = text.split("# ").skip(1).map(|file| file.split_once('\n').unwrap());
    Revision::new(files.map(|(path, code)| (path.to_owned(), code.as_bytes().into())), SnippetReader::default())
}

/// One line for each thing in the plan.
fn plan(old: &str, new: &str) -> Vec<String> {
    let revisions = [old, new].map(revision);
    let [before, after] = revisions.each_ref().map(|it| BTreeSet::from_iter(it.files()));
    let files = BTreeSet::from_iter(before.symmetric_difference(&after).map(|(path, _)| (*path).to_owned()));
    let plan = Plan::of(revisions.each_ref(), &Vec::from_iter(files.clone()), &Scope { files, ..Scope::default() });
    let id = |path: &str, name: &str| format!("{path}::{name}").trim_end_matches(':').to_owned();
    let of = |place: &Place| id(&place.path, &place.name);
    let users = |users: &BTreeSet<User>| {
        let each = users
            .iter()
            .map(|it| format!(", {} {}", if it.is_certain { "used by" } else { "maybe" }, id(&it.path, &it.name)));
        each.collect::<String>()
    };
    let hook = |it: &Removal| it.hook.as_ref().map(|hook| format!(", through {hook}")).unwrap_or_default();
    let tasks = plan.tasks.iter().map(|Task { parts: [_, new], .. }| format!("compare {}", id(new.path(), &new.name)));
    tasks
        .chain(plan.added.iter().map(|(place, _)| format!("added {}", of(place))))
        .chain(plan.removed.iter().map(|it| format!("removed {}{}{}", of(&it.place), users(&it.users), hook(it))))
        .chain(plan.moved.iter().map(|[old, new]| format!("moved {} to {}", of(old), of(new))))
        .chain(plan.unaffected.iter().map(|place| format!("same {}", of(place))))
        .collect()
}

fn edited(old: &str, from: &str, to: &str) -> Vec<String> {
    plan(old, &old.replace(from, to))
}

const FEE: &str = "def fee(n):\n    return n * 2 if n > 10 else 0\n";

#[test]
fn a_changed_function_is_not_compared_again_for_its_callers() {
    let old = format!("# a.py\n{FEE}def total(n):\n    return fee(n)\n");
    assert_eq!(edited(&old, "2", "3"), ["compare a.py::fee"]);
}

#[test]
fn imports_annotations_and_docstrings_cost_nothing() {
    let new = FEE.replace("(n):", "(n: int) -> int:\n    'The fee.'");
    assert_eq!(plan(&format!("# a.py\nimport os\n{FEE}"), &format!("# a.py\nimport re\n{new}")), ["same a.py"]);
}

#[test]
fn an_import_that_changes_what_a_name_means_has_its_users_compared() {
    let old = "# a.py\nfrom math import floor as whole\ndef f(n):\n    return whole(n)\ndef g(n):\n    return n\n";
    assert_eq!(edited(old, "floor", "ceil"), ["compare a.py::f"]);
}

#[test]
fn an_import_that_now_fails_is_compared_though_it_is_unused() {
    let old = format!("# a.py\n{FEE}# b.py\nfrom a import fee\n");
    assert_eq!(edited(&old, "import fee", "import fees"), ["compare b.py"]);
}

#[test]
fn a_constant_is_compared_with_a_few_of_its_users() {
    let users = String::from_iter((1..=5).map(|number| format!("def f{number}(n):\n    return n > LIMIT\n")));
    assert_eq!(
        edited(&format!("# a.py\nLIMIT = 10\n{users}"), "10", "20"),
        ["compare a.py::LIMIT", "compare a.py::f1", "compare a.py::f2", "compare a.py::f3"]
    );
}

#[test]
fn a_class_attribute_is_compared_with_the_methods_that_read_it() {
    let old =
        "# a.py\nclass A:\n    size = 1\n    def f(self):\n        return self.size\n    def g(self):\n        pass\n";
    assert_eq!(edited(old, "1", "2"), ["compare a.py::A", "compare a.py::A.f"]);
}

#[test]
fn a_rename_with_its_callers_changes_nothing() {
    let old = format!("# a.py\n{FEE}def total(n):\n    return fee(n)\n# b.py\nfrom a import fee\nX = fee(1)\n");
    let renamed = old.replace("fee", "charge");
    assert_eq!(plan(&old, &renamed), ["compare b.py::X", "moved a.py::fee to a.py::charge"]);
    assert!(plan(&old, &renamed.replace('2', "3")).contains(&"compare a.py::charge".to_owned()));
}

#[test]
fn a_rename_that_misses_a_caller_names_it() {
    let old = format!("# a.py\n{FEE}# b.py\nimport a\ndef total(n):\n    return a.fee(n)\n");
    assert_eq!(
        edited(&old, "def fee", "def charge"),
        ["removed a.py::fee, used by b.py::total", "moved a.py::fee to a.py::charge"]
    );
}

#[test]
fn a_function_is_followed_to_another_file() {
    let (old, new) = (format!("# a.py\nX = 1\n{FEE}# b.py\nY = 1\n"), format!("# a.py\nX = 1\n# b.py\nY = 1\n{FEE}"));
    assert_eq!(plan(&old, &new), ["moved a.py::fee to b.py::fee"]);
    assert_eq!(plan(&old, &new.replace('2', "3")), ["compare b.py::fee", "moved a.py::fee to b.py::fee"]);
}

#[test]
fn a_private_helper_with_other_arguments_is_left_to_its_callers() {
    let old = "# a.py\ndef _half(n):\n    return n / 2\ndef f(n):\n    return _half(n)\n";
    let new = "# a.py\ndef _half(n, by):\n    return n / by\ndef f(n):\n    return _half(n, 2)\n";
    assert_eq!(plan(old, new), ["compare a.py::f"]);
}

#[test]
fn a_removed_method_has_certain_and_possible_users() {
    let method = "    def net_total(self):\n        return 1\n";
    let users = "def known(cart: Cart):\n    cart.net_total()\ndef unknown(thing):\n    thing.net_total()\n";
    assert_eq!(
        edited(&format!("# a.py\nclass Cart:\n    size = 1\n{method}{users}"), method, ""),
        ["removed a.py::Cart.net_total, used by a.py::known, maybe a.py::unknown"]
    );
}

#[test]
fn an_override_is_compared_with_what_was_inherited() {
    let old = "# a.py\nclass A:\n    def f(self):\n        return 1\nclass B(A):\n    size = 1\n";
    let new = format!("{old}    def f(self):\n        return 2\n");
    assert_eq!(plan(old, &new), ["compare a.py::B.f"]);
    assert_eq!(plan(&new, old), ["compare a.py::B.f"]);
}

#[test]
fn a_use_that_is_prepared_for_the_loss_is_no_use() {
    let old = format!("# a.py\nX = 1\n{FEE}# b.py\ntry:\n    from a import fee\nexcept ImportError:\n    fee = None\n");
    assert_eq!(edited(&old, FEE, ""), ["removed a.py::fee"]);
}

#[test]
fn a_user_is_found_however_it_imports() {
    for (import, call) in [
        ("from shop.a import (\n    X,\n    fee,\n)", "fee"),
        ("from .a import X, \\\n    fee as f", "f"),
        ("from shop.a import *", "fee"),
        ("from . import a as rates", "rates.fee"),
        ("import shop.a", "shop.a.fee"),
    ] {
        let old = format!("# shop/__init__.py\n# shop/a.py\nX = 1\n{FEE}# shop/b.py\n{import}\nprint({call}(1))\n");
        assert_eq!(edited(&old, FEE, ""), ["removed shop/a.py::fee, used by shop/b.py"], "{import}");
    }
}

#[test]
fn what_a_library_may_call_does_not_go_unnoticed() {
    let (route, method) = ("@app.route('/')\ndef home():\n    pass\n", "    def allows(self):\n        pass\n");
    let old = format!("# a.py\nfrom web import View, app\n{route}class Pay(View):\n    size = 1\n{method}");
    assert_eq!(edited(&old, route, ""), ["removed a.py::home, through @app.route"]);
    assert_eq!(edited(&old, method, ""), ["removed a.py::Pay.allows, through View"]);
}

#[test]
fn a_new_script_is_listed_as_added() {
    assert_eq!(plan("", "# a.py\nprint(1)\n"), ["added a.py"]);
}
