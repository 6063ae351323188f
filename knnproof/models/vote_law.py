"""The exact law of a vote given the neighbours, which lets a simulation do without drawing labels."""

from __future__ import annotations

import numpy as np

from knnproof.models.model import Floats
from knnproof.neighbours.kd_tree import compiled

# Probabilities below this are dropped, which makes the cost k^1.5 in place of k^2.
_NEGLIGIBLE = 1e-30
#: Deviations that are equal in a discrete model may differ by this much as doubles.
ROUNDING = 1e-12


def vote_chances(means: Floats, values: Floats) -> tuple[Floats, Floats]:
    """For each test point, the chance of a wrong vote, and that of an estimation error |D|/2 or more.

    A row of `means` holds D at the k neighbours of a point, and `values` holds D at the point.
    """
    chances = np.empty((2, len(values)))
    _fill(means, values, np.empty((2, means.shape[1] + 3)), chances)
    return chances[0], chances[1]


@compiled()
def _fill(means: Floats, values: Floats, laws: Floats, chances: Floats) -> None:
    k, one = means.shape[1], np.uint64(1)
    for row in range(len(values)):
        # law[c + 1] is the chance of c labels +1 so far; it is kept for low <= c + 1 < high.
        law, other, low, high, total = laws[0], laws[1], 1, 2, 0.0
        law[1] = 1.0
        for mean in means[row]:
            up, down = (1 + mean) / 2, (1 - mean) / 2
            law[low - 1] = law[high] = 0.0
            high += 1
            for i in range(np.uint64(low), np.uint64(high)):
                other[i] = law[i] * down + law[i - one] * up
            law, other, total = other, law, total + mean
            while law[low] < _NEGLIGIBLE:
                low += 1
            while law[high - 1] < _NEGLIGIBLE:
                high -= 1
        wrong = strayed = 0.0
        for at in range(low, high):
            votes = 2 * (at - 1) - k
            wrong += law[at] * ((votes > 0) != (values[row] > 0))
            strayed += law[at] * (abs(votes - total) / k >= abs(values[row]) / 2 - ROUNDING)
        chances[0, row], chances[1, row] = wrong, strayed
