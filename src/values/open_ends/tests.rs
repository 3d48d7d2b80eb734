use std::collections::BTreeSet;

use super::*;
use crate::context::{Context, Origin};

fn ends_of(source: &str) -> OpenEnds {
    OpenEnds::new(Facts::read(source).into())
}

#[test]
fn paths_end_where_builtin_values_would_do() {
    let ends = ends_of("for row in db.load():\n    print(row.name.title(), row.tags['a'])\n");
    assert_eq!(ends.outermost().map(|it| &it.path).collect::<Vec<_>>(), ["db.load()[0].name", "db.load()[0].tags"]);

    let supply = |context: Context, it: &OpenEnd| {
        context.edited(&it.supplied(&context, &Literal::Int(7).into()), Origin::Suggested).unwrap()
    };
    let context = ends.outermost().fold(Context::default(), supply);
    assert!(context.prefix().ends_with("\ndb = Stub(load=lambda *_, **__: [Stub(name=7, tags=7)])\n"), "{context:?}");
}

#[test]
fn the_lines_of_a_value_are_those_that_it_flows_into() {
    let ends = ends_of("a, b = pair.split(':')\nprint(other)\nn = int(b)\nprint(n + 1, pair)\n");
    let lines = ends.lines(ends.outermost().next().unwrap());
    assert_eq!(lines, [(1, Contact::Direct), (3, Contact::Derived), (4, Contact::Direct)].into());
}

#[test]
fn a_context_fills_names_elements_files_and_arguments() {
    let source =
        "def area(width, height):\n    return width * height\nfor row in rows:\n    print(row.name, open('a').read())";
    let prefix = "rows = [Stub(name='a'), Stub(name='b')]\nspare = 1\nif new:\n    Path('a').write_text('x')";
    let filled = ends_of(source).filled_in(&Context::of(prefix, "area(2, height=3)"), &BTreeSet::new());
    let found: Vec<String> = filled.iter().map(|it| format!("{} = {}", it.end.path, it.value)).collect();
    assert_eq!(
        found,
        ["rows[0].name = 'a'", "rows[1].name = 'b'", "open('a').read() = 'x'", "width = 2", "height = 3"]
    );
}
