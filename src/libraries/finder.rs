//! Finds the project around a file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fmt, io};

use super::{Sources, layout};

/// Reads each project once, however many of its files are asked about. Its clones share what has been read.
#[derive(Clone, Default)]
pub struct Finder(Arc<Mutex<HashMap<PathBuf, Arc<Sources>>>>);

/// It is no part of what a search is asked, so options that differ only in this are equal.
impl PartialEq for Finder {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Finder {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Finder").finish_non_exhaustive()
    }
}

impl Finder {
    /// The project that a Python file is a module of. A loose script has none.
    pub fn around(&self, file: &Path) -> io::Result<Option<Arc<Sources>>> {
        let (file, mut failure) = (file.canonicalize()?, None);
        // A root is no use if it is too large, or if its `.gitignore` names the file. The package alone may still be.
        for folder in layout::folders_around(&file) {
            match self.read(folder) {
                Ok(sources) if sources.module_at(&file).is_some() => return Ok(Some(sources)),
                other => failure = other.err(),
            }
        }
        failure.map_or(Ok(None), Err)
    }

    /// The same, with its folder for the project of a loose script.
    pub fn around_or_beside(&self, file: &Path) -> io::Result<Arc<Sources>> {
        let beside = || self.read(file.canonicalize()?.parent().unwrap_or(file));
        self.around(file)?.map_or_else(beside, Ok)
    }

    fn read(&self, folder: &Path) -> io::Result<Arc<Sources>> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.contains_key(folder) {
            known.insert(folder.to_owned(), Sources::read(folder)?.into());
        }
        Ok(Arc::clone(&known[folder]))
    }
}

#[test]
fn a_file_is_a_module_of_the_project_around_it() {
    let host = tempfile::tempdir().unwrap();
    let files = [
        "loose.py",
        "shop/__init__.py",
        "shop/plugins/gift.py",
        "app/pyproject.toml",
        "app/tool.py",
        "app/src/core/__init__.py",
        "app/src/core/money.py",
        "app/src/acme/mail/__init__.py",
    ];
    for path in files.map(|path| host.path().join(path)) {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, "").unwrap();
    }
    let found = |path: &str| {
        let file = host.path().join(path);
        let sources = Finder::default().around(&file).unwrap()?;
        Some(format!("{} in {}", sources.module_at(&file)?, sources.folder.file_name()?.display()))
    };
    assert_eq!(found("loose.py"), None);
    assert_eq!(found("shop/__init__.py").unwrap(), "shop in shop");
    assert_eq!(found("shop/plugins/gift.py").unwrap(), "shop.plugins.gift in shop");
    assert_eq!(found("app/tool.py").unwrap(), "tool in app");
    assert_eq!(found("app/src/core/money.py").unwrap(), "core.money in app");
    assert_eq!(found("app/src/acme/mail/__init__.py").unwrap(), "acme.mail in app");
}
