//! The instance that a driver calls a method on: how it is made, and how it is brought into another state.

use super::Walker;
use super::annotations::Annotation;
use super::definitions::Parameter;
use crate::analysis::declarations::{ClassKind, Maker};
use crate::analysis::ids::{ClassId, EntryPointId, FunctionId, ScopeId};
use crate::analysis::library::STDLIB;
use crate::analysis::{CallStyle, ParameterKind, PlaceId, Root, Step, Symbol, Use, library};
use crate::python::Node;
use crate::types::Type;

/// How many other methods are each tried before a method, to change what it finds.
const MAX_PREPARATIONS: usize = 3;

impl<'a> Walker<'a> {
    pub(super) fn construct(
        &mut self,
        on: Option<EntryPointId>,
        path: &str,
        class: ClassId,
        method: Node<'a>,
    ) -> (EntryPointId, Symbol) {
        let initializer = ["__init__", "__new__"].into_iter().find_map(|name| match self.inherited(class, name) {
            Some(Symbol::Function(id, _)) => Some(self.functions[id].clone()),
            _ => None,
        });
        let unwritten = self.unwritten_constructor(path).filter(|_| initializer.is_none());
        let (node, parameters) = match (&initializer, &unwritten) {
            (Some(function), _) => (function.node, function.parameters.iter().skip(1).cloned().collect()),
            (None, Some(constructor)) => (self.classes[class].node, parameters_of(constructor)),
            (None, None) => (self.classes[class].node, self.fields(class)),
        };
        let is_for_its_own_sake = matches!(method.text_of("name"), "__new__" | "__post_init__");
        let runs = if is_for_its_own_sake { method } else { node };
        let (entry_point, call) = self.add_entry_point(CallStyle::Call, on, path.to_owned(), runs, &parameters);
        let extras = self.root(Root::Argument { entry_point, name: "self".to_owned() });
        self.facts.entry_points[entry_point].extras = Some(extras);
        let instance = self.instantiate(class, &call, Some(extras));
        if initializer.is_none() {
            if !is_for_its_own_sake {
                self.facts.entry_points[entry_point].lines = node.line()..=node.line();
            }
            for (field, listed) in parameters.iter().zip(self.facts.entry_points[entry_point].parameters.clone()) {
                let value = Symbol::Place(listed.place);
                self.annotate(&value, field);
                self.set_attribute(&instance, field.name, &value);
            }
            if self.inherited(class, "__post_init__").is_some() {
                self.call_method(&instance, "__post_init__", Vec::new(), node);
            }
        }
        self.open_state(&instance, extras, path);
        (entry_point, instance)
    }

    /// The one that a dataclass is given, or that a class inherits from another module.
    fn unwritten_constructor(&self, path: &str) -> Option<Maker> {
        let declarations = &self.facts.declarations;
        let class = declarations.class(&Type::Named(path.into()))?;
        let is_a_record = declarations.kind_of(&class) == ClassKind::Record;
        Some(declarations.constructor(&class)).filter(|it| is_a_record || it.function.is_some())
    }

    /// What another class with no `__init__` takes: what its base in the library requires, or else the annotated names
    /// without a value in its body.
    fn fields(&mut self, class: ClassId) -> Vec<Parameter<'a>> {
        let parameter =
            |name, annotation| Parameter { name, kind: ParameterKind::Positional, default: None, annotation };
        let has_fields = |base: &str| base.starts_with("typing.") || base.starts_with("enum.");
        if let Some(Symbol::Library(base)) = self.classes[class].bases.first()
            && let Some(base) = library::lookup(base).filter(|base| !has_fields(base.name))
            && !base.required().is_empty()
        {
            // The table keeps one member of a union, so it declares nothing.
            let hinting = |hint| Annotation { hint, ..Annotation::default() };
            return base.required().into_iter().map(|it| parameter(it.name, hinting(it.ty))).collect();
        }
        if self.is_plain(class) {
            return Vec::new();
        }
        let statements = self.classes[class].node.field("body").map(Node::children).unwrap_or_default();
        let assignments = statements.into_iter().filter_map(Node::first).filter(|it| it.field("right").is_none());
        let annotated: Vec<_> = assignments.filter_map(|it| Some((it.text_of("left"), it.field("type")?))).collect();
        annotated.into_iter().map(|(name, ty)| parameter(name, self.annotation(ty))).collect()
    }

    /// Whether nothing could have given it a constructor.
    fn is_plain(&self, class: ClassId) -> bool {
        let class = &self.classes[class];
        class.home == ScopeId::MODULE && class.bases.is_empty() && class.decorated_by.is_none()
    }

    /// Lets a driver set the public attributes that a new instance always starts the same in, such as `self.count = 0`.
    fn open_state(&mut self, instance: &Symbol, extras: PlaceId, path: &str) {
        let Symbol::Instance(id) = *instance else { return };
        let (class, ty) = (self.instances[id].class, Type::Named(path.into()));
        let shared =
            self.ancestry(class).into_iter().rev().flat_map(|it| self.scopes[self.classes[it].scope].variables.clone());
        let state: std::collections::BTreeMap<_, _> = shared.chain(self.instances[id].fields.clone()).collect();
        for (name, initial) in state {
            let is_public = name.starts_with(char::is_lowercase);
            if is_public && self.is_blank(&initial) && !self.is_enumeration(class) {
                let Some(place) = self.facts.child(extras, Step::Attribute(name.to_string()), self.line) else {
                    continue;
                };
                let (declared, other) = (self.facts.declarations.member_type(&ty, &name), Symbol::Place(place));
                self.facts.declare(place, &declared);
                self.note(&other, Use::Preset);
                self.note(&other, Use::Like(self.ty(&initial)));
                self.instances[id].fields.insert(name, Symbol::choice(Symbol::Exists(place).negated(), initial, other));
            }
        }
    }

    /// Whether it is a value that state starts from, and not a setting whose text says what the code is for.
    fn is_blank(&self, value: &Symbol) -> bool {
        match value {
            Symbol::Literal(constant) => constant.length().is_none_or(|length| length == 0),
            Symbol::Collection(id) => self.facts.collections[*id].items.is_empty(),
            Symbol::Member(..) => true,
            _ => false,
        }
    }

    /// Gives the attributes that nothing sets the types that the class declares for them.
    pub(super) fn declare_extras(&mut self, made: EntryPointId) {
        let entry_point = &self.facts.entry_points[made];
        let ty = Type::Named(entry_point.path.as_str().into());
        entry_point.extras.into_iter().for_each(|extras| self.declare_members(extras, &ty));
    }

    /// For what is no real instance of a class, and still has members of the types that the class declares.
    pub(super) fn declare_members(&mut self, object: PlaceId, class: &Type) {
        for child in self.facts.places[object].children.clone() {
            let declared = self.facts.type_after(class, &self.facts.places[child].step);
            self.facts.declare(child, &declared);
        }
    }

    /// An instance that no `__init__` has seen, so that the driver supplies all its attributes.
    pub(super) fn allocate(&mut self, path: &str, class: ClassId) -> (EntryPointId, Symbol) {
        let node = self.classes[class].node;
        let (entry_point, _) = self.add_entry_point(CallStyle::Allocate, None, path.to_owned(), node, &[]);
        let extras = Some(self.root(Root::Argument { entry_point, name: "self".to_owned() }));
        (self.facts.entry_points[entry_point].extras, self.facts.entry_points[entry_point].lines) =
            (extras, node.line()..=node.line());
        (entry_point, self.blank_instance(class, extras))
    }

    /// For an abstract class: one of the snippet's subclasses that can be made, and that inherits this method.
    pub(super) fn concrete_heir(&self, path: &str, class: ClassId, method: FunctionId) -> Option<ClassId> {
        let is_abstract = |path: &str| {
            let declarations = &self.facts.declarations;
            declarations.class(&Type::Named(path.into())).is_some_and(|it| declarations.is_abstract(&it))
        };
        let name = self.functions[method].node.text_of("name");
        let is_an_heir = |&heir: &ClassId| {
            self.classes[heir].home == ScopeId::MODULE
                && self.ancestry(heir).contains(&class)
                && self.inherited(heir, name).is_some_and(|it| it.is(&Symbol::Function(method, None)))
                && !is_abstract(self.classes[heir].name)
        };
        is_abstract(path).then(|| self.classes.ids().find(is_an_heir)).flatten()
    }

    /// The public methods that change an attribute which this one reads.
    pub(super) fn preparations(&self, class: ClassId, method: FunctionId) -> Vec<FunctionId> {
        let nodes = self.functions[method].node.descendants();
        let read: Vec<&str> = nodes.into_iter().filter_map(attribute_of_self).collect();
        let changes_one = |&other: &FunctionId| {
            let function = &self.functions[other];
            let name = function.node.text_of("name");
            !name.starts_with('_')
                && function.decorators.is_empty()
                && self.inherited(class, name).is_some_and(|it| it.is(&Symbol::Function(other, None)))
                && function.node.descendants().into_iter().filter_map(changed_attribute).any(|it| read.contains(&it))
        };
        let mut found: Vec<FunctionId> = self.functions.ids().filter(changes_one).collect();
        found.sort_by_key(|&other| other == method);
        found.truncate(MAX_PREPARATIONS);
        found
    }
}

fn parameters_of(constructor: &Maker) -> Vec<Parameter<'_>> {
    let declared = constructor.parameters.iter().flat_map(|it| it.iter()).filter(|it| !it.collects());
    let parameters = declared.map(|it| Parameter {
        name: &it.name,
        kind: it.kind,
        default: it.is_optional.then(|| it.default.clone().map_or(Symbol::Unknown, Symbol::Literal)),
        annotation: Annotation { declared: it.ty.clone(), hint: Type::Unknown },
    });
    parameters.collect()
}

/// The `size` of `self.size`.
fn attribute_of_self(node: Node<'_>) -> Option<&str> {
    (node.is("attribute") && node.text_of("object") == "self").then(|| node.text_of("attribute"))
}

/// The `items` of `self.items = a`, `self.items[key] += a` and `self.items.append(a)`.
fn changed_attribute(node: Node<'_>) -> Option<&str> {
    let target = match node.kind() {
        "assignment" | "augmented_assignment" => node.field("left")?,
        "call" => {
            let fills = |method: &Node| STDLIB.filling_methods.iter().any(|it| it == method.text_of("attribute"));
            node.field("function").filter(fills)?.field("object")?
        }
        _ => return None,
    };
    attribute_of_self(target.field("value").unwrap_or(target))
}
