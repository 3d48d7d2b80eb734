//! Narrow questions, put as completions after a few examples. A model too small to choose actions can answer these.
//!
//! The runs decide what to ask: first for whatever an error says is missing or wrong, then for a call or another
//! value that leads to an uncovered line, and in the last stage for alternatives to combine.

mod grammar;
mod question;
mod world;

use std::collections::HashMap;
use std::rc::Rc;

use serde_json::{Value, json};

pub use world::lacks_world;

use super::caller::Caller;
use super::fixes::describe;
use super::window::{clip, code_at};
use super::{Error, Scene, progress};
use crate::agents::Action;
use crate::analysis::{Facts, Root};
use crate::context::{self, Context, Edit, Form, Origin, Slot};
use crate::schema::Stage;
use crate::search::{Mutation, TrialId, Variation};
use crate::trace::Failure;
use crate::values::plan::Plan;
use crate::values::{self, OpenEnd};
use grammar::Rule;
use question::{Question, Topic};

/// How often one thing is asked for on account of one line.
const MOST_TRIES: usize = 3;
/// How many other values are tried to mend one line, and to get past one guard.
const MOST_REPAIRS: usize = 4;
const MOST_TURNS: usize = 2;
/// How many values one mutation varies, and how many mutations are made.
const MOST_VARIED: usize = 3;
const MOST_MUTATIONS: usize = 2;

pub struct Questioner {
    ends: Vec<OpenEnd>,
    /// For each line, the subjects of the questions that it has led to.
    asked: HashMap<(Purpose, u32), Vec<String>>,
    /// The answers so far, by their line and subject.
    answers: HashMap<(u32, String), Vec<String>>,
    mutations: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Purpose {
    Supply,
    Repair,
    Steer,
    Vary,
}

impl Questioner {
    pub fn new(facts: &Rc<Facts>) -> Self {
        let ends = values::open_ends(&Plan::new(Rc::clone(facts)));
        Self { ends, asked: HashMap::new(), answers: HashMap::new(), mutations: 0 }
    }

    /// The action that the next answer makes, and the trial that it starts from, if there is a question left.
    pub fn ask(&mut self, scene: &Scene, caller: &mut Caller) -> Result<Option<(TrialId, Action)>, Error> {
        let state = scene.state;
        let aims: Vec<(u32, TrialId)> =
            state.uncovered().into_iter().filter_map(|line| Some((line, progress::closest(state, line)?))).collect();
        if scene.stage == Stage::Evolution {
            return self.mutation(scene, caller, &aims);
        }
        let mut failing = aims.iter().map(|&(_, base)| base);
        if let Some(found) = failing.clone().find_map(|base| Some((base, self.submodule(scene, base)?))) {
            return Ok(Some(found));
        }
        let question = failing.find_map(|base| self.about_failure(scene, base)).or_else(|| {
            let mut steering = aims.iter().filter(|_| scene.stage == Stage::Refinement);
            steering.find_map(|&(line, base)| self.about_guard(scene, line, base))
        });
        let Some(question) = question else { return Ok(None) };
        let reply = question.put(scene, caller)?;
        let answers = self.answers.entry((question.line, question.topic.wording().1)).or_default();
        answers.extend(reply.as_ref().map(|reply| reply.text.clone()));
        Ok(reply.map(|reply| (question.base, question.action(&state[question.base].context, &reply))))
    }

    fn tries(&self, purpose: Purpose, line: u32, subject: &str) -> usize {
        self.asked.get(&(purpose, line)).map_or(0, |asked| asked.iter().filter(|it| *it == subject).count())
    }

    fn total(&self, purpose: Purpose, line: u32) -> usize {
        self.asked.get(&(purpose, line)).map_or(0, Vec::len)
    }

    /// Makes a question, unless it has been put often enough.
    fn pose(&mut self, purpose: Purpose, line: u32, base: TrialId, topic: Topic, hints: Value) -> Option<Question> {
        let subject = topic.wording().1;
        let tries = self.tries(purpose, line, &subject);
        (tries < MOST_TRIES).then(|| {
            let mut unlike = self.answers.get(&(line, subject.clone())).cloned().unwrap_or_default();
            let lead = if matches!(topic, Topic::Alternatives(..)) { " [" } else { " " };
            unlike.extend(hints["present"].as_str().map(|present| format!("{lead}{present}")));
            self.asked.entry((purpose, line)).or_default().push(subject);
            Question { topic, base, line, is_repeat: tries > 0 || purpose == Purpose::Repair, unlike, hints }
        })
    }

    /// A submodule whose stand-in exists, and only has to be made importable, needs no question.
    fn submodule(&mut self, Scene { state, .. }: &Scene, base: TrialId) -> Option<Action> {
        let failure = state[base].accident().filter(|failure| failure.kind == "ModuleNotFoundError")?;
        let (module, context) = (failure.subject.as_deref().filter(|name| name.contains('.'))?, &state[base].context);
        let is_due = context.slot(module).is_some() && self.tries(Purpose::Supply, 0, module) == 0;
        is_due.then(|| {
            self.asked.entry((Purpose::Supply, 0)).or_default().push(module.to_owned());
            Action::Write(context.with_submodule(module))
        })
    }

    fn about_failure(&mut self, scene: &Scene, base: TrialId) -> Option<Question> {
        let (state, trial) = (scene.state, &scene.state[base]);
        let failure = trial.accident().filter(|_| scene.stage != Stage::Environment || lacks_world(state, trial))?;
        let line = progress::line_of(state, failure)?;
        let missing =
            world::topic(state, failure).into_iter().chain(self.missing(scene, &trial.context, failure, line));
        let supply = missing.collect::<Vec<_>>().into_iter();
        let supply = supply.take(1).find_map(|topic| self.pose(Purpose::Supply, line, base, topic, Value::Null));
        supply.or_else(|| self.repair(scene, base, failure, line))
    }

    /// The import or the value whose absence an error reports.
    fn missing(&self, scene: &Scene, context: &Context, failure: &Failure, line: u32) -> Option<Topic> {
        let name = failure.subject.as_deref().unwrap_or_default();
        let root = Root::Name(name.to_owned());
        if failure.kind == "NameError" && scene.facts.links.iter().any(|(linked, _)| *linked == root) {
            return Some(Topic::Import(name.to_owned()));
        }
        let code = code_at(scene.state, line);
        let explains = |end: &OpenEnd| match (failure.kind.as_str(), &end.root) {
            ("NameError", own) => *own == root,
            ("ModuleNotFoundError", Root::Module(_)) => format!("{}.", end.path()).starts_with(&format!("{name}.")),
            (_, Root::Patch(function)) if failure.unsupported => {
                function.rsplit('.').next().is_some_and(|it| code.contains(it))
            }
            ("AttributeError" | "ImportError" | "KeyError", _) => end.passes(name),
            _ => false,
        };
        let slots = context.slots();
        let open = self.ends.iter().filter(|it| explains(it) && !slots.iter().any(|slot| slot.path == it.path()));
        let nearest = open.min_by_key(|it| (self.tries(Purpose::Supply, line, &it.path()), it.line.abs_diff(line)));
        let unread = || (failure.kind == "NameError").then(|| Topic::Change(name.to_owned(), grammar::ANY.to_vec()));
        nearest.cloned().map(Topic::Supply).or_else(unread)
    }

    /// Another value for something that the failing line depends on.
    fn repair(&mut self, scene: &Scene, base: TrialId, failure: &Failure, line: u32) -> Option<Question> {
        if failure.unsupported || failure.kind == "NameError" || self.total(Purpose::Repair, line) >= MOST_REPAIRS {
            return None;
        }
        let lines: Vec<u32> = failure.positions().map(|at| scene.state.outline.start_of(at.line)).collect();
        let slot = self.suspect(scene, base, Purpose::Repair, line, &lines)?;
        // A container of the wrong things is the commoner mistake, so its type is doubted only the second time.
        let is_a_container = matches!(slot.value.form(), Form::Collection(..) | Form::Dict(_));
        let doubts_type =
            failure.is_mismatch() && (!is_a_container || self.tries(Purpose::Repair, line, &slot.path) > 0);
        let unwanted: Vec<Rule> =
            grammar::rule_of(&slot.value).filter(|_| doubts_type).into_iter().chain(["none"]).collect();
        let fix = scene.fixes.like(failure).find_map(|fix| match &fix.edit {
            Edit::SetValue { target, value } => Some(json!({"error": fix.error, "target": target, "value": value})),
            _ => None,
        });
        let hints = json!({"present": shown(&slot), "error": describe(failure), "fix": fix});
        self.pose(Purpose::Repair, line, base, self.change(&slot, &unwanted), hints)
    }

    fn about_guard(&mut self, scene: &Scene, line: u32, base: TrialId) -> Option<Question> {
        let guard = scene.state.outline.statements.get(&line)?.after?;
        if self.total(Purpose::Steer, line) >= MOST_TURNS {
            return None;
        }
        let code = code_at(scene.state, guard);
        let entry = scene.facts.entry_points.iter().find(|entry| entry.lines.contains(&line));
        if code.trim_start_matches("async ").starts_with("def ")
            && let Some(entry) = entry
            && scene.settings.driver
            && self.total(Purpose::Steer, line) == 0
        {
            return self.pose(Purpose::Steer, line, base, Topic::Call(grammar::call(scene.facts, entry)), Value::Null);
        }
        let slot = self.suspect(scene, base, Purpose::Steer, line, &[guard])?;
        let constant = grammar::rule_of(&slot.value).filter(|rule| matches!(*rule, "true" | "false" | "none"));
        let hints = json!({"present": shown(&slot), "guard": code});
        self.pose(Purpose::Steer, line, base, self.change(&slot, constant.as_slice()), hints)
    }

    /// The value likeliest to bear on these lines that has been asked about least.
    fn suspect(&self, scene: &Scene, base: TrialId, why: Purpose, line: u32, lines: &[u32]) -> Option<Slot> {
        let tries = |slot: &Slot| self.tries(why, line, &self.change(slot, &[]).wording().1);
        let (slot, _) = (bearing_on(scene, base, lines).into_iter())
            .filter(|(slot, _)| tries(slot) < MOST_TRIES)
            .min_by_key(|(slot, distance)| tries(slot) + distance)?;
        Some(slot)
    }

    fn change(&self, slot: &Slot, unwanted: &[Rule]) -> Topic {
        world::topic_of(slot).unwrap_or_else(|| {
            let known = self.ends.iter().find(|end| end.path() == slot.path);
            let rules = known.map_or_else(|| grammar::ANY.to_vec(), |end| grammar::rules_for(end, &end.kinds));
            Topic::Change(slot.path.clone(), grammar::without(&rules, unwanted))
        })
    }

    /// A mutation that combines the model's alternatives for the values that bear on an uncovered line.
    fn mutation(
        &mut self,
        scene: &Scene,
        caller: &mut Caller,
        aims: &[(u32, TrialId)],
    ) -> Result<Option<(TrialId, Action)>, Error> {
        for &(line, base) in aims {
            if self.mutations == MOST_MUTATIONS || self.total(Purpose::Vary, line) > 0 {
                continue;
            }
            let (context, mut variations) = (&scene.state[base].context, Vec::new());
            for (slot, _) in bearing_on(scene, base, &[line]).into_iter().take(MOST_VARIED) {
                let rules = match grammar::rule_of(&slot.value) {
                    Some("true" | "false") => vec!["true", "false"],
                    Some("none") | None => grammar::ANY.to_vec(),
                    Some(rule) => vec![rule],
                };
                let (topic, hints) = (Topic::Alternatives(slot.path.clone(), rules), json!({"present": shown(&slot)}));
                let Some(question) = self.pose(Purpose::Vary, line, base, topic, hints) else { continue };
                let question = Question { is_repeat: self.mutations > 0, ..question };
                let Some(reply) = question.put(scene, caller)? else { break };
                variations.push(Variation::new(slot.value, items(&reply.text)));
            }
            if !variations.is_empty() {
                self.mutations += 1;
                let mutation = Mutation { base: context.clone(), variations, seed: scene.settings.seed };
                return Ok(Some((base, Action::Mutate(mutation))));
            }
        }
        Ok(None)
    }
}

/// The plain values of a trial that may bear on these lines, nearest first, each with its distance.
fn bearing_on(Scene { state, .. }: &Scene, base: TrialId, lines: &[u32]) -> Vec<(Slot, usize)> {
    let relevance: Vec<_> = lines.iter().map(|&line| state.relevance(line)).collect();
    let own_words: Vec<_> = lines.iter().filter_map(|line| state.outline.statements.get(line)).collect();
    let distance = |slot: &Slot| {
        let name = slot.names().next_back()?;
        let near = relevance.iter().filter_map(|words| words.get(name)).min().map(|distance| distance + 1);
        let is_own = own_words.iter().any(|statement| statement.words.contains(name));
        if is_own { Some(0) } else { near.or(world::is_read(state, &state[base], slot).then_some(2)) }
    };
    let mut outermost: Vec<Slot> = Vec::new();
    for slot in state[base].context.slots().into_iter().filter(|slot| slot.value.is_data()) {
        if outermost.last().is_none_or(|outer| !outer.value.descendants().any(|inner| inner.is(&slot.value))) {
            outermost.push(slot);
        }
    }
    let mut found: Vec<_> = outermost.into_iter().filter_map(|slot| Some((slot.clone(), distance(&slot)?))).collect();
    found.sort_by_key(|(_, distance)| *distance);
    found
}

fn shown(slot: &Slot) -> String {
    clip(&slot.value.to_string(), 60)
}

/// The items of a list. Of one that was cut short, those that are whole.
fn items(list: &str) -> Vec<context::Value> {
    let mut closed =
        std::iter::once(list.to_owned()).chain(list.rmatch_indices(", ").map(|(at, _)| format!("{}]", &list[..at])));
    let read = |text: String| match context::Value::parse(&text, Origin::Suggested).form() {
        Form::Collection(_, items) => Some(items.clone()),
        _ => None,
    };
    closed.find_map(read).unwrap_or_default()
}
