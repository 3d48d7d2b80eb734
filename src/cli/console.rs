//! The standard streams. Unlike `println!`, nothing here panics when the reader has gone.

use std::io::{self, IsTerminal, Write};

use serde::Serialize;

use super::error::CommandError;
use crate::report;

/// Prints a styled result.
pub fn show(view: &str) -> Result<(), CommandError> {
    write(anstream::stdout().lock(), view.as_bytes())
}

pub fn show_json(record: &impl Serialize) -> Result<(), CommandError> {
    write(io::stdout().lock(), &json_line(record)?)
}

/// Passes on what a program wrote: exactly, unless a terminal would obey it.
pub fn relay(stream: impl Write + IsTerminal, text: &str) -> Result<(), CommandError> {
    if stream.is_terminal() {
        write(stream, report::escape_lines(text).as_bytes())
    } else {
        write(stream, text.as_bytes())
    }
}

/// Prints a styled message to standard error. If that fails, there is nowhere left to say so.
pub fn tell(message: &str) {
    _ = anstream::stderr().write_all(report::without_commands(message).as_bytes());
}

pub fn json_line(record: &impl Serialize) -> Result<Vec<u8>, CommandError> {
    let mut line = Vec::new();
    let encoded = record.serialize(&mut serde_json::Serializer::with_formatter(&mut line, Inert));
    encoded.map_err(|error| CommandError::io("encode the result", &error.into()))?;
    line.push(b'\n');
    Ok(line)
}

/// JSON that is safe to show on a terminal, and is one line by any definition.
struct Inert;

impl serde_json::ser::Formatter for Inert {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, writer: &mut W, mut fragment: &str) -> io::Result<()> {
        while let Some((at, character)) = fragment.char_indices().find(|&(_, it)| report::is_unsafe(it)) {
            write!(writer, "{}\\u{:04x}", &fragment[..at], u32::from(character))?;
            fragment = &fragment[at + character.len_utf8()..];
        }
        writer.write_all(fragment.as_bytes())
    }
}

/// The columns that text for `stream` should fit: `COLUMNS`, or else the terminal's, if it is one.
pub fn width(stream: impl IsTerminal) -> Option<usize> {
    let asked = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok()).filter(|&columns| columns > 0);
    asked.or_else(|| terminal_size::terminal_size().filter(|_| stream.is_terminal()).map(|(width, _)| width.0.into()))
}

/// A reader such as `head` may leave once it has enough. That is no failure, and does not change the status.
fn write(mut stream: impl Write, bytes: &[u8]) -> Result<(), CommandError> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(CommandError::io("write the output", &error)),
        _ => Ok(()),
    }
}
