import json
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import partex
import pytest

ROOT = Path(__file__).parents[2]


def run(*command, status=0, stdin=""):
    ran = subprocess.run(command, input=stdin, capture_output=True, text=True)
    assert ran.returncode == status, ran
    return ran.stdout + ran.stderr


def test_it_is_installed_apart_from_the_checkout_and_from_rust():
    assert Path(partex.__file__).is_relative_to(sys.prefix)
    assert Path(shutil.which("partex")).is_relative_to(sys.prefix)
    assert not shutil.which("cargo")


@pytest.mark.parametrize(
    ("arguments", "status", "text"),
    [
        ("run shop/cart.py::average", 0, "(100%)"),
        ("batch shop --output results.jsonl", 0, "single-best"),
        ("tests shop --output tests", 0, "Wrote"),
        ("check shop", 1, "ZeroDivisionError"),
        ("exec shop/rates.py --json", 0, '"finished"'),
        ("inspect demo", 0, "echo installed"),
        ("diff shop/rates.py other.py", 1, "different"),
        ("model list", 0, "smollm2"),
        ("runtime list", 0, "science"),
        ("doctor", 0, "ok"),
        ("schema", 0, "A record of partex"),
        ("completions bash", 0, "_partex"),
    ],
)
def test_each_command(arguments, status, text):
    Path("other.py").write_text("RATE = 3\n")
    assert text in run("partex", *arguments.split(), status=status)


def test_the_commands_that_read_results():
    run("partex", "batch", "shop/cart.py::average", "--output", "results.jsonl")
    assert json.loads(run("partex", "summary", "results.jsonl", "--json"))["results"] == 1
    assert json.loads(run("partex", "replay", "results.jsonl", "--json"))["passed"]


def test_the_server_for_agents():
    client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client})
    assert '"name":"partex"' in run("partex", "mcp", stdin=request + "\n")


def test_the_module_is_the_command():
    assert run(sys.executable, "-m", "partex", "--version") == f"partex {partex.__version__}\n"


def test_it_has_the_licences():
    licences = {file.name: file for file in metadata.files("partex") if "licenses" in file.parts}
    assert {"LICENSE-MIT", "LICENSE-APACHE", "cpython.txt", "musl.txt"} <= licences.keys()
    assert "wasmtime v" in licences["LICENSE-CRATES"].read_text()


def test_a_type_checker_knows_the_fields_and_the_options():
    Path("use.py").write_text(
        "import partex\n"
        "reveal_type(partex.check('shop').findings[0].line)\n"
        "partex.run('x', seed='1')\n"
        "partex.exec('x').stdot\n"
    )
    said = run("mypy", "--strict", "use.py", status=1).splitlines()
    assert "int" in said[0] and '"seed"' in said[1] and '"stdot"' in said[2] and len(said) == 4, said


def test_the_records_are_those_of_the_schema():
    current = run(sys.executable, ROOT / "scripts/python_records.py")
    advice = "run: python3 scripts/python_records.py > python/partex/records.py"
    assert Path(partex.records.__file__).read_text() == current, advice
