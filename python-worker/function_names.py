"""Messages that name a namespace's functions. src/core/function-names.ts gives the same text."""

import keyword
from collections.abc import Collection, Iterable

from . import codec

_MOST_SUGGESTED = 3
_MOST_LISTED = 10


def spell(namespace: str, name: str) -> str:
    if name.isascii() and name.isidentifier() and not keyword.iskeyword(name):
        return f"{namespace}.{name}"
    return f"{namespace}[{codec.encode(name).decode()}]"


def missing_function(namespace: str, name: str, known: Collection[str]) -> str:
    similar = _similar_names(name, known)
    listed = ", ".join(spell(namespace, other) for other in similar or list(known)[:_MOST_LISTED])
    if similar:
        advice = f"Did you mean {listed}?"
    else:
        advice = f"Available: {listed or 'none'}{', ...' if len(known) > _MOST_LISTED else '.'}"
    return f"{spell(namespace, name)} does not exist. {advice}"


def _similar_names(name: str, known: Iterable[str]) -> list[str]:
    wanted = _plain(name)
    ranks: dict[str, float] = {}
    for original in known:
        other = _plain(original)
        edits = _edit_distance(wanted, other)
        if wanted in other or (len(other) > 2 and other in wanted):
            ranks[original] = min(edits, 2.5)
        elif edits * 2 < max(len(wanted), len(other)):
            ranks[original] = edits
    return sorted(ranks, key=ranks.__getitem__)[:_MOST_SUGGESTED]


def _plain(name: str) -> str:
    return name[:100].lower().replace("_", "").replace("-", "")


def _edit_distance(first: str, second: str) -> int:
    """Levenshtein's, which the standard library lacks."""
    row = list(range(len(second) + 1))
    for letter in first:
        above, row = row, [row[0] + 1]
        for index, other in enumerate(second):
            row.append(min(above[index] + (letter != other), above[index + 1] + 1, row[-1] + 1))
    return row[-1]
