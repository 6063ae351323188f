"""The commands that the reader knows, and why it refuses some others."""

from __future__ import annotations

from knnproof.errors import suggestion


def _commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


def _all_mean(meaning: str, names: str, signs: str = "") -> dict[str, str]:
    return dict.fromkeys((*_commands(names), *signs), meaning)


ENVIRONMENTS = frozenset(
    {
        *("equation", "align", "aligned", "eqnarray", "gather", "gathered", "multline", "multlined", "split"),
        *("alignat", "alignedat", "flalign", "displaymath", "dmath", "IEEEeqnarray", "empheq"),
    }
)
#: Displays that are listed, although their layout is not read.
UNREAD_ENVIRONMENTS = frozenset({"numcases", "subnumcases", "xalignat", "xxalignat", "subeqnarray"})
CASES, ROOT = "\\begin{cases}", "√"
GAP, ROW, DEFINES, DIFFERENTIAL, DOTS = "\\quad", "\\\\", ":=", "\\mathrm{d}", "\\dots"
#: The one spelling by which the reader knows each sign.
SPELLINGS = {
    **_all_mean("\\le", "leq leqslant leqq", "≤⩽≦"),
    **_all_mean("\\ge", "geq geqslant geqq", "≥⩾≧"),
    **_all_mean("\\ne", "neq", "≠"),
    **_all_mean(DEFINES, "coloneqq coloneq colonequals triangleq", "≔≜"),
    **_all_mean("=:", "eqqcolon eqcolon"),
    **_all_mean("\\cdot", "times", "·⋅×"),
    **_all_mean("*", "ast star", "∗⋆"),
    **_all_mean("/", "div slash", "÷∕"),
    **_all_mean("\\frac", "dfrac tfrac cfrac nicefrac sfrac"),
    **_all_mean("\\binom", "dbinom tbinom"),
    **_all_mean(DOTS, "ldots cdots dotsc dotsb", "…"),
    **_all_mean(GAP, "qquad hfill"),
    **_all_mean(ROW, "cr newline"),
    **_all_mean("\\implies", "Rightarrow Longrightarrow", "⇒"),
    **_all_mean("\\iff", "Leftrightarrow Longleftrightarrow Leftarrow Longleftarrow impliedby", "⇔"),
    **_all_mean("\\mathbb", "mathds mathbbm Bbb"),
    **_all_mean("\\mathbf", "bm boldsymbol"),
    **_all_mean(":", "colon vcentcolon"),
    "\\lt": "<",
    "\\gt": ">",
    "−": "-",
    "–": "-",
    "\\vert": "|",
    **_all_mean("\\|", "Vert", "‖∥"),
    "\\begin{dcases}": CASES,
    "\\end{dcases}": "\\end{cases}",
    "\\underset": "\\overset",
    "\\stackrel": "\\overset",
    "′": "'",
    "\\lbrace": "\\{",
    "\\rbrace": "\\}",
    "\\lbrack": "[",
    "\\rbrack": "]",
    "\\land": "\\wedge",
    "⌊": "\\lfloor",
    "⌋": "\\rfloor",
    "⌈": "\\lceil",
    "⌉": "\\rceil",
    "∞": "\\infty",
    "∈": "\\in",
    "∀": "\\forall",
    "≈": "\\approx",
    "ℓ": "\\ell",
    "∏": "\\prod",
    "∑": "\\sum",
    "∫": "\\int",
    "\\lor": "\\vee",
    "µ": "\\mu",
}
RELATIONS = {"<": "<", "\\le": "<=", "=": "==", "\\ne": "!=", "\\ge": ">=", ">": ">"}
#: Relations that cut a chain into sides, although no line with one of them can be checked.
LOOSE_RELATIONS = _commands(
    "approx sim simeq asymp lesssim gtrsim ll gg propto equiv cong doteq to rightarrow longrightarrow mapsto "
    "preceq succeq prec succ subset subseteq supset supseteq notin nleq ngeq nless ngtr overset"
)
LINKS = frozenset({*RELATIONS, *LOOSE_RELATIONS, DEFINES, "=:", "\\in"})
OPERATORS = frozenset({"+", "-", "\\cdot", "*", "/", "\\pm", "\\mp", "\\wedge", "\\vee"})
BRACKETS = {
    "{": "}",
    "(": ")",
    "[": "]",
    "\\{": "\\}",
    "\\lvert": "\\rvert",
    "\\lVert": "\\rVert",
    "\\lfloor": "\\rfloor",
    "\\lceil": "\\rceil",
    "\\langle": "\\rangle",
    CASES: "\\end{cases}",
}
FUNCTIONS = {
    **{f"\\{name}": name for name in ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    "\\ln": "log",
    "\\erf": "erf",
    "\\erfc": "erfc",
    "\\arctan": "atan",
}
GREEK = _commands(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu xi "
    "pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega ell Gamma Delta Theta Lambda "
    "Xi Pi Sigma Upsilon Phi Psi Omega"
)
ACCENTS = {
    **{f"\\{name}": name for name in ("bar", "hat", "tilde", "check", "breve", "underline")},
    "\\overline": "bar",
    "\\widehat": "hat",
    "\\widetilde": "tilde",
}
#: Widths in eighteenths of a \quad. Thin spaces that add up to a WIDE one part formulas as a \quad does.
THIN_SPACES = {
    "\\,": 3,
    "\\thinspace": 3,
    "\\:": 4,
    "\\>": 4,
    "\\medspace": 4,
    "\\;": 5,
    "\\thickspace": 5,
    "\\ ": 6,
    "~": 6,
    "\\space": 6,
    "\\enspace": 9,
}
WIDE = 10
INVISIBLE = _commands(
    "! nonumber notag displaystyle textstyle scriptstyle limits nolimits qedhere qed allowbreak nobreak "
    "relax xspace mathop mathrel mathbin mathord mathopen mathclose ensuremath boxed lefteqn smash mathclap "
    "mathstrut strut protect small footnotesize normalsize middle IEEEnonumber IEEEyesnumber negthinspace "
    "shoveleft shoveright"
)
#: These go with their one argument.
ASIDES = _commands("label tag phantom hphantom vphantom color textcolor vspace footnote noalign")
SIZES = frozenset(
    f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
)
SIZES |= _commands("left right mleft mright")
TEXTS = _commands("text textrm textit textnormal textup textsf textbf emph mbox hbox")
UPRIGHT = _commands("mathrm operatorname mathsf mathit")
REFERENCES = _commands("ref eqref cref Cref autoref cite citep citet")

_RANDOM = "probabilities and expectations need a derivation file, which can say what is random"
_REASONS = {
    **_all_mean(f"it stands for a set or an average; {_RANDOM}", "mathbb"),
    **_all_mean(_RANDOM, "Pr"),
    **_all_mean("vectors, matrices and norms are not numbers", "mathbf vec | lVert Vert langle top nabla"),
    **_all_mean("it stands for a set or an operator, not for a number", "mathcal mathscr mathfrak"),
    **_all_mean("only sums, products and integrals may bind a variable", "sup inf lim limsup liminf"),
    **_all_mean("congruences and remainders are not read", "mod bmod pmod"),
    **_all_mean("write the relation that does hold", "not"),
    **_all_mean("derivatives are not read", "partial dot ddot"),
    **_all_mean("write the two cases as two lines", "pm mp"),
    **_all_mean("its base may be 2 or 10; write \\log_2 or \\log_{10}", "lg"),
    DOTS: "the terms that it leaves out would have to be guessed; write a \\sum",
    "\\infty": "it can only be a limit of a sum or an integral, or the end of a range",
    DIFFERENTIAL: "it belongs to no integral with two limits",
    ",": "a list is not a number, and decimals are written with a point",
}
_READ = sorted({*FUNCTIONS, *GREEK, *ACCENTS, *_commands("frac sqrt binom min max sum prod int Gamma cdot")})


def refusal(text: str) -> str:
    """Why a token cannot stand where it does."""
    if text == ROW:
        return "what follows the break may be a further factor or something new; write \\cdot or a comma"
    if text in _REASONS:
        return f"cannot read {text} here: {_REASONS[text]}"
    if text.startswith("\\") and text[1:].isalpha() and text not in LINKS | OPERATORS:
        close = suggestion(text[1:], (name[1:] for name in _READ if abs(len(name) - len(text)) < 2))
        close = close.replace("mean ", "mean \\")
        return f"{text} is not a command that can be read{close or ', and no macro defines it'}"
    return f"cannot read {text} here" if text else "a term is missing"
