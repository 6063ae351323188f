"""The second opinion on each step. Neither SymPy nor mpmath sets a status, but either can stop the run.

evidence     both checks, into an `opinion`
symbolic/    SymPy establishes the leaves of the certificate
numerical    mpmath evaluates the claim itself, with `digits`
situations   a step as statements about numbers: as it stands, in models, or with `two_values`
points       where to evaluate those
"""
