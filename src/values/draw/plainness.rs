//! How far a drawn value is from what a person would write, and one step nearer to that.

use super::Drawer;
use super::drawn::{Call, Drawn, Shape};
use super::texts::pieces;
use crate::analysis::ParameterKind;
use crate::analysis::declarations::Parameter;
use crate::context::Brackets;
use crate::python::Literal;
use crate::values::weights::oddity;

/// Up to so many values are drawn in search of one that is plainer.
const REDRAWS: usize = 4;

impl Drawn {
    /// With that of its parts. Each of those counts, so that of two values the smaller is the plainer.
    pub fn total_oddity(&self) -> u32 {
        let parts: u32 = self.parts().into_iter().map(|part| 1 + part.total_oddity()).sum();
        self.oddity + self.oddity_of_its_shape() + parts
    }

    fn oddity_of_its_shape(&self) -> u32 {
        let for_length = |length: usize| oddity::FEW_ITEMS.get(length).copied().unwrap_or(0);
        match &self.shape {
            Shape::Constant(Literal::None) => oddity::NONE,
            Shape::Constant(constant) if let Some(text) = constant.text() => {
                let is_made_up = self.oddity >= oddity::BORROWED;
                let marks = text.chars().filter(|it| is_made_up && !it.is_alphanumeric()).count();
                let says_nothing = text.trim().is_empty() || text == *self.wanted.name;
                (marks + text.len() / oddity::TEXT_LENGTH) as u32 + if says_nothing { oddity::BLANK } else { 0 }
            }
            Shape::Constant(constant) => {
                constant.number().map_or(0, |it| u32::from(it < 0.0) + u32::from(it.abs() > 1e4))
            }
            Shape::Collection(Brackets::Tuple, None, _) | Shape::Fixed(_) | Shape::Template(..) => 0,
            Shape::Collection(_, _, items) => for_length(items.len()),
            Shape::Dict(_, entries) => for_length(entries.len()),
            Shape::Call(call) if call.is_hollow() => oddity::HOLLOW,
            Shape::Call(_) => 0,
        }
    }
}

impl Call {
    pub fn oddity(&self) -> u32 {
        self.arguments.iter().flatten().map(|it| 1 + it.total_oddity()).sum()
    }

    /// `Text()`: an instance without what it is about.
    fn is_hollow(&self) -> bool {
        self.is_about(0) && self.arguments[0].is_none()
    }

    /// Whether the parameter is the first of a constructor's, and more than a flag.
    pub(super) fn is_about(&self, index: usize) -> bool {
        let is_a_value = |it: &Parameter| {
            let is_in_order = matches!(it.kind, ParameterKind::Positional | ParameterKind::Sequence);
            is_in_order && !matches!(it.default, Some(Literal::Bool(_)))
        };
        index == 0 && self.makes.is_some() && self.parameters.first().is_some_and(is_a_value)
    }
}

impl Drawer {
    /// The odder an argument is, the likelier it is the one to change.
    pub(super) fn simplify_call(&mut self, call: &mut Call) {
        let at = self.dice.weighted(call.arguments.iter().map(|it| it.as_ref().map_or(0.0, weight_of)));
        match call.arguments.get_mut(at) {
            Some(argument) if call.parameters[at].is_optional && self.dice.chance(0.4) => *argument = None,
            Some(Some(argument)) => self.simplify_value(argument),
            _ => {}
        }
    }

    pub(super) fn simplify_value(&mut self, drawn: &mut Drawn) {
        if self.dice.usually(0.7) && self.simplify_within(drawn).is_some() {
            return;
        }
        // The plainest of several may be too plain to get as far.
        let others = (0..=self.dice.early(REDRAWS, 1.0)).filter_map(|_| self.draw(drawn.wanted.clone()));
        if let Some(plainest) = others.min_by_key(Drawn::total_oddity) {
            *drawn = plainest;
        }
    }

    /// `None` if there is nothing in it to change.
    fn simplify_within(&mut self, drawn: &mut Drawn) -> Option<()> {
        match &mut drawn.shape {
            Shape::Constant(Literal::Str(text)) if drawn.oddity >= oddity::BORROWED => {
                let mut pieces = pieces(text);
                let start = self.dice.early(pieces.len(), 1.0);
                let end = pieces.len().min(start + 1 + self.dice.early(pieces.len(), 0.75));
                pieces.drain(start..end);
                *text = pieces.concat();
            }
            Shape::Constant(_) | Shape::Fixed(_) => return None,
            Shape::Collection(_, Some(_), items) if items.len() > 1 && self.dice.chance(0.5) => {
                items.remove(self.dice.early(items.len(), 1.0));
            }
            Shape::Dict(Some(_), entries) if entries.len() > 1 && self.dice.chance(0.5) => {
                entries.remove(self.dice.early(entries.len(), 1.0));
            }
            Shape::Template(_, parts) | Shape::Collection(_, _, parts) => {
                let at = self.dice.weighted(parts.iter().map(weight_of));
                self.simplify_value(parts.get_mut(at)?);
            }
            Shape::Dict(types, entries) => {
                let (at, is_the_key) = (self.dice.early(entries.len(), 1.0), types.is_some() && self.dice.chance(0.5));
                self.simplify_value(&mut entries.get_mut(at)?[usize::from(!is_the_key)]);
            }
            Shape::Call(call) => self.simplify_call(call),
        }
        Some(())
    }
}

fn weight_of(drawn: &Drawn) -> f64 {
    f64::from(1 + drawn.total_oddity())
}
