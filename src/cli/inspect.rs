//! `partex inspect`

use std::io;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::error::CommandError;
use super::flags::BudgetFlags;
use super::format::{self, FormatFlags};
use super::output::check_apart;
use super::{Status, console, exports, progress, supervising};
use crate::engine::{self, Error, Options, Runtime};
use crate::schema::{Concern, Inspection, When};
use crate::{libraries, report};

const EXAMPLES: &str = "\
Examples:
  partex inspect demo-1.0-py3-none-any.whl             what a wheel would do
  partex inspect demo-1.0.tar.gz --html demo.html      the same for an sdist, with a page
  partex inspect demo/ --when install,startup,import --fail-on process,network,sensitive
                                                       a gate on what it does unasked";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = hiding(["project", "runtime"]))]
#[command(mut_arg("format", format::without_markdown))]
pub struct Inspect {
    /// A wheel, an sdist, a zip file or a folder
    package: PathBuf,

    #[command(flatten)]
    format: FormatFlags,

    /// Also write a page that needs no other file and makes no request
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// End with status 1 if an effect of one of these kinds is seen
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    fail_on: Vec<Concern>,

    /// Look only at these stages [default: all]
    #[arg(long, value_name = "STAGE", value_delimiter = ',')]
    when: Vec<When>,

    /// Files to work on at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,

    #[command(flatten)]
    budget: BudgetFlags,
}

/// These come with the shared flags, and have no meaning here.
fn hiding(names: [&'static str; 2]) -> impl FnMut(clap::Arg) -> clap::Arg {
    move |flag| if names.contains(&flag.get_id().as_str()) { flag.hide(true) } else { flag }
}

impl Inspect {
    pub(super) fn execute(self) -> Result<Status, CommandError> {
        let options = Options { stages: self.when.clone(), ..self.budget.options()? };
        if options.project.is_some() || options.runtime == Runtime::Science {
            let advice = "the package is the project, and runs on the core runtime; --wheels supplies its dependencies";
            return Err(CommandError::Other(format!("inspect takes no --project or --runtime: {advice}")));
        }
        self.html.iter().try_for_each(|page| check_apart(page, std::slice::from_ref(&self.package)))?;
        let id = self.package.display().to_string();
        let inspection = self.inspection(&id, options).map_err(|error| CommandError::Snippet(id, error));
        let inspection = self.format.with_failure(inspection)?;
        let diagnostics = || report::inspection_diagnostics(&inspection, self.folder().as_deref(), &self.fail_on);
        self.format.show(&inspection, diagnostics, || report::inspection(&inspection, console::width(io::stdout())))?;
        self.html.iter().try_for_each(|page| exports::write(page, &report::html::inspection(&inspection)))?;
        let failures = self.failures(&inspection);
        failures.iter().for_each(|failure| console::tell(&report::error(failure)));
        Ok(if failures.is_empty() { Status::Done } else { Status::CheckFailed })
    }

    /// The package is read first, so that a bad one does not wait for a first start.
    fn inspection(&self, id: &str, options: Options) -> Result<Inspection, Error> {
        let package = engine::open_package(&self.package)?;
        let partex = progress::open_sandbox()?;
        let options = supervising::supervised(options, self.budget.max_time(), supervising::jobs(self.jobs));
        let bar = progress::searching(&options);
        let inspection = partex.inspect_package(id, &package, &options);
        bar.finish_and_clear();
        inspection
    }

    /// What the paths in the report are relative to, unless they are inside an archive.
    fn folder(&self) -> Option<PathBuf> {
        if !self.package.is_dir() {
            let is_source = self.package.extension().is_some_and(|it| it == "py" || it == "pth");
            return self.package.parent().filter(|_| is_source).map(Path::to_owned);
        }
        let folder = self.package.canonicalize().ok()?;
        Some(folder.parent().filter(|_| libraries::is_package(&folder)).unwrap_or(&folder).to_owned())
    }

    fn failures(&self, inspection: &Inspection) -> Vec<String> {
        let seen = self.fail_on.iter().filter_map(|&concern| {
            let (first, kind) = (inspection.about(concern).next()?, concern.to_possible_value()?);
            let place = format!("{}, at {}:{}", first.when.phrase(), first.file, first.effect.line);
            Some(format!("--fail-on {}: it has such an effect {place}", kind.get_name()))
        });
        // A gate must not pass what it had no time to look at.
        let is_cut_short = !self.fail_on.is_empty() && inspection.cost.stopped_by.is_some_and(|it| it.is_untimely());
        seen.chain(is_cut_short.then(|| "--fail-on: the inspection ended before it was done".to_owned())).collect()
    }
}
