"""The one partex process that serves every call. Whatever befalls it, the next call starts another."""

import atexit
import contextlib
import json
import os
import shutil
import signal
import subprocess
import threading
from importlib import metadata
from pathlib import Path
from typing import Any

from ._errors import Error


def program() -> str:
    """The command that was installed with this package. Another on `PATH` may be of another version."""
    recorded = [Path(str(file.locate())) for file in metadata.files("partex") or [] if file.stem == "partex"]
    # `pip install --target` moves it after it has made the record.
    folders = [Path(__file__).parent.parent / "bin", *(file.parent for file in recorded)]
    if found := shutil.which("partex", path=os.pathsep.join(map(str, folders))):
        return found
    raise Error("the partex command is missing from this installation: install the wheel again")


class Server:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, request: bytes) -> dict[str, Any]:
        with self._lock:
            process = self._running()
            assert process.stdin and process.stdout
            try:
                with contextlib.suppress(BrokenPipeError):
                    process.stdin.write(request + b"\n")
                    process.stdin.flush()
                line = process.stdout.readline()
            except BaseException:
                # Such as KeyboardInterrupt. Nothing else is sure to end native code at once.
                self.stop()
                raise
            if not line.endswith(b"\n"):
                status = process.wait()
                self.stop()
                cause = signal.strsignal(-status) if status < 0 else f"status {status}"
                raise Error(f"the partex process ended during the call ({cause}); the next call starts another")
            reply: dict[str, Any] = json.loads(line)
            return reply

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            # To leave the block closes the pipes, and waits.
            with contextlib.suppress(BrokenPipeError), process:
                process.kill()

    def disown(self) -> None:
        """A forked child must neither speak to its parent's process nor end it."""
        if self._process:
            # A thread that the child does not have may hold its streams' locks, so they are never touched again.
            _INHERITED.append(self._process)
        self._lock, self._process = threading.Lock(), None

    def _running(self) -> subprocess.Popen[bytes]:
        if self._process is None or self._process.poll() is not None:
            self.stop()
            # In a session of its own, Ctrl-C between two calls does not reach it.
            self._process = subprocess.Popen(
                [program(), "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
        return self._process


_INHERITED: list[subprocess.Popen[bytes]] = []
SERVER = Server()
atexit.register(SERVER.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=SERVER.disown)
