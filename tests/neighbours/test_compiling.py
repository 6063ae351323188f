"""Compiled functions where Numba can keep its cache, and where it cannot.

Permissions do not stop root, so a plain file stands where each folder would have to be made.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import knnproof

pytestmark = pytest.mark.skipif(
    os.name != "posix", reason="the home folder and the limits are those of POSIX"
)

ONE_FUNCTION = "from knnproof.neighbours.kd_tree import whole_blocks; assert whole_blocks(33) == 64"

EVERYTHING = """
import numba, numpy as np, pytest, knnproof
from knnproof.models import vote_law
from knnproof.neighbours import kd_search, kd_tree, rho_tree

with pytest.raises(RuntimeError, match="no locator available"):
    numba.njit(cache=True)(kd_tree.whole_blocks.py_func)

X, queries = np.random.default_rng(0).random((2, 600, 2))
y = np.where(X[:, 0] > X[:, 1], 1, -1)
closest = ((queries[:, None] - X) ** 2).sum(axis=2).argmin(axis=1)
assert (knnproof.vote(X, y, queries, 1) == y[closest]).all()
assert kd_tree.whole_blocks.signatures
assert (knnproof.nearest(X, queries, 2) == closest).all()
assert rho_tree._search_by.cache_info().currsize
assert (knnproof.mimic(X, y, 2).predict(X) == y).all()
risk = knnproof.simulate_risk("uniform", 100, 21, rel_error=0.1)
assert abs(risk.excess - 0.010872) < 5 * risk.excess_se
assert vote_law._fill.signatures
"""


@pytest.fixture
def package(tmp_path):
    """A copy with no cache, beside a home folder that cannot be written."""
    copy = tmp_path / "site" / "knnproof"
    shutil.copytree(Path(knnproof.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "home").touch()
    return copy


def run(program, site, **variables):
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA_", "XDG_"))}
    environment = {**kept, "HOME": str(site.parent / "home"), "PYTHONPATH": str(site), **variables}
    subprocess.run([sys.executable, "-B", "-c", program], cwd=site.parent, env=environment, check=True)


def test_everything_runs_with_no_folder_for_the_cache(package):
    for folder in ("neighbours", "models"):
        (package / folder / "__pycache__").touch()
    run(EVERYTHING, package.parent)


def test_a_folder_that_takes_only_empty_files_is_not_used(package):
    full_disk = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    run(f"{full_disk}; {ONE_FUNCTION}", package.parent)


def test_a_zipped_package_needs_no_home(package):
    run(ONE_FUNCTION, Path(shutil.make_archive(package.parent, "zip", package.parent)))


def test_the_cache_is_used_where_it_can_be(package):
    run(ONE_FUNCTION, package.parent)
    run(f"{ONE_FUNCTION}; assert whole_blocks.stats.cache_hits", package.parent)


def test_the_compiler_may_be_switched_off(package):
    run(ONE_FUNCTION, package.parent, NUMBA_DISABLE_JIT="1")
