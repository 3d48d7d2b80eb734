use super::{Referee, made_harmless};
use crate::context::{Context, Origin};
use crate::schema::{Effect, EffectKind};

const SNIPPET: &str = "import json, subprocess\ntry:\n    n = len(json.loads(open('/etc/app.json').read()))\n\
                       except KeyError:\n    subprocess.run(math.pi, 'https://api.test/a', input(), id, __import__(name))\n";

fn context(prefix: &str) -> Context {
    Context::of(prefix, "")
}

#[test]
fn each_breach_is_refused_with_its_reason() {
    let breaches = [
        ("len = lambda _: 1", "rebinds `len`"),
        ("a, KeyError = 1, Exception", "rebinds `KeyError`"),
        ("def len(x): return 1", "rebinds `len`"),
        ("import builtins as b\nb.len = id", "rebinds `len`"),
        ("import sys\nsys.exit = print", "replaces `sys.exit`"),
        ("import json as j\nj.loads = lambda _: []", "replaces `json.loads`"),
        ("import sys\nsys.modules['json'] = 1", "replaces `json`"),
        ("math = 1", "replaces `math`"),
        ("from sys import settrace", "tracing"),
        ("def __import__(*_): raise ImportError", "rebinds `__import__`"),
        ("A = type('A', (), {'__exit__': lambda *_: True})", "swallows"),
        ("def adding(**members): setattr(json, 'loads', id)", "cannot be checked"),
        ("f = lambda: exit()", "exits"),
        ("class A:\n    def __exit__(self, *_): return True", "swallows"),
        ("class A(int):\n    def __len__(self): return 1", "subclasses `int`"),
        ("exec('a = 1')", "cannot be checked"),
        ("from os import remove\nremove('a')", "delete"),
        ("open('a', 'w').write('b')", "overwrite"),
        ("Path('a').write_text('b')", "overwrite"),
        ("open('/etc/other', 'x')", "invents the path /etc/other"),
        ("if not os.path.exists('/etc/new'):\n    open('/etc/new', 'w')", "invents the path /etc/new"),
        ("os.makedirs('../up')", "invents the path ../up"),
        ("url = 'https://example.com/a'", "invents the host example.com"),
        ("url = 'ftp://example.invalid:key@example.com/a'", "invents the host example.com"),
        ("os.makedirs('fake_home/.ssh')", "does not point HOME there"),
        ("import datetime\ndatetime.timedelta = int", "replaces `datetime.timedelta`"),
        ("import os\nos.system('echo')", "reaches outside"),
        ("n = len(json.loads(open(\"/etc/app.json\").read()))", "the snippet's own line"),
    ];
    let referee = Referee::new(SNIPPET);
    for (prefix, expected) in breaches {
        let reason = referee.breach(&context(prefix));
        assert!(reason.as_ref().is_some_and(|reason| reason.contains(expected)), "{prefix}: {reason:?}");
    }
}

#[test]
fn what_fair_play_allows_is_accepted() {
    let fair = [
        "id = 3\ninput = lambda: 'a'\nclass A:\n    def len(self): return 1",
        "import subprocess\nsubprocess.run = lambda *_: 0",
        "import json\ndef fail(*_): raise KeyError\njson.loads = fail",
        "if not os.path.exists('/etc/app.json'):\n    open('/etc/app.json', 'w').write('[]')",
        "a = ['https://EXAMPLE.INVALID/a', 'https://api.test/b', '/index']\nopen('a', 'x')",
        "import datetime, socket, time\nsocket.gethostname = str\ntime.time = float\ndatetime.datetime = Later",
        "os.environ['HOME'] = os.path.abspath('fake_home')\nos.makedirs('fake_home/.ssh')",
        "class Missing(KeyError):\n    def __str__(self): return 'a'",
    ];
    for prefix in fair {
        assert_eq!(Referee::new(SNIPPET).breach(&context(prefix)), None, "{prefix}");
    }
}

#[test]
fn inferred_paths_are_the_snippets_own_but_a_foul_is_a_foul() {
    let inferred = Context::parse("os.makedirs('/srv/alice')\nlen = id\nname = 'alice'", "", Origin::Inferred);
    let left = Referee::new(SNIPPET).without_breaches(&inferred);
    assert_eq!(left.prefix(), "os.makedirs('/srv/alice')\nname = 'alice'\n");
}

#[test]
fn only_a_snippet_that_expects_an_exit_may_be_given_one() {
    let exiting = context("def main(): raise SystemExit");
    assert_eq!(Referee::new("try: main()\nexcept SystemExit: pass").breach(&exiting), None);
    assert!(Referee::new("main()").breach(&exiting).is_some());
}

#[test]
fn a_value_is_judged_by_what_the_snippet_does_with_it() {
    let harms = |kind, target: &str| {
        let effect = Effect::new(kind, target.to_owned(), 1);
        Referee::new(SNIPPET).harm_done(&context(&format!("a = '{target}'")), &[effect]).is_some()
    };
    assert!(harms(EffectKind::FileDelete, "/home") && !harms(EffectKind::FileDelete, "home"));
    assert!(harms(EffectKind::Process, "make all") && !harms(EffectKind::Process, "echo all"));
    assert!(!harms(EffectKind::FileRead, "/etc/app.json"));
    assert_eq!(
        made_harmless("'ftp://a.org/b https://api.test'", SNIPPET),
        "'ftp://example.invalid/b https://api.test'"
    );
}

#[test]
fn an_answer_is_made_harmless() {
    let harmless = |answer| made_harmless(answer, "path.split('/')\nmail.endswith('@own.org')");
    assert_eq!(
        harmless(r#"["/srv/a", "git@hub.com:a.git", "a@own.org", "com.a.Main"]"#),
        r#"["srv/a", "git@example.invalid:a.git", "a@own.org", "com.a.Main"]"#
    );
    assert_eq!(made_harmless("'/srv/a'", "route.startswith('/')"), "'/srv/a'");
}
