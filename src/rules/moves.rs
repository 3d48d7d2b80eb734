//! A change to a plan, and what it is meant to achieve.

use std::rc::Rc;

use crate::analysis::library::STDLIB;
use crate::analysis::{EntryPointId, Operand, PlaceId, Root, Step, Use};
use crate::python::Literal;
use crate::search::in_turn;
use crate::trace::{Access, Observation};
use crate::types::Type;
use crate::values::plan::{Goal, Goals, Plan};

#[derive(Clone, Debug)]
pub struct Move {
    pub aim: Aim,
    pub change: Change,
    /// The driver call that it takes.
    pub entry_point: Option<EntryPointId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Aim {
    /// To get past the failure on this line.
    Repair(u32),
    /// To learn what keeps this line, whose failure is caught, from completing.
    Explain(u32),
    /// To take this branch.
    Branch(u32, bool),
    /// To reach this `except` or `case`, or the function that handles a subcommand.
    Clause(u32),
    /// To run this entry point's definition.
    Enter(EntryPointId),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Goals(Goals),
    /// Supply this name, though a real thing or the snippet seemed to.
    Distrust(String),
    /// Distrust this library function, and have it raise.
    PatchToRaise(String, Operand),
    /// Throw an exception of this class into the generator that this entry point makes.
    Interrupt(EntryPointId, Operand),
    /// Make this real module fail to import.
    BlockImport(String),
    /// Stand in for a module that the snippet imports by a name which it computes.
    MissingModule(String),
    /// Stand in for a function that reaches outside, in a module that is imported so.
    OutsideCall(String),
    /// Add a place that reading missed, with a use or a goal.
    AddPlace {
        on: PlaceId,
        step: Option<Step>,
        usage: Option<Use>,
        goal: Option<Goal>,
    },
    /// A file that the snippet did not open by any way that reading knows.
    File {
        path: String,
        usage: Option<Use>,
    },
    /// Look closer first.
    Probe,
    /// See the exceptions that were caught first.
    Explain,
}

impl Aim {
    /// A move for each of these changes, each with the driver call that it takes.
    pub fn by(self, changes: Vec<Change>, entry_point: Option<EntryPointId>) -> Vec<Move> {
        changes.into_iter().map(|change| Move { aim: self, change, entry_point }).collect()
    }
}

impl Change {
    /// For a move that only adds a call, or only builds again.
    pub const NONE: Self = Self::Goals(Vec::new());

    pub fn goal(place: PlaceId, goal: Goal) -> Self {
        Self::Goals(vec![(place, goal)])
    }

    pub fn apply(&self, plan: &Plan, source: &str) -> Plan {
        let mut plan = plan.clone();
        match self {
            Self::Goals(goals) => return plan.with(goals),
            Self::Distrust(name) => plan.facts = Rc::new(plan.facts.distrusting(source, name)),
            Self::PatchToRaise(name, error) => {
                plan = Self::Distrust(name.clone()).apply(&plan, source);
                let places = &plan.facts.places;
                let calls = places.find_root(Root::Patch(name.clone())).map_or(&[][..], |it| &places[it].children);
                return plan.with(&calls.iter().map(|&call| (call, Goal::Raises(error.clone()))).collect::<Goals>());
            }
            Self::Interrupt(entry_point, class) => _ = plan.interrupted.insert(*entry_point, class.clone()),
            Self::BlockImport(module) => {
                let place = add_module(&mut plan, module);
                return plan.with(&[(place, Goal::NONE)]);
            }
            Self::MissingModule(module) => _ = add_module(&mut plan, module),
            Self::OutsideCall(function) => {
                let places = &mut Rc::make_mut(&mut plan.facts).places;
                let patch = places.root(Root::Patch(function.clone()), 0);
                places.note(patch, Use::Arguments { positional: None, keywords: true });
                let result = places.child(patch, Step::Call { site: 0, first: Operand::UNKNOWN }, 0);
                if let (Some(result), Some(usual)) = (result, STDLIB.outside.get(function)) {
                    places.note(result, Use::Like(usual.clone()));
                }
            }
            Self::AddPlace { on, step, usage, goal } => {
                let facts = Rc::make_mut(&mut plan.facts);
                let place = step.clone().and_then(|step| facts.child(*on, step, 0)).unwrap_or(*on);
                usage.iter().for_each(|usage| facts.places.note(place, usage.clone()));
                return plan.with(goal.clone().map(|goal| (place, goal)).as_slice());
            }
            Self::File { path, usage } => {
                let places = &mut Rc::make_mut(&mut plan.facts).places;
                let file = places.root(Root::File { path: Operand::Literal(path.as_str().into()), line: 0 }, 0);
                usage.iter().for_each(|usage| places.note(file, usage.clone()));
            }
            Self::Probe | Self::Explain => {}
        }
        plan
    }
}

fn add_module(plan: &mut Plan, module: &str) -> PlaceId {
    let places = &mut Rc::make_mut(&mut plan.facts).places;
    let place = places.root(Root::Module(module.to_owned()), 0);
    places.note(place, Use::Imported(module.to_owned()));
    place
}

/// A path that a run reported, from the working folder if it is in there.
pub fn relative(path: &str) -> &str {
    if path == "/sandbox" { "." } else { path.strip_prefix("/sandbox/").unwrap_or(path) }
}

/// The first of each, then the second of each, and so on.
pub fn interleave<T>(groups: Vec<Vec<T>>) -> Vec<T> {
    in_turn(groups.into_iter().map(Vec::into_iter).collect()).collect()
}

/// The plan with all that a probe run saw being asked of its placeholders, and with the paths that it computed.
pub fn with_observations(plan: &Plan, observations: &[Observation]) -> Plan {
    let mut plan = plan.clone();
    for observation in observations {
        let Observation::Missed { line, path } = observation else { continue };
        let is_here = |root: &Root| matches!(root, Root::File { path: Operand::Typed(_), line: own } if own == line);
        let file = plan.facts.places.roots().find(|(id, root)| is_here(root) && plan.goals_of(*id).is_empty());
        if let Some((file, _)) = file {
            plan = plan.with(&[(file, Goal::is(relative(path)))]);
        }
    }
    let facts = Rc::make_mut(&mut plan.facts);
    let count = facts.places.ids().count();
    for observation in observations {
        let Observation::Asked { mark, path } = observation else { continue };
        let mut place = Some(PlaceId(*mark)).filter(|_| (*mark as usize) < count);
        for access in path {
            let Some(here) = place else { break };
            let key = |text: &str| Literal::parse(text).map_or(Operand::UNKNOWN, Operand::Literal);
            let step = match access {
                Access::Attribute(name) => Step::Attribute(name.clone()),
                Access::Call => {
                    facts.places.note(here, Use::Arguments { positional: None, keywords: true });
                    Step::Call { site: 0, first: Operand::UNKNOWN }
                }
                Access::Item(text) => Step::Item(key(text)),
                Access::Each => Step::Each,
                Access::Enter => Step::Enter,
                Access::Length => Step::Through("len"),
                Access::Operator(method) => match Step::operator(method) {
                    Some(step) => step,
                    None => break,
                },
                Access::SetItem | Access::Search | Access::Order | Access::Index => {
                    let usage = match access {
                        Access::SetItem => Use::ItemSet(Operand::UNKNOWN),
                        Access::Search => Use::Searched(Operand::UNKNOWN),
                        Access::Order => Use::Ordered,
                        _ => Use::Needs(Type::Int),
                    };
                    facts.places.note(here, usage);
                    break;
                }
            };
            place = facts.child(here, step, 0);
        }
    }
    plan
}
