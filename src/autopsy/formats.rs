//! A format that does not fit its values.

use super::guesses::Depth;
use super::operation::{operands, operator};
use super::syntax::{self, last_name};
use super::{Charge, Scene};
use crate::python::Node;

impl<'t> Scene<'t> {
    /// `'%s of %s' % name`, `'{0} of {1}'.format(name)`
    pub(super) fn broken_format(&self) -> Option<Charge> {
        let (node, operands) = (self.node, operands(self.node));
        let is_fixed = |template| {
            self.flow.trail(template).sources.iter().all(|it| it.constant().is_some_and(|it| it.text().is_some()))
        };
        let is_sure = |it: &Node<'t>| self.is_sure(*it, Depth::Throughout);
        let has_no_none = operands.iter().all(|it| self.class_name(*it) != Some("NoneType"));
        let is_broken = match (node.kind(), &operands[..], self.failure.kind.as_str()) {
            ("call", [template, ..], "IndexError" | "KeyError") => {
                last_name(node) == "format" && is_fixed(*template) && !syntax::spreads(node)
            }
            ("call", [template, values @ ..], "ValueError") => {
                last_name(node) == "format" && is_fixed(*template) && values.iter().all(is_sure)
            }
            ("binary_operator", [template, values], kind) if operator(node) == "%" && is_fixed(*template) => {
                let wanted = template.text().replace("%%", "").matches('%').count();
                let is_miscounted = if values.is("tuple") { values.children().len() != wanted } else { wanted == 0 };
                (kind == "TypeError" && is_miscounted)
                    || (matches!(kind, "ValueError" | "KeyError")
                        && is_sure(values)
                        && (kind != "KeyError" || values.is("dictionary")))
            }
            ("interpolation", [value], "ValueError") => {
                is_sure(value) && node.descendants().iter().all(|it| !it.is("format_expression"))
            }
            _ => false,
        };
        (is_broken && has_no_none && self.failed_here())
            .then(|| self.accuse(node, Ok("the format does not fit its values".to_owned())))?
    }
}
