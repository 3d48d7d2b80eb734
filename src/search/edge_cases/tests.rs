use std::rc::Rc;

use super::*;
use crate::analysis::{Facts, Outline};
use crate::search::Mutation;
use crate::values::plan::Plan;

/// The drivers that vary `call`, the likeliest first, where the last line of `old` has become `changed`.
fn variants(old: &str, changed: &str, call: &str) -> Vec<String> {
    let new = format!("{}\n    {changed}", old.rsplit_once('\n').unwrap().0);
    let last = [old.lines().count() as u32].into();
    let cues = Cues::between(&[old, &new].map(|it| Excerpt::of(&Tree::parse(it), &Outline::read(it), &last)));
    let (base, plan) = (Context::of("", call), Plan::new(Rc::new(Facts::read(old))));
    let (inputs, code) = (Inputs::of(&base, &plan), Tree::parse(old));
    let edge_cases = EdgeCases { inputs: &inputs, code: &code, cues: &cues, constants: &[], seed: 0 };
    let variations = inputs.all.iter().map(|it| edge_cases.of(it)).chain(edge_cases.of_the_rest(&base)).collect();
    let mutation = Mutation { base: base.clone(), variations, seed: 0 };
    mutation.likeliest_first().map(|it| it.driver().split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

/// Whether `def f(<parameter>): <body>` is called with `variant` in place of `present`.
fn is_tried(parameter: &str, body: &str, present: &str, variant: &str) -> bool {
    let all = variants(&format!("def f({parameter}):\n    {body}"), "pass", &format!("f({present})"));
    all.contains(&format!("f({variant})"))
}

#[test]
fn none_is_tried_only_where_something_allows_it() {
    let documented = "'x (str or None): a name'\n    return x.title()";
    for (parameter, body, expected) in [
        ("x: str | None", "return x.title()", true),
        ("x=None", "return x.title()", true),
        ("x", documented, true),
        ("x", "return x.title() if x else ''", true),
        ("x", "return x.title()", false),
        ("x: str", "return x.title() if x else ''", false),
        ("x", "y = x.title()\n    return y if x else ''", false),
    ] {
        assert_eq!(is_tried(parameter, body, "'a'", "None"), expected, "{parameter}: {body}");
    }
}

#[test]
fn a_fraction_is_tried_only_where_something_allows_it() {
    for (parameter, body, expected) in [
        ("x: float", "return x + 1", true),
        ("x", "return round(x)", true),
        ("x", "return x + 1", false),
        ("x: int", "return round(x)", false),
        ("x", "return range(x), x * 0.5", false),
    ] {
        assert_eq!(is_tried(parameter, body, "3", "2.7"), expected, "{parameter}: {body}");
    }
}

#[test]
fn other_containers_are_tried_only_where_something_allows_them() {
    for (parameter, body, expected) in [
        ("x", "return list(x)", true),
        ("x", "return [it + 1 for it in x]", false),
        ("x: list[int]", "return list(x)", false),
    ] {
        for other in ["(1, 2)", "iter([1, 2])"] {
            assert_eq!(is_tried(parameter, body, "[1, 2]", other), expected, "{parameter}: {body}: {other}");
        }
    }
}

#[test]
fn an_optional_argument_is_left_out() {
    assert!(is_tried("x, y=1", "return x + y", "3, 5", "3"));
    assert!(!is_tried("x, y", "return x + y", "3, 5", "3"));
}

#[test]
fn what_a_change_suggests_comes_early() {
    let old = "def f(name):\n    return name.removesuffix('.py')";
    let place = |changed| variants(old, changed, "f('a')").iter().position(|it| it == "f('.py.pya.py.py')");
    assert!(place("return name.rstrip('.py')").unwrap() < place("return name.removesuffix('.py').upper()").unwrap());
}

#[test]
fn elements_tie_in_one_field_and_differ_in_the_others() {
    let all = variants("def f(rows):\n    return sorted(rows)", "return rows", "f([{'a': 1, 'b': 5}])");
    assert!(all.contains(&"f([{'a': 1, 'b': 5}, {'a': 1, 'b': 8}, {'a': 1, 'b': 4}])".to_owned()), "{all:#?}");
}

#[test]
fn no_text_is_a_real_absolute_path_or_host() {
    let old = "def f(x):\n    return x.lstrip('/').removeprefix('/etc/').removeprefix('https://')";
    let all = variants(old, "return x", "f('a')");
    let reaches_out =
        |it: &&String| (it.starts_with("f('/") || it.contains("://")) && !it.contains("//example.invalid");
    assert_eq!(all.iter().find(reaches_out), None);
    assert!(all.contains(&"f('//example.invalid/a/')".to_owned()));
}
