//! One failure, with the values of its operands, and the kind of accident that it may be.

use super::syntax::{self, is_a_helper};
use super::{Charge, Grounds, Scene};
use crate::analysis::Docstring;
use crate::python::Node;
use crate::trace::{Frame, SeenClass, SeenValue};
use crate::types::Type;

/// What tells of the world or of the machine, and never of an accident.
const CIRCUMSTANCES: [&str; 6] =
    ["EOFError", "ImportError", "MemoryError", "OSError", "OverflowError", "RecursionError"];

impl<'t> Scene<'t> {
    pub(super) fn charge(&self) -> Option<Charge> {
        let charge = match self.failure.kind.as_str() {
            "NameError" | "UnboundLocalError" => self.unbound(),
            _ if let Some(charge) = self.broken_format() => Some(charge),
            "TypeError" | "AttributeError" => self.mismatch(),
            "IndexError" => self.bad_index(),
            "KeyError" => self.bad_key(),
            _ if self.failure.is("ArithmeticError") => self.division_by_a_length(),
            "ValueError" => self.wrong_count(),
            "RuntimeError" => self.changed_while_iterated(),
            _ => None,
        }?;
        Some(match self.general_doubt().filter(|_| !charge.is_doubtful) {
            Some(why) => Charge { why, is_doubtful: true, ..charge },
            None => charge,
        })
    }

    pub(super) fn accuse(&self, cause: Node, grounds: Grounds) -> Option<Charge> {
        let (is_doubtful, Ok(why) | Err(why)) = (grounds.is_err(), grounds);
        Some(Charge { span: self.node.span(), cause: cause.span(), why, is_doubtful })
    }

    pub(super) fn has_absent_modules(&self) -> bool {
        !self.flow.trace.absent_modules.is_empty()
    }

    pub(super) fn is_circumstantial(&self) -> bool {
        CIRCUMSTANCES.iter().any(|it| self.failure.is(it))
    }

    pub(super) fn is_documented(&self) -> bool {
        let functions = self.flow.frames.iter().filter_map(|it| syntax::function_of(*it));
        functions.map(Docstring::of).any(|it| it.mentions(&self.failure.kind))
    }

    /// The private function that the driver called, in the place of its callers.
    pub(super) fn helper(&self) -> Option<Node<'t>> {
        // A generator that a public function returned is the first frame too.
        let is_named = |function: Node| !self.driver.mentions(function.text_of("name")).is_empty();
        syntax::function_of(*self.flow.frames.first()?).filter(|&it| is_a_helper(it) && is_named(it))
    }

    /// Those that the failing expression called.
    pub(super) fn inner_frames(&self) -> impl Iterator<Item = &Frame> {
        self.failure.frames.iter().rev().take_while(|it| !matches!(it, Frame::Snippet(_)))
    }

    /// Whether the expression itself failed, and no function in Python that it called.
    pub(super) fn failed_here(&self) -> bool {
        self.inner_frames().next().is_none()
    }

    pub(super) fn value(&self, node: Node) -> Option<&SeenValue> {
        self.values.iter().find(|it| it.name == node.text())
    }

    pub(super) fn class_name(&self, node: Node) -> Option<&str> {
        if let SeenClass::Instance(name) = &self.value(node)?.class { Some(name) } else { None }
    }

    /// That of a builtin collection.
    pub(super) fn length(&self, node: Node) -> Option<usize> {
        self.value(node)?.length
    }

    pub(super) fn builtin_type(&self, node: Node) -> Option<Type> {
        match self.class_name(node)? {
            "NoneType" => Some(Type::None),
            class => Type::builtin(class),
        }
    }

    pub(super) fn is_made_up(&self, expression: &str) -> bool {
        let is_a_stand_in =
            |class: &SeenClass| matches!(class, SeenClass::StandIn | SeenClass::Function { is_contexts: true });
        self.values.iter().any(|it| it.name == expression && is_a_stand_in(&it.class))
    }
}
