"""Inequalities between numbers. `order` says which move is tried when."""
