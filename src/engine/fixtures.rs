//! Each file in `fixtures/` is searched, its view compared with a snapshot, and its prefixes run again.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::{Options, Partex, Runtime};
use crate::limits::Limits;
use crate::sandbox::Job;
use crate::schema::{Prefix, Reason, Report, Stage};
use crate::supervision::on_deep_stack;

static PARTEX: LazyLock<Partex> = LazyLock::new(|| Partex::open().unwrap());

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures")
}

/// Searches a fixture, and checks that each prefix replays to just the lines that it claims.
fn search(name: &str) -> Report {
    let source = fs::read_to_string(folder().join(name)).unwrap();
    let report = PARTEX.run(name, &source, &Options { runtime: Runtime::Core, ..Options::default() }).unwrap();
    let replay = |prefix: &Prefix| {
        let program = PARTEX.sandbox.compile(&report.source).unwrap().unwrap();
        PARTEX.sandbox.run(&Job::new(&program, &prefix.prefix, &prefix.driver), &Limits::default()).unwrap()
    };
    for prefix in &report.prefixes {
        let trace = on_deep_stack(|| replay(prefix)).unwrap();
        assert_eq!(Vec::from_iter(trace.covered), prefix.covered, "{name}:\n{}", prefix.prefix);
        assert_eq!(trace.outcome, prefix.outcome, "{name}:\n{}", prefix.prefix);
    }
    report
}

/// Searches each fixture of a group, and snapshots what its user would see.
fn group(name: &str) -> Vec<Report> {
    let files = fs::read_dir(folder().join(name)).unwrap().map(|entry| entry.unwrap().path());
    let stems: BTreeSet<String> = files
        .filter(|path| path.extension().is_some_and(|extension| extension == "py"))
        .map(|path| path.file_stem().unwrap().to_str().unwrap().to_owned())
        .collect();
    assert!(!stems.is_empty());
    let check = |stem: &String| {
        let report = search(&format!("{name}/{stem}.py"));
        let view = anstream::adapter::strip_str(&crate::report::view(&report, None)).to_string();
        // The last line has the time.
        let (view, _) = view.trim_end().rsplit_once(", in ").unwrap();
        insta::with_settings!({snapshot_path => folder().join(name), prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(stem.as_str(), view);
        });
        report
    };
    stems.iter().map(check).collect()
}

#[test]
fn the_case_studies_are_fully_covered() {
    for report in group("cases") {
        assert_eq!(report.cumulative, 1.0, "{}", report.id);
    }
}

/// The floor under the rules: one folder for each class of snippet that they are meant to handle.
#[test]
fn each_class_of_snippet_is_fully_covered() {
    let reports = ["guards", "control", "values", "files", "imports", "drivers", "commands", "declared"]
        .into_iter()
        .flat_map(group);
    let incomplete: Vec<String> = reports.filter(|report| report.cumulative < 1.0).map(|report| report.id).collect();
    assert_eq!(incomplete, [""; 0]);
}

#[test]
fn only_a_made_up_assertion_goes_unchecked() {
    let [report] = &group("assertions")[..] else { panic!("one fixture was expected") };
    assert_eq!((report.single_best, &report.prefixes[0].unchecked[..]), (1.0, &[4][..]));
}

#[test]
fn each_stage_gains_lines_that_those_before_it_did_not() {
    let [report] = &group("stages")[..] else { panic!("one fixture was expected") };
    assert_eq!(report.prefixes[0].stage, Stage::Evolution);

    let uncovered_after = |last_stage: Stage| {
        let report = PARTEX.run("", &report.source, &Options { last_stage, ..Options::default() }).unwrap();
        report.uncovered.iter().map(|uncovered| uncovered.line).collect::<Vec<_>>()
    };
    let left = [Stage::Environment, Stage::Refinement, Stage::Evolution].map(uncovered_after);
    assert_eq!(left, [vec![5, 6, 7, 8], vec![8], vec![]]);
}

#[test]
fn every_uncovered_line_has_its_reason() {
    let reasons = |report: &Report| report.uncovered.iter().map(|it| (it.line, it.reason)).collect::<Vec<_>>();
    let found: Vec<_> = group("reasons").iter().map(reasons).collect();
    let needs_a_foul = vec![(2, Reason::Raises)];
    let real_bug = vec![(3, Reason::Raises), (4, Reason::Blocked)];
    let caught = vec![(4, Reason::Raises), (5, Reason::Blocked), (10, Reason::Raises), (16, Reason::Raises)];
    assert_eq!(
        found,
        [
            caught,
            needs_a_foul,
            real_bug,
            vec![(2, Reason::Unreachable)],
            vec![(3, Reason::Unreachable), (5, Reason::Unreachable)]
        ]
    );
}
