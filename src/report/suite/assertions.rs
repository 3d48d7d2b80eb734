//! What a test asserts of its call.

use crate::context::{Argument, Form, Item, Origin, Value};
use crate::suite::Test;
use crate::trace::{Account, Check, ExpectedError, Relation};

/// About each of the result and the state. More would hide what the test is about.
const MAX_CHECKS: usize = 5;
/// Two checks that expect the same text, of at least this length, say the same thing.
const MIN_ECHO: usize = 3;
const MAX_OUTPUT: usize = 600;
const MAX_MATCH: usize = 70;

/// The call, and what is asserted of it. `plainest` is the account of the function's first test, if this is another.
pub fn around(call: Item, test: &Test, plainest: Option<&Account>) -> Vec<Item> {
    let account = &test.account;
    if let Some(error) = &account.raises {
        return [Item::under(raises(error), call)].into_iter().chain(output(account)).collect();
    }
    let mut afterwards = telling(&account.changes, plainest.map(|it| &it.changes[..]));
    afterwards.extend(output(account));
    if test.changes_nothing() {
        afterwards = telling(&account.unchanged, None);
    }
    let is_only_none = matches!(&account.result[..], [only] if only.subject == "result" && only.expected == "None");
    let of_result = match &account.result[..] {
        _ if is_only_none && !afterwards.is_empty() => Vec::new(),
        [] => telling(&account.fallback, None),
        checks => telling(checks, plainest.map(|it| &it.result[..])),
    };
    let call = match call {
        Item::Call(value) if !of_result.is_empty() => Item::bind("result", value),
        statement => statement,
    };
    let call = match account.warns.as_deref().and_then(parsed) {
        Some(class) => Item::under(class.within("pytest.warns($0)"), call),
        None => call,
    };
    [call].into_iter().chain(of_result).chain(afterwards).collect()
}

/// What the plainest test has said already is not said again, unless it is about the value as a whole.
fn telling(checks: &[Check], plainest: Option<&[Check]>) -> Vec<Item> {
    let is_telling = |&(at, check): &(usize, &Check)| {
        let is_long = check.relation == Relation::Equals && check.expected.len() >= MIN_ECHO;
        let is_an_echo = is_long && checks[..at].iter().any(|it| it.expected == check.expected);
        let is_whole = at == 0 && !check.subject.contains('.');
        !is_an_echo && (is_whole || plainest.is_none_or(|said| !said.contains(check)))
    };
    let mut chosen: Vec<&Check> = checks.iter().enumerate().filter(is_telling).map(|(_, check)| check).collect();
    chosen.extend(checks.first().filter(|_| chosen.is_empty()));
    chosen.into_iter().filter_map(assertion).take(MAX_CHECKS).collect()
}

/// `match` takes a pattern, so it gets the longest stretch of the message that needs no escapes.
fn raises(ExpectedError { class, message }: &ExpectedError) -> Value {
    let stretches = message.split(|letter: char| "\\^$*+?{}[]|()".contains(letter) || letter.is_control());
    let longest = stretches.map(str::trim).rev().max_by_key(|it| it.len()).unwrap_or_default();
    let words = longest.split_inclusive(' ').scan(0, |length, word| {
        *length += word.len();
        (*length <= MAX_MATCH).then_some(word)
    });
    let pattern = words.collect::<String>();
    let is_telling = pattern.contains(char::is_alphabetic) || (class == "SystemExit" && !pattern.is_empty());
    let pattern = is_telling.then(|| Argument::keyword("match", pattern.trim_end().into()));
    let class = parsed(class).unwrap_or_else(|| Value::variable("Exception"));
    Value::dotted("pytest.raises").call([class.into()].into_iter().chain(pattern))
}

fn assertion(Check { subject, relation, expected }: &Check) -> Option<Item> {
    let template = match relation {
        Relation::Equals => "assert $0 == $1",
        Relation::Is => "assert $0 is $1",
        Relation::IsInstance => "assert isinstance($0, $1)",
    };
    Some(Item::template(template, &[parsed(subject)?, parsed(expected)?]))
}

fn output(account: &Account) -> Option<Item> {
    let [out, err] = [&account.stdout, &account.stderr]
        .map(|text| (1..=MAX_OUTPUT).contains(&text.len()).then(|| Value::from(text.as_str())));
    Some(match (out, err) {
        (Some(out), Some(err)) => Item::template("assert capsys.readouterr() == ($0, $1)", &[out, err]),
        (Some(out), None) => Item::template("assert capsys.readouterr().out == $0", &[out]),
        (None, err) => Item::template("assert capsys.readouterr().err == $0", &[err?]),
    })
}

/// The guest's text goes into the file only as one expression, on one line.
pub fn parsed(text: &str) -> Option<Value> {
    let value = Value::parse(text, Origin::Inferred);
    (!matches!(value.form(), Form::Unparsed(_)) && !text.contains(char::is_control)).then_some(value)
}
