"""A user's words in a page or a notebook.

Prose keeps its paragraphs, headings, lists, tables, emphasis and code. Raw HTML, links, images and TeX stay
the text that was typed, so nothing that a file says can run or be fetched.
"""

from __future__ import annotations

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from knnproof.errors import printable

_ACTIVE = re.compile(r"[<>&*\[\]|`#~]|(?<!\w)_|_(?!\w)|:(?=//)|^[-+=]|(?<=\d)[.)](?= )|[$\\]+")


def _parser() -> MarkdownIt:
    """A new one each time: a parser fills its tables on first use, which two threads must not share."""
    return MarkdownIt("js-default").disable(["link", "image", "autolink", "reference", "strikethrough"])


def _tokens(prose: str, title: str, lower_by: int) -> list[Token]:
    """Without the heading that is the file's title, and with the others lowered."""
    tokens = _parser().parse(printable(prose.expandtabs(4)))
    if tokens and tokens[0].type == "heading_open" and tokens[1].content == title:
        tokens = tokens[3:]
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, max(2, int(token.tag[1])) + lower_by)}"
    return tokens


def as_html(prose: str, title: str = "", lower_by: int = 0) -> str:
    parser = _parser()
    return str(parser.renderer.render(_tokens(prose, title, lower_by), parser.options, {}))


def _entities(text: str) -> str:
    return "".join(c if c.isalnum() or c == " " else f"&#{ord(c)};" for c in text)


def escaped(text: str) -> str:
    """One line for Markdown. MathJax would read `$` and `\\` even as entities, but not inside code."""
    line = " ".join(printable(text).split())

    def quiet(found: re.Match[str]) -> str:
        if found[0] in ".)" and not line[: found.start()].isdigit():
            return found[0]
        return f"<code>{_entities(found[0])}</code>" if found[0][0] in "$\\" else _entities(found[0])

    return _ACTIVE.sub(quiet, line)


def code_span(text: str) -> str:
    return f"`{text}`" if re.fullmatch(r"[\w .,:=+*/^()'-]+", text) else f"<code>{_entities(text)}</code>"


def code_block(text: str, language: str = "") -> str:
    text = printable(text).rstrip()
    if re.search(r"[`$\\]|<[A-Za-z/!]", text):
        return "<pre>" + _entities(text) + "</pre>"
    return f"```{language}\n{text}\n```"


def table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, [":--"] * len(header), *rows))


def _inline(node: SyntaxTreeNode) -> str:
    if node.type == "text":
        text = node.content
        before = " " if text.startswith(" ") else ""
        after = " " if text.endswith(" ") and not text.isspace() else ""
        return before + escaped(text) + after
    if node.type == "code_inline":
        return code_span(node.content)
    if node.type in ("softbreak", "hardbreak"):
        return " "
    mark = {"em": "*", "strong": "**"}.get(node.type, "")
    return mark + "".join(map(_inline, node.children)) + mark


def _block(node: SyntaxTreeNode) -> str:
    if node.type in ("paragraph", "heading"):
        return ("#" * int(node.tag[1]) + " " if node.type == "heading" else "") + _inline(node)
    if node.type in ("fence", "code_block"):
        return code_block(node.content)
    if node.type == "table":
        header, *rows = ([*map(_inline, line.children)] for part in node.children for line in part.children)
        return table(header, rows)
    inner = list(map(_block, node.children))
    if node.type in ("bullet_list", "ordered_list"):
        marker = "- " if node.type == "bullet_list" else f"{node.attrs.get('start', 1)}. "
        return "\n".join(marker + item.replace("\n", "\n" + " " * len(marker)) for item in inner)
    text = "---" if node.type == "hr" else "\n\n".join(inner)
    return "> " + text.replace("\n", "\n> ") if node.type == "blockquote" else text


def as_markdown(prose: str, title: str = "", lower_by: int = 0) -> str:
    return _block(SyntaxTreeNode(_tokens(prose, title, lower_by)))
