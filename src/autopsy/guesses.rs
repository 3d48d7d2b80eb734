//! Whether the class of a value depends on one that partex only guessed.

use super::Scene;
use super::flow::{Source, Trail};
use super::inputs::{Input, gives_a_collection};
use super::syntax::{self, arguments, last_name, scope_of};
use super::table::HABITS;
use crate::analysis::declarations::ClassKind;
use crate::python::Node;
use crate::types::Type;

/// The expressions whose class is the same whatever is in them.
const CONSTANTS: [&str; 5] = ["string", "concatenated_string", "comparison_operator", "not_operator", "lambda"];

/// How much of a value must be as the code expects.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// Its class.
    Surface,
    /// All that is in it too.
    Throughout,
}

impl<'t> Scene<'t> {
    /// An input that this much of a value depends on, and that nothing in the code speaks for.
    pub(super) fn guess_in(&self, node: Node<'t>, depth: Depth) -> Option<Input<'t>> {
        let trail = self.flow.trail(node);
        if (depth == Depth::Surface && self.class_test(&trail).is_some()) || self.is_a_declared_field(node, depth) {
            return None;
        }
        // A stand-in's attribute, or a made-up call's argument, may have broken its annotation.
        let mut inputs = trail.sources.iter().filter_map(|it| self.input(*it));
        if let Some(own) = self.builtin_type(node)
            && let Some(broken) = inputs.find(|it| {
                !self.may_take(&it.ty, &own) && it.ty != Type::None && !it.defaults_to_none && trail.sources.len() == 1
            })
        {
            return Some(broken);
        }
        let gives_a_constant =
            |source| gives_a_constant(source) && !source.is(|it| self.flow.planted.contains(last_name(it)));
        let inside = |source| if gives_a_constant(source) { Vec::new() } else { self.parts(source) };
        let guess = |source: Source<'t>, depth| {
            self.input(source).filter(|it| !gives_a_constant(source) && !self.is_closed(&it.ty, depth))
        };
        trail.sources.into_iter().find_map(|source| match source {
            Source::Expression(node) if depth == Depth::Surface && gives_a_collection(node) => None,
            _ => guess(source, depth).or_else(|| {
                let deeper = inside(source).into_iter().flat_map(|it| self.sources_through(it, inside));
                deeper.into_iter().find_map(|it| guess(it, Depth::Throughout))
            }),
        })
    }

    /// `self.size`, where the class declares that, and the code has given it such a value.
    fn is_a_declared_field(&self, node: Node<'t>, depth: Depth) -> bool {
        let is_its_own = node.text_of("object") == "self" && !self.flow.planted.contains(last_name(node));
        self.class_around(node).filter(|_| is_its_own).zip(self.builtin_type(node)).is_some_and(|(class, own)| {
            let declared = self.declarations.member_type(&class, last_name(node));
            self.is_closed(&declared, depth) && self.may_take(&declared, &own)
        })
    }

    /// False only if a value of a builtin class is surely none of the declared type.
    pub(super) fn may_take(&self, declared: &Type, own: &Type) -> bool {
        let is_abstract =
            |name: &str| ["collections.abc.", "numbers.", "os.", "typing."].iter().any(|it| name.starts_with(it));
        let is_a_shape = |ty| {
            self.declarations
                .class(ty)
                .is_none_or(|it| matches!(self.declarations.kind_of(&it), ClassKind::Protocol | ClassKind::TypedDict))
        };
        declared.members().iter().any(|ty| match ty.origin() {
            Type::Unknown | &Type::OBJECT => true,
            origin if *own == Type::None => origin == own,
            Type::Float | Type::Int => own.is_number() && (*ty == Type::Float || *own != Type::Float),
            Type::Literal(_) | Type::Iterable | Type::FilePath => true,
            Type::Library(name) => is_abstract(name),
            Type::Named(_) => is_a_shape(ty),
            origin => origin == own,
        })
    }

    /// Whether a type leaves nothing to guess, to this depth.
    pub(super) fn is_closed(&self, ty: &Type, depth: Depth) -> bool {
        let is_deep = depth == Depth::Throughout;
        match ty {
            Type::Unknown | Type::Callable => false,
            &Type::OBJECT => !is_deep,
            Type::Union(members) => members.iter().all(|it| self.is_closed(it, depth)),
            Type::Generic(generic) => !is_deep || generic.arguments.iter().all(|it| self.is_closed(it, depth)),
            Type::TupleOf(item) => !is_deep || self.is_closed(item, depth),
            Type::Function(signature) => signature.parameters.is_some() && self.is_closed(&signature.result, depth),
            Type::List | Type::Tuple | Type::Set | Type::Dict | Type::Iterable | Type::Iterator => !is_deep,
            Type::Named(_) => self.declarations.class(ty).is_some_and(|class| {
                let parameters = self.declarations.constructor(&class).parameters.unwrap_or_default();
                let gets_nothing = || self.driver.text().contains(&format!("{}()", class.address.last_name()));
                !is_deep || parameters.iter().all(|it| !it.ty.is_unknown()) || gets_nothing()
            }),
            _ => true,
        }
    }

    /// An `isinstance` of the code's own that names the class which the value has.
    pub(super) fn class_test(&self, trail: &Trail<'t>) -> Option<Node<'t>> {
        let class = self.class_name(*trail.aliases.first()?)?;
        let mentions = trail.aliases.iter().flat_map(|alias| scope_of(*alias).mentions(alias.text()));
        let tests = mentions.filter_map(syntax::call_taking).filter(|call| last_name(*call) == "isinstance");
        tests.into_iter().find(|call| arguments(*call).get(1).is_some_and(|it| !it.mentions(class).is_empty()))
    }
}

fn gives_a_constant(source: Source) -> bool {
    let Some(node) = source.expression() else { return false };
    let is_on_a_text = syntax::receiver_of(node).is_some_and(|it| it.is("string"));
    CONSTANTS.contains(&node.kind())
        || (node.is("call") && (is_on_a_text || HABITS.give_constants.contains(last_name(node))))
}
