//! Moves towards lines that a run did not reach: flip a guard, provoke a handler, call a definition.

use std::collections::BTreeSet;

use super::explore::PlanRun;
use super::moves::{Aim, Change, Move};
use super::solve::{self, Observed};
use crate::analysis::library::{self, Role};
use crate::analysis::{EntryPointId, Facts, Guard, GuardKind, Handler, Operand, PlaceId, Root, Step, Symbol, Use};
use crate::python::{Literal, Span};
use crate::values::plan::{Goal, Goals, Plan};
use crate::values::{Kind, ValueSpec};

/// The plan that a refinement starts from: every name supplied, assertions holding and `while` loops ending.
pub fn initial_plan(plan: &Plan) -> Plan {
    let mut plan = Plan { with_names: true, ..plan.with(&leading_to_given_files(&plan.facts)) };
    let facts = plan.facts.clone();
    let first_way =
        |guard: &Guard, truth| solve::ways(&facts, &Observed::new(), &guard.condition, truth).into_iter().next();
    for (index, guard) in facts.guards.iter().enumerate() {
        let is_pass = |other: &&Guard| {
            other.kind == GuardKind::While && (other.line, other.entry_point) == (guard.line, guard.entry_point)
        };
        let ways = match guard.kind {
            GuardKind::Assertion => vec![first_way(guard, true)],
            GuardKind::While if let Some(again) = facts.guards[index + 1..].iter().find(is_pass) => {
                vec![first_way(guard, true), first_way(again, false)]
            }
            _ => continue,
        };
        for goals in ways.into_iter().flatten() {
            if plan.allows(&goals) {
                plan = plan.with(&goals);
            }
        }
    }
    plan
}

/// The user's files that the snippet does not name are for the paths that it reads and leaves open, in order.
fn leading_to_given_files(facts: &Facts) -> Goals {
    let read = || facts.places.roots().filter(|(id, _)| !facts.places[*id].uses.contains(&Use::Written));
    let paths = || read().filter_map(|(_, root)| if let Root::File { path, .. } = root { Some(path) } else { None });
    let mut open: Vec<PlaceId> =
        paths().filter_map(|path| if let Operand::Place(id) = path { Some(*id) } else { None }).collect();
    open.dedup();
    let unnamed =
        facts.options.files.iter().filter(|file| !paths().any(|path| *path == Operand::Literal(file.as_str().into())));
    open.into_iter().zip(unnamed).map(|(place, file)| (place, Goal::is(file.as_str()))).collect()
}

impl PlanRun<'_> {
    /// Everything that might lead from this run to one of the `wanted` lines.
    pub fn steering(&self, wanted: &BTreeSet<u32>) -> Vec<Vec<Move>> {
        let (facts, trace) = (&self.plan.facts, &self.trial.trace);
        let mut groups = Vec::new();
        let branches: BTreeSet<u32> = trace.branches.iter().map(|&(line, _)| line).collect();
        for line in branches {
            groups.extend(
                [true, false]
                    .into_iter()
                    .filter(|&way| !trace.branches.contains(&(line, way)))
                    .map(|way| self.flips(line, way)),
            );
        }
        for guard in facts.guards.iter().filter(|guard| guard.kind == GuardKind::Case && wanted.contains(&guard.line)) {
            if self.state.outline.enclosing(guard.line).next().is_some_and(|line| trace.covered.contains(&line)) {
                groups.push(
                    self.satisfying(guard, true)
                        .into_iter()
                        .map(|change| Move { aim: Aim::Clause(guard.line), change, entry_point: guard.entry_point })
                        .collect(),
                );
            }
        }
        for handler in
            facts.handlers.iter().filter(|it| trace.covered.contains(&it.try_line) && !trace.covered.contains(&it.line))
        {
            let changes = self.ways_to_raise(handler).into_iter();
            groups.push(
                changes
                    .map(|change| Move { aim: Aim::Clause(handler.line), change, entry_point: handler.entry_point })
                    .collect(),
            );
        }
        let calls = facts.entry_points.ids().filter(|&id| self.is_worth_calling(id, wanted));
        groups.extend(calls.map(|id| vec![Move { aim: Aim::Enter(id), change: Change::NONE, entry_point: Some(id) }]));
        groups
    }

    /// Whether a call that the driver does not make yet would get to a definition with a wanted line in it.
    fn is_worth_calling(&self, id: EntryPointId, wanted: &BTreeSet<u32>) -> bool {
        let (facts, outline, trace) = (&self.plan.facts, &self.state.outline, &self.trial.trace);
        if self.plan.calls.contains(&id) || wanted.range(facts.entry_points[id].lines.clone()).next().is_none() {
            return false;
        }
        let outermost = &facts.entry_points[facts.call_chain(id).last().unwrap_or(id)];
        let line = *outermost.lines.start();
        let class = outline.enclosing(line).last().filter(|_| outermost.extras.is_some());
        // A definition with its body on the same line has run, though the line is not covered yet.
        let is_defined = trace.line_fuel.contains_key(&class.unwrap_or(line));
        is_defined && !outline.redefinition(line).is_some_and(|(again, _)| trace.covered.contains(&again))
    }

    fn flips(&self, line: u32, way: bool) -> Vec<Move> {
        let guards = self
            .plan
            .facts
            .guards
            .iter()
            .filter(|it| it.line == line && matches!(it.kind, GuardKind::Branch | GuardKind::While));
        // Those that this run went through come before those that need a further call.
        let (own, others): (Vec<_>, Vec<_>) = guards.partition(|guard| self.plan.runs(guard.entry_point));
        let aim = Aim::Branch(line, way);
        let each = own.iter().take(6).chain(others.iter().take(2)).map(|guard| {
            self.satisfying(guard, way)
                .into_iter()
                .map(|change| Move { aim, change, entry_point: guard.entry_point })
                .collect()
        });
        let mut moves = interleave(each.collect());
        let longer = self.more_passes(line).into_iter().map(|change| Move { aim, change, entry_point: None });
        moves.splice(moves.len().min(3)..moves.len().min(3), longer);
        moves
    }

    /// A guard in a loop may depend on what an earlier pass left behind.
    fn more_passes(&self, line: u32) -> Vec<Change> {
        let facts = &self.plan.facts;
        let around: Vec<u32> = self.state.outline.enclosing(line).collect();
        let heads = facts.guards.iter().filter(|it| around.contains(&it.line) && self.plan.runs(it.entry_point));
        let walked = heads.flat_map(|head| head.condition.places(&facts.collections)).filter(|id| {
            let spec = ValueSpec::new(self.plan, vec![*id]);
            self.kinds.get(id) == Some(&Kind::List) && spec.variant() == 0 && !spec.any_element().is_empty()
        });
        walked.take(2).map(|id| Change::goal(id, Goal::Variant(1))).collect()
    }

    /// Changes that might give a guard this truth, most likely first.
    pub fn satisfying(&self, guard: &Guard, truth: bool) -> Vec<Change> {
        let ways = solve::ways(&self.plan.facts, self.observed, &guard.condition, truth);
        let forced: Vec<Goals> = ways.iter().take(2).filter_map(|goals| self.with_objects(goals)).collect();
        let held: Vec<Goals> = ways.iter().take(2).filter_map(|goals| self.staying_on_the_path(guard, goals)).collect();
        let mut changes: Vec<Change> = interleave(vec![ways, held]).into_iter().map(Change::Goals).collect();
        let is_unnamed_file =
            |id: &PlaceId| matches!(self.plan.facts.places.root_of(*id), Root::File { path: Operand::Typed(_), .. });
        if has_comparison(&guard.condition)
            || guard.condition.places(&self.plan.facts.collections).iter().any(is_unnamed_file)
        {
            changes.insert(changes.len().min(2), Change::Probe);
        }
        changes.extend(forced.into_iter().map(Change::Goals));
        changes.extend(self.guesses(guard.span).map(Change::Distrust));
        changes
    }

    /// The goals, with those that keep the earlier guards on the same values falling as they did on the way here.
    fn staying_on_the_path(&self, guard: &Guard, goals: &Goals) -> Option<Goals> {
        let (facts, branches) = (&self.plan.facts, &self.trial.trace.branches);
        let is_affected = |(place, _): &(PlaceId, Goal)| {
            goals.iter().any(|(own, _)| facts.places.lineage(*own).any(|it| it == *place))
        };
        let earlier = facts
            .guards
            .iter()
            .filter(|it| it.line < guard.line && it.entry_point == guard.entry_point && it.kind == GuardKind::Branch);
        let mut all = goals.clone();
        for earlier in earlier.rev().take(8) {
            let [no, yes] = [false, true].map(|way| branches.contains(&(earlier.line, way)));
            let ways = if no == yes { Vec::new() } else { solve::ways(facts, self.observed, &earlier.condition, yes) };
            let agrees = |way: &Goals| {
                !way.iter().any(|(place, goal)| all.iter().any(|(own, it)| own == place && it.conflicts_with(goal)))
            };
            let way = ways.into_iter().find(agrees).filter(|way| way.iter().any(is_affected));
            all.extend(way.into_iter().flatten());
        }
        (all.len() > goals.len()).then_some(all)
    }

    /// The goals again, with stand-ins for the real values whose methods would not heed them.
    fn with_objects(&self, goals: &Goals) -> Option<Goals> {
        let places = &self.plan.facts.places;
        let unbuilt = goals.iter().filter(|(place, _)| !self.kinds.contains_key(place));
        let owners = unbuilt.filter_map(|(place, _)| places.lineage(*place).find(|id| self.kinds.contains_key(id)));
        let forced: Goals =
            owners.filter(|id| !self.kinds[id].is_stand_in()).map(|id| (id, Goal::Kind(Kind::Object))).collect();
        (!forced.is_empty()).then(|| [goals.clone(), forced].concat())
    }

    /// The names in a span that were only guessed to be real.
    pub fn guesses(&self, span: Span) -> impl Iterator<Item = String> {
        let names: BTreeSet<String> = self.sites(span).filter_map(|site| site.guessed.clone()).collect();
        names.into_iter()
    }

    /// Ways to make something under a `try` raise what the handler catches.
    pub fn ways_to_raise(&self, handler: &Handler) -> Vec<Change> {
        let facts = &self.plan.facts;
        let within = || {
            facts
                .sites
                .iter()
                .filter(|site| handler.guarded.contains(site.span) && site.entry_point == handler.entry_point)
        };
        let mut places: Vec<PlaceId> = within().flat_map(|site| site.symbol.places(&facts.collections)).collect();
        let mut seen = BTreeSet::new();
        places.retain(|&place| seen.insert(place));
        let mut errors: Vec<Operand> =
            handler.exceptions.iter().map(|class| class.operand(&facts.collections)).collect();
        errors.retain(|error| !matches!(error, Operand::Typed(_) | Operand::Literal(_)));
        if handler.exceptions.is_empty() {
            errors.push(Operand::Library("Exception".to_owned()));
        }
        let catches = |class: &str| {
            errors.iter().any(|it| matches!(it, Operand::Library(caught) if library::is_subclass(class, caught)))
        };

        let natural = places.iter().flat_map(|&place| self.natural_errors(place)).filter(|(class, _)| catches(class));
        let natural: Vec<Change> = natural.map(|(_, change)| change).take(8).collect();
        let Some(error) = errors.first() else { return natural };
        let calls = places.iter().filter(|&&place| {
            matches!(facts.places[place].step, Step::Call { .. }) && handler.guarded.has_line(facts.places[place].line)
        });
        let raising = calls.take(4).map(|&call| {
            let goals = vec![(call, Goal::Raises(error.clone()))];
            let is_input = *facts.places.root_of(call) == Root::Input;
            Change::Goals(self.with_objects(&goals).filter(|_| !is_input).unwrap_or(goals))
        });
        let (start, end) = (handler.guarded.start.0 as usize, handler.guarded.end.0 as usize);
        let yields = self.state.source.lines().take(end).skip(start - 1).any(|line| line.contains("yield"));
        let thrown =
            handler.entry_point.filter(|_| yields).map(|entry_point| Change::Interrupt(entry_point, error.clone()));
        let mut changes = interleave(vec![natural, raising.collect(), thrown.into_iter().collect()]);
        for site in within() {
            let Symbol::Library(name) = &site.symbol else { continue };
            let is_installed = facts.installed.modules.contains(&**name).then_some(Role::Module);
            let is_called = facts.installed.parameters.contains_key(&**name).then_some(Role::Function);
            match (library::lookup(name).map(|item| item.role).or(is_installed).or(is_called), &site.guessed) {
                (Some(Role::Module), None) if catches("ModuleNotFoundError") => {
                    changes.push(Change::BlockImport(name.to_string()))
                }
                (Some(Role::Function), _) if name.contains('.') && **name != *"sys.exit" => {
                    changes.push(Change::PatchToRaise(name.to_string(), error.clone()))
                }
                _ => {}
            }
        }
        changes
    }

    /// What can go wrong with a place by itself, and the exception that then follows.
    fn natural_errors(&self, id: PlaceId) -> Vec<(&'static str, Change)> {
        let places = &self.plan.facts.places;
        let (own, parent) = (|goal| Change::goal(id, goal), places[id].parent.unwrap_or(id));
        let on_parent = |goal| Change::goal(parent, goal);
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
            Step::Attribute(name) if matches!(name.as_str(), "index" | "remove") => {
                vec![("ValueError", on_parent(Goal::Falsy))]
            }
            Step::Attribute(name) if name == "pop" => {
                vec![("IndexError", on_parent(Goal::Falsy)), ("KeyError", on_parent(Goal::Falsy))]
            }
            Step::Attribute(name) if name == "decode" => {
                vec![("UnicodeDecodeError", on_parent(Goal::is(Literal::Bytes(vec![0xff]))))]
            }
            Step::Attribute(name) if name == "encode" => vec![("UnicodeEncodeError", on_parent(Goal::is("é\u{20ac}")))],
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
            Step::Through("open" | "stat" | "list") => vec![("FileNotFoundError", on_parent(Goal::Absent))],
            Step::Through("json.load" | "json.loads") => {
                vec![("json.JSONDecodeError", on_parent(Goal::is("not json")))]
            }
            Step::Through("eval" | "ast.literal_eval") => vec![("SyntaxError", on_parent(Goal::is("not python!")))],
            Step::Through(_) => vec![
                ("ValueError", on_parent(Goal::is("abc"))),
                ("ZeroDivisionError", own(Goal::Falsy)),
                ("TypeError", on_parent(Goal::NONE)),
            ],
            _ => vec![("ValueError", own(Goal::is("?"))), ("TypeError", own(Goal::NONE))],
        }
    }
}

fn has_comparison(condition: &Symbol) -> bool {
    match condition {
        Symbol::Compare(..) => true,
        Symbol::Not(inner) => has_comparison(inner),
        Symbol::And(parts) | Symbol::Or(parts) => parts.iter().any(has_comparison),
        _ => false,
    }
}

/// The first of each, then the second of each, and so on.
pub fn interleave<T>(groups: Vec<Vec<T>>) -> Vec<T> {
    let mut ranked: Vec<(usize, T)> = groups.into_iter().flat_map(|group| group.into_iter().enumerate()).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, item)| item).collect()
}
