"""Follows a generator program, and prints what its `generate()` yields, one JSON pair a line."""

import itertools
import json
import sys
from collections.abc import Callable, Iterable


def _report(generate: Callable[[], Iterable[str | tuple[str, str]]], most: int) -> None:
    for item in itertools.islice(generate(), most):
        prefix, driver = (item, "") if isinstance(item, str) else item
        print("\n" + json.dumps([prefix, driver]), file=sys.__stdout__)
