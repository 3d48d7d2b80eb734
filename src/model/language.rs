//! What the agents ask of a language model, whichever one answers.

use std::io;
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    System,
    User,
    Assistant,
}

impl Role {
    /// The name that chat templates know the role by.
    pub fn name(self) -> &'static str {
        match self {
            Role::System => "system",
            Role::User => "user",
            Role::Assistant => "assistant",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub role: Role,
    pub content: String,
}

/// Any text is safe in a prompt: what looks like one of the model's control tokens is read as plain text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Prompt {
    /// A conversation, laid out by the model's own chat template. The reply is the assistant's next turn.
    Chat(Vec<Message>),
    /// Text for the model to continue.
    Plain(String),
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "llama"), allow(dead_code, reason = "only llama.cpp uses all of it"))]
pub struct Request<'a> {
    pub prompt: &'a Prompt,
    /// GBNF, with a rule named `root`, that the reply must match.
    pub grammar: &'a str,
    /// Replies that are known not to do. The reply differs from each by its first letter or digit, if it can.
    pub unlike: &'a [String],
    /// If the reply is one text in quotes, its most characters. It is given up at that length, or when the model is set
    /// on closing it where the grammar wants more. Any reply is given up once it goes round in circles.
    pub longest_text: Option<usize>,
    /// How many replies to draw. The prompt is read once for all.
    pub samples: u32,
    /// For all the replies together. They are also cut where the context ends.
    pub max_tokens: u32,
    /// At zero the reply is the likeliest one, whatever the seed.
    pub temperature: f32,
    pub seed: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    pub text: String,
    /// False if the reply was cut short or given up, and so matches only the start of the grammar.
    pub complete: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Response {
    /// One for each sample, the likeliest first.
    pub replies: Vec<Reply>,
    /// The length of the whole prompt, however much of it was cached.
    pub prompt_tokens: u32,
    pub generated_tokens: u32,
}

/// A model in use by one search. The same requests in the same order get the same replies.
pub trait Language {
    /// How many tokens a prompt and its reply may have between them.
    fn context_size(&self) -> u32;

    /// How many weights it has.
    fn parameters(&mut self) -> Result<u64, Error>;

    /// The length of a prompt, in tokens.
    fn count(&mut self, prompt: &Prompt) -> Result<u32, Error>;

    fn complete(&mut self, request: &Request) -> Result<Response, Error>;
}

#[derive(Debug, thiserror::Error)]
#[cfg_attr(not(feature = "llama"), allow(dead_code, reason = "only llama.cpp uses all of it"))]
pub enum Error {
    #[error("cannot read the model {}: {source}", path.display())]
    Unreadable { path: PathBuf, source: io::Error },
    #[error("{} is not a GGUF model: {reason}", path.display())]
    NotGguf { path: PathBuf, reason: String },
    #[error("the model {} is truncated: it ends after {size} bytes; download it again", path.display())]
    Truncated { path: PathBuf, size: u64 },
    #[error("cannot load the model {}: {reason}", path.display())]
    Unloadable { path: PathBuf, reason: String },
    #[error("this partex was built without the `llama` feature, so it cannot use a model")]
    NotBuiltIn,
    #[error(
        "this processor lacks {}, which llama.cpp was built to use, so it cannot run a model; --policy rules needs none",
        .0.join(", ")
    )]
    Processor(Vec<&'static str>),
    #[error("the model's chat template failed: {0}")]
    Template(String),
    #[error("the prompt is empty")]
    EmptyPrompt,
    #[error("a prompt of {tokens} tokens leaves no room for a reply in the model's context of {context_size}")]
    PromptTooLong { tokens: u32, context_size: u32 },
    #[error("the grammar for the model's reply is unusable: {0}")]
    Grammar(String),
    #[error("the search had to stop before the model had answered")]
    Stopped,
    #[error("the model failed: {0}")]
    Inference(String),
}
