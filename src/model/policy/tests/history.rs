//! What an agent is shown, and what a search may spend.

use std::fs;

use super::{Searched, acting, answering, trial};
use crate::Templates;
use crate::schema::Stage;

/// One step that gains, then two that do not.
fn stumbling(pruning: bool) -> Searched {
    let steps = [r#"set_value("a", 1)"#, r#"set_value("a", 2)"#, r#"set_value("a", 3)"#, r#"set_value("a", 9)"#];
    let search = trial(Stage::Refinement, "if a > 5:\n    print(a)", acting(&steps));
    search.with(|it| it.options.model.pruning = pruning).run()
}

#[test]
fn pruning_keeps_the_task_the_gains_and_one_line_on_the_rest() {
    let searched = stumbling(true);
    searched.covers_all();
    let chats = searched.chats();
    assert_eq!(chats.iter().map(Vec::len).collect::<Vec<_>>(), [1, 3, 5, 3]);
    assert!(chats[3][0].contains("2|     print(a)") && chats[3][1].contains(r#"set_value("a", 1)"#));
    searched.told(3, r#"These gained nothing: set_value("a", 2); set_value("a", 3)"#);
}

#[test]
fn without_pruning_every_step_stays() {
    let chats = stumbling(false).chats();
    assert_eq!(chats.iter().map(Vec::len).collect::<Vec<_>>(), [1, 3, 5, 7]);
    assert!(!chats[3].concat().contains("gained nothing"));
}

#[test]
fn fixes_of_the_same_kind_are_shown_and_the_snippets_own_come_first() {
    let steps = [r#"set_value("a", 1)"#, r#"set_value("b", 1)"#];
    let searched = trial(Stage::Refinement, "print(a)\nprint(b)", acting(&steps)).run();
    searched.told(0, r#"NameError: name 'prices' is not defined was fixed by set_value("prices", [4.5, 12.0])"#);
    searched.told(1, "name 'a' is not defined was fixed by set_value(\"a\", 1)");
    assert!(!searched.chats().concat().concat().contains("KeyError"));
}

#[test]
fn an_error_comes_with_its_line_and_the_values_there() {
    let searched = trial(Stage::Refinement, "rows = [5]\nrows[at]", acting(&[r#"set_value("at", 3)"#])).run();
    searched.told(0, "Undefined: at");
    searched.told(1, "Line 2 raises IndexError: list index out of range, with rows = [5], at = 3");
}

#[test]
fn a_long_snippet_is_shown_around_its_uncovered_lines() {
    let filler = "total = 1 + 2 + 3\n".repeat(300);
    let source = format!("{filler}if total == limit:\n    print(total)\n");
    let search = trial(Stage::Refinement, &source, acting(&[r#"set_value("limit", 6)"#]));
    let searched = search.with(|it| it.models[1].context_size = 1200).run();
    searched.covers_all();
    searched.told(0, "Snippet:\n...\n");
    searched.told(0, "301| if total == limit:");
}

#[test]
fn a_context_too_small_for_any_prompt_is_an_error() {
    let search = trial(Stage::Refinement, "print(a)", acting(&[])).with(|it| it.models[1].context_size = 64);
    assert!(search.try_run().err().unwrap().to_string().contains("context of 64"));
}

#[test]
fn the_budgets_hold_and_the_cost_is_reported() {
    let cost = |calls, tokens| {
        let search = trial(Stage::Refinement, "print(a, b, c, d, e, f)", answering(&["1"; 6]));
        search
            .with(|it| (it.options.model.max_calls, it.options.model.max_tokens) = (calls, tokens))
            .run()
            .findings
            .cost
    };
    let free = cost(40, 100_000);
    assert_eq!(free.model_calls, 6);
    assert_eq!(cost(4, 100_000).model_calls, 4);
    assert!((1..free.tokens).contains(&cost(40, free.tokens).tokens));
}

#[test]
fn a_folder_of_templates_replaces_those_of_the_same_names() {
    let with_file = |name: &str, text: &str| {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(name), text).unwrap();
        Templates::open(folder.path())
    };
    let search = |templates| {
        trial(Stage::Refinement, "print(a)", acting(&[r#"set_value("a", 1)"#]))
            .with(|it| it.options.model.templates = templates)
    };
    search(with_file("task.jinja", "Code: {{ snippet }}").unwrap()).run().told(0, "Code: 1| print(a)");

    let misspelt = search(with_file("task.jinja", "{{ snipet }}").unwrap()).try_run();
    assert!(misspelt.err().unwrap().to_string().contains("task.jinja"));
    assert!(with_file("task.jinja", "{% if").unwrap_err().to_string().contains("task.jinja"));
    assert!(with_file("import.jinja", "{{ code }}:").is_ok());
    assert!(with_file("tusk.jinja", "").unwrap_err().to_string().contains("is not one of the prompt templates"));
    assert!(with_file("task.txt", "").unwrap_err().to_string().contains("has none of the prompt templates"));
}
