//! A session goes on after an exception, and so does the program that is made of it.
//!
//! What raised is put under `contextlib.suppress`. That is plain Python, so it holds wherever the program is run.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Snippet;
use super::scan::{Begins, COMPOUND, Edit, Line, Scan, Statement, first_word};

/// What was refused with one of these never ran.
const SYNTAX_ERRORS: [&str; 3] = ["SyntaxError", "IndentationError", "TabError"];

/// The classes that any code can name.
const BUILT_IN: &str = "ArithmeticError AssertionError AttributeError EOFError FileExistsError FileNotFoundError \
    ImportError IndexError IsADirectoryError KeyError LookupError ModuleNotFoundError NameError NotImplementedError \
    OSError OverflowError PermissionError RecursionError RuntimeError StopIteration SystemExit TimeoutError TypeError \
    UnboundLocalError UnicodeDecodeError UnicodeEncodeError ValueError ZeroDivisionError";

/// An exception that a transcript or a notebook shows, with the lines that raised it.
pub struct ShownError {
    pub lines: Range<u32>,
    pub class: String,
}

impl Snippet {
    /// `errors` are in order. One that nothing follows is left to end the run.
    pub(super) fn going_on_after(self, errors: &[ShownError]) -> Self {
        if errors.is_empty() {
            return self;
        }
        let scan = Scan::new(&self.source);
        let (lines, statements) = (Vec::from_iter(scan.lines()), scan.statements());
        let outermost = statements.iter().filter(|it| it.margin.is_empty());
        let classes = BTreeSet::from_iter(outermost.filter_map(|it| it.code.strip_prefix("class ")).map(first_word));
        let index_of = |line: u32| statements.partition_point(|it| it.line < line);
        let (mut edits, mut opening) = (Vec::<Edit>::new(), self.opening.clone());
        let (mut refused, mut passed, mut done) = (Vec::new(), Vec::new(), 0);
        for error in errors.iter().filter(|it| it.class != "KeyboardInterrupt") {
            let (start, end) = (index_of(error.lines.start), index_of(error.lines.end));
            let until_its_end = |first: u32| lines.iter().take(error.lines.end as usize - 1).skip(first as usize - 1);
            let header = format!("with __import__('contextlib').suppress({}):", class_to_name(&error.class, &classes));
            match &statements[start..end] {
                _ if SYNTAX_ERRORS.contains(&error.class.as_str()) => {
                    edits.extend(until_its_end(error.lines.start).map(|line| before(line, "# ")));
                    refused.push(error.lines.start);
                }
                own if end == statements.len() || own.iter().all(|it| it.code.starts_with(['%', '!'])) => {}
                [only] if is_simple(only) => {
                    edits.push((only.bytes.start..only.bytes.start, header + " "));
                    passed.push(only.line);
                }
                _ => {
                    // A block's header needs a line to itself, so it takes in the statements back to one that is free.
                    let free = (done..=start).rev().find_map(|index| free_line_above(index, &statements, &lines));
                    match free {
                        Some(line) => edits.push(before(line, &(header + "  "))),
                        None if done == 0 && opening.is_empty() => opening = header + "\n",
                        None => continue,
                    }
                    let body = until_its_end(free.map_or(1, |line| line.number + 1));
                    let body = body.filter(|line| line.begins != Begins::InString && !line.text.is_empty());
                    edits.extend(body.map(|line| before(line, "    ")));
                    passed.push(statements[start].line);
                }
            }
            done = end;
        }
        let snippet = Self { source: scan.edited(edits), opening, ..self.clone() };
        let snippet = snippet.noting_lines("left out what is shown to be a syntax error, on", &refused);
        snippet.noting_lines("went on after the exception that is shown for", &passed)
    }
}

fn before(line: &Line, text: &str) -> Edit {
    (line.start..line.start, text.to_owned())
}

/// To suppress no more than was shown leaves any other failure in sight, for a prefix to repair.
fn class_to_name<'a>(shown: &'a str, defined: &BTreeSet<&str>) -> &'a str {
    let name = shown.strip_prefix("__main__.").unwrap_or(shown);
    if defined.contains(name) || BUILT_IN.split(' ').any(|it| it == name) { name } else { "Exception" }
}

fn is_simple(statement: &Statement) -> bool {
    !COMPOUND.contains(&statement.keyword()) && !statement.opens_block()
}

/// The blank line or comment just above a statement, if that begins something new at the top level.
fn free_line_above<'s, 'a>(index: usize, statements: &[Statement], lines: &'s [Line<'a>]) -> Option<&'s Line<'a>> {
    let statement = statements.get(index).filter(|it| it.margin.is_empty() && !it.is_clause())?;
    let is_decorated = statements[..index].last().is_some_and(|it| it.code.starts_with('@'));
    let line = lines.get((statement.line as usize).checked_sub(2)?)?;
    (!is_decorated && line.begins == Begins::Afresh && line.code.trim().is_empty()).then_some(line)
}
