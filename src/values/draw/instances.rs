//! Real instances of the classes in sight.

use std::rc::Rc;

use super::drawn::{Call, Drawn, Shape, Wanted};
use super::{Drawer, library_class, reference};
use crate::analysis::CallStyle;
use crate::analysis::declarations::{Class, ClassKind, Maker};
use crate::context::Value;
use crate::types::Type;
use crate::values::weights::{draw as weight, oddity};

/// How many instances of one class are kept for use in later calls.
const MAX_KEPT: usize = 40;

impl Drawer {
    pub(super) fn instance(&mut self, wanted: &Wanted, ty: &Type) -> Option<Drawn> {
        let declarations = Rc::clone(&self.facts.declarations);
        let (class, makers) = (declarations.class(ty), declarations.makers(ty));
        match class.as_ref().map(|class| (class, declarations.kind_of(class))) {
            Some((class, ClassKind::TypedDict)) => self.typed_dictionary(wanted, class),
            Some((_, ClassKind::Enum)) => self.dice.pick(&makers).and_then(|member| self.made(wanted, member)),
            Some((class, _)) if makers.is_empty() => self.implementation(wanted, class),
            _ => self.made_by_any(wanted, &makers),
        }
    }

    pub(super) fn made_by_any(&mut self, wanted: &Wanted, makers: &[Maker]) -> Option<Drawn> {
        let first = if self.dice.usually(0.5) { 0 } else { self.dice.early(makers.len(), 0.97) };
        let kept = makers.get(first).and_then(|maker| self.instances.get(&maker.class.address));
        if let Some(kept) =
            kept.and_then(|kept| self.dice.pick(kept)).filter(|_| self.dice.chance(weight::KEPT_INSTANCE))
        {
            return Some(Drawn { wanted: wanted.clone(), ..kept.clone() });
        }
        let (earlier, later) = makers.split_at(first);
        later.iter().chain(earlier).take(4).find_map(|maker| self.made(wanted, maker))
    }

    fn made(&mut self, wanted: &Wanted, maker: &Maker) -> Option<Drawn> {
        let callee = reference(&self.facts, &maker.address);
        let Some(parameters) = maker.parameters.clone() else {
            return Some(wanted.drawn(Shape::Fixed(callee), oddity::USUAL));
        };
        let call = self.making(maker, Call::new(callee, parameters, maker.function.clone()))?;
        let oddity = if maker.address.is_private() { oddity::PRIVATE } else { 0 };
        let is_a_subclass = *wanted.ty.origin() != maker.class.ty() && !matches!(wanted.ty, Type::Union(_));
        let oddity = oddity + u32::from(!maker.is_constructor()) + u32::from(is_a_subclass);
        Some(wanted.drawn(Shape::Call(call), oddity))
    }

    pub(super) fn making(&mut self, maker: &Maker, call: Call) -> Option<Call> {
        let declarations = &self.facts.declarations;
        let names_all = maker.is_constructor()
            && declarations.kind_of(&maker.class) == ClassKind::Record
            && call.parameters.len() > 1;
        let examples = declarations.examples_of_maker(maker);
        self.filled(Call { makes: Some(Rc::clone(&maker.class)), names_all, ..call }, &examples)
    }

    fn typed_dictionary(&mut self, wanted: &Wanted, class: &Rc<Class>) -> Option<Drawn> {
        let mut entries = Vec::new();
        for field in self.facts.declarations.fields_of(class) {
            if field.parameter.as_ref().is_some_and(|it| !it.is_optional || self.dice.chance(0.5)) {
                let value = self.draw(Wanted::new(&field.ty, &field.name, None))?;
                entries.push([wanted.drawn(Shape::Fixed(field.name.as_str().into()), 0), value]);
            }
        }
        Some(wanted.drawn(Shape::Dict(None, entries), 0))
    }

    /// For a protocol or an abstract class that nothing implements: a class whose methods give what they declare.
    fn implementation(&mut self, wanted: &Wanted, class: &Rc<Class>) -> Option<Drawn> {
        let declarations = Rc::clone(&self.facts.declarations);
        let is_a_protocol = declarations.kind_of(class) == ClassKind::Protocol;
        let mut members = Vec::new();
        for field in declarations.fields_of(class).iter().filter(|it| is_a_protocol && !it.is_constant) {
            members.push((field.name.clone(), self.draw(Wanted::new(&field.ty, &field.name, None))?.value()));
        }
        for method in declarations.methods_of(class).iter().filter(|it| is_a_protocol || it.is_abstract) {
            let result = self.draw(Wanted::new(&method.result, method.name(), None))?.value();
            let template = match method.style {
                CallStyle::Get => "$0",
                CallStyle::Await => "lambda *_, **__: ${ready}($0)",
                _ => "lambda *_, **__: $0",
            };
            members.push((method.name().to_owned(), result.within(template)));
        }
        let bases = if is_a_protocol { Vec::new() } else { vec![reference(&self.facts, &class.address)] };
        let subclass =
            Value::class(&format!("Fake{}", class.address.last_name().trim_start_matches('_')), bases, members);
        let constructor = declarations.constructor(class);
        let parameters = constructor.parameters.filter(|_| !is_a_protocol).unwrap_or_default();
        let call = self.filled(Call::new(subclass, parameters, constructor.function), &[])?;
        Some(wanted.drawn(Shape::Call(call), oddity::STAND_IN))
    }

    /// For `type[Order]`: that class, or a subclass.
    pub(super) fn class_object(&mut self, wanted: &Wanted, of: &Type) -> Option<Drawn> {
        let makers = self.facts.declarations.makers(of);
        let class = match of {
            Type::Union(members) => return self.dice.pick(members).and_then(|it| self.class_object(wanted, it)),
            Type::Unknown | &Type::OBJECT => Value::variable(self.dice.pick(&["int", "str", "float", "list"])?),
            Type::Named(_) => {
                let concrete = makers.get(self.dice.early(makers.len(), 0.97)).map(|it| Rc::clone(&it.class));
                reference(&self.facts, &concrete.or_else(|| self.facts.declarations.class(of))?.address)
            }
            _ => library_class(of.class_name()?)?,
        };
        Some(wanted.drawn(Shape::Fixed(class), oddity::USUAL))
    }

    /// Keeps the instances and the texts in a value that worked, to draw them again.
    pub(super) fn keep(&mut self, drawn: &Drawn) {
        match &drawn.shape {
            Shape::Call(Call { makes: Some(class), .. }) if drawn.total_oddity() <= oddity::MOST_TO_KEEP => {
                let kept = self.instances.entry(class.address.clone()).or_default();
                let text = drawn.value().to_string();
                if kept.iter().all(|known| known.value().to_string() != text) {
                    kept.push(drawn.clone());
                }
                if kept.len() > MAX_KEPT {
                    kept.swap_remove(self.dice.early(MAX_KEPT, 1.0));
                }
            }
            Shape::Constant(constant) if drawn.oddity <= oddity::COMPOSED => {
                self.keep_text(constant.text().unwrap_or_default())
            }
            _ => {}
        }
        drawn.parts().into_iter().for_each(|part| self.keep(part));
    }

    /// What one function gives, another may take: `parse(format(x))`.
    pub fn keep_text(&mut self, text: String) {
        if text.len() > 1 && !self.texts.contains(&text) {
            self.texts.push(text);
        }
    }
}
