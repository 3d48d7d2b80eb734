"""What all results share: how they are made from JSON, and how they show themselves."""

from __future__ import annotations

import dataclasses
import functools
import html
import re
import types
import typing
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from typing_extensions import Self

#: The views have no other escapes than these: partex spells out any that the code prints.
STYLE = re.compile(r"\x1b\[(\d*)m")
#: Colours that can be read on a light page and on a dark one.
CSS = {
    "1": "font-weight:bold",
    "2": "opacity:.65",
    "31": "color:#d73a49",
    "32": "color:#22a043",
    "33": "color:#b8860b",
    "36": "color:#1b8fa8",
}

hints = functools.cache(typing.get_type_hints)


class Result:
    """A result prints as the command would show it."""

    _json: dict[str, Any]
    _view: str

    @classmethod
    def _of(cls, record: dict[str, Any], view: str) -> Self:
        result: Self = load(cls, record)
        vars(result).update(_json=record, _view=view)
        return result

    def to_dict(self) -> dict[str, Any]:
        """The record as `--json` prints it."""
        return self._json

    def __repr__(self) -> str:
        return plain(self._view).rstrip()

    def _repr_html_(self) -> str:
        # Without those classes, Jupyter would take the text between two dollar signs for a formula.
        view = f'<pre class="tex2jax_ignore mathjax_ignore" style="line-height:1.3">{"".join(spans(self._view))}</pre>'
        return view + "".join(map(image, self._figures()))

    def _figures(self) -> list[dict[str, str]]:
        """Those of the best prefix, if it is a result that has prefixes."""
        return [figure for best in self._json.get("prefixes", [])[:1] for figure in best.get("figures", [])]


def load(hint: Any, value: Any) -> Any:
    """The JSON leaves out what is empty, and here every field is there."""
    kind, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
    if kind in (types.UnionType, typing.Union):
        return None if value is None else load(arguments[0], value)
    if value is None:
        return kind()
    if kind is list:
        return [load(arguments[0], item) for item in value]
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return kind(**{it.name: load(hints(kind)[it.name], value.get(it.name)) for it in dataclasses.fields(kind)})
    return value


def plain(view: str) -> str:
    return STYLE.sub("", view)


def spans(view: str) -> Iterator[str]:
    pieces = STYLE.split(view)
    styles: list[str] = []
    for code, text in zip(["0", *pieces[1::2]], pieces[::2], strict=True):
        styles = [*styles, CSS[code]] if code in CSS else []
        if text:
            yield f'<span style="{";".join(styles)}">{html.escape(text)}</span>' if styles else html.escape(text)


def image(figure: dict[str, str]) -> str:
    address = html.escape(f"data:{figure['media_type']};base64,{figure['base64']}")
    return f'<img alt="{html.escape(figure["name"])}" src="{address}">'
