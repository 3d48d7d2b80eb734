//! The plain values that a snippet needs, each at the end of a path such as `self.load().rows`, for a source that can
//! only come up with one of those at a time. The path says which stand-ins must lead to it, and its [`Shape`] what the
//! value must be like.

mod end;
mod filled;
mod shape;
#[cfg(test)]
mod tests;
mod world;

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use indexmap::IndexMap;

pub use end::{EndId, OpenEnd};
pub use filled::Filled;
pub use shape::{Rest, Shape, Text};

use super::ValueSpec;
use super::plan::Plan;
use crate::analysis::{Facts, Operand, PlaceId, Root, Step, Symbol, Use};
use crate::python::Literal;
use end::Link;

/// Nobody would read a prefix that is nested deeper.
const MAX_DEPTH: usize = 8;

pub struct OpenEnds {
    plan: Plan,
    /// Those that start from a name, in the order of their lines.
    named: Vec<OpenEnd>,
    /// The indices of those, by path.
    by_path: HashMap<String, Vec<usize>>,
}

/// How closely a line has to do with a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Contact {
    /// It has the value itself.
    Direct,
    /// It has only a part of it, or something that was computed from it.
    Derived,
}

impl OpenEnds {
    pub fn new(facts: Rc<Facts>) -> Self {
        let (plan, mut named) = (Plan::new(facts), Vec::new());
        for (id, root) in plan.facts.places.roots() {
            if matches!(root, Root::Name(_) | Root::Module(_) | Root::Patch(_) | Root::Argument { .. }) {
                Descent { root, found: &mut named }.visit(&ValueSpec::new(&plan, vec![id]), Vec::new(), false);
            }
        }
        named.sort_by_key(|end| end.line);
        let mut by_path: HashMap<String, Vec<usize>> = HashMap::new();
        named.iter().enumerate().for_each(|(index, end)| by_path.entry(end.path.clone()).or_default().push(index));
        Self { plan, named, by_path }
    }

    pub fn facts(&self) -> &Facts {
        &self.plan.facts
    }

    /// The ends of names, without those that lie inside another.
    pub fn outermost(&self) -> impl Iterator<Item = &OpenEnd> {
        self.named.iter().filter(|end| !end.is_inner)
    }

    /// For a name or a path that the analysis did not see.
    pub fn unknown(&self, path: &str) -> OpenEnd {
        OpenEnd::new(&ValueSpec::new(&self.plan, Vec::new()), Root::Name(path.to_owned()), Vec::new(), Shape::Any)
    }

    /// The lines that have to do with an end's value.
    pub fn lines(&self, end: &OpenEnd) -> BTreeMap<u32, Contact> {
        let is_within = |&id: &PlaceId| self.facts().places.lineage(id).any(|id| end.places.contains(&id));
        let contact = |symbol: &Symbol| match symbol {
            Symbol::Place(id) if end.places.contains(id) => Some(Contact::Direct),
            Symbol::Place(id) => is_within(id).then_some(Contact::Derived),
            Symbol::Computed(_, from) | Symbol::ThirdParty(_, from) => {
                from.iter().any(is_within).then_some(Contact::Derived)
            }
            _ => None,
        };
        let mut lines = BTreeMap::from_iter((end.line > 0).then_some((end.line, Contact::Direct)));
        for site in &self.facts().sites {
            if let Some(contact) = contact(&site.symbol) {
                lines.entry(site.span.start.0).and_modify(|known| *known = contact.min(*known)).or_insert(contact);
            }
        }
        lines
    }
}

/// A walk down from one root.
struct Descent<'d> {
    root: &'d Root,
    found: &'d mut Vec<OpenEnd>,
}

impl Descent<'_> {
    fn visit(&mut self, spec: &ValueSpec, links: Vec<Link>, is_inner: bool) {
        let onward = spec.links();
        let is_an_object =
            links.is_empty() && (matches!(self.root, Root::Module(_)) || matches!(spec.name(), "self" | "cls"));
        let is_an_end = links.len() == MAX_DEPTH || onward.is_empty() || (!is_an_object && spec.can_be_builtin());
        if is_an_end {
            self.found
                .push(OpenEnd { is_inner, ..OpenEnd::new(spec, self.root.clone(), links.clone(), spec.shape(0)) });
        }
        for (link, under) in onward.into_iter().filter(|_| links.len() < MAX_DEPTH) {
            if !is_an_end || link.is_to_an_element() {
                let stream = (link.is_to_an_element() && spec.used(&Use::Async)).then_some(Link::Stream);
                self.visit(&under, links.iter().cloned().chain(stream).chain([link]).collect(), is_inner || is_an_end);
            }
        }
    }
}

impl Link {
    fn is_to_an_element(&self) -> bool {
        matches!(self, Self::Index(..) | Self::Key(_))
    }
}

impl ValueSpec<'_> {
    /// Whether a builtin value could do all that is done with it, and with what is in it.
    fn can_be_builtin(&self) -> bool {
        (self.used(&Use::Keywords) || self.kinds().iter().any(|kind| kind.is_builtin()))
            && self.links().iter().all(|(link, under)| !link.is_to_an_element() || under.can_be_builtin())
    }

    /// The places one step on. Each call of a function has its own, and here they are one.
    fn links(&self) -> IndexMap<Link, Self> {
        let index = |step: &Step| match *step {
            Step::Item(Operand::Literal(Literal::Int(index @ 0..8))) => index as usize,
            _ => 0,
        };
        let branches = self.branches();
        let length = branches.iter().map(|(step, _)| index(step) + 1).chain(self.unpacked()).max().unwrap_or(1);
        let mut links: IndexMap<Link, Self> = IndexMap::new();
        for (step, under) in branches {
            let link = match step {
                Step::Attribute(name) => Link::Attribute(name.clone()),
                Step::Call { .. } => Link::Call,
                Step::Item(Operand::Literal(key @ Literal::Str(_))) => Link::Key(key.clone()),
                Step::Item(_) | Step::Each => Link::Index(index(step), length),
                Step::Enter => Link::Enter,
                Step::Await => Link::Await,
                _ => continue,
            };
            links.entry(link).or_insert_with(|| self.none()).ids.extend(under.ids);
        }
        links
    }
}
