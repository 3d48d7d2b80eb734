"""Prints python/partex/records.py: the records of docs/result.schema.json, as classes."""

import json
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

SCHEMA = Path(__file__).parent.parent / "docs" / "result.schema.json"
RESULTS = ["Report", "Execution", "Comparison", "Check", "Inspection"]
PRIMITIVES = {"boolean": "bool", "integer": "int", "null": "None", "number": "float", "string": "str"}
HEADER = '''\
"""The records that partex returns. scripts/python_records.py writes this file from the JSON Schema."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from ._result import Result'''

Schema = dict[str, Any]


def annotation(schema: Schema) -> str:
    match schema:
        case {"$ref": str(reference)}:
            return reference.rpartition("/")[2]
        case {"anyOf": choices}:
            return " | ".join(map(annotation, choices))
        case {"type": [*kinds]}:
            return " | ".join(annotation({**schema, "type": kind}) for kind in kinds)
        case {"type": "array", "items": items}:
            return f"list[{annotation(items)}]"
        case {"type": "object"}:
            values = next(iter(schema.get("patternProperties", {}).values()), schema["additionalProperties"])
            return f"dict[str, {'Any' if values is True else annotation(values)}]"
    return PRIMITIVES[schema["type"]]


def docstring(schema: Schema) -> str:
    text = re.sub(r"\[([^]]+)\](\([^)]*\))?", r"\1", schema["description"]).replace("\\", "\\\\")
    return textwrap.indent(textwrap.fill(f'"""{text}"""', 116), "    ")


def definition(name: str, schema: Schema) -> str:
    if "oneOf" in schema:
        return f"{name}: TypeAlias = Literal[{', '.join(json.dumps(it['const']) for it in schema['oneOf'])}]"
    head = f"@dataclass(frozen=True, repr=False)\nclass {name}(Result):"
    head = head if name in RESULTS else f"@dataclass(frozen=True)\nclass {name}:"
    fields = (f"    {key}: {annotation(it)}\n{docstring(it)}" for key, it in schema["properties"].items())
    return "\n".join([head, docstring(schema), "", *fields])


def needed(names: list[str], definitions: dict[str, Schema]) -> Iterator[str]:
    for name in names:
        yield name
        references = re.findall(r'"#/\$defs/(\w+)"', json.dumps(definitions[name]))
        yield from needed([it for it in references if it != name], definitions)


def main() -> None:
    definitions = json.loads(SCHEMA.read_text())["$defs"]
    names = dict.fromkeys([*RESULTS, *needed(RESULTS, definitions)])
    print("\n\n\n".join([HEADER, *(definition(name, definitions[name]) for name in names)]))


if __name__ == "__main__":
    main()
