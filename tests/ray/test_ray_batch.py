"""`make test-ray`: the Ray job on a cluster on loopback, with a worker killed, against a local batch."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
PARTEX = os.environ["PARTEX"]
FLAGS = ["--seed", "3", "--policy", "rules"]


def untimed(path):
    results = [json.loads(line) for line in path.read_bytes().splitlines()]
    for result in results:
        result.get("cost", {}).pop("seconds", None)
    return results


def on_loopback(home):
    # Even with its statistics off, Ray asks cloud metadata servers where it is, unless it finds this file.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    return os.environ | {
        "HOME": str(home),
        "RAY_TMPDIR": str(home),
        "RAY_ADDRESS": "local",
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    }


def test_results_equal_a_local_run_though_a_worker_is_killed(tmp_path, monkeypatch):
    monkeypatch.setenv("PARTEX_HOME", str(tmp_path / "partex"))
    snippets = [path.read_text() for path in sorted((ROOT / "fixtures").rglob("*.py"))]
    lines = [json.dumps({"id": f"s{n}", "code": snippets[n % len(snippets)]}) for n in range(60)]
    lines += ["", "not json", json.dumps({"code": "print(no_id)"}), json.dumps({"id": "broken", "code": "a = ("})]
    data, local, spread, starts = (tmp_path / name for name in ("in.jsonl", "local.jsonl", "ray.jsonl", "starts"))
    data.write_text("\n".join(lines))
    assert subprocess.run([PARTEX, "batch", data, "--output", local, *FLAGS], check=False).returncode == 1

    # Notes each start of partex, and the worker that started it.
    noting = tmp_path / "noting-partex"
    noting.write_text(f'#!/bin/sh\necho $PPID >> "{starts}"\nexec "{PARTEX}" "$@"\n')
    noting.chmod(0o755)
    command = [sys.executable, ROOT / "scripts/ray_batch.py", data, spread, "--workers", "2", "--partex", noting]
    # A short path, since Ray keeps Unix sockets in it.
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen([*command, "--", *FLAGS], env=on_loopback(Path(home))) as job,
    ):
        while not spread.exists() or spread.read_bytes().count(b"\n") < 4:
            assert job.poll() is None, "the job ended before a worker could be killed"
            time.sleep(0.01)
        workers = starts.read_text().split()
        os.kill(int(workers[0]), signal.SIGKILL)
        assert job.wait() == 0

    assert untimed(spread) == untimed(local)
    assert len(starts.read_text().split()) == len(workers) + 1, "each worker starts one partex, and one was replaced"


def test_a_snippet_that_uses_up_its_retries_gets_an_error_and_the_job_resumes(tmp_path, monkeypatch):
    monkeypatch.setenv("PARTEX_HOME", str(tmp_path / "partex"))
    data, local, spread = (tmp_path / name for name in ("in.jsonl", "local.jsonl", "ray.jsonl"))
    data.write_text("".join(json.dumps({"id": name, "code": f"print({name})"}) + "\n" for name in "abcd"))
    subprocess.run([PARTEX, "batch", data, "--output", local, *FLAGS], check=True)

    # Passes the records on to partex, and is killed by one of them.
    frail = tmp_path / "frail-partex"
    frail.write_text(
        f'#!/bin/sh\nwhile read -r line; do case $line in *"print(b)"*) kill -9 $$;; esac\n'
        f'echo "$line" | "{PARTEX}" "$@"; done\n'
    )
    frail.chmod(0o755)

    def job(*flags):
        command = [sys.executable, ROOT / "scripts/ray_batch.py", data, spread, *flags, "--", *FLAGS]
        with tempfile.TemporaryDirectory() as home:
            return subprocess.run(command, env=on_loopback(Path(home)), check=False).returncode

    assert job("--partex", frail) == 0
    first, failed, *rest = untimed(spread)
    assert (failed["id"], failed["error"]["kind"]) == ("b", "internal")
    assert [first, *rest] == [result for result in untimed(local) if result["id"] != "b"]

    # As if it had been killed in the middle of its last line.
    spread.write_bytes(spread.read_bytes()[:-20])
    assert job("--partex", PARTEX) == 2
    assert job("--partex", PARTEX, "--resume") == 0
    assert untimed(spread) == untimed(local)
