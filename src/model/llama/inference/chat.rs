//! Lays out a conversation with the model's own template, as Transformers would.
//!
//! llama.cpp's `apply_chat_template` does not run a template: it guesses which of a fixed set it resembles.

use minijinja::{Environment, ErrorKind, Value, context};

use crate::model::language::{Error, Message, Role};

const NAME: &str = "chat";
const TRANSCRIPT: &str = include_str!("transcript.jinja");

/// Some templates tell the model the date. A fixed one keeps a result the same from day to day.
const TODAY: &str = "1 January 2025";

const THINK: &str = "<think>";
const END_THINK: &str = "</think>\n\n";

/// A template that does not compile is an error only once it is needed, since plain prompts do without.
pub struct ChatTemplate(Result<Environment<'static>, String>);

impl ChatTemplate {
    pub fn new(source: Option<&str>, bos_token: String, eos_token: String) -> Self {
        let mut environment = Environment::new();
        environment.set_trim_blocks(true);
        environment.set_lstrip_blocks(true);
        environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        environment.add_global("bos_token", bos_token);
        environment.add_global("eos_token", eos_token);
        environment.add_function("strftime_now", |_format: &str| TODAY);
        environment.add_function("raise_exception", |message: String| {
            Err::<Value, _>(minijinja::Error::new(ErrorKind::InvalidOperation, message))
        });
        let compiled = environment.add_template_owned(NAME, without_training_tags(source.unwrap_or(TRANSCRIPT)));
        Self(compiled.map(|()| environment).map_err(|error| error.to_string()))
    }

    /// The text up to the start of the assistant's next turn, with each message's content passed through `escape`.
    pub fn render(&self, messages: &[Message], escape: impl Fn(&str) -> String) -> Result<String, Error> {
        let mut text = self.lay_out(messages, &escape)?;
        // Some templates open a thought whatever `enable_thinking` says, and the reply would be taken for that thought.
        // The tag is the template's own if it is still there when the messages have none.
        let opens_thought = |text: &str| text.trim_end().ends_with(THINK);
        if opens_thought(&text) && opens_thought(&self.lay_out(messages, |it| escape(it).replace(THINK, "think"))?) {
            text += END_THINK;
        }
        Ok(text)
    }

    fn lay_out(&self, messages: &[Message], escape: impl Fn(&str) -> String) -> Result<String, Error> {
        let environment = self.0.as_ref().map_err(|reason| Error::Template(reason.clone()))?;
        let render = |messages: &[Message]| {
            let turn =
                |message: &Message| context! { role => message.role.name(), content => escape(&message.content) };
            let messages: Vec<_> = messages.iter().map(turn).collect();
            // The grammar leaves no room for a reasoning model's preamble.
            let variables = context! { messages, add_generation_prompt => true, enable_thinking => false };
            environment.get_template(NAME)?.render(variables)
        };
        let rendered = render(messages).or_else(|error| match messages {
            // Some models have no system role, and their templates refuse it.
            [system @ Message { role: Role::System, .. }, user @ Message { role: Role::User, .. }, rest @ ..] => {
                let joined = Message { role: Role::User, content: format!("{}\n\n{}", system.content, user.content) };
                render(&[&[joined], rest].concat())
            }
            _ => Err(error),
        });
        rendered.map_err(|error| Error::Template(error.to_string()))
    }
}

/// Transformers adds a block to Jinja that marks the assistant's text for training, and renders as its body.
fn without_training_tags(source: &str) -> String {
    let tags = [("generation", "if true"), ("endgeneration", "endif")];
    let mut source = source.to_owned();
    for (tag, plain) in tags {
        for (open, close) in [("{%", "%}"), ("{%-", "%}"), ("{%", "-%}"), ("{%-", "-%}")] {
            source = source.replace(&format!("{open} {tag} {close}"), &format!("{open} {plain} {close}"));
        }
    }
    source
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(source: Option<&str>) -> Result<String, Error> {
        let messages = [(Role::System, "Be brief."), (Role::User, " {{ hi }} ")]
            .map(|(role, content)| Message { role, content: content.into() });
        ChatTemplate::new(source, "<s>".into(), "</s>".into()).render(&messages, str::to_owned)
    }

    #[test]
    fn a_template_has_what_transformers_gives_it() {
        let source = "{{ bos_token }}{% for m in messages %}\n  {% generation %}\n\
            [{{ m['role'].upper() }}]{{ m.content.strip() + eos_token }}{%- endgeneration %}{% endfor %}\
            {% if add_generation_prompt %}[ASSISTANT]{% endif %}";
        assert_eq!(render(Some(source)).unwrap(), "<s>[SYSTEM]Be brief.</s>[USER]{{ hi }}</s>[ASSISTANT]");
    }

    #[test]
    fn a_refused_system_message_joins_the_first_question() {
        let source = "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}\
            {{ messages[0].content }}";
        assert_eq!(render(Some(source)).unwrap(), "Be brief.\n\n {{ hi }} ");
    }

    /// With a template that writes the question, and then `ending`.
    fn ask(question: &str, ending: &str) -> String {
        let source = format!("{{{{ messages[0].content }}}}{{{{ {ending:?} }}}}");
        let messages = [Message { role: Role::User, content: question.into() }];
        ChatTemplate::new(Some(&source), String::new(), String::new()).render(&messages, str::to_owned).unwrap()
    }

    #[test]
    fn a_thought_that_the_template_opens_is_closed() {
        assert_eq!(ask("Hi", "[AI]<think>\n"), "Hi[AI]<think>\n</think>\n\n");
        assert_eq!(ask("Hi", "[AI]<think>"), "Hi[AI]<think></think>\n\n");
        assert_eq!(ask("<think>", "[AI]<think>\n"), "<think>[AI]<think>\n</think>\n\n");
    }

    #[test]
    fn any_other_think_tag_is_left_alone() {
        for (question, ending) in [
            ("Hi", "[AI]<think>\n\n</think>\n\n"),
            ("Hi", " Start with <think>.[AI]"),
            ("What is <think>", "[AI]"),
            ("What is <think>", "\n"),
        ] {
            assert_eq!(ask(question, ending), format!("{question}{ending}"));
        }
    }

    #[test]
    fn a_base_model_gets_a_transcript() {
        assert_eq!(render(None).unwrap(), "Be brief.\n\nUser:\n {{ hi }} \n\nAssistant:\n");
    }

    #[test]
    fn a_broken_template_is_an_error() {
        assert!(render(Some("{% if %}")).unwrap_err().to_string().contains("syntax error"));
        assert!(render(Some("{{ raise_exception('no tools') }}")).unwrap_err().to_string().contains("no tools"));
    }
}
