"""How many planted crashes `partex check` and type checkers find, and what they report on the unchanged code.

SITE is a folder of installed packages, and MODULES lists files in it. The packages are only parsed here.
"""

import argparse
import ast
import json
import resource
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from planting import KINDS, Plant, choose, functions

MYPY = "mypy --check-untyped-defs --enable-error-code possibly-undefined --python-version 3.13 --no-site-packages"
MYPY += " --follow-imports silent --output json"
PYRIGHT = "pyright --pythonversion 3.13 --outputjson"


@dataclass(frozen=True)
class Finding:
    file: str
    name: str
    line: int
    type: str
    message: str


@dataclass
class Bench:
    """`site` is a copy of the packages, and `sources` has the unchanged text of the listed files."""

    partex: str
    site: Path
    sources: dict[str, str]

    def run(self, *command: str) -> str:
        ran = subprocess.run(command, cwd=self.site, capture_output=True, text=True)
        if ran.returncode not in (0, 1):
            sys.exit(f"`{' '.join(command)}` ended with status {ran.returncode}:\n{ran.stdout}{ran.stderr}")
        return ran.stdout

    @contextmanager
    def planted(self, plants: list[Plant]) -> Iterator[None]:
        for plant in plants:
            path = self.site / plant.file
            path.write_text(plant.apply(path.read_text()))
        yield
        for plant in plants:
            (self.site / plant.file).write_text(self.sources[plant.file])

    def check(self, *paths: str) -> list[Finding]:
        found = json.loads(self.run(self.partex, "check", *paths, "--project", ".", "--json"))["findings"]
        places = [it["id"].split("::") for it in found]
        return [
            Finding(file, name, it["line"], it["type"], it["message"])
            for (file, name), it in zip(places, found, strict=True)
        ]

    def errors(self, checker: str) -> Iterator[tuple[str, int, str, str]]:
        if checker == "mypy":
            for it in map(json.loads, self.run(*MYPY.split(), *self.sources).strip().splitlines()):
                if it["severity"] == "error":
                    yield it["file"], it["line"], it["code"], it["message"]
        else:
            for it in json.loads(self.run(*PYRIGHT.split(), *self.sources))["generalDiagnostics"]:
                if it["severity"] == "error":
                    file = str(Path(it["file"]).relative_to(self.site))
                    yield file, it["range"]["start"]["line"] + 1, it.get("rule", ""), it["message"]

    def type_check(self, checker: str) -> list[Finding]:
        """The errors that are inside a function."""
        owners = {
            (file, line): it.name
            for file, code in self.sources.items()
            for it in functions(ast.parse(code))
            for line in range(it.node.lineno, (it.node.end_lineno or 0) + 1)
        }
        return [Finding(it[0], owners[it[:2]], *it[1:]) for it in self.errors(checker) if it[:2] in owners]

    def found_by_partex(self, plant: Plant) -> bool:
        path = f"{plant.file}::{plant.name}"
        before = {(it.type, it.line) for it in self.check(path)}
        with self.planted([plant]):
            return any((it.type, it.line) not in before for it in self.check(path))

    def found_by_types(self, checker: str, plants: list[Plant], unchanged: list[Finding]) -> list[bool]:
        """One run has all the plants: a caller is checked against a signature, which no plant changes."""
        known = {(it.file, it.line, it.type) for it in unchanged}
        with self.planted(plants):
            new = {(it.file, it.name) for it in self.type_check(checker) if (it.file, it.line, it.type) not in known}
        return [(it.file, it.name) in new for it in plants]

    def measure(self, checker: str, plants: list[Plant]) -> tuple[dict[str, object], list[dict[str, object]]]:
        """The summary, and the rows of details."""
        start = cpu_seconds()
        unchanged = self.check(*self.sources) if checker == "partex" else self.type_check(checker)
        seconds = cpu_seconds() - start
        if checker == "partex":
            found = [self.found_by_partex(it) for it in plants]
        else:
            found = self.found_by_types(checker, plants, unchanged)
        results = list(zip(plants, found, strict=True))
        planted, hits = Counter(it.kind for it in plants), Counter(it.kind for it, hit in results if hit)
        total = sum(len(list(functions(ast.parse(code)))) for code in self.sources.values())
        summary: dict[str, object] = {
            "planted": len(plants),
            "found": sum(found),
            "by_kind": {kind: {"planted": planted[kind], "found": hits[kind]} for kind in KINDS},
            "functions": total,
            "unchanged_with_finding": len({(it.file, it.name) for it in unchanged}),
        }
        if checker == "partex":
            summary["cpu_seconds_per_function"] = round(seconds / total, 3)
        rows = [{"row": "plant", **asdict(it), "found": hit} for it, hit in results]
        return summary, rows + [{"row": "unchanged", **asdict(it)} for it in unchanged]


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("partex")
    parser.add_argument("site", type=Path)
    parser.add_argument("modules", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=60)
    parser.add_argument("--checker", nargs="+", action="extend", choices=["partex", "mypy", "pyright"])
    parser.add_argument("--details", type=Path, help="write each plant and each finding on unchanged code here")
    parser.add_argument("--list", action="store_true", help="only print the plants")
    return parser.parse_args()


def main() -> None:
    options = arguments()
    sources = {file: (options.site / file).read_text() for file in options.modules.read_text().split()}
    plants = choose(sources, options.count, options.seed)
    if options.list:
        sys.stdout.writelines(json.dumps(asdict(it)) + "\n" for it in plants)
        return
    partex = str(Path(shutil.which(options.partex) or options.partex).absolute())
    details = []
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(partex, shutil.copytree(options.site, Path(folder, "site").resolve()), sources)
        for checker in options.checker or ["partex"]:
            summary, rows = bench.measure(checker, plants)
            print(json.dumps({"checker": checker, "seed": options.seed, **summary}), flush=True)
            details += [json.dumps({"checker": checker, **row}) + "\n" for row in rows]
    if options.details:
        options.details.write_text("".join(details))


if __name__ == "__main__":
    main()
