//! Reads JSON Lines of `{"id", "code"}`.

use std::io::{self, BufRead, Read};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::sources::Record;
use crate::snippet::{self, Snippet, Unusable};

/// Room for the largest snippet with every byte escaped as `\u0001`, and for other keys.
const MAX_LINE_BYTES: usize = 8 * snippet::MAX_BYTES;

const BOM: &[u8] = "\u{feff}".as_bytes();

/// The records of one input. One that has no id is named after its place, as in `data.jsonl:7`.
pub struct Lines<R> {
    name: String,
    /// Gone once it has ended or failed.
    input: Option<R>,
    number: u64,
}

// The keys are read apart, so that a record with bad code is still reported under its own id.
#[derive(Deserialize)]
struct Id {
    id: Value,
}

#[derive(Deserialize)]
struct Code {
    code: String,
}

impl<R: BufRead> Lines<R> {
    pub fn new(name: String, input: R) -> Self {
        Self { name, input: Some(input), number: 0 }
    }
}

impl<R: BufRead> Iterator for Lines<R> {
    type Item = Record;

    fn next(&mut self) -> Option<Record> {
        loop {
            self.number += 1;
            let place = format!("{}:{}", self.name, self.number);
            let mut input = self.input.take()?;
            let line = match read_line(&mut input) {
                Ok(line) if line.is_empty() => return None,
                Ok(line) => line,
                Err(error) => return Some(Record { id: place, snippet: Err(error.into()) }),
            };
            self.input = Some(input);
            if line.len() > MAX_LINE_BYTES {
                return Some(Record { id: place, snippet: Err(Unusable::TooLarge) });
            }
            match line.strip_prefix(BOM).unwrap_or(&line).trim_ascii() {
                [] => {}
                line => return Some(parse(line, place)),
            }
        }
    }
}

/// Of a line that is too long, keeps only enough to tell so.
fn read_line(input: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    input.take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line)?;
    if line.len() > MAX_LINE_BYTES && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(line)
}

fn parse(line: &[u8], place: String) -> Record {
    let id = match object(line) {
        Ok(Id { id: Value::String(id) }) => id,
        Ok(Id { id: Value::Number(id) }) => id.to_string(),
        _ => place,
    };
    Record { id, snippet: object(line).and_then(|Code { code }| Snippet::decode(code.as_bytes())) }
}

fn object<T: DeserializeOwned>(line: &[u8]) -> Result<T, Unusable> {
    // serde would also fill a struct from an array.
    if !line.starts_with(b"{") {
        return Err(Unusable::BadRecord("it is not a JSON object".to_owned()));
    }
    // Its "line 1" is not the line of the file.
    serde_json::from_slice(line)
        .map_err(|error| Unusable::BadRecord(error.to_string().replace("line 1 column", "column")))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each record as its id and its source, or the kind of its error.
    fn read(input: &[u8]) -> Vec<String> {
        let describe = |Record { id, snippet }| match snippet {
            Ok(snippet) => format!("{id} {}", snippet.source),
            Err(error) => format!("{id} <{}>", error.kind()),
        };
        Lines::new("in".to_owned(), input).map(describe).collect()
    }

    #[test]
    fn ids_blank_lines_and_other_keys() {
        let input =
            "\u{feff}{\"id\": \"a\", \"code\": \"x\", \"n\": 1}\r\n\n{\"id\": 7, \"code\": \"y\"}\n{\"code\": \"z\"}";
        assert_eq!(read(input.as_bytes()), ["a x", "7 y", "in:4 z"]);
    }

    #[test]
    fn a_bad_record_keeps_its_id_if_it_has_one() {
        let input = [r#"{"id": "a"}"#, r#"{"id": "b", "code": "\ud800"}"#, r#"["x"]"#, r#"{"id": "#].join("\n");
        assert_eq!(read(input.as_bytes()), ["a", "b", "in:3", "in:4"].map(|id| format!("{id} <bad_record>")));
    }

    #[test]
    fn an_overlong_line_costs_only_itself() {
        for length in [MAX_LINE_BYTES, MAX_LINE_BYTES + 10] {
            let input = "x".repeat(length) + "\n{\"code\": \"y\"}\n";
            assert_eq!(read(input.as_bytes()), ["in:1 <too_large>", "in:2 y"]);
        }
    }
}
