//! What is tried around a snippet, and the ways to write, take apart and lay out that text. No I/O.
//!
//! A context is plain Python whoever wrote it, so the rules, a model and a generator are all shrunk and varied alike.

mod edit;
mod layout;
mod parts;
mod slots;
mod stand_ins;
mod value;
mod watch;
mod writer;

pub use edit::Edit;
pub use parts::{Leaf, Part, PartKind};
pub use slots::Slot;
pub use value::Value;
pub use writer::Writer;

/// A prefix to run before the snippet and a driver to run after it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Context {
    pub prefix: String,
    pub driver: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Section {
    Prefix,
    Driver,
}

impl Context {
    fn sections(&self) -> [(Section, &str); 2] {
        [(Section::Prefix, &self.prefix), (Section::Driver, &self.driver)]
    }

    fn map(&self, change: impl Fn(Section, &str) -> String) -> Self {
        Self { prefix: change(Section::Prefix, &self.prefix), driver: change(Section::Driver, &self.driver) }
    }
}
