//! Diagnostics as the workflow commands that GitHub shows on the lines of a pull request.

use super::diagnostic::{Diagnostic, Level, Region};
use crate::libraries::slashed;
use crate::report::text::{escape, escape_lines};

/// One line for each, whatever its text.
pub fn annotations(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(annotation).collect()
}

fn annotation(Diagnostic { rule, level, file, region, message, .. }: &Diagnostic) -> String {
    let command = match level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "notice",
    };
    let mut properties = vec![("title", format!("partex {}", rule.id))];
    // The log shows the message alone.
    let mut place = String::new();
    if let Some(file) = file {
        let file = if file.is_absolute() { file.display().to_string() } else { slashed(file) };
        place = format!("{}{}: ", escape(&file), region.map(|it| format!(":{}", it.line)).unwrap_or_default());
        properties.push(("file", file));
        properties.extend(region.iter().flat_map(position).map(|(name, number)| (name, number.to_string())));
    }
    let properties = Vec::from_iter(properties.iter().map(|(name, value)| format!("{name}={}", property(value))));
    format!("::{command} {}::{}\n", properties.join(","), data(&(place + message)))
}

fn position(&Region { line, end_line, columns }: &Region) -> Vec<(&'static str, u32)> {
    let mut position = vec![("line", line), ("endLine", end_line)];
    // GitHub refuses columns across lines.
    if let Some((column, end)) = columns.filter(|_| line == end_line) {
        position.extend([("col", column), ("endColumn", end)]);
    }
    position
}

fn data(text: &str) -> String {
    escape_lines(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
