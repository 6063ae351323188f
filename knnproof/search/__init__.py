"""Proof strategies and the hunt for counterexamples. Nothing here is trusted."""
