//! What an operation is given to work on.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::error::InputError;
use super::{Error, Options};
use crate::snippet::{self, Selection, Snippet};

/// Python to work on: a text or a file, or a part of either.
///
/// ```
/// use partex::Code;
///
/// let method = Code::file("shop/cart.py").definition("Cart.total");
/// assert_eq!(method, Code::file("shop/cart.py::Cart.total"));
/// let second_line = Code::text("greet.py", "name = input()\nprint(name.title())").lines(2..=2);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Code {
    pub(super) path: PathBuf,
    /// With this, `path` is only a name.
    pub(super) text: Option<String>,
    pub(super) selection: Option<Selection>,
}

/// A snippet, with the name that results and messages call it by.
pub(crate) struct Named {
    pub id: String,
    pub snippet: Snippet,
}

impl Code {
    /// `id` only names it in results and errors.
    pub fn text(id: &str, text: impl Into<String>) -> Self {
        Self { path: id.into(), text: Some(text.into()), selection: None }
    }

    /// A file or `FILE::NAME`, as on the command line. [`Partex::check`](super::Partex::check) also takes a folder.
    pub fn file(path: impl AsRef<Path>) -> Self {
        let (path, name) = snippet::split(path.as_ref());
        Self { path: path.to_owned(), text: None, selection: name.map(|name| Selection::Name(name.to_owned())) }
    }

    /// Only this function or class, such as `Cart.total`. The rest of the code supplies what it needs.
    #[must_use]
    pub fn definition(self, name: impl Into<String>) -> Self {
        Self { selection: Some(Selection::Name(name.into())), ..self }
    }

    /// Only these lines, counted from 1. The rest of the code supplies what they need.
    #[must_use]
    pub fn lines(self, lines: RangeInclusive<u32>) -> Self {
        Self { selection: Some(Selection::Lines(lines)), ..self }
    }

    /// For a caller that may have been given either.
    pub(crate) fn selecting(
        self,
        name: Option<String>,
        lines: Option<RangeInclusive<u32>>,
    ) -> Result<Self, InputError> {
        match (name, lines) {
            (None, None) => Ok(self),
            (Some(name), None) if self.selection.is_none() => Ok(self.definition(name)),
            (None, Some(lines)) if self.selection.is_none() => Ok(self.lines(lines)),
            _ => Err((self.id(), Error::bad_arguments("select by one name or by lines, not both"))),
        }
    }

    pub(crate) fn read(&self, options: &Options) -> Result<Named, InputError> {
        let part = |whole: Snippet| whole.narrowed(self.selection.as_ref()).map_err(Error::unusable);
        let snippet = self.whole(options).and_then(part).map_err(|error| (self.id(), error))?;
        Ok(Named { id: self.id(), snippet })
    }

    pub(super) fn whole(&self, options: &Options) -> Result<Snippet, Error> {
        let reader = options.reader();
        self.text.as_ref().map_or_else(|| reader.open(&self.path), |text| reader.text(text)).map_err(Error::unusable)
    }

    fn id(&self) -> String {
        match (&self.text, &self.selection) {
            (None, Some(Selection::Name(name))) => format!("{}::{name}", self.path.display()),
            _ => self.path.display().to_string(),
        }
    }
}
