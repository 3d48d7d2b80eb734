"""The science runtime's first snapshot: makes its turns like those of the core interpreter.

They would run in `__main__`, which is the snippet's, and be parsed twice so as to echo a last expression.
"""

import sys
from types import ModuleType

scope = {"__name__": "__turn__"}
# Held here as well, so that it outlives its place in `sys.modules`.
own = sys.modules["__main__"]

sys._getframe(1).f_globals["_run_turn"] = lambda source, *_, run=exec: run(source, scope)
sys.modules["__main__"] = ModuleType("__main__")
vars(sys).update(executable="/usr/local/bin/python3", dont_write_bytecode=True)
sys.path[:] = [path for path in sys.path if path.endswith(".zip")]
