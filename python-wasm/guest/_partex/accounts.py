"""All that a test can say of one call: its result or its exception, what it changed, and what it printed."""

import copy
import dataclasses
import random
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from types import FunctionType, ModuleType
from typing import Any

from . import HOME, counters, subject
from .calls import Call, ending
from .checks import Check, Checker
from .spelling import Speller, UnwritableError
from .surroundings import Captured, Seen, World, as_under_pytest

_DATA = (bool, int, float, str, bytes, tuple, list, dict, set, type(None))


def described(call: Call) -> dict[str, object]:
    module, speller = subject.module(), Speller(call.scope)
    checker, before, luck = Checker(speller), _data_in(module), random.getstate()
    with as_under_pytest() as seen:
        scope = call.prepare()
        world = World()
        with warnings.catch_warnings(record=True) as warned:
            warnings.simplefilter("always")
            # The collector gives this one, whenever it comes round.
            warnings.simplefilter("ignore", ResourceWarning)
            result, error = call.make(scope)
    with counters.Muted(), as_under_pytest(), warnings.catch_warnings(action="ignore"):
        # These come first, since to look at a result may change more, as with a file that is opened lazily.
        changed = {name: old for name, old in before.items() if _differs(old, getattr(module, name, old))}
        outside = [*_variables_of(module, changed, checker), *world.changes(checker)]
        has_result = call.has_result and not error and not isinstance(result, Captured)
        account: dict[str, object] = {
            "result": _result(call, result, checker) if has_result else [],
            "fallback": _fallback(result, checker) if has_result else [],
            "raises": error and _raising(error, speller),
            "warns": next((_importable(it.category, speller) for it in warned), None),
            "globals": [(name, text) for name, old in changed.items() if (text := speller.attempt(old))],
            "uses_chance": random.getstate() != luck,
        }
        changes = [] if error else [*_changes(call, scope, checker, is_all=result is None), *outside]
        is_idle = result is None and not error and not changes
        unchanged = [it for name in _variables(call, scope) if is_idle for it in checker.of(name, scope[name])[:1]]
        account |= {"changes": changes, "unchanged": unchanged, **_needs(seen, world)}
        vars(module).update(changed)
        world.restore()
    return {"ending": ending(result, error), "account": account | {"imports": list(speller.imports.values())}}


def _needs(seen: Seen, world: World) -> dict[str, object]:
    """What a test has to capture, or to keep apart from its user's."""
    return {
        "stdout": seen.stdout.getvalue(),
        "stderr": seen.stderr.getvalue(),
        "uses_files": bool(seen.paths) or world.has_other_files(),
        "uses_home": any(path.startswith(HOME) for path in seen.paths),
        "uses_arguments": seen.has_read_arguments,
        "changes_environment": world.has_other_variables(),
        "looks_outside": seen.first_outside(),
    }


def _variables_of(module: ModuleType, names: Iterable[str], checker: Checker) -> Iterator[Check]:
    for name in names:
        yield from checker.of(f"{checker.speller.module(module.__name__)}.{name}", getattr(module, name), 0)


def _result(call: Call, result: object, checker: Checker) -> list[Check]:
    """`Point(1, 2) == Point(1, 2)` would hold whatever the constructor did."""
    is_constructed = call.text.startswith(f"{type(result).__qualname__}(") and type(result).__module__ != "builtins"
    return checker.parts("result", result) if is_constructed else checker.of("result", result)


def _fallback(result: object, checker: Checker) -> list[Check]:
    """A record with one field that varies has others that do not."""
    parts = checker.members("result", result, 0) if dataclasses.is_dataclass(result) else []
    if type(result) is dict or isinstance(result, tuple):
        parts = checker.items("result", result, 0)
    return [*parts, *checker.class_of("result", result)]


def _changes(call: Call, scope: dict[str, Any], checker: Checker, *, is_all: bool) -> list[Check]:
    """The values are made a second time to see how they were, since to look at them first could have changed them.

    If a change `is_all` that the call does, and no caller could see it, private attributes serve.
    """
    names = _variables(call, scope)
    public = {name: checker.of(name, scope[name]) for name in names}
    private = {name: checker.members(name, scope[name], 1, private=True) for name in names if is_all}
    fresh, found = call.prepare(), []
    for name in names:
        earlier = checker.of(name, fresh[name])
        found += [check for check in public[name] if check not in earlier]
    if found or not is_all:
        return found
    earlier = [check for name in names for check in checker.members(name, fresh[name], 1, private=True)]
    return [check for checks in private.values() for check in checks if check not in earlier]


def _variables(call: Call, scope: dict[str, Any]) -> list[str]:
    own = ((name, value) for name, value in scope.items() if call.scope.get(name) is not value)
    return [name for name, value in own if not isinstance(value, (ModuleType, type, FunctionType))]


def _raising(error: BaseException, speller: Speller) -> dict[str, object]:
    message = ""
    with suppress(Exception):
        message = str(error) if speller.attempt(str(error)) else ""
    return {"class": _importable(type(error), speller), "message": message}


def _importable(kind: type, speller: Speller) -> str:
    for base in kind.__mro__:
        with suppress(UnwritableError):
            return speller.name_of(base)
    return "BaseException"


def _data_in(module: ModuleType) -> dict[str, Any]:
    """Its variables that hold plain data, as they are now."""
    named = ((name, value) for name, value in vars(module).items() if not name.startswith("__"))
    return {name: copy.copy(value) for name, value in named if type(value) in _DATA}


def _differs(old: Any, new: Any) -> bool:
    try:
        return old is not new and bool(old != new)
    except Exception:
        return False
