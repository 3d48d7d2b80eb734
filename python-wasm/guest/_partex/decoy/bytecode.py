"""Reads and rewrites the jumps in compiled code. A payload may have no source, so forcing cannot work on that."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from itertools import batched, islice, takewhile
from opcode import opmap
from types import CodeType, FrameType, TracebackType
from typing import NamedTuple

from .. import counters

_PAIRS = [
    (opmap[f"POP_JUMP_IF_{one}"], opmap[f"POP_JUMP_IF_{other}"])
    for one, other in (("TRUE", "FALSE"), ("NONE", "NOT_NONE"))
]
_OPPOSITE = dict(_PAIRS) | {other: one for one, other in _PAIRS}
_IF_TRUE, _IF_NONE = _PAIRS[0][0], _PAIRS[1][0]

# An instruction has two bytes, and a jump a cache of two more. From Python 3.14 on a marker follows that.
_JUMP_BYTES = 4
_FALL_THROUGH = _JUMP_BYTES + 2 * ("NOT_TAKEN" in opmap)

_MATCH, _EXTENDED, _HANDLER = opmap["CHECK_EXC_MATCH"], opmap["EXTENDED_ARG"], opmap["PUSH_EXC_INFO"]
_LEAVE_WITH, _TO_BOOL, _COMPARE = opmap["WITH_EXCEPT_START"], opmap["TO_BOOL"], opmap["COMPARE_OP"]
_LOAD_CONSTANT = opmap["LOAD_CONST"]
# Each with the bits of its argument that are not the name's number.
_LOADS = {opmap["LOAD_NAME"]: 0, opmap["LOAD_GLOBAL"]: 1}
_HANDLERS = re.compile(re.escape(bytes([_HANDLER, 0])))
# In an exception table, each byte of a number but the last has its bit 6 set.
_NUMBER = re.compile(rb"[\x40-\x7f\xc0-\xff]*[\x00-\x3f\x80-\xbf]")
_PADDING = (opmap["CACHE"], _EXTENDED, _TO_BOOL)
# No class in an `except` clause takes more bytes than this to look up.
_MAX_CLAUSE_BYTES = 200


class Position(NamedTuple):
    line: int | None
    end_line: int | None
    column: int | None
    end_column: int | None


class Clause(NamedTuple):
    """An `except` clause."""

    # The first instruction that its `try` protects, and its own first.
    start: int
    offset: int
    # The jump that passes it by, unless it catches everything.
    jump: int | None


def position(code: CodeType, offset: int) -> Position:
    return Position(*next(islice(code.co_positions(), offset // 2, None), (None,) * 4))


def line_at(frame: FrameType, offset: int) -> int | None:
    """Far faster than `position`, which goes through all that comes before."""
    return TracebackType(None, frame, offset, -1).tb_lineno


def is_a_choice(code: CodeType, offset: int) -> bool:
    """Whether it is the jump of a condition: not of a loop's end, of a handler, or of `if __name__ == "__main__"`."""
    instructions = code.co_code
    if instructions[offset] not in _OPPOSITE:
        return False
    test = _before(instructions, offset)
    if instructions[test] == _COMPARE and instructions[operand := _before(instructions, test)] == _LOAD_CONSTANT:
        is_about_main = code.co_consts[_argument(instructions, operand)] == "__main__"
        return not (is_about_main and "__name__" in code.co_names and code.co_name == "<module>")
    return instructions[test] not in (_MATCH, _LEAVE_WITH)


def has_jumped(offset: int, destination: int) -> bool:
    return destination > offset + _FALL_THROUGH


def destination(code: CodeType, offset: int, *, jumps: bool) -> int:
    return offset + _JUMP_BYTES + 2 * _argument(code.co_code, offset) * jumps


def truth(code: CodeType, offset: int, test: str, *, jumps: bool) -> bool:
    """What the text of a test must come to for its jump to go this way."""
    operation = code.co_code[offset]
    if operation in _PAIRS[0]:
        return jumps == (operation == _IF_TRUE)
    return (jumps == (operation == _IF_NONE)) != ("is not" in test)


def inverted(code: CodeType, offset: int) -> CodeType:
    return _rewritten(code, offset, [_OPPOSITE[code.co_code[offset]]])


def never_jumping(code: CodeType, offset: int) -> CodeType:
    return _rewritten(code, offset, [opmap["POP_TOP"], 0, opmap["NOP"], 0])


def is_a_raise(code: CodeType, offset: int) -> bool:
    return code.co_code[offset] in (opmap["RAISE_VARARGS"], opmap["RERAISE"])


def jump_past(frame: FrameType, line: int) -> None:
    """To the first later line that Python allows a jump to, if there is one."""
    for later in sorted({it for _, _, it in frame.f_code.co_lines() if it and it > line}):
        with suppress(ValueError):
            frame.f_lineno = later  # type: ignore[misc]
            return


def clauses(code: CodeType) -> Iterator[Clause]:
    """A `finally` looks like a clause that catches everything."""
    instructions = code.co_code
    handlers = {
        it.start() for it in _HANDLERS.finditer(instructions) if not it.start() % 2 and _is_of_a_try(code, it.end())
    }
    for start, _, handler in _protected_ranges(code) if handlers else ():
        if handler in handlers:
            handlers.remove(handler)
            offset = handler + 2
            while (jump := _jump_past(code, offset)) is not None:
                yield Clause(start, offset, jump)
                offset = destination(code, jump, jumps=True)
            if instructions[offset] != opmap["RERAISE"]:
                yield Clause(start, offset, None)


def is_protected(code: CodeType, offset: int) -> bool:
    """Whether a `try` or a `with` is around the instruction."""
    earlier = takewhile(lambda it: it[0] <= offset, _protected_ranges(code))
    return any(offset < end and code.co_code[handler] == _HANDLER for _, end, handler in earlier)


def _is_of_a_try(code: CodeType, offset: int) -> bool:
    """A `with` has a handler too, and so has each call in a snippet, for the sake of its counter."""
    operation = code.co_code[offset]
    if operation in _LOADS:
        return code.co_names[_argument(code.co_code, offset) >> _LOADS[operation]] != counters.SYSTEM_EXIT
    return operation != _LEAVE_WITH


def _protected_ranges(code: CodeType) -> Iterator[tuple[int, int, int]]:
    """The start, the end and the handler of each, in order. `dis` would read the whole table to give the first."""
    numbers = (_number(it[0]) * 2 for it in _NUMBER.finditer(code.co_exceptiontable))
    for start, length, handler, _ in batched(numbers, 4, strict=False):
        yield start, start + length, handler


def _number(encoded: bytes) -> int:
    return reduce(lambda number, byte: number << 6 | byte & 0x3F, encoded, 0)


def _jump_past(code: CodeType, clause: int) -> int | None:
    instructions = code.co_code
    for offset in range(clause, min(clause + _MAX_CLAUSE_BYTES, len(instructions)), 2):
        if instructions[offset] in _OPPOSITE:
            return offset if instructions[_before(instructions, offset)] == _MATCH else None
        if instructions[offset] in (opmap["POP_TOP"], opmap["RERAISE"]):
            break
    return None


def _before(instructions: bytes, offset: int) -> int:
    offset -= 2
    while offset > 0 and instructions[offset] in _PADDING:
        offset -= 2
    return offset


def _argument(instructions: bytes, offset: int) -> int:
    higher = _argument(instructions, offset - 2) if offset and instructions[offset - 2] == _EXTENDED else 0
    return higher << 8 | instructions[offset + 1]


def _rewritten(code: CodeType, offset: int, new: list[int]) -> CodeType:
    return code.replace(co_code=code.co_code[:offset] + bytes(new) + code.co_code[offset + len(new) :])
