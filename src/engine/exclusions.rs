//! The paths that a project wants left alone.

use std::path::{self, Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// Patterns as in a `.gitignore`. By default there are none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Exclusions {
    /// The real path of the folder that the patterns are relative to.
    root: PathBuf,
    patterns: Vec<String>,
    matcher: Option<Gitignore>,
    /// Whether a file that is named is passed over too, if it would be in a folder. A hook names all that are staged.
    pub is_forced: bool,
}

impl Exclusions {
    pub fn new(root: &Path, patterns: &[String]) -> Result<Self, ignore::Error> {
        let mut builder = GitignoreBuilder::new(".");
        patterns.iter().try_for_each(|pattern| builder.add_line(None, pattern).map(drop))?;
        let matcher = (!patterns.is_empty()).then(|| builder.build()).transpose()?;
        Ok(Self { root: real(root), patterns: patterns.to_vec(), matcher, is_forced: false })
    }

    /// As in git, nothing can be taken back out of a folder that is excluded. The path need not exist.
    pub fn has(&self, path: &Path) -> bool {
        let Some(matcher) = &self.matcher else { return false };
        // A link to a file is known by its own name.
        let path = match path.parent().zip(path.file_name()) {
            Some((folder, name)) if !path.is_dir() => real(folder).join(name),
            _ => real(path),
        };
        let Ok(inside) = path.strip_prefix(&self.root) else { return false };
        let mut lineage = inside.ancestors().take_while(|it| it.file_name().is_some());
        lineage.any(|it| matcher.matched(it, it != inside || path.is_dir()).is_ignore())
    }
}

impl PartialEq for Exclusions {
    fn eq(&self, other: &Self) -> bool {
        (&self.root, &self.patterns, self.is_forced) == (&other.root, &other.patterns, other.is_forced)
    }
}

fn real(path: &Path) -> PathBuf {
    // The folder of a bare name is the empty path, which neither function takes.
    let path = Path::new(".").join(path);
    path.canonicalize().or_else(|_| path::absolute(&path)).unwrap_or(path)
}
