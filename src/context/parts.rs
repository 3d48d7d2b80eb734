//! The pieces of a context that can be left out.

use std::collections::BTreeSet;

use super::idioms::IDIOMS;
use super::{Brackets, Class, Context, Form, Item, Section, Value};
use crate::types::Type;

/// Something whose removal leaves valid Python.
#[derive(Clone, Debug)]
pub struct Part {
    pub section: Section,
    pub kind: PartKind,
    /// The name that it defines, if that is all it does.
    pub name: Option<String>,
    /// The bytes of Python that would go with it.
    pub size: usize,
    /// The number of its item, then that of each member or child on the way down to it.
    route: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartKind {
    Statement,
    /// A class member or a keyword argument.
    Member,
    /// A dictionary's key, with its value.
    Pair,
    /// A list element that is an object.
    Element,
}

impl Part {
    pub fn contains(&self, other: &Self) -> bool {
        other.route.starts_with(&self.route)
    }
}

impl Context {
    /// In each section the statements come first, and outer parts before those inside them.
    pub fn parts(&self) -> Vec<Part> {
        let mut parts = Vec::new();
        for (number, (section, item)) in self.items().enumerate() {
            let mut finder = Finder { section, route: vec![number], parts: &mut parts };
            finder.add(PartKind::Statement, item.name(), item.to_string().len());
            finder.item(item);
        }
        parts.sort_by_key(|part| (part.section == Section::Driver, part.kind != PartKind::Statement));
        parts
    }

    /// The context without these parts, which must be its own.
    pub fn without(&self, dropped: &[&Part]) -> Self {
        let mut numbers = 0..;
        self.filter_map(|_, item| {
            Pruner { routes: dropped.iter().map(|part| &part.route[..]).collect() }
                .at(numbers.next()?)?
                .item(item)
                .into()
        })
    }

    /// Drops each assignment to a name that is assigned again before anything reads it.
    pub fn without_overwritten(&self) -> Self {
        let items: Vec<(Section, &Item)> = self.items().collect();
        let is_overwritten = |at: usize| {
            let (Section::Driver, item @ Item::Bind { .. }) = items[at] else { return false };
            let reads_it = |other: &Item| other.reads().any(|name| Some(name) == item.name());
            let mut until_read = items[at + 1..].iter().take_while(|(_, other)| !reads_it(other));
            item.name().is_some() && until_read.any(|(_, other)| other.name() == item.name())
        };
        let mut numbers = 0..;
        self.filter_map(|_, item| (!is_overwritten(numbers.next()?)).then(|| item.clone()))
    }

    /// Drops the definitions that neither the snippet, by these words, nor the rest of the context refers to.
    pub fn without_unused(&self, words: &BTreeSet<&str>) -> Self {
        let mut used: BTreeSet<&str> = words.iter().copied().chain(["__package__"]).collect();
        let is_used = |item: &Item, used: &BTreeSet<&str>| item.name().is_none_or(|name| used.contains(name));
        let mut unread: Vec<&Item> = self.items().map(|(_, item)| item).collect();
        while let Some(index) = unread.iter().position(|item| is_used(item, &used)) {
            used.extend(unread.swap_remove(index).reads());
        }
        self.filter_map(|_, item| is_used(item, &used).then(|| item.clone()))
    }
}

/// Numbers the way down as [`Pruner`] does: a class's members, an item's values, and a value's children.
struct Finder<'a> {
    section: Section,
    route: Vec<usize>,
    parts: &'a mut Vec<Part>,
}

impl Finder<'_> {
    fn add(&mut self, kind: PartKind, name: Option<&str>, size: usize) {
        let (section, route) = (self.section, self.route.clone());
        self.parts.push(Part { section, kind, name: name.map(str::to_owned), size, route });
    }

    fn at(&mut self, index: usize, visit: impl FnOnce(&mut Self)) {
        self.route.push(index);
        visit(self);
        self.route.pop();
    }

    fn item(&mut self, item: &Item) {
        let Item::Class(class) = item else { return self.values(item.values()) };
        let members = || class.members.iter().enumerate();
        for (index, member) in members().filter(|(_, member)| !is_constructor(member)) {
            self.at(index, |finder| finder.add(PartKind::Member, member.name(), member.to_string().len()));
        }
        members().for_each(|(index, member)| self.at(index, |finder| finder.item(member)));
    }

    fn values(&mut self, values: Vec<&Value>) {
        values.into_iter().enumerate().for_each(|(index, value)| self.at(index, |finder| finder.value(value)));
    }

    fn value(&mut self, value: &Value) {
        let size = |value: &Value| value.to_string().len();
        match value.form() {
            _ if value.calls_one_of(&IDIOMS.kept_whole) => return,
            Form::Call(_, arguments) => {
                for (index, argument) in (1..).zip(arguments) {
                    if let Some(name) = argument.name().filter(|name| IDIOMS.kept_keywords.iter().all(|it| it != name))
                    {
                        let size = name.len() + "=".len() + size(&argument.value);
                        self.at(index, |finder| finder.add(PartKind::Member, Some(name), size));
                    }
                }
            }
            // A `TypedDict` needs its keys, though the snippet may not read them.
            Form::Dict(_) if matches!(value.declared(), Type::Named(_)) => {}
            Form::Dict(pairs) => {
                for (index, (key, value)) in pairs.iter().enumerate() {
                    let size = size(key) + ": ".len() + size(value);
                    self.at(2 * index + 1, |finder| finder.add(PartKind::Pair, key.text().as_deref(), size));
                }
            }
            Form::Collection(Brackets::List, items) => {
                // Two that differ stay, since a list of one hides what a loop does from pass to pass.
                let kept = if matches!(&items[..], [a, b, ..] if a.to_string() != b.to_string()) { 2 } else { 1 };
                for (index, item) in items.iter().enumerate().skip(kept).filter(|(_, item)| item.as_call().is_some()) {
                    self.at(index, |finder| finder.add(PartKind::Element, None, size(item)));
                }
            }
            _ => {}
        }
        self.values(value.children());
    }
}

fn is_constructor(member: &Item) -> bool {
    matches!(member, Item::Function { name, .. } if name == "__init__")
}

/// The rest of the routes to the dropped parts that lie below some point.
struct Pruner<'a> {
    routes: Vec<&'a [usize]>,
}

impl Pruner<'_> {
    /// The same one step down, unless what is there is itself dropped.
    fn at(&self, index: usize) -> Option<Self> {
        let routes: Vec<_> = self.routes.iter().filter_map(|route| route.strip_prefix(&[index])).collect();
        routes.iter().all(|route| !route.is_empty()).then_some(Self { routes })
    }

    fn item(&self, item: &Item) -> Item {
        match item {
            _ if self.routes.is_empty() => item.clone(),
            Item::Class(class) => {
                let members = class.members.iter().enumerate().filter_map(|(at, it)| Some(self.at(at)?.item(it)));
                Item::Class(Class { members: members.collect(), ..class.clone() })
            }
            _ => item.map(&mut self.each_in_turn()),
        }
    }

    fn value(&self, value: &Value) -> Value {
        if self.routes.is_empty() {
            return value.clone();
        }
        let pruned = value.map(&mut self.each_in_turn());
        pruned.in_form(match pruned.form() {
            Form::Call(callee, arguments) => Form::Call(callee.clone(), self.kept(arguments, |index| index + 1)),
            Form::Dict(pairs) => Form::Dict(self.kept(pairs, |index| 2 * index + 1)),
            Form::Collection(brackets, items) => Form::Collection(*brackets, self.kept(items, |index| index)),
            _ => return pruned,
        })
    }

    fn each_in_turn(&self) -> impl FnMut(&Value) -> Value {
        let mut indexes = 0..;
        move |child| indexes.next().and_then(|index| self.at(index)).map_or_else(|| child.clone(), |it| it.value(child))
    }

    /// `child` gives the number of each element among its owner's children.
    fn kept<T: Clone>(&self, elements: &[T], child: impl Fn(usize) -> usize) -> Vec<T> {
        let kept = elements.iter().enumerate().filter(|(index, _)| self.at(child(*index)).is_some());
        kept.map(|(_, element)| element.clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn without(prefix: &str, is_dropped: impl Fn(&Part) -> bool) -> String {
        let whole = Context::of(prefix, "");
        let parts = whole.parts();
        whole.without(&parts.iter().filter(|part| is_dropped(part)).collect::<Vec<_>>()).prefix().to_owned()
    }

    #[test]
    fn parts_come_out_cleanly() {
        let prefix = "class A(B):\n    x = 1\nself = Stub(a=1, b={'k': 2, 'l': 3}, c=4)\n";
        let left = without(prefix, |part| matches!(part.name.as_deref(), Some("x" | "a" | "l")));
        assert_eq!(left, "class A(B): pass\nself = Stub(b={'k': 2}, c=4)\n");
        assert_eq!(without("a = [f(), 1, g()]", |part| part.kind == PartKind::Element), "a = [f(), 1]\n");
    }

    #[test]
    fn what_one_run_cannot_show_to_be_needed_is_no_part() {
        let prefix =
            "class A:\n    def __init__(self): pass\nos.makedirs('d', exist_ok=True)\nt = pd.DataFrame({'a': []})\n";
        assert_eq!(without(prefix, |part| part.kind != PartKind::Statement), prefix);
    }

    #[test]
    fn what_nothing_refers_to_is_unused() {
        let whole = Context::of("import io\nimport os\nclass A: pass\nx = A()\ny = io.StringIO()\nos.mkdir('d')\n", "");
        assert_eq!(whole.without_unused(&["x"].into()).prefix(), "import os\nclass A: pass\nx = A()\nos.mkdir('d')\n");
    }
}
