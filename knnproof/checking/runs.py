"""`audit` and `check`: from the paths of files to a report. Neither reads a stored certificate."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

from knnproof.checking.documents import check_documents
from knnproof.checking.results import Report, Result
from knnproof.checking.workers import Workers
from knnproof.derivation.document import with_used
from knnproof.derivation.loading import AUDITED, Loader, is_paper, shipped
from knnproof.errors import InputError
from knnproof.locking import exclusively


@exclusively()
def audit() -> Report:
    """Check both papers' derivations, and those of the general inequalities that they use, from scratch."""
    with Workers() as workers:
        workers.start()  # They load while the files are read.
        loader = Loader()
        documents = [loader.load(path) for path in shipped(*AUDITED)]
        return check_documents([document for document in documents if document.stated], workers=workers)


@exclusively()
def check(*paths: str | Path, given: Iterable[str] = (), integers: Iterable[str] = ()) -> Report:
    """Check derivation files, with those claims of other files that they use, and the displays of .tex files.

    `given` are hypotheses for the .tex files, and `integers` name their integer variables. The results of
    the derivation files come first.
    """
    derivations = [path for path in paths if not is_paper(path)]
    if len(derivations) == len(paths):
        if given or integers:
            raise InputError(
                "--given and --integer are for .tex files; a derivation states its own hypotheses"
            )
        return Report(_derivations(derivations))
    from knnproof.checking.papers import as_list, check_paper, load_paper

    options = as_list(given), as_list(integers)
    distinct = {Path(path).resolve(): path for path in paths if is_paper(path)}
    papers = [load_paper(path, *options) for path in distinct.values()]
    results = list(_derivations(derivations))
    for paper in papers:
        name = Path(paper.path).stem
        while any(result.id == name for result in results):
            name += "'"
        results.append(check_paper(paper, name))
    return Report(tuple(results))


def _derivations(paths: Sequence[str | Path]) -> tuple[Result, ...]:
    loader = Loader()
    documents = list(dict.fromkeys(loader.load(path) for path in paths))
    stating = [document for document in documents if document.stated]
    used = with_used(*stating)  # `check *.md` also names the files that hold only definitions.
    for document in documents:
        if document not in used:
            raise InputError("there is nothing to check: no claim stands in a ```chain block", document.path)
    return check_documents(stating).results
