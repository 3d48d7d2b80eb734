use super::*;

#[test]
fn a_crash_is_one_annotation_with_its_path_from_the_root() {
    let workspace = repository().with("shop/marks.py", CRASH);
    let said = run_in(&workspace, "shop", "check marks.py --format github").ends(1).stdout;
    let start = "::error title=partex crash,file=shop/marks.py,line=2,endLine=2,col=12,endColumn=35::shop/marks.py:2: \
                 ZeroDivisionError: division by zero%0Acall: mean([])%0Awhy: ";
    assert!(said.starts_with(start) && said.lines().count() == 1, "{said}");
}

#[test]
fn no_name_or_message_forges_a_command() {
    let name = "a,line=9%0A\n::warning::b.py";
    let workspace = repository().with(name, "def f(: ##[error]c\n");
    let ran = workspace.run("check . --format github").ends(2);
    let start = "::error title=partex not-checked,file=a%2Cline=9%250A%0A%3A%3Awarning%3A%3Ab.py,line=1,endLine=1::";
    assert!(ran.stdout.starts_with(start) && ran.stdout.lines().count() == 1, "{ran:#?}");

    let workspace = repository().with("demo/setup.py", "import os\nos.system('a\\n::warning::b 100%')\n");
    let inspected = workspace.run("inspect demo --format github --fail-on process").ends(1);
    assert!(inspected.stdout.contains(r"starts a\n::warning::b 100%25"), "{inspected:#?}");
    for said in [ran.stderr, inspected.stderr] {
        assert!(!said.contains("##[") && !said.contains("\n::"), "{said}");
    }
}

#[test]
fn a_difference_is_an_error_and_agreement_is_silent() {
    let workspace = repository().with("old.py", CLEAN).with("new.py", CLEAN.replace("// 2", "// 3"));
    let said = workspace.run("diff old.py::half new.py::half --format github").ends(1).stdout;
    assert!(said.starts_with("::error title=partex different,file=new.py,line=2,"), "{said}");
    assert_eq!(workspace.run("diff old.py old.py --format github").ends(0).stdout, "");
}

#[test]
fn json_is_a_format_too_and_markdown_only_for_diff() {
    let workspace = Workspace::new().with("a.py", CLEAN);
    for command in ["check", "inspect"] {
        assert_eq!(workspace.run(&format!("{command} a.py --format json")).ends(0).json()["schema"], 1);
        workspace.run(&format!("{command} a.py --format markdown")).ends(2).says("text, json, sarif, github");
        workspace.run(&format!("{command} a.py --format sarif --json")).ends(2).says("cannot be used with");
    }
}
