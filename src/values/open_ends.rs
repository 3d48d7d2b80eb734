//! The plain values that a snippet needs, each at the end of a path such as `self.load().rows`, for a source that can
//! only come up with one of those at a time. The path says which stand-ins must lead to it.

use indexmap::IndexMap;

use super::plan::Plan;
use super::{Kind, ValueSpec, stand_ins};
use crate::analysis::{Operand, Root, Step, Use};
use crate::context::{Context, Edit, Form, Value};
use crate::python::Literal;

/// Nobody would read a prefix that is nested deeper.
const MAX_DEPTH: usize = 8;

#[derive(Clone, Debug)]
pub struct OpenEnd {
    pub root: Root,
    links: Vec<Link>,
    /// The builtin kinds that bear its uses, most believable first.
    pub kinds: Vec<Kind>,
    /// Those of them that the real code which it is passed to would take. Another may be what some branch wants.
    pub accepted: Vec<Kind>,
    pub uses: Vec<Use>,
    /// Whether the snippet goes on to anything from it: an attribute, an item, a sum.
    pub is_examined: bool,
    /// The line that first reaches it.
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Link {
    Attribute(String),
    Call,
    /// An index, and the length that the list must have.
    Index(usize, usize),
    Key(Literal),
    Enter,
    Await,
}

/// In the order of their lines.
pub fn open_ends(plan: &Plan) -> Vec<OpenEnd> {
    let mut found = Vec::new();
    for (id, root) in plan.facts.places.roots().filter(|(_, root)| name_of(root).is_some()) {
        descend(&ValueSpec::new(plan, vec![id]), root, &mut Vec::new(), &mut found);
    }
    found.sort_by_key(|end| end.line);
    found
}

fn name_of(root: &Root) -> Option<&str> {
    match root {
        Root::Name(name) | Root::Module(name) | Root::Patch(name) | Root::Argument { name, .. } => Some(name),
        _ => None,
    }
}

fn descend(spec: &ValueSpec, root: &Root, links: &mut Vec<Link>, found: &mut Vec<OpenEnd>) {
    let onward = spec.links();
    let is_an_object = links.is_empty() && (matches!(root, Root::Module(_)) || matches!(spec.name(), "self" | "cls"));
    if links.len() == MAX_DEPTH || onward.is_empty() || (!is_an_object && spec.can_be_builtin()) {
        let kinds = spec.builtin_kinds();
        return found.push(OpenEnd {
            root: root.clone(),
            links: links.clone(),
            accepted: kinds.iter().copied().filter(|&kind| spec.is_accepted_as(kind)).collect(),
            kinds,
            uses: spec.uses().cloned().collect(),
            is_examined: !spec.is_leaf(),
            line: spec.ids.iter().map(|&id| spec.plan.facts.places[id].line).min().unwrap_or_default(),
        });
    }
    for (link, under) in onward {
        links.push(link);
        descend(&under, root, links, found);
        links.pop();
    }
}

impl ValueSpec<'_> {
    fn builtin_kinds(&self) -> Vec<Kind> {
        self.kinds().into_iter().filter(|kind| kind.is_builtin()).collect()
    }

    /// Whether a builtin value could do all that is done with it, and with what is in it.
    fn can_be_builtin(&self) -> bool {
        let is_an_element = |link: &Link| matches!(link, Link::Index(..) | Link::Key(_));
        !self.builtin_kinds().is_empty()
            && self.links().iter().all(|(link, under)| !is_an_element(link) || under.can_be_builtin())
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

impl OpenEnd {
    /// As a [`Slot`](crate::context::Slot) has it.
    pub fn path(&self) -> String {
        self.path_to(self.links.len())
    }

    fn path_to(&self, depth: usize) -> String {
        let spell = |link: &Link| match link {
            Link::Attribute(name) => format!(".{name}"),
            Link::Call => "()".to_owned(),
            Link::Index(index, _) => format!("[{index}]"),
            Link::Key(key) => format!("[{key}]"),
            Link::Enter | Link::Await => String::new(),
        };
        name_of(&self.root).unwrap_or_default().to_owned() + &self.links[..depth].iter().map(spell).collect::<String>()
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

    /// The edit that puts a value at the end of the path, and keeps as much as it can of what leads there.
    pub fn supplied(&self, context: &Context, value: &Value) -> Edit {
        let wrapped = |from: usize| self.links[from..].iter().rfold(value.clone(), holding).to_string();
        let set = |depth: usize| Edit::SetValue { target: self.path_to(depth), value: wrapped(depth) };
        let deepest = (0..=self.links.len()).rev().find_map(|depth| Some((depth, context.slot(&self.path_to(depth))?)));
        let Some((depth, slot)) = deepest else {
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
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::Facts;
    use crate::context::Origin;

    fn ends_of(source: &str) -> Vec<OpenEnd> {
        open_ends(&Plan::new(Facts::read(source).into()))
    }

    #[test]
    fn real_code_narrows_the_kinds() {
        let ends = ends_of("range(b)\n'x' + e");
        assert_eq!((&ends[0].accepted[..], &ends[1].accepted[..]), (&[Kind::Int][..], &[Kind::Str][..]));
        assert!(ends[0].kinds.contains(&Kind::Str));
    }

    #[test]
    fn paths_end_where_builtin_values_would_do() {
        let ends = ends_of("for row in db.load():\n    print(row.name.title(), row.tags['a'])\n");
        let found: Vec<_> = ends.iter().map(|it| (it.path(), it.kinds.clone())).collect();
        let (name, tags) = (vec![Kind::Str, Kind::Bytes], vec![Kind::Dict]);
        assert_eq!(found, [("db.load()[0].name".into(), name), ("db.load()[0].tags".into(), tags)]);

        let supply = |context: Context, it: &OpenEnd| {
            context.edited(&it.supplied(&context, &Literal::Int(7).into()), Origin::Suggested).unwrap()
        };
        let context = ends.iter().fold(Context::default(), supply);
        assert!(
            context.prefix().ends_with("\ndb = Stub(load=lambda *_, **__: [Stub(name=7, tags=7)])\n"),
            "{context:?}"
        );
    }
}
