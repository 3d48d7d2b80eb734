//! The project around a selection, the dependencies that it lacks, and installed packages.

use std::fs;

use serde_json::{Value, json};

use super::notes;
use crate::common::{Workspace, json_lines};

const CART: &str = "from .tax import RATE\n\ndef gross():\n    print(100 * (1 + RATE))\n";

fn shop() -> Workspace {
    Workspace::new().with("shop/__init__.py", "").with("shop/tax.py", "RATE = 0.25").with("shop/cart.py", CART)
}

fn search(workspace: &Workspace, arguments: &str) -> Value {
    workspace.run(&format!("run --json {arguments}")).ends(0).json()
}

/// What the best prefix printed, and its stand-ins.
fn best(result: &Value) -> Value {
    json!([result["prefixes"][0]["stdout"], result["prefixes"][0]["stand_ins"]])
}

#[test]
fn a_selection_finds_its_package_unless_told_not_to() {
    let workspace = shop();
    let found = search(&workspace, "shop/cart.py::gross");
    assert_eq!(best(&found), json!(["125.0\n", []]));
    assert!(notes(&found).contains("the module shop.cart") && notes(&found).contains("--no-project"), "{found}");

    for arguments in ["shop/cart.py::gross --no-project", "shop/cart.py"] {
        let alone = search(&workspace, arguments);
        assert!(alone["made_with"]["project"].is_null() && best(&alone)[1] != json!([]), "{alone}");
    }
    let batch = workspace.run("batch --functions shop/cart.py --output -").ends(0).stdout;
    assert_eq!(best(&json_lines(&batch)[0]), best(&found));
}

#[test]
fn an_import_from_the_package_above_is_real() {
    let code = "from .. import tax\n\ndef rate():\n    print(tax.RATE)\n";
    let workspace = shop().with("shop/web/__init__.py", "").with("shop/web/views.py", code);
    assert_eq!(best(&search(&workspace, "shop/web/views.py::rate")), json!(["0.25\n", []]));
}

#[test]
fn a_class_that_cannot_be_made_has_a_stand_in() {
    let app = "class App:\n    def __init__(self):\n        raise OSError('no database')\n";
    let code = "from .app import App\n\ndef name(app: App):\n    print(app.name)\n";
    let workspace = shop().with("shop/app.py", app).with("shop/views.py", code);
    assert_eq!(best(&search(&workspace, "shop/views.py::name"))[1], json!(["arguments of name"]));
}

#[test]
fn a_result_with_a_project_that_was_found_replays_without_a_flag() {
    let workspace = shop();
    let saved = search(&workspace, "shop/cart.py::gross").to_string();
    workspace.pipe("replay -", &saved).ends(0);
    Workspace::new().pipe("replay -", &saved).ends(0);
    workspace.pipe("replay - --no-project", &saved).ends(2).says("--project");

    fs::write(workspace.path("shop/tax.py"), "RATE = 0.5").unwrap();
    assert!(workspace.pipe("replay -", &saved).ends(1).stdout.contains("the project has changed"));
}

#[test]
fn a_result_cannot_name_a_folder_outside_the_working_one() {
    let (workspace, other) = (shop(), Workspace::new());
    let file = workspace.path("shop/cart.py");
    let saved = search(&workspace, &format!("{}::gross", file.display())).to_string();
    let home = other.fresh_home();
    other.at_home(home).pipe("replay -", &saved).ends(2).says("--project");
}

#[test]
fn a_missing_dependency_costs_only_its_own_stand_in() {
    let workspace = shop()
        .with("shop/__init__.py", include_str!("fixtures/needy_package.py"))
        .with("shop/cart.py", format!("{CART}\nfrom . import paint, loads\ndef label():\n    paint(loads('1'))\n"));
    let gross = search(&workspace, "shop/cart.py::gross");
    assert_eq!(best(&gross), json!(["125.0\n", []]));
    let absent = "absent_cli, absent_colours, absent_orm, shop._version, the metadata of shop";
    assert!(notes(&gross).contains(absent), "{gross}");
    assert_eq!(best(&search(&workspace, "shop/cart.py::label")), json!(["1\n", ["absent_colours"]]));
}

#[test]
fn a_project_reads_the_data_that_it_names() {
    let tax = "from pathlib import Path\nRATE = float((Path(__file__).parent / 'rate.txt').read_text())";
    let workspace = shop().with("shop/tax.py", tax).with("shop/rate.txt", "0.5");
    assert_eq!(best(&search(&workspace, "shop/cart.py::gross")), json!(["150.0\n", []]));
}

#[test]
fn a_virtual_environment_offers_its_packages() {
    let site = |path: &str| format!("venv/lib/python3.13/site-packages/{path}");
    let workspace = shop()
        .with("shop/tax.py", "from rates import VAT as RATE")
        .with("venv/pyvenv.cfg", "")
        .with(&site("rates/__init__.py"), "from base import VAT")
        .with(&site("rates-1.0.dist-info/METADATA"), "Name: rates\nVersion: 1.0\nRequires-Dist: base")
        .with(&site("rates-1.0.dist-info/RECORD"), "rates/__init__.py,,\n../../../pyvenv.cfg,,\n")
        .with(&site("base.py"), "VAT = 0.5")
        .with(&site("base-2.0.dist-info/METADATA"), "Name: base\nVersion: 2.0")
        .with(&site("base-2.0.dist-info/RECORD"), "base.py,,\n")
        .with(&site("copied.py"), "import rates");
    let result = search(&workspace, "shop/cart.py::gross --site venv");
    assert_eq!(best(&result), json!(["150.0\n", []]));
    workspace.pipe("replay -", &result.to_string()).ends(0);
    assert_eq!(workspace.pipe("exec - --site venv", "import copied\nprint(copied.rates.VAT)").ends(0).stdout, "0.5\n");

    workspace.pipe("run - --site absent", "x").ends(2).says("cannot use the packages in absent");
    workspace.with("bare/pyvenv.cfg", "").pipe("run - --site bare", "x").ends(2).says("no site-packages");
}

#[test]
fn a_stand_in_for_a_validator_is_said_to_check_nothing() {
    const WARNING: &str = "pydantic is a stand-in, so its checks were not made";
    let model = "class User(BaseModel):\n    age: int\n";
    let imported = format!("from pydantic import BaseModel\n{model}");
    let workspace = shop().with("shop/tax.py", format!("{imported}RATE = 0.25"));
    for code in [&imported, model] {
        let view = workspace.pipe("run -", &format!("{code}print(User(age=-1))")).ends(0).stdout;
        assert!(view.contains(WARNING), "{view}");
    }
    assert!(notes(&search(&workspace, "shop/cart.py::gross")).contains(WARNING));
    assert!(!workspace.pipe("run -", "print(schema.load(text))").ends(0).stdout.contains("checks"));
}
