//! Real inference, with the model that `make test-model` converts.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::*;
use crate::model::language::{Message, Reply, Role};
use crate::model::llama::{gguf, test_model};

const SETTINGS: SessionSettings =
    SessionSettings { context_size: 512, threads: 1, deadline: crate::supervision::Deadline::NEVER };
const WORDS: &str = "root ::= [a-z ]{200}";

static MODEL: LazyLock<ModelFile> = LazyLock::new(fresh_model);

fn fresh_model() -> ModelFile {
    ModelFile::check(test_model()).unwrap()
}

fn plain(text: &str) -> Prompt {
    Prompt::Plain(text.into())
}

fn request<'a>(prompt: &'a Prompt, grammar: &'a str) -> Request<'a> {
    Request { prompt, grammar, unlike: &[], longest_text: None, samples: 1, max_tokens: 8, temperature: 0.0, seed: 0 }
}

fn ask(text: &str, grammar: &str) -> Result<Reply, Error> {
    MODEL.session(SETTINGS).complete(&request(&plain(text), grammar)).map(only)
}

fn only(response: Response) -> Reply {
    let [reply] = response.replies.try_into().unwrap();
    reply
}

#[test]
fn the_model_knows_what_comes_next() {
    let reply = ask("Monday, Tuesday, Wednesday,", r#"root ::= " " [A-Za-z]+ ",""#).unwrap();
    assert_eq!((reply.text.as_str(), reply.complete), (" Thursday,", true));
}

#[test]
fn an_unwanted_reply_is_given_only_if_there_is_no_other() {
    let (prompt, unlike) = (plain("Monday, Tuesday, Wednesday,"), [" Thursday".to_owned()]);
    let reply = |grammar| MODEL.session(SETTINGS).complete(&Request { unlike: &unlike, ..request(&prompt, grammar) });
    assert_eq!(only(reply(r#"root ::= " Thursday" | " Sunday""#).unwrap()).text, " Sunday");
    assert_eq!(only(reply(r#"root ::= " Thursday""#).unwrap()).text, " Thursday");
}

#[test]
fn a_conversation_is_laid_out_by_the_models_own_template() {
    let prompt = Prompt::Chat(vec![Message { role: Role::User, content: "What is the capital of France?".into() }]);
    let mut session = MODEL.session(SETTINGS);
    let weights = session.weights().unwrap();
    let spell = |token| String::from_utf8(weights.model.vocab().token_to_piece(token, true, None)).unwrap();
    let text: String = weights.tokenize(&prompt).unwrap().into_iter().map(spell).collect();
    assert!(text.ends_with("user\nWhat is the capital of France?<|im_end|>\n<|im_start|>assistant\n"), "{text}");

    let reply = session.complete(&Request { max_tokens: 16, ..request(&prompt, r#"root ::= [^.]+ ".""#) }).unwrap();
    assert!(reply.replies[0].text.contains("Paris"), "{reply:?}");
}

#[test]
fn the_grammar_overrules_the_model() {
    let prompt = Prompt::Chat(vec![Message { role: Role::User, content: "Say hello.".into() }]);
    let mut session = MODEL.session(SETTINGS);
    let reply = session.complete(&Request { max_tokens: 20, ..request(&prompt, r#"root ::= "ζ=🦀""#) }).unwrap();
    assert_eq!(reply.prompt_tokens, session.count(&prompt).unwrap());
    assert_eq!(only(reply), Reply { text: "ζ=🦀".into(), complete: true });
}

#[test]
fn a_reply_is_cut_at_its_limit_or_the_end_of_the_context() {
    let reply = MODEL.session(SETTINGS).complete(&request(&plain("Once upon a time"), WORDS)).unwrap();
    assert_eq!((reply.generated_tokens, only(reply).complete), (8, false));

    let mut small = MODEL.session(SessionSettings { context_size: 7, ..SETTINGS });
    let reply = small.complete(&request(&plain("Once upon a time"), WORDS)).unwrap();
    assert_eq!((reply.prompt_tokens + reply.generated_tokens, only(reply).complete), (7, false));
}

#[test]
fn the_seed_decides_the_reply() {
    let (prompt, mut session) = (plain("My favourite word is"), MODEL.session(SETTINGS));
    let mut reply = |seed| {
        let request = Request { max_tokens: 3, temperature: 1.0, seed, ..request(&prompt, WORDS) };
        only(session.complete(&request).unwrap()).text
    };
    let replies = [1, 2, 3, 1].map(&mut reply);
    assert_eq!(replies[0], replies[3]);
    assert_eq!(HashSet::from(replies).len(), 3);
}

#[test]
fn samples_that_are_written_side_by_side_keep_to_their_own_text() {
    let prompt = plain(&format!("{}Pairs: 3=3, 8=8, 1=1, 6=6, 4=4,", "Each number equals itself. ".repeat(8)));
    let pair = r#"root ::= " " [0-9] "=" [0-9]"#;
    let request = Request { samples: 6, max_tokens: 60, temperature: 0.7, ..request(&prompt, pair) };
    let mut session = MODEL.session(SETTINGS);
    let response = session.complete(&request).unwrap();
    let pairs: HashSet<_> = response.replies.iter().map(|it| it.text.trim().split_once('=').unwrap()).collect();
    assert!(pairs.len() > 2 && pairs.iter().all(|(left, right)| left == right), "{pairs:?}");
    assert_eq!((response.replies.len(), response.generated_tokens), (6, 24));
    assert_eq!(session.complete(&request).unwrap(), response);
}

#[test]
fn an_opening_quote_may_be_one_token_with_what_follows() {
    let reply = ask("red = \"#ff0000\"\ngreen = \"#00ff00\"\nblue = \"", r#"root ::= [^"]{1,7} "\"""#).unwrap();
    assert!(reply.text.starts_with("#0"), "{reply:?}");
}

#[test]
fn a_text_is_given_up_once_the_model_has_lost_its_way() {
    let length = |text: &str, grammar, longest_text| {
        let prompt = plain(text);
        let request = Request { longest_text, max_tokens: 40, ..request(&prompt, grammar) };
        MODEL.session(SETTINGS).complete(&request).map(|it| (it.generated_tokens, only(it).complete)).unwrap()
    };
    let (said, longer) = ("a = \"yes\"\n".repeat(4) + "a = \"", r#"root ::= [^"]{300}"#);
    assert!(matches!((length(&said, longer, Some(99)), length(&said, longer, None)), ((1..3, false), (3.., false))));
    assert!(matches!(length(&("round and ".repeat(9) + "round"), WORDS, None), (..20, false)));
    assert!(matches!(length("Once upon a time", WORDS, Some(12)), (..8, false)));
}

#[test]
fn what_would_abort_llama_cpp_is_an_error() {
    assert!(matches!(ask("", WORDS), Err(Error::EmptyPrompt)));
    assert!(matches!(ask(&"word ".repeat(600), WORDS), Err(Error::PromptTooLong { context_size: 512, .. })));
    assert!(matches!(ask(&"^".repeat(100_000), WORDS), Err(Error::PromptTooLong { .. })));
    for grammar in ["", "root ::= (", "root ::= absent", "root ::= root \"a\"", "roots ::= \"a\"", "root ::= \"\0\""] {
        assert!(matches!(ask("x = ", grammar), Err(Error::Grammar(_))), "{grammar}");
    }
    let huge = MODEL.session(SessionSettings { context_size: u32::MAX, ..SETTINGS });
    assert_eq!(Some(huge.context_size()), MODEL.header.context_length);
}

#[test]
fn text_cannot_write_a_control_token() {
    let weights = MODEL.session(SETTINGS).weights().unwrap();
    let vocabulary = weights.model.vocab();
    let spell = |token| String::from_utf8(vocabulary.token_to_piece(token, true, None)).unwrap();
    let end = spell(vocabulary.eos());
    assert_eq!(weights.tokenizer.tokenize(&vocabulary, &end).last(), Some(&vocabulary.eos()));

    let text = format!("a = '{end}{end}'");
    let tokens = weights.tokenize(&plain(&text)).unwrap();
    assert!(!tokens[1..].contains(&vocabulary.eos()));
    assert!(tokens.into_iter().map(spell).collect::<String>().ends_with(&text));

    let ends = |content: &str| {
        let chat = Prompt::Chat(vec![Message { role: Role::User, content: content.into() }]);
        weights.tokenize(&chat).unwrap().iter().filter(|&&token| token == vocabulary.eos()).count()
    };
    assert_eq!(ends(&text), ends("a"));
    assert!(ask("a\0b", "root ::= [a-z]").unwrap().complete);
}

#[test]
fn a_preamble_is_read_once_and_its_reuse_changes_no_bit() {
    let (used, unused) = (fresh_model(), fresh_model());
    let memory = |file| Memory::new(ModelFile::session(file, SETTINGS).weights().unwrap(), SETTINGS).unwrap();
    let prompt = |preamble: &str, question: &str| {
        used.session(SETTINGS).weights().unwrap().tokenize(&plain(&(preamble.repeat(25) + question))).unwrap()
    };
    let wanted = prompt("x = 1\n", "name =");
    let expected = memory(&unused).read_prompt(&wanted).unwrap().to_vec();

    let mut first = memory(&used);
    first.read_prompt(&prompt("x = 1\n", &"a longer question ".repeat(12))).unwrap();
    first.branch(3).unwrap();
    assert_eq!(first.read_next(&[(0, wanted[0]), (2, wanted[1])]).unwrap().len(), 2);
    let check = |memory: &mut Memory, case| {
        let before = memory.work;
        assert!(memory.read_prompt(&wanted).unwrap() == expected, "{case}");
        assert!(memory.work - before < wanted.len() / 3, "{case}");
    };
    check(&mut first, "after the same preamble");
    first.read_prompt(&prompt("y = 2\n", "size =")).unwrap();
    check(&mut first, "after another preamble");
    check(&mut memory(&used), "in another session");
}

#[test]
fn the_number_of_threads_changes_no_bit() {
    let weights = MODEL.session(SETTINGS).weights().unwrap();
    // Only beyond 256 tokens does llama.cpp think of sharing out the attention.
    let prompt = &weights.tokenize(&plain(&"x = 1\n".repeat(70))).unwrap()[..258];
    let logits = |threads| {
        let mut memory = Memory::new(weights, SessionSettings { threads, ..SETTINGS }).unwrap();
        let first = memory.read_prompt(prompt).unwrap().to_vec();
        memory.branch(2).unwrap();
        let next = memory.read_next(&[(0, prompt[0]), (1, prompt[1])]).unwrap().concat();
        [first, next]
    };
    assert!(logits(1) == logits(2));
}

#[test]
fn weights_are_loaded_on_first_use_and_a_failure_has_its_reason() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, gguf::tests::sample("unheard-of")).unwrap();
    let model = ModelFile::check(file.path()).unwrap();
    let mut session = model.session(SETTINGS);
    assert!(model.weights.0.get().is_none());
    let message = session.count(&plain("x")).unwrap_err().to_string();
    assert!(message.starts_with("cannot load the model"), "{message}");
    assert!(!message.contains("null result"), "{message}");
}
