"""Follows the code under test through its branches, handlers and failures, and offers the ways that it did not go."""

import sys
from collections.abc import Callable
from types import CodeType, FrameType

from . import adoption, bytecode, clock, leads
from .adoption import MONITOR, Adopted

_EVENTS = sys.monitoring.events
_DISABLE = sys.monitoring.DISABLE
# A condition that has gone one way so often is in a loop, where watching it costs too much.
_MAX_WATCHED_PASSES = 50
_LONGEST_INSTRUCTION = 20

# A large library has more branches than can be forced. Those of code that acts, decodes or fingerprints go first.
_TELLING = """
    Popen __import__ b64decode check_output connect crc32 decompress digest eval exec fromhex getfqdn gethostname
    getlogin getnode getuser hexdigest loads node popen post requests socket subprocess system uname urlopen urlretrieve
"""
_TELLING_NAMES = frozenset(_TELLING.split())


def install() -> None:
    sys.monitoring.use_tool_id(MONITOR, "decoy")
    callbacks: dict[int, Callable[..., object]] = {
        _EVENTS.PY_START: _on_start,
        _EVENTS.LINE: _on_line,
        _EVENTS.BRANCH: _on_branch,
        _EVENTS.INSTRUCTION: _on_instruction,
        _EVENTS.RAISE: _on_raise,
    }
    for event, callback in callbacks.items():
        sys.monitoring.register_callback(MONITOR, event, callback)


def watch_failures() -> None:
    """This cannot be asked for one piece of code alone, and slows all of it."""
    sys.monitoring.set_events(MONITOR, _EVENTS.RAISE)


def _on_start(code: CodeType, _offset: int) -> object:
    """To watch code costs as much as to run it, and most of a module's is never called."""
    adopted = adoption.of(code)
    events = _EVENTS.LINE | _EVENTS.BRANCH | (_EVENTS.INSTRUCTION if adopted.raising else 0)
    sys.monitoring.set_local_events(MONITOR, code, events)
    adopted.began_late = leads.is_driving
    if adoption.if_forceable(code):
        leads.went(f"function {adopted.name}")
    clock.offer_other_times(code, sys._getframe(1).f_globals)
    return _DISABLE


def _on_line(code: CodeType, line: int) -> object:
    adopted = adoption.of(code)
    if way := adopted.skipped.get(line):
        *_, last, error = way.split()
        leads.met_forcing(way, f"line {line}, which raises {error} here, is passed over")
        bytecode.jump_past(sys._getframe(1), int(last))
        return None
    adopted.lines.add(line)
    if adopted.file:
        leads.reached(adopted.file, line)
    return _DISABLE


def _on_branch(code: CodeType, offset: int, destination: int) -> object:
    if not (adopted := adoption.if_forceable(code)):
        return _DISABLE
    jumps = bytecode.has_jumped(offset, destination)
    passes = adopted.passes[offset, jumps] = adopted.passes.get((offset, jumps), 0) + 1
    if passes == 1 and bytecode.is_a_choice(adopted.original, offset):
        _note_way(adopted, sys._getframe(1), offset, jumps=jumps)
    return _DISABLE if passes > _MAX_WATCHED_PASSES or (offset, not jumps) in adopted.passes else None


def _note_way(adopted: Adopted, frame: FrameType, offset: int, *, jumps: bool) -> None:
    code, here = adopted.original, bytecode.line_at(frame, offset)
    leads.went(f"branch {adopted.name} {offset} {jumps:d}")
    if offset in adopted.inverted:
        test = adoption.text_at(adopted, bytecode.position(code, offset))
        truth = str(bytecode.truth(code, offset, test, jumps=jumps)).lower()
        words = f"`{test}` is {truth}" if test else f"a test on line {here} of compiled code goes the other way"
        leads.met_forcing(adopted.inverted[offset], words)
    elif (offset, not jumps) not in adopted.passes:
        line = bytecode.line_at(frame, bytecode.destination(code, offset, jumps=not jumps))
        kind: leads.Kind = "detour" if line in adopted.lines and line != here else "new_code"
        kind = kind if _TELLING_NAMES.isdisjoint(code.co_names) else "suspicious"
        leads.offer_forcing(
            f"branch {adopted.name} {offset} {not jumps:d}", kind, f"{adopted.name}:{here}", is_late=leads.is_driving
        )


def _on_instruction(code: CodeType, offset: int) -> object:
    adopted = adoption.of(code)
    # Once an instruction's line has been disabled, it has no event of its own. So the one after it serves as well.
    if start := next((it for it in adopted.raising if it <= offset <= it + _LONGEST_INSTRUCTION), None):
        way = adopted.raising.pop(start)
        line = bytecode.position(adopted.original, int(way.split()[-1])).line
        leads.met_forcing(way, f"the `except` on line {line} catches an error")
        raise Exception("forced")
    return _DISABLE


def _on_raise(code: CodeType, offset: int, error: BaseException) -> None:
    """What fails here may work on a real machine, and `except: pass` would hide the steps after it."""
    adopted = None if leads.is_calling else adoption.if_forceable(code)
    is_an_accident = isinstance(error, Exception) and not isinstance(error, (ImportError, StopIteration))
    if adopted and is_an_accident and not bytecode.is_a_raise(code, offset):
        at = bytecode.position(code, offset)
        way = f"failure {adopted.name} {at.line} {at.end_line} {type(error).__name__[:40].replace(' ', '')}"
        leads.offer_forcing(way, "detour", f"{adopted.name}:{at.line}", is_late=False)


def offer_handlers() -> None:
    """Code can hide in the handler of something that only fails on a real machine."""
    for adopted in adoption.forceable.values():
        code = adopted.original
        for clause in bytecode.clauses(code) if adopted.lines and code.co_exceptiontable else ():
            start = bytecode.position(code, clause.start).line
            body = clause.offset if clause.jump is None else bytecode.destination(code, clause.jump, jumps=False)
            way, line = f"handler {adopted.name} {clause.offset}", bytecode.position(code, body).line
            if line not in adopted.lines and start in adopted.lines:
                leads.offer_forcing(way, "detour", f"{adopted.name}:{line}", is_late=adopted.began_late)
            elif line != start:
                leads.went(way)
