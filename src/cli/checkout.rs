//! Where the working folder is in its repository. This needs no git, which a container in CI may lack.

use std::env;
use std::path::{Component, Path, PathBuf};

use super::error::CommandError;

pub struct Checkout {
    here: PathBuf,
    /// There is none outside a repository.
    root: Option<PathBuf>,
}

impl Checkout {
    pub fn around_here() -> Result<Self, CommandError> {
        let here = env::current_dir().and_then(|it| it.canonicalize());
        let here = here.map_err(|error| CommandError::io("find the working folder", &error))?;
        // In a worktree or a submodule it is a file.
        let root = here.ancestors().find(|it| it.join(".git").exists()).map(Path::to_owned);
        Ok(Self { here, root })
    }

    /// The working folder and those above it, as far as the root: the empty path, `..`, `../..` and so on.
    pub fn folders_upwards(&self) -> impl Iterator<Item = PathBuf> {
        let inside = self.here.ancestors().take_while(|it| self.root.as_ref().is_none_or(|root| it.starts_with(root)));
        (0..inside.count()).map(|depth| std::iter::repeat_n(Component::ParentDir, depth).collect())
    }

    /// The same path from the root, or from the working folder if there is none. One that leads outside is absolute.
    pub fn rooted(&self, path: &Path) -> PathBuf {
        // A file of another revision may not be there to resolve.
        let path = path.canonicalize().unwrap_or_else(|_| without_dots(&self.here.join(path)));
        path.strip_prefix(self.root.as_ref().unwrap_or(&self.here)).unwrap_or(&path).to_owned()
    }
}

fn without_dots(absolute: &Path) -> PathBuf {
    let mut path = PathBuf::new();
    for part in absolute.components() {
        if part == Component::ParentDir { _ = path.pop() } else { path.push(part) }
    }
    path
}
