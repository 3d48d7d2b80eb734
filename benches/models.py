"""Prints the tables of docs/results.md on what a model gains, and what it costs.

    python3 benches/models.py PART PARTEX CORPUS JUDGE SITE MODEL...

PART is `formats`, `agent` or `modules`. CORPUS and JUDGE are as for coverage.py, and SITE is where the packages that
CORPUS/modules.txt names are installed. Each search gets one thread.
"""

import ast
import json
import resource
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from coverage import mean, table

Record = dict[str, Any]

AGENT_SNIPPETS = 15
INCOMPLETE_FUNCTIONS = 20


def records(text: str) -> list[Record]:
    return [json.loads(line) for line in text.splitlines()]


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def using(model: str | None, policy: str) -> list[str]:
    return ["--policy", policy, "--model", model, "--threads", "1"] if model else ["--policy", "rules"]


def costs(results: list[Record], seconds: float) -> list[str]:
    calls, tokens = (statistics.fmean(it["cost"][name] for it in results) for name in ("model_calls", "tokens"))
    return [f"{calls:.1f}", f"{tokens:,.0f}", f"{seconds / len(results):.1f}"]


def name_of(model: str | None) -> str:
    return Path(model).stem if model else "the rules"


@dataclass
class Batch:
    rows: list[Record]
    steps: list[Record]
    costs: list[str]


@dataclass
class Bench:
    partex: str
    corpus: Path
    judge: str
    site: Path
    scratch: Path

    def run(self, *arguments: str | Path) -> tuple[str, float]:
        """What partex printed, and its CPU seconds."""
        start = cpu_seconds()
        done = subprocess.run([self.partex, *arguments], cwd=self.site, capture_output=True, text=True)
        if done.returncode > 1:
            sys.exit(done.stderr)
        return done.stdout, cpu_seconds() - start

    def batch(self, snippets: Path, flags: list[str]) -> Batch:
        results, steps, rows = (Path(tempfile.mkdtemp(dir=self.scratch), "out.jsonl") for _ in range(3))
        _, seconds = self.run("batch", snippets, "-o", results, "--trajectory", steps, "--runtime", "core", *flags)
        subprocess.run([self.judge, snippets, results, "--details", rows], check=True, stdout=subprocess.DEVNULL)
        judged, taken, found = (records(path.read_text(encoding="utf-8")) for path in (rows, steps, results))
        return Batch(judged, taken, costs(found, seconds))

    def formats(self, models: list[str]) -> None:
        body = []
        for model in [None, *models]:
            batch = self.batch(self.corpus / "formats.jsonl", using(model, "both"))
            body.append(
                [name_of(model), mean(batch.rows, "right_format"), mean(batch.rows, "cumulative"), *batch.costs]
            )
        table(["", "right format", "cumulative", "calls", "tokens", "CPU seconds"], body)

    def agent(self, models: list[str]) -> None:
        snippets, body = self.scratch / "first.jsonl", []
        lines = (self.corpus / "functions.jsonl").read_text(encoding="utf-8").splitlines(keepends=True)
        snippets.write_text("".join(lines[:AGENT_SNIPPETS]), encoding="utf-8")
        for model in [None, *models]:
            batch = self.batch(snippets, using(model, "model"))
            free = [step for step in batch.steps if any("messages" in call for call in step["calls"])]
            gained = f"{sum(step['gained'] for step in free)} of {sum(step['gained'] for step in batch.steps)}"
            coverage = [mean(batch.rows, "cumulative"), mean(batch.rows, "full")]
            body.append([name_of(model), *coverage, *batch.costs, str(len(free)), gained])
        table(["", "cumulative", "full", "calls", "tokens", "CPU seconds", "free actions", "lines they gained"], body)

    def tests(self, path: str, flags: list[str]) -> tuple[Record, float]:
        output = tempfile.mkdtemp(dir=self.scratch)
        printed, seconds = self.run("tests", path, "--project", ".", "--output", output, "--json", *flags)
        return json.loads(printed), seconds

    def incomplete(self) -> Iterator[str]:
        """The functions in which the rules' tests leave a line, whether they are selected or not."""
        rules = using(None, "rules")
        for file in (self.corpus / "modules.txt").read_text(encoding="utf-8").split():
            whole, _ = self.tests(file, rules)
            missed = set(whole["statements"]) - set(whole["covered"])
            spans = functions(ast.parse((self.site / file).read_bytes()))
            for name in dict.fromkeys(name for name, lines in spans if missed.intersection(lines)):
                alone, _ = self.tests(f"{file}::{name}", rules)
                if alone["covered"] != alone["statements"]:
                    yield f"{file}::{name}"

    def modules(self, models: list[str]) -> None:
        every, body = list(self.incomplete()), []
        chosen = [every[at * len(every) // INCOMPLETE_FUNCTIONS] for at in range(INCOMPLETE_FUNCTIONS)]
        print(f"{len(chosen)} of {len(every)} incomplete functions:", *chosen, sep="\n  ", end="\n\n", flush=True)
        # With a model the rules search some functions that they would otherwise skip, which is no gain of the model's.
        control = ("with a model that is asked nothing", [*using(models[0], "both"), "--max-tokens", "1"])
        rules, *others = ((name_of(model), using(model, "both")) for model in [None, *models])
        for label, flags in [rules, control, *others]:
            results, seconds = zip(*(self.tests(path, flags) for path in chosen), strict=True)
            covered, statements, values = (
                sum(len(it.get(name, [])) for it in results) for name in ("covered", "statements", "suggested")
            )
            whole = sum(it["covered"] == it["statements"] for it in results)
            figures = [f"{covered} of {statements}", str(whole), str(sum(it["tests"] for it in results)), str(values)]
            body.append([label, *figures, *costs(list(results), sum(seconds))])
        table(["", "lines", "in full", "tests", "values from the model", "calls", "tokens", "CPU seconds"], body)


def functions(scope: ast.Module | ast.ClassDef, prefix: str = "") -> Iterator[tuple[str, range]]:
    for node in scope.body:
        if isinstance(node, ast.ClassDef):
            yield from functions(node, f"{prefix}{node.name}.")
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield prefix + node.name, range(node.lineno, (node.end_lineno or node.lineno) + 1)


def main(part: str, *paths: str) -> None:
    partex, corpus, judge, site, *models = (str(Path(path).resolve()) for path in paths)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(partex, Path(corpus), judge, Path(site), Path(scratch))
        {"formats": bench.formats, "agent": bench.agent, "modules": bench.modules}[part](models)


if __name__ == "__main__":
    if len(sys.argv) < 7 or sys.argv[1] not in ("formats", "agent", "modules"):
        sys.exit(__doc__)
    main(*sys.argv[1:])
