//! What users store. The samples were written by the first release, and are never regenerated: a change must keep
//! these tests true, or raise the format's version and add a sample.

use super::*;

/// A result with nearly every field, and an error record.
const RESULTS: &str = include_str!("results-1.jsonl");
/// One with an opening, a repair, a given value and a file.
const FRAGMENT: &str = include_str!("fragment-1.json");
const TRAJECTORY: &str = include_str!("trajectory-1.jsonl");

/// Checks that `value` has each field of `sample`, with the same type. Of a list, the first item stands for all.
#[track_caller]
fn assert_has_fields(value: &Value, sample: &Value) {
    assert_eq!(std::mem::discriminant(value), std::mem::discriminant(sample), "{value} is not like {sample}");
    for (name, field) in sample.as_object().into_iter().flatten() {
        assert_has_fields(&value[name], field);
    }
    if let Some(item) = sample.get(0) {
        assert_has_fields(&value[0], item);
    }
}

#[test]
fn results_of_the_first_format_are_read() {
    let workspace = Workspace::new().with("results.jsonl", RESULTS);
    let totals = workspace.run("summary results.jsonl --json --html page.html").ends(0).json();
    assert_eq!([&totals["results"], &totals["errors"], &totals["cumulative"]], [&json!(1), &json!(1), &json!(0.75)]);
    assert!(workspace.read("page.html").contains("ZeroDivisionError"));
}

#[test]
fn results_of_the_first_format_replay() {
    let ran = Workspace::new().pipe("replay - --json", &[RESULTS, FRAGMENT].concat()).ends(0);
    assert_eq!(json_lines(&ran.stdout).len(), 2);
}

#[test]
fn results_have_the_fields_of_the_first_format() {
    let samples = json_lines(RESULTS);
    let input = record("a.py", samples[0]["source"].as_str().unwrap()) + &record("b.py", "a b c");
    let results = json_lines(&Workspace::new().pipe("batch - --output - --trace", &input).ends(1).stdout);
    for (index, sample) in samples.iter().enumerate() {
        assert_has_fields(&results[index], sample);
        assert_eq!(results[index]["schema"], sample["schema"]);
    }
}

#[test]
fn a_trajectory_has_the_fields_of_the_first_format() {
    let sample = json_lines(TRAJECTORY).remove(0);
    let workspace = Workspace::new().with("a.py", "print(n + 1)\n");
    workspace.run("run a.py --policy rules --trajectory steps.jsonl").ends(0);
    let turn = json_lines(&workspace.read("steps.jsonl")).into_iter().find(|turn| turn["gained"] == 1).unwrap();
    assert_has_fields(&turn, &sample);
    assert_eq!((&turn["schema"], &turn["id"]), (&sample["schema"], &sample["id"]));
}
