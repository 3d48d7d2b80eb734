//! The flags that leave paths out.

use std::path::{Path, PathBuf};

use super::error::CommandError;
use crate::engine::{Exclusions, Options};

#[derive(clap::Args)]
#[command(next_help_heading = "Settings")]
pub struct ExclusionFlags {
    /// Leave out the paths that match, as in a .gitignore; may be repeated
    #[arg(long, value_name = "PATTERN", value_parser = pattern)]
    exclude: Vec<String>,

    /// The folder that the patterns are relative to. Those of the settings have their file's
    #[arg(long, value_name = "DIR", default_value = ".", hide = true)]
    exclude_root: PathBuf,
}

impl ExclusionFlags {
    pub fn add_to(&self, options: Options) -> Result<Options, CommandError> {
        let unusable = |cause| CommandError::Other(format!("cannot use the patterns to exclude: {cause}"));
        Ok(Options { excluded: Exclusions::new(&self.exclude_root, &self.exclude).map_err(unusable)?, ..options })
    }
}

fn pattern(text: &str) -> Result<String, String> {
    // Either would match nothing, and nobody would be told.
    if text.starts_with("./") || text.split('/').any(|name| name == "..") {
        return Err("a pattern has no `./` or `..`; one that starts with `/` matches only at the top".to_owned());
    }
    let pattern = text.to_owned();
    Exclusions::new(Path::new("."), std::slice::from_ref(&pattern)).map_err(|cause| cause.to_string())?;
    Ok(pattern)
}
