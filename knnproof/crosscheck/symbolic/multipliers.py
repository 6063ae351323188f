"""Linear programming that suggests how some comparisons with 0 add up to a contradiction.

Nothing here is believed: `identities` has SymPy expand what is suggested.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from flint import fmpq

from knnproof.kernel.budget import spend


class Row(NamedTuple):
    """A linear combination of unknowns that is `>`, `>=` or `==` 0."""

    coefficients: Mapping[Hashable, fmpq]
    relation: str


def _usable(rows: Sequence[Row]) -> list[int]:
    """Without the rows that hold an unknown which no other row can cancel."""
    holding: dict[tuple[Hashable, bool], set[int]] = defaultdict(set)
    places: list[list[tuple[Hashable, bool]]] = []
    for n, (coefficients, relation) in enumerate(rows):
        places.append([(unknown, c > 0) for unknown, c in coefficients.items()])
        if relation == "==":
            places[n] += [(unknown, not upward) for unknown, upward in places[n]]
        for place in places[n]:
            holding[place].add(n)
    spend(len(holding) // 4)
    kept, waiting = set(range(len(rows))), list(holding)
    while waiting:
        unknown, upward = place = waiting.pop()
        others = holding[unknown, not upward]
        if not others or len(others | holding[place]) == 1:
            for n in sorted(holding[place]):
                kept.discard(n)
                for own in places[n]:
                    holding[own].discard(n)
                    waiting.append((own[0], not own[1]))
    return sorted(kept)


def contradiction(rows: Sequence[Row]) -> dict[int, fmpq] | None:
    """Multipliers with which the rows add up to nothing, though one that is `>` has a positive share.

    The rows have no constant terms, so `> 0` can be asked as `>= 1`. Each row is a variable, named by its
    number, and the tableau gives those of the basis in terms of the others and of the unknowns, which have
    negative names. Bland's rule, of always taking the least, keeps the method from going round in circles.
    """
    names: dict[Hashable, int] = {}
    tableau = {
        n: {names.setdefault(unknown, -1 - len(names)): c for unknown, c in rows[n].coefficients.items()}
        for n in _usable(rows)
    }
    # How far each variable of the basis is above its bound, while all others are at theirs.
    room = {n: fmpq(-1 if rows[n].relation == ">" else 0) for n in tableau}
    while True:
        broken = (n for n, above in room.items() if above < 0 or (above > 0 and rows[n].relation == "=="))
        leaving = min(broken, default=None)
        if leaving is None:
            return None
        row, short = tableau.pop(leaving), room.pop(leaving)
        way = 1 if short < 0 else -1
        movable = (v for v, c in row.items() if v < 0 or (rows[v].relation != "==" and c * way > 0))
        entering = min(movable, default=None)
        if entering is None:
            return {leaving: fmpq(way), **{v: -c * way for v, c in row.items()}}
        pivot = row.pop(entering)
        solved = {leaving: 1 / pivot, **{v: -c / pivot for v, c in row.items()}}
        step = -short / pivot
        touched = [n for n, other in tableau.items() if entering in other]
        length = 1 + max(c.height_bits() for c in solved.values()) // 200
        spend(1 + (len(tableau) + 8 * len(touched) * len(solved) * length**2) // 100)
        for n in touched:
            other = tableau[n]
            factor = other.pop(entering)
            room[n] += factor * step
            for v, c in solved.items():
                if total := other.get(v, 0) + factor * c:
                    other[v] = total
                else:
                    del other[v]
        if entering >= 0:  # An unknown has no bound to break, so its row is of no more use.
            tableau[entering], room[entering] = solved, step
