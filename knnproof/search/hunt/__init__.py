"""Candidates for counterexamples: points, and small models."""
