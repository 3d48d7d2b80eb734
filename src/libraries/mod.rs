//! Where real libraries come from: the science runtime, wheels, installed packages, and the user's project.
//! A package under inspection is read here too.
//!
//! This module reads and stores files, and never runs what is in them.

mod archive;
mod data_files;
mod fallbacks;
mod finder;
mod layout;
mod package;
mod project;
pub mod science;
mod site;
mod store;
mod tarball;
pub mod validators;
mod wheel;
mod wheelhouse;

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::Path;

use sha2::{Digest, Sha256};

pub use data_files::named_by as data_named_by;
pub use finder::Finder;
pub use layout::{LAYOUTS, is_package, slashed};
pub use package::{Package, SourceFile, Trigger};
pub use project::Sources;
pub use site::site_packages;
pub use wheel::Unpacked;
pub use wheelhouse::{Index, Selection};

use crate::model::llama::digest;
use crate::python;

/// The module that a file is, by its path from a folder on `sys.path`. A native one counts, though it will not load.
fn module_of(path: &str) -> Option<String> {
    let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = match file.rsplit_once('.')? {
        (stem, "py") => stem,
        (_, "so" | "pyd") => python::top_level(file),
        _ => return None,
    };
    let names: Vec<&str> = folder.split_terminator('/').chain(Some(stem).filter(|stem| *stem != "__init__")).collect();
    (!names.is_empty() && names.iter().all(|name| python::is_identifier(name))).then(|| names.join("."))
}

/// Whether one of `modules` is this one or a package of it. A namespace package belongs to nobody, so it is not enough.
fn provides(modules: &BTreeSet<String>, module: &str) -> bool {
    python::lineage(module).any(|name| modules.contains(name))
}

fn sha256(path: &Path) -> io::Result<String> {
    digest::compute(&File::open(path)?)
}

fn sha256_of_files(files: &[(String, Vec<u8>)]) -> String {
    let mut hasher = Sha256::new();
    for (path, bytes) in files {
        hasher.update(format!("{path}\0{}\0", bytes.len()));
        hasher.update(bytes);
    }
    format!("{:x}", hasher.finalize())
}

#[test]
fn paths_name_modules() {
    let paths = ["six.py", "bs4/__init__.py", "a/b/c.py", "yaml/_yaml.cpython-313.so", "a-1.dist-info/x.py", "a/b.txt"];
    assert_eq!(paths.map(|path| module_of(path).unwrap_or_default()), ["six", "bs4", "a.b.c", "yaml._yaml", "", ""]);
}
