"""Maps `partex batch` over JSON Lines on a Ray cluster. partex must be installed on every node.

    python ray_batch.py INPUT.jsonl OUTPUT.jsonl --workers 64 -- --seed 1

What follows `--` goes to partex. `RAY_ADDRESS` names the cluster; without one, Ray starts on this machine.
"""

import argparse
import json
import subprocess
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

import ray
from ray.exceptions import RayActorError

RETRIES = 3
# How many snippets each worker is given ahead of the one whose result is written next.
AHEAD = 16
# partex ends so when it cannot work at all, as with a wrong flag.
REFUSED = 2


class Record(NamedTuple):
    line: bytes
    place: str

    def id(self) -> str:
        """One that has none is named after its place in the input."""
        with suppress(ValueError, TypeError, KeyError):
            if type(own := json.loads(self.line)["id"]) in (str, int, float):
                return str(own)
        return self.place


class Worker:
    """Keeps one partex running, so that the sandbox and any model start once."""

    def __init__(self, command: list[str]) -> None:
        self.command = command
        self.process: subprocess.Popen[bytes] | None = None

    def search(self, record: bytes, place: str) -> bytes:
        if self.process is None or self.process.poll() is not None:
            self.process = subprocess.Popen(self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdin and self.process.stdout
        with suppress(BrokenPipeError):
            self.process.stdin.write(record + b"\n")
            self.process.stdin.flush()
        line: bytes = self.process.stdout.readline()
        if not line.endswith(b"\n"):
            status = self.process.wait()
            raise (RuntimeError if status == REFUSED else ChildProcessError)(f"partex ended with status {status}")
        # This partex does not know the record's place.
        if (result := json.loads(line))["id"].startswith("<stdin>:"):
            line = json.dumps(result | {"id": place}).encode() + b"\n"
        return line


def records(path: Path) -> Iterator[Record]:
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if record := line.removeprefix(b"\xef\xbb\xbf").strip():
                yield Record(record, f"{path}:{number}")


def results(workers: list[Any], wanted: Iterable[Record]) -> Iterator[bytes]:
    """In order, each as soon as it can be."""
    pending: deque[tuple[Any, Record, ray.ObjectRef]] = deque()
    for worker, record in zip(cycle(workers), wanted):
        pending.append((worker, record, submit(worker, record)))
        while pending and (len(pending) > AHEAD * len(workers) or ray.wait([pending[0][2]], timeout=0)[0]):
            yield result(*pending.popleft())
    yield from (result(*task) for task in pending)


def submit(worker: Any, record: Record) -> ray.ObjectRef:
    task: ray.ObjectRef = worker.search.options(retry_exceptions=[ChildProcessError]).remote(*record)
    return task


def result(worker: Any, record: Record, task: ray.ObjectRef) -> bytes:
    """An error record, if the snippet has used up its retries."""
    line: bytes
    try:
        try:
            line = ray.get(task)
        except RayActorError:
            # A snippet that takes its worker down uses up the retries of those that wait behind it.
            line = ray.get(submit(worker, record))
    except (ChildProcessError, RayActorError) as failure:
        error = {"kind": "internal", "message": f"after {RETRIES} retries: {getattr(failure, 'cause', failure)}"}
        line = json.dumps({"schema": 1, "id": record.id(), "error": error}).encode() + b"\n"
    return line


def earlier_failures(source: Path, output: Path) -> tuple[int, dict[int, Record]]:
    """How many whole results there are, and the records of those that are `internal` errors, by their index."""
    count, failed, inputs = 0, {}, records(source)
    with output.open("rb") as lines:
        for count, line in enumerate((line for line in lines if line.endswith(b"\n")), 1):
            record, earlier = next(inputs, None), None
            with suppress(ValueError):
                earlier = json.loads(line)
            if record is None or not isinstance(earlier, dict) or earlier.get("id") != record.id():
                raise SystemExit(f"cannot resume: {output}:{count} is not the result for that record of {source}")
            if earlier.get("error", {}).get("kind") == "internal":
                failed[count - 1] = record
    return count, failed


def mend(output: Path, count: int, replacements: dict[int, bytes]) -> None:
    """Keeps so many lines, with some replaced. The file changes all at once, so that a kill loses nothing."""
    mended = output.with_name(f"{output.name}.mended")
    with output.open("rb") as old, mended.open("wb") as new:
        new.writelines(replacements.get(index, line) for index, line in enumerate(islice(old, count)))
    mended.replace(output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("input", type=Path)
    parser.add_argument("output", type=Path, help="a new file, for the results in input order")
    parser.add_argument("flags", nargs="*", help="for partex batch")
    parser.add_argument("--workers", type=int, help="the default is one for each of the cluster's cores")
    parser.add_argument("--partex", default="partex", help="the program, as the nodes find it")
    parser.add_argument("--resume", action="store_true", help="complete the output, and retry its internal errors")
    options = parser.parse_intermixed_args()
    if not options.input.is_file():
        parser.error(f"{options.input} must be a file")
    if options.output.exists() and not options.resume:
        parser.error(f"{options.output} exists; --resume completes it")
    done, failed = earlier_failures(options.input, options.output) if options.output.exists() else (0, {})

    ray.init()
    command = [options.partex, "batch", "-", "--output", "-", "--jobs", "1", *options.flags]
    actor = ray.remote(num_cpus=1, max_restarts=-1, max_task_retries=RETRIES)(Worker)
    cores = int(ray.cluster_resources()["CPU"])
    workers = [actor.remote(command) for _ in range(min(options.workers or cores, cores))]
    if options.output.exists():
        mend(options.output, done, dict(zip(failed, results(workers, failed.values()), strict=True)))
    with options.output.open("ab", buffering=0) as output:
        for line in results(workers, islice(records(options.input), done, None)):
            output.write(line)


if __name__ == "__main__":
    main()
