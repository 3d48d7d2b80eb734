//! Narrow questions, put as completions after a few examples. A model too small to choose actions can answer these.
//!
//! The runs decide what to ask: first for whatever an error says is missing or wrong, then for a call or another
//! value that leads to an uncovered line, and in the last stage for alternatives to combine.

mod question;
mod shape;
mod unknowns;
mod world;

use std::collections::HashMap;

use serde_json::{Value, json};

pub use world::lacks_world;

use super::caller::Caller;
use super::fixes::describe;
use super::window::{clip, code_at};
use super::{Error, Scene, progress};
use crate::agents::{Action, TrialId, Variation, varying};
use crate::analysis::{CallStyle, Facts, Passing, Root};
use crate::context::{Context, Edit, Slot};
use crate::python::{self, Tree};
use crate::schema::Stage;
use crate::trace::Failure;
use question::{Question, Topic, quoted};
use shape::Shape;
use unknowns::Unknown;

/// How often one thing is asked for on account of one line.
const MOST_TRIES: usize = 3;
/// How many other values are tried to mend one line, and to get past one guard.
const MOST_REPAIRS: usize = 4;
const MOST_TURNS: usize = 2;
/// How many values one generator varies, and how many generators are made.
const MOST_VARIED: usize = 3;
const MOST_GENERATORS: usize = 2;

pub struct Questioner {
    unknowns: Vec<Unknown>,
    /// For each line, the subjects of the questions that it has led to.
    asked: HashMap<(Purpose, u32), Vec<String>>,
    /// The answers so far, by their line and subject.
    answers: HashMap<(u32, String), Vec<String>>,
    generators: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Purpose {
    Supply,
    Repair,
    Steer,
    Vary,
}

impl Questioner {
    pub fn new(facts: &Facts) -> Self {
        Self { unknowns: unknowns::read(&facts.places), asked: HashMap::new(), answers: HashMap::new(), generators: 0 }
    }

    /// The action that the next answer makes, and the trial that it starts from, if there is a question left.
    pub fn ask(&mut self, scene: &Scene, caller: &mut Caller) -> Result<Option<(TrialId, Action)>, Error> {
        let state = scene.state;
        let aims: Vec<(u32, TrialId)> =
            state.uncovered().into_iter().filter_map(|line| Some((line, progress::closest(state, line)?))).collect();
        if scene.stage == Stage::Evolution {
            return self.generator(scene, caller, &aims);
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
        let name = match failure.kind.as_str() {
            "ImportError" => failure.message.split('\'').nth(1),
            _ => failure.subject.as_deref(),
        };
        let name = name.unwrap_or_default();
        let root = Root::Name(name.to_owned());
        if failure.kind == "NameError" && scene.facts.links.iter().any(|(linked, _)| *linked == root) {
            return Some(Topic::Import(name.to_owned()));
        }
        let code = code_at(scene.state, line);
        let explains = |unknown: &Unknown| match (failure.kind.as_str(), &unknown.root) {
            ("NameError", own) => *own == root,
            ("ModuleNotFoundError", Root::Module(_)) => format!("{}.", unknown.path()).starts_with(&format!("{name}.")),
            (_, Root::Patch(function)) if failure.unsupported => {
                function.rsplit('.').next().is_some_and(|it| code.contains(it))
            }
            ("AttributeError" | "ImportError" | "KeyError", _) => unknown.passes(name),
            _ => false,
        };
        let slots = context.slots();
        let open = self.unknowns.iter().filter(|it| explains(it) && !slots.iter().any(|slot| slot.path == it.path()));
        let nearest = open.min_by_key(|it| (self.tries(Purpose::Supply, line, &it.path()), it.line.abs_diff(line)));
        let unread = || (failure.kind == "NameError").then(|| Topic::Change(name.to_owned(), shape::ANY.to_vec()));
        nearest.cloned().map(Topic::Supply).or_else(unread)
    }

    /// Another value for something that the failing line depends on.
    fn repair(&mut self, scene: &Scene, base: TrialId, failure: &Failure, line: u32) -> Option<Question> {
        if failure.unsupported || failure.kind == "NameError" || self.total(Purpose::Repair, line) >= MOST_REPAIRS {
            return None;
        }
        let lines: Vec<u32> = failure.frames.iter().map(|at| scene.state.outline.start_of(at.line)).collect();
        let (slot, present) = self.suspect(scene, base, Purpose::Repair, line, &lines)?;
        // A container of the wrong things is the commoner mistake, so its type is doubted only the second time.
        let doubts_type = matches!(failure.kind.as_str(), "TypeError" | "AttributeError")
            && (!present.starts_with(['[', '{', '(']) || self.tries(Purpose::Repair, line, &slot.path) > 0);
        let unwanted: Vec<Shape> = shape::of(&present).filter(|_| doubts_type).into_iter().chain(["none"]).collect();
        let fix = scene.fixes.like(failure).find_map(|fix| match &fix.edit {
            Edit::SetValue { target, value } => Some(json!({"error": fix.error, "target": target, "value": value})),
            _ => None,
        });
        let hints = json!({"present": clip(&present, 60), "error": describe(failure), "fix": fix});
        self.pose(Purpose::Repair, line, base, self.change(&slot, &unwanted), hints)
    }

    fn about_guard(&mut self, scene: &Scene, line: u32, base: TrialId) -> Option<Question> {
        let guard = scene.state.outline.statements.get(&line)?.after?;
        if self.total(Purpose::Steer, line) >= MOST_TURNS {
            return None;
        }
        let code = code_at(scene.state, guard);
        let mut entries = scene.facts.entries.iter().enumerate().filter(|(_, entry)| entry.lines.contains(&line));
        if code.trim_start_matches("async ").starts_with("def ")
            && let Some(call) = entries.find_map(|(index, _)| call_rule(scene.facts, index))
            && scene.settings.driver
            && self.total(Purpose::Steer, line) == 0
        {
            return self.pose(Purpose::Steer, line, base, Topic::Call(call), Value::Null);
        }
        let (slot, present) = self.suspect(scene, base, Purpose::Steer, line, &[guard])?;
        let constant = shape::of(&present).filter(|shape| matches!(*shape, "true" | "false" | "none"));
        let hints = json!({"present": clip(&present, 60), "guard": code});
        self.pose(Purpose::Steer, line, base, self.change(&slot, constant.as_slice()), hints)
    }

    /// The value likeliest to bear on these lines that has been asked about least, and its text.
    fn suspect(&self, scene: &Scene, base: TrialId, why: Purpose, line: u32, lines: &[u32]) -> Option<(Slot, String)> {
        let tries = |slot: &Slot| self.tries(why, line, &self.change(slot, &[]).wording().1);
        let (slot, _) = (bearing_on(scene, base, lines).into_iter())
            .filter(|(slot, _)| tries(slot) < MOST_TRIES)
            .min_by_key(|(slot, distance)| tries(slot) + distance)?;
        let present = scene.state[base].context.text_of(&slot).to_owned();
        Some((slot, present))
    }

    fn change(&self, slot: &Slot, unwanted: &[Shape]) -> Topic {
        world::topic_of(slot).unwrap_or_else(|| {
            let known = self.unknowns.iter().find(|unknown| unknown.path() == slot.path);
            Topic::Change(slot.path.clone(), shape::without(known.map_or(&shape::ANY, |it| &it.shapes), unwanted))
        })
    }

    /// A generator that combines the model's alternatives for the values that bear on an uncovered line.
    fn generator(
        &mut self,
        scene: &Scene,
        caller: &mut Caller,
        aims: &[(u32, TrialId)],
    ) -> Result<Option<(TrialId, Action)>, Error> {
        for &(line, base) in aims {
            if self.generators == MOST_GENERATORS || self.total(Purpose::Vary, line) > 0 {
                continue;
            }
            let (context, mut variations) = (&scene.state[base].context, Vec::new());
            for (slot, _) in bearing_on(scene, base, &[line]).into_iter().take(MOST_VARIED) {
                let present = context.text_of(&slot).to_owned();
                let shapes = match shape::of(&present) {
                    Some("true" | "false") => vec!["true", "false"],
                    Some("none") | None => shape::ANY.to_vec(),
                    Some(shape) => vec![shape],
                };
                let (topic, hints) = (Topic::Alternatives(slot.path, shapes), json!({"present": clip(&present, 60)}));
                let Some(question) = self.pose(Purpose::Vary, line, base, topic, hints) else { continue };
                let question = Question { is_repeat: self.generators > 0, ..question };
                let Some(reply) = question.put(scene, caller)? else { break };
                let values: indexmap::IndexSet<String> = [present].into_iter().chain(items(&reply.text)).collect();
                variations.push(Variation { section: slot.section, bytes: slot.bytes, values: Vec::from_iter(values) });
            }
            if !variations.is_empty() {
                self.generators += 1;
                return Ok(Some((base, Action::Generate(varying(context, variations, scene.settings.seed)))));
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
        let mut names = slot.path.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let name = names.rfind(|name| python::is_identifier(name))?;
        let near = relevance.iter().filter_map(|words| words.get(name)).min().map(|distance| distance + 1);
        let is_own = own_words.iter().any(|statement| statement.words.contains(name));
        if is_own { Some(0) } else { near.or(world::is_read(state, &state[base], slot).then_some(2)) }
    };
    let mut outermost: Vec<Slot> = Vec::new();
    for slot in state[base].context.slots().into_iter().filter(|slot| slot.is_data) {
        if outermost.last().is_none_or(|outer| outer.section != slot.section || outer.bytes.end <= slot.bytes.start) {
            outermost.push(slot);
        }
    }
    let mut found: Vec<_> = outermost.into_iter().filter_map(|slot| Some((slot.clone(), distance(&slot)?))).collect();
    found.sort_by_key(|(_, distance)| *distance);
    found
}

/// The items of a list. Of one that was cut short, those that are whole.
fn items(list: &str) -> Vec<String> {
    let list = list.trim();
    let mut closed =
        std::iter::once(list.to_owned()).chain(list.rmatch_indices(", ").map(|(at, _)| format!("{}]", &list[..at])));
    let read = |text: String| {
        Some(Tree::parse(&text).expression()?.children().into_iter().map(|item| item.text().to_owned()).collect())
    };
    closed.find_map(read).unwrap_or_default()
}

/// A grammar's expression for a call that the driver can make, with any values for its arguments.
fn call_rule(facts: &Facts, index: usize) -> Option<String> {
    let entry = &facts.entries[index];
    let receiver = entry.on.filter(|&on| on < index).map_or(Some(String::new()), |on| call_rule(facts, on))?;
    let named = entry
        .arguments
        .iter()
        .filter(|it| !it.optional && matches!(it.passing, Passing::Positional | Passing::Keyword));
    let arguments: Vec<String> = named.map(|it| format!(r#" {} value "#, quoted(&format!("{}=", it.name)))).collect();
    let target = format!("{receiver} {}", quoted(&entry.path));
    let call = format!(r#"{target} "(" {} ")""#, arguments.join(r#"", ""#));
    match entry.style {
        CallStyle::Call => Some(call),
        CallStyle::Get => Some(target),
        CallStyle::Iterate => Some(format!(r#""list(" {call} ")""#)),
        CallStyle::Await => Some(format!(r#""asyncio.run(" {call} ")""#)),
        CallStyle::IterateAsync => Some(format!(r#""asyncio.run(drain(" {call} "))""#)),
        CallStyle::Enter | CallStyle::Set | CallStyle::Delete => None,
    }
}
