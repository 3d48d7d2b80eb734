use std::collections::BTreeSet;

use super::*;

const SHOP: &str = include_str!("../../../fixtures/declared/shop.py");

fn usual_for(annotation: &str, name: &str) -> String {
    let facts = Rc::new(Facts::read(&format!("{SHOP}\ndef subject(it: {annotation}): pass")));
    let ty = &facts.declarations.function("subject").unwrap().parameters[0].ty;
    usual(&facts, ty, name, 0).map_or("nothing".to_owned(), |value| value.to_string())
}

fn drivers(function: &str, count: usize) -> Vec<String> {
    let facts = Rc::new(Facts::read(SHOP));
    let (function, mut drawer) = (facts.declarations.function(function).unwrap(), Drawer::new(facts, 0));
    let varied = |_| {
        let drawn = drawer.invocation(&function).unwrap();
        drawer.vary(&drawn).context(&BTreeSet::new()).tightened().driver().to_owned()
    };
    (0..count).map(varied).collect()
}

#[test]
fn the_usual_value_of_a_type_is_one_that_a_person_would_write() {
    let cases = [
        ("float", "price", "20.5"),
        ("str | None", "city", "'Oslo'"),
        ("Literal['r', 'w']", "mode", "'r'"),
        ("dict[str, list[int]]", "it", "{'a': [4, 7], 'b': [7, 2]}"),
        ("frozenset[Status]", "it", "frozenset({Status.OPEN, Status.PAID})"),
        ("Callable[[int], bool]", "it", "lambda x: True"),
        ("Summary", "it", "{'total': decimal.Decimal('2.50'), 'currency': 'EUR'}"),
        ("list[Line]", "it", "[Line(sku='apple', quantity=35), Line(sku='banana', quantity=8)]"),
        ("Discount", "it", "Percentage(0.5)"),
        ("type[Discount]", "it", "Percentage"),
        ("absent.Thing", "it", "nothing"),
    ];
    assert_eq!(cases.map(|(annotation, name, _)| usual_for(annotation, name)), cases.map(|it| it.2));
}

#[test]
fn a_class_that_holds_itself_comes_to_an_end() {
    assert!(usual_for("Category", "it").contains("parent=None"));
    assert_eq!(usual_for("Knot", "it"), "nothing");
}

#[test]
fn variations_keep_to_a_literal_type() {
    let all = drivers("convert", 300);
    assert!(all.iter().all(|it| it.ends_with("'EUR')\n") || it.ends_with("'USD')\n")), "{all:?}");
}

#[test]
fn texts_come_from_the_patterns_and_the_words_of_the_code() {
    let all = drivers("parse_weight", 300);
    assert!(all.iter().any(|it| it.contains("kg'")) && all.iter().any(|it| it.contains("'heavy'")), "{all:?}");
}

#[test]
fn a_receiver_is_brought_into_other_states() {
    let all = drivers("Cart.total", 200);
    assert!(all.iter().any(|it| it.contains("cart.add(Line(")) && all.iter().any(|it| it.contains("cart.discount = ")));
}
