//! `partex model`

use indicatif::{DecimalBytes, ProgressBar};

use super::error::CommandError;
use super::{Status, console, progress};
use crate::model::language;
use crate::model::store::{self, Progress, Source, Store};
use crate::report;

#[derive(clap::Subcommand)]
pub enum Model {
    /// Download a model, and use it from now on
    Pull {
        /// A name from `partex model list`, or OWNER/REPOSITORY/FILE.gguf on Hugging Face [default: the recommended one]
        name: Option<String>,
    },
    /// Show the models that can be pulled, and those that were
    List,
}

impl Model {
    pub(super) fn execute(self) -> Result<Status, CommandError> {
        let store = Store::open()?;
        match self {
            Self::Pull { name } => pull(&store, name.as_deref().unwrap_or(&store::entries()[0].name))?,
            Self::List => list(&store)?,
        }
        Ok(Status::Done)
    }
}

impl From<store::Error> for CommandError {
    fn from(error: store::Error) -> Self {
        Self::Other(error.to_string())
    }
}

/// Prints the model's path, so that a script can pass it on.
fn pull(store: &Store, name: &str) -> Result<(), CommandError> {
    let source = Source::named(name)?;
    let mut bar = ProgressBar::hidden();
    let pulled = store.pull(&source, &mut |step| match step {
        Progress::Started { present, size } => {
            let earlier =
                if present > 0 { format!(", resuming after {}", DecimalBytes(present)) } else { String::new() };
            console::tell(&format!("Downloading {source} ({}){earlier}\n", DecimalBytes(size)));
            bar = progress::download(present, size);
        }
        Progress::Reached(position) => bar.set_position(position),
        Progress::Waiting { reason, wait } => {
            let note = format!("Waiting {} s to try again: {}\n", wait.as_secs(), report::escape(&reason));
            bar.suspend(|| console::tell(&note));
        }
        Progress::Checking => {
            bar.finish_and_clear();
            console::tell("Checking its SHA-256\n");
        }
    });
    bar.finish_and_clear();
    pulled?;
    console::tell(&if cfg!(feature = "llama") {
        format!("{} is now the default model; --policy rules runs without it\n", source.name())
    } else {
        format!("note: {}\n", language::Error::NotBuiltIn)
    });
    console::show(&format!("{}\n", store.path(&source).display()))
}

fn list(store: &Store) -> Result<(), CommandError> {
    // The list is what one needs in order to mend a lost default.
    let default = store.default().inspect_err(|error| console::tell(&format!("note: {error}\n"))).unwrap_or_default();
    let sources = store.sources();
    let width = sources.iter().map(|source| source.name().len()).max().unwrap_or_default();
    let row = |name: &str, size: &str, status: &str, about: &str| {
        format!("{name:width$}  {size:>9}  {status:10}  {about}").trim_end().to_owned() + "\n"
    };
    let mut table = row("NAME", "SIZE", "STATUS", "");
    for source in sources {
        let (entry, on_disk) = (source.entry(), store.path(&source).metadata().ok().map(|file| file.len()));
        let size = on_disk.or(entry.map(|entry| entry.megabytes * 1_000_000)).unwrap_or_default();
        let status = match on_disk {
            None => "not pulled",
            Some(_) if default.as_ref() == Some(&source) => "default",
            Some(_) => "pulled",
        };
        table += &row(&source.name(), &DecimalBytes(size).to_string(), status, entry.map_or("", |entry| &entry.about));
    }
    console::show(&table)
}
