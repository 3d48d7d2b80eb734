use crate::analysis::{Facts, PlaceId, Symbol};
use crate::python::Literal;
use crate::rules::solve::{self, Observed};
use crate::values::plan::{Bound, Goal};

/// The ways for the last guard of a snippet to meet a goal.
fn ways_in(facts: &Facts, observed: &Observed, goal: &Goal) -> Vec<String> {
    let ways = solve::ways(facts, observed, &facts.guards.last().unwrap().condition, goal);
    ways.iter().map(|way| way.iter().map(|it| describe(facts, it)).collect::<Vec<_>>().join(" and ")).collect()
}

fn to_enter(source: &str) -> Vec<String> {
    ways_in(&Facts::read(source), &Observed::new(), &Goal::Truthy)
}

fn to_skip(source: &str) -> Vec<String> {
    ways_in(&Facts::read(source), &Observed::new(), &Goal::Falsy)
}

fn describe(facts: &Facts, (place, goal): &(PlaceId, Goal)) -> String {
    let (place, text) = (facts.path(*place), |operand| facts.operand_text(operand));
    match goal {
        Goal::Truthy => place,
        Goal::Falsy => format!("not {place}"),
        Goal::Is(other) => format!("{place} == {}", text(other)),
        Goal::IsNot(other) => format!("{place} != {}", text(other)),
        Goal::Above(limit, Bound::Exclusive) => format!("{place} > {limit}"),
        Goal::Above(limit, Bound::Inclusive) => format!("{place} >= {limit}"),
        Goal::Below(limit, Bound::Exclusive) => format!("{place} < {limit}"),
        Goal::Below(limit, Bound::Inclusive) => format!("{place} <= {limit}"),
        Goal::InstanceOf(class) => format!("isinstance({place}, {})", text(class)),
        Goal::Has(part) => format!("{} in {place}", text(part)),
        other => format!("{place} is {other:?}"),
    }
}

#[test]
fn a_conjunction_needs_all_its_parts_and_fails_by_any() {
    let source = "if ready and len(items) > 3: pass";
    assert_eq!(to_enter(source), ["ready and len(items) > 3"]);
    assert_eq!(to_skip(source), ["not ready", "ready and len(items) <= 3"]);
}

#[test]
fn parts_that_contradict_each_other_leave_no_way() {
    assert_eq!(to_enter("if size > 5 and size < 2: pass"), [""; 0]);
    assert_eq!(to_enter("if size > 2 and size <= 2: pass"), [""; 0]);
    assert_eq!(to_enter("if size >= 2 and size <= 2: pass"), ["size >= 2 and size <= 2"]);
}

#[test]
fn each_member_of_a_constant_collection_is_a_way() {
    let source = "if mode in ('r', 'w'): pass";
    assert_eq!(to_enter(source), ["mode == 'r'", "mode == 'w'"]);
    assert_eq!(to_skip(source), ["mode != 'r' and mode != 'w'"]);
}

#[test]
fn what_is_asked_of_an_object_becomes_a_goal_on_it() {
    assert_eq!(to_enter("if 'id' in row: pass"), ["'id' in row"]);
    assert_eq!(to_enter("if isinstance(row, dict): pass"), ["isinstance(row, dict)"]);
    assert_eq!(to_skip("if hasattr(row, 'id'): pass"), ["row.id is Absent"]);
}

#[test]
fn a_variable_is_followed_to_the_branch_that_set_it() {
    let source = "level = 0\nif verbose:\n    level = 2\nif level == 2: pass";
    assert_eq!(to_enter(source), ["verbose"]);
    assert_eq!(to_skip(source), ["not verbose"]);
}

#[test]
fn two_unknowns_get_a_number_between_them() {
    assert_eq!(to_enter("if low < high: pass")[0], "low <= 2 and high > 2");
}

#[test]
fn what_a_probe_saw_settles_a_side_that_reading_could_not() {
    let facts = Facts::read("if token == hex(255): pass");
    assert_eq!(ways_in(&facts, &Observed::new(), &Goal::Truthy), [""; 0]);

    let Symbol::Compare(.., span) = facts.guards[0].condition else { panic!("the guard is a comparison") };
    let observed = Observed::from([(span, [None, Some(Literal::from("0xff"))])]);
    assert_eq!(ways_in(&facts, &observed, &Goal::Truthy), ["token == '0xff'"]);
}
