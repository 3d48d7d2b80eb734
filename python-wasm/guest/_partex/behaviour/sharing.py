"""Which mutable objects can be reached in two ways. A lost copy changes that, and no value."""

from collections import deque
from itertools import islice

from .likeness import SCALARS, is_own_object, labels, members

_MOST_SEEN = 2000
_MOST_REPORTED = 20
_MUTABLE = (list, dict, set, deque, bytearray)

type _Roots = list[tuple[str, object]]


def among(given: _Roots, produced: _Roots) -> list[tuple[str, str]]:
    """The later path to each such object, with a sentence about the earlier."""
    # What a stand-in gave is not known to be anybody's own, and an empty argument is as good as another.
    pending = deque((label, value) for label, value in given if not label.endswith(")") and not _is_empty(value))
    pending.extend(produced)
    first: dict[int, str] = {}
    opened: set[int] = set()
    shared = []
    while pending and len(first) < _MOST_SEEN:
        path, value = pending.popleft()
        # What has a label shows who it is wherever it turns up.
        is_labelled = id(value) in labels
        is_mutable = isinstance(value, _MUTABLE) or (is_own_object(value) and not is_labelled)
        if is_mutable and first.setdefault(id(value), path) != path:
            shared.append((path, f"is {first[id(value)]}"))
        elif id(value) not in opened:
            opened.add(id(value))
            inside = sorted(members(path, value), key=lambda it: it[0])
            pending.extendleft(it for it in reversed(inside) if type(it[1]) not in SCALARS)
    return list(islice(shared, _MOST_REPORTED))


def _is_empty(value: object) -> bool:
    return type(value) in _MUTABLE and not value
