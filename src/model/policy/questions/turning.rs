//! What to ask for in the place of a value that a guard or an error has refused.

use std::sync::LazyLock;

use regex::Regex;

use crate::analysis::Use;
use crate::context::{Context, Item};
use crate::python::{self, Literal};
use crate::values::{Filled, Kind, OpenEnd, Shape};

impl Filled {
    /// With a shape that could make the guard fall the other way.
    pub(super) fn end_for_guard(&self, guard: &str) -> OpenEnd {
        let (Self { end, value }, present) = (self, self.value.constant());
        let choices = end.shape.choices().into_iter();
        let compares = guard.contains(['=', '<', '>']) || guard.contains(" in ");
        let is_tested = end.uses.contains(&Use::Tested) && !compares;
        let mut choices: Vec<Shape> = match () {
            _ if matches!(end.shape, Shape::Json { .. } | Shape::Lines { .. }) => return end.clone(),
            _ if let Some(Literal::Bool(truth)) = present => vec![Shape::Constant(Literal::Bool(!truth))],
            _ if is_tested && present.as_ref().is_none_or(Literal::is_truthy) => {
                choices.filter_map(|it| falsy(it.kind()?)).chain([Literal::None]).map(Shape::Constant).collect()
            }
            _ if is_tested => choices.filter(|it| !matches!(it, Shape::Constant(it) if !it.is_truthy())).collect(),
            _ => choices.chain(guard.contains("None").then_some(Shape::Constant(Literal::None))).collect(),
        };
        let may_do = |constant: &Literal| value.literal() != Some(constant) && end.declared.may_hold(constant);
        choices.retain(|it| if let Shape::Constant(constant) = it { may_do(constant) } else { true });
        if choices.is_empty() { end.clone() } else { end.shaped(Shape::one_of(choices)) }
    }

    /// With a shape that leaves out the type of the present value.
    pub(super) fn end_of_another_kind(&self) -> OpenEnd {
        let present = Kind::of_data(&self.value);
        self.end.narrowed(|it| it.kind() != present)
    }
}

fn falsy(kind: Kind) -> Option<Literal> {
    match kind {
        Kind::Bool => Some(Literal::Bool(false)),
        Kind::Int => Some(Literal::Int(0)),
        Kind::Str => Some("".into()),
        Kind::List => Some(Literal::List(Vec::new())),
        _ => None,
    }
}

/// The constants of a module that a guard names and the prefix has imported: `token.NAME`.
pub fn named_constants(guard: &str, context: &Context) -> Vec<String> {
    static CONSTANT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b(\w+\.)+[A-Z][A-Z0-9_]*\b").expect("the pattern is valid"));
    let is_imported = |name: &&str| {
        context
            .items()
            .any(|(_, item)| matches!(item, Item::Import(_)) && item.binds().contains(&python::top_level(name)))
    };
    CONSTANT.find_iter(guard).map(|found| found.as_str()).filter(is_imported).map(str::to_owned).collect()
}
