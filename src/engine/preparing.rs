//! From a snippet as it was read to one that CPython accepts.

use std::collections::BTreeSet;

use super::Error;
use crate::sandbox::{Program, Purpose, Sandbox};
use crate::snippet::{Complaint, Extent, Snippet};
use crate::trace::Invalid;

/// The snippet with the repairs that it needs, and its program compiled.
pub fn prepare(sandbox: &Sandbox, snippet: &Snippet, extent: Extent) -> Result<(Snippet, Program), Error> {
    prepare_for(Purpose::Coverage, sandbox, snippet, extent)
}

pub fn prepare_for(
    purpose: Purpose,
    sandbox: &Sandbox,
    snippet: &Snippet,
    extent: Extent,
) -> Result<(Snippet, Program), Error> {
    let mut repaired = snippet.clone();
    let verdict = repaired.settle(extent, |text| sandbox.compile_for(purpose, text).map(|it| it.map_err(complaint)));
    match verdict.map_err(Error::internal)? {
        Ok(program) => Ok((repaired, program)),
        Err(complaint) => Err(Error::syntax(complaint, snippet)),
    }
}

pub fn complaint(Invalid { message, line, column }: Invalid) -> Complaint {
    Complaint { message, line, column }
}

/// The lines of the program whose coverage is wanted.
pub fn wanted(snippet: &Snippet, program: &Program) -> BTreeSet<u32> {
    program.statements.iter().copied().filter(|&line| snippet.counts(line)).collect()
}

pub fn check_given(sandbox: &Sandbox, code: &str) -> Result<(), Error> {
    if code.is_empty() {
        return Ok(());
    }
    let verdict = sandbox.compile(code).map_err(Error::internal)?.map(drop);
    verdict.map_err(|invalid| Error::bad_arguments(format!("the given code is not valid Python: {}", invalid.message)))
}
