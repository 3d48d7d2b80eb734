"""Yields variations of a context: first with one value changed, then two, and so on."""

import itertools
import random
from collections.abc import Iterator

# Text, or the number of a slot.
Template = list[str | int]


def vary(prefix: Template, driver: Template, slots: list[list[str]], seed: int) -> Iterator[tuple[str, str]]:
    """Each slot lists its present value first, then the others to try."""

    def fill(template: Template, picks: dict[int, str]) -> str:
        return "".join(part if isinstance(part, str) else picks.get(part, slots[part][0]) for part in template)

    def changing(count: int) -> Iterator[dict[int, str]]:
        for changed in itertools.combinations(range(len(slots)), count):
            for values in itertools.product(*(slots[slot][1:] for slot in changed)):
                yield dict(zip(changed, values, strict=True))

    everything = (picks for count in range(1, len(slots) + 1) for picks in changing(count))
    nearest = list(itertools.islice(everything, 65))
    if len(nearest) > 64:
        # Too many to try them all: half from close by, half from anywhere.
        chance = random.Random(seed)
        anywhere = [{slot: chance.choice(values) for slot, values in enumerate(slots)} for _ in range(32)]
        nearest = [picks for pair in zip(chance.sample(nearest, 32), anywhere, strict=True) for picks in pair]
    for picks in nearest:
        yield fill(prefix, picks), fill(driver, picks)
