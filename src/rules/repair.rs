//! Moves that get a run past its failure: first by the kind of error, then by trying other values where it struck.

use super::moves::{Aim, Change, Move, interleave, relative};
use super::plan_run::PlanRun;
use super::steer::other_instances;
use crate::analysis::library::{self, Role, STDLIB};
use crate::analysis::{GuardKind, Operand, PlaceId, Root, Site, Step, Symbol, Use};
use crate::python::{self, Literal, Span};
use crate::schema::Stage;
use crate::search::{Owner, blame};
use crate::trace::{Failure, Frame, Phase};
use crate::types::Type;
use crate::values::Kind;
use crate::values::plan::{Goal, Trust};

const MAX_SUSPECTS: usize = 8;

impl PlanRun<'_> {
    /// The environment stage repairs only modules, files, input and outside calls.
    pub fn repairs(&self, stage: Stage) -> Vec<Move> {
        let (trace, may_change_values) = (&self.trial.trace, stage != Stage::Environment);
        let mut groups = Vec::new();
        let aimed = |line, changes| Aim::Repair(line).by(changes, None);
        for failure in trace.failures.iter().chain(self.swallowed()).filter(|failure| !failure.deliberate) {
            if may_change_values && let Some(line) = self.call_not_made(failure) {
                groups.push(aimed(line, self.other_ways_to_make(failure)));
            }
            let Some(position) = failure.position() else { continue };
            let mut changes = self.environment_repairs(failure, position.span());
            if may_change_values {
                changes.extend(self.value_repairs(failure, position.span()));
            }
            groups.push(aimed(position.line, changes));
        }
        if let (Some(line), true) = (trace.last_line, self.trial.hit_a_limit() && may_change_values) {
            groups.push(aimed(line, self.loop_endings(line)));
        }
        groups.extend(self.explanation().filter(|_| may_change_values).map(|it| vec![it]));
        interleave(groups)
    }

    /// The first line of a definition that the driver failed to get to, since what it was making for the call raised.
    fn call_not_made(&self, failure: &Failure) -> Option<u32> {
        let calls = || self.plan.calls.iter().filter_map(|&id| self.plan.facts.entry_points.get(id));
        let is_in_a_call = failure.positions().any(|at| calls().any(|call| call.lines.contains(&at.line)));
        calls().next().filter(|_| failure.phase == Phase::Driver && !is_in_a_call).map(|call| *call.lines.start())
    }

    /// Other arguments for each instance. After two of those, a stand-in for each of the class that raised.
    fn other_ways_to_make(&self, failure: &Failure) -> Vec<Change> {
        let facts = &self.plan.facts;
        let instances = || facts.places.ids().filter(|id| self.kinds.get(id) == Some(&Kind::Instance));
        let mut changes = interleave(instances().take(MAX_SUSPECTS).map(|id| other_instances(id).collect()).collect());
        let raiser = failure.frames.iter().find_map(|frame| match frame {
            Frame::Library { function, .. } => Some(function),
            _ => None,
        });
        let has_raised = |id: &PlaceId| {
            let is_named = |class: &str| raiser.is_some_and(|function| function.split('.').any(|name| name == class));
            let mut makers = facts.places[*id].declared.members().iter().map(|it| facts.declarations.makers(it));
            makers.any(|all| all.iter().any(|it| is_named(it.class.address.last_name())))
        };
        let imitations: Vec<_> = instances().filter(has_raised).map(|id| (id, Goal::Imitated)).collect();
        if !imitations.is_empty() {
            changes.insert(changes.len().min(2), Change::Goals(imitations));
        }
        changes
    }

    fn statement_around(&self, span: Span) -> Span {
        let start = self.state.outline.start_of(span.start.0);
        let end = self.state.outline.statements.get(&start).map_or(start, |statement| statement.last_line);
        Span { start: (start.min(span.start.0), 0), end: (end.max(span.end.0), u32::MAX) }
    }

    fn environment_repairs(&self, failure: &Failure, span: Span) -> Vec<Change> {
        let is = |class: &str| failure.is(class);
        let quoted: Vec<&str> = failure.message.split('\'').skip(1).step_by(2).collect();
        let places = &self.plan.facts.places;
        let mut changes = Vec::new();
        match (failure.subject.as_deref(), &quoted[..]) {
            _ if let Some((module, name)) = failure.missing_member() => {
                changes.push(Change::Distrust(format!("{module}.{name}")));
            }
            (Some(path), _) if is("FileNotFoundError") || is("NotADirectoryError") => {
                let path = relative(path);
                let statement = self.statement_around(span);
                let opened = places
                    .roots()
                    .filter(|(id, root)| matches!(root, Root::File { .. }) && statement.has_line(places[*id].line));
                changes.extend(opened.map(|(id, _)| Change::goal(id, Goal::is(path))));
                let file = |path: String, usage| Change::File { path, usage };
                changes.extend([
                    file(path.to_owned(), Some(Use::Written)),
                    file(path.to_owned(), None),
                    file(format!("{path}/"), None),
                ]);
            }
            // pandas looks for the folder before it opens a file there.
            (_, [folder]) if is("OSError") && failure.message.contains("non-existent directory") => {
                changes.push(Change::File { path: format!("{folder}/"), usage: None });
            }
            _ if is("EOFError") => {
                let input = places.find_root(Root::Input);
                changes.extend(
                    [Goal::Variant(1), Goal::Variant(2)]
                        .into_iter()
                        .filter_map(|goal| Some(Change::goal(input?, goal))),
                );
            }
            _ => {}
        }
        for site in self.sites(self.statement_around(span)) {
            if let Symbol::Library(route) | Symbol::ThirdParty(route, _) = &site.symbol
                && self.plan.facts.installed.split(route).is_some()
            {
                let is_callee = site.span.start == span.start && span.contains(site.span) && !route.ends_with("()");
                let is_module = self.plan.facts.installed.modules.contains(&**route);
                if is_callee && !is_module && (failure.unsupported || self.plan.trust == Trust::UntilTheyFail) {
                    changes.insert(0, Change::Distrust(route.replace("()", "")));
                }
                continue;
            }
            let Symbol::Library(name) = &site.symbol else { continue };
            let (module, _) = library::split_module(name);
            let callable = library::lookup(name).is_some_and(|item| matches!(item.role, Role::Function | Role::Class));
            if is("ImportError") && !module.is_empty() {
                changes.push(Change::Distrust(format!("{}.", python::top_level(module))));
            } else if failure.unsupported && callable && !module.is_empty() {
                changes.push(Change::Distrust(name.to_string()));
            }
        }
        changes.extend(self.behind_a_computed_import(failure));
        changes
    }

    /// Reading cannot follow `__import__(decode(name)).system(command)`, but the failure says where it led.
    fn behind_a_computed_import(&self, failure: &Failure) -> Option<Change> {
        let is_an_importer = |site: &Site| matches!(&site.symbol, Symbol::Library(name) if &**name == "__import__");
        let mut culprits = failure.library_call().into_iter().chain(failure.subject.as_deref());
        let change = match failure.kind.as_str() {
            "ModuleNotFoundError" => Change::MissingModule(failure.subject.clone()?),
            _ if failure.unsupported => {
                Change::OutsideCall(culprits.find(|it| STDLIB.outside.contains_key(*it))?.to_owned())
            }
            _ => return None,
        };
        self.plan.facts.sites.iter().any(is_an_importer).then_some(change)
    }

    fn value_repairs(&self, failure: &Failure, span: Span) -> Vec<Change> {
        let statement = self.statement_around(span);
        let suspects = self.suspects(failure, statement);
        let of_kind =
            |wanted: &'static [Kind]| suspects.iter().copied().filter(move |id| wanted.contains(&self.kinds[id]));
        let mut changes = Vec::new();
        match (failure.kind.as_str(), failure.subject.as_deref()) {
            ("NameError", Some(name)) => return vec![Change::Distrust(name.to_owned())],
            ("Failed", _) => {
                let unmet = self
                    .plan
                    .facts
                    .expectations
                    .iter()
                    .filter(|it| statement.has_line(it.line) && self.plan.runs(it.entry_point));
                changes.extend(unmet.flat_map(|expectation| self.ways_to_raise(expectation)));
            }
            ("AssertionError", _) => {
                let guards = self
                    .plan
                    .facts
                    .guards
                    .iter()
                    .filter(|it| it.kind == GuardKind::Assertion && self.plan.runs(it.entry_point));
                let failed = guards.filter(|guard| statement.has_line(guard.line)).take(3);
                changes.extend(failed.flat_map(|guard| self.satisfying(guard, &Goal::Truthy)));
                let helpers = of_kind(&[Kind::Assertion]).map(|id| Change::goal(id, Goal::Kind(Kind::Function)));
                changes.splice(changes.len().min(4)..changes.len().min(4), helpers);
            }
            ("KeyError", key) => {
                let key = key.and_then(Literal::parse).map(|key| Goal::Has(Operand::Literal(key)));
                for id in of_kind(&[Kind::Dict, Kind::Set]) {
                    changes.extend(
                        key.clone()
                            .into_iter()
                            .chain([Goal::Kind(Kind::DefaultDict)])
                            .map(|goal| Change::goal(id, goal)),
                    );
                }
            }
            ("IndexError" | "StopIteration", _) => {
                let longer = |id| Change::goal(id, Goal::Variant(self.spec(id).variant() + 1));
                changes.extend(of_kind(&[Kind::List, Kind::Tuple, Kind::Iterator]).map(longer));
                changes.extend(of_kind(&[Kind::Int]).map(|id| Change::goal(id, Goal::is(Literal::Int(0)))));
            }
            ("ValueError", _) if let Some(count) = expected_count(&failure.message) => {
                for &on in &suspects {
                    let unpacked = |step| Change::AddPlace { on, step, usage: Some(Use::Unpacked(count)), goal: None };
                    changes.extend([unpacked(None), unpacked(Some(Step::Each))]);
                }
            }
            ("AttributeError", _) => changes.push(Change::Probe),
            ("TypeError", _) if self.is_about_a_stand_in(failure) => changes.push(Change::Probe),
            _ => {}
        }
        changes.splice(..0, self.table_repairs(failure, &suspects));
        // A parameter that was left at its default, or an attribute as it started, may need a value after all.
        let places = self.sites(statement).flat_map(|site| site.symbol.alternatives()).filter_map(Symbol::place);
        let defaulted = places.filter(|id| {
            let place = &self.plan.facts.places[*id];
            (matches!(place.step, Step::Root(Root::Argument { .. })) || place.is_preset())
                && !self.kinds.contains_key(id)
        });
        changes.extend(defaulted.take(2).map(|id| Change::goal(id, Goal::Present)));
        let others = suspects.iter().map(|&id| self.alternatives(id, failure));
        let guesses = [span, statement].into_iter().flat_map(|span| self.guesses(span)).map(Change::Distrust).collect();
        changes.extend(interleave(std::iter::once(guesses).chain(others).collect()));
        changes.insert(changes.len().min(6), Change::Probe);
        changes
    }

    fn is_about_a_stand_in(&self, failure: &Failure) -> bool {
        blame(failure, &self.trial.context, &self.plan.facts) == Owner::StandIn
    }

    /// The built values behind a failure: those in the failing expression, in its statement, then in its callers.
    fn suspects(&self, failure: &Failure, statement: Span) -> Vec<PlaceId> {
        let facts = &self.plan.facts;
        let mut spans: Vec<Span> = failure.positions().rev().take(4).map(|at| at.span()).collect();
        spans.insert(1, statement);
        let mut suspects = Vec::new();
        for (rank, span) in spans.into_iter().enumerate() {
            // The failing expression has no value, so its operands come first: the largest parts within it.
            let mut sites: Vec<&Site> = self.sites(span).collect();
            sites.reverse();
            sites.sort_by_key(|site| rank == 0 && site.span == span);
            for place in sites.into_iter().flat_map(|site| site.symbol.places(&facts.collections)) {
                let built = facts.places.lineage(place).find(|id| self.kinds.contains_key(id));
                suspects.extend(built.filter(|id| !suspects.contains(id)));
            }
        }
        let is_a_stand_ins = self.is_about_a_stand_in(failure);
        let named = |id: &PlaceId| match self.kinds[id] {
            Kind::Object => is_a_stand_ins,
            kind => mentions(&failure.message, kind),
        };
        suspects.sort_by_key(|id| (!named(id), self.kinds[id].is_stand_in()));
        suspects.truncate(MAX_SUSPECTS);
        suspects
    }

    /// Other values for a place: other kinds, those that the message names first; then others of the same kind.
    fn alternatives(&self, id: PlaceId, failure: &Failure) -> Vec<Change> {
        let (spec, present) = (self.spec(id), self.kinds[&id]);
        let mut kinds = spec.kinds();
        kinds.retain(|&kind| kind != present && !matches!(kind, Kind::None | Kind::Bool | Kind::DefaultDict));
        kinds.sort_by_key(|&kind| {
            !(mentions(&failure.message, kind) || (kind == Kind::Function && failure.message.contains("callable")))
        });
        let object = kinds.iter().position(|&kind| kind == Kind::Object).filter(|&at| at >= 5);
        object.into_iter().for_each(|at| kinds.swap(4, at));
        // A stand-in for a table is left to the fallback, or it would win before a table of the right shape was tried.
        kinds.retain(|kind| !(present.is_table() && kind.is_stand_in()));
        let other_kinds = kinds.into_iter().take(5).map(|kind| Change::goal(id, Goal::Kind(kind))).collect();
        let same_kind: Vec<Change> = match present {
            Kind::Int | Kind::Float | Kind::Str | Kind::Bytes => {
                (1..=4).map(|nth| Change::goal(id, Goal::Variant(nth))).collect()
            }
            Kind::List | Kind::Tuple | Kind::Set if spec.each().is_opaque() => {
                [Kind::Str, Kind::List, Kind::Dict, Kind::Int]
                    .map(|kind| Change::AddPlace {
                        on: id,
                        step: Some(Step::Each),
                        usage: None,
                        goal: Some(Goal::Kind(kind)),
                    })
                    .into()
            }
            Kind::Instance => other_instances(id).collect(),
            Kind::Array | Kind::Series | Kind::Frame => return self.other_tables(id, other_kinds),
            _ => Vec::new(),
        };
        let mut changes: Vec<Change> =
            interleave(if failure.is_mismatch() { vec![other_kinds, same_kind] } else { vec![same_kind, other_kinds] });
        // An empty path is the working folder, which a pasted prefix must not hand to the snippet.
        if matches!(present, Kind::List | Kind::Tuple | Kind::Dict | Kind::Str)
            && !spec.used(&Use::Needs(Type::FilePath))
        {
            changes.push(Change::goal(id, Goal::Falsy));
        }
        changes
    }

    /// Ways out of the loops around the line where a limit struck.
    fn loop_endings(&self, line: u32) -> Vec<Change> {
        let around: Vec<u32> = std::iter::once(line).chain(self.state.outline.enclosing(line)).collect();
        let loops =
            self.plan.facts.guards.iter().rev().filter(|it| it.kind == GuardKind::While && around.contains(&it.line));
        interleave(
            loops
                .filter(|guard| self.plan.runs(guard.entry_point))
                .take(4)
                .map(|guard| self.satisfying(guard, &Goal::Falsy))
                .collect(),
        )
    }
}

/// Whether an error message speaks of this kind of value.
fn mentions(message: &str, kind: Kind) -> bool {
    let names: &[&str] = match kind {
        Kind::Str => &["str", "string"],
        Kind::Int => &["int", "integer", "integers", "number"],
        Kind::List => &["list", "iterable", "sequence"],
        Kind::Dict => &["dict", "mapping"],
        Kind::Function => &["function"],
        Kind::Class => &["type", "class"],
        Kind::None => &["NoneType"],
        Kind::Iterator => &["iterator"],
        _ => &[kind.class_name()],
    };
    message
        .split(|letter: char| !letter.is_alphanumeric() && letter != '.')
        .any(|word| !word.is_empty() && names.contains(&word))
}

/// The 3 of "not enough values to unpack (expected 3, got 2)".
fn expected_count(message: &str) -> Option<usize> {
    let (_, rest) = message.split_once("to unpack (expected ")?;
    rest.split([',', ')']).next()?.parse().ok()
}
