//! One open end: its path, what is known of its value, and the edit that puts one there.

use super::Shape;
use crate::analysis::{Operand, PlaceId, Root, Step, Use};
use crate::context::{Context, Edit, Form, Origin, Slot, Value};
use crate::python::{self, Literal};
use crate::types::Type;
use crate::values::knowledge::KNOWLEDGE;
use crate::values::{Kind, ValueSpec, stand_ins};

#[derive(Clone, Debug)]
pub struct OpenEnd {
    pub root: Root,
    pub(super) links: Vec<Link>,
    /// As a [`Slot`] has it.
    pub path: String,
    pub(super) places: Vec<PlaceId>,
    pub shape: Shape,
    pub declared: Type,
    pub uses: Vec<Use>,
    /// What the rules take it for, until a run tells them otherwise.
    pub usual: Kind,
    /// Whether the snippet parses a text in it, and so expects some format.
    pub is_parsed: bool,
    /// Whether it lies inside the value of another end.
    pub is_inner: bool,
    /// The line that first reaches it.
    pub line: u32,
}

/// Two functions' parameters of one name differ in this, and so do two elements of one list.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct EndId(String, Vec<PlaceId>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Link {
    Attribute(String),
    Call,
    /// An index, and the length that the list must have.
    Index(usize, usize),
    Key(Literal),
    Enter,
    Await,
    /// `async for`, which takes a list's elements.
    Stream,
}

impl OpenEnd {
    pub(super) fn new(spec: &ValueSpec, root: Root, links: Vec<Link>, shape: Shape) -> Self {
        let is_discarded = spec.is_leaf() && spec.uses().eq([&Use::Discarded]);
        Self {
            path: path(&root, &links),
            root,
            links,
            places: spec.ids.clone(),
            shape: if is_discarded { Shape::Constant(Literal::None) } else { shape },
            declared: spec.declared().clone(),
            uses: spec.uses().cloned().collect(),
            usual: spec.kind(),
            is_parsed: is_parsed(spec),
            is_inner: false,
            line: spec.ids.iter().map(|&id| spec.plan.facts.places[id].line).min().unwrap_or_default(),
        }
    }

    pub fn shaped(&self, shape: Shape) -> Self {
        Self { shape, ..self.clone() }
    }

    /// With only some choices of its shape, unless that would leave none.
    pub fn narrowed(&self, keeps: impl Fn(&Shape) -> bool) -> Self {
        self.shaped(self.shape.narrowed(keeps))
    }

    pub fn id(&self) -> EndId {
        EndId(self.path.clone(), self.places.clone())
    }

    /// The last identifier in its path.
    pub fn name(&self) -> &str {
        python::identifiers(&self.path).next_back().unwrap_or_default()
    }

    /// Whether the path goes through an attribute of this name, or a key with this `repr`.
    pub fn passes(&self, name: &str) -> bool {
        self.links.iter().any(|link| match link {
            Link::Attribute(own) => own == name,
            Link::Key(key) => key.to_string() == name,
            _ => false,
        })
    }

    pub fn is_result(&self) -> bool {
        self.links.last() == Some(&Link::Call)
    }

    /// Whether it is a file, the input, the arguments or a variable of the environment.
    pub fn is_of_the_world(&self) -> bool {
        matches!(self.root, Root::File { .. } | Root::Stdin | Root::Argv | Root::Environ)
    }

    /// The name of the file that it is the content of.
    pub fn file(&self) -> Option<String> {
        if let Root::File { path: Operand::Literal(name), .. } = &self.root { name.text() } else { None }
    }

    /// The edit that puts a value at the end of the path, and keeps as much as it can of what leads there.
    pub fn supplied(&self, context: &Context, value: &Value) -> Edit {
        let text = || value.text().unwrap_or_default();
        match (&self.root, &self.links[..]) {
            _ if let Some(path) = self.file() => Edit::CreateFile { path, content: text() },
            (Root::Stdin, _) => Edit::SetStdin { text: text() },
            (Root::Argv, _) => {
                Edit::SetArgv { arguments: value.children().into_iter().filter_map(Value::text).collect() }
            }
            (Root::Environ, [Link::Key(name)]) => Edit::SetEnv { name: name.text().unwrap_or_default(), value: text() },
            _ if context.slot(&self.path).is_some() => {
                Edit::SetValue { target: self.path.clone(), value: value.to_string() }
            }
            _ => self.grown(context, value),
        }
    }

    /// Whether plain data, or whatever a model chose, lies where its path needs an object or a function.
    pub fn is_cut_off_in(&self, context: &Context) -> bool {
        self.deepest_slot(context).is_some_and(|(depth, slot)| {
            depth < self.links.len() && (slot.value.is_data() || slot.value.origin() == Origin::Suggested)
        })
    }

    /// The last value on its path that a context has, and how many links lead there.
    fn deepest_slot(&self, context: &Context) -> Option<(usize, Slot)> {
        (0..=self.links.len())
            .rev()
            .find_map(|depth| Some((depth, context.slot(&path(&self.root, &self.links[..depth]))?)))
    }

    fn grown(&self, context: &Context, value: &Value) -> Edit {
        let path_to = |depth: usize| path(&self.root, &self.links[..depth]);
        let wrapped = |from: usize| self.links[from..].iter().rfold(value.clone(), holding).to_string();
        let set = |depth: usize| Edit::SetValue { target: path_to(depth), value: wrapped(depth) };
        let Some((depth, slot)) = self.deepest_slot(context) else {
            return match &self.root {
                Root::Module(module) => Edit::StandInModule { module: module.clone(), value: wrapped(0) },
                Root::Patch(function) => Edit::StandInCall { function: function.clone(), value: wrapped(0) },
                _ => set(0),
            };
        };
        let has_room = match self.links.get(depth) {
            Some(Link::Attribute(_)) => slot.value.is_open_object(),
            Some(Link::Key(_)) => matches!(slot.value.form(), Form::Dict(_)),
            _ => false,
        };
        set(depth + usize::from(has_room))
    }
}

fn path(root: &Root, links: &[Link]) -> String {
    let start = match root {
        Root::Name(name) | Root::Module(name) | Root::Patch(name) | Root::Argument { name, .. } => name.clone(),
        Root::File { path: Operand::Literal(name), .. } => Slot::file(&name.text().unwrap_or_default()),
        Root::File { .. } => Slot::file(""),
        Root::Stdin | Root::Input => "sys.stdin".to_owned(),
        Root::Argv | Root::CommandLine => "sys.argv[1:]".to_owned(),
        Root::Environ | Root::Home => "os.environ".to_owned(),
        Root::Machine(function) => (*function).to_owned(),
        Root::Clock => "time.time".to_owned(),
    };
    let spell = |link: &Link| match link {
        Link::Attribute(name) => format!(".{name}"),
        Link::Call => "()".to_owned(),
        Link::Index(index, _) => format!("[{index}]"),
        Link::Key(key) => format!("[{key}]"),
        Link::Enter | Link::Await | Link::Stream => String::new(),
    };
    start + &links.iter().map(spell).collect::<String>()
}

/// The least value from which a link leads to this one.
fn holding(inner: Value, link: &Link) -> Value {
    match link {
        Link::Attribute(name) => stand_ins::stub(vec![(name.clone(), inner)]),
        Link::Call => stand_ins::returning(inner, stand_ins::Accepts::Keywords),
        &Link::Index(index, length) => {
            let element = |at| if at == index { inner.clone() } else { stand_ins::stub(Vec::new()) };
            Value::list((0..length).map(element).collect())
        }
        Link::Key(key) => Value::dict(vec![(key.clone().into(), inner)]),
        Link::Enter => stand_ins::manager(inner),
        Link::Await => stand_ins::awaitable(inner),
        Link::Stream => inner.within("${stream}($0)"),
    }
}

fn is_parsed(spec: &ValueSpec) -> bool {
    let levels =
        std::iter::successors(Some(spec.clone()), |level| Some(level.via(|_| true)).filter(|it| !it.is_empty()));
    let within = ValueSpec::new(spec.plan, levels.flat_map(|level| level.ids).collect());
    let may_be_text = spec.can_be(Kind::Str);
    let parses = |step: &Step| match step {
        Step::Attribute(method) => KNOWLEDGE.text_parsing_methods.contains(method),
        Step::Through(function) => KNOWLEDGE.parser_inputs.contains_key(*function) || *function == "json.loads",
        Step::Slice(..) => may_be_text,
        step => matches!(step, Step::Regex { .. }),
    };
    let is_a_parser = |name: &str| name == "strptime" || KNOWLEDGE.accepted.contains_key(name);
    let goes_to_a_parser =
        |usage: &Use| matches!(usage, Use::Passed { function, .. } if is_a_parser(python::last_name(function)));
    within.steps().any(parses) || within.uses().any(goes_to_a_parser)
}
