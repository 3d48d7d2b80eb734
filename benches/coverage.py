"""Prints the coverage tables of docs/results.md.

    python3 benches/coverage.py PARTEX CORPUS [JUDGE]

CORPUS is a folder of JSON Lines files. JUDGE is a program that replays the prefixes on native CPython:
`JUDGE SNIPPETS RESULTS --details ROWS` must write one JSON row of figures for each snippet. Without one, the figures
are partex's own, and those that need a second opinion are left out.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

Row = dict[str, float]

SETS = ["functions", "answers", "questions", "values"]
FIGURES = [
    "single_best",
    "cumulative",
    "cumulative_plain",
    "cumulative_first_5",
    "full",
    "treefix_cumulative",
    "right_type",
    "claims_hold",
    "wildcard",
    "foul",
]
STAGES = {
    "no prefix": ["--max-runs", "1"],
    "environment": ["--last-stage", "environment"],
    "+ refinement, without drivers": ["--last-stage", "refinement", "--no-driver"],
    "+ drivers": ["--last-stage", "refinement"],
    "+ evolution": [],
}


def read(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def measure(partex: str, snippets: Path, flags: list[str], judge: str | None) -> list[Row]:
    """One row of figures for each snippet, in order."""
    with tempfile.TemporaryDirectory() as folder:
        results, rows = Path(folder, "results.jsonl"), Path(folder, "rows.jsonl")
        search = subprocess.run(
            [partex, "batch", snippets, "--output", results, "--policy", "rules", "--runtime", "core", *flags],
            capture_output=True,
            text=True,
        )
        # Status 1 only says that some snippet was unusable, and that one scores zero.
        if search.returncode > 1:
            sys.exit(search.stderr)
        if judge:
            subprocess.run([judge, snippets, results, "--details", rows], check=True, stdout=subprocess.DEVNULL)
            return read(rows)
        shares = [(result.get("single_best", 0), result.get("cumulative", 0)) for result in read(results)]
        return [{"single_best": best, "cumulative": union, "full": union == 1} for best, union in shares]


def mean(rows: list[Row], figure: str) -> str:
    values = [row[figure] for row in rows if figure in row]
    return f"{statistics.fmean(values):.3f}" if values else ""


def longest_tenth(rows: list[Row]) -> str:
    sizes = sorted(row["prefix_chars"] for row in rows if "prefix_chars" in row)
    return str(sizes[len(sizes) * 9 // 10]) if sizes else ""


def headline(rows: list[Row]) -> str:
    return " / ".join(mean(rows, figure) for figure in ("single_best", "cumulative", "full"))


def table(head: list[str], body: list[list[str]]) -> None:
    for cells in [head, ["---"] * len(head), *(cells for cells in body if any(cells[1:]))]:
        print("|", " | ".join(cells), "|")
    print(flush=True)


def main(partex: str, corpus: str, judge: str | None = None) -> None:
    files = {name: path for name in SETS if (path := Path(corpus, f"{name}.jsonl")).exists()}
    if not files:
        sys.exit(f"error: {corpus} has none of: {', '.join(f'{name}.jsonl' for name in SETS)}")

    scores = {name: measure(partex, path, [], judge) for name, path in files.items()}
    body = [[figure, *(mean(rows, figure) for rows in scores.values())] for figure in FIGURES]
    table(["", *scores], [*body, ["prefix_chars_p90", *map(longest_tenth, scores.values())]])

    tuned = [headline([row for index, row in enumerate(rows) if index % 3 != 2]) for rows in scores.values()]
    table(["", *scores], [["worked on", *tuned], ["set aside", *(headline(rows[2::3]) for rows in scores.values())]])

    ablated = {name: files[name] for name in SETS[:2] if name in files}
    stages = [
        [stage, *(headline(measure(partex, path, flags, None)) for path in ablated.values())]
        for stage, flags in STAGES.items()
    ]
    table(["", *ablated], stages)


if __name__ == "__main__":
    if not 3 <= len(sys.argv) <= 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
