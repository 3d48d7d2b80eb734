//! How projects lay out their folders on the host.

use std::path::Path;

use crate::python;

/// The folders that hold a project's packages when its root does not. The guest has them on `sys.path`.
pub const LAYOUTS: [&str; 2] = ["src/", "lib/"];

/// The files that mark the root of a project.
const MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];

/// The folders that a Python file may be a module of, the better first: the root that a manifest marks, and the file's
/// outermost package. A loose script has neither. `file` is canonical.
pub fn folders_around(file: &Path) -> Vec<&Path> {
    let Some(folder) = file.parent().filter(|_| file.extension().is_some_and(|it| it == "py")) else {
        return Vec::new();
    };
    // A folder without an `__init__.py` is a package too, if it is directly inside one.
    let is_inside = |it: &&Path| is_package(it) || (is_named(it) && it.parent().is_some_and(is_package));
    let package = folder.ancestors().take_while(is_inside).last();
    let base = package.and_then(Path::parent).unwrap_or(folder);
    // Under `src`, even the outermost may be a namespace package.
    let is_layout = |it: &&Path| LAYOUTS.iter().any(|layout| it.ends_with(layout));
    let above = base.ancestors().take_while(|it| is_named(it)).find(is_layout).and_then(Path::parent);
    let root = [Some(base), above].into_iter().flatten().find(|it| is_root(it));
    root.into_iter().chain(package).collect()
}

pub fn is_package(folder: &Path) -> bool {
    is_named(folder) && folder.join("__init__.py").is_file()
}

fn is_named(folder: &Path) -> bool {
    folder.file_name().and_then(|name| name.to_str()).is_some_and(python::is_identifier)
}

fn is_root(folder: &Path) -> bool {
    MANIFESTS.iter().any(|manifest| folder.join(manifest).is_file())
}

/// A relative path as the guest writes it.
pub fn slashed(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}
