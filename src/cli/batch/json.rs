//! Reads records of `{"id", "code"}`: JSON Lines, or one JSON array.

use std::io::{self, BufRead, Cursor, Read};
use std::iter;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::record::{Record, Records};
use crate::cli::lines::{self, MAX_LINE_BYTES, ShortLines};
use crate::snippet::{self, SnippetReader, Unusable};

/// A record has room for the largest snippet with every byte escaped as `\u0001`, and for other keys.
const RECORD_SLACK: usize = 8;

const BOM: &[u8] = "\u{feff}".as_bytes();

// The keys are read apart, so that a record with bad code is still reported under its own id.
#[derive(Deserialize)]
struct Id {
    id: Value,
}

#[derive(Deserialize)]
struct Code {
    code: String,
}

/// The records of one input. One that has no id is named after its line or its place in the array: `data.jsonl:7`.
pub fn records<'a>(name: String, input: impl BufRead + 'a, reader: SnippetReader) -> Records<'a> {
    let limit = RECORD_SLACK * reader.max_bytes();
    let (mut input, blank_lines, is_array) = match opened(input) {
        Ok(opened) => opened,
        Err(cause) => return Box::new(iter::once(Record { id: name, snippet: Err(cause) })),
    };
    let mut has_failed = false;
    let texts = iter::from_fn(move || {
        let next = if is_array { element } else { line };
        let text = (!has_failed).then(|| next(&mut input, limit))?.transpose()?;
        has_failed = text.is_err();
        Some(text)
    });
    let numbered = texts.zip(if is_array { 1 } else { blank_lines + 1 }..);
    Box::new(numbered.filter_map(move |(text, number)| {
        let id = format!("{name}:{number}");
        match text {
            Err(error) => Some(Record { id, snippet: Err(error.into()) }),
            Ok(text) if text.len() > limit => Some(Record { id, snippet: Err(reader.too_large()) }),
            Ok(text) => match text.strip_prefix(BOM).unwrap_or(&text).trim_ascii() {
                [] => None,
                text => Some(parse(text, id, reader)),
            },
        }
    }))
}

/// The input as UTF-8 from its first record on, the number of lines before that, and whether it is an array.
fn opened<'a>(mut input: impl BufRead + 'a) -> Result<(Box<dyn BufRead + 'a>, usize, bool), Unusable> {
    let mut input: Box<dyn BufRead> = match input.fill_buf()? {
        // UTF-16, as PowerShell writes.
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
            let mut bytes = Vec::new();
            ShortLines::new(input).read_to_end(&mut bytes)?;
            Box::new(Cursor::new(snippet::decoded(&bytes)?))
        }
        _ => Box::new(input),
    };
    if input.fill_buf()?.starts_with(BOM) {
        input.consume(BOM.len());
    }
    let (mut lines, mut length) = (0, 0);
    while let Some(blank) = input.fill_buf()?.first().copied().filter(u8::is_ascii_whitespace) {
        (lines, length) = if blank == b'\n' { (lines + 1, 0) } else { (lines, length + 1) };
        if length > MAX_LINE_BYTES {
            return Err(lines::endless().into());
        }
        input.consume(1);
    }
    let is_array = input.fill_buf()?.starts_with(b"[");
    input.consume(is_array.into());
    Ok((input, lines, is_array))
}

/// Of a line that is too long, keeps only enough to tell so.
fn line(input: &mut dyn BufRead, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    input.take(limit as u64 + 1).read_until(b'\n', &mut line)?;
    let has_more = line.len() > limit && !line.ends_with(b"\n");
    if has_more && input.take(MAX_LINE_BYTES as u64).skip_until(b'\n')? == MAX_LINE_BYTES {
        return Err(lines::endless());
    }
    Ok(Some(line).filter(|line| !line.is_empty()))
}

/// The same for the text up to the array's next comma, or its end. Each is parsed alone, so that one bad record costs
/// only itself and an array of any size can be read.
fn element(input: &mut dyn BufRead, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let (mut text, mut depth, mut in_string, mut is_escaped) = (Vec::new(), 0_usize, false, false);
    for (byte, length) in input.bytes().zip(0..) {
        let byte = if length < MAX_LINE_BYTES { byte? } else { return Err(lines::endless()) };
        match byte {
            _ if std::mem::take(&mut is_escaped) => {}
            b'"' => in_string = !in_string,
            _ if in_string => is_escaped = byte == b'\\',
            b',' | b']' if depth == 0 => return Ok(Some(text)),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        text.extend((text.len() <= limit).then_some(byte));
    }
    Ok(Some(text).filter(|text| !text.is_empty()))
}

fn parse(line: &[u8], place: String, reader: SnippetReader) -> Record {
    let id = match object(line) {
        Ok(Id { id: Value::String(id) }) => id,
        Ok(Id { id: Value::Number(id) }) => id.to_string(),
        _ => place,
    };
    Record { id, snippet: object(line).and_then(|Code { code }| reader.text(&code)) }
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
        records("in".to_owned(), input, SnippetReader::default()).map(describe).collect()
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
    fn an_array_is_read_one_element_at_a_time() {
        let input = "\u{feff}\n[{\"id\": \"a\", \"code\": \"x[\\\"],\\\"]\"},\n 5, {\"code\": \"y\", \"n\": [1, 2]}]\n";
        let expected = ["a x[\"],\"]", "in:2 <bad_record>", "in:3 y"];
        assert_eq!(read(input.as_bytes()), expected);
        assert_eq!(read(&input.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), expected);
        assert_eq!(read(br#"[{"code": "x"}, {"code": "y"#), ["in:1 x", "in:2 <bad_record>"]);
    }

    #[test]
    fn an_overlong_line_costs_only_itself() {
        for length in [8 << 20, (8 << 20) + 10] {
            let input = "x".repeat(length) + "\n{\"code\": \"y\"}\n";
            assert_eq!(read(input.as_bytes()), ["in:1 <too_large>", "in:2 y"]);
        }
    }
}
