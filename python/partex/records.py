"""The records that partex returns. scripts/python_records.py writes this file from the JSON Schema."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from ._result import Result


@dataclass(frozen=True, repr=False)
class Report(Result):
    """The result for one snippet: `run --json`, and each line of `batch`."""

    schema: int
    """The format's version."""
    id: str
    """The file name, or the `id` of the batch record."""
    source: str
    """The code as it was run."""
    opening: str
    """The lines that ran before `source` to make a fragment whole, such as the `try` that an `except` needs. This and
    the next two fields are left out of the JSON when they are empty."""
    original: str | None
    """The code before its syntax was repaired, if it was."""
    files: list[GivenFile]
    """The user's own data, which every run had a copy of."""
    notes: list[str]
    """What was done to the input to make it Python, and anything else that the reader should know."""
    made_with: MadeWith
    """What it takes to get this result again."""
    selection: list[list[int]]
    """The first and last line of each part of `source` that was selected. The other lines only serve those. Left out of
    the JSON if all of it counts."""
    statements: list[int]
    """The lines on which a statement starts, in order."""
    single_best: float
    """The share of `statements` that the best prefix covers, from 0 to 1."""
    cumulative: float
    """The share of `statements` that the prefixes cover between them, from 0 to 1."""
    prefixes: list[Prefix]
    """The prefixes that were kept, best first."""
    effects: list[Effect]
    """The union of the effects of every concrete run, kept or not."""
    payloads: list[Payload]
    """Code that the snippet evaluated, which was searched in its own right. Left out of the JSON when there is none."""
    uncovered: list[Uncovered]
    """The statements that no prefix covers."""
    cost: Cost
    """What the search spent."""


@dataclass(frozen=True, repr=False)
class Execution(Result):
    """A complete program, run once as it is: `exec --json`."""

    schema: int
    """The format's version."""
    outcome: Outcome
    """How the run ended."""
    stdout: str
    """Standard output, up to the limit."""
    stderr: str
    """Standard error, up to the limit."""
    dropped_output: int
    """Bytes of output beyond the limit, from both streams. Left out of the JSON when there are none."""
    fuel: int
    """The work done, in about one unit for each WebAssembly instruction."""
    effects: list[Effect]
    """What the run tried to do to the world."""
    thread_hazards: list[ThreadHazard]
    """The threads that may have made this run's results wrong. Left out of the JSON when there are none."""
    notes: list[str]
    """What was done to the input to make it Python, and remarks on libraries. Left out of the JSON if empty."""


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    """The result of `diff --json`."""

    schema: int
    """The format's version."""
    verdict: Verdict
    """What may be concluded."""
    old: Side
    """The version before the change."""
    new: Side
    """The version after it."""
    differences: list[Difference]
    """One example of each distinct difference."""
    unsettled: list[Unsettled]
    """Differences that rest only on what a stand-in might do. Left out of the JSON when there are none."""
    undefined: list[Undefined]
    """What only the new version uses, and nothing in sight defines."""
    compared: int
    """The number of contexts in which both versions were run and compared."""
    notes: list[str]
    """Anything else that the reader should know."""
    cost: Cost
    """What the search spent."""


@dataclass(frozen=True, repr=False)
class Check(Result):
    """The crashes in some functions."""

    schema: int
    """The format's version."""
    findings: list[Finding]
    """By file and line."""
    functions: int
    """How many functions were searched."""
    statements: int
    """How many statements those have."""
    reached: int
    """How many of them ran. The others were not checked."""
    not_entered: list[str]
    """The functions of which no statement ran, each as `FILE::NAME`."""
    ignored: int
    """How many findings a `# partex: ignore` has silenced."""
    errors: list[Rejection]
    """The files that could not be checked."""
    notes: list[str]
    """Remarks on the input and its libraries."""
    cost: Cost
    """What the search spent."""


@dataclass(frozen=True, repr=False)
class Inspection(Result):
    """What a package was seen to do. It may well do more."""

    schema: int
    """The format's version."""
    id: str
    """The path of the package."""
    sha256: str
    """The SHA-256 of the archive, or of a folder's paths and contents."""
    stages: list[When]
    """The stages that were looked at."""
    effects: list[PackageEffect]
    """In the order of those, and then by file and line."""
    files: list[InspectedFile]
    """How much of each source file ran."""
    unseen: list[Unseen]
    """What could not be looked into, other than lines that did not run."""
    notes: list[str]
    """Remarks on libraries, and on a search that ended early."""
    cost: Cost
    """What the searches spent."""


@dataclass(frozen=True)
class GivenFile:
    """A file that the user supplied."""

    path: str
    """Its path in the sandbox."""
    base64: str
    """Its bytes."""


@dataclass(frozen=True)
class MadeWith:
    """The build and settings behind a `Report`."""

    partex: str
    """The version of partex."""
    runtime: str
    """The interpreter's name, such as `core`."""
    runtime_sha256: str | None
    """The SHA-256 of the wheel that the interpreter came in. Left out for `core`, which is part of partex."""
    wheels: list[Wheel]
    """The wheels that the snippet could import from. Left out of the JSON when there are none."""
    project: str | None
    """The SHA-256 of the project's code and package data, if the snippet imports any."""
    seed: int
    """The seed of the search."""
    model: str | None
    """The SHA-256 of the refinement agent's model, unless the rules worked alone."""
    options: dict[str, Any]
    """The other settings that bear on the result."""


@dataclass(frozen=True)
class Wheel:
    """A wheel that a result depends on."""

    file: str
    """The name of its file."""
    sha256: str
    """The SHA-256 of that file."""


@dataclass(frozen=True)
class Prefix:
    """Code that makes the snippet run, and what happened when it was confirmed in a fresh interpreter."""

    prefix: str
    """Python that runs before the snippet."""
    driver: str
    """Python that runs after the snippet, to call what it only defined. Often empty."""
    covered: list[int]
    """The lines that this run covered, in order."""
    stage: Stage
    """The agent that wrote it."""
    policy: PolicyKind
    """What chose that agent's actions."""
    stand_ins: list[str]
    """The made-up objects, functions and modules in it, and the project's missing dependencies that its run used."""
    suggested: list[Suggestion]
    """The values in it that came from a model. Left out of the JSON when there are none."""
    unchecked: list[int]
    """The covered lines whose assertion helper is a stand-in, so that their check was not made. Left out of the JSON
    when there are none."""
    thread_hazards: list[ThreadHazard]
    """The threads that may have made this run's results wrong. Left out of the JSON when there are none."""
    outcome: Outcome
    """How the run ended."""
    blame: Blame | None
    """Whose fault that is, if it raised. Left out of the JSON otherwise."""
    stdout: str
    """Standard output, up to the limit."""
    stderr: str
    """Standard error, up to the limit."""
    fuel: int
    """The work done, in about one unit for each WebAssembly instruction."""
    line_fuel: dict[str, int]
    """The part of that which each covered line used."""
    effects: list[Effect]
    """What the run tried to do to the world."""
    figures: list[Figure]
    """The pictures that the run drew. Left out of the JSON when there are none."""
    values: list[LineValues]
    """What its lines produced. This and the fields after it come from a second run, which records them."""
    calls: list[CallValues]
    """The same for each of a few calls, of the functions whose calls differed. Left out of the JSON when there are
    none."""
    variables: dict[str, str]
    """What the top-level variables that the snippet set or changed held at the end."""
    returned: str | None
    """What the snippet returned, if it ran as the body of a function and that was not `None`."""
    trace: list[Step] | None
    """Its lines, calls and values in order, if that was asked for."""


Stage: TypeAlias = Literal["environment", "refinement", "evolution"]


PolicyKind: TypeAlias = Literal["rules", "model"]


@dataclass(frozen=True)
class Suggestion:
    """A value that a model came up with, and that a run confirmed."""

    name: str
    """What the code reaches it by: `mac_address`, `reply.json()`, `open('stock.json').read()`."""
    value: str
    """The value, as the prefix or the driver has it."""


@dataclass(frozen=True)
class ThreadHazard:
    """A thread that was stopped at a wait, or run again from its start, in a way that may have changed the run's
    results."""

    line: int | None
    """The innermost line of the snippet on which it was waiting. Left out of the JSON if it was on none."""
    kind: ThreadHazardKind
    """What may have gone wrong."""


ThreadHazardKind: TypeAlias = Literal["repeated_work", "lost_state", "cleaned_up", "ran_ahead"]


@dataclass(frozen=True)
class Outcome:
    """How a run ended. Fields that do not apply are left out of the JSON."""

    kind: OutcomeKind
    """The kind of ending."""
    type: str | None
    """The class of the uncaught exception; `type` in JSON."""
    message: str | None
    """The exception's text, or the cause of a crash."""
    line: int | None
    """The innermost line of the snippet that was running, where that is known."""
    status: int | None
    """The exit status, if the program exited."""


OutcomeKind: TypeAlias = Literal["finished", "exited", "raised", "out_of_fuel", "timed_out", "crashed"]


Blame: TypeAlias = Literal["code", "invented_value", "sandbox"]


@dataclass(frozen=True)
class Effect:
    """Something that a run did, or tried to do, to the world."""

    kind: EffectKind
    """The kind of action."""
    target: str
    """The path, address, command, variable or code."""
    line: int
    """The innermost line of the snippet that was running."""
    invented: bool
    """Whether the target came from a prefix and not from the snippet. Left out of the JSON when false."""
    call: str | None
    """The function that was called, where the kind alone would not say. This and the fields after it are left out of
    the JSON where they do not apply."""
    data: str | None
    """What went with it: a request's body, a command's input, a value set, or the start of a file written."""
    size: int | None
    """The size in bytes of a file written."""
    sha256: str | None
    """The SHA-256 of a file written, in hexadecimal."""
    payload: PayloadLine | None
    """Where it is in code that the snippet evaluated, if the search of that code found it."""
    within: FileLine | None
    """Where it is in a project or a wheel, if the line imported a module that did it."""
    forced: bool
    """Whether it was seen only once a branch had been forced, so that no real run may get there."""
    conditions: list[str]
    """What led there, in words: what the machine said of itself, and what was forced."""
    sensitive: str | None
    """What such a file holds, if that is secret: `SSH keys`."""
    carries: list[str]
    """The files and variables whose contents went out with it, plain or encoded."""
    function: str | None
    """The function of a package that had been called, if it was not being installed or loaded."""


EffectKind: TypeAlias = Literal["file_read", "file_write", "file_delete", "network", "process", "env_read", "dynamic_code", "registry", "native_call", "env_write"]


@dataclass(frozen=True)
class PayloadLine:
    """A line of one of a report's payloads."""

    index: int
    """Which of them, from 0."""
    line: int
    """The line within its source."""


@dataclass(frozen=True)
class FileLine:
    """A line of one of the files of a project or a wheel."""

    file: str
    """Its path from the root of that."""
    line: int
    """The line within it."""


@dataclass(frozen=True)
class Figure:
    """A picture that a run drew."""

    name: str
    """The name of its file."""
    media_type: str
    """Such as `image/png`."""
    base64: str
    """Its bytes."""


@dataclass(frozen=True)
class LineValues:
    """The first values that one line gave to one name."""

    line: int
    """The line on which the statement starts."""
    name: str
    """A variable, attribute or parameter; `return` or `yield`; `if` or `while` for the way that a test went; or `_` for
    the value of an expression statement."""
    values: list[str]
    """Up to three, in order, each written much as Python would and cut at 200 characters."""
    more: bool
    """Whether the line gave more. Left out of the JSON when false."""


@dataclass(frozen=True)
class CallValues:
    """What the lines of a function produced in one of its calls."""

    line: int
    """The line on which the function is defined."""
    number: int
    """Which of that function's calls in the run this is, from 1."""
    values: list[LineValues]
    """Its parameters, and the values of its own lines."""


@dataclass(frozen=True)
class Step:
    """One entry of a trace."""

    event: StepKind
    """What happened."""
    line: int
    """The line on which it did."""
    depth: int
    """How many calls of the snippet's own functions were under way."""
    name: str | None
    """The name that got a value, or the text of what is called."""
    value: str | None
    """The value that it got."""


StepKind: TypeAlias = Literal["line", "call", "value", "cut"]


@dataclass(frozen=True)
class Payload:
    """Code that a snippet gave to `eval`, `exec` or `compile`. What it does is among the report's effects."""

    line: int
    """The line of the snippet that led to it."""
    source: str
    """The code, as it was decoded."""
    statements: list[int]
    """Its own lines on which a statement starts."""
    covered: list[int]
    """Those that its search covered. The effects of the others are unknown."""


@dataclass(frozen=True)
class Uncovered:
    """A statement that no prefix covers."""

    line: int
    """The line on which it starts."""
    reason: Reason
    """Why it is not covered."""
    detail: str
    """The exception, guard or line responsible, for a person to read."""
    blame: Blame | None
    """Whose fault it is, if the line raises. Left out of the JSON otherwise."""


Reason: TypeAlias = Literal["unreachable", "raises", "blocked", "unsupported", "not_reached"]


@dataclass(frozen=True)
class Cost:
    """What a search spent."""

    runs: int
    """Runs in the sandbox."""
    model_calls: int
    """Requests to the model."""
    tokens: int
    """Tokens that the model read and wrote."""
    seconds: float
    """Wall time: the only field that may differ between two searches with the same input, seed and options."""
    stopped_by: Stop | None
    """What ended the search before it was done, if anything did."""


Stop: TypeAlias = Literal["fuel", "time", "interrupt"]


Verdict: TypeAlias = Literal["no_difference_found", "inconclusive", "different"]


@dataclass(frozen=True)
class Side:
    """One version in a `Comparison`."""

    id: str
    """Its name."""
    source: str
    """The code as it was run."""
    notes: list[str]
    """What was done to the input to make it Python."""
    changed: list[int]
    """The lines on which a statement starts that the other version lacks."""
    not_run: list[int]
    """Those of them that ran in no context that was compared."""
    one_way: list[int]
    """Those of them that ran, with a changed condition that never went both ways. Left out when there are none."""


@dataclass(frozen=True)
class Difference:
    """A context in which two versions behave differently."""

    example: str
    """The context in one line, for a person to read: the call that shows it, such as `shipping(30)`."""
    prefix: str
    """Python that runs before each version."""
    driver: str
    """Python that runs after each version."""
    stand_ins: list[str]
    """The made-up objects, functions and modules in those."""
    suggested: list[Suggestion]
    """The values in those that came from a model. Left out of the JSON when there are none."""
    old_lines: list[int]
    """The changed lines that the old version went through."""
    new_lines: list[int]
    """The changed lines that the new version went through."""
    aspects: list[Aspect]
    """All in which they differ."""


@dataclass(frozen=True)
class Aspect:
    """One thing in which two runs differ."""

    kind: AspectKind
    """The kind of thing."""
    subject: str
    """Which one, where there can be several: a call, an attribute, a variable or a stream."""
    old: str | None
    """What the old version did, for a person to read; `None` if it did nothing of the kind."""
    new: str | None
    """The same for the new version."""


AspectKind: TypeAlias = Literal["exception", "result", "ending", "state", "variable", "output", "effects", "calls", "covered", "sharing"]


@dataclass(frozen=True)
class Unsettled:
    """Two runs that differ, though they would not if two made-up things were alike."""

    old: str
    """What only the old version asks of a stand-in, such as `settings.get('debug')`."""
    new: str
    """What only the new version asks in its place."""
    libraries: list[str]
    """The modules whose real code would settle it. None if the stand-in is a value whose class is not known."""
    difference: Difference
    """The context, and what came of it."""


@dataclass(frozen=True)
class Undefined:
    """A name that may be a typo or a missing import."""

    name: str
    """The name."""
    attribute: bool
    """Whether it is an attribute, and not a variable."""
    line: int
    """The first line of the new version that has it."""


@dataclass(frozen=True)
class Finding:
    """A call that raises by accident."""

    id: str
    """The function that the line is in, as `FILE::NAME`."""
    file: str
    """The file alone."""
    line: int
    """Where the failing expression starts. Columns count characters, from 1."""
    column: int
    """See `line`."""
    end_line: int
    """Where it ends."""
    end_column: int
    """The column after its last character."""
    type: str
    """The class of the exception; `type` in JSON."""
    message: str
    """Its text."""
    reason: str
    """Why the input is fair, or what is in doubt. The wording may change."""
    doubtful: bool
    """Whether the code may not be to blame. Only `--all` gives those."""
    call: str
    """The prefix and the driver in one line, for a person to read."""
    prefix: str
    """Python that runs before the module's code. Mostly empty."""
    driver: str
    """Python that raises the exception, given the module's names."""
    stand_ins: list[str]
    """What was made up to get to the line. None of it is the value at fault."""
    effects: list[Effect]
    """What the call tried to do to the world before it raised."""


@dataclass(frozen=True)
class Rejection:
    """The record that stands in place of a `Report` for a snippet that cannot be used."""

    schema: int
    """The format's version."""
    id: str
    """The file name, or the `id` of the batch record."""
    error: Problem
    """What is wrong with it."""


@dataclass(frozen=True)
class Problem:
    """Why a snippet cannot be used."""

    kind: str
    """A stable word for scripts to match on."""
    message: str
    """The cause, for a person to read."""
    line: int | None
    """The line at fault, if there is one."""


When: TypeAlias = Literal["install", "startup", "import", "call"]


@dataclass(frozen=True)
class PackageEffect:
    """An effect, with where it is in the package."""

    when: When
    """The earliest stage at which it happens."""
    file: str
    """The file that its `line` is in."""
    kind: EffectKind
    """The kind of action."""
    target: str
    """The path, address, command, variable or code."""
    line: int
    """The innermost line of the snippet that was running."""
    invented: bool
    """Whether the target came from a prefix and not from the snippet. Left out of the JSON when false."""
    call: str | None
    """The function that was called, where the kind alone would not say. This and the fields after it are left out of
    the JSON where they do not apply."""
    data: str | None
    """What went with it: a request's body, a command's input, a value set, or the start of a file written."""
    size: int | None
    """The size in bytes of a file written."""
    sha256: str | None
    """The SHA-256 of a file written, in hexadecimal."""
    payload: PayloadLine | None
    """Where it is in code that the snippet evaluated, if the search of that code found it."""
    within: FileLine | None
    """Where it is in a project or a wheel, if the line imported a module that did it."""
    forced: bool
    """Whether it was seen only once a branch had been forced, so that no real run may get there."""
    conditions: list[str]
    """What led there, in words: what the machine said of itself, and what was forced."""
    sensitive: str | None
    """What such a file holds, if that is secret: `SSH keys`."""
    carries: list[str]
    """The files and variables whose contents went out with it, plain or encoded."""
    function: str | None
    """The function of a package that had been called, if it was not being installed or loaded."""


@dataclass(frozen=True)
class InspectedFile:
    """The statements of one file."""

    file: str
    """Its path in the package."""
    statements: list[int]
    """The lines on which a statement starts."""
    forced: list[int]
    """Those that ran only once something had been forced."""
    unreached: list[int]
    """Those that never ran. Their effects are unknown."""


@dataclass(frozen=True)
class Unseen:
    """Something whose effects are unknown."""

    kind: UnseenKind
    """Why."""
    name: str
    """The file, folder or module."""
    detail: str
    """What else is known of the cause. Left out of the JSON if nothing is."""


UnseenKind: TypeAlias = Literal["native", "compiled", "unreadable", "stopped", "fetched", "budget", "stand_in", "link", "not_installed"]
