//! The first lines of a test file, by which partex knows one that it may replace.

use xxhash_rust::xxh3::Xxh3;

use crate::schema::TEST_FILE_MARK;

/// What follows the mark.
const OPENING: &str = " \
from runs in its sandbox. These tests run OUTSIDE it, so read them first.
# partex replaces this file only for as long as nobody has edited it. Checksum: ";

pub fn signed(text: &str) -> String {
    format!("{TEST_FILE_MARK}{OPENING}{}\n{text}", checksum(text.lines()))
}

/// Whether partex wrote this, and nothing has changed since but the line endings.
pub fn is_as_written(file: &str) -> bool {
    let lines = || file.lines();
    let header = format!("{TEST_FILE_MARK}{OPENING}{}", checksum(lines().skip(2)));
    lines().take(2).eq(header.lines())
}

fn checksum<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let mut hasher = Xxh3::new();
    lines.flat_map(|line| [line, "\n"]).for_each(|text| hasher.update(text.as_bytes()));
    format!("{:08x}", hasher.digest() >> 32)
}

#[test]
fn only_an_unedited_file_is_as_written() {
    let file = signed("def test_a():\n    assert a() == 1\n");
    assert!(is_as_written(&file) && is_as_written(&file.replace('\n', "\r\n")));
    assert!(![&file.replace("== 1", "== 2"), &format!("{file}# mine\n"), ""].into_iter().any(is_as_written));
}
