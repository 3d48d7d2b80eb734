//! The model as a source of values, after the rules.

use super::{Searched, after_the_rules};

const MAC: &str = "parts = mac_address.split(':')\nprint(parts[0], parts[5])";

impl Searched {
    fn suggested(&self) -> Vec<String> {
        self.findings.prefixes[0].suggested.iter().map(|it| format!("{} = {}", it.name, it.value)).collect()
    }
}

#[test]
fn a_made_up_text_gives_way_to_a_real_one_and_the_result_says_so() {
    let searched = after_the_rules(MAC, &[r#""00:1a:2b:3c:4d:5e""#]).run();
    assert_eq!(searched.covers_all(), "mac_address = \"00:1a:2b:3c:4d:5e\"\n");
    assert_eq!(searched.suggested(), [r#"mac_address = "00:1a:2b:3c:4d:5e""#]);
    assert_eq!(searched.findings.cost.model_calls, 1);
}

#[test]
fn without_realism_only_a_value_that_blocks_a_line_is_asked_for() {
    let search = |source| after_the_rules(source, &[r#""abc""#]).with(|it| it.options.model.realism = false).run();
    assert_eq!(search(MAC).findings.cost.model_calls, 0);
    let searched = search("import zlib\nif zlib.crc32(word.encode()) == 891568578:\n    print('found')");
    assert_eq!(searched.covers_all(), "word = \"abc\"\n");
    assert_eq!(searched.findings.cost.model_calls, 1);
}

#[test]
fn questions_that_gain_nothing_are_soon_given_up() {
    let source: String =
        (1..=5).map(|n| format!("if zlib.crc32(word{n}.encode()) == {n}:\n    print({n})\n")).collect();
    let searched = after_the_rules(&source, &[r#""abc""#; 9]).with(|it| it.options.model.realism = false).run();
    assert_eq!(searched.findings.cost.model_calls, 3);
}

#[test]
fn nothing_is_asked_about_a_value_that_the_code_settles() {
    let settled = [
        "print(width * height)",
        "print(int(count) + 1)",
        "print(int(input()) * 2)",
        "assert mode == 'fast'",
        "def greet(name: str):\n    print(name.upper())",
        "def parse(text):\n    \"\"\"\n    >>> parse('a=1')\n    \"\"\"\n    return text.split('=')[1]",
        "print(open(path, 'w'))",
        "if n * n == 1522756:\n    print(n)",
    ];
    for source in settled {
        assert_eq!(after_the_rules(source, &[r#""a=b""#]).run().findings.cost.model_calls, 0, "{source}");
    }
}

#[test]
fn an_answer_is_dropped_if_it_covers_less_or_ends_worse() {
    let ends_worse = "for word in text.split():\n    assert word.islower()";
    let searched = after_the_rules(ends_worse, &[r#""an Apple""#, r#""a Pear" | "a Fig""#]).run();
    assert_eq!((searched.suggested(), searched.findings.cost.model_calls), (Vec::new(), 2));

    let covers_less = "if name.islower():\n    print(name)";
    assert_eq!(after_the_rules(covers_less, &[r#""Ada""#]).run().suggested(), [""; 0]);
}

#[test]
fn an_answer_that_only_names_the_parts_is_asked_for_again_with_the_separators() {
    let source = "user, host, port = login.split(':')\nprint(user, host, port)";
    let searched = after_the_rules(source, &[r#""user:host:port""#, r#""ada:db1:5432""#]).run();
    assert_eq!(searched.suggested(), [r#"login = "ada:db1:5432""#]);
    assert!(searched.questions()[1].contains(r#"example, with ":""#));
}

#[test]
fn debris_and_paths_outside_the_folder_are_no_improvement() {
    let cases = [
        ("start, end = route.split(' > ')", r#"" > ""#),
        ("print(cache.startswith('/'), cache.split('/')[1])", r#""/var/cache""#),
        (
            "import shutil\nname, home = entry.split(':')\nos.system('true')\nshutil.rmtree(home, ignore_errors=True)",
            r#""ada:/home/ada""#,
        ),
    ];
    for (source, answer) in cases {
        let searched = after_the_rules(source, &[answer]).run();
        assert_eq!((searched.suggested(), searched.findings.cost.model_calls), (Vec::new(), 1), "{source}");
    }
}

#[test]
fn an_answer_must_not_lose_an_effect() {
    let source = "print(name.split('-')[0].islower() and os.system('true'))";
    let best = &after_the_rules(source, &[r#""Ada-King""#]).run().findings.prefixes[0];
    assert!(!best.effects.is_empty() && best.suggested.is_empty(), "{best:?}");
}

#[test]
fn one_answer_serves_every_prefix() {
    let searched =
        after_the_rules("print(city.title())\nif n > 5:\n    a = 1\nelse:\n    a = 2", &[r#""Turin""#]).run();
    assert!(searched.findings.prefixes.iter().all(|it| it.prefix.contains("Turin")));
    assert_eq!((searched.findings.prefixes.len(), searched.findings.cost.model_calls), (2, 1));
}

#[test]
fn the_numbers_that_the_rules_chose_for_a_guard_stay() {
    let source =
        "import json\nitem = json.load(open('item.json'))\nif item['count'] == 4096:\n    print(item['name'].title())";
    let prefix = after_the_rules(source, &[r#"{"count": 3, "name": "wood screw"}"#]).run().covers_all();
    assert!(prefix.contains(r#"{'count': 4096, 'name': "wood screw"}"#), "{prefix}");
}

#[test]
fn arguments_replies_and_files_get_real_texts() {
    let cases = [
        ("def host(address: str):\n    return address.split('@')[1]", r#""ada@lovelace.test""#, "address"),
        ("import requests\nprint(requests.get('a').text.splitlines()[0])", r#""User-agent: *""#, "requests.get().text"),
        ("for line in open('hosts'):\n    print(line.split()[1])", "127.0.0.1 localhost\n```", "open('hosts').read()"),
    ];
    for (source, answer, name) in cases {
        let searched = after_the_rules(source, &[answer]).run();
        assert_eq!(searched.findings.prefixes[0].suggested.iter().map(|it| &it.name).collect::<Vec<_>>(), [name]);
    }
}

#[test]
fn a_real_text_takes_the_place_of_a_stand_in_for_one() {
    let source = "print(dict(pair.split('=') for pair in cookies.split('; ')))";
    assert_eq!(
        after_the_rules(source, &[r#""id=7; theme=dark""#]).run().covers_all(),
        "cookies = \"id=7; theme=dark\"\n"
    );
}
