"""The only maker of theorems: `rules.certify` replays a certificate and returns a `Theorem` or raises.

Read it in this order:

    rules          certificates, and the rules that they may use
    analysis       what it takes for a term to be defined, bounded or smooth; the derivative
    context        the facts in force, and the signs and bounds that follow from them at a glance
    normal         the normal form of a term, given those facts
    polynomials    sums of products of powers, which is what normal forms are
    arithmetic     normal forms as a question for z3, which `solver` asks
    enclosure      bounds on a term over a box, built on `intervals` and so on Arb

Every function is total: where mathematics gives no value (1/0, log(-1), a divergent integral) the kernel
reads 0. No verdict depends on that choice, since a claim is proved together with its `analysis.defined`.
"""
