//! `partex tests`. What it writes from these fixtures is run natively, by pytest.

use std::fs;

use serde_json::{Value, json};

use crate::common::{Ran, Workspace, json_lines};
use crate::output::python;

const PRICING: &str = include_str!("../../examples/pricing.py");
const DOUBLE: &str = "def double(number: int) -> int:\n    return number * 2\n";

/// A workspace with `code` as the module `name` and its tests in `tests`, and the record of those.
fn tested(name: &str, code: &str) -> (Workspace, Value) {
    let workspace = Workspace::new().with(&format!("{name}.py"), code);
    let record = workspace.run(&format!("tests {name}.py --output tests --json")).ends(0).json();
    (workspace, record)
}

fn pytest(workspace: &Workspace) -> Ran {
    python(workspace, &["-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests"])
}

fn omissions(record: &Value) -> Vec<String> {
    let text = |it: &Value, field: &str| it[field].as_str().unwrap().to_owned();
    record["left_out"].as_array().unwrap().iter().map(|it| text(it, "function") + ": " + &text(it, "reason")).collect()
}

/// Its tests pass, and read as the snapshot does.
fn check_fixture(name: &str, code: &str) -> Value {
    let (workspace, record) = tested(name, code);
    pytest(&workspace).ends(0);
    insta::with_settings!({snapshot_path => "fixtures", prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, workspace.read(&format!("tests/test_{name}.py")));
    });
    record
}

#[test]
fn a_selection_gets_no_test_for_the_conditions_of_another_public_function() {
    let sign =
        "def sign(n: int) -> int:\n    if n < 0:\n        return -1\n    if n == 0:\n        return 0\n    return 1\n";
    let describe = "def describe(n: int) -> str:\n    return str(sign(n))\n";
    let workspace = Workspace::new().with("signs.py", format!("{sign}\n{describe}"));
    let record = workspace.run("tests signs.py::describe --output tests --json").ends(0).json();
    assert_eq!((&record["tests"], &record["covered"]), (&json!(1), &json!([9])));
}

#[test]
fn the_example_is_covered_and_its_crash_is_reported() {
    let record = check_fixture("pricing", PRICING);
    assert_eq!(record["covered"], record["statements"]);
    let crash = &record["crashes"][0];
    assert_eq!(json!([crash["function"], crash["line"]]), json!(["Cart.average", 26]));
}

#[test]
fn results_of_every_kind_and_changed_state_are_asserted() {
    let record = check_fixture("results", include_str!("fixtures/results.py"));
    assert_eq!(record["covered"], record["statements"]);
    assert_eq!(record["crashes"], json!([]));
}

#[test]
fn files_variables_input_and_output_go_through_pytests_fixtures() {
    let record = check_fixture("world", include_str!("fixtures/world.py"));
    assert_eq!(record["covered"], record["statements"]);
}

#[test]
fn what_varies_is_not_asserted() {
    check_fixture("unsteady", include_str!("fixtures/unsteady.py"));
}

#[test]
fn the_tests_fail_when_the_module_changes() {
    let (workspace, _) = tested("pricing", PRICING);
    for (old, new) in [
        ("price < 0", "price <= 0"),
        ("grams <= 500", "grams < 500"),
        ("grams <= 500", "grams <= 501"),
        (" or ", " and "),
        ("4 + grams", "4 - grams"),
        ("self.prices.append(price)", "pass"),
        ("ValueError", "TypeError"),
    ] {
        assert!(PRICING.contains(old));
        fs::write(workspace.path("pricing.py"), PRICING.replace(old, new)).unwrap();
        assert_eq!(pytest(&workspace).status, 1, "no test tells {old} from {new}");
    }
    fs::write(workspace.path("pricing.py"), "raise RuntimeError").unwrap();
    pytest(&workspace).ends(2);
}

#[test]
fn only_a_file_as_partex_wrote_it_is_replaced() {
    let (workspace, _) = tested("maths", DOUBLE);
    let written = workspace.read("tests/test_maths.py");
    workspace.run("tests maths.py --output tests").ends(0);
    assert_eq!(workspace.read("tests/test_maths.py"), written);

    for mine in [format!("{written}\n# reviewed\n"), "def test_mine(): ...\n".to_owned()] {
        fs::write(workspace.path("tests/test_maths.py"), &mine).unwrap();
        let ran = workspace.run("tests maths.py --output tests --json").ends(2).says("tests/test_maths.py exists");
        assert_eq!(ran.json()["error"]["kind"], "output");
        assert_eq!(workspace.read("tests/test_maths.py"), mine);
    }
}

#[test]
fn a_test_with_a_real_effect_needs_allow_effects() {
    let code = format!("{DOUBLE}\ndef mark() -> int:\n    return open('/tmp/mark.txt', 'w').write('done')\n");
    let (workspace, record) = tested("marks", &code);
    assert_eq!(omissions(&record), ["mark: effects"]);
    assert!(!workspace.read("tests/test_marks.py").contains("mark()"));

    workspace.run("tests marks.py --output tests --allow-effects").ends(0);
    assert!(workspace.read("tests/test_marks.py").contains("assert mark() == 4"));
}

#[test]
fn what_the_sandbox_cannot_vouch_for_is_left_out_whatever_the_flags() {
    let workspace = Workspace::new().with("outside.py", include_str!("fixtures/outside.py"));
    let record = workspace.run("tests outside.py --output tests --allow-effects --json").ends(0).json();
    let expected = ["echo: machine", "clear_cache: machine", "has_a_shell: machine", "back_off: slow", "spin: no_call"];
    assert_eq!(omissions(&record), expected);
    // What is not there in the sandbox may be there in the user's home.
    assert!(
        workspace.read("tests/test_outside.py").contains("monkeypatch.setenv('HOME', str(tmp_path))\n    assert wipe(")
    );
}

#[test]
fn earlier_tests_are_no_source_of_values() {
    let workspace = Workspace::new().with("pyproject.toml", "").with("pricing.py", PRICING);
    let written = || {
        workspace.run("tests pricing.py --output tests").ends(0);
        workspace.read("tests/test_pricing.py")
    };
    assert_eq!(written(), written());
}

#[test]
fn a_module_whose_import_has_an_effect_needs_allow_effects() {
    let marking = "open('/tmp/mark.txt', 'w').close()\n";
    let itself = Workspace::new().with("shop/__init__.py", "").with("shop/cart.py", format!("{marking}{DOUBLE}"));
    let its_package = Workspace::new().with("shop/__init__.py", marking).with("shop/cart.py", DOUBLE);
    for workspace in [itself, its_package] {
        let ran = workspace.run("tests shop/cart.py --output tests --json").ends(2).says("--allow-effects");
        assert_eq!(ran.json()["error"]["kind"], "effects");
        assert!(!workspace.path("tests").exists());
        workspace.run("tests shop/cart.py --output tests --allow-effects").ends(0);
    }
}

#[test]
fn a_folder_gives_a_file_for_each_module_that_has_a_function() {
    let workspace = Workspace::new()
        .with("shop/__init__.py", "")
        .with("shop/tax.py", "RATE = 0.25\n")
        .with("shop/cart.py", "from .tax import RATE\n\ndef gross(net: int) -> float:\n    return net * (1 + RATE)\n")
        .with("shop/tools/__init__.py", DOUBLE)
        .with("shop/tests/test_cart.py", "def test_nothing(): ...\n");
    let records = json_lines(&workspace.run("tests shop --output tests --json").ends(0).stdout);
    let outputs: Vec<&Value> = records.iter().map(|record| &record["output"]).collect();
    assert_eq!(outputs, ["tests/test_shop_cart.py", "tests/test_shop_tools.py"]);
    assert!(workspace.read("tests/test_shop_cart.py").contains("from shop.cart import gross"));
    pytest(&workspace).ends(0);
}

#[test]
fn a_name_selects_one_definition() {
    let workspace = Workspace::new().with("pricing.py", PRICING);
    let record = workspace.run("tests pricing.py::shipping --output tests --json").ends(0).json();
    assert_eq!(record["covered"], json!([30, 31, 32]));
    assert!(!workspace.read("tests/test_pricing_shipping.py").contains("discount"));
    workspace.run("tests pricing.py::absent --output tests").ends(2).says("absent");
}

#[test]
fn a_file_that_cannot_be_used_does_not_stop_the_rest() {
    let workspace = Workspace::new()
        .with("broken.py", "def f(:\n")
        .with("failing.py", format!("raise RuntimeError('no settings')\n{DOUBLE}"))
        .with("my-script.py", DOUBLE)
        .with("calendar.py", DOUBLE)
        .with("good.py", DOUBLE);
    let ran = workspace
        .run("tests gone.py broken.py failing.py my-script.py calendar.py good.py --output tests --json")
        .ends(1);
    let records =
        json_lines(&ran.says("RuntimeError: no settings").says("no Python identifier").says("standard library").stdout);
    let kinds: Vec<&Value> = records.iter().map(|record| &record["error"]["kind"]).collect();
    assert_eq!(json!(kinds), json!(["missing", "syntax", "library", "bad_arguments", "bad_arguments", null]));
    pytest(&workspace).ends(0);
}

#[test]
fn what_rests_on_a_missing_dependency_is_left_out() {
    let code =
        format!("import absent_colours\n{DOUBLE}\ndef red(text: str) -> str:\n    return absent_colours.red(text)\n");
    let (workspace, record) = tested("paint", &code);
    assert_eq!(omissions(&record), ["red: stand_in"]);
    assert!(workspace.read("tests/test_paint.py").contains("double("));
}

#[test]
fn the_codes_text_stays_text() {
    let text = r#"'''"\n"""\nimport os # \\ \x00 \u2028 {0} %s'''"#;
    let code =
        format!("def text() -> str:\n    return {text}\n\ndef refuse() -> None:\n    raise ValueError({text})\n");
    let (workspace, record) = tested("texts", &code);
    assert_eq!(record["tests"], 2);
    pytest(&workspace).ends(0);
}

#[test]
fn the_view_tells_of_the_file_and_the_crash() {
    let view = Workspace::new().with("pricing.py", PRICING).run("tests pricing.py --output tests").ends(0).stdout;
    for expected in ["tests in tests/test_pricing.py", "(100%)", "crash line 26: InvalidOperation", ".average()"] {
        assert!(view.contains(expected), "{view}");
    }
}
