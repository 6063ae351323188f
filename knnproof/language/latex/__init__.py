"""Reading LaTeX. What has two readings or none is refused with its cause; nothing is guessed.

tokens, macros, source    a file's displays and comments, with its macros expanded
vocabulary, groups        one spelling for each sign, and brackets as a tree
expressions               one side of a relation as a term, with names, numerals, functions and binders
readings                  whether that is its only reading
conditions, statements    hypotheses, and a display cut into chains with their side conditions
hypotheses                what is assumed and defined at a point of a file
inline, paper             claims between $ signs, and the lines of a whole file
derivation                those lines as a derivation file
"""
