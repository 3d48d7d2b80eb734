//! Ways to make a block raise, for the handler that follows it or the `pytest.raises` around it.

use std::collections::HashMap;
use std::sync::LazyLock;

use indexmap::IndexSet;
use serde::Deserialize;

use super::moves::{Change, interleave};
use super::plan_run::PlanRun;
use crate::analysis::library::{self, Role};
use crate::analysis::{Facts, Handler, Operand, PlaceId, Root, Site, Step, Symbol, Use};
use crate::python::Literal;
use crate::values::plan::Goal;

/// See the table's own comments.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ErrorTable {
    never_patched: Vec<String>,
    methods: HashMap<String, Vec<KnownError>>,
    functions: HashMap<String, Vec<KnownError>>,
    first_arguments: HashMap<String, Vec<KnownError>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct KnownError {
    raises: String,
    on: BadInput,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum BadInput {
    Absent,
    Empty,
    Text(String),
    Bytes(Vec<u8>),
}

static ERRORS: LazyLock<ErrorTable> =
    LazyLock::new(|| toml::from_str(include_str!("tables/errors.toml")).expect("the bundled table is valid"));

impl BadInput {
    fn goal(&self) -> Goal {
        match self {
            Self::Absent => Goal::Absent,
            Self::Empty => Goal::Falsy,
            Self::Text(text) => Goal::is(text.as_str()),
            Self::Bytes(bytes) => Goal::is(Literal::Bytes(bytes.clone())),
        }
    }
}

/// The classes that a handler catches, as far as reading can name them.
struct Caught(Vec<Operand>);

impl Caught {
    fn by(handler: &Handler, facts: &Facts) -> Self {
        if handler.exceptions.is_empty() {
            return Self(vec![Operand::Library("Exception".to_owned())]);
        }
        let classes = handler.exceptions.iter().map(|class| class.operand(&facts.collections));
        Self(classes.filter(|class| !matches!(class, Operand::Typed(_) | Operand::Literal(_))).collect())
    }

    fn includes(&self, class: &str) -> bool {
        self.0.iter().any(|it| matches!(it, Operand::Library(caught) if library::is_subclass(class, caught)))
    }
}

impl PlanRun<'_> {
    /// Ways to make something under a `try` raise what the handler catches. Bad values come before replaced functions.
    pub fn ways_to_raise(&self, handler: &Handler) -> Vec<Change> {
        let facts = &self.plan.facts;
        let is_guarded = |site: &&Site| handler.guarded.contains(site.span) && site.entry_point == handler.entry_point;
        let sites: Vec<&Site> = facts.sites.iter().filter(is_guarded).collect();
        let places: IndexSet<PlaceId> = sites.iter().flat_map(|site| site.symbol.places(&facts.collections)).collect();
        let caught = Caught::by(handler, facts);

        let natural = places.iter().flat_map(|&place| self.as_bad_argument(place).chain(self.natural_errors(place)));
        let natural = natural.filter(|(class, _)| caught.includes(class));
        let natural: Vec<Change> = natural.map(|(_, change)| change).take(8).collect();
        let Some(error) = caught.0.first() else { return natural };
        let is_guarded_call = |place: &PlaceId| {
            matches!(facts.places[*place].step, Step::Call { .. })
                && handler.guarded.has_line(facts.places[*place].line)
        };
        let raising = places.into_iter().filter(is_guarded_call).take(4).map(|call| self.raising_from(call, error));
        let mut changes = interleave(vec![natural, raising.collect(), Vec::from_iter(self.thrown_in(handler, error))]);
        changes.extend(sites.into_iter().filter_map(|site| self.breaking_library(site, &caught)));
        changes
    }

    /// Has a call raise. A real value's method cannot be told to, so its owner becomes a stand-in.
    fn raising_from(&self, call: PlaceId, error: &Operand) -> Change {
        let goals = vec![(call, Goal::Raises(error.clone()))];
        let is_input = *self.plan.facts.places.root_of(call) == Root::Input;
        Change::Goals(self.with_objects(&goals).filter(|_| !is_input).unwrap_or(goals))
    }

    /// Has the driver throw the error in, if the block yields.
    fn thrown_in(&self, handler: &Handler, error: &Operand) -> Option<Change> {
        let (start, end) = (handler.guarded.start.0 as usize, handler.guarded.end.0 as usize);
        let yields = self.state.source.lines().take(end).skip(start - 1).any(|line| line.contains("yield"));
        handler.entry_point.filter(|_| yields).map(|entry_point| Change::Interrupt(entry_point, error.clone()))
    }

    /// Has a real module fail to import, or replaces a real function with one that raises.
    fn breaking_library(&self, site: &Site, caught: &Caught) -> Option<Change> {
        let (Symbol::Library(name), installed) = (&site.symbol, &self.plan.facts.installed) else { return None };
        let role = (library::lookup(name).map(|item| item.role))
            .or(installed.modules.contains(&**name).then_some(Role::Module))
            .or(installed.parameters.contains_key(&**name).then_some(Role::Function));
        let can_be_patched = name.contains('.') && !ERRORS.never_patched.iter().any(|it| *it == **name);
        match role? {
            Role::Module if site.guessed.is_none() && caught.includes("ModuleNotFoundError") => {
                Some(Change::BlockImport(name.to_string()))
            }
            Role::Function if can_be_patched => Some(Change::PatchToRaise(name.to_string(), caught.0.first()?.clone())),
            _ => None,
        }
    }

    /// The values for a place that make a function which it is passed to raise, each after the exception.
    fn as_bad_argument(&self, id: PlaceId) -> impl Iterator<Item = (&'static str, Change)> {
        let errors = self.plan.facts.places[id].uses.iter().filter_map(|usage| match usage {
            Use::Passed { function, .. } => ERRORS.first_arguments.get(&**function),
            _ => None,
        });
        errors.flatten().map(move |error| (error.raises.as_str(), Change::goal(id, error.on.goal())))
    }

    /// What can go wrong with a place by itself, and the exception that then follows.
    fn natural_errors(&self, id: PlaceId) -> Vec<(&'static str, Change)> {
        let places = &self.plan.facts.places;
        let (own, parent) = (|goal| Change::goal(id, goal), places[id].parent.unwrap_or(id));
        let on_parent = |goal| Change::goal(parent, goal);
        let known = |errors: &'static [KnownError]| {
            errors.iter().map(|it| (it.raises.as_str(), on_parent(it.on.goal()))).collect()
        };
        match &places[id].step {
            Step::Root(Root::Name(_)) => vec![
                ("NameError", own(Goal::Absent)),
                ("ZeroDivisionError", own(Goal::Falsy)),
                ("TypeError", own(Goal::NONE)),
            ],
            Step::Root(Root::Argument { .. }) => vec![
                ("ZeroDivisionError", own(Goal::Falsy)),
                ("TypeError", own(Goal::NONE)),
                ("StopIteration", own(Goal::Falsy)),
            ],
            Step::Root(Root::Module(_)) => vec![("ModuleNotFoundError", own(Goal::Absent))],
            Step::Root(Root::File { .. }) => {
                let (step, goal) = (Some(Step::Through("is_folder")), Some(Goal::Truthy));
                let in_the_way = Change::AddPlace { on: id, step, usage: None, goal };
                vec![("FileNotFoundError", own(Goal::Absent)), ("IsADirectoryError", in_the_way)]
            }
            Step::Attribute(_) if matches!(places.root_of(id), Root::Module(_)) => {
                vec![("ImportError", own(Goal::Absent)), ("AttributeError", own(Goal::Absent))]
            }
            Step::Attribute(method) if let Some(errors) = ERRORS.methods.get(method) => known(errors),
            Step::Attribute(_) | Step::NamedBy(_) => {
                vec![("AttributeError", own(Goal::Absent)), ("AttributeError", on_parent(Goal::NONE))]
            }
            Step::Item(Operand::Literal(index @ Literal::Int(1..))) => {
                let shorter = Change::AddPlace {
                    on: parent,
                    step: Some(Step::Through("len")),
                    usage: None,
                    goal: Some(Goal::is(index.clone())),
                };
                vec![("IndexError", shorter), ("KeyError", own(Goal::Absent)), ("TypeError", on_parent(Goal::NONE))]
            }
            Step::Item(_) => vec![
                ("KeyError", own(Goal::Absent)),
                ("KeyError", on_parent(Goal::Falsy)),
                ("IndexError", on_parent(Goal::Falsy)),
                ("TypeError", on_parent(Goal::NONE)),
            ],
            Step::Each => vec![("StopIteration", on_parent(Goal::Falsy)), ("TypeError", on_parent(Goal::NONE))],
            Step::Operator { .. } => {
                vec![("ZeroDivisionError", on_parent(Goal::Falsy)), ("TypeError", on_parent(Goal::NONE))]
            }
            Step::Through(function) if let Some(errors) = ERRORS.functions.get(*function) => known(errors),
            Step::Through(_) => vec![
                ("ValueError", on_parent(Goal::is("abc"))),
                ("ZeroDivisionError", own(Goal::Falsy)),
                ("TypeError", on_parent(Goal::NONE)),
            ],
            _ => vec![("ValueError", own(Goal::is("?"))), ("TypeError", own(Goal::NONE))],
        }
    }
}
