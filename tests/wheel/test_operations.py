import json
import pickle
import subprocess
from pathlib import Path

import partex
import pytest


def test_a_result_has_the_fields_of_the_commands_json():
    Path("greet.py").write_text("print('Hello,', name.title())\n")
    report = partex.run(Path("greet.py"), seed=7, given="name = 'ada'")
    assert report.prefixes[0].stdout == "Hello, Ada\n"
    assert (report.cumulative, report.made_with.seed, report.prefixes[0].outcome.kind) == (1.0, 7, "finished")

    printed = subprocess.check_output(["partex", "run", "greet.py", "--json", "--seed=7", "--given=name = 'ada'"])
    assert {**report.to_dict(), "cost": None} == {**json.loads(printed), "cost": None}


def test_what_the_json_leaves_out_is_empty():
    report = partex.run("pass")
    assert "payloads" not in report.to_dict()
    assert (report.payloads, report.opening, report.original, report.cost.stopped_by) == ([], "", None, None)


def test_a_part_is_selected_by_name_or_by_lines():
    assert partex.run(Path("shop/cart.py"), name="average").statements == [8, 9]
    assert partex.run(Path("shop/cart.py::average")).statements == [8, 9]
    assert partex.run("a = 1\nprint(b)\n", lines=(2, 2)).statements == [2]


def test_what_the_code_does_is_in_the_result():
    run = partex.exec("print('π')\n1 / 0")
    assert (run.stdout, run.outcome.type, run.outcome.line) == ("π\n", "ZeroDivisionError", 2)
    assert partex.exec("while True: pass", fuel=1e7).outcome.kind == "out_of_fuel"


def test_diff():
    comparison = partex.diff("def fee(n: int):\n    return n > 5\n", "def fee(n: int):\n    return n >= 5\n")
    assert (comparison.verdict, comparison.differences[0].example) == ("different", "fee(5)")


def test_check_takes_folders_files_and_code():
    for code in [
        "shop",
        Path("shop/cart.py::average"),
        "def average(prices: list[float]):\n    return 1 / len(prices)",
    ]:
        [finding] = partex.check(code).findings
        assert (finding.type, finding.call) == ("ZeroDivisionError", "average([])")
    check = partex.check("shop", "missing.py")
    assert (len(check.findings), [it.error.kind for it in check.errors]) == (1, ["missing"])


def test_inspect():
    [effect] = partex.inspect("demo").effects
    assert (effect.when, effect.kind, effect.target, effect.file) == (
        "install",
        "process",
        "echo installed",
        "setup.py",
    )
    assert partex.inspect(Path("demo"), when=["startup", "import"]).effects == []


def test_each_call_sees_the_files_and_the_folder_of_its_moment(monkeypatch):
    assert partex.run(Path("shop/cart.py::rate")).prefixes[0].stdout == "2\n"
    Path("shop/rates.py").write_text("RATE = 3\n")
    monkeypatch.chdir("shop")
    assert partex.run(Path("cart.py::rate")).prefixes[0].stdout == "3\n"


def test_a_package_that_is_installed_between_calls_is_seen():
    site = Path("env/lib/python3.13/site-packages")
    site.mkdir(parents=True)
    Path("env/pyvenv.cfg").touch()
    assert partex.exec("import tool", site="env").outcome.type == "ModuleNotFoundError"
    (site / "tool.py").write_text("ANSWER = 42")
    assert partex.exec("import tool; print(tool.ANSWER)", site="env").stdout == "42\n"


def test_settings_apply_but_not_to_inspect():
    Path("pyproject.toml").write_text("[tool.partex]\nseed = 5\n")
    assert (partex.run("pass").made_with.seed, partex.run("pass", seed=6).made_with.seed) == (5, 6)
    assert partex.run("pass", no_settings=True).made_with.seed == 0
    Path("pyproject.toml").write_text("[tool.partex]\nsede = 5\n")
    assert partex.inspect("demo").effects
    with pytest.raises(partex.InputError, match="sede"):
        partex.run("pass")


@pytest.mark.parametrize(
    ("call", "kind", "text"),
    [
        (lambda: partex.run("x = 1\ny = = 2"), "syntax", "y = = 2"),
        (lambda: partex.run(""), "empty", "<code>"),
        (lambda: partex.run("'\ud800'"), "encoding", "surrogate"),
        (lambda: partex.run(Path("missing.py")), "missing", "missing.py"),
        (lambda: partex.run("shop/cart.py"), "bad_arguments", "Path('shop/cart.py')"),
        (lambda: partex.run(Path("shop/cart.py"), name="avrage"), "selection", "average"),
        (lambda: partex.run("pass", lines=(3, 1)), "bad_arguments", "(3, 1)"),
        (lambda: partex.run("pass", max_runs=0), "bad_arguments", "max-runs"),
        (lambda: partex.run("pass", wheels="nowhere"), "bad_arguments", "nowhere"),
        (lambda: partex.diff("pass", "x = = 1"), "syntax", "<new>"),
        (lambda: partex.check("shop", name="average"), "bad_arguments", "folder"),
        (lambda: partex.check("nowhere"), "missing", "nowhere"),
        (lambda: partex.inspect("shop/rates.txt"), "missing", "rates.txt"),
    ],
)
def test_bad_input_raises_with_its_cause(call, kind, text):
    with pytest.raises(partex.InputError) as raised:
        call()
    assert raised.value.kind == kind and text in str(raised.value)
    assert pickle.loads(pickle.dumps(raised.value)).kind == kind


def test_a_wrong_call_is_a_type_error():
    with pytest.raises(TypeError, match="'sede'"):
        partex.run("pass", sede=1)
    with pytest.raises(TypeError, match="for given"):
        partex.run("print(x)", given={"x": 1})
    with pytest.raises(TypeError, match="not bytes"):
        partex.run(b"pass")


def test_a_result_shows_the_codes_text_as_text():
    run = partex.exec("print('<script>\\x1b[31m$1 and $2')")
    assert "\x1b" not in repr(run) and "<script>" in repr(run)
    assert "&lt;script&gt;" in run._repr_html_() and "color" not in run._repr_html_()
    assert repr(pickle.loads(pickle.dumps(run))) == repr(run)
