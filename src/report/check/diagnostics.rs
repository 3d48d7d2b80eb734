//! The crashes, for CI.

use crate::engine::CheckedFile;
use crate::report::ci::{self, Diagnostic, Level, Region, Role, Rule};
use crate::schema::{Check, Finding};

const CRASH: Rule = Rule::new("crash", Role::Finding, "A call that the code invites raises an exception by accident");
const DOUBTFUL: Rule =
    Rule::new("doubtful-crash", Role::Finding, "A call raises an exception, for which the code may not be to blame");

pub fn diagnostics(check: &Check, files: &[CheckedFile]) -> Vec<Diagnostic> {
    let crashes = files.iter().flat_map(|file| file.findings.iter().map(|it| crash(it, &file.source)));
    let remarks = ci::remarks(super::notes(check), check.cost.stopped_by);
    crashes.chain(check.errors.iter().map(Diagnostic::not_checked)).chain(remarks).collect()
}

fn crash(finding: &Finding, source: &str) -> Diagnostic {
    let &Finding { line, column, end_line, end_column, .. } = finding;
    let Finding { id, file, type_name, message, call, reason, stand_ins, .. } = finding;
    let (rule, level, label) =
        if finding.doubtful { (DOUBTFUL, Level::Warning, "doubt") } else { (CRASH, Level::Error, "why") };
    let exception = if message.is_empty() { type_name.clone() } else { format!("{type_name}: {message}") };
    let stand_ins = (!stand_ins.is_empty()).then(|| format!("stand-ins: {}", stand_ins.join(", ")));
    let lines = [exception, format!("call: {call}"), format!("{label}: {reason}")].into_iter().chain(stand_ins);
    // The call and the message may change with the seed.
    let code = source.lines().nth(line.saturating_sub(1) as usize).unwrap_or_default().trim();
    Diagnostic::new(rule, level, lines)
        .at(file, Some(Region { line, end_line, columns: Some((column, end_column)) }))
        .known_by(&[ci::name_in(id), type_name, code])
}
