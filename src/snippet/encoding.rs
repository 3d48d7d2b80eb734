//! Bytes to text: by a byte order mark, then a coding line, then as UTF-8, and last as Windows-1252.

use std::sync::LazyLock;

use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use regex::bytes::Regex;

use super::{Snippet, Unusable};

/// PEP 263: a comment on the first line, or on the second after a line with no code.
static CODING_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\A(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n|\r|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)")
        .expect("valid")
});

/// Python's names for encodings that the web knows by others.
const ALIASES: [(&str, &str); 8] = [
    ("utf-8-sig", "utf-8"),
    ("utf-8-unix", "utf-8"),
    ("cp932", "shift_jis"),
    ("cp936", "gbk"),
    ("cp949", "euc-kr"),
    ("cp950", "big5"),
    ("cp874", "windows-874"),
    ("mac-roman", "macintosh"),
];

pub fn decode(bytes: &[u8]) -> Result<Snippet, Unusable> {
    let noted = |text: String, name: &str| Snippet::verbatim(text).noting(format!("decoded from {name}"));
    if let Some(encoding) = wide(bytes) {
        return Ok(noted(strictly(bytes, encoding)?, "UTF-16"));
    }
    if is_binary(bytes) {
        return Err(Unusable::Binary);
    }
    let label =
        CODING_LINE.captures(bytes).map(|found| String::from_utf8_lossy(&found[1]).to_lowercase().replace('_', "-"));
    let marked = bytes.starts_with("\u{feff}".as_bytes());
    match label.filter(|_| !bytes.is_ascii()) {
        // To the web this is Windows-1252, and to Python it is not.
        Some(label) if ["latin-1", "latin1", "iso-8859-1"].contains(&label.as_str()) => {
            Ok(noted(bytes.iter().copied().map(char::from).collect(), "Latin-1"))
        }
        Some(label) => match named(&label).ok_or(Unusable::UnknownEncoding(label))? {
            encoding if encoding == UTF_8 => strictly(bytes, UTF_8).map(Snippet::verbatim),
            encoding => Ok(noted(strictly(bytes, encoding)?, encoding.name())),
        },
        None => match strictly(bytes, UTF_8) {
            // Text that has good UTF-8 in it as well is damaged, and Windows-1252 would garble the good part.
            Err(_) if !marked && bytes.utf8_chunks().all(|chunk| chunk.valid().is_ascii()) => {
                Ok(noted(strictly(bytes, WINDOWS_1252)?, "Windows-1252"))
            }
            text => text.map(Snippet::verbatim),
        },
    }
}

/// For text that is not Python, such as JSON that a shell has saved in its own encoding.
pub fn decoded(bytes: &[u8]) -> Result<String, Unusable> {
    let text = strictly(bytes, wide(bytes).unwrap_or(UTF_8))?;
    Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
}

/// Without a byte order mark, and with `\n` for every line break. CPython does the same, inside strings too.
pub fn normalised(mut text: Snippet) -> Result<Snippet, Unusable> {
    if text.source.contains('\0') {
        return Err(Unusable::Binary);
    }
    if text.source.starts_with('\u{feff}') {
        text.source.remove(0);
        text = text.noting("removed a byte order mark");
    }
    Ok(text.changed(with_lf(&text.source), "changed line endings to LF").unwrap_or(text))
}

pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.contains(&0) && wide(bytes).is_none()
}

pub fn with_lf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// UTF-16, known by its mark or by the zeros that go with the ASCII at its start.
fn wide(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        [0xff, 0xfe, 0, 0, ..] => None,
        [0xff, 0xfe, ..] | [9..=126, 0, 9..=126, 0, ..] => Some(UTF_16LE),
        [0xfe, 0xff, ..] | [0, 9..=126, 0, 9..=126, ..] => Some(UTF_16BE),
        _ => None,
    }
}

fn named(label: &str) -> Option<&'static Encoding> {
    let label = ALIASES.iter().find(|(alias, _)| *alias == label).map_or(label, |(_, name)| name);
    let found = [label, &label.replace('-', "")].into_iter().find_map(|it| Encoding::for_label(it.as_bytes()));
    // The line could be read as ASCII, so the file is not UTF-16 whatever it says.
    found.filter(|encoding| encoding.is_ascii_compatible())
}

fn strictly(bytes: &[u8], encoding: &'static Encoding) -> Result<String, Unusable> {
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let mut text = String::with_capacity(3 * bytes.len() + 16);
    match decoder.decode_to_string_without_replacement(bytes, &mut text, true) {
        (DecoderResult::InputEmpty, _) => Ok(text),
        _ => {
            Err(Unusable::BadBytes { encoding: encoding.name(), line: with_lf(&text).matches('\n').count() as u32 + 1 })
        }
    }
}
