//! What is tried around a snippet: items over [`Value`] trees, and the Python that they are rendered to. No I/O.
//!
//! The rules assemble a context with a [`Writer`], and text from anywhere else is parsed as it comes in. From then on
//! all that is asked of a context, or done to it, goes by its structure, whoever wrote it.

mod edit;
mod idioms;
mod item;
mod one_line;
mod parse;
mod parts;
mod render;
mod repeat;
mod slots;
mod stand_ins;
mod template;
mod traverse;
mod value;
mod variables;
mod watch;
mod writer;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

pub use edit::Edit;
pub use idioms::{RECEIVER, Wrapper};
pub use item::{Class, Import, Item};
pub use parts::{Part, PartKind};
pub use slots::{Leaf, MemberPath, Slot};
pub use value::{Argument, Brackets, Form, Origin, Passing, Piece, Value};
pub use watch::WatchedVariable;
pub use writer::Writer;

use crate::trace::SplitDriver;

/// A prefix to run before the snippet and a driver to run after it. Two are equal if they are the same Python.
#[derive(Clone, Default)]
pub struct Context {
    prefix: Rc<Block>,
    driver: Rc<Block>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Section {
    Prefix,
    Driver,
}

#[derive(Default)]
struct Block {
    items: Vec<Item>,
    python: String,
}

impl Block {
    fn new(items: Vec<Item>) -> Rc<Self> {
        Rc::new(Self { python: render::statements(&items), items })
    }
}

impl Context {
    pub fn new(prefix: Vec<Item>, driver: Vec<Item>) -> Self {
        Self { prefix: Block::new(prefix), driver: Block::new(driver) }
    }

    pub fn prefix(&self) -> &str {
        &self.prefix.python
    }

    pub fn driver(&self) -> &str {
        &self.driver.python
    }

    /// `None` if it has no driver.
    pub fn split_driver(&self) -> Option<SplitDriver> {
        let (last, set_up) = self.driver.items.split_last()?;
        Some(SplitDriver { set_up: render::statements(set_up), last: last.to_string() })
    }

    /// The top-level items, in the order in which they run.
    pub fn items(&self) -> impl DoubleEndedIterator<Item = (Section, &Item)> {
        let prefix = self.prefix.items.iter().map(|item| (Section::Prefix, item));
        prefix.chain(self.driver.items.iter().map(|item| (Section::Driver, item)))
    }

    /// Every value, however deep, outer ones first.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.items().flat_map(|(_, item)| item.descendants())
    }

    pub fn without_driver(&self) -> Self {
        Self { prefix: Rc::clone(&self.prefix), driver: Rc::default() }
    }

    pub fn with_driver_of(&self, other: &Self) -> Self {
        Self { prefix: Rc::clone(&self.prefix), driver: Rc::clone(&other.driver) }
    }

    /// With these items before those of its prefix.
    pub fn starting_with(&self, items: impl IntoIterator<Item = Item>) -> Self {
        let items = items.into_iter().chain(self.prefix.items.iter().cloned());
        Self { prefix: Block::new(items.collect()), driver: Rc::clone(&self.driver) }
    }

    /// With these items at the end of a section.
    pub fn appending(&self, section: Section, items: impl IntoIterator<Item = Item>) -> Self {
        let mut context = self.clone();
        let block = if section == Section::Prefix { &mut context.prefix } else { &mut context.driver };
        *block = Block::new(block.items.iter().cloned().chain(items).collect());
        context
    }

    /// With the other's driver after its own, less the imports and definitions that its own has made already.
    pub fn followed_by(&self, other: &Self) -> Self {
        let is_made = |item: &Item| {
            item.is_definition() && self.driver.items.iter().any(|own| own.to_string() == item.to_string())
        };
        self.appending(Section::Driver, other.driver.items.iter().filter(|item| !is_made(item)).cloned())
    }

    /// With each of these values, which must be its own, exchanged for the one beside it.
    pub fn replacing(&self, changes: &[(&Value, Value)]) -> Self {
        let replacement = |value: &Value| changes.iter().find(|(old, _)| old.is(value)).map(|(_, new)| new.clone());
        self.filter_map(|_, item| Some(item.map(&mut |value| value.substituted(&replacement))))
    }

    /// With each item changed, or left out.
    pub fn filter_map(&self, mut change: impl FnMut(Section, &Item) -> Option<Item>) -> Self {
        let prefix = self.prefix.items.iter().filter_map(|item| change(Section::Prefix, item)).collect();
        Self::new(prefix, self.driver.items.iter().filter_map(|item| change(Section::Driver, item)).collect())
    }
}

impl PartialEq for Context {
    fn eq(&self, other: &Self) -> bool {
        (self.prefix(), self.driver()) == (other.prefix(), other.driver())
    }
}

impl Eq for Context {}

impl Hash for Context {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.prefix(), self.driver()).hash(state);
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Context").field("prefix", &self.prefix()).field("driver", &self.driver()).finish()
    }
}

#[cfg(test)]
impl Context {
    /// As a model might have written it.
    pub fn of(prefix: &str, driver: &str) -> Self {
        Self::parse(prefix, driver, Origin::Suggested)
    }
}
