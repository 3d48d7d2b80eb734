//! `partex check`. In a fixture, a line that is to be reported ends in a comment that names its exception.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::common::{Ran, Workspace};
use crate::output::python;

const GRADES: &str = include_str!("../../examples/grades.py");
const ACCIDENTS: &str = include_str!("fixtures/accidents.py");
const EXCUSES: &str = include_str!("fixtures/excuses.py");
const FIRST: &str = "def first(text: str) -> str:\n    return text[0]\n";
const MISSPELT: &str = "class Bag:\n    def __init__(self):\n        self.items = []\n    def size(self):\n        return len(self.itmes)\n";
const LAST: &str = "def last(text: str) -> str:\n    return text[-1]\n";

/// Each as `line: exception`, with a `?` before the exception if it is doubtful.
fn findings(ran: &Ran) -> BTreeSet<String> {
    let doubt = |it: &Value| if it["doubtful"] == true { "?" } else { "" };
    let finding = |it: &Value| format!("{}: {}{}", it["line"], doubt(it), it["type"].as_str().unwrap());
    ran.json()["findings"].as_array().unwrap().iter().map(finding).collect()
}

fn marked(fixture: &str) -> BTreeSet<String> {
    let mark = |(number, line): (u32, &str)| Some(format!("{number}: {}", line.split_once("  # ")?.1));
    (1..).zip(fixture.lines()).filter_map(mark).collect()
}

fn ids(ran: &Ran) -> Vec<String> {
    ran.json()["findings"].as_array().unwrap().iter().map(|it| it["id"].as_str().unwrap().to_owned()).collect()
}

fn pytest(workspace: &Workspace) -> Ran {
    python(workspace, &["-B", "-m", "pytest", "-q", "--tb=line", "-p", "no:cacheprovider", "test_crashes.py"])
}

#[test]
fn each_kind_of_accident_is_found_and_its_test_fails_so_on_native_python() {
    let workspace = Workspace::new().with("accidents.py", ACCIDENTS);
    let ran = workspace.run("check accidents.py --json --pytest test_crashes.py").ends(1);
    assert_eq!(findings(&ran), marked(ACCIDENTS));

    let failures = pytest(&workspace).ends(1).stdout;
    assert!(failures.contains(&format!("\n{} failed in", marked(ACCIDENTS).len())), "{failures}");
    for mark in marked(ACCIDENTS) {
        let (line, exception) = mark.split_once(": ").unwrap();
        let is_it = |it: &str| it.contains(&format!("accidents.py:{line}: {exception}"));
        let is_further_in = |it: &str| {
            ACCIDENTS.lines().nth(line.parse::<usize>().unwrap() - 1).unwrap().contains("title(")
                && it.contains("'title'")
        };
        assert!(failures.lines().any(|it| is_it(it) || is_further_in(it)), "{mark} in {failures}");
    }
}

#[test]
fn what_the_code_is_not_to_blame_for_is_left_out_or_marked_as_doubtful() {
    let workspace = Workspace::new().with("excuses.py", EXCUSES);
    assert_eq!(workspace.run("check excuses.py --json").ends(0).json()["findings"], json!([]));
    assert_eq!(findings(&workspace.run("check excuses.py --json --all").ends(1)), marked(EXCUSES));
}

#[test]
fn the_view_marks_the_failing_part_and_says_why_the_input_is_fair() {
    let ran = Workspace::new().with("grades.py", GRADES).run("check grades.py").ends(1);
    // The last line has the time.
    insta::assert_snapshot!(ran.stdout.rsplit_once(", in ").unwrap().0);
}

#[test]
fn columns_count_characters() {
    let code = "def größe(text: str) -> str:\n\treturn 'é' + text[0]\n";
    let finding = &Workspace::new().with("sizes.py", code).run("check sizes.py --json").ends(1).json()["findings"][0];
    assert_eq!(json!([finding["id"], finding["column"], finding["end_column"]]), json!(["sizes.py::größe", 15, 22]));
}

#[test]
fn a_name_selects_one_definition_and_a_folder_all_but_its_tests() {
    let workspace = Workspace::new().with("shop/texts.py", format!("{FIRST}{LAST}")).with("shop/test_texts.py", FIRST);
    assert_eq!(ids(&workspace.run("check shop/texts.py::last --json").ends(1)), ["shop/texts.py::last"]);
    assert_eq!(ids(&workspace.run("check shop --json").ends(1)), ["shop/texts.py::first", "shop/texts.py::last"]);
}

#[test]
fn a_selected_helper_is_judged_by_what_its_callers_pass() {
    let caller = |guard| {
        format!(
            "{}\ndef initial(name: str) -> str:\n    return _first(name){guard}\n",
            FIRST.replace("first", "_first")
        )
    };
    Workspace::new().with("names.py", caller("")).run("check names.py::_first").ends(1);
    Workspace::new().with("names.py", caller(" if name else ''")).run("check names.py::_first").ends(0);
}

#[test]
fn only_a_comment_silences_a_line() {
    let code = format!(
        "{}{}",
        FIRST.replace("[0]", "[0]  # partex: ignore"),
        LAST.replace("[-1]", "[-1] + '# partex: ignore'")
    );
    let ran = Workspace::new().with("texts.py", code).run("check texts.py --json").ends(1);
    assert_eq!((ids(&ran), &ran.json()["ignored"]), (vec!["texts.py::last".to_owned()], &json!(1)));
}

#[test]
fn a_script_that_cannot_be_imported_has_each_function_checked_apart() {
    let workspace =
        Workspace::new().with("my-script.py", MISSPELT).with("asks.py", format!("{LAST}\nprint(last(input()))\n"));
    let ran = workspace.run("check my-script.py asks.py --json").ends(1);
    assert_eq!(ids(&ran), ["my-script.py::Bag.size", "asks.py::last"]);
    assert!(ran.stdout.contains("no Python identifier") && ran.stdout.contains("it raises EOFError"), "{ran:#?}");
}

#[test]
fn a_file_that_cannot_be_checked_fails_the_command_and_spares_the_others() {
    let workspace = Workspace::new()
        .with("broken.py", "def f(:\n")
        .with("texts.py", FIRST)
        .with("fine.py", "def f(n: int) -> int:\n    return n\n");
    let ran = workspace.run("check broken.py texts.py --json").ends(1).says("broken.py:1");
    assert_eq!((ids(&ran).len(), &ran.json()["errors"][0]["error"]["kind"]), (1, &json!("syntax")));
    workspace.run("check absent.py fine.py").ends(2).says("absent.py");
    let workspace = workspace.with("__init__.py", "");
    workspace.run("check __init__.py fine.py").ends(0);
    workspace.run("check texts.py::frist").ends(2).says("first");
}

#[test]
fn a_test_fails_until_its_crash_is_mended_and_never_replaces_the_users_own() {
    let code = "import absent_store\n\ndef label(key):\n    if absent_store.size(key) > 5:\n        text = 'large'\n    return text\n";
    let workspace = Workspace::new().with("labels.py", code);
    workspace.run("check labels.py --pytest test_crashes.py").ends(1);
    assert!(pytest(&workspace).ends(1).stdout.contains("UnboundLocalError"));
    let workspace = workspace.with("labels.py", code.replace("    if", "    text = ''\n    if"));
    pytest(&workspace).ends(0);
    workspace.run("check labels.py --pytest labels.py").ends(2).says("is not as partex wrote it");
}

#[test]
fn the_test_of_a_call_with_a_real_effect_is_skipped() {
    let code = "def save() -> str:\n    open('/tmp/report.txt', 'w').close()\n    return 'size: ' + 0\n";
    let workspace = Workspace::new().with("report.py", code);
    workspace.run("check report.py --pytest test_crashes.py").ends(1);
    assert!(
        workspace.read("test_crashes.py").contains("@pytest.mark.skip(reason='it has an effect on /tmp/report.txt")
    );
}

#[test]
fn with_git_only_a_new_crash_in_a_changed_function_is_reported() {
    let safe = LAST.replace("[-1]", "[-1:]");
    let workspace = Workspace::new().with("texts.py", format!("{FIRST}{safe}")).git("init").committed();
    assert_eq!(workspace.run("check --git HEAD --json").ends(0).json()["functions"], 0);

    let workspace = workspace.with("texts.py", format!("{LAST}{}", FIRST.replace("[0]", "[0].upper()")));
    let ran = workspace.run("check --git HEAD --json").ends(1);
    assert_eq!((ids(&ran), &ran.json()["functions"]), (vec!["texts.py::last".to_owned()], &json!(2)));

    let workspace = workspace.committed().git("mv texts.py words.py").with("more.py", FIRST.replace("[0]", "[0] * 2"));
    assert_eq!(ids(&workspace.run("check --git HEAD --json").ends(1)), ["more.py::first"]);
    assert_eq!(ids(&workspace.run("check --git HEAD^..HEAD --json").ends(1)), ["texts.py::last"]);
    workspace.run("check --git nowhere").ends(2).says("git knows no revision nowhere");
}

#[test]
fn with_git_each_revision_has_its_project_and_an_old_crash_hides_no_new_one() {
    let user = |body| {
        format!("from .find import Row, find\n\ndef size(row: Row, name=None):\n{body}    return name.strip()\n")
    };
    let find = "class Row:\n    pass\n\ndef find(row: Row) -> str | None:\n    return None\n";
    let package = Workspace::new().with("shop/__init__.py", "").with("shop/find.py", find);
    let workspace = package.with("shop/use.py", user("")).git("init").committed();
    let workspace = workspace.with("shop/use.py", user("    find(row).strip()\n"));
    let ran = workspace.run("check --git HEAD --json --pytest test_crashes.py").ends(1);
    assert_eq!(findings(&ran), ["4: AttributeError".to_owned()].into());
    assert!(pytest(&workspace).ends(1).stdout.contains("use.py:4: AttributeError"));
}

#[test]
fn run_tells_whose_fault_an_exception_is() {
    let blame = |code: &str| Workspace::new().pipe("run --json -", code).ends(0).json()["prefixes"][0]["blame"].clone();
    assert_eq!(blame("count = len(rows)\nprint('rows: ' + count)"), "code");
    assert_eq!(blame("raise ValueError(name)"), "code");
    assert_eq!(blame("import hashlib\nassert hashlib.md5(data).hexdigest() == 'ab' * 16"), "invented_value");
    assert_eq!(blame("import os\nos.mkfifo('pipe')"), "sandbox");
    assert_eq!(blame("hoard = bytes(1 << 30)"), "sandbox");
    assert_eq!(blame("print(name)"), Value::Null);
    let view = Workspace::new().pipe("run -", "print('rows: ' + len(rows))").ends(0).stdout;
    assert_eq!(view.matches("(the code's own)").count(), 2, "the outcome and the line that is not covered: {view}");
}
