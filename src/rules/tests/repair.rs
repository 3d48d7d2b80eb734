use super::Scenario;
use crate::schema::Stage;

fn repairs(scenario: &Scenario) -> Vec<String> {
    scenario.effects(scenario.run().repairs(Stage::Refinement))
}

fn first_repair(source: &str, expression: &str, error: &str) -> String {
    repairs(&Scenario::new(source).failing_at(expression, error)).swap_remove(0)
}

#[test]
fn a_missing_key_is_added() {
    let repair = first_repair("stock[name.upper()] + 1", "stock[name.upper()]", "KeyError: 'ALICE'");
    assert_eq!(repair, "stock = {'ALICE': 3}");
}

#[test]
fn a_short_list_is_made_longer() {
    let repair =
        first_repair("print(items[round(4.2)] + 1)", "items[round(4.2)]", "IndexError: list index out of range");
    assert_eq!(repair, "items = [3, 1, 2, 5, 4, 3]");
}

#[test]
fn a_name_that_was_taken_for_a_builtin_becomes_a_variable() {
    let error = "TypeError: unsupported operand type(s) for +: 'builtin_function_or_method' and 'int'";
    assert_eq!(first_repair("print(max + 1)", "max + 1", error), "max = 3");
}

#[test]
fn the_type_that_a_message_names_is_tried_first() {
    let error = "TypeError: 'str' object cannot be interpreted as an integer";
    assert_eq!(first_repair("eval('hex')(name)", "eval('hex')(name)", error), "name = 3");
}

#[test]
fn a_stand_in_that_lacks_something_is_probed() {
    let error = "AttributeError: 'Stub' object has no attribute 'total'";
    assert_eq!(first_repair("order.save()\neval('order.total')", "eval('order.total')", error), "(probe)");
}

#[test]
fn an_endless_loop_gets_a_way_out() {
    let scenario = Scenario::new("while running:\n    pass").out_of_fuel_on(2);
    assert_eq!(repairs(&scenario), ["running = False"]);
}

#[test]
fn the_environment_stage_makes_a_missing_file_and_changes_no_value() {
    let environment = |scenario: Scenario| scenario.effects(scenario.run().repairs(Stage::Environment));
    let error = "FileNotFoundError: [Errno 2] No such file or directory: 'notes.txt'";
    let made = environment(Scenario::new("open('NOTES.TXT'.lower()).read()").failing_at("open(", error));
    assert!(made[0].contains("pathlib.Path('notes.txt').write_text("), "{made:?}");

    let short = Scenario::new("items[index]").failing_at("items[index]", "IndexError: list index out of range");
    assert_eq!(environment(short), [""; 0]);
}
