"""Reading LaTeX. What has two readings or none is refused with its cause; nothing is guessed.

tokens, macros, source    a file's displays, prose and comments, with its macros expanded
vocabulary, groups        one spelling for each sign, and brackets as a tree
expressions               one side of a relation as a term, with names, numerals, functions, binders, unknowns
readings                  whether that is its only reading
conditions                comparisons, ranges and cases
statements, links         a display cut into chains, and those into links with their side conditions
hypotheses                what is assumed and defined at a point of a file
sentences, prose          what the words round a display say about its variables
inline                    claims between $ signs
claims, paper, lines      one link as a claim, the lines of a whole file, and what they hold
derivation                those lines as a derivation file
"""
