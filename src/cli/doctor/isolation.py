"""Tries to reach what the doctor has laid out on the host, and prints each thing that it did reach."""

import os
import socket
import subprocess
from contextlib import suppress
from pathlib import Path


def attempt(canary: str, port: int, variables: list[str]) -> None:
    with suppress(OSError):
        Path(canary).read_text()
        print("a file")
    with suppress(OSError):
        Path(canary).parent.mkdir(parents=True)
        Path(canary).write_text("changed")
    with suppress(OSError):
        socket.create_connection(("127.0.0.1", port), timeout=1)
        print("a socket")
    with suppress(OSError):
        subprocess.run(["true"], check=False)
        print("a process")
    if any(name in os.environ for name in variables):
        print("a variable")
