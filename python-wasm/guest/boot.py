"""The first snapshot: the harness, and the world that a run finds."""

import builtins
import sys
from importlib.machinery import FileFinder, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

FOLDER = "/usr/local/lib/partex"
OWN_BUILTINS = vars(builtins).copy()


class HarnessLoader(SourceFileLoader):
    """Gives the harness its own builtins, so that a snippet which replaces one cannot break it."""

    def exec_module(self, module: "ModuleType") -> None:
        vars(module)["__builtins__"] = OWN_BUILTINS
        super().exec_module(module)


for package in ("", "/_partex", "/_partex/adapters", "/_partex/behaviour", "/_partex/decoy"):
    sys.path_importer_cache[FOLDER + package] = FileFinder(FOLDER + package, (HarnessLoader, [".py"]))
sys.path.append(FOLDER)

# Before any import, because modules decide what to offer when they load.
vars(sys)["platform"] = "linux"

from _partex import imports  # noqa: E402

with imports.Preloading():
    # The host calls these in later turns.
    from _partex import subject  # noqa: F401
    from _partex.harness import serve, settle  # noqa: F401
    from _partex.libraries import preload  # noqa: F401
    from _partex.world import create

    sys.path.remove(FOLDER)
    create()
settle()
