//! The text of the real libraries, for reading what they declare.

use std::sync::Arc;

use crate::libraries::{Sources, Unpacked};
use crate::python::{SourceFile, SourceFiles};

pub struct LibrarySources {
    pub project: Option<Arc<Sources>>,
    pub wheels: Vec<Arc<Unpacked>>,
}

impl SourceFiles for LibrarySources {
    fn module(&self, name: &str) -> Option<SourceFile> {
        let own = self.project.as_ref().and_then(|project| project.source_of(name));
        own.or_else(|| self.wheels.iter().find_map(|wheel| source_in(wheel, name)))
    }

    fn project_modules(&self) -> Vec<&str> {
        self.project.iter().flat_map(|project| project.module_names()).collect()
    }
}

fn source_in(wheel: &Unpacked, module: &str) -> Option<SourceFile> {
    let stem = wheel.modules.get(module)?.replace('.', "/");
    [(format!("{stem}/__init__.py"), true), (format!("{stem}.py"), false)].into_iter().find_map(|(path, is_package)| {
        let (_, blob) = wheel.files.iter().find(|(own, _)| own == path.as_bytes())?;
        Some(SourceFile { text: String::from_utf8_lossy(blob.bytes().ok()?).into_owned(), is_package })
    })
}
