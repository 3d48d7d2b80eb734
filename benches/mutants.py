"""How many single-operator mutants `partex diff` tells from their originals. The snippets are only parsed here.

Usage: mutants.py PARTEX SNIPPETS.jsonl
"""

import ast
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from os import cpu_count
from pathlib import Path

SAMPLE = 200
VERDICTS = ["different", "no_difference_found", "inconclusive", "error"]

OPPOSITES: list[tuple[type[ast.AST], type[ast.AST]]] = [
    (ast.Eq, ast.NotEq),
    (ast.Lt, ast.LtE),
    (ast.Gt, ast.GtE),
    (ast.Is, ast.IsNot),
    (ast.In, ast.NotIn),
    (ast.And, ast.Or),
    (ast.Add, ast.Sub),
    (ast.Mult, ast.Div),
    (ast.BitAnd, ast.BitOr),
]
SWAPS = dict(OPPOSITES) | {second: first for first, second in OPPOSITES}


def own_expressions(node: ast.AST) -> Iterator[ast.AST]:
    """The node and all in it but the statements under it."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.stmt | ast.excepthandler):
            yield from own_expressions(child)


def operator_of(node: ast.AST) -> ast.AST | None:
    if isinstance(node, ast.Compare):
        return node.ops[0]
    return node.op if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign) else None


def mutants(code: str, covered: set[int], chance: random.Random) -> Iterator[tuple[str, str]]:
    """For each covered line that has an operator: the code, and the same with one of them swapped."""
    try:
        tree = ast.parse(code)
    except SyntaxError:
        return
    original = ast.unparse(tree)
    for statement in ast.walk(tree):
        if isinstance(statement, ast.stmt) and statement.lineno in covered:
            nodes = [node for node in own_expressions(statement) if type(operator_of(node)) in SWAPS]
            if nodes:
                node = chance.choice(nodes)
                swap(node)
                yield original, ast.unparse(tree)
                swap(node)


def swap(node: ast.AST) -> None:
    other = SWAPS[type(operator_of(node) or node)]()
    vars(node).update({"ops": [other, *node.ops[1:]]} if isinstance(node, ast.Compare) else {"op": other})


def verdict(partex: str, flags: list[str], versions: tuple[str, str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("old.py", "new.py")]
        for path, code in zip(paths, versions, strict=True):
            path.write_text(code)
        ran = subprocess.run([partex, "diff", *paths, "--json", *flags], capture_output=True, text=True)
        return str(json.loads(ran.stdout).get("verdict", "error"))


def main(partex: str, snippets: str) -> None:
    command = [partex, "batch", snippets, "--output", "-", "--policy", "rules"]
    results = [json.loads(line) for line in subprocess.run(command, capture_output=True).stdout.splitlines()]
    chance, pairs = random.Random(0), []
    for result in results:
        covered = {line for prefix in result.get("prefixes", []) for line in prefix["covered"]}
        pairs += list(mutants(result.get("source", ""), covered, chance))
    pairs = chance.sample(pairs, min(SAMPLE, len(pairs)))
    originals = sorted({old for old, _ in pairs})
    # An added `pass` makes both copies run. With no change at all, neither needs to.
    samples = [
        ("a mutant", [], pairs),
        ("itself", [], [(old, old) for old in originals]),
        (
            "itself after `pass`, with `--max-runs 60`",
            ["--max-runs", "60"],
            [(old, f"pass\n{old}") for old in originals],
        ),
    ]
    print("| a snippet against | pairs |", " | ".join(VERDICTS), "|\n|---|---|---|---|---|---|")
    with ThreadPoolExecutor(cpu_count()) as pool:
        for name, flags, sample in samples:
            counts = Counter(pool.map(partial(verdict, partex, flags), sample))
            print("|", name, "|", len(sample), "|", " | ".join(str(counts[it]) for it in VERDICTS), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
