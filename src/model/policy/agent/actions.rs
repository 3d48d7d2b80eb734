//! The language of free actions: a thought, then one call in Python's syntax.

use std::sync::LazyLock;

use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::agents::Action;
use crate::context::{Edit, Origin};
use crate::model::policy::questions::grammar::quoted;
use crate::model::policy::{PYTHON_GRAMMAR, progress};
use crate::python::{Literal, Node, Tree};
use crate::schema::Stage;
use crate::search::{SearchState, TrialId};

const REPLY_GRAMMAR: &str = include_str!("reply.gbnf");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Signature {
    pub name: String,
    agents: Vec<Stage>,
    parameters: Vec<(String, Kind)>,
    example: String,
    help: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Text,
    Texts,
    Line,
    Expression,
    Access,
    Code,
}

#[derive(Deserialize)]
struct Table {
    action: Vec<Signature>,
}

static TABLE: LazyLock<Table> =
    LazyLock::new(|| toml::from_str(include_str!("actions.toml")).expect("the bundled table is valid"));

/// A reply's action, by the names in the table.
#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Choice {
    Run,
    WritePrefix {
        code: String,
    },
    Inspect {
        line: u32,
        expression: String,
    },
    Probe,
    WriteGenerator {
        code: String,
    },
    Done,
    #[serde(untagged)]
    Edit(Edit),
}

/// An action that applies, with its first argument if that is not the model's to choose.
pub struct Offer {
    name: String,
    /// In GBNF.
    target: Option<String>,
}

impl Offer {
    pub fn free(name: &str) -> Self {
        Self { name: name.to_owned(), target: None }
    }

    pub fn on(name: &str, target: &str) -> Self {
        Self { target: Some(quoted(&json!(target).to_string())), ..Self::free(name) }
    }
}

/// The actions that an agent has in one step.
pub struct Repertoire {
    /// By name, each with the targets that it may have, if only some.
    actions: IndexMap<&'static str, (&'static Signature, IndexSet<String>)>,
    /// The variables that an expression may name.
    known: IndexSet<String>,
}

impl Repertoire {
    /// Of the offers, those that are for this stage's agent.
    pub fn new(stage: Stage, offers: Vec<Offer>, known: IndexSet<String>) -> Self {
        let mut actions = IndexMap::new();
        for Offer { name, target } in offers {
            if let Some(signature) = signatures().find(|it| it.name == name && it.agents.contains(&stage)) {
                actions.entry(signature.name.as_str()).or_insert((signature, IndexSet::new())).1.extend(target);
            }
        }
        Self { actions, known }
    }

    pub fn is_empty(&self) -> bool {
        self.actions.is_empty()
    }

    /// For the prompt.
    pub fn listed(&self) -> Vec<Value> {
        let listed = |it: &Signature| {
            let usage = it.call(|name, _| name.to_owned());
            json!({"usage": usage, "example": it.example, "help": it.help})
        };
        self.actions.values().map(|(signature, _)| listed(signature)).collect()
    }

    pub fn grammar(&self) -> String {
        let rule = |(signature, targets): &(&Signature, IndexSet<String>)| {
            let is_the_target = |name: &str| !targets.is_empty() && name == signature.parameters[0].0;
            let call = signature.call(|name, kind| match is_the_target(name) {
                true => format!("\" ({}) \"", Vec::from_iter(targets.clone()).join(" | ")),
                false => format!("\" {} \"", kind.rule()),
            });
            format!("\"{call}\\n\"{}", if signature.takes_code() { " code" } else { "" })
        };
        let actions: Vec<String> = self.actions.values().map(rule).collect();
        // A lambda's body has its parameters too.
        let known: Vec<String> = self.known.iter().map(|name| quoted(name)).chain(["[xyz]".to_owned()]).collect();
        format!("{REPLY_GRAMMAR}action ::= {}\nknown ::= {}\n{PYTHON_GRAMMAR}", actions.join(" | "), known.join(" | "))
    }

    /// The action in a reply, applied to the trial in hand; or what is wrong with the reply.
    pub fn parse(&self, reply: &str, state: &SearchState, base: TrialId) -> Result<Action, String> {
        let (call, rest) = split(reply).ok_or("the reply has no action")?;
        let name = call.split('(').next().unwrap_or_default();
        let (signature, _) = self.actions.get(name).ok_or(format!("there is no action `{name}`"))?;
        let choice = signature.read(call, rest).and_then(|fields| serde_json::from_value(fields.into()).ok());
        let context = &state[base].context;
        Ok(match choice.ok_or(format!("syntax error in the arguments of `{name}`"))? {
            Choice::Run => Action::Write(state[progress::latest_best(state)].context.clone()),
            Choice::WritePrefix { code } => Action::Write(context.with_prefix(&code, Origin::Suggested).with_needs()),
            Choice::Inspect { line, expression } => Action::Inspect { trial: base, line, expression },
            Choice::Probe => Action::Probe(context.clone()),
            Choice::WriteGenerator { code } => {
                Action::Generate(format!("prefix = {}\n{code}", Literal::from(context.prefix())))
            }
            Choice::Done => Action::Done,
            Choice::Edit(edit) => Action::Edit(base, edit),
        })
    }

    /// An edit as a reply would have it, if this agent can make it.
    pub fn spell(&self, edit: &Edit) -> Option<String> {
        let (fields, (signature, _)) = (json!(edit), self.actions.get(name_of(edit).as_str())?);
        Some(signature.call(|name, kind| match (kind, &fields[name]) {
            (Kind::Expression | Kind::Access, Value::String(code)) => code.clone(),
            (_, value) => value.to_string(),
        }))
    }
}

pub fn signatures() -> impl Iterator<Item = &'static Signature> {
    TABLE.action.iter()
}

pub fn name_of(edit: &Edit) -> String {
    json!(edit)["action"].as_str().unwrap_or_default().to_owned()
}

/// The line of a reply that has its action, and what follows that.
pub fn split(reply: &str) -> Option<(&str, &str)> {
    let (_, action) = reply.split_once("\nAction: ")?;
    Some(action.split_once('\n').unwrap_or((action, "")))
}

impl Signature {
    fn takes_code(&self) -> bool {
        self.parameters.iter().any(|(_, kind)| *kind == Kind::Code)
    }

    fn call(&self, argument: impl Fn(&str, Kind) -> String) -> String {
        let inline = self.parameters.iter().filter(|(_, kind)| *kind != Kind::Code);
        format!("{}({})", self.name, inline.map(|(name, kind)| argument(name, *kind)).collect::<Vec<_>>().join(", "))
    }

    fn read(&self, call: &str, rest: &str) -> Option<Map<String, Value>> {
        let tree = Tree::parse(call);
        let mut arguments = tree.expression()?.field("arguments")?.children().into_iter();
        let text = |node: Node| Literal::of(node)?.text();
        let mut fields = Map::from_iter([("action".to_owned(), json!(self.name))]);
        for (name, kind) in &self.parameters {
            let value = match kind {
                Kind::Text => json!(text(arguments.next()?)?),
                Kind::Texts => json!(arguments.next()?.children().into_iter().map(text).collect::<Option<Vec<_>>>()?),
                Kind::Line => json!(arguments.next()?.text().parse::<u32>().ok()?),
                Kind::Expression | Kind::Access => json!(arguments.next()?.text()),
                Kind::Code => json!(rest.strip_prefix("```python\n")?.strip_suffix("```")?),
            };
            fields.insert(name.clone(), value);
        }
        Some(fields)
    }
}

impl Kind {
    fn rule(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Texts => "texts",
            Self::Line => "line",
            Self::Expression => "expression",
            Self::Access => "access",
            Self::Code => "code",
        }
    }
}
