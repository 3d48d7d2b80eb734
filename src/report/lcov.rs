//! Coverage in the format of LCOV's tracefiles.

use super::text::escape;
use crate::schema::Report;

/// One record. The count of a line is the number of prefixes that cover it.
pub fn lcov(report: &Report) -> String {
    let count = |line| report.prefixes.iter().filter(|prefix| prefix.covered.binary_search(line).is_ok()).count();
    let lines: String = report.statements.iter().map(|line| format!("DA:{line},{}\n", count(line))).collect();
    let hit = report.statements.iter().filter(|line| count(line) > 0).count();
    // An id such as `shop.py::Cart.total` names a part of a file.
    let file = escape(report.id.split("::").next().unwrap_or_default());
    format!("TN:\nSF:{file}\n{lines}LF:{}\nLH:{hit}\nend_of_record\n", report.statements.len())
}
