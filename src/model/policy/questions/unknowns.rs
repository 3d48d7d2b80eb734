//! The values that a snippet needs, each at the end of a path such as `self.load().rows`.
//!
//! The path says which objects and functions must lead to a value. The value itself is always the model's.

use indexmap::IndexMap;

use super::shape::{self, Shape};
use crate::analysis::{Operand, PlaceId, Places, Root, Step, Use, library};
use crate::context::{Context, Edit};
use crate::model::policy::window::clip;
use crate::python::Literal;

/// Nobody would read a prefix that is nested deeper.
const MAX_DEPTH: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Link {
    Attribute(String),
    Call,
    /// An index, and the length that the list must have.
    Index(usize, usize),
    Key(String),
    Enter,
    Await,
}

#[derive(Clone, Debug)]
pub struct Unknown {
    pub root: Root,
    links: Vec<Link>,
    pub shapes: Vec<Shape>,
    /// Those of them that suit all its uses. Another may still be what some branch wants.
    pub suitable: Vec<Shape>,
    /// The text that the snippet prints it after.
    pub label: Option<String>,
    /// The line that first reaches it.
    pub line: u32,
}

/// In the order of their lines.
pub fn read(places: &Places) -> Vec<Unknown> {
    let mut found = Vec::new();
    for (id, root) in places.roots().filter(|(_, root)| name_of(root).is_some()) {
        let (links, shapes, suitable, label, line) = Default::default();
        let start = Unknown { root: root.clone(), links, shapes, suitable, label, line };
        let is_object = matches!(root, Root::Module(_)) || matches!(name_of(root), Some("self" | "cls"));
        descend(places, &[id], start, is_object, &mut found);
    }
    found.sort_by_key(|unknown| unknown.line);
    found
}

fn name_of(root: &Root) -> Option<&str> {
    match root {
        Root::Name(name) | Root::Module(name) | Root::Patch(name) | Root::Argument { name, .. } => Some(name),
        _ => None,
    }
}

/// `ids` are all the places that one path stands for: each call of a function has its own.
fn descend(places: &Places, ids: &[PlaceId], here: Unknown, is_object: bool, found: &mut Vec<Unknown>) {
    let onward = links(places, ids);
    let is_end = here.links.len() == MAX_DEPTH || onward.is_empty() || (!is_object && is_data(places, ids, MAX_DEPTH));
    if is_end {
        let line = ids.iter().map(|&id| places[id].line).min().unwrap_or_default();
        let label = uses(places, ids).find_map(|usage| match usage {
            Use::Labelled(text) => Some(clip(text.trim_matches(|it: char| !it.is_alphanumeric()), 60)),
            _ => None,
        });
        let label = label.filter(|label| !label.is_empty() && !label.contains('\n'));
        let shapes = shapes(places, ids);
        return found.push(Unknown { suitable: suitable(places, ids, &shapes), shapes, label, line, ..here });
    }
    for (link, ids) in onward {
        let mut next = here.clone();
        next.links.push(link);
        descend(places, &ids, next, false, found);
    }
}

fn links(places: &Places, ids: &[PlaceId]) -> IndexMap<Link, Vec<PlaceId>> {
    let children = || ids.iter().flat_map(|&id| &places[id].children);
    let index = |step: &Step| match *step {
        Step::Item(Operand::Literal(Literal::Int(index @ 0..8))) => index as usize,
        _ => 0,
    };
    let unpacked = uses(places, ids).filter_map(|usage| if let Use::Unpacked(n) = usage { Some(*n) } else { None });
    let length = children().map(|&child| index(&places[child].step) + 1).chain(unpacked).max().unwrap_or(1);
    let mut links: IndexMap<Link, Vec<PlaceId>> = IndexMap::new();
    for &child in children() {
        let link = match &places[child].step {
            Step::Attribute(name) => Link::Attribute(name.clone()),
            Step::Call { .. } => Link::Call,
            Step::Item(Operand::Literal(key @ Literal::Str(_))) => Link::Key(key.to_string()),
            step @ (Step::Item(_) | Step::Each) => Link::Index(index(step), length),
            Step::Enter => Link::Enter,
            Step::Await => Link::Await,
            _ => continue,
        };
        links.entry(link).or_default().push(child);
    }
    links
}

fn uses<'p>(places: &'p Places, ids: &'p [PlaceId]) -> impl Iterator<Item = &'p Use> {
    ids.iter().flat_map(|&id| &places[id].uses)
}

/// Whether a builtin value could do all that is done with it, and with what is in it.
fn is_data(places: &Places, ids: &[PlaceId], depth: usize) -> bool {
    !shapes_with_methods(places, ids).is_empty()
        && links(places, ids).iter().all(|(link, inner)| match link {
            Link::Attribute(_) => links(places, inner).contains_key(&Link::Call),
            Link::Index(..) | Link::Key(_) => depth == 0 || is_data(places, inner, depth - 1),
            Link::Call | Link::Enter | Link::Await => false,
        })
}

fn shapes_with_methods(places: &Places, ids: &[PlaceId]) -> Vec<Shape> {
    let links = links(places, ids);
    let fits = |shape: &Shape, link: &Link| match link {
        Link::Attribute(name) => library::member(shape, name).is_some(),
        Link::Key(_) => *shape == "dict",
        _ => shape::CONTAINERS.contains(shape),
    };
    let all = if links.is_empty() { &shape::ANY[..] } else { &shape::DATA };
    all.iter().copied().filter(|shape| links.keys().all(|link| fits(shape, link))).collect()
}

fn shapes(places: &Places, ids: &[PlaceId]) -> Vec<Shape> {
    let decided = uses(places, ids).find_map(|usage| match usage {
        Use::Caught | Use::Raised => Some("error"),
        Use::Class | Use::Annotation => Some("class"),
        Use::Keywords => Some("dict"),
        // A small model cannot count.
        Use::Unpacked(count @ 2..=4) => Some(["pair", "triple", "quadruple"][count - 2]),
        _ => None,
    });
    let fitting = decided.map_or_else(|| shapes_with_methods(places, ids), |shape| vec![shape]);
    if fitting.is_empty() { shape::ANY.to_vec() } else { fitting }
}

/// The shapes less those that some use would raise on, as long as that leaves any.
fn suitable(places: &Places, ids: &[PlaceId], shapes: &[Shape]) -> Vec<Shape> {
    let by_use = uses(places, ids).filter_map(|usage| match usage {
        Use::Needs("float") => Some(&shape::NUMBERS[..]),
        Use::Needs("path") => Some(&["str"][..]),
        Use::Needs(name) => Some(std::slice::from_ref(name)),
        Use::Searched(_) => Some(&shape::CONTAINERS[..]),
        Use::ItemSet(_) => Some(&["list", "dict"][..]),
        Use::Unpacked(_) => Some(&["tuple", "list"][..]),
        Use::Hashed | Use::Key => Some(&["str", "int", "float", "tuple", "bytes"][..]),
        _ => None,
    });
    let children = ids.iter().flat_map(|&id| &places[id].children);
    let by_step = children.filter_map(|&child| match &places[child].step {
        Step::Through("len") => Some(&shape::CONTAINERS[..]),
        Step::Slice(..) => Some(&["str", "list", "tuple", "bytes"][..]),
        Step::Operator { name: "add", other: Operand::Literal(Literal::Str(_)) | Operand::Some("str"), .. } => {
            Some(&["str"][..])
        }
        Step::Operator {
            name: "add" | "sub" | "truediv" | "floordiv" | "mod" | "pow",
            other: Operand::Literal(Literal::Int(_) | Literal::Float(_)),
            ..
        } => Some(&shape::NUMBERS[..]),
        _ => None,
    });
    by_use.chain(by_step).fold(shapes.to_vec(), |left, allowed| shape::among(&left, allowed))
}

impl Unknown {
    /// As [`Slot`](crate::context::Slot) names it.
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
        self.links.iter().any(|link| matches!(link, Link::Attribute(own) | Link::Key(own) if own == name))
    }

    pub fn is_result(&self) -> bool {
        self.links.last() == Some(&Link::Call)
    }

    /// The edit that puts a value at the end of the path, and keeps as much as it can of what leads there.
    pub fn supplied(&self, context: &Context, value: &str) -> Edit {
        let wrapped = |from: usize| self.links[from..].iter().rev().fold(value.to_owned(), wrap);
        let set = |depth: usize, value: String| Edit::SetValue { target: self.path_to(depth), value };
        let deepest = (0..=self.links.len()).rev().find_map(|depth| Some((depth, context.slot(&self.path_to(depth))?)));
        let Some((depth, slot)) = deepest else {
            return match &self.root {
                Root::Module(module) => Edit::StandInModule { module: module.clone(), value: wrapped(0) },
                Root::Patch(function) => Edit::StandInCall { function: function.clone(), value: wrapped(0) },
                _ => set(0, wrapped(0)),
            };
        };
        let entries = context.text_of(&slot).strip_suffix('}').filter(|open| open.contains(':'));
        match (self.links.get(depth), entries) {
            (Some(Link::Attribute(_)), _) if slot.is_object => set(depth + 1, wrapped(depth + 1)),
            (Some(Link::Key(key)), Some(open)) => {
                set(depth, format!("{}, {key}: {}}}", open.trim_end().trim_end_matches(','), wrapped(depth + 1)))
            }
            _ => set(depth, wrapped(depth)),
        }
    }
}

fn wrap(inner: String, link: &Link) -> String {
    match link {
        Link::Attribute(name) => format!("Stub({name}={inner})"),
        Link::Call => format!("lambda *_, **__: {inner}"),
        &Link::Index(index, length) => {
            let items: Vec<&str> = (0..length).map(|at| if at == index { &inner } else { "Stub()" }).collect();
            format!("[{}]", items.join(", "))
        }
        Link::Key(key) => format!("{{{key}: {inner}}}"),
        Link::Enter => format!("contextlib.nullcontext({inner})"),
        Link::Await => format!("ready({inner})"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::Facts;

    #[test]
    fn uses_narrow_the_first_answer_and_a_label_is_kept() {
        let source = "print('Tasks:', a[1:])\nprint('Left:', b)\nrange(b)\nc[0] = d - 1\n'x' + e\nx, y = f";
        let unknowns = read(&Facts::read(source).places);
        let suitable = |name| unknowns.iter().find(|it| it.path() == name).unwrap().suitable.join(" ");
        assert_eq!(
            ["a", "b", "c", "d", "e"].map(suitable),
            ["str list tuple bytes", "int", "list dict", "int float", "str"]
        );
        assert_eq!(suitable("f"), "pair");
        assert_eq!(unknowns[1].label.as_deref(), Some("Left"));
    }

    #[test]
    fn paths_end_where_builtin_values_would_do() {
        let source = "for row in db.load():\n    print(row.name.title(), row.tags['a'])\n";
        let unknowns = read(&Facts::read(source).places);
        let found: Vec<_> = unknowns.iter().map(|it| (it.path(), it.shapes.clone())).collect();
        assert_eq!(
            found,
            [("db.load()[0].name".into(), vec!["str", "bytes"]), ("db.load()[0].tags".into(), vec!["dict"])]
        );

        let supply = |context: Context, it: &Unknown| context.edited(&it.supplied(&context, "7")).unwrap();
        let prefix = unknowns.iter().fold(Context::default(), supply).prefix;
        assert!(prefix.ends_with("\ndb = Stub(load=lambda *_, **__: [Stub(name=7, tags=7)])\n"), "{prefix}");
    }
}
