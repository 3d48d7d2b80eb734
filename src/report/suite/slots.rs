//! The values of a test that could come from a table, and what each is for.

use crate::analysis::declarations::{Declarations, Function};
use crate::context::{Context, Form, Item, Passing, Value};

/// Modules and classes whose calls give a constant.
const MAKERS_OF_CONSTANTS: [&str; 6] = ["datetime", "decimal", "float", "fractions", "ipaddress", "pytest"];

pub struct Slot {
    pub value: Value,
    pub text: String,
    /// The parameter or the variable that takes it, or what it is expected of.
    pub name: String,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Required,
    /// It is passed by name, and most calls would do without.
    Option,
    Expected,
}

/// In the order of the text.
pub fn of(body: &Context, function: &Function, declarations: &Declarations) -> Vec<Slot> {
    let mut finder = Finder { function, declarations, slots: Vec::new() };
    body.items().for_each(|(_, item)| finder.item(item));
    finder.slots
}

/// Whether it is the same whenever it is evaluated, and runs none of the project's code.
pub fn is_data(value: &Value) -> bool {
    match value.form() {
        Form::Literal(..) => true,
        Form::Collection(..) | Form::Dict(_) => value.children().into_iter().all(is_data),
        // `10**21`
        Form::Code(_) => {
            value.to_string().starts_with(|first: char| first.is_ascii_digit() || first == '-')
                && value.children().into_iter().all(is_data)
        }
        // `Status.PAID`
        Form::Attribute(owner, name) => {
            owner.as_variable().is_some_and(|it| it.starts_with(char::is_uppercase)) && *name == name.to_uppercase()
        }
        Form::Call(callee, arguments) => {
            let is_of_constants = MAKERS_OF_CONSTANTS.contains(&crate::python::top_level(&callee.to_string()));
            let is_a_guard = matches!(callee.last_name(), Some("raises" | "warns"));
            is_of_constants && !is_a_guard && !arguments.is_empty() && arguments.iter().all(|it| is_data(&it.value))
        }
        _ => false,
    }
}

struct Finder<'a> {
    function: &'a Function,
    declarations: &'a Declarations,
    slots: Vec<Slot>,
}

impl Finder<'_> {
    fn item(&mut self, item: &Item) {
        match item {
            Item::Bind { target, value } => self.value(value, target.last_name().unwrap_or("value"), Role::Required),
            Item::Raw { code, .. }
                if code.starts_with_keyword("assert")
                    && let [subject, expected] = code.children()[..] =>
            {
                self.value(subject, "value", Role::Required);
                let aspect = match subject.form() {
                    Form::Attribute(_, name) => name,
                    Form::Call(callee, _) => callee.as_variable().unwrap_or_default(),
                    _ => "",
                };
                self.add(expected, aspect, Role::Expected);
            }
            _ if item.reads().any(|name| name == "monkeypatch") => {}
            _ => item.values().into_iter().for_each(|value| self.value(value, "value", Role::Required)),
        }
    }

    fn value(&mut self, value: &Value, name: &str, role: Role) {
        match value.form() {
            _ if is_data(value) => self.add(value, name, role),
            Form::Call(callee, arguments) => {
                match callee.form() {
                    Form::Attribute(owner, _) => self.value(owner, name, Role::Required),
                    _ => self.value(callee, name, Role::Required),
                }
                let parameters = self.parameters_of(callee);
                for (at, argument) in arguments.iter().enumerate() {
                    match &argument.passing {
                        Passing::Keyword(keyword) if keyword == "match" => {
                            self.value(&argument.value, "message", Role::Expected)
                        }
                        Passing::Keyword(keyword) => self.value(&argument.value, keyword, Role::Option),
                        _ => self.value(&argument.value, parameters.get(at).map_or(name, String::as_str), role),
                    }
                }
            }
            Form::Lambda(..) => {}
            // A key says what a test is about, as an attribute does.
            Form::Subscript(owner, _) if owner.as_variable() == Some("result") => {}
            // `result.spans[0]`
            Form::Subscript(owner, _) if matches!(owner.form(), Form::Attribute(..) | Form::Subscript(..)) => {
                self.value(owner, name, role);
            }
            _ => value.children().into_iter().for_each(|child| self.value(child, name, role)),
        }
    }

    fn add(&mut self, value: &Value, name: &str, role: Role) {
        self.slots.push(Slot { value: value.clone(), text: value.to_string(), name: name.to_owned(), role });
    }

    /// A method goes by its name alone, which is near enough for naming a column.
    fn parameters_of(&self, callee: &Value) -> Vec<String> {
        let (declarations, name) = (self.declarations, callee.last_name().unwrap_or_default());
        let constructor =
            || declarations.constructor(&declarations.class(&declarations.type_named(name, None)?)?).parameters;
        let method = || declarations.own_functions().into_iter().find(|it| it.name() == name);
        let parameters = match name == self.function.name()
            || name.starts_with(char::is_lowercase) && self.function.name() == "__call__"
        {
            true => self.function.parameters.clone(),
            false => {
                constructor().map(|it| it.to_vec()).or_else(|| Some(method()?.parameters.clone())).unwrap_or_default()
            }
        };
        parameters.into_iter().map(|it| it.name).collect()
    }
}
