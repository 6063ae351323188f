"""What one formula is read as, against the same formula typed in the plain syntax."""

import pytest

from knnproof.derivation.parser import parse_term
from knnproof.latex.expressions import read_side
from knnproof.latex.groups import grouped
from knnproof.latex.names import Usage
from knnproof.latex.tex_tokens import END, Unreadable, tokenize


def read(text, declared=""):
    tokens = grouped(tokenize(text))
    return read_side(tokens, Usage(declared=set(declared.split())).within(tokens), END)


def table(text):
    return [[cell.strip() for cell in row.split(" :: ")] for row in text.strip().splitlines()]


CLEAR = r"""
n d p :: n*d*p
ndp :: n*d*p
k(n-k+1) :: k*(n-k+1)
2e^{-k|D|^2/8} :: 2*exp(-k*abs(D)^2/8)
c^* t^\alpha :: c_star*t^alpha
C^{*2} + {C^\ast}^2 + c_* :: C_star^2 + C_star^2 + c_ast
\bar C \overline{C} c_{\min}^d c_{min} c_\text{min} c_{\rm min} :: C_bar*C_bar*c_min^d*c_min*c_min*c_min
\hat\theta_n - \hat{\theta_n} + x_1^* + x^*_1 :: theta_hat_n - theta_hat_n + x_1_star + x_1_star
x_{12} + x_{1,2} + x_{n+1} :: x_12 + x_1_2 + x_n_plus_1
x' x'' x^\prime x'^2 :: x'*x''*x'*x'^2
\epsilon - \varepsilon :: epsilon - epsilon_alt
\frac12 x + \tfrac{a}b + \frac1{n} :: 1/2*x + a/b + 1/n
e^{-(1-\log 2)k} :: exp(-(1 - log(2))*k)
\log n \log k :: log(n)*log(k)
\log\log n + \ln x^2 :: log(log(n)) + log(x^2)
\log(2) n + \log(n)/n + \log{2}k :: log(2)*n + log(n)/n + log(2)*k
\log 2 \cdot n :: log(2)*n
\log\frac{1}{\delta} + \log n! :: log(1/delta) + log(factorial(n))
\log_2 n + \log_{10}(x) + \log^2 n :: log(n)/log(2) + log(x)/log(10) + log(n)^2
\sin^2 x + \cos^2(x) :: sin(x)^2 + cos(x)^2
\sin x/\cos x :: sin(x)/cos(x)
\exp\left\{-\frac{t^2}{2}\right\} \exp\Bigl[x\Bigr] :: exp(-(t^2/2))*exp(x)
a/b \cdot c + a/b/c + a/(bc) + 1/{2k} :: a/b*c + a/b/c + a/(b*c) + 1/(2*k)
n 2^n + 1\,000 + .5 + 0.25x :: n*2^n + 1000 + 0.5 + 0.25*x
\log_2 3 + x^2 3^n + n^{(1/d)} :: log(3)/log(2) + x^2*3^n + n^(1/d)
-x^2 + x^\frac12 :: -x^2 + x^(1/2)
|a||b| + 2|a| - |b| :: abs(a)*abs(b) + 2*abs(a) - abs(b)
||a| - |b|| + |x - 2|y|| :: abs(abs(a) - abs(b)) + abs(x - 2*abs(y))
\left|a\right| b \lvert c\rvert \bigl| d \bigr| :: abs(a)*b*abs(c)*abs(d)
\left\lfloor n/2 \right\rfloor \lceil x \rceil :: floor(n/2)*ceil(x)
\min\{a, b, c\} + \max(a, 1) :: min(a, b, c) + max(a, 1)
(a \wedge b) + (a - b)_+ :: min(a, b) + max(a - b, 0)
\binom nk + {n \choose k} + {a \over b} + 2n! :: binomial(n, k) + binomial(n, k) + a/b + 2*factorial(n)
\sqrt{2}\pi + \sqrt[3]{x} + \sqrt x y :: sqrt(2)*pi + x^(1/3) + sqrt(x)*y
\int_0^1 s^d \,\mathrm{d}s + 1 :: integral(s^d, s, 0, 1) + 1
\int_0^\infty d s^{d-1} ds :: integral(d*s^(d - 1), s, 0, oo)
\int_0^1 1/x\,dx - \int_0^1 \frac{dx}{1+x} :: integral(1/x, x, 0, 1) - integral(1/(1 + x), x, 0, 1)
\int_0^1\int_0^x xy \,{\rm d}y\,dx :: integral(integral(x*y, y, 0, x), x, 0, 1)
\int_0^1\int_0^x xy \,dy\,dx :: integral(integral(x*y, y, 0, x), x, 0, 1)
\int_{-\infty}^{+\infty} \mathrm{e}^{-u^2} \mathop{}\!\mathrm{d}u :: integral(exp(-u^2), u, -oo, oo)
\sum_{i=1}^n i(i+1) + 1 :: sum(i*(i + 1), i, 1, n) + 1
\sum\limits_{1 \le j \le n} 1/j^2 + \sum_{k \ge 0} x^k :: sum(1/j^2, j, 1, n) + sum(x^k, k, 0, oo)
\Gamma\left(\frac{3+\alpha}{2}\right) \operatorname{erf}(x) :: Gamma((3 + alpha)/2)*erf(x)
x \mathbb{1}\{0 < x \le 1\} :: x*[0 < x <= 1]
\underbrace{a}_{\text{bias}} + {\color{red} b} + \textcolor{red}{c} :: a + b + c
α² − β·x₁ :: alpha^2 - beta*x_1
√2 √3 + √(a+b)c + √x/2 + ½ℓ𝑥 :: sqrt(2)*sqrt(3) + sqrt(a + b)*c + sqrt(x)/2 + 1/2*ell*x
\prod_{i=1}^n (1 + x/i) + 1 :: exp(sum(log(1 + x/i), i, 1, n)) + 1
\mathbb{1}\{x \in (0,1] \text{ and } y > 0\} :: [0 < x and x <= 1 and y > 0]
\begin{cases} a, & \text{if } x > 0, \\ -b & \text{otherwise.} \end{cases} :: [x > 0]*a + [x <= 0]*(-b)
\begin{dcases} a & x > 1 \\ b & x > 0 \end{dcases} :: ([x > 1]*a + [x <= 1 and x > 0]*b)/[x > 1 or x > 0]
(a - \\ - b) :: a - b
e_1 + \bar e + e :: e_1 + e_bar + e
"""


@pytest.mark.parametrize(("latex", "plain"), table(CLEAR))
def test_reading(latex, plain):
    assert read(latex) is parse_term(plain)


AMBIGUOUS = r"""
a/bc :: a/b*c :: a/(b*c)
1/2k :: 1/2*k :: 1/(2*k)
x/2(1+x) :: x/2*(1 + x) :: x/(2*(1 + x))
1/2\log n :: 1/2*log(n) :: 1/(2*log(n))
\log 2 n :: log(2)*n :: log(2*n)
\log n/k :: log(n)/k :: log(n/k)
\log\frac1x y :: log(1/x)*y :: log(1/x*y)
\log(1+x)^2 :: log(1 + x)^2 :: log((1 + x)^2)
\log(a+1)(b+1) :: log(a + 1)*(b + 1) :: log((a + 1)*(b + 1))
f(x) :: f*x :: f(x)
{f}(x) :: f*x :: f(x)
f{(x)} :: f*x :: f(x)
f(x + 1) :: f*(x + 1) :: f(x + 1)
f'(x) :: f'*x :: f'(x)
\sigma^2(X) + \sigma :: sigma^2*X + sigma :: sigma(X)^2 + sigma
|a|b|c| :: abs(a)*b*abs(c) :: abs(a*abs(b)*c)
|x - 2|y| + 1| :: abs(x - 2)*y*abs(1) :: abs(x - 2*abs(y) + 1)
x^{(i)} :: x^i :: x^(i) as a name of its own
x^{(t+1)} :: x^(t + 1) :: x^(t+1) as a name of its own
2\frac12 :: 2*(1/2) :: 2 + 1/2
1e-3 :: 1*e - 3 :: 1/1000
{a+b}^2 :: (a + b)^2 :: a + b^2
c - {a+b} :: c - (a + b) :: c - a + b
√ab :: sqrt(a)*b :: sqrt(a*b)
√x² :: sqrt(x^2) :: sqrt(x)^2
{2x}^2 :: (2*x)^2 :: 2*x^2
"""


@pytest.mark.parametrize(("latex", "first", "second"), table(AMBIGUOUS))
def test_both_readings_are_given(latex, first, second):
    with pytest.raises(Unreadable, match="ambiguous") as caught:
        read(latex)
    assert caught.value.readings == (first, second)


REFUSED = r"""
\sum_{i=1}^n x_i :: x_i changes with i
\sum_i i :: whole range
\sum_{i=1}^n a + i :: outside its sum
\sum_{e=1}^n e :: constant
\int x\,dx :: both its limits
\int_0^1 x :: where this integrand ends
\int_0^1 x \mu(dx) :: where this integrand ends
2x\,dx :: mark a change
\Delta x :: mark a change
\frac{dy}{dx} :: derivative
(x^2)' :: derivatives
\sin^{-1} x :: inverse
x^23 :: side by side
x_12 :: side by side
2 3 :: side by side
. 2 :: cannot read
1. 2 :: cannot read
(f + g)(x) :: apply a function
(fg)^{(k)} :: derivative
x^2^3 :: double superscript
n!! :: brackets
log(x) :: command
2nlog n :: command
\mathrm{Var}(X) :: words
\mathbb{E}[X] :: average
\|x\| :: norms
||x|| :: norms
x^T y :: transpose
e^{i\pi} :: imaginary
O(1/n) :: order of growth
a \pm b :: two cases
1 + \dots + n :: guessed
2a \wedge b :: how far
\max_x x :: list
\{x\} :: set
0{,}5 :: decimals
\int_0^1 f\,dx :: f may depend on x
\int_0^1 x\,dF :: x may depend on F
\prod_{i=1}^n (1 + i) e^x :: how far this product
\begin{cases} a & n \text{ even} \end{cases} :: comparison
\begin{cases} a \\ b \end{cases} :: a condition
[n/2] :: part of a number
p \star q :: convolution
Regret :: word
2Var :: word
\lgo x :: did you mean \\log
\operatorname{erff}(x) :: did you mean erf
\mathrm{const} :: declare a number
\foo x :: no macro
(a] :: closed by
\frac{a}{b}^2 :: brackets
"""


@pytest.mark.parametrize(("latex", "cause"), table(REFUSED))
def test_refusal_names_its_cause(latex, cause):
    with pytest.raises(Unreadable, match=cause):
        read(latex)


def test_a_hypothesis_makes_a_name_a_number():
    assert read("C(k/n)^2", declared="C") is parse_term("C*(k/n)^2")
    assert read(r"\Delta T + dn", declared="Delta d") is parse_term("Delta*T + d*n")
    with pytest.raises(Unreadable, match="ambiguous"):
        read("k(n)", declared="k")


@pytest.mark.parametrize(
    "text",
    [
        "(" * 20_000 + "x" + ")" * 20_000,
        r"\log " * 5_000 + "x",
        "|" * 5_000 + "x" + "|" * 5_000,
        r"\text{$" * 500 + "x" + "$}" * 500,
        r"\underbrace{" * 500 + "x" + "}" * 500,
        "x" + "/x" * 5_000,
        r"\int_0^1 x\,dx + " * 900 + "1",
        "9" * 5_000,
        "1e999999999",
    ],
    ids=lambda text: text[:12],
)
def test_limits(text):
    with pytest.raises(Unreadable, match="limit|digits|partner"):
        read(text)
