use std::sync::Arc;

use crate::analysis::third_party::{ARRAY, FRAME};
use crate::analysis::{Facts, Operand};
use crate::context::Origin;
use crate::python::Installed;
use crate::values::plan::{Goal, Plan};
use crate::values::{self, Kind, ValueSpec};

/// The kinds for the place at a path, best first. A sample goes by its class.
fn ranking(facts: Facts, path: &str) -> Vec<String> {
    let (place, plan) = (facts.place(path), Plan::new(facts.into()));
    let name = |kind: Kind| if let Kind::Sample(_) = kind { kind.class_name().to_owned() } else { format!("{kind:?}") };
    ValueSpec::new(&plan, vec![place]).kinds().into_iter().map(name).collect()
}

fn best(source: &str, path: &str) -> String {
    ranking(Facts::read(source), path).swap_remove(0)
}

#[test]
fn only_kinds_that_bear_every_use_are_offered() {
    assert_eq!(ranking(Facts::read("it.upper()"), "it"), ["Str", "Bytes", "Object"]);
    assert_eq!(ranking(Facts::read("it.upper()\nit.save()"), "it"), ["Object"]);
}

#[test]
fn uses_choose_a_builtin() {
    let cases = [
        ("range(it)", "Int"),
        ("math.sqrt(it)", "Float"),
        ("a, b = it", "Tuple"),
        ("it['id']", "Dict"),
        ("if it: pass", "Bool"),
        ("next(it)", "Iterator"),
        ("it.decode()", "Bytes"),
    ];
    for (source, kind) in cases {
        assert_eq!(best(source, "it"), kind, "{source}");
    }
}

#[test]
fn a_name_decides_only_where_uses_leave_a_choice() {
    assert_eq!(best("print(count)", "count"), "Int");
    assert_eq!(best("print(counts)", "counts"), "List");
    assert_eq!(best("count.upper()", "count"), "Str");
}

#[test]
fn an_annotation_outweighs_a_name() {
    assert_eq!(best("def show(count: str): print(count)", "show(count)"), "Str");
}

#[test]
fn a_sample_needs_a_reason() {
    assert_eq!(best("it.strftime('%Y')", "it"), "datetime.datetime");
    assert_eq!(best("json.load(it)", "it"), "_io.StringIO");
    assert!(ranking(Facts::read("print(it)"), "it").iter().all(|kind| !kind.contains('.')));
}

#[test]
fn what_no_real_value_can_do_gets_the_plainest_stand_in() {
    let cases = [
        ("it()", "Function"),
        ("with it as x: x.save()", "Manager"),
        ("await it", "Awaitable"),
        ("class A(it): pass", "Class"),
    ];
    for (source, kind) in cases {
        assert_eq!(best(source, "it"), kind, "{source}");
    }
    assert_eq!(best("Order().save()", "Order"), "Class");
    assert_eq!(best("Count() + 1", "Count"), "Function");
}

#[test]
fn an_assertion_helper_is_real_unless_it_expects_something() {
    assert_eq!(best("self.assertIn(1, [1])", "self.assertIn"), "Assertion");
    assert_eq!(best("self.assertRaises(KeyError, f)", "self.assertRaises"), "Function");
}

#[test]
fn arrays_and_tables_are_offered_only_where_they_are_installed() {
    let members = [(ARRAY, "reshape"), (FRAME, "dropna")].map(|(class, member)| (class.into(), [member.into()].into()));
    let installed = Arc::new(Installed { members: members.into(), ..Installed::default() });
    let with_libraries = |source| ranking(Facts::read_with(source, installed.clone()), "it").swap_remove(0);
    assert_eq!(["it.reshape(2)", "it.dropna()", "range(it)"].map(with_libraries), ["Array", "Frame", "Int"]);
    assert_eq!(best("it.reshape(2)", "it"), "Object");
}

#[test]
fn a_goal_can_require_a_kind_or_rule_one_out() {
    let plan = Plan::new(Facts::read("print(name)").into());
    let place = plan.facts.place("name");
    let kind_for = |goal| ValueSpec::new(&plan.with(&[(place, goal)]), vec![place]).kind();
    let class = |name: &str| Operand::Library(name.to_owned());
    assert_eq!(kind_for(Goal::InstanceOf(class("collections.abc.Mapping"))), Kind::Dict);
    assert_eq!(kind_for(Goal::NotInstanceOf(class("str"))), Kind::List);
}

#[test]
fn a_value_has_the_origin_of_its_source() {
    let origin = |source: &str| {
        let plan = Plan { with_names: true, ..Plan::new(Facts::read(source).into()) };
        let context = values::build(&plan, &Default::default()).context;
        context.items().next_back().unwrap().1.values().last().unwrap().origin()
    };
    assert_eq!(["it + 1", "it.weekday()"].map(origin), [Origin::Inferred; 2]);
    assert_eq!(["it()", "it.save()", "with it: pass", "await it"].map(origin), [Origin::StandIn; 4]);
}
