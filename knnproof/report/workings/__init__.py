"""The cells of a notebook in which SymPy works on a step. None of them sets a verdict.

`subject` is a step as they see it. `algebra` and `calculus` propose cells by its shape, `running` tries one,
and `choosing` keeps those that show what their words say.
"""
