"""What only the decoy machine knows of an effect: what led to it, what it touches, and what it gives away."""

from .. import PROJECT, effects, origins
from ..describe import shorten
from . import files, leads, secrets, unknown

_readers_of_all: set[origins.Origin] = set()


def annotate(effect: effects.Effect, origin: origins.Origin, outgoing: list[object]) -> bool:
    """Says whether the effect is worth reporting."""
    # A run that never ends still tells how far it got.
    leads.flush()
    kind, target = effect["kind"], str(effect["target"])
    effect |= leads.so_far()
    effect["invented"] = unknown.WORD in target or "<stand-in for " in target
    if leads.is_calling:
        effect["function"] = shorten(origin.entry, 200)
    if kind in ("file_read", "file_write", "file_delete"):
        path = files.absolute(target)
        effect["invented"] = effect["invented"] or files.is_made_up(path)
        effect["sensitive"] = None if path.startswith(PROJECT) else secrets.held_in(path)
        effect["target"] = files.shown(path) if origins.suspects_the_project else files.shown(target)
    elif kind in ("network", "process"):
        effect["target"] = target.replace(PROJECT, files.PACKAGE)
        named = map(secrets.held_in, target.replace("@", " /").split() if kind == "process" else ())
        effect["sensitive"] = next(filter(None, named), None)
        effect["carries"] = secrets.found_in(outgoing)
    elif kind == "env_read":
        # To read all of them is to read each.
        is_news = origin not in _readers_of_all
        _readers_of_all.update([origin] if target == "*" else [])
        return is_news
    return True
