//! The prompts: Jinja templates, bundled or from a folder of the user's.

use std::fs;
use std::path::Path;

use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::Error;

macro_rules! bundled {
    ($($name:literal),*) => {
        [$((concat!($name, ".jinja"), include_str!(concat!("templates/", $name, ".jinja")))),*]
    };
}

const BUNDLED: [(&str, &str); 10] = bundled![
    "alternatives",
    "call",
    "environment",
    "evolution",
    "observation",
    "refinement",
    "result",
    "task",
    "text",
    "value"
];

/// A folder may have this too, though nothing uses it: an import is looked up, and not asked for.
const UNUSED: &str = "import.jinja";

#[derive(Debug)]
pub struct Templates {
    environment: Environment<'static>,
    /// Of those that replace bundled ones, if any do.
    pub sha256: Option<String>,
}

impl Default for Templates {
    fn default() -> Self {
        let mut environment = Environment::new();
        environment.set_trim_blocks(true);
        environment.set_lstrip_blocks(true);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        // A misspelt variable would otherwise leave a hole in every prompt, unnoticed.
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        for (name, source) in BUNDLED {
            environment.add_template(name, source).expect("the bundled templates are valid");
        }
        Self { environment, sha256: None }
    }
}

impl Templates {
    /// The bundled templates, less those that the folder has its own of.
    pub fn overridden_from(folder: &Path) -> Result<Self, Error> {
        let unreadable = |path: &Path, source| Error::UnreadableTemplate { path: path.to_owned(), source };
        let known = || BUNDLED.map(|(name, _)| name).join(", ");
        let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<std::path::PathBuf> = entries.map_err(|source| unreadable(folder, source))?;
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "jinja"));
        paths.sort();
        if paths.is_empty() {
            return Err(Error::NoTemplates { path: folder.to_owned(), known: known() });
        }
        let (mut templates, mut hash) = (Self::default(), Sha256::new());
        for path in paths {
            let mut names = BUNDLED.into_iter().map(|(name, _)| name).chain([UNUSED]);
            let Some(name) = names.find(|name| path.ends_with(name)) else {
                return Err(Error::UnknownTemplate { path, known: known() });
            };
            let source = fs::read_to_string(&path).map_err(|source| unreadable(&path, source))?;
            hash.update(format!("{name}\0{source}\0"));
            templates.environment.add_template_owned(name, source)?;
        }
        Ok(Self { sha256: Some(format!("{:x}", hash.finalize())), ..templates })
    }

    pub(super) fn render(&self, name: &str, variables: &Value) -> Result<String, Error> {
        Ok(self.environment.get_template(&format!("{name}.jinja"))?.render(variables)?)
    }
}
