//! Access paths: everything that the snippet reaches but does not make, and what it does with each.

use std::collections::HashMap;
use std::ops::Index;

use super::ids::{EntryPointId, IdVec, PlaceId};
use super::library;
use crate::python::{self, Literal};
use crate::types::Type;

/// Paths longer than this come from loops and recursion, and nobody would write a value for them.
const MAX_DEPTH: u8 = 24;

/// The folder that a prefix gives the snippet for the user's home, so as to put no file in the real one.
pub const HOME: &str = "fake_home";

/// A subscript, an operand or an argument, as far as it is known.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Literal(Literal),
    Place(PlaceId),
    /// A name in the standard library, such as `logging.DEBUG`.
    Library(String),
    /// A class that the snippet defines, or a member of one of its enumerations, by name.
    Own(String),
    /// Only the type is known, if that.
    Typed(Type),
}

impl Operand {
    pub const UNKNOWN: Self = Self::Typed(Type::Unknown);

    pub fn ty(&self) -> Type {
        match self {
            Self::Literal(literal) => Type::of(literal),
            Self::Typed(ty) => ty.origin().clone(),
            Self::Library(name) => library::type_of_value(name),
            Self::Place(_) | Self::Own(_) => Type::Unknown,
        }
    }
}

/// Where a path starts: a way in which a prefix or driver can hand something to the snippet.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    /// A global that is read before anything binds it.
    Name(String),
    /// A top-level module that is not installed.
    Module(String),
    /// An attribute of a real module that is missing or reaches outside: `subprocess.run`.
    Patch(String),
    /// The file at a path. Where the path is computed, `line` tells the files apart.
    File {
        path: Operand,
        line: u32,
    },
    Stdin,
    /// The `input` function.
    Input,
    Argv,
    /// The command line as `argparse` or `click` presents it, with an attribute for each option.
    CommandLine,
    Environ,
    /// The folder that `~` stands for.
    Home,
    /// What a function says of the machine: `socket.gethostname`.
    Machine(&'static str),
    /// The present moment, with a step for each function that reads it.
    Clock,
    /// A parameter of a call that the driver can make.
    Argument {
        entry_point: EntryPointId,
        name: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Root(Root),
    /// `x.name`
    Attribute(String),
    /// `getattr(x, name)`
    NamedBy(Operand),
    /// `x(first, ...)`. Each evaluation is a `site` of its own, so that two calls can answer differently.
    Call {
        site: u32,
        first: Operand,
    },
    /// `x[key]`, or one of the values that `x` unpacks to.
    Item(Operand),
    /// `x[from:to]`, with the bounds that are constant.
    Slice(Option<i64>, Option<i64>),
    /// `for item in x`
    Each,
    /// `with x as item`
    Enter,
    /// `await x`
    Await,
    /// `x + other`, named as in its method (`add`), or `other + x` if reflected.
    Operator {
        name: &'static str,
        other: Operand,
        reflected: bool,
    },
    /// The result of passing `x` to a library function: `len(x)`, `json.loads(x)`.
    Through(&'static str),
    /// What a regular expression finds in `x`, with the method that looked: `match`, `findall`.
    Regex {
        pattern: String,
        method: String,
    },
}

/// What is done with a value without going on to another.
#[derive(Clone, Debug, PartialEq)]
pub enum Use {
    /// Assigned to a variable or passed to a parameter, whose name hints at what it is.
    Named(String),
    /// Printed after this text, which may say what it is.
    Labelled(String),
    /// Passed to a library function's parameter of this name: a weaker hint.
    Parameter(&'static str),
    /// Passed to real code that takes only this type.
    Needs(Type),
    /// Compared with, annotated as or later replaced by a value of this type: only a hint.
    Like(Type),
    /// Meets this value, so one like it is believable.
    Example(Literal),
    /// Passed to a library function that takes only some values of the type, with the other constant argument.
    Passed { function: &'static str, with: Option<String> },
    /// `if x`
    Tested,
    /// `x < y`
    Ordered,
    /// `{x: 1}`
    Hashed,
    /// `items[x]`
    Key,
    /// `item in x`
    Searched(Operand),
    /// `x.a = 1`
    AttributeSet,
    /// `x[key] = 1`, `del x[key]`
    ItemSet(Operand),
    /// `a, b = x`
    Unpacked(usize),
    /// `a, *b = x`, which is also unpacked, to as many values as there are targets or more.
    Starred,
    /// `f(**x)`
    Keywords,
    /// `next(x)`
    Advanced,
    /// `async for`, `async with`
    Async,
    /// A call with so many positional arguments (`None` if starred), and perhaps keywords.
    Arguments { positional: Option<usize>, keywords: bool },
    /// A call whose result is thrown away.
    Discarded,
    /// `@x`
    Decorator,
    /// `isinstance(y, x)`, `class A(x)`
    Class,
    /// `class A(x, Protocol)`
    ProtocolBase,
    /// `y: x`
    Annotation,
    /// `except x`
    Caught,
    /// `raise x`
    Raised,
    /// An attribute that an instance has from the start, and that a driver sets only if it is to be another.
    Preset,
    /// Imported under this dotted name.
    Imported(String),
    /// A file that the snippet writes before it reads it.
    Written,
    /// A file opened in binary mode.
    Binary,
    /// `x[2, 5]`, `axis=1`: as an array, it has these axes, and at least so many elements along each.
    Axes(Vec<usize>),
    /// `x.groupby("name")`: as a table, it has this column.
    Column(String),
    /// A table that is read from text with this between its cells.
    Separated(String),
    /// `page.find("a", id="top")`: what was found has this attribute, with this value.
    Filtered(String, String),
}

#[derive(Clone, Debug)]
pub struct Place {
    pub parent: Option<PlaceId>,
    pub step: Step,
    pub children: Vec<PlaceId>,
    pub uses: Vec<Use>,
    /// What an annotation declares for it: `list[Order]` for `orders: list[Order]`, and so `Order` for `orders[0]`.
    pub declared: Type,
    /// The line that first reaches it.
    pub line: u32,
    depth: u8,
}

impl Place {
    pub fn is_preset(&self) -> bool {
        self.uses.contains(&Use::Preset)
    }
}

/// A forest of paths. Parents have smaller ids than their children.
#[derive(Clone, Default)]
pub struct Places {
    all: IdVec<PlaceId, Place>,
    index: HashMap<(Option<PlaceId>, Step), PlaceId>,
}

impl Index<PlaceId> for Places {
    type Output = Place;

    fn index(&self, id: PlaceId) -> &Place {
        &self.all[id]
    }
}

impl Places {
    pub fn root(&mut self, root: Root, line: u32) -> PlaceId {
        self.intern(None, Step::Root(root), line)
    }

    pub fn child(&mut self, parent: PlaceId, step: Step, line: u32) -> Option<PlaceId> {
        (self[parent].depth < MAX_DEPTH).then(|| self.intern(Some(parent), step, line))
    }

    fn intern(&mut self, parent: Option<PlaceId>, step: Step, line: u32) -> PlaceId {
        let fresh = self.all.next_id();
        let id = *self.index.entry((parent, step.clone())).or_insert(fresh);
        if id == fresh {
            let depth = parent.map_or(0, |parent| self[parent].depth + 1);
            let (children, uses, declared) = Default::default();
            self.all.push(Place { parent, step, children, uses, declared, line, depth });
            if let Some(parent) = parent {
                self.all[parent].children.push(id);
            }
        }
        id
    }

    pub fn note(&mut self, id: PlaceId, usage: Use) {
        let uses = &mut self.all[id].uses;
        if !uses.contains(&usage) {
            uses.push(usage);
        }
    }

    pub(super) fn declare(&mut self, id: PlaceId, ty: &Type) {
        if self[id].declared.is_unknown() {
            self.all[id].declared = ty.clone();
        }
    }

    pub fn find_root(&self, root: Root) -> Option<PlaceId> {
        self.index.get(&(None, Step::Root(root))).copied()
    }

    pub fn ids(&self) -> impl Iterator<Item = PlaceId> + use<> {
        self.all.ids()
    }

    pub fn roots(&self) -> impl Iterator<Item = (PlaceId, &Root)> {
        self.ids().filter_map(|id| match &self[id].step {
            Step::Root(root) => Some((id, root)),
            _ => None,
        })
    }

    /// The place itself, then its parents up to the root.
    pub fn lineage(&self, id: PlaceId) -> impl Iterator<Item = PlaceId> {
        std::iter::successors(Some(id), |&id| self[id].parent)
    }

    pub fn root_of(&self, id: PlaceId) -> &Root {
        match (&self[id].step, self[id].parent) {
            (Step::Root(root), _) => root,
            (_, parent) => self.root_of(parent.expect("only roots lack a parent")),
        }
    }

    /// Whether it is one of the things that are found in a folder, or a part of one.
    pub fn is_in_a_listing(&self, id: PlaceId) -> bool {
        self.lineage(id).skip(1).any(|id| matches!(self[id].step, Step::Through("glob" | "list" | "scan" | "walk")))
    }

    /// The nearest name on the path: `strict` for `self.mode.strict`, `load` for `load()[0]`.
    pub fn name(&self, id: PlaceId) -> &str {
        let named = self.lineage(id).find_map(|id| match &self[id].step {
            Step::Root(Root::Name(name) | Root::Module(name) | Root::Argument { name, .. }) => Some(name.as_str()),
            Step::Root(Root::Patch(path)) => Some(python::last_name(path)),
            Step::Root(Root::Machine(function)) => Some(python::last_name(function)),
            Step::Attribute(name) | Step::Item(Operand::Literal(Literal::Str(name))) => Some(name.as_str()),
            _ => None,
        });
        named.unwrap_or("value")
    }
}
