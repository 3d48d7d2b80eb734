//! An attribute that is not there, and that no other code would have provided.

use super::syntax::{self, bound_to, last_name, quoted};
use super::table::HABITS;
use super::{Extent, Grounds, Scene};
use crate::analysis::library;
use crate::python::{self, Node};
use crate::trace::SeenClass;
use crate::types::Type;

impl<'t> Scene<'t> {
    /// `None` if it is only the sandbox that lacks it.
    pub(super) fn missing_attribute(&self, object: Node<'t>) -> Option<Grounds> {
        let name = last_name(self.node);
        let is_defined_near = |class: &str| {
            let texts = [format!("def {name}("), format!(" {name} = "), format!(" {name}: ")];
            texts.iter().any(|it| self.flow.file.text().contains(it) || self.declarations.has_text_beside(class, it))
        };
        let is_constructing = syntax::function_of(self.node).is_some_and(|it| it.text_of("name") == "__init__");
        let is_left_to_others = match &self.value(object)?.class {
            _ if self.is_of_the_platform() => return None,
            // A package has a submodule only once that is imported, and a folder that is no package has nothing else.
            SeenClass::Module(module) => {
                let has_a_file =
                    self.values.iter().any(|it| it.name.ends_with(".__file__") && it.class.is_instance_of("str"));
                let is_imported =
                    ["import", "from"].iter().any(|it| self.is_in_the_project(&format!("{it} {module}.{name}")));
                !(has_a_file || library::is_module(module)) || is_imported || self.is_set_later(name)
            }
            // A function that runs apart has only some of its file.
            _ if self.extent == Extent::PartOfAFile && self.is_given_in_the_file(name) => return None,
            SeenClass::Instance(class) if Type::builtin(class).is_some() => false,
            // A mixin, or a base that leaves it to its subclasses.
            SeenClass::Instance(class) | SeenClass::Class(class) if is_defined_near(class) && self.is_a_base(class) => {
                true
            }
            _ if object.text() == "super()" => self.is_in_the_project(&format!("def {name}(")),
            _ => self.is_set_later(name) && !(is_constructing && object.text() == "self"),
        };
        Some(match self.fair_types(&[object]) {
            _ if is_left_to_others => Err(format!("other code may provide `{name}`")),
            Ok(_) if self.inputs(object).iter().all(|it| it.is_the_receiver()) => {
                Ok(format!("nothing has given {} that attribute", quoted(object)))
            }
            grounds => grounds,
        })
    }

    /// Whether a class of the file's is there to be derived from.
    fn is_a_base(&self, name: &str) -> bool {
        let Some(class) = self.declarations.type_named(name, None).and_then(|it| self.declarations.class(&it)) else {
            return false;
        };
        let is_derived_from = !self.declarations.subclasses(&class).is_empty()
            || ["):", ", "].iter().any(|after| self.declarations.has_text_elsewhere(&format!("({name}{after}")));
        is_derived_from || python::words(name).iter().any(|it| ["abstract", "base", "mixin"].contains(&it.as_str()))
    }

    /// Whether a class of the file's defines it, or any function but the one that failed assigns it.
    fn is_given_in_the_file(&self, name: &str) -> bool {
        self.flow.file.mentions(name).into_iter().any(|mention| {
            match mention.parent().filter(|it| it.is("attribute")) {
                Some(target) => bound_to(target).is_some() && syntax::scope_of(target) != syntax::scope_of(self.node),
                None => bound_to(mention).is_some() && syntax::scope_of(mention).is("class_definition"),
            }
        })
    }

    /// Whether anything but a constructor assigns an attribute of this name.
    fn is_set_later(&self, name: &str) -> bool {
        let is_plain = |it: &Node| it.parent().is_some_and(|it| !it.is("augmented_assignment"));
        let is_late = |it: Node| syntax::function_of(it).is_none_or(|it| it.text_of("name") != "__init__");
        syntax::attribute_targets(self.flow.file, name).filter(is_plain).any(is_late)
            || self.flow.file.text().contains("setattr(")
            || self.declarations.has_text_elsewhere(&format!(".{name} = "))
    }

    fn is_in_the_project(&self, text: &str) -> bool {
        self.flow.file.text().contains(text) || self.declarations.has_text_elsewhere(text)
    }

    /// Whether a module lacks a member that it has on some system.
    pub(super) fn is_of_the_platform(&self) -> bool {
        self.failure.missing_member().is_some_and(|(module, member)| {
            HABITS.platform_modules.contains(module) || library::lookup(&format!("{module}.{member}")).is_some()
        })
    }
}
