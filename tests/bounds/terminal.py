"""Runs a command on a pseudo-terminal, types Ctrl-C once some text has appeared, and prints all that was shown.

Takes that text, then the command. Ends with the command's status.
"""

import os
import pty
import sys
import termios
from contextlib import suppress

awaited, *command = sys.argv[1:]
pid, terminal = pty.fork()
if pid == 0:
    termios.tcsetwinsize(0, (24, 120))
    os.execve(command[0], command, os.environ | {"TERM": "xterm", "NO_COLOR": "1"})

shown, has_interrupted = b"", False
# Linux ends a terminal's output with an error.
with suppress(OSError):
    while chunk := os.read(terminal, 1 << 16):
        shown += chunk
        if awaited.encode() in shown and not has_interrupted:
            has_interrupted = os.write(terminal, b"\x03") > 0
sys.stdout.buffer.write(shown)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
