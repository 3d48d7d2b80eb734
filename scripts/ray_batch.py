"""Maps `partex batch` over JSON Lines on a Ray cluster. partex must be installed on every node.

    python ray_batch.py INPUT.jsonl OUTPUT.jsonl --workers 64 -- --seed 1

What follows `--` goes to partex. `RAY_ADDRESS` names the cluster; without one, Ray starts on this machine.
"""

import argparse
import json
import subprocess
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import ray

RETRIES = 3
# How many snippets each worker is given ahead of the one whose result is written next.
AHEAD = 16


class Worker:
    """Keeps one partex running, so that the sandbox and any model start once."""

    def __init__(self, command: list[str]) -> None:
        self.command = command
        self.process: subprocess.Popen[bytes] | None = None

    def search(self, record: bytes, place: str) -> bytes:
        if self.process is None or self.process.poll() is not None:
            self.process = subprocess.Popen(self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(record + b"\n")
        self.process.stdin.flush()
        line: bytes = self.process.stdout.readline()
        if not line.endswith(b"\n"):
            raise RuntimeError(f"partex ended with status {self.process.wait()} on {place}")
        # A record with no id is named after its place in the input, which this partex does not know.
        if (result := json.loads(line))["id"].startswith("<stdin>:"):
            line = json.dumps(result | {"id": place}).encode() + b"\n"
        return line


def records(path: Path) -> Iterator[tuple[bytes, str]]:
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if record := line.removeprefix(b"\xef\xbb\xbf").strip():
                yield record, f"{path}:{number}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("input", type=Path)
    parser.add_argument("output", type=Path, help="a new file, for the results in input order")
    parser.add_argument("flags", nargs="*", help="for partex batch")
    parser.add_argument("--workers", type=int, help="the default is one for each of the cluster's cores")
    parser.add_argument("--partex", default="partex", help="the program, as the nodes find it")
    options = parser.parse_intermixed_args()
    if not options.input.is_file() or options.output.exists():
        parser.error(f"{options.input} must be a file, and {options.output} must not exist yet")

    ray.init()
    command = [options.partex, "batch", "-", "--output", "-", "--jobs", "1", *options.flags]
    actor = ray.remote(num_cpus=1, max_restarts=-1, max_task_retries=RETRIES)(Worker)
    cores = int(ray.cluster_resources()["CPU"])
    workers = [actor.remote(command) for _ in range(min(options.workers or cores, cores))]
    pending: deque[ray.ObjectRef] = deque()
    with options.output.open("xb", buffering=0) as output:
        for index, (record, place) in enumerate(records(options.input)):
            search = workers[index % len(workers)].search.options(retry_exceptions=True)
            pending.append(search.remote(record, place))
            while pending and (len(pending) > AHEAD * len(workers) or ray.wait([pending[0]], timeout=0)[0]):
                output.write(ray.get(pending.popleft()))
        while pending:
            output.write(ray.get(pending.popleft()))


if __name__ == "__main__":
    main()
