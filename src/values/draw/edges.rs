//! A drawn value with one thing in it at an edge of its type: `None`, empty, single, zero.

use super::drawn::{Call, Drawn, Shape};
use super::{Drawer, fits};
use crate::python::Literal;
use crate::values::weights::oddity;

/// What is inside more values than this is left as it is.
const MAX_DEPTH: usize = 3;

impl Drawer {
    /// The call with each argument in turn at each of its edges, or left out.
    pub(super) fn edges_of_call(&mut self, call: &Call, depth: usize) -> Vec<Call> {
        let mut edges = Vec::new();
        for (at, parameter) in call.parameters.iter().enumerate() {
            let others = match &call.arguments[at] {
                Some(_) if parameter.collects() => vec![None],
                Some(present) => {
                    let omitted = parameter.is_optional.then_some(None);
                    omitted.into_iter().chain(self.edges_of(present, depth).into_iter().map(Some)).collect()
                }
                None if depth > 0 || parameter.collects() => Vec::new(),
                None => {
                    let passed = Vec::from_iter(self.argument(call, at));
                    let own = passed.iter().flat_map(|it| self.edges_of(it, MAX_DEPTH)).collect();
                    [passed, own].concat().into_iter().map(Some).collect()
                }
            };
            edges.extend(
                others.into_iter().map(|other| Call { arguments: with(&call.arguments, at, other), ..call.clone() }),
            );
        }
        edges
    }

    fn edges_of(&mut self, drawn: &Drawn, depth: usize) -> Vec<Drawn> {
        let wanted = &drawn.wanted;
        let mut shapes = match &drawn.shape {
            Shape::Constant(constant) => {
                let edges = edges_of_constant(constant).into_iter().filter(|it| fits(&it.clone().into(), &wanted.ty));
                edges.map(Shape::Constant).collect()
            }
            Shape::Collection(brackets, item @ Some(_), items) => {
                let first = |count| Shape::Collection(*brackets, item.clone(), items[..count].to_vec());
                (0..items.len().min(2)).map(first).collect()
            }
            Shape::Dict(types @ Some(_), entries) => {
                (0..entries.len().min(2)).map(|count| Shape::Dict(types.clone(), entries[..count].to_vec())).collect()
            }
            _ => Vec::new(),
        };
        if depth < MAX_DEPTH {
            shapes.extend(self.edges_within(&drawn.shape, depth + 1));
        }
        let members = wanted.ty.members().iter().filter(|_| wanted.ty.members().len() > 1);
        let of_other_types = Vec::from_iter(members.filter_map(|member| self.of_type(wanted, member)));
        let reshaped = |shape| Drawn { shape, oddity: drawn.oddity.min(oddity::EDGE), ..drawn.clone() };
        of_other_types.into_iter().chain(shapes.into_iter().map(reshaped)).collect()
    }

    /// Of items that are all of one type, the first stands for the others.
    fn edges_within(&mut self, shape: &Shape, depth: usize) -> Vec<Shape> {
        let mut among = |parts: &[Drawn], count: usize| -> Vec<Vec<Drawn>> {
            let each = parts.iter().enumerate().take(count);
            each.flat_map(|(at, part)| self.edges_of(part, depth).into_iter().map(move |it| with(parts, at, it)))
                .collect()
        };
        match shape {
            Shape::Constant(_) | Shape::Fixed(_) => Vec::new(),
            Shape::Template(code, parts) => {
                among(parts, parts.len()).into_iter().map(|parts| Shape::Template(code.clone(), parts)).collect()
            }
            Shape::Collection(brackets, item, items) => {
                let varied = among(items, if item.is_some() { 1 } else { items.len() });
                varied.into_iter().map(|items| Shape::Collection(*brackets, item.clone(), items)).collect()
            }
            Shape::Dict(types, entries) => {
                let values = Vec::from_iter(entries.iter().map(|[_, value]| value.clone()));
                let keyed =
                    |values: Vec<Drawn>| entries.iter().zip(values).map(|([key, _], it)| [key.clone(), it]).collect();
                let varied = among(&values, if types.is_some() { 1 } else { values.len() });
                varied.into_iter().map(|values| Shape::Dict(types.clone(), keyed(values))).collect()
            }
            Shape::Call(call) => self.edges_of_call(call, depth).into_iter().map(Shape::Call).collect(),
        }
    }
}

fn edges_of_constant(constant: &Literal) -> Vec<Literal> {
    let mut edges = match constant {
        Literal::Bool(value) => vec![Literal::Bool(!value)],
        Literal::Int(_) => [0, 1, -1].map(Literal::Int).into(),
        Literal::Float(_) => vec![Literal::Float(0.0)],
        Literal::Bytes(_) => vec![Literal::Bytes(Vec::new())],
        Literal::Str(text) => vec!["".into(), " ".into(), Literal::Str(text.chars().take(1).collect())],
        _ => Vec::new(),
    };
    edges.retain(|it| it != constant);
    edges
}

fn with<T: Clone>(all: &[T], at: usize, other: T) -> Vec<T> {
    let mut all = all.to_vec();
    all[at] = other;
    all
}
