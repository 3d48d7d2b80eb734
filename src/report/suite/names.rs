//! Names that say what a test is about: `test_cart_total_with_no_discount_after_add`.

use std::collections::HashSet;

use super::case::Case;
use super::slots::{Role, Slot};
use crate::analysis::{CallStyle, library};
use crate::context::{Form, Item, Section, Value};
use crate::python::{self, Literal, snake_case};
use crate::values::draw::Callee;

/// A name says this much of what sets a test apart, or more if another test would have the same.
const USUAL_TRAITS: usize = 2;
const MAX_TRAITS: usize = 4;
const MAX_WORD: usize = 14;

/// Those that a file has given out.
#[derive(Default)]
pub struct Names(HashSet<String>);

impl Names {
    /// One for each group of the cases of one function.
    pub fn for_groups(&mut self, callee: &Callee, groups: &[Vec<&Case>]) -> Vec<String> {
        let traits: Vec<Vec<Trait>> = groups.iter().map(|group| shared(group, traits)).collect();
        let frequency = |it: &Trait| traits.iter().filter(|all| all.contains(it)).count();
        let named = groups.iter().zip(&traits).map(|(group, own)| {
            // `no_limit` says `limit` too.
            let is_implied = |it: &Trait| own.iter().any(|other| !other.is_incidental && other.says_more_than(it));
            let mut telling: Vec<&Trait> =
                own.iter().filter(|it| frequency(it) < groups.len() && !is_implied(it)).collect();
            telling.sort_by_key(|it| (it.is_incidental, frequency(it)));
            let usual = telling.iter().filter(|it| !it.is_incidental).count().min(USUAL_TRAITS);
            let ending = shared(group, ending).concat();
            let ending = if groups.len() > 1 || !(ending.starts_with("_is_") || ending == "_changes_nothing") {
                ending
            } else {
                String::new()
            };
            let name = |count: usize| format!("test_{}{}{ending}", subject(callee), phrase(&telling[..count]));
            let longer = (usual..=telling.len().min(MAX_TRAITS)).map(name);
            let numbered = (2..).map(|number| format!("{}_{number}", name(usual)));
            longer.chain(numbered).find(|name| self.0.insert(name.clone())).unwrap_or_default()
        });
        named.collect()
    }
}

/// The parameters of a function that takes these slots from a table.
pub fn for_columns(group: &[&Case], columns: &[usize]) -> Vec<String> {
    let slots = || columns.iter().map(|&at| &group[0].slots[at]);
    let expectations = slots().filter(|slot| slot.role == Role::Expected).count();
    let mut names: Vec<String> = Vec::new();
    for Slot { name, role, value, .. } in slots() {
        let name = match (role, name.trim_start_matches('_')) {
            (Role::Expected, "message") => "message".to_owned(),
            (Role::Expected, name) if expectations == 1 || name.is_empty() => "expected".to_owned(),
            (Role::Expected, name) => format!("expected_{name}"),
            (_, name) => name.to_owned(),
        };
        let is_free = |it: &String| {
            let is_its_variable = |(_, item): (_, &Item)| item.name() == Some(it) && item.values()[0].is(value);
            let is_mentioned = group[0].mentions(it) && !group[0].body.items().any(is_its_variable);
            let is_used = names.contains(it) || is_mentioned || library::builtin(it).is_some();
            python::is_identifier(it) && !is_used && !["request", "pytest", "self"].contains(&it.as_str())
        };
        let other = if names.contains(&name) { format!("other_{name}") } else { format!("{name}_value") };
        let numbered = (2..).map(|number| format!("value_{number}"));
        names.extend([name, other].into_iter().chain(numbered).find(is_free));
    }
    names
}

fn shared<T: PartialEq>(group: &[&Case], of: fn(&Case) -> Vec<T>) -> Vec<T> {
    let mut all = group.iter().map(|case| of(case));
    let first = all.next().unwrap_or_default();
    all.fold(first, |kept, other| kept.into_iter().filter(|it| other.contains(it)).collect())
}

/// `cart_total`, `cart_init`, `cart_set_limit`, `cart__prune`
fn subject(Callee { function, class }: &Callee) -> String {
    let verb = match function.style {
        CallStyle::Set => "set_",
        CallStyle::Delete => "delete_",
        _ => "",
    };
    let class = class.as_ref().map(|class| format!("{}_", snake_case(&class.path))).unwrap_or_default();
    let name = match function.name() {
        // A class often has a `contains` too.
        "__contains__" => "membership",
        name if python::is_dunder(name) => name.trim_matches('_'),
        name => name,
    };
    format!("{class}{verb}{name}")
}

/// Something that is so of a test, and may not be of the others.
#[derive(PartialEq)]
struct Trait {
    /// `with`, `after` or `gives`
    link: &'static str,
    words: String,
    /// Whether it is only worth saying to tell two tests apart.
    is_incidental: bool,
}

impl Trait {
    fn says_more_than(&self, other: &Self) -> bool {
        self.words != other.words && format!("_{}_", self.words).contains(&format!("_{}_", other.words))
    }
}

fn phrase(traits: &[&Trait]) -> String {
    let clause = |link: &str| {
        let is_said = |it: &&&Trait| it.link == link && !traits.iter().any(|other| other.says_more_than(it));
        let words: Vec<&str> = traits.iter().filter(is_said).map(|it| it.words.as_str()).collect();
        if words.is_empty() { String::new() } else { format!("_{link}_{}", words.join("_and_")) }
    };
    ["with", "after", "gives"].map(clause).concat()
}

fn traits(case: &Case) -> Vec<Trait> {
    let inputs = case.slots.iter().filter(|slot| slot.role != Role::Expected);
    let mut traits: Vec<Trait> = inputs.flat_map(of_input).collect();
    let driver: Vec<&Item> = case.test.context.items().filter(|it| it.0 == Section::Driver).map(|it| it.1).collect();
    for item in &driver[..driver.len().saturating_sub(1)] {
        let step = match item {
            Item::Call(call) => call.as_call().and_then(|(callee, _)| callee.last_name()).map(snake_case),
            Item::Bind { target, .. } if item.name().is_none() => target.last_name().map(|it| format!("setting_{it}")),
            _ => None,
        };
        traits.extend(step.map(|words| Trait { link: "after", words, is_incidental: false }));
    }
    let calls = driver.iter().flat_map(|item| item.descendants()).filter_map(Value::as_call);
    for (callee, arguments) in calls {
        let objects = arguments.iter().filter(|it| !super::slots::is_data(&it.value)).filter_map(|it| it.name());
        traits.extend(objects.map(|name| Trait { link: "with", words: snake_case(name), is_incidental: false }));
        let Callee { function, class } = &case.test.callee;
        let is_the_subject = |name: &str| name == function.name() || class.iter().any(|it| it.last_name() == name);
        let maker = callee.last_name().filter(|name| !is_the_subject(name));
        traits.extend(maker.map(|name| Trait { link: "with", words: snake_case(name), is_incidental: true }));
    }
    for (_, item) in case.test.context.items().filter(|it| it.0 == Section::Prefix) {
        let Item::Bind { target, .. } = item else { continue };
        let set = target
            .descendants()
            .find_map(Value::text)
            .or(target.descendants().find_map(Value::last_name).map(Into::into));
        traits.extend(set.map(|name| Trait { link: "with", words: name.to_lowercase(), is_incidental: false }));
    }
    let is_generic = |name: &str| name == "message" || library::builtin(name).is_some();
    let checked = case.slots.iter().filter(|slot| slot.role == Role::Expected && !is_generic(&slot.name));
    traits.extend(checked.map(|slot| Trait { link: "gives", words: snake_case(&slot.name), is_incidental: true }));
    let mut seen = HashSet::new();
    traits.retain(|it| python::is_identifier(&it.words) && seen.insert(it.words.clone()));
    traits
}

/// `no_limit`, `empty_name`, `status_paid`
fn of_input(Slot { value, name, role, .. }: &Slot) -> Vec<Trait> {
    let name = snake_case(name);
    let striking = match value.form() {
        Form::Literal(Literal::None, _) => Some(format!("no_{name}")),
        Form::Literal(Literal::Bool(true), _) if *role == Role::Option => Some(name.clone()),
        Form::Literal(Literal::Bool(truth), _) => Some(format!("{name}_{truth}")),
        Form::Literal(literal, _) if literal.number() == Some(0.0) => Some(format!("zero_{name}")),
        Form::Literal(literal, _) if literal.number().is_some_and(|it| it < 0.0) => Some(format!("negative_{name}")),
        Form::Literal(literal, _) if !literal.is_truthy() => Some(format!("empty_{name}")),
        Form::Collection(..) | Form::Dict(_) if value.children().is_empty() => Some(format!("empty_{name}")),
        Form::Attribute(_, member) => Some(format!("{name}_{}", snake_case(member))),
        _ => None,
    };
    let is_a_word = |text: &String| text.len() <= MAX_WORD && text.chars().all(|it| it.is_ascii_alphanumeric());
    let spelled = value.text().or_else(|| value.literal().map(Literal::to_string)).filter(is_a_word);
    let kind = value.constant().map(|it| format!("{}_{name}", it.type_name()));
    let incidental = spelled.map(|it| format!("{name}_{}", it.to_lowercase())).or(kind).filter(|_| striking.is_none());
    let told = striking.into_iter().chain((*role == Role::Option).then_some(name)).map(|words| (words, false));
    told.chain(incidental.map(|words| (words, true)))
        .map(|(words, is_incidental)| Trait { link: "with", words, is_incidental })
        .collect()
}

fn ending(case: &Case) -> Vec<String> {
    let account = &case.test.account;
    let is_quiet = account.changes.is_empty() && account.stdout.is_empty();
    let ending = match (&account.raises, &account.result[..]) {
        (Some(error), _) => format!("_raises_{}", snake_case(python::last_name(&error.class))),
        _ if account.warns.is_some() => "_warns".to_owned(),
        _ if case.test.changes_nothing() => "_changes_nothing".to_owned(),
        (_, [only]) if only.subject == "result" && is_quiet => match only.expected.as_str() {
            "None" | "True" | "False" => format!("_is_{}", only.expected.to_lowercase()),
            "''" | "[]" | "{}" | "()" | "set()" => "_is_empty".to_owned(),
            _ => String::new(),
        },
        _ => String::new(),
    };
    vec![ending]
}
