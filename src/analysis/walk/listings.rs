//! What the snippet finds in a folder. Each entry is a place, and so is each part of its name that is looked at.

use std::rc::Rc;

use super::Walker;
use super::calls::Call;
use crate::analysis::{Operand, PlaceId, Root, Step, Symbol};
use crate::types::Type;

/// The attributes of a `Path` or a `DirEntry` that follow from the entry's name.
const NAME_PARTS: [&str; 4] = ["name", "path", "stem", "suffix"];

impl<'a> Walker<'a> {
    /// The same listing with a `Path` for each entry. A `DirEntry` is near enough to one.
    pub(super) fn as_paths(&mut self, listing: &Symbol) -> Symbol {
        let entry = Symbol::Path(Rc::new(self.each(listing)));
        self.derived(Type::Iterator, entry, listing)
    }

    /// Whether it is the result of `os.scandir`, which `with` gives back as it is.
    pub(super) fn is_a_scan(&self, symbol: &Symbol) -> bool {
        let Symbol::Collection(id) = symbol else { return false };
        let listing = self.facts.collections[*id].source.as_ref().and_then(Symbol::place);
        listing.is_some_and(|listing| self.facts.places[listing].step == Step::Through("scan"))
    }

    /// The place behind a text or a path that came out of a listing.
    pub(super) fn entry(&self, symbol: &Symbol) -> Option<PlaceId> {
        let id = if let Symbol::Path(inner) = symbol { inner.place() } else { symbol.place() }?;
        self.facts.places.is_in_a_listing(id).then_some(id)
    }

    pub(super) fn entry_attribute(&mut self, path: &Symbol, name: &str) -> Option<Symbol> {
        let entry = self.entry(path).filter(|_| NAME_PARTS.contains(&name))?;
        Some(self.step(entry, Step::Attribute(name.to_owned())))
    }

    /// A library function that takes an entry's name apart, or matches it with a pattern.
    pub(super) fn call_on_entry(&mut self, function: &str, call: &Call<'a>) -> Option<Symbol> {
        let first = call.argument(0);
        if function == "fnmatch.filter" {
            let name = self.each(&first);
            let matches = self.entry_matches(&name, &call.argument(1))?;
            return Some(self.derived(Type::List, name, &first.and(matches)));
        }
        let entry = self.entry(&first)?;
        let mut part = |name: &str| self.step(entry, Step::Attribute(name.to_owned()));
        match function {
            "os.path.basename" => Some(part("name")),
            "os.fspath" | "os.path.abspath" | "os.path.realpath" => Some(part("path")),
            "str" if matches!(first, Symbol::Path(_)) => Some(part("path")),
            "os.path.splitext" => {
                let parts = vec![part("stem"), part("suffix")];
                Some(self.sequence(Type::Tuple, parts))
            }
            "fnmatch.fnmatch" | "fnmatch.fnmatchcase" => self.entry_matches(&first, &call.argument(1)),
            _ => None,
        }
    }

    /// As `path.match(pattern)`.
    pub(super) fn entry_matches(&mut self, entry: &Symbol, pattern: &Symbol) -> Option<Symbol> {
        let method = self.step(self.entry(entry)?, Step::Attribute("match".to_owned())).place()?;
        Some(self.step(method, Step::Call { site: 0, first: self.example_of(pattern) }))
    }

    /// `os.path.join(folder, name)`, if the name was found in that very folder.
    pub(super) fn entry_in(&mut self, folder: &Symbol, name: &Symbol) -> Option<Symbol> {
        let entry = self.entry(name)?;
        let places = &self.facts.places;
        let root @ Root::File { path: listed, .. } = places.root_of(entry) else { return None };
        let is_the_folder = match (self.path_operand(folder), listed) {
            (Operand::Place(walked), _) if places.root_of(walked) == root => true,
            (own, listed) => own == *listed,
        };
        is_the_folder.then(|| self.step(entry, Step::Attribute("path".to_owned())))
    }
}
