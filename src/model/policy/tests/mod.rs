//! A scripted model drives the real prompts, grammars and parser, and its actions run in the real sandbox.

mod actions;
mod gbnf;
mod grammars;
mod history;
mod questions;
#[cfg(feature = "llama")]
mod real;
mod realism;

use std::collections::VecDeque;
use std::sync::LazyLock;

use serde_json::Value;

use super::{Languages, ModelPolicy};
use crate::agents::{self, Round, RoundKind, SearchResult};
use crate::engine::SandboxRunner;
use crate::model::language::{Error, Language, Prompt, Reply, Request, Response};
use crate::rules::Rules;
use crate::sandbox::{GivenFiles, Sandbox};
use crate::schema::Stage;
use crate::supervision::on_deep_stack;
use crate::{Options, Policy};

static SANDBOX: LazyLock<Sandbox> = LazyLock::new(|| Sandbox::open(&|_| {}).unwrap());

/// Gives its actions and its answers in order. After those it says that it is done if it may, and otherwise nothing.
///
/// An answer is written whole, with the opening that the prompt has. The samples of one call have ` | ` between them.
#[derive(Clone)]
struct Scripted {
    actions: VecDeque<String>,
    answers: VecDeque<String>,
    context_size: u32,
    parameters: u64,
}

fn acting(actions: &[&str]) -> Scripted {
    let line = |action: &&str| if action.ends_with("```") { action.to_string() } else { format!("{action}\n") };
    let actions = actions.iter().map(line).collect();
    Scripted { actions, answers: VecDeque::new(), context_size: 4096, parameters: 1_500_000_000 }
}

fn answering(answers: &[&str]) -> Scripted {
    Scripted { answers: answers.iter().map(|it| it.to_string()).collect(), parameters: 135_000_000, ..acting(&[]) }
}

impl Language for Scripted {
    fn context_size(&self) -> u32 {
        self.context_size
    }

    fn parameters(&mut self) -> Result<u64, Error> {
        Ok(self.parameters)
    }

    fn count(&mut self, prompt: &Prompt) -> Result<u32, Error> {
        let characters = match prompt {
            Prompt::Chat(messages) => messages.iter().map(|message| message.content.len()).sum(),
            Prompt::Plain(text) => text.len(),
        };
        Ok(characters as u32 / 3)
    }

    fn complete(&mut self, request: &Request) -> Result<Response, Error> {
        let prompt_tokens = self.count(request.prompt)?;
        assert!(prompt_tokens < self.context_size);
        let texts: Vec<String> = match request.prompt {
            Prompt::Chat(_) => {
                let done = request.grammar.contains("done()").then(|| "done()\n".to_owned());
                vec![format!(
                    "Thought: Let me see.\nAction: {}",
                    self.actions.pop_front().or(done).ok_or(Error::Stopped)?
                )]
            }
            Prompt::Plain(prompt) => {
                self.answers.pop_front().ok_or(Error::Stopped)?.split(" | ").map(|it| continuing(prompt, it)).collect()
            }
        };
        assert!(texts.len() <= request.samples as usize, "{texts:?}");
        for text in &texts {
            let rules = request.grammar.lines().filter(|it| it.starts_with("root") || it.starts_with("action"));
            assert!(gbnf::matches(request.grammar, text), "{text:?} is not in {:#?}", Vec::from_iter(rules));
        }
        let replies = texts.into_iter().map(|text| Reply { text, complete: true }).collect();
        Ok(Response { replies, prompt_tokens, generated_tokens: 10 })
    }
}

/// What is left of an answer after the part that the prompt ends with.
fn continuing(prompt: &str, answer: &str) -> String {
    let whole = match prompt.lines().last().unwrap_or_default() {
        line if line.starts_with("for ") => format!(" {answer}"),
        line if line.contains(" =") => format!(" {answer}\n"),
        _ => answer.to_owned(),
    };
    let opened = (0..whole.len()).rfind(|&length| prompt.ends_with(&whole[..length])).unwrap_or(0);
    whole[opened..].to_owned()
}

/// A search in which only one agent has anything to say.
struct Trial {
    source: String,
    stage: Stage,
    models: [Scripted; 3],
    options: Options,
}

fn trial(stage: Stage, source: &str, model: Scripted) -> Trial {
    let mut models = [acting(&[]), acting(&[]), acting(&[])];
    models[stage as usize] = model;
    let options = Options { policy: Some(Policy::Model), trajectory: true, ..Options::default() };
    Trial { source: source.to_owned(), stage, models, options }
}

/// The rules, and then a model with these answers.
fn after_the_rules(source: &str, answers: &[&str]) -> Trial {
    trial(Stage::Refinement, source, answering(answers)).with(|it| it.options.policy = Some(Policy::Both))
}

impl Trial {
    fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    fn try_run(self) -> Result<Searched, agents::Error> {
        let search = || {
            let models = self.models.iter().map(|model| Box::new(model.clone()) as Box<dyn Language>).collect();
            let mut model = ModelPolicy::new(
                Languages { models, of_agent: [0, 1, 2] },
                self.options.model_settings(),
                Default::default(),
            );
            let (settings, program) = (self.options.settings(), SANDBOX.compile(&self.source).unwrap().unwrap());
            let mut rules = Rules::new(&settings);
            let kind = RoundKind::Improve;
            let mut both = [Round { policy: &mut rules, kind }, Round { policy: &mut model, kind }];
            let runner = SandboxRunner::new(&SANDBOX, program, GivenFiles::NONE);
            agents::search(
                runner.subject(),
                &runner.program.statements,
                &settings,
                &mut both[usize::from(self.options.policy == Some(Policy::Model))..],
            )
        };
        let findings = on_deep_stack(search).unwrap()?;
        let is_in_stage =
            |turn: &Value| self.options.policy == Some(Policy::Both) || turn["stage"] == self.stage.name();
        let is_own = |turn: &&Value| turn["policy"] == "model" && is_in_stage(turn);
        Ok(Searched { turns: findings.trajectory.iter().filter(is_own).cloned().collect(), findings })
    }

    fn run(self) -> Searched {
        self.try_run().unwrap()
    }
}

struct Searched {
    findings: SearchResult,
    /// Those of the agent on trial.
    turns: Vec<Value>,
}

impl Searched {
    /// Checks that every line is covered, and gives the best prefix with its driver.
    #[track_caller]
    fn covers_all(&self) -> String {
        assert_eq!(self.findings.uncovered, [], "{:#}", Value::from(self.turns.clone()));
        format!("{}{}", self.findings.prefixes[0].prefix, self.findings.prefixes[0].driver)
    }

    /// The messages of the prompts that the agent was sent, without its instructions.
    fn chats(&self) -> Vec<Vec<String>> {
        let chats = self.turns.iter().filter_map(|turn| turn["calls"][0]["messages"].as_array());
        let text = |message: &Value| message["content"].as_str().unwrap().to_owned();
        chats.map(|messages| messages[1..messages.len() - 1].iter().map(text).collect()).collect()
    }

    /// Checks that the last message of the agent's prompt of this index has `text`.
    #[track_caller]
    fn told(&self, index: usize, text: &str) {
        let message = self.chats()[index].pop().unwrap();
        assert!(message.contains(text), "expected {text:?} in {message}");
    }

    /// The actions that the agent's prompt of this index lists.
    fn offered(&self, index: usize) -> Vec<&str> {
        let mut prompts = self.turns.iter().filter_map(|turn| turn["calls"][0]["messages"][0]["content"].as_str());
        let listed = prompts.nth(index).unwrap().lines().skip_while(|line| !line.ends_with("actions:"));
        listed.filter_map(|line| Some(line.split_once('(')?.0)).collect()
    }

    fn questions(&self) -> Vec<&str> {
        let calls = self.turns.iter().flat_map(|turn| turn["calls"].as_array().unwrap());
        calls.filter_map(|call| call["prompt"].as_str()).collect()
    }
}
