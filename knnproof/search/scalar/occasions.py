"""When a move applies."""

from __future__ import annotations

from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.search.engine import sampling, shapes
from knnproof.search.scalar import subdivision
from knnproof.search.scalar.moves import Features

# Conditions on any relation.


def has_binders(features: Features) -> bool:
    return any(atom.op in t.BINDERS for atom in features.gap_atoms)


def is_constant(features: Features) -> bool:
    """Whether no variable is left in the normal form."""
    return not any(atom.free for atom in features.gap_atoms)


def written_without_variables(features: Features) -> bool:
    return not features.goal.formula.free


def two_binders_share_a_range(features: Features) -> bool:
    outermost = shapes.outside_binders(features.goal.formula)
    ranges = [sub.args[2:] for sub in outermost if sub.op in ("sum", "integral")]
    return len(set(ranges)) < len(ranges)


def written_with_binders(features: Features) -> bool:
    return not shapes.is_plain(features.goal.formula)


def algebraic(features: Features) -> bool:
    return features.is_algebraic


def not_algebraic(features: Features) -> bool:
    return not features.is_algebraic


def domain_seems_empty(features: Features) -> bool:
    return not sampling.points(features.goal)


def keeps_one_side(features: Features) -> bool:
    return features.side != 0


def keeps_no_side(features: Features) -> bool:
    return features.side == 0


# Conditions on the core of an inequality.


def one_variable(features: Features) -> bool:
    return len(features.variables) == 1


def one_real_variable(features: Features) -> bool:
    return one_variable(features) and features.variables[0].op == "var"


def one_integer_variable(features: Features) -> bool:
    return one_variable(features) and features.variables[0].op == "int"


def several_variables(features: Features) -> bool:
    return len(features.variables) > 1


def tower_in_one_variable(features: Features) -> bool:
    return one_variable(features) and any(map(shapes.is_tower, features.core_atoms))


def nested(features: Features) -> bool:
    return any(shapes.is_nested(features.goal.context, atom) for atom in features.core_atoms)


def not_nested(features: Features) -> bool:
    return not nested(features)


def has_gamma(features: Features) -> bool:
    return any(atom.op == "Gamma" and atom.free for atom in features.core_atoms)


def slack_on_an_interval(features: Features) -> bool:
    """Whether one variable has a bounded range, on which the goal seems nowhere tight."""
    return one_variable(features) and not features.tight_points and subdivision.is_compact(features.goal)


def nowhere_tight(features: Features) -> bool:
    """Whether intervals have a chance. They need some slack, and in several variables a bounded box."""
    if features.tight_points or 0 in sampling.signs(features.goal, po.to_term(features.core)):
        return False
    return one_variable(features) or subdivision.is_compact(features.goal)
