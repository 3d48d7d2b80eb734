//! What a test can assert of a run: those of its results that will be the same on another machine and day.

use crate::python::{self, Literal, Node, Tree};
use crate::report::phrases;
use crate::schema::{OutcomeKind, Prefix, Reason, Report};

/// Functions and attributes that depend on the clock, chance, the machine or the order of threads and of sets.
const UNSTEADY_CALLS: &str = "time time_ns now utcnow today localtime gmtime ctime asctime perf_counter monotonic \
    process_time timeit default_timer uuid1 uuid4 urandom token_hex token_bytes token_urlsafe SystemRandom id hash \
    getpid getuser gethostname node uname getsizeof mkdtemp mkstemp listdir scandir iterdir walk glob stat cpu_count \
    set frozenset Thread Process as_completed imap_unordered";
const UNSTEADY_ATTRIBUTES: &str = "maxsize version version_info executable errno secrets";

/// Signs that a text holds an address, the guest's folder or one of WASI's error numbers.
const LOCAL_TEXTS: [&str; 4] = [" at 0x", "/sandbox", "/tmp/", "[Errno "];

const MAX_OUTPUT_BYTES: usize = 10_000;

/// The lines of a test's body, or why the run cannot be repeated natively.
pub fn of(report: &Report, prefix: &Prefix) -> Result<Vec<String>, String> {
    if let Some(hazard) = prefix.thread_hazards.first() {
        return Err(phrases::thread_hazard(hazard));
    }
    let outcome = &prefix.outcome;
    let is_unsupported =
        report.uncovered.iter().any(|it| it.reason == Reason::Unsupported && Some(it.line) == outcome.line);
    let ending = match (outcome.kind, outcome.type_name.as_deref()) {
        (OutcomeKind::Finished, _) => "finished".to_owned(),
        (OutcomeKind::Exited, _) => format!("exited with {}", outcome.status.unwrap_or(0)),
        (OutcomeKind::Raised, Some(name)) if !is_unsupported && !matches!(name, "MemoryError" | "Deadlock") => {
            format!("raised {name}")
        }
        _ => return Err(format!("the sandbox stopped this run: it {}", outcome.phrase())),
    };
    let mut lines = vec![format!("assert seen.outcome == {}", Literal::Str(ending))];
    if let Some(cause) = [&report.source, &prefix.prefix, &prefix.driver].into_iter().find_map(|code| unsteady(code)) {
        lines.push(format!("# Its output and values are not asserted, because it uses {cause}."));
        return Ok(lines);
    }
    let is_portable = |text: &str| !LOCAL_TEXTS.iter().any(|sign| text.contains(sign));
    lines.push(match prefix.stdout.as_str() {
        output if output.len() > MAX_OUTPUT_BYTES => "# Its output is too long to assert.".to_owned(),
        output if !is_portable(output) => "# Its output is not asserted, because it depends on the machine.".to_owned(),
        output => format!("assert seen.stdout == {}", Literal::from(output)),
    });
    let constant = |text: &String| Tree::parse(text).expression().and_then(plain).filter(|_| is_portable(text));
    for returns in prefix.values.iter().filter(|values| values.name == "return") {
        let values: Option<Vec<_>> = returns.values.iter().map(constant).collect();
        let line = returns.line as usize + report.opening.lines().count();
        lines.extend(values.map(|values| format!("assert seen.returned[{line}] == [{}]", values.join(", "))));
    }
    for (name, value) in &prefix.variables {
        lines.extend(
            constant(value).map(|value| format!("assert seen.variables[{}] == {value}", Literal::from(&**name))),
        );
    }
    Ok(lines)
}

fn unsteady(code: &str) -> Option<&'static str> {
    let listed = |list: &'static str, name: &str| list.split_whitespace().find(|listed| *listed == name);
    Tree::parse(code).root().descendants().into_iter().find_map(|node| match node.kind() {
        "set" | "set_comprehension" => Some("a set"),
        "attribute" if node.text() == "time.strftime" => Some("the clock"),
        "attribute" => listed(UNSTEADY_ATTRIBUTES, node.text_of("attribute")),
        "call" => listed(UNSTEADY_CALLS, python::last_name(node.text_of("function"))),
        _ => None,
    })
}

/// A description from the guest as Python of our own writing, if it is the whole of a plain value.
fn plain(node: Node) -> Option<String> {
    let inside = || Some(node.children().into_iter().map(plain).collect::<Option<Vec<_>>>()?.join(", "));
    match node.kind() {
        _ if let Some(literal) = Literal::of(node) => Some(literal.to_string()),
        "list" => Some(format!("[{}]", inside()?)),
        "tuple" => Some(format!("({},)", inside()?)),
        "dictionary" => Some(format!("{{{}}}", inside()?)),
        "pair" => Some(format!("{}: {}", plain(node.field("key")?)?, plain(node.field("value")?)?)),
        _ => None,
    }
}

#[test]
fn only_whole_plain_values_are_asserted() {
    let read = |text| Tree::parse(text).expression().and_then(plain);
    assert_eq!(read("{\"a\": [({},), -1.5]}").as_deref(), Some("{'a': [({},), -1.5]}"));
    for text in ["[1, ...]", "'cut sho...", "<Stub object>", "{'a': exit()}", "f'{exit()}'", "1; exit()"] {
        assert_eq!(read(text), None, "{text}");
    }
}
