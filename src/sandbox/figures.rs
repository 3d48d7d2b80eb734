//! Pictures from the guest. A page embeds them, so their type is read from their bytes and not taken on trust.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::schema::Figure;

/// How many are kept from one run.
pub const MOST: usize = 8;

const SIGNATURES: [(&[u8], &str); 4] = [
    (b"\x89PNG\r\n\x1a\n", "image/png"),
    (b"\xff\xd8\xff", "image/jpeg"),
    (b"GIF8", "image/gif"),
    (b"BM", "image/bmp"),
];

pub fn read(name: String, bytes: &[u8]) -> Option<Figure> {
    let is_svg = bytes.starts_with(b"<") && bytes.windows(4).take(1024).any(|tag| tag == b"<svg");
    let signed = SIGNATURES.iter().find(|(signature, _)| bytes.starts_with(signature));
    let media_type = signed.map(|(_, media_type)| *media_type).or(is_svg.then_some("image/svg+xml"))?;
    Some(Figure { name, media_type: media_type.to_owned(), base64: BASE64_STANDARD.encode(bytes) })
}
