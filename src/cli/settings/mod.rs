//! `[tool.partex]` in `pyproject.toml`.
//!
//! A setting becomes the flag of its name, unless the command line has that. So it has the flag's own parser, and no
//! command knows where a value came from.

mod file;
mod keys;

use std::ffi::OsString;

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command, Parser};

use super::error::CommandError;
use file::SettingsFile;

// Only a command that has these reads the settings. `inspect` and `mcp` must not: their code is somebody else's.
#[derive(clap::Args)]
#[command(next_help_heading = "Settings")]
pub struct SettingsFlags {
    /// Ignore [tool.partex] in pyproject.toml
    #[arg(long)]
    no_settings: bool,
}

pub enum ParseError {
    /// Also `--help` and `--version`.
    Usage(clap::Error),
    Settings(CommandError),
}

/// Like [`Parser::try_parse_from`], with the settings if the command has the [`SettingsFlags`].
pub fn parse<T: Parser>(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Result<T, ParseError> {
    let mut arguments = Vec::from_iter(arguments.into_iter().map(Into::into));
    let all = T::command();
    let matches = all.clone().try_get_matches_from(&arguments).map_err(ParseError::Usage)?;
    // The flags go straight after the command's name, where no `--` can come before them.
    let (mut command, mut matches, mut start) = (&all, &matches, 1);
    while let Some((name, inner)) = matches.subcommand()
        && let Some(subcommand) = command.find_subcommand(name)
    {
        (command, matches, start) = (subcommand, inner, start + 1);
    }
    if matches!(matches.try_get_one("no_settings"), Ok(Some(&false))) {
        let start = start.min(arguments.len());
        arguments.splice(start..start, flags_for(command, matches).map_err(ParseError::Settings)?);
    }
    T::try_parse_from(arguments).map_err(ParseError::Usage)
}

/// The settings that this command takes, and that were not overridden.
fn flags_for(command: &Command, matches: &ArgMatches) -> Result<Vec<OsString>, CommandError> {
    let Some(file) = SettingsFile::nearest()? else { return Ok(Vec::new()) };
    let is_given = |flag: &&Arg| matches.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine);
    let given = Vec::from_iter(command.get_arguments().filter(is_given));
    let is_overridden = |flag| given.iter().any(|it| *it == flag || command.get_arg_conflicts_with(it).contains(&flag));
    let mut flags = Vec::new();
    for entry in &file.entries {
        // A mistake is told to whoever makes it, whichever command they try it with.
        let fault = |cause| file.fault(entry, cause);
        let setting = keys::Setting::read(&entry.key, &entry.value).map_err(fault)?;
        if command.get_arguments().any(|flag| flag.get_long() == Some(&entry.key) && !is_overridden(flag)) {
            flags.extend(setting.flags(&file.folder).map_err(fault)?);
        }
    }
    Ok(flags)
}
