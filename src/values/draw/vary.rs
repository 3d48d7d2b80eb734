//! A drawn value with one thing in it changed, and its type kept.

use super::Drawer;
use super::drawn::{Call, Drawn, Shape};
use crate::python::Literal;
use crate::values::weights::{draw as weight, oddity};

impl Drawer {
    pub(super) fn vary_value(&mut self, drawn: &mut Drawn) {
        self.depth += 1;
        let is_changed = self.dice.usually(1.0 - weight::REDRAW) && self.vary_within(drawn).is_some();
        self.depth -= 1;
        if !is_changed && let Some(other) = self.draw(drawn.wanted.clone()) {
            *drawn = other;
        }
    }

    /// `None` if there is nothing in it to change.
    fn vary_within(&mut self, drawn: &mut Drawn) -> Option<()> {
        let Drawn { wanted, shape, oddity, .. } = drawn;
        match shape {
            // Only the constants that a `Literal` names are of that type.
            Shape::Constant(constant) if super::fits(&any_other(constant)?.into(), &wanted.ty) => {
                *constant = match &*constant {
                    Literal::Str(text) => Literal::Str(self.varied_text(wanted, text)?),
                    Literal::Bytes(bytes) => {
                        Literal::Bytes(self.varied_text(wanted, str::from_utf8(bytes).ok()?)?.into())
                    }
                    number => self.varied_number(wanted, number)?,
                };
                *oddity = if constant.number().is_some() { oddity::EDGE } else { oddity::COMPOSED };
            }
            Shape::Constant(_) | Shape::Fixed(_) => return None,
            Shape::Collection(_, Some(item), items) if self.dice.chance(0.4) => {
                let copy = self.dice.pick(items).filter(|_| self.dice.chance(0.3)).cloned();
                let added = copy.or_else(|| self.draw(wanted.part(item)))?;
                self.resize(items, added);
            }
            Shape::Dict(Some(types), entries) if self.dice.chance(0.4) => {
                let added = self.entry(0, wanted, types)?;
                self.resize(entries, added);
            }
            Shape::Template(_, parts) | Shape::Collection(_, _, parts) => {
                let at = self.dice.early(parts.len(), 1.0);
                self.vary_value(parts.get_mut(at)?);
            }
            Shape::Dict(types, entries) => {
                let at = self.dice.early(entries.len(), 1.0);
                let is_the_key = types.is_some() && self.dice.chance(0.4);
                self.vary_value(&mut entries.get_mut(at)?[usize::from(!is_the_key)]);
            }
            Shape::Call(call) => self.vary_call(call)?,
        }
        Some(())
    }

    fn resize<T>(&mut self, items: &mut Vec<T>, added: T) {
        match items.len() {
            length @ 1.. if self.dice.chance(0.4) => _ = items.remove(self.dice.early(length, 1.0)),
            length => items.insert(self.dice.early(length + 1, 1.0), added),
        }
    }

    /// An argument that is there is likelier to change than a default is to be replaced.
    pub(super) fn vary_call(&mut self, call: &mut Call) -> Option<()> {
        let at = self.dice.weighted(call.arguments.iter().map(|it| if it.is_some() { 1.0 } else { 0.5 }));
        let parameter = call.parameters.get(at)?;
        let (is_optional, collects) = (parameter.is_optional, parameter.collects());
        match &mut call.arguments[at] {
            Some(_) if is_optional && self.dice.chance(0.2) => call.arguments[at] = None,
            Some(present) if !collects => self.vary_value(present),
            _ => call.arguments[at] = self.argument(call, at),
        }
        Some(())
    }
}

/// A constant of the same class that no annotation would name.
fn any_other(constant: &Literal) -> Option<Literal> {
    match constant {
        Literal::Str(_) => Some("\0".into()),
        Literal::Bytes(_) => Some(Literal::Bytes(vec![0])),
        Literal::Int(_) => Some(Literal::Int(i64::MIN)),
        Literal::Float(_) => Some(Literal::Float(f64::MIN)),
        _ => None,
    }
}
