"""The SymPy objects of which `sympy_out` builds its expressions."""
