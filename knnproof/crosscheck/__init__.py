"""The second opinion on each step: SymPy and mpmath. Neither sets a status."""
