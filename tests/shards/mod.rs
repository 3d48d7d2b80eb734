//! `batch --shard` and `summary`.

use super::*;

fn workspace() -> Workspace {
    let input: String = (0..20).map(|n| record(&format!("s{n:02}"), &format!("print(count + {n})"))).collect();
    Workspace::new().with("in.jsonl", input + &record("t", PARTIAL) + &record("u", "a = ("))
}

fn sorted(workspace: &Workspace, files: &[&str]) -> Vec<Value> {
    let mut results: Vec<Value> = files.iter().flat_map(|file| json_lines(&workspace.read(file))).collect();
    results.iter_mut().for_each(|result| result["cost"]["seconds"] = Value::Null);
    results.sort_by_key(|result| result["id"].to_string());
    results
}

#[test]
fn shards_together_equal_one_run_however_they_are_counted() {
    let workspace = workspace();
    workspace.run("batch in.jsonl --output all").ends(1);
    for index in 0..=3 {
        workspace.run(&format!("batch in.jsonl --output {index} --shard {index}/3")).says("Finished");
        assert!((1..22).contains(&workspace.read(&index.to_string()).lines().count()));
    }
    assert_eq!(sorted(&workspace, &["0", "1", "2"]), sorted(&workspace, &["all"]));
    assert_eq!(sorted(&workspace, &["1", "2", "3"]), sorted(&workspace, &["all"]));

    let figures = |files: &str| {
        let mut figures = workspace.run(&format!("summary --json {files}")).ends(0).json();
        figures["seconds"].take();
        figures
    };
    let all = figures("all");
    assert_eq!((&all["results"], &all["errors"], &all["cumulative"]), (&json!(21), &json!(1), &json!(0.968254)));
    assert_eq!([figures("0 1 2"), figures("0 1 2 3")], [all.clone(), all]);
    assert!(workspace.run("summary 0 1 2 3").ends(0).says("left out").stdout.contains("(20 of 21)"));
    workspace.run("batch in.jsonl --output 1 --shard 2/3 --resume").ends(2).says("cannot resume");
}

#[test]
fn a_shard_may_be_empty_but_not_absurd() {
    let workspace = workspace();
    workspace.run("batch in.jsonl --output - --shard 1/99999999").ends(0).says("0 snippets");
    for shard in ["3/2", "0/0", "1", "a/b"] {
        workspace.run(&format!("batch in.jsonl --output - --shard {shard}")).ends(2).says("expected I/N");
    }
}

#[test]
fn a_summary_names_what_does_not_belong() {
    let workspace = workspace().with("newer", "{\"schema\": 2}\n");
    workspace.run("batch in.jsonl --output a --shard 0/2");
    workspace.run("batch in.jsonl --output b --shard 1/2 --seed 5");
    workspace.run("summary a b").ends(0).says("seed is 5 at b:1, and 0 before");
    workspace.run("summary a in.jsonl").ends(2).says("in.jsonl:1: it is not a result");
    workspace.run("summary newer").ends(2).says("a newer partex");
    workspace.run("summary absent").ends(2).says("cannot read absent");
    workspace.run("summary a --html a").ends(2).says("both an input and the output");
}
