"""SymPy's check of a certificate. It uses none of the kernel's normal forms, intervals or z3 queries.

    confirmation   a whole step: confirmed, left open or contradicted
    certificates   the walk to the leaves; the logical rules and the library stay trusted
    leaves         whether one leaf is established
    calculus       derivatives and limits, of terms as SymPy's `expressions`
    boxes          a formula all over a box, by `term_ranges`
    certainty      that a formula fails at a point
    facts          what is in force at a leaf
    encoding       a term as a form, with a law used only where its side condition is known
    cases          that some formulas cannot hold together, case by case
    elimination    facts added to a literal until it is seen to be false
    identities     one case: products of the facts that SymPy expands to 0
    multipliers    suggestions for those, by linear programming
    signs, ranges  what can be seen of a form at a glance
    roots          the signs of a polynomial in one atom
    functions      powers, logarithms and the other functions of forms
    factors        forms as products
    forms          SymPy polynomials in atoms, and `formulas` about them

A fault in establishing a leaf can leave a step open or confirm it wrongly. It cannot stop a run: that needs
a point at which `certainty` finds the leaf false.
"""
