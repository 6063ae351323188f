"""No line of a shipped derivation is still proved once a change has made it false."""

import random
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import islice

import pytest

from knnproof.checking.assignments import Assigner
from knnproof.checking.jobs import search_lines
from knnproof.checking.verdicts import judged
from knnproof.derivation.document import closure
from knnproof.derivation.linking import linked
from knnproof.derivation.loading import SHIPPED, Loader
from knnproof.derivation.shelves import axioms
from knnproof.kernel import terms as t
from knnproof.kernel.judge import Citation
from knnproof.kernel.questions import general, index_lengths, stated
from knnproof.kernel.terms import Symbol
from knnproof.search import attempts
from knnproof.search.engine.shapes import is_scalar
from knnproof.search.hunt.worlds import worlds_meeting
from knnproof.semantics.sweep import Unsupported
from tests.calculus_oracle import Calculus
from tests.finite_models import Exact, at_all_draws, coin_models, declared_ranges, points
from tests.mutation import is_weakening, mutants

FILES = sorted(path.relative_to(SHIPPED).as_posix() for path in SHIPPED.rglob("*.md"))
#: Values of LINE_WORK and TURNS. A line's mutants get the first with which the line itself is proved.
BUDGETS = ((15_000, 1), (60_000, 2), (attempts.LINE_WORK, attempts.LINE_TURNS))
#: Proved mutants that no evaluator here can confirm: how many each claim has, and why they are true.
ARGUED = {
    "strong-density-gives-both:thin_tip": (7, "for u <= r <= 1, the left side is at most 3*integral(u^2)"),
    "strong-density-gives-both:some_mass": (4, "the integrand stays defined and not negative"),
    "heavy-tails-are-covered:infinite_mean": (4, "the terms are still of the order 1/j"),
    "lipschitz-caps-alpha:below_one": (1, "the integrand is 0 above 1"),
    "lipschitz-caps-alpha:at_one": (1, "the integrand is 0 above 1"),
    "lipschitz-gives-margin:cube_root": (1, "the integrand is 0 above 1"),
    "lipschitz-gives-margin:low_levels": (3, "the proof uses only abs(D) <= t"),
    "lipschitz-gives-margin:repaired": (3, "the event shrinks or the bound grows"),
    "local-lipschitz-density-floor:infinite_mass": (1, "the integrand is of the order 1/r at infinity"),
    "theorem-1-sharp:averaged": (9, "one factor grows on the right or shrinks on the left"),
    "theorem-1-sharp:sharp_excess": (3, "one Gamma value in a numerator on the right grows"),
}
_LOADER = Loader()
_CALCULUS = Calculus(tolerance=1e-12)


def lines_of(file):
    document = _LOADER.load(SHIPPED / file)
    claims = [entry for entry in document.entries if entry.role == "claim"]
    return [(document, entry, line) for entry in claims for line in entry.lines if not line.printed]


def is_proved(document, entry, line, goal, budget):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(attempts, "LINE_WORK", budget[0])
        patch.setattr(attempts, "LINE_TURNS", budget[1])
        # Looking for a model that refutes a failed line takes seconds, and cannot prove it.
        assignment = Assigner(document).lines(entry, False)[1][entry.lines.index(line)]
        task = replace(assignment.task, question=assignment.task.question.about(goal), models=())
        [attempt] = search_lines([replace(assignment, task=task)])
    assert not attempt.fault
    given = {lemma.id: Citation(lemma.statement) for lemma in task.lemmas}
    return bool(attempt.certificate) and judged(
        task.question, attempt.certificate, {**given, **axioms()}
    ).status in ("proved", "cited")


@cache
def _exact(model, standing):
    return Exact(model, index_lengths(standing), steps=20_000)


def _settings(document, entry, line, hinted):
    """Ways to evaluate a line: each a meaning, the conditions left to meet, and how many points to try."""
    behind = closure(*(hint.entry for hint in line.hints if hinted))
    hypotheses = [general(e.statement) for e in behind if e.role in ("condition", "cite")]
    whole, conditions = t.all_of(line.goal, entry.condition), t.conjuncts(entry.condition)
    if is_scalar(whole) and not hypotheses:
        plain = [fact for fact in entry.standing if is_scalar(fact)]
        lengths = [t.rel(f.args[1], ">=", 1) for f in entry.standing if f.args[:1] and f.args[0].op == "size"]
        costly = any(sub.op in t.BINDERS for sub in t.subterms(whole))
        yield _CALCULUS, [*linked(plain + lengths, whole.free), *conditions], 3 if costly else 30
    elif not document.models or any(isinstance(p, Symbol) for p in entry.parameters):
        whole = t.all_of(whole, *entry.standing)
        facts = [*entry.standing, *declared_ranges(whole), *hypotheses]
        yield from ((meaning, [*map(at_all_draws, facts), *conditions], 3) for meaning in coin_models(whole))
    else:
        demands, lengths = [*stated(entry.standing), *hypotheses], index_lengths(entry.standing)
        for world in worlds_meeting(document.models.values(), document.meaning, lengths, demands, line.goal):
            yield _exact(world.model, entry.standing), conditions, 2


@cache
def cases(document, entry, line, hinted=True):
    """Points, each with its meaning, at which the line's hypotheses hold and the line can be evaluated.

    Without `hinted`, the hypotheses that it names need not hold.
    """
    found, settings = [], 0
    for meaning, conditions, count in _settings(document, entry, line, hinted):
        fixed = meaning.model.values if isinstance(meaning, Exact) else {}
        free = [v for v in t.ordered(t.all_of(line.goal, *conditions).free) if v not in fixed]
        with suppress(Unsupported):
            tried = list(islice(points(meaning, free, conditions, 10 * count), count))
            met = [(meaning, point) for point in tried if meaning.outcome(line.goal, point) != "unsure"]
            found, settings = found + met, settings + bool(met)
        if settings == 3:
            break
    return found


def fate(document, entry, line, mutant, budget):
    if not is_proved(document, entry, line, mutant.formula, budget):
        return "not proved"
    outcomes = {meaning.outcome(mutant.formula, point) for meaning, point in cases(document, entry, line)}
    if outcomes & {"false", "undefined"}:
        return "false"
    if "true" in outcomes:
        return "true by evaluation"
    if is_weakening(mutant, [*entry.standing, entry.condition]):
        return "implied by the line"
    return "has more room" if _has_more_room(mutant, cases(document, entry, line, False)) else "unconfirmed"


def _has_more_room(mutant, where):
    """For hypotheses that no small model meets: the mutant's sides are no closer than the line's."""
    old, new = mutant.original, mutant.formula
    if old.op != new.op or old.op not in ("<", "<=", ">", ">="):
        return False
    wider = t.rel(new.args[0] - new.args[1], old.op[0] + "=", old.args[0] - old.args[1])
    return {meaning.outcome(wider, point) for meaning, point in where} - {"unsure"} == {"true"}


@cache
def budget_for(document, entry, line):
    """The tutorial's planted slip is proved with none."""
    return next((b for b in BUDGETS if is_proved(document, entry, line, line.goal, b)), BUDGETS[0])


def check(chosen):
    counts, argued, wrong = Counter(), Counter(), []
    for place, mutant in chosen:
        found, claim = fate(*place, mutant, budget_for(*place)), place[1].id.rpartition("/")[2]
        if found == "unconfirmed" and argued[claim] < ARGUED.get(claim, (0,))[0]:
            found = "argued"
            argued[claim] += 1
        counts[found] += 1
        if found in ("false", "unconfirmed"):
            wrong.append(f"{found}: {place[1].id}, line {place[2].place.line}: {mutant.formula}")
    print(f"\nmutants: {dict(counts)}", *wrong, sep="\n")
    assert not wrong
    return counts


def test_a_sample_of_mutants():
    chance = random.Random(0)
    places = chance.sample(
        [place for file in FILES for place in lines_of(file) if mutants(place[2].goal)], 12
    )
    counts = check((place, chance.choice(mutants(place[2].goal))) for place in places)
    assert counts["not proved"]


def test_evaluation_would_catch_a_false_mutant_of_hoeffdings_line():
    place = next(p for p in lines_of("knn-rates/lemma-2.md") if p[2].hints and p[1].name == "noise_tail")
    outcomes = {
        meaning.outcome(mutant.formula, point)
        for mutant in mutants(place[2].goal)
        if mutant.formula.op == "<="
        for meaning, point in cases(*place)[:1]
    }
    assert {"true", "false"} <= outcomes


@pytest.mark.slow
@pytest.mark.parametrize("file", FILES)
def test_every_mutant(file):
    check((place, mutant) for place in lines_of(file) for mutant in mutants(place[2].goal))
