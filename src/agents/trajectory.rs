//! The history of a search as JSON: for each turn, what was known, what was done, and what came of it.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::{Value, json};

use super::{Action, Feedback, Turn, generator};
use crate::schema;
use crate::search::{Author, SearchState};

/// One call to a model.
#[derive(Clone, Debug, Serialize)]
pub struct Exchange {
    /// `{"messages": [...]}` or `{"prompt": ..., "completion": ...}`, as tools for fine-tuning take them.
    #[serde(flatten)]
    pub text: Value,
    pub tokens: u64,
}

/// What the policies have spent on models, and the trajectory if it is wanted.
pub(super) struct Log {
    pub calls: u64,
    pub tokens: u64,
    pub records: Option<Vec<Value>>,
    /// The calls that lead to the next turn.
    pending: Vec<Exchange>,
}

impl Log {
    pub fn new(keeps_records: bool) -> Self {
        Self { calls: 0, tokens: 0, records: keeps_records.then(Vec::new), pending: Vec::new() }
    }

    pub fn add_calls(&mut self, exchanges: Vec<Exchange>) {
        self.calls += exchanges.len() as u64;
        self.tokens += exchanges.iter().map(|exchange| exchange.tokens).sum::<u64>();
        self.pending = exchanges;
    }

    /// `uncovered` is the observation: the lines that were left before this turn.
    pub fn add_turn(
        &mut self,
        Author { stage, policy }: Author,
        uncovered: &BTreeSet<u32>,
        turn: &Turn,
        state: &SearchState,
    ) {
        let Some(records) = &mut self.records else { return };
        let action = match &turn.action {
            Action::Write(it) => json!({"action": "write", "prefix": it.prefix(), "driver": it.driver()}),
            Action::Edit(_, edit) => json!(edit),
            Action::Probe(it) => json!({"action": "probe", "prefix": it.prefix(), "driver": it.driver()}),
            Action::Inspect { line, expression, .. } => {
                json!({"action": "inspect", "line": line, "expression": expression})
            }
            Action::Explain(trial) => {
                let context = &state[*trial].context;
                json!({"action": "explain", "prefix": context.prefix(), "driver": context.driver()})
            }
            Action::Screen(all) => json!({"action": "screen", "calls": all.len()}),
            Action::Mutate(mutation) => json!({"action": "generate", "code": generator::equivalent_to(mutation)}),
            Action::Generate(code) => json!({"action": "generate", "code": code}),
            Action::Malformed(_) => json!({"action": "none"}),
            Action::Done => json!({"action": "done"}),
        };
        let result = match &turn.feedback {
            Feedback::Ran(id) => {
                let (context, trace) = (&state[*id].context, &state[*id].trace);
                json!({"prefix": context.prefix(), "driver": context.driver(), "covered": trace.covered, "outcome": trace.outcome})
            }
            Feedback::Probed(observations) => json!({"observed": observations}),
            Feedback::Explained(caught) => json!({"raised": Vec::from_iter(caught.iter().map(|it| &it.kind))}),
            Feedback::Screened(reports) => json!({"orderly": reports.iter().filter(|it| it.is_orderly()).count()}),
            Feedback::Generated(generated) => json!({"generated": generated}),
            Feedback::Refused(reason) => json!({"refused": reason}),
            Feedback::Nothing => json!({}),
        };
        records.push(json!({
            "schema": schema::VERSION,
            "step": records.len() + 1,
            "stage": stage,
            "policy": policy,
            "observation": {"uncovered": uncovered},
            "calls": std::mem::take(&mut self.pending),
            "action": action,
            "result": result,
            "gained": turn.gained,
        }));
    }
}
