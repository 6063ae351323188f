"""Places, findings and papers: what a file says of the paper that it is about."""

import pytest

from knnproof import InputError
from knnproof.checking.results import Site
from knnproof.derivation.annotations import Publication

CHAIN = "real x > 0\nclaim c: x\n  <= 2*x\n     printed <= x/2\n"
REFUTE = "real x\nclaim fine: x^2 >= 0\nrefute r: x >= 0\n"


def test_a_step_has_its_own_place_or_that_of_its_claim(checked):
    result = checked(
        """real x > 0
claim first: x <= 2*x  @ Lemma #1: the bound  # a comment
claim c: x  @ (3)
  <= 2*x
     @ (3), line 1
     printed <= x/2
  <= 3*x  @ p. 7
     by first
  <= 4*x  # ask a@b
informal aside @ footnote 2: write to a@b
cite known @ (4): "By @someone."
result c  @ Theorem 2"""
    )
    assert [step.place for step in result.steps] == [
        *("Lemma #1: the bound", "(3), line 1", "(3), line 1", "p. 7", "(3)")
    ]
    assert [(claim.place, claim.statement) for claim in result.claims[2:]] == [
        ("footnote 2", "write to a@b"),
        ("(4)", "By @someone."),
    ]
    assert (result.place, result.steps[3].hints, result.exit_code) == ("Theorem 2", ("first",), 0)


def test_rows_belong_to_the_printed_line_above_them_or_else_to_the_claim(checked):
    [claim] = checked(
        CHAIN + "     slip: Halving #2\n       is: free.\n     note: No.\n  <= 3*x\n  replaces: Their step."
    ).claims
    assert (claim.steps[1].annotation.words, claim.steps[1].note) == ("Halving #2 is: free.", "No.")
    assert (claim.annotation.replaces, claim.annotation.kind) == ("Their step.", "")


def test_the_new_words_are_still_free_as_names_and_in_notes(checked):
    result = checked(
        """real paper > 0, limit > 1, slip
let says = (1 +
paper - 1)
claim repair if paper <
  limit: says <
    limit
  note: See the
  paper "On limits", where the
  limit: is taken, and write to
  @someone about it.
claim
  shares: slip^2 >= 0
informal aside: The
  paper says a
  slip: is one."""
    )
    assert [claim.status for claim in result.claims] == ["proved", "proved", "informal"]
    assert result.claims[0].note.endswith(
        'paper "On limits", where the limit: is taken, and write to @someone about it.'
    )
    assert (result.paper, result.claims[2].statement) == (None, "The paper says a slip: is one.")


def test_a_paper_is_named_or_taken_from_a_file_but_never_inherited(checked):
    lemma = 'paper "On C# and "x"" by A. Author\n  and B. Author\n' + CHAIN
    ours = checked("use lemma\npaper as in lemma\nclaim d: x <= 3*x  by c", lemma=lemma)
    assert ours.paper == Publication('On C# and "x"', "A. Author and B. Author")
    assert ours.announced == (Site("lemma", "c", 7),)
    other = checked("use lemma\nclaim d: x <= 3*x  by c", lemma=lemma)
    assert (other.paper, other.announced) == (None, ())


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("claim c: 1 <= 2 @", 2, "no place in the paper follows"),
        ("claim c: 1 <= 2 @ (1)\n  @ (2)", 3, r"already has the place \(1\)"),
        ("real x @ (1)", 2, "only a named statement"),
        ("claim c: 1 <= 2\nresult c @ A\nresult c @ B", 4, "already have the place A"),
        ("claim c: 1 <= 2\n  false: Words.", 3, "belongs under a refute, and this is a claim"),
        (CHAIN + "     limit: Words.", 6, "this is a printed line"),
        (REFUTE + "  slip:", 5, "nothing follows"),
        (REFUTE + "  slip: One.\n  slip: Two.", 6, "given twice"),
        (REFUTE + "  slip: One.\n  false: Two.", 6, "of one kind"),
        (REFUTE + "  false: One.\n  says: Two.", 6, "goes with `limit:`"),
        (REFUTE + "  repair: fine", 5, "goes with `slip:`"),
        (REFUTE + "  slip: One.\n  repair: fin", 4, "no claim of this file.*fine"),
        (REFUTE + "  slip: One.\n  @ (1)", 6, "goes with its formula"),
        (REFUTE + "  shares: fine", 4, "not a refute of this file"),
        (REFUTE + "claim c: 1 <= 2\n  shares: fine", 5, "no slip to share"),
        (REFUTE + "claim c: 1 <= 2\n  shares: nothing", 5, "no statement named"),
        (REFUTE + '  note: One.\n  false: Two words.\npaper "P"', 5, "`false:` below is part of this note"),
        ("paper On limits", 2, "write `paper"),
        ('paper "A"\npaper "B"', 3, "already named its paper"),
        ("paper as in knn", 2, "knn names no paper"),
    ],
)
def test_bad_annotations_are_refused(checked, text, line, cause):
    with pytest.raises(InputError, match=rf"proof\.md:{line}:.*{cause}"):
        checked(text)
