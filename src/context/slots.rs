//! The values in a context, each named by the expression with which the snippet would reach it.

use std::fmt::{self, Display};

use super::idioms::{IDIOMS, RECEIVER, usual_name};
use super::{Argument, Brackets, Context, Form, Item, Origin, Section, Value};
use crate::python::Literal;
use crate::schema::Suggestion;

/// A value that can be exchanged for another.
#[derive(Clone, Debug)]
pub struct Slot {
    /// `self.load().rows[0]`, `sys.stdin` for the text on it, `open('a.csv').read()` for that of a file.
    pub path: String,
    pub value: Value,
}

/// A constant that is the value of a variable, an attribute, a result or an argument.
#[derive(Clone, Debug)]
pub struct Leaf {
    pub section: Section,
    /// Its path is the same from one context to the next.
    pub slot: Slot,
    pub constant: Literal,
}

/// How the snippet gets from a value to one that is written inside it.
pub enum MemberPath<'a> {
    /// `Stub(id=1)`
    Attribute(String),
    /// `lambda: 1`
    Result,
    /// `[1]`
    Index(usize),
    /// `{'id': 1}`
    Key(&'a Value),
    /// `nullcontext(1)`
    Same,
    /// `replies(1, 2)`: by nothing that has a name. The number tells such values apart.
    Hidden(usize),
}

impl Display for MemberPath<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Attribute(name) => write!(out, ".{name}"),
            Self::Result => out.write_str("()"),
            Self::Index(index) | Self::Hidden(index) => write!(out, "[{index}]"),
            Self::Key(key) => write!(out, "[{}]", key.constant().map_or_else(|| key.to_string(), |it| it.to_string())),
            Self::Same => Ok(()),
        }
    }
}

impl Value {
    /// The values written directly inside it that the snippet may come to see.
    pub fn members(&self) -> Vec<(MemberPath<'_>, &Self)> {
        match self.form() {
            Form::Lambda(_, body) => vec![(MemberPath::Result, body)],
            Form::Collection(Brackets::List | Brackets::Tuple, items) => {
                items.iter().enumerate().map(|(index, item)| (MemberPath::Index(index), item)).collect()
            }
            Form::Dict(pairs) => pairs.iter().map(|(key, value)| (MemberPath::Key(key), value)).collect(),
            Form::Call(_, arguments) if arguments.len() == 1 && self.calls_one_of(&IDIOMS.transparent) => {
                vec![(MemberPath::Same, &arguments[0].value)]
            }
            Form::Call(callee, arguments) => {
                // `type('Order', (), {'id': 1})`
                let namespace = arguments.get(2).filter(|_| callee.as_variable() == Some("type"));
                if let Some(Form::Dict(pairs)) = namespace.map(|it| it.value.form()) {
                    return pairs
                        .iter()
                        .filter_map(|(name, it)| Some((MemberPath::Attribute(name.text()?), it)))
                        .collect();
                }
                let access = |index, it: &Argument| {
                    it.name().map_or(MemberPath::Hidden(index), |name| MemberPath::Attribute(name.into()))
                };
                arguments.iter().enumerate().map(|(index, it)| (access(index, it), &it.value)).collect()
            }
            _ => self
                .children()
                .into_iter()
                .enumerate()
                .map(|(index, child)| (MemberPath::Hidden(index), child))
                .collect(),
        }
    }

    /// Whether it is plain data, with no object or function in it.
    pub fn is_data(&self) -> bool {
        let is_code = |value: &Self| matches!(value.form(), Form::Call(..) | Form::Lambda(..));
        self.last_name().is_none() && !self.descendants().any(is_code)
    }

    /// Whether it is written as a list, a tuple, a set or a dictionary.
    pub fn is_collection(&self) -> bool {
        matches!(self.form(), Form::Collection(..) | Form::Dict(_))
    }

    /// Whether it is a made-up object that takes another attribute as a keyword argument.
    pub fn is_open_object(&self) -> bool {
        let class = self.as_call().and_then(|(class, _)| class.last_name());
        class.is_some_and(|name| usual_name(name) == IDIOMS.stub || name == "SimpleNamespace")
    }

    /// The `db` of `sys.modules['db']`.
    pub(super) fn module_name(&self) -> Option<String> {
        let Form::Subscript(table, key) = self.form() else { return None };
        key.text().filter(|_| matches!(table.form(), Form::Attribute(_, name) if name == "modules"))
    }

    /// What the snippet calls this target of an assignment.
    pub(super) fn path(&self) -> String {
        match self.form() {
            Form::Name(name) if name == RECEIVER => "self".to_owned(),
            Form::Attribute(owner, name) => format!("{}.{name}", owner.path()),
            _ => self.module_name().unwrap_or_else(|| self.to_string()),
        }
    }
}

impl Slot {
    /// The path of a file's content.
    pub fn file(name: &str) -> String {
        format!("open({}).read()", Literal::from(name))
    }

    /// The identifiers in its path.
    pub fn names(&self) -> impl DoubleEndedIterator<Item = &str> {
        crate::python::identifiers(&self.path)
    }

    /// Itself and the values inside it, outer ones first.
    pub fn with_members(self) -> Vec<Self> {
        let mut slots = Vec::new();
        self.gather(&mut slots);
        slots
    }

    fn new(path: impl Into<String>, value: &Value) -> Self {
        Self { path: path.into(), value: value.clone() }
    }

    pub fn member(&self, access: &MemberPath, value: &Value) -> Self {
        Self::new(format!("{}{access}", self.path), value)
    }

    fn gather(self, slots: &mut Vec<Self>) {
        let mut members = self.value.members();
        members.retain(|(access, _)| !matches!(access, MemberPath::Hidden(_)));
        if !matches!(members[..], [(MemberPath::Same, _)]) {
            slots.push(self.clone());
        }
        members.iter().for_each(|(access, value)| self.member(access, value).gather(slots));
    }

    fn gather_leaves(self, section: Section, leaves: &mut Vec<Leaf>) {
        // The arguments of `datetime.date(2024, 1, 15)` are the library's business, and other values would break it.
        let is_a_librarys = matches!(self.value.as_call(), Some((callee, _)) if callee.as_variable().is_none());
        // To vary the keys of `a if key == 'b' else c` would only make it deaf.
        let is_a_choice = matches!(self.value.form(), Form::Choice(_));
        match self.value.constant() {
            _ if self.value.origin() == Origin::Given => {}
            Some(constant) => leaves.push(Leaf { section, slot: self, constant }),
            None if is_a_librarys || is_a_choice => {}
            None => self.gather_leaves_inside(section, leaves),
        }
    }

    fn gather_leaves_inside(&self, section: Section, leaves: &mut Vec<Leaf>) {
        for (access, value) in self.value.members() {
            self.member(&access, value).gather_leaves(section, leaves);
        }
    }
}

impl Item {
    /// The values that it binds, as a statement or as a class.
    pub fn bound_slots(&self) -> Vec<Slot> {
        match self {
            // `sys.modules['a.b'] = sys.modules['a'].b` is only another name for a value that has its slot.
            Self::Bind { value, .. } if value.descendants().any(|it| it.module_name().is_some()) => Vec::new(),
            Self::Bind { target, value } => vec![Slot::new(target.path(), value)],
            Self::Class(class) => {
                let members = class.members.iter().flat_map(Self::bound_slots);
                members.map(|slot| Slot { path: format!("{}.{}", class.name, slot.path), ..slot }).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Context {
    /// Outer values come before those inside them.
    pub fn slots(&self) -> Vec<Slot> {
        let mut slots = Vec::new();
        for (section, item) in self.items() {
            let roots = match (item, section) {
                (Item::Bind { .. } | Item::Class(_) | Item::Function { .. }, _) => item.bound_slots(),
                (_, Section::Prefix) => item.descendants().filter_map(file_content).collect(),
                (_, Section::Driver) => item.values().into_iter().flat_map(keyword_arguments).collect(),
            };
            roots.into_iter().for_each(|root| root.gather(&mut slots));
        }
        slots
    }

    /// Each call that writes a text file, with the file's content.
    pub fn written_files(&self) -> impl Iterator<Item = (&Value, Slot)> {
        self.values().filter_map(|call| Some((call, file_content(call)?)))
    }

    /// The last value by that path, which is the one that takes effect.
    pub fn slot(&self, path: &str) -> Option<Slot> {
        self.slots().into_iter().rfind(|slot| slot.path == path)
    }

    /// The data in it that a model came up with, without what lies inside other such data.
    pub fn suggestions(&self) -> Vec<Suggestion> {
        if self.values().all(|value| value.origin() != Origin::Suggested) {
            return Vec::new();
        }
        let driver = self.items().filter(|(section, _)| *section == Section::Driver);
        let passed = driver.flat_map(|(_, item)| item.descendants());
        let unbound = passed.map(|value| Slot::new(value.preferred_name().unwrap_or("an argument"), value));
        let says_something = |value: &Value| value.is_data() && value.literal() != Some(&Literal::None);
        let mut outermost: Vec<Slot> = Vec::new();
        for slot in self.slots().into_iter().chain(unbound) {
            let is_listed = || outermost.iter().any(|outer| outer.value.descendants().any(|it| it.is(&slot.value)));
            if slot.value.origin() == Origin::Suggested && says_something(&slot.value) && !is_listed() {
                outermost.push(slot);
            }
        }
        outermost.into_iter().map(|slot| Suggestion { name: slot.path, value: slot.value.to_string() }).collect()
    }

    /// The name of the function or method that its driver ends by calling.
    pub fn last_called(&self) -> Option<&str> {
        let (Section::Driver, Item::Call(call)) = self.items().next_back()? else { return None };
        call.unwrapped().as_call()?.0.last_name()
    }

    /// What a made-up function gives, by a path such as `cart.size()`.
    pub fn result_of(&self, call: &str) -> Option<Value> {
        call.ends_with("()").then(|| self.slot(call)).flatten().map(|slot| slot.value)
    }

    /// The constants that may be varied. Those in the statements that make files and folders may not.
    pub fn leaves(&self) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        for (section, item) in self.items() {
            item.bound_slots().into_iter().for_each(|slot| slot.gather_leaves(section, &mut leaves));
            if let (Item::Call(call), Section::Driver) = (item, section)
                && let Some((callee, _)) = call.unwrapped().as_call()
            {
                Slot::new(callee.path(), call.unwrapped()).gather_leaves_inside(section, &mut leaves);
            }
        }
        leaves
    }
}

/// `Path(name).write_text(content)`
fn file_content(call: &Value) -> Option<Slot> {
    let (method, [content, ..]) = call.as_call()? else { return None };
    let Form::Attribute(file, name) = method.form() else { return None };
    let path = file.as_call()?.1.first()?.value.text().filter(|_| name == "write_text")?;
    Some(Slot::new(Slot::file(&path), &content.value))
}

/// Those of every call in a driver's statement, each by the name of its parameter.
fn keyword_arguments(value: &Value) -> Vec<Slot> {
    let Some((callee, arguments)) = value.as_call() else {
        return value.children().into_iter().flat_map(keyword_arguments).collect();
    };
    let own = arguments.iter().flat_map(|argument| match argument.name() {
        Some(name) => vec![Slot::new(name, &argument.value)],
        None => keyword_arguments(&argument.value),
    });
    keyword_arguments(callee).into_iter().chain(own).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slots_are_named_as_the_snippet_would_reach_them() {
        let prefix = "sys.modules['db'] = Stub(load=lambda *_: [{'id': 7}])\nsys.stdin = io.StringIO('a')\n\
                      if new:\n    Path('a.csv').write_text('x')\n";
        let slots = Context::of(prefix, "_instance.size = 1\nlist(area(side=2))\n").slots();
        let data = slots.iter().filter(|it| it.value.is_data()).map(|it| format!("{} = {}", it.path, it.value));
        let expected = [
            "db.load() = [{'id': 7}]",
            "db.load()[0] = {'id': 7}",
            "db.load()[0]['id'] = 7",
            "sys.stdin = 'a'",
            "open('a.csv').read() = 'x'",
            "self.size = 1",
            "side = 2",
        ];
        assert_eq!(data.collect::<Vec<_>>(), expected);
    }

    #[test]
    fn leaves_are_the_constants_that_may_be_varied() {
        let prefix = "self = Stub(mode=Stub(strict=True), sizes=lambda *_: [3], day=datetime.date(2024, 1, 15))\n\
                      os.makedirs('data')\nget = lambda key: 1 if key == 'a' else 2";
        let leaves = Context::of(prefix, "list(itertools.islice(walk(4), 20))").leaves();
        let found: Vec<_> = leaves.iter().map(|leaf| format!("{} = {}", leaf.slot.path, leaf.constant)).collect();
        assert_eq!(found, ["self.mode.strict = True", "self.sizes() = [3]", "walk[0] = 4"]);
    }
}
