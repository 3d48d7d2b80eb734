//! Facts about a snippet, read from its text: what it needs, what it does with that, and what guards its lines.
//!
//! Nothing here does I/O or runs Python, and all of it is advice: a wrong fact costs a run, never a wrong result.

pub mod calendar;
mod command_line;
pub mod declarations;
mod declared;
mod documented;
mod found;
mod guard_texts;
mod guess;
mod ids;
mod imports;
pub mod library;
mod loops;
mod merge;
mod options;
mod outline;
mod places;
mod reads;
mod signature;
mod symbol;
#[cfg(test)]
mod tests;
pub mod third_party;
mod walk;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::rc::Rc;
use std::sync::Arc;

pub use command_line::{Arity, Command, CommandLine, CommandOption, ExclusiveGroup};
pub use documented::Docstring;
pub use guard_texts::GuardTexts;
pub use ids::{CommandId, EntryPointId, PlaceId};
pub use imports::{Imports, lost_imports};
pub use loops::{Loop, Prospect};
pub use options::AnalysisOptions;
pub use outline::Outline;
pub use places::{HOME, Operand, Places, Root, Step, Use};
pub use signature::{WrittenParameter, written_parameters};
pub use symbol::{Collection, Collections, Relation, Symbol};

use crate::python::{Installed, Span, Tree};
use crate::types::Type;
use declarations::Declarations;
use ids::IdVec;

#[derive(Clone, Default)]
pub struct Facts {
    pub places: Places,
    pub collections: Collections,
    pub guards: Vec<Guard>,
    pub handlers: Vec<Handler>,
    /// Blocks that must raise, as under `pytest.raises`.
    pub expectations: Vec<Handler>,
    /// Blocks under `contextlib.suppress`. What each catches is not kept.
    pub suppressions: Vec<Handler>,
    pub entry_points: IdVec<EntryPointId, EntryPoint>,
    pub sites: Vec<Site>,
    pub command_line: CommandLine,
    /// Missing things for which the standard library has the real one, by its dotted name.
    pub links: Vec<(Root, String)>,
    /// Submodules that the snippet reaches through their package alone: `urllib.request`.
    pub submodules: BTreeSet<String>,
    /// The most dots in a relative import.
    pub package_depth: usize,
    /// Global or dotted names that are taken for places although a real thing goes by that name.
    pub distrusted: BTreeSet<String>,
    pub options: Rc<AnalysisOptions>,
    pub declarations: Rc<Declarations>,
    /// The libraries that were taken to be real, and the routes into them that the snippet takes.
    pub installed: Arc<Installed>,
    pub routes: BTreeSet<String>,
    /// The real classes in which an attribute of one of the snippet's own was looked for.
    pub bases: BTreeSet<String>,
    /// What it took to find all this. An expression counts each time that a call leads to it.
    pub expressions_read: usize,
}

/// A condition that decides what runs. A line has one for each time that it was read: from each caller, and for a
/// loop, again after its body.
#[derive(Clone, Debug)]
pub struct Guard {
    pub kind: GuardKind,
    pub span: Span,
    pub line: u32,
    pub condition: Symbol,
    /// The driver call through which it was reached.
    pub entry_point: Option<EntryPointId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GuardKind {
    /// `if`, `elif`, `for`
    Branch,
    While,
    Case,
    /// `assert`, or one of unittest's helpers.
    Assertion,
    /// That the command line names the subcommand which a function handles. It spans that function.
    Command,
}

/// An `except` clause.
#[derive(Clone, Debug)]
pub struct Handler {
    pub line: u32,
    /// What it catches. Empty for a bare `except`.
    pub exceptions: Vec<Symbol>,
    /// The line of its `try`, and the block under that.
    pub try_line: u32,
    pub guarded: Span,
    pub entry_point: Option<EntryPointId>,
}

/// A call that a driver can make, to reach what the snippet only defines.
#[derive(Clone, Debug)]
pub struct EntryPoint {
    /// The call on whose result this one is made.
    pub on: Option<EntryPointId>,
    /// `f` or `Class.method`; after `on`, `.method` or nothing.
    pub path: String,
    pub parameters: Vec<EntryPointParameter>,
    pub style: CallStyle,
    /// The definition that it runs.
    pub lines: RangeInclusive<u32>,
    /// For a constructor: the attributes that methods read and nothing sets.
    pub extras: Option<PlaceId>,
    /// Whether the [`AnalysisOptions`] let a driver make this call for its own sake.
    pub is_offered: bool,
    /// Whether its first argument stands in for `self`, as in `Cart.total(Stub())`.
    pub takes_stand_in_self: bool,
    /// Whether it is made only to change an instance, on which the next call is made too.
    pub is_preparation: bool,
    found: OnceCell<found::Found>,
}

impl EntryPoint {
    /// Whether it goes without an instance that a constructor made.
    pub fn skips_constructor(&self) -> bool {
        self.takes_stand_in_self || self.style == CallStyle::Allocate
    }
}

#[derive(Clone, Debug)]
pub struct EntryPointParameter {
    pub place: PlaceId,
    pub name: String,
    pub kind: ParameterKind,
    pub optional: bool,
    pub defaults_to_none: bool,
    /// What the docstring says, which binds nothing.
    pub documented: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    Positional,
    Keyword,
    /// `*args`
    Sequence,
    /// `**kwargs`
    Mapping,
}

impl ParameterKind {
    /// Whether it is `*args` or `**kwargs`.
    pub fn collects(self) -> bool {
        matches!(self, Self::Sequence | Self::Mapping)
    }
}

/// What it takes to make a definition's body run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallStyle {
    /// `f()`
    Call,
    /// `list(f())`
    Iterate,
    /// `asyncio.run(f())`
    Await,
    /// `async for _ in f()`
    IterateAsync,
    /// `with f()`
    Enter,
    /// `instance.name`
    Get,
    /// `instance.name = value`
    Set,
    /// `del instance.name`
    Delete,
    /// `Class.__new__(Class)`: an instance that no `__init__` has seen.
    Allocate,
}

/// An expression and what it stands for: the way from a failure's position to the places behind it.
#[derive(Clone, Debug)]
pub struct Site {
    pub span: Span,
    pub symbol: Symbol,
    /// A bare name that was taken for an import or a builtin, and might be a variable.
    pub guessed: Option<String>,
    pub entry_point: Option<EntryPointId>,
}

impl Facts {
    /// Reads a snippet that has only the standard library.
    pub fn read(source: &str) -> Self {
        Self::read_with(source, Arc::default())
    }

    pub fn read_with(source: &str, installed: Arc<Installed>) -> Self {
        Self::read_with_options(source, installed, Rc::default())
    }

    pub fn read_with_options(source: &str, installed: Arc<Installed>, options: Rc<AnalysisOptions>) -> Self {
        let declarations = Rc::new(Declarations::new(source, &installed, &options));
        Self { options, declarations, installed, ..Self::default() }.reading(source)
    }

    /// A call, then the call on whose result it is made, and so on outwards.
    pub fn call_chain(&self, call: EntryPointId) -> impl Iterator<Item = EntryPointId> {
        std::iter::successors(Some(call), |&call| self.entry_points.get(call)?.on)
    }

    /// Whether real arrays can be had, and the snippet uses a library that takes them.
    pub fn has_tables(&self) -> bool {
        self.installed.members.contains_key(third_party::ARRAY)
    }

    /// Whether the snippet uses a real library that fits models to data.
    pub fn fits_models(&self) -> bool {
        third_party::THIRD_PARTY.learning_libraries.iter().any(|library| self.installed.modules.contains(library))
    }

    /// The globals that the snippet reads and never binds.
    pub fn unresolved_names(&self) -> impl Iterator<Item = &str> {
        let roots = self.places.roots().map(|(_, root)| root).chain(self.links.iter().map(|(root, _)| root));
        roots.filter_map(|root| if let Root::Name(name) = root { Some(name.as_str()) } else { None })
    }

    /// Splits a dotted name after the longest real module in it. A builtin has an empty module.
    pub fn split_module<'a>(&self, name: &'a str) -> (&'a str, &'a str) {
        self.installed.split(name).unwrap_or_else(|| library::split_module(name))
    }

    /// Reads again with one more name distrusted. Places keep their ids.
    pub fn distrusting(&self, source: &str, name: &str) -> Self {
        let mut distrusted = self.distrusted.clone();
        distrusted.insert(name.to_owned());
        Self {
            places: self.places.clone(),
            distrusted,
            installed: self.installed.clone(),
            options: Rc::clone(&self.options),
            declarations: Rc::clone(&self.declarations),
            ..Self::default()
        }
        .reading(source)
    }

    fn reading(self, source: &str) -> Self {
        let mut facts = walk::read(&Tree::parse(source), self);
        let options = Rc::clone(&facts.options);
        if let Some(focus) = &options.focus {
            facts.entry_points.iter_mut().for_each(|it| it.is_offered = focus.range(it.lines.clone()).next().is_some());
        }
        if let Some(other) = &options.other_version {
            facts.merge(&Self::read_with(other, facts.installed.clone()));
        }
        facts
    }
}
