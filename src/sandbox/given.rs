//! The user's own data, of which each run gets a copy.

use std::sync::Arc;

/// The places that the sandbox has already, and those under which it has its own files.
const TAKEN: [&str; 4] = ["/sandbox", "/tmp", "/usr", "/usr/share"];
const RESERVED: [&str; 4] = ["/sandbox/snippet.py", "/dev", "/usr/local", "/usr/share/zoneinfo"];

/// Files by their absolute paths in the guest. None is in the way of another, or of what the sandbox has.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GivenFiles(Vec<(String, Arc<[u8]>)>);

impl GivenFiles {
    /// Every run copies them, and a result embeds them.
    pub const MAX_BYTES: usize = 32 << 20;
    pub const NONE: &Self = &Self(Vec::new());

    /// A relative path is from the guest's working folder. An error is the reason, which reads well after the path.
    pub fn add(&mut self, path: &str, bytes: Vec<u8>) -> Result<(), String> {
        let names: Vec<&str> = path.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
        if names.is_empty() || names.contains(&"..") || path.ends_with('/') || path.contains('\0') {
            return Err("it must be the path of a file, without `..`".to_owned());
        }
        let path = format!("{}/{}", if path.starts_with('/') { "" } else { "/sandbox" }, names.join("/"));
        let holds = |outer: &str, inner: &str| format!("{inner}/").starts_with(&format!("{outer}/"));
        if TAKEN.contains(&path.as_str()) || RESERVED.iter().any(|reserved| holds(reserved, &path)) {
            return Err("the sandbox has its own files there".to_owned());
        }
        if self.0.iter().any(|(other, _)| holds(other, &path) || holds(&path, other)) {
            return Err("another file has that place".to_owned());
        }
        if self.0.iter().map(|(_, bytes)| bytes.len()).sum::<usize>() + bytes.len() > Self::MAX_BYTES {
            return Err(format!("the files may have {} MiB between them", Self::MAX_BYTES >> 20));
        }
        self.0.push((path, bytes.into()));
        Ok(())
    }

    /// Each with the path by which code in the working folder would name it.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.absolute().map(|(path, bytes)| (path.strip_prefix("/sandbox/").unwrap_or(path), bytes))
    }

    pub(super) fn absolute(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.0.iter().map(|(path, bytes)| (path.as_str(), &**bytes))
    }
}

#[test]
fn no_file_is_in_the_way_of_another() {
    let mut files = GivenFiles::default();
    for path in ["./data//a.csv", "data/ab", "/etc/hosts", "C:\\a.txt"] {
        assert_eq!(files.add(path, Vec::new()), Ok(()));
    }
    assert_eq!(
        files.iter().map(|(path, _)| path).collect::<Vec<_>>(),
        ["data/a.csv", "data/ab", "/etc/hosts", "C:\\a.txt"]
    );
    for path in
        ["", "/", "../a", "a/", "data", "/sandbox/data/a.csv", "data/ab/c", "snippet.py/a", "/tmp", "/usr/local/a"]
    {
        assert!(files.add(path, Vec::new()).is_err(), "{path}");
    }
}
