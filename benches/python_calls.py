"""What a call from Python costs beyond its search. Run it with a Python that has the wheel."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

import partex

SNIPPET = Path(__file__).parent.parent / "examples" / "stock_alert.py"
ROUNDS = 51


def one_round() -> tuple[float, float, float]:
    """The seconds of a search, of the call that made it, and of a command for the same."""
    start = time.perf_counter()
    search = partex.run(SNIPPET, policy="rules").cost.seconds
    middle = time.perf_counter()
    subprocess.run(
        [Path(sys.executable).with_name("partex"), "run", SNIPPET, "--policy=rules"], check=True, capture_output=True
    )
    return search, middle - start, time.perf_counter() - middle


def main() -> None:
    search, call, command = map(statistics.median, zip(*(one_round() for _ in range(ROUNDS)), strict=True))
    print(
        f"a search: {search * 1000:.0f} ms; a call: {call / search:.2f} times that; a command: {command / search:.2f}"
    )


if __name__ == "__main__":
    main()
