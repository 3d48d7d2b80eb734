//! One narrow question: its prompt, the grammar of its answer, and the answers.

use serde_json::json;

use super::excerpt::excerpt;
use super::grammar::{self, Pattern};
use crate::analysis::{Root, Use};
use crate::context::Value;
use crate::model::language::Prompt;
use crate::model::policy::caller::{Caller, Draw, Terms};
use crate::model::policy::window::{clip, code_at};
use crate::model::policy::{Error, Scene};
use crate::search::made_harmless;
use crate::values::{Contact, OpenEnd, Shape};

/// In characters. Reading is most of what a question costs, and a small model makes no use of more.
const MOST_SHOWN: usize = 320;
const MORE_ALTERNATIVES: usize = 2;

pub enum Topic {
    /// A value of the end's shape, or one of these names: `token.NAME`.
    Value(OpenEnd, Vec<String>),
    /// A list of several, for a generator.
    Alternatives(OpenEnd),
    /// A call for the driver.
    Call(Pattern),
}

/// What a question has to say besides its subject.
#[derive(Default)]
pub struct Hints {
    pub present: Option<Value>,
    pub error: Option<String>,
    /// The condition that is in the way.
    pub guard: Option<u32>,
    /// What got past such an error before.
    pub fix: Option<serde_json::Value>,
}

pub struct Question {
    pub topic: Topic,
    /// The line that it is asked on account of.
    pub line: Option<u32>,
    pub hints: Hints,
    pub draw: Draw,
    /// Values that are known not to do.
    pub unlike: Vec<Value>,
}

impl Question {
    pub fn new(topic: Topic, line: Option<u32>) -> Self {
        Self { topic, line, hints: Hints::default(), draw: Draw::Likeliest, unlike: Vec::new() }
    }

    /// The answers that came to their end, each with its opening. Gives nothing if the budget is spent.
    pub fn put(&self, scene: &Scene, caller: &mut Caller) -> Result<Option<Vec<String>>, Error> {
        if let Topic::Value(OpenEnd { shape: Shape::Constant(only), .. }, names) = &self.topic
            && names.is_empty()
        {
            return Ok(Some(vec![only.to_string()]));
        }
        let (state, (template, subject, pattern)) = (scene.state, self.topic.wording());
        let (opening, grammar) = pattern.split();
        let as_a_reply =
            |value: &Value| Some(format!(" {value}").replace('\'', "\"").strip_prefix(opening)?.to_owned());
        let unlike: Vec<String> = self.unlike.iter().filter_map(as_a_reply).collect();
        let lines = self.lines(scene);
        let is_one_text =
            matches!(&self.topic, Topic::Value(end, _) if matches!(end.shape, Shape::Text(_) | Shape::Bytes(_)));
        let longest_text = is_one_text.then_some(grammar::LONGEST_TEXT);
        let terms = Terms { grammar: &grammar, unlike: &unlike, longest_text, draw: self.draw, limit: None };
        let replies = caller.call(&terms, |room| {
            // The bundled prompts have no use for `label` or `fix`, and a user's own may.
            let variables = json!({
                "snippet": excerpt(state.source, &state.outline, lines.iter().copied(), room.min(MOST_SHOWN)),
                "code": self.line.or(lines.first().copied()).map(|line| code_at(state, line)),
                "subject": subject,
                "label": self.topic.end().and_then(label_of),
                "present": self.hints.present.as_ref().map(|value| clip(&value.to_string(), 60)),
                "error": self.hints.error,
                "guard": self.hints.guard.map(|line| code_at(state, line)),
                "fix": self.hints.fix,
                "separators": self.separators(),
            });
            Ok(Prompt::Plain(scene.settings.templates.render(template, &variables)? + opening))
        })?;
        let whole = |text: &str| made_harmless(&format!("{opening}{text}"), state.source);
        Ok(replies.map(|all| all.iter().filter(|it| it.complete).map(|it| whole(&it.text)).collect()))
    }

    /// Those that a text must have, for a model whose likeliest answer has not done.
    fn separators(&self) -> Vec<String> {
        let (Topic::Value(OpenEnd { shape: Shape::Text(text), .. }, _), Draw::Several) = (&self.topic, self.draw)
        else {
            return Vec::new();
        };
        text.separators().into_iter().filter(|it| *it != " ").map(|it| json!(it).to_string()).collect()
    }

    /// The lines to show, the most telling first.
    fn lines(&self, scene: &Scene) -> Vec<u32> {
        let at_hand = self.hints.guard.into_iter().chain(self.line);
        let Some(end) = self.topic.end() else {
            let start = self.line.and_then(|line| scene.state.outline.enclosing(line).next());
            let body = start.and_then(|start| Some(start..=scene.state.outline.statements.get(&start)?.end_line));
            return body
                .into_iter()
                .flatten()
                .filter(|line| scene.state.outline.statements.contains_key(line))
                .collect();
        };
        let definition = match end.root {
            Root::Argument { entry_point, .. } => Some(*scene.ends.facts().entry_points[entry_point].lines.start()),
            _ => None,
        };
        let mut uses = Vec::from_iter(scene.ends.lines(end));
        uses.sort_by_key(|&(_, contact)| contact != Contact::Direct);
        at_hand.chain(definition).chain(uses.into_iter().map(|(line, _)| line)).collect()
    }
}

impl Topic {
    pub fn end(&self) -> Option<&OpenEnd> {
        if let Self::Value(end, _) | Self::Alternatives(end) = self { Some(end) } else { None }
    }

    /// Its template, what that calls it, and what the answer must be like.
    fn wording(&self) -> (&'static str, String, Pattern) {
        let on_one_line = |answer| Pattern::text(" ").then(answer).then(Pattern::text("\n"));
        match self {
            Self::Value(end @ OpenEnd { shape: lines @ Shape::Lines { .. }, .. }, _) => {
                ("text", end.file().unwrap_or_else(|| "the input".to_owned()), grammar::value(lines))
            }
            Self::Value(end, names) => {
                let choices =
                    std::iter::once(grammar::value(&end.shape)).chain(names.iter().map(|it| Pattern::text(it)));
                ("value", subject_of(end), on_one_line(Pattern::one_of(choices.collect())))
            }
            Self::Alternatives(end) => {
                let several = Pattern::listing(vec![grammar::value(&end.shape); 2], ", ", MORE_ALTERNATIVES);
                ("alternatives", subject_of(end), Pattern::text(" [").then(several).then(Pattern::gbnf(r#""]" ":"?"#)))
            }
            Self::Call(call) => ("call", String::new(), call.clone()),
        }
    }
}

fn subject_of(end: &OpenEnd) -> String {
    if let Shape::Json { name, .. } = &end.shape { name.clone() } else { end.path.clone() }
}

/// The text that the snippet prints a value after.
fn label_of(end: &OpenEnd) -> Option<String> {
    let label = end.uses.iter().find_map(|usage| match usage {
        Use::Labelled(text) => Some(clip(text.trim_matches(|it: char| !it.is_alphanumeric()), 60)),
        _ => None,
    });
    label.filter(|label| !label.is_empty() && !label.contains('\n'))
}
