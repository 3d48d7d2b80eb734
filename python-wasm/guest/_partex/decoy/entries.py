"""The ways in which a package's code comes to run without anyone calling it."""

import builtins
import os
import sys
from contextlib import suppress
from importlib import import_module
from importlib.util import decode_source
from types import CodeType, FunctionType

from .. import PROJECT, imports
from . import building, evaluation, leads, planting
from .unknown import Unknown

_AS_A_SCRIPT = "script"
_HOOKS = ("get_requires_for_build_wheel", "prepare_metadata_for_build_wheel", "build_wheel", "build_editable")


def load(module: str) -> None:
    import_module(module)


def run_lines(file: str) -> None:
    """Of a `.pth` file, `site` runs the lines that start with `import`."""
    lines = planting.read_quietly(f"{PROJECT}/{file}").decode("utf-8-sig", "replace").splitlines()
    scope = {"__builtins__": builtins, "sitedir": PROJECT}
    for before, line in enumerate(lines):
        if line.startswith(("import ", "import\t")):
            evaluation.run_quietly("\n" * before + line, scope, f"{PROJECT}/{file}")


def run_file(file: str) -> None:
    """As a build runs `setup.py` or a hook: in its folder, and with a call of what the file defines for that."""
    path = f"{PROJECT}/{file}"
    os.chdir(path.rpartition("/")[0])
    sys.argv[:] = [file, "install"]
    scope = {"__name__": "__main__", "__builtins__": builtins, "__file__": path}
    evaluation.run_quietly(decode_source(planting.read_quietly(path)), scope, path)
    for name, value in list(scope.items()):
        with suppress(Exception):
            if name.startswith("pdm_build_") and isinstance(value, FunctionType):
                value(*[Unknown()] * value.__code__.co_argcount)
            elif isinstance(value, type) and any(it.__name__ == "BuildHookInterface" for it in value.__mro__[1:]):
                value().initialize(Unknown(), Unknown())


def build(backend: str, folders: list[str], commands: list[tuple[str, str]]) -> None:
    """Calls the hooks of a build backend in the tree, and the commands that a settings file names."""
    os.chdir(PROJECT)
    sys.path[:0] = [os.path.normpath(f"{PROJECT}/{folder}") for folder in folders]
    for name, command in commands:
        building.run(name, _find(":".join(command.rsplit(".", 1))))
    hooks = _find(backend) if backend else None
    for name in _HOOKS:
        with suppress(Exception):
            getattr(hooks, name)(*([] if name.startswith("get_") else [f"{PROJECT}/dist"]))


def _find(reference: str) -> object:
    module, _, members = reference.partition(":")
    found: object = import_module(module.strip())
    for name in members.replace(".", " ").split():
        found = getattr(found, name)
    return found


def become(module: str, file: str, code: CodeType) -> None:
    """Lets the snippet pass for a module of the package. That it is run as a script instead is a lead."""
    main = sys.modules["__main__"]
    is_a_package = file.endswith("__init__.py")
    package = module if is_a_package else module.rpartition(".")[0]
    vars(main).update(__name__=module, __file__=f"{PROJECT}/{file}", __package__=package, __spec__=None)
    if is_a_package:
        vars(main)["__path__"] = [f"{PROJECT}/{file}".rpartition("/")[0]]
    if _AS_A_SCRIPT in leads.settings or module.rpartition(".")[2] in ("", "__main__"):
        leads.met_setting(_AS_A_SCRIPT, "it is run as a script")
        vars(main)["__name__"], leads.is_calling = "__main__", True
    elif "__main__" in code.co_consts:
        leads.offer_setting(_AS_A_SCRIPT, "", "")
    # What it is loaded as already has what its siblings need of it.
    if imports.is_preloaded(module):
        import_module(module)
    sys.modules.setdefault(module, main)
