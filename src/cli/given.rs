//! `--given` and `--file`

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::error::CommandError;
use crate::engine::Options;
use crate::sandbox::GivenFiles;

#[derive(clap::Args)]
#[command(next_help_heading = "What you supply")]
pub struct GivenFlags {
    /// Python that fixes values which the search must keep, such as 'limit = 0'; may be repeated
    #[arg(long, value_name = "CODE")]
    given: Vec<String>,

    /// Copy a file into the sandbox, by default under its own name; may be repeated
    #[arg(long = "file", value_name = "HOST_FILE[:GUEST_PATH]")]
    files: Vec<String>,
}

impl GivenFlags {
    pub fn add_to(&self, options: Options) -> Result<Options, CommandError> {
        let mut files = GivenFiles::default();
        for (host, guest) in self.files.iter().map(|argument| split(argument)) {
            let mut bytes = Vec::new();
            let read =
                File::open(host).and_then(|it| it.take(GivenFiles::MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
            read.map_err(|error| CommandError::io(&format!("read {}", host.display()), &error))?;
            let refusal = |cause| CommandError::Other(format!("cannot copy {} to {guest:?}: {cause}", host.display()));
            files.add(guest, bytes).map_err(refusal)?;
        }
        Ok(Options { given: self.given.join("\n"), files, ..options })
    }

    pub fn host_files(&self) -> impl Iterator<Item = PathBuf> {
        self.files.iter().map(|argument| split(argument).0.to_owned())
    }
}

/// Either side may have a colon of its own, as `C:\data.csv` does, so the host's file is the longest that exists.
fn split(argument: &str) -> (&Path, &str) {
    let (whole, at) = (Path::new(argument), |(at, _)| (Path::new(&argument[..at]), &argument[at + 1..]));
    let alone = (whole, whole.file_name().and_then(|name| name.to_str()).unwrap_or_default());
    let readings = || std::iter::once(alone).chain(argument.rmatch_indices(':').map(at));
    readings().find(|(host, _)| host.exists()).or_else(|| readings().last()).unwrap_or(alone)
}
