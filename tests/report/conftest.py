"""One small file with every kind of outcome, and markup wherever a user can put it."""

import pytest

import knnproof

MIXED = r"""# Tails <script>document.title = 'ran'</script> & $x$

Some *prose* with <img src="far.png" onerror="document.title = 'ran'">, ![alt](far.png), [a link](far.html),
$\href{far.html}{x}$ and `<u>code</u>`.

```chain
real x > 0
integer n >= 1
let h(u) = log(1 + u)
cite stirling: factorial(n) >= (n/e)^n
  note: From a <iframe>textbook</iframe>.
informal tight: The bound is <script>tight</script>.

claim tangent: h(x)
  <= x
     printed <= x - x^2/2
     note: The sign <u>is</u> wrong.
claim square: 2*x <= 1*x^2 + 1
claim doubled: 2*factorial(n) >= (n/e)^n  by stirling
claim slip: sqrt(x) <= x
claim hole: log(x - 1) <= x
```
"""


@pytest.fixture(scope="session")
def mixed_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("proofs") / "it's `mixed`.md"
    path.write_text(MIXED, encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def mixed(mixed_file):
    return knnproof.check(mixed_file)


@pytest.fixture(scope="session")
def mixed_page(mixed):
    from knnproof.report.report_html import page

    return page(mixed, "knnproof check mixed.md")
