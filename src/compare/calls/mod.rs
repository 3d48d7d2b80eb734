//! Whether two runs differ in what they did to stand-ins.
//!
//! Calls that act must be the same, and in the same order. Calls that ask may be repeated, reordered or left out, but
//! not given other arguments. Where the real code behind a stand-in would decide, the judgement is a [`Doubt`].

mod lookups;
mod replacements;
mod sites;
mod verbs;

use std::collections::BTreeSet;

use super::{Side, Version};
use crate::analysis::{Imports, Outline, library};
use crate::python::{self, Tree};
use crate::trace::{Observation, StandInCall, Trace};
use lookups::{Lookup, Way};
use replacements::Replacements;
use sites::{Site, Sites, Usage};
use verbs::Role;

pub struct CallJudge {
    sites: [Sites; 2],
    replacements: Replacements,
    /// The packages that either version imports, beyond the standard library.
    packages: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Judgement {
    Alike,
    /// With the calls of each side that show it.
    Differ([Vec<String>; 2]),
    Doubt(Doubt),
    /// A stand-in gave two answers to one question, so whatever else differs may come from that.
    Incoherent,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Doubt {
    /// What each side asks that the other does not, if anything.
    pub questions: [String; 2],
    /// The packages whose real code would settle it.
    pub libraries: BTreeSet<String>,
}

/// What one side did.
pub struct Run<'a> {
    pub trace: &'a Trace,
    /// The lines on which the statements start that it began.
    pub reached: BTreeSet<u32>,
}

#[derive(Clone)]
struct Call<'a> {
    made: &'a StandInCall,
    /// Calls with the same are taken for the same call.
    question: String,
    site: Option<&'a Site>,
    role: Role,
}

type Logs<'a> = [Vec<Call<'a>>; 2];

impl CallJudge {
    pub fn new(versions: [&Version; 2], outlines: &[Outline; 2]) -> Self {
        let trees = versions.map(|version| Tree::parse(version.subject.source));
        let roots = trees.each_ref().map(Tree::root);
        let modules = versions.iter().flat_map(|version| Imports::read(version.subject.source).modules(None));
        let packages = modules.map(|it| python::top_level(&it).to_owned()).filter(|it| !library::is_module(it));
        let packages =
            packages.filter(|it| versions.iter().all(|version| version.module.map(python::top_level) != Some(it)));
        Self {
            sites: Side::BOTH.map(|side| Sites::read(roots[side], &outlines[side])),
            replacements: Replacements::read(versions, roots, outlines),
            packages: packages.collect(),
        }
    }

    /// `differ_otherwise` says whether the runs differ in anything but their calls.
    pub fn judge(&self, runs: &[Run; 2], differ_otherwise: bool) -> Judgement {
        let doubt = |questions: [String; 2]| {
            let absent = runs.iter().flat_map(|run| &run.trace.absent_modules).map(|it| python::top_level(it));
            let is_asked = |name: &&str| questions.iter().any(|it| python::identifiers(it).next() == Some(*name));
            let libraries = self.packages.iter().map(String::as_str).chain(absent).filter(is_asked);
            Judgement::Doubt(Doubt { libraries: libraries.map(str::to_owned).collect(), questions })
        };
        if let Some(rebound) = self.replacements.rebound(&runs.each_ref().map(|run| run.reached.clone())) {
            return doubt(rebound.meanings.clone());
        }
        let mut logs = self.logs(runs);
        if !is_coherent(&logs) {
            return Judgement::Incoherent;
        }
        // Where the two of a pair were answered alike, what still differs would if they were one function too.
        let mut assumed = None;
        while let Some(Replaced { questions, were_answered_alike }) = self.next_replaced(&logs, runs) {
            if !were_answered_alike {
                return doubt(questions);
            }
            let renamed = logs[Side::New].iter_mut().filter(|it| it.question == questions[Side::New]);
            renamed.for_each(|it| it.question.clone_from(&questions[Side::Old]));
            assumed.get_or_insert(questions);
        }
        let extra = Side::BOTH.map(|side| self.asked_only_by(side, &logs));
        if extra.iter().flatten().any(|it| it.made.answer.is_none()) {
            return Judgement::Incoherent;
        }
        match other_acts(&logs).or_else(|| other_questions(&extra)) {
            Some(calls) => Judgement::Differ(calls),
            None if differ_otherwise => Judgement::Alike,
            None => {
                let open = assumed.or_else(|| left_out(&extra)).or_else(|| unguarded(&logs)).or_else(|| moved(&logs));
                open.map_or(Judgement::Alike, doubt)
            }
        }
    }

    fn logs<'a>(&'a self, runs: &[Run<'a>; 2]) -> Logs<'a> {
        let made = Side::BOTH.map(|side| {
            let calls = runs[side].trace.observations.iter().filter_map(|it| match it {
                Observation::Called(call) => Some((call, self.sites[side].of(call))),
                _ => None,
            });
            calls.collect::<Vec<_>>()
        });
        let for_their_effect =
            made.iter().flatten().filter(|(_, site)| site.is_some_and(|it| it.usage == Usage::ForItsEffect));
        let acting: BTreeSet<&str> = for_their_effect.map(|(call, _)| call.callee.as_str()).collect();
        let call = |(made, site): (&'a StandInCall, _)| {
            let role = Some(Role::of(made.name())).filter(|role| role.acts() || !acting.contains(made.callee.as_str()));
            Call { made, question: question(made), site, role: role.unwrap_or(Role::Acts) }
        };
        made.map(|calls| calls.into_iter().map(call).collect())
    }

    /// A call that only one side makes, and for which the other has something that may come to the same.
    fn next_replaced(&self, logs: &Logs, runs: &[Run; 2]) -> Option<Replaced> {
        let own = Side::BOTH.map(|side| made_only_by(side, logs));
        let replaced = |side: Side, call: &Call| {
            let others = &own[side.other()];
            let twin = call.site.filter(|_| matches!(call.role, Role::Asks | Role::Unknown));
            let twin = twin.and_then(|site| self.replacements.of(side, site.line, call.made.name()));
            let twin = twin.filter(|(line, _)| runs[side.other()].reached.contains(line));
            let is_on_the_twin = |other: &&&Call| other.site.zip(twin).is_some_and(|(site, it)| site.line == it.0);
            let alias = others.iter().find(|other| self.may_be_one(call.made, other.made));
            let counterpart = alias.or_else(|| others.iter().find(is_on_the_twin));
            let instead = counterpart.map(|it| it.question.as_str()).or(twin.map(|(_, text)| text))?;
            Some(Replaced {
                questions: side.with_other(call.question.clone(), instead.to_owned()),
                were_answered_alike: counterpart.is_some_and(|it| it.made.answer == call.made.answer),
            })
        };
        Side::BOTH.into_iter().find_map(|side| own[side].iter().find_map(|call| replaced(side, call)))
    }

    /// Whether they pass the same values to what may be one function: by keyword, by another name or module.
    fn may_be_one(&self, one: &StandInCall, other: &StandInCall) -> bool {
        let is_a_librarys = |call: &StandInCall| self.packages.contains(python::top_level(&call.callee));
        let may_have_moved = [one, other].into_iter().any(is_a_librarys) && !one.owner().contains('(');
        let is_named_alike = match one.name() == other.name() {
            true => one.owner() == other.owner() || may_have_moved,
            false => one.owner() == other.owner() && verbs::are_spelt_alike(one.name(), other.name()),
        };
        is_named_alike && pass_the_same(one, other)
    }

    /// Less the tests that the other version has too, and did not come to: `a() or b()` for `b() or a()`.
    fn asked_only_by<'l>(&self, side: Side, logs: &'l Logs) -> Vec<&'l Call<'l>> {
        let was_cut_short = |site: &Site| site.usage == Usage::Tested && self.sites[side.other()].has_one_like(site);
        let was_asked_otherwise =
            |call: &Call| logs[side.other()].iter().any(|it| it.site.zip(call.site).is_some_and(|(a, b)| a.is_like(b)));
        let mut asked = made_only_by(side, logs);
        asked.retain(|call| !call.role.acts() && (!call.site.is_some_and(was_cut_short) || was_asked_otherwise(call)));
        asked
    }
}

struct Replaced {
    questions: [String; 2],
    were_answered_alike: bool,
}

impl Call<'_> {
    fn lookup(&self) -> Option<Lookup<'_>> {
        Lookup::of(self.made).filter(|_| !self.role.acts())
    }

    fn is_like(&self, other: &Self) -> bool {
        self.question == other.question || self.lookup().zip(other.lookup()).is_some_and(|(a, b)| a.rephrases(b))
    }
}

/// Where the answer is a truth, `a >= b` asks what `a < b` does.
fn question(call: &StandInCall) -> String {
    let opposites = [("__ge__", "__lt__"), ("__gt__", "__le__"), ("__ne__", "__eq__")];
    let is_a_truth = matches!(call.answer.as_deref(), Some("True" | "False"));
    match opposites.iter().find(|(name, _)| is_a_truth && *name == call.name()) {
        Some((_, opposite)) => {
            StandInCall { callee: format!("{}.{opposite}", call.owner()), ..call.clone() }.to_string()
        }
        None => call.to_string(),
    }
}

fn made_only_by<'l>(side: Side, logs: &'l Logs) -> Vec<&'l Call<'l>> {
    logs[side].iter().filter(|call| !logs[side.other()].iter().any(|other| call.is_like(other))).collect()
}

/// Whether each question got the same answers, in the same order, from both sides.
fn is_coherent(logs: &Logs) -> bool {
    let answers = |side: Side, question: &str| {
        let mut all = Vec::from_iter(logs[side].iter().filter(|it| it.question == question).map(|it| &it.made.answer));
        all.dedup();
        all
    };
    let is_steady = |call: &Call| {
        let [old, new] = Side::BOTH.map(|side| answers(side, &call.question));
        new.is_empty() || old == new
    };
    let lookups = logs.each_ref().map(|log| Vec::from_iter(log.iter().filter_map(Call::lookup)));
    let is_contradicted =
        |old: &Lookup| lookups[Side::New].iter().any(|new| old.contradicts(*new) || new.contradicts(*old));
    let are_the_same = logs[Side::Old].iter().map(|it| &it.question).eq(logs[Side::New].iter().map(|it| &it.question));
    are_the_same
        || (logs[Side::Old].iter().filter(|it| !it.role.acts()).all(is_steady)
            && !lookups[Side::Old].iter().any(is_contradicted))
}

/// Those that are passed by position on one side may have keywords on the other.
fn pass_the_same(one: &StandInCall, other: &StandInCall) -> bool {
    let [fewer, more] = if one.arguments.len() <= other.arguments.len() { [one, other] } else { [other, one] };
    let Some(rest) = more.arguments.strip_prefix(&fewer.arguments[..]) else { return false };
    let mut named = Vec::from_iter(fewer.keywords.iter().filter(|it| !more.keywords.contains_key(it.0)).map(|it| it.1));
    let mut rest = Vec::from_iter(rest);
    named.sort();
    rest.sort();
    named == rest && more.keywords.iter().all(|(name, value)| fewer.keywords.get(name) == Some(value))
}

fn questions<'a>(calls: impl IntoIterator<Item = &'a Call<'a>>) -> Vec<String> {
    calls.into_iter().map(|it| it.question.clone()).collect()
}

fn other_acts(logs: &Logs) -> Option<[Vec<String>; 2]> {
    let [old, new] = logs.each_ref().map(|log| questions(log.iter().filter(|it| it.role.acts())));
    (old != new).then_some([old, new])
}

/// A function that both ask, each with arguments of its own; two things that both compare, each in a way of its own; or
/// an operator that only one applies.
fn other_questions(extra: &[Vec<&Call>; 2]) -> Option<[Vec<String>; 2]> {
    let differing = Side::BOTH.map(|side| {
        let is_asked_otherwise = |call: &Call| {
            extra[side.other()].iter().any(|it| match (call.role, it.role) {
                (Role::Compares, Role::Compares) => {
                    (it.made.owner(), &it.made.arguments) == (call.made.owner(), &call.made.arguments)
                }
                _ => it.made.callee == call.made.callee,
            })
        };
        questions(extra[side].iter().copied().filter(|it| it.role == Role::Operates || is_asked_otherwise(it)))
    });
    differing.iter().any(|it| !it.is_empty()).then_some(differing)
}

/// A call that only one side makes, and that may do more than ask.
fn left_out(extra: &[Vec<&Call>; 2]) -> Option<[String; 2]> {
    let first = extra.each_ref().map(|calls| calls.iter().find(|it| it.role == Role::Unknown));
    first.iter().any(Option::is_some).then(|| first.map(|it| it.map(|it| it.question.clone()).unwrap_or_default()))
}

/// `d[k]` for `d.get(k)` is the same only if the key is always there.
fn unguarded(logs: &Logs) -> Option<[String; 2]> {
    let asks = |side: Side, lookup: Lookup, way: Way| {
        logs[side].iter().filter_map(Call::lookup).any(|it| it.about == lookup.about && it.way == way)
    };
    Side::BOTH.into_iter().find_map(|side| {
        logs[side].iter().find_map(|call| {
            let lookup = call.lookup().filter(|it| it.way == Way::Subscript)?;
            let instead = logs[side.other()].iter().find(|it| it.is_like(call))?;
            (!asks(side, lookup, Way::Search) && !asks(side.other(), lookup, Way::Subscript))
                .then(|| side.with_other(call.question.clone(), instead.question.clone()))
        })
    })
}

/// A question that is put to an object on the other side of something that is done to it.
fn moved(logs: &Logs) -> Option<[String; 2]> {
    let moments = |side: Side, asked: &Call| {
        let (mut acts, mut moments) = (0, BTreeSet::new());
        for call in logs[side].iter().filter(|it| it.made.owner() == asked.made.owner()) {
            acts += usize::from(call.role == Role::Acts);
            moments.extend((call.question == asked.question).then_some(acts));
        }
        moments
    };
    let mut asked = logs[Side::Old].iter().filter(|it| !it.role.acts() && !it.made.owner().is_empty());
    asked.find_map(|call| {
        let [old, new] = Side::BOTH.map(|side| moments(side, call));
        let told = |side: Side| {
            let is_told = |it: &&Call| {
                it.question == call.question || (it.role == Role::Acts && it.made.owner() == call.made.owner())
            };
            questions(logs[side].iter().filter(is_told)).join("; ")
        };
        (!new.is_empty() && old != new).then(|| Side::BOTH.map(told))
    })
}
