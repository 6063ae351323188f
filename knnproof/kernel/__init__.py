"""With the library, all that `proved` trusts beyond the reading. `judge.judge` alone decides a question.

Read it in this order. docs/logic.md says why each rule is sound.

    judge          a ruling on a question, from a certificate
    questions      questions and certificates; the ends of a chain
    obligations    the formula that each status needs, and what a witness must meet
    axioms         the statements of the library
    rules          proofs, and the ten rules that they may use
    operators      the table of operators and their kinds
    terms          terms and substitution; `printer` shows them
    analysis       what it takes for a term to be defined, bounded or smooth; the derivative
    context        the facts in force, and the signs and bounds that follow from them at a glance
    normal         the normal form of a term, given those facts
    polynomials    sums of products of powers, which is what normal forms are
    arithmetic     normal forms as a query for z3, which `solver` asks
    enclosure      bounds on a term over a box, built on `intervals` and so on Arb
    budget         counted effort

Every function is total: where mathematics gives no value (1/0, log(-1), a divergent integral) the kernel
reads 0. No verdict depends on that choice, since a claim is proved together with its `analysis.defined`.
"""
