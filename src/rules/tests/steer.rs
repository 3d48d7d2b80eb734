use super::Scenario;
use crate::rules::moves::Aim;

fn steering(scenario: &Scenario, wanted: u32) -> Vec<String> {
    scenario.effects(scenario.run().steering(&[wanted].into()).concat())
}

#[test]
fn a_branch_is_flipped_to_the_way_that_was_not_taken() {
    let source = "if count > 10:\n    print('many')\nelse:\n    print('few')";
    assert_eq!(steering(&Scenario::new(source).skipping(1), 2), ["count = 11", "(probe)"]);
    assert_eq!(steering(&Scenario::new(source).skipping(1).entering(1), 2), [""; 0]);
}

#[test]
fn a_guard_is_also_solved_with_the_earlier_ones_held() {
    let source = "if count == 11:\n    exit()\nif count > 10:\n    print('many')";
    let scenario = Scenario::new(source).skipping(1).skipping(3);
    let moves = scenario.run().steering(&[4].into()).concat().into_iter().filter(|it| it.aim == Aim::Branch(3, true));
    assert_eq!(scenario.effects(moves), ["count = 11", "count = 12", "(probe)"]);
}

#[test]
fn a_handler_is_entered_by_a_bad_value_before_any_failing_stand_in() {
    let source = "try:\n    port = int(text)\nexcept ValueError:\n    port = 80";
    assert_eq!(steering(&Scenario::new(source).covering(&[1, 2]), 4), ["text = 'abc'"]);
}

#[test]
fn a_stand_in_raises_what_the_handler_catches() {
    let source = "try:\n    send()\nexcept TimeoutError:\n    pass";
    let moves = steering(&Scenario::new(source).covering(&[1, 2]), 4);
    assert_eq!(moves, ["def send(*_, **__): raise TimeoutError('failed')"]);
}

#[test]
fn the_table_of_errors_says_what_a_method_or_a_parser_fails_on() {
    let first_move = |call: &str, error: &str| {
        let source = format!("try:\n    {call}\nexcept {error}:\n    pass");
        steering(&Scenario::new(&source).covering(&[1, 2]), 4).swap_remove(0)
    };
    assert_eq!(first_move("raw.decode()", "UnicodeDecodeError"), r"raw = b'\xff'");
    assert_eq!(first_move("json.loads(text)", "json.JSONDecodeError"), "text = 'not json'");
    assert_eq!(first_move("stack.pop()", "IndexError"), "stack = []");
}

#[test]
fn a_definition_is_called_once_it_has_been_made() {
    let source = "def area(width):\n    return width * width";
    assert_eq!(steering(&Scenario::new(source).covering(&[1]), 2), ["area(20)"]);
    assert_eq!(steering(&Scenario::new(source), 2), [""; 0]);
}

#[test]
fn a_definition_that_was_replaced_is_left_alone() {
    let source = "def area(width):\n    return width\nstart()\ndef area(width):\n    return 0";
    assert_eq!(steering(&Scenario::new(source).covering(&[1, 3, 4]), 2), [""; 0]);
}
