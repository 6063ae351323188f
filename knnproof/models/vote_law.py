"""The exact law of a vote given the neighbours, which lets a simulation do without drawing labels."""

from __future__ import annotations

import numpy as np

from knnproof.models.formulas import Floats
from knnproof.neighbours.compiling import compiled

# Probabilities below this are dropped, which makes the cost k^1.5 in place of k^2.
_NEGLIGIBLE = 1e-30
#: Deviations that are equal in a discrete model may differ by this much as doubles.
ROUNDING = 1e-12


def vote_chances(means: Floats, values: Floats) -> tuple[Floats, Floats]:
    """For each test point, the chance of a wrong vote, and that of an estimation error |D|/2 or more.

    A row of `means` holds D at the k neighbours of a point, and `values` holds D at the point.
    """
    chances = np.empty((2, len(values)))
    _fill(means, values, np.empty((2, means.shape[1] + 12)), chances)
    return chances[0], chances[1]


@compiled()
def _fill(means: Floats, values: Floats, laws: Floats, chances: Floats) -> None:
    k, one, two = means.shape[1], np.uint64(1), np.uint64(2)
    for row in range(len(values)):
        # law[c + 4] is the chance of c labels +1 so far; it is kept for low <= c + 4 < high.
        law, other, low, high, total = laws[0], laws[1], 4, 5, 0.0
        law[4] = 1.0
        for first in range(0, k, 4):  # Taking four labels in one pass saves most of the loads and stores.
            p0, p1, p2, p3, p4 = 1.0, 0.0, 0.0, 0.0, 0.0
            for column in range(first, min(first + 4, k)):
                up, down = (1 + means[row, column]) / 2, (1 - means[row, column]) / 2
                p4, p3, p2 = p3 * up, p3 * down + p2 * up, p2 * down + p1 * up
                p1, p0, total = p1 * down + p0 * up, p0 * down, total + means[row, column]
            for i in range(4):
                law[low - 1 - i] = law[high + i] = 0.0
            high += 4
            for i in range(np.uint64(low), np.uint64(high)):  # Unsigned indices let the loop be vectorised.
                near = law[i] * p0 + law[i - one] * p1 + law[i - two] * p2
                other[i] = near + law[i - two - one] * p3 + law[i - two - two] * p4
            law, other = other, law
            while law[low] < _NEGLIGIBLE:
                low += 1
            while law[high - 1] < _NEGLIGIBLE:
                high -= 1
        wrong = strayed = 0.0
        for at in range(low, high):
            votes = 2 * (at - 4) - k
            wrong += law[at] * ((votes > 0) != (values[row] > 0))
            strayed += law[at] * (abs(votes - total) / k >= abs(values[row]) / 2 - ROUNDING)
        chances[0, row], chances[1, row] = wrong, strayed
