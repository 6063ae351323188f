"""Reading LaTeX. What has two readings or none is refused with its cause; nothing is guessed.

tex_tokens, macros, source   a file's displays, prose and comments, with its macros expanded
vocabulary, groups           one spelling for each sign, and brackets as a tree
names                        letters with their accents and scripts, and what a text shows about each
comparisons                  comparisons, ranges and cases
readings                     whether a formula has only one reading
expressions                  one side of a relation as a term
numerals, functions,         parts of that parser, which they know only as the protocol in side_reader
binders, unknowns
displays, links              a display cut into chains, and those into links with their side conditions
inline                       claims between $ signs
hypotheses                   what is assumed and defined at a point of a file
sentences, remarks           what the words round a display say about its variables
link_claims                  one link as a claim
paper, paper_lines           the lines of a whole file, and what they hold
derivation                   those lines as a derivation file
"""
