//! One narrow question: its prompt, the grammar of its answer, and the action that the answer makes.

use serde_json::{Value, json};

use super::grammar::{self, Rule, quoted};
use crate::agents::Action;
use crate::analysis::Use;
use crate::context::{self, Context, Edit, Origin};
use crate::model::language::{Prompt, Reply};
use crate::model::policy::caller::{Caller, Terms};
use crate::model::policy::window::{clip, code_at, page};
use crate::model::policy::{Error, PYTHON_GRAMMAR, Scene};
use crate::python::Literal;
use crate::search::{TrialId, made_harmless};
use crate::values::OpenEnd;

/// In characters. A small model makes no use of more, and reading is most of what a question costs.
const MOST_SHOWN: usize = 750;
const MAX_ANSWER_TOKENS: u32 = 96;

pub enum Topic {
    /// A value that is missing.
    Supply(OpenEnd),
    /// Another value for a path that has one.
    Change(String, Vec<Rule>),
    /// Several, for a generator.
    Alternatives(String, Vec<Rule>),
    File(String),
    Stdin,
    Argv,
    Variable(String),
    Import(String),
    /// A call for the driver, as a grammar's expression.
    Call(String),
}

pub struct Question {
    pub topic: Topic,
    /// The trial that the answer goes into, and the line that it is for.
    pub base: TrialId,
    pub line: u32,
    /// Whether it has been put before, so that the likeliest answer is known not to do.
    pub is_repeat: bool,
    /// The answers that have been tried.
    pub unlike: Vec<String>,
    /// The template's variables, where it has more to say than the subject: `present`, `error`, `guard`, `fix`.
    pub hints: Value,
}

impl Question {
    /// Gives nothing if the budget is spent.
    pub fn put(&self, scene: &Scene, caller: &mut Caller) -> Result<Option<Reply>, Error> {
        let (state, (template, subject, answer)) = (scene.state, self.topic.wording());
        let grammar = format!("root ::= {answer}\n{PYTHON_GRAMMAR}");
        let terms = Terms {
            grammar: &grammar,
            unlike: &self.unlike,
            max_tokens: MAX_ANSWER_TOKENS,
            is_greedy: !self.is_repeat,
        };
        let reply = caller.call(&terms, |room| {
            let variables = json!({
                "snippet": page(state.source, self.line, room.min(MOST_SHOWN)),
                "code": code_at(state, self.line),
                "subject": subject,
                "label": if let Topic::Supply(end) = &self.topic { label_of(end) } else { None },
                "present": self.hints["present"],
                "error": self.hints["error"],
                "guard": self.hints["guard"],
                "fix": self.hints["fix"],
            });
            Ok(Prompt::Plain(scene.settings.templates.render(template, &variables)?))
        })?;
        Ok(reply.map(|reply| Reply { text: made_harmless(&reply.text, state.source), ..reply }))
    }

    pub fn action(&self, context: &Context, reply: &Reply) -> Action {
        let answer = reply.text.trim().to_owned();
        // Whole lines are of use even if the text was cut short.
        let lines = || reply.text[..reply.text.rfind('\n').map_or(0, |end| end + 1)].to_owned();
        let edit = match &self.topic {
            Topic::File(path) => Edit::CreateFile { path: path.clone(), content: lines() },
            Topic::Stdin => Edit::SetStdin { text: lines() },
            _ if !reply.complete => return Action::Malformed("the answer was too long, and was cut short".to_owned()),
            Topic::Supply(end) => end.supplied(context, &context::Value::parse(&answer, Origin::Suggested)),
            Topic::Change(path, _) | Topic::Alternatives(path, _) => {
                Edit::SetValue { target: path.clone(), value: answer }
            }
            Topic::Argv | Topic::Variable(_) => Edit::SetValue { target: self.topic.wording().1, value: answer },
            Topic::Import(_) => Edit::AddImport { statement: answer },
            Topic::Call(_) => Edit::AddCall { code: answer },
        };
        Action::Edit(self.base, edit)
    }
}

impl Topic {
    /// Its template, what that calls it, and a grammar's expression for the answer.
    pub fn wording(&self) -> (&'static str, String, String) {
        let value = |subject: String, rule: &str| ("value", subject, format!(r#"" " {rule} "\n""#));
        let text = |subject: &str| ("text", subject.to_owned(), r#"([^`\n]{1,100} "\n"){1,6} "```""#.to_owned());
        match self {
            Self::Supply(end) => {
                // Nothing is a poor first guess for a variable, and a fair one for what a call returns.
                let unwanted: &[Rule] = if end.is_result() { &[] } else { &["none"] };
                value(
                    end.path(),
                    &grammar::one_of(&grammar::without(&grammar::rules_for(end, &end.accepted), unwanted)),
                )
            }
            Self::Change(path, rules) => value(path.clone(), &grammar::one_of(rules)),
            Self::Alternatives(path, rules) => {
                let one = grammar::one_of(rules);
                ("alternatives", path.clone(), format!(r#"" [" {one} (", " {one}){{1,4}} "]""#))
            }
            Self::File(path) => text(path),
            Self::Stdin => text("the input"),
            Self::Argv => value("sys.argv[1:]".to_owned(), r#""[" str (", " str){0,4} "]""#),
            Self::Variable(name) => value(format!("os.environ[{}]", Literal::from(name.as_str())), "str"),
            Self::Import(name) => {
                let (own, module) = (quoted(name), r#"name ("." name){0,2}"#);
                let forms = format!(r#"" import " ({module} " as ")? {own} | " from " {module} " import " {own}"#);
                ("import", name.clone(), format!(r#"({forms}) "\n""#))
            }
            Self::Call(call) => ("call", String::new(), call.clone()),
        }
    }
}

/// The text that the snippet prints a value after.
fn label_of(end: &OpenEnd) -> Option<String> {
    let label = end.uses.iter().find_map(|usage| match usage {
        Use::Labelled(text) => Some(clip(text.trim_matches(|it: char| !it.is_alphanumeric()), 60)),
        _ => None,
    });
    label.filter(|label| !label.is_empty() && !label.contains('\n'))
}
