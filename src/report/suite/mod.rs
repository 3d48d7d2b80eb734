//! A module's tests as a file for pytest, and what the user is told of them.

mod assertions;
mod case;
mod header;
mod imports;
mod names;
mod slots;
mod view;

pub(super) use case::undone_afterwards;
pub use header::is_as_written;
pub(super) use header::signed;
pub use view::{closing, view};

use crate::context::{Context, Item, Value};
use crate::suite::Suite;
use case::Case;
use imports::Imports;
use slots::Role;

/// A table with more columns than this is harder to read than the tests that it stands for.
const MAX_COLUMNS: usize = 4;

pub fn file(suite: &Suite, module: &str) -> String {
    let mut imports = Imports::new(module, &suite.facts.declarations);
    let (mut names, mut functions) = (names::Names::default(), String::new());
    for tests in suite
        .tests
        .chunk_by(|a, b| a.callee.function.line() == b.callee.function.line() && a.callee.class == b.callee.class)
    {
        let cases = Case::for_each(tests, module, &suite.facts.declarations);
        let groups = like_cases(&cases);
        for (group, name) in groups.iter().zip(names.for_groups(&tests[0].callee, &groups)) {
            functions += &format!("\n\n{}", function(&name, group, &mut imports));
        }
    }
    header::signed(&format!("\"\"\"What {module} does today.\"\"\"\n\n{}{functions}", imports.at_the_top()))
}

/// Those that differ in a few values alone go together.
fn like_cases<'c>(cases: &'c [Case]) -> Vec<Vec<&'c Case<'c>>> {
    let mut groups: Vec<Vec<&Case>> = Vec::new();
    for case in cases {
        let has_room = |group: &&mut Vec<&Case>| {
            group[0].shape == case.shape && columns(&[&group[..], &[case]].concat()).len() <= MAX_COLUMNS
        };
        match groups.iter_mut().find(has_room) {
            Some(group) if group.iter().any(|known| known.body == case.body) => {}
            Some(group) => group.push(case),
            None => groups.push(vec![case]),
        }
    }
    groups
}

/// The slots in which they are not all alike. What is expected comes last.
fn columns(group: &[&Case]) -> Vec<usize> {
    let [first, others @ ..] = group else { return Vec::new() };
    let differs = |at: &usize| others.iter().any(|it| it.slots[*at].text != first.slots[*at].text);
    let mut columns: Vec<usize> = (0..first.slots.len()).filter(differs).collect();
    columns.sort_by_key(|&at| first.slots[at].role == Role::Expected);
    columns
}

fn function(name: &str, group: &[&Case], imports: &mut Imports) -> String {
    let (first, columns) = (group[0], columns(group));
    let parameters = names::for_columns(group, &columns);
    let variables = columns.iter().zip(&parameters).map(|(&at, name)| (&first.slots[at].value, Value::variable(name)));
    let body = first.finished(&variables.collect::<Vec<_>>());
    let row = |case: &&Case| cells(columns.iter().map(|&at| case.slots[at].value.clone()).collect());
    let table =
        [cells(parameters.iter().map(|it| it.as_str().into()).collect()), Value::list(group.iter().map(row).collect())];
    let mark = (!columns.is_empty()).then(|| Item::Call(Value::dotted("pytest.mark.parametrize").call(table)));
    let decorator = Context::new(Vec::new(), mark.into_iter().collect());
    let signature = [&parameters[..], &first.fixtures()].concat();
    let own_imports = imports.supply(&decorator, &body, &signature, group);
    let body: String = own_imports.lines().chain(body.driver().lines()).map(|line| format!("    {line}\n")).collect();
    let at = if columns.is_empty() { "" } else { "@" };
    format!("{at}{}def {name}({}):\n{body}", decorator.driver(), signature.join(", "))
}

/// A table of one column has no tuples.
fn cells(values: Vec<Value>) -> Value {
    <[Value; 1]>::try_from(values).map_or_else(Value::tuple, |[only]| only)
}
