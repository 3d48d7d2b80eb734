//! The language of free actions: a thought, then one call in Python's syntax.

use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::agents::Action;
use crate::context::{Edit, Origin};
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
    help: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Text,
    Texts,
    Path,
    Number,
    Expression,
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

/// The actions that one agent has.
pub struct Repertoire(pub Vec<&'static Signature>);

impl Repertoire {
    pub fn of(stage: Stage, driver: bool) -> Self {
        let is_offered = |it: &&Signature| it.agents.contains(&stage) && (driver || it.name != "add_call");
        Self(TABLE.action.iter().filter(is_offered).collect())
    }

    /// For the prompt.
    pub fn listed(&self) -> Vec<Value> {
        let usage = |it: &Signature| it.call(|name, _| name.to_owned());
        self.0.iter().map(|it| json!({"usage": usage(it), "help": it.help})).collect()
    }

    pub fn grammar(&self) -> String {
        let rule = |signature: &&Signature| {
            let call = signature.call(|_, kind| format!("\" {} \"", kind.rule()));
            format!("\"{call}\\n\"{}", if signature.takes_code() { " code" } else { "" })
        };
        let actions: Vec<String> = self.0.iter().map(rule).collect();
        format!("{REPLY_GRAMMAR}action ::= {}\n{PYTHON_GRAMMAR}", actions.join(" | "))
    }

    /// The action in a reply, applied to the trial in hand; or what is wrong with the reply.
    pub fn parse(&self, reply: &str, state: &SearchState, base: TrialId) -> Result<Action, String> {
        let (call, rest) = split(reply).ok_or("the reply has no action")?;
        let name = call.split('(').next().unwrap_or_default();
        let signature = self.0.iter().find(|it| it.name == name).ok_or(format!("there is no action `{name}`"))?;
        let choice = signature.read(call, rest).and_then(|fields| serde_json::from_value(fields.into()).ok());
        let context = &state[base].context;
        Ok(match choice.ok_or(format!("syntax error in the arguments of `{name}`"))? {
            Choice::Run => Action::Write(state[progress::latest_best(state)].context.clone()),
            Choice::WritePrefix { code } => Action::Write(context.with_prefix(&code, Origin::Suggested).with_needs()),
            Choice::Inspect { line, expression } => Action::Inspect { trial: base, line, expression },
            Choice::Probe => Action::Probe(context.clone()),
            Choice::WriteGenerator { code } => Action::Generate(code),
            Choice::Done => Action::Done,
            Choice::Edit(edit) => Action::Edit(base, edit),
        })
    }

    /// An edit as a reply would have it, if this agent can make it.
    pub fn spell(&self, edit: &Edit) -> Option<String> {
        let fields = json!(edit);
        let signature = self.0.iter().find(|it| fields["action"] == it.name)?;
        Some(signature.call(|name, kind| match (kind, &fields[name]) {
            (Kind::Expression, Value::String(code)) => code.clone(),
            (_, value) => value.to_string(),
        }))
    }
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
                Kind::Text | Kind::Path => json!(text(arguments.next()?)?),
                Kind::Texts => json!(arguments.next()?.children().into_iter().map(text).collect::<Option<Vec<_>>>()?),
                Kind::Number => json!(arguments.next()?.text().parse::<u32>().ok()?),
                Kind::Expression => json!(arguments.next()?.text()),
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
            Self::Path => "path",
            Self::Number => "number",
            Self::Expression => "expression",
            Self::Code => "code",
        }
    }
}
