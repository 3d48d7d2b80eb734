//! Wheels made for the tests.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::common::Workspace;

/// `release` is such as `tool-1.0`, and `headers` go into its metadata. A text that starts with `-> ` makes a link.
pub fn wheel(release: &str, headers: &str, files: &[(&str, &str)]) -> Vec<u8> {
    let (name, version) = release.split_once('-').unwrap();
    let metadata = (format!("{release}.dist-info/METADATA"), format!("Name: {name}\nVersion: {version}\n{headers}"));
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, text) in files.iter().copied().chain([(&*metadata.0, &*metadata.1)]) {
        match text.strip_prefix("-> ") {
            Some(target) => zip.add_symlink(path, target, SimpleFileOptions::default()).unwrap(),
            None => {
                zip.start_file(path, SimpleFileOptions::default()).unwrap();
                zip.write_all(text.as_bytes()).unwrap();
            }
        }
    }
    zip.finish().unwrap().into_inner()
}

impl Workspace {
    pub fn with_wheel(self, release: &str, headers: &str, files: &[(&str, &str)]) -> Self {
        self.with(&format!("wheels/{release}-py3-none-any.whl"), wheel(release, headers, files))
    }
}
