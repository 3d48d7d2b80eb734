//! The command line that a program describes to `argparse` or `click`.

use super::ids::{CommandId, EntryPointId, IdVec, PlaceId};
use crate::python::Literal;

#[derive(Clone, Default)]
pub struct CommandLine {
    pub commands: IdVec<CommandId, Command>,
    /// The commands that are set to parse `sys.argv`, each with the driver call through which that happens.
    pub parsed: Vec<(CommandId, Option<EntryPointId>)>,
}

/// A program, or one of its subcommands.
#[derive(Clone, Default)]
pub struct Command {
    pub name: String,
    /// The line that makes it. With its name, that tells it apart however often the line is read.
    pub line: u32,
    pub parent: Option<CommandId>,
    pub options: Vec<CommandOption>,
    /// Where the name of the chosen subcommand goes, if it has any.
    pub subcommand: Option<PlaceId>,
}

#[derive(Clone, PartialEq)]
pub struct CommandOption {
    /// `--size`. A positional argument has none.
    pub flag: Option<String>,
    /// What the program finds after parsing.
    pub place: PlaceId,
    pub arity: Arity,
    pub is_required: bool,
    /// What it finds if the option is left out, where that is a constant.
    pub default: Option<Literal>,
    pub choices: Vec<Literal>,
    pub exclusive: Option<ExclusiveGroup>,
}

/// How an option is written.
#[derive(Clone, PartialEq)]
pub enum Arity {
    /// `--quiet`, which stores this.
    Switch(Literal),
    /// `-v -v`
    Count,
    /// `--size 3`
    One,
    /// `--sizes 3 5`, with so many values if that is fixed.
    Several(Option<usize>),
    /// `--size 3 --size 5`
    Repeated,
}

/// Options of which only one may be given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExclusiveGroup {
    pub line: u32,
    pub is_required: bool,
}

impl CommandLine {
    pub fn subcommands(&self, parent: CommandId) -> impl Iterator<Item = CommandId> {
        self.commands.ids().filter(move |&id| self.commands[id].parent == Some(parent))
    }

    /// A command, then the one that it is a subcommand of, and so on.
    pub fn lineage(&self, id: CommandId) -> impl Iterator<Item = CommandId> {
        std::iter::successors(Some(id), |&id| self.commands[id].parent)
    }
}
